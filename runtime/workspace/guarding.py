"""The operation before a shell command: judging it by the locks and the uncommitted work of other agents.

Only a command that visibly does something gets here, so the hooks of all others do not load this.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from runtime.guard import wording
from runtime.guard.advice import advice_lines
from runtime.guard.effects import Effects
from runtime.guard.held_files import locks_on, written_targets, written_under
from runtime.guard.live_agents import LiveAgents
from runtime.guard.stakes import StakeFinder, Stakes, effects_of
from runtime.locks.acquire import WantedLocks
from runtime.partners.request import Request
from runtime.shell.actions import Action, FileEffect, GitAction
from runtime.shell.reading import Reading
from runtime.system.errors import DatabaseUnavailable, Deadlock, LockLost, LockTimeout
from runtime.system.paths import Target
from runtime.system.place import Place
from runtime.workspace import collisions, commands
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.collision import COLLISION, State, Trigger
from statemachines.lock import LockKind
from statemachines.lock import State as LockState

JUDGING_SECONDS = 4.0
"""With the wait for locks. The scan before the command needs the rest of a hook's time."""


class Proposal(NamedTuple):
    """A command that an agent is about to run."""

    text: str
    folder: str
    call: str
    reading: Reading
    can_ask: bool
    """Its client can put a question to the user."""


class Verdict(NamedTuple):
    """What the table has decided, and the words for it."""

    effects: tuple[str, ...]
    harm: list[str]
    advice: list[str]


class _Wait(NamedTuple):
    """What came of waiting for the locks on a command's files."""

    holders: list[str]
    paths: list[str]
    failure: LockTimeout | Deadlock | LockLost | None


def judge(
    workspace: Workspace,
    request: Request,
    place: Place,
    proposal: Proposal,
    timeout: float,
    tell: Callable[[str], None],
) -> Verdict | None:
    """None if the command meets nobody. It waits `timeout` for locks, and `tell` hears of those that were abandoned."""
    drivers, clock = Drivers(workspace, request), workspace.clock
    deadline = clock.monotonic() + JUDGING_SECONDS
    agents = LiveAgents(drivers.engine)
    is_alone = not agents.others_than(request.partner)
    actions = [action for action in proposal.reading.actions if not (is_alone and _only_stages_or_commits(action))]
    effects = effects_of(actions, clock, deadline)
    wait = _wait_for_locks(drivers, request, effects, timeout, tell)
    stakes = Stakes([], [], [])
    if not is_alone and _may_take_work(effects):
        with suppress(DatabaseUnavailable):  # the scan before the command tells of that
            stakes = _stakes(workspace, request, place, agents, effects, deadline)
    harms = {("write files of", name) for name in wait.holders}
    harms |= {(f"{stake.taking.harm} work of", stake.owner.name) for stake in stakes.files}
    harms |= {("switch the branch under", agent.name) for agent, _ in stakes.switches}
    facts = {
        "setting": workspace.settings.guard,
        "holders": wait.holders,
        "owners": stakes.owners,
        "can_ask": proposal.can_ask,
        "is_forced": proposal.reading.is_forced,
        "harms": sorted(harms),
    }
    if COLLISION.decide(State.NEW, Trigger.JUDGED, facts) is None:
        return None
    paths = [*wait.paths, *(stake.taking.path for stake in stakes.files)]
    others = sorted({*wait.holders, *stakes.owners})
    decided = collisions.record_judgement(workspace, request, proposal.text, proposal.call, others, paths, facts)
    harm, advice = [], []
    if wait.failure:
        harm.append(wait.failure.cause)
        advice.append(wait.failure.remedy)
    if stakes.owners:
        harm += wording.harm_lines(stakes, proposal.folder)
        advice += advice_lines(stakes, request, proposal.folder, wait.paths)
    return Verdict(decided, harm, advice)


def _only_stages_or_commits(action: Action) -> bool:
    """Such a command writes no file that a lock could be on, so git need not be asked about it."""
    return isinstance(action, GitAction) and action.command in ("add", "commit")


def _may_take_work(effects: Effects) -> bool:
    takes_files = any(
        action.effect is not FileEffect.CHANGE and os.path.lexists(action.path) for action in effects.file_actions
    )
    return takes_files or bool(effects.takings or effects.switches)


def _stakes(
    workspace: Workspace, request: Request, place: Place, agents: LiveAgents, effects: Effects, deadline: float
) -> Stakes:
    """After a scan, for what the others' running commands, and their leases, have changed."""
    commands.scan(workspace, request._replace(deadline=deadline), place)
    reads = Drivers(workspace, request).reads

    def has_seen(path: str) -> bool:
        facts = reads.facts(request.partner, Target(path, False))
        return bool(facts["seen"] == facts["found"])

    finder = StakeFinder(workspace.history, agents, request.partner, has_seen, workspace.clock, deadline)
    return finder.stakes_of(effects)


def _wait_for_locks(
    drivers: Drivers, request: Request, effects: Effects, timeout: float, tell: Callable[[str], None]
) -> _Wait:
    """Queues as an edit does, and lets go at once: a command may run for longer than anybody should wait."""
    wanted = _held_by_others(drivers, request, effects)
    if not wanted:
        return _Wait([], [], None)
    locks = WantedLocks(LockKind.EDIT, list(wanted), timeout, False, "shell", [target.key for target in wanted])
    try:
        drivers.releaser.release(drivers.acquirer.acquire(locks, tell=tell).claims, None)
    except (LockTimeout, Deadlock, LockLost) as failure:
        held = _held_by_others(drivers, request, effects) or wanted
        return _Wait(sorted(set(held.values())), [target.path for target in held], failure)
    return _Wait([], [], None)


def _held_by_others(drivers: Drivers, request: Request, effects: Effects) -> dict[Target, str]:
    """What the command would write, each with the name of one that holds it."""
    held = drivers.claim_store.claims(LockState.LOCKED)
    own_names = {request.partner, *request.related_partners}
    locks = locks_on(written_targets(effects), held, drivers.lock_files, drivers.inspector)
    others = [lock for lock in locks if lock.partner not in own_names]
    return {target: lock.partner for lock in others for target in written_under(lock, effects)}
