"""Works out what a command would do, and whose uncommitted work is at stake in that."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from runtime.guard.effects import Effects, Harm, Switch, Taking
from runtime.guard.file_versions import Side, batches_of
from runtime.guard.git_effects import GitEffects
from runtime.guard.live_agents import LiveAgent, LiveAgents
from runtime.guard.ownership import contributions
from runtime.history.versions import History
from runtime.shell.actions import Action, FileAction, FileEffect, GitAction
from runtime.shell.findings import UNKNOWN, absolute, is_below
from runtime.shell.options import parse_options
from runtime.system.clock import Clock
from runtime.system.git import GitFailed
from runtime.system.place import place_of

_HARMS = {FileEffect.OVERWRITE: Harm.OVERWRITE, FileEffect.MOVE: Harm.MOVE, FileEffect.REMOVE: Harm.DISCARD}


class Stake(NamedTuple):
    """One other agent's work in one file."""

    owner: LiveAgent
    taking: Taking
    own_since: float | None
    """If the file has work of the command's own agent too: the time of its first change there."""


class Stakes(NamedTuple):
    """What a command would take from others, and what of it would be fine."""

    files: list[Stake]
    switches: list[tuple[LiveAgent, Switch]]
    own: list[Taking]
    """Where it would take only its own agent's work."""

    @property
    def owners(self) -> list[str]:
        return sorted({stake.owner.name for stake in self.files} | {agent.name for agent, _ in self.switches})


def effects_of(actions: Sequence[Action], clock: Clock, deadline: float) -> Effects:
    """A git command that git cannot explain, as with a bad pathspec, does nothing."""
    effects = Effects()
    checkouts: dict[str, GitEffects] = {}
    new_repositories: set[str] = set()
    for action in actions:
        if isinstance(action, FileAction):
            effects.file_actions.append(action)
        elif action.command == "init" and (folder := _folder_of_init(action)):
            new_repositories.add(folder)
        elif is_below(action.folder, new_repositories):
            continue
        elif action.folder != UNKNOWN and (seconds := deadline - clock.monotonic()) > 0:
            place = place_of(action.folder)
            if place.is_repository and UNKNOWN not in action.command:
                with suppress(GitFailed):
                    checkouts.setdefault(place.checkout, GitEffects(place, effects, seconds)).follow(action)
    for checkout in checkouts.values():
        checkout.finish()
    return effects


def _folder_of_init(action: GitAction) -> str | None:
    """None if it is a repository already."""
    operands = parse_options(action.arguments, "-b --initial-branch --template").operands
    folder = absolute(operands[0] if operands else os.curdir, action.folder)
    return None if folder == UNKNOWN or os.path.exists(os.path.join(folder, ".git")) else os.path.realpath(folder)


class StakeFinder:
    """Finds the stakes of one partner's command. `has_seen` tells whether it has read a file as that is now."""

    def __init__(
        self,
        history: History,
        agents: LiveAgents,
        partner: str,
        has_seen: Callable[[str], bool],
        clock: Clock,
        deadline: float,
    ) -> None:
        self._history = history
        self._agents = agents
        self._others = agents.others_than(partner)
        self._has_seen = has_seen
        self._clock = clock
        self._deadline = deadline

    def stakes_of(self, effects: Effects) -> Stakes:
        files, own = self._judge([*effects.takings, *self._takings_of_files(effects.file_actions)])
        switches = [(agent, switch) for switch in effects.switches for agent in self._working_in(switch.checkout)]
        return Stakes(files, switches, own)

    def _takings_of_files(self, actions: list[FileAction]) -> list[Taking]:
        """To write anew a file that one has read as it is now is to edit it."""
        takings = []
        for action in actions:
            if harm := _HARMS.get(action.effect):
                for path in self._agents.changed_below(self._history, action.path):
                    is_edit = harm is Harm.OVERWRITE and self._has_seen(path)
                    if action.reaches(path) and os.path.lexists(path) and not is_edit:
                        narrower = "rm -- {}" if harm is Harm.DISCARD else None
                        takings.append(Taking(harm, path, Side.HEAD, Side.DISK, narrower))
        return takings

    def _working_in(self, checkout: str) -> list[LiveAgent]:
        """The others that are in a turn there, or have uncommitted work there."""
        paths = [path for path in self._agents.changed_below(self._history, checkout) if _is_in(path, checkout)]
        stakes, _ = self._judge([Taking(Harm.DISCARD, path, Side.HEAD, Side.DISK, None) for path in paths])
        with_work = {stake.owner for stake in stakes}
        return [each for each in self._others if each in with_work or (each.is_in_a_turn and each.checkout == checkout)]

    def _judge(self, takings: list[Taking]) -> tuple[list[Stake], list[Taking]]:
        """The files of others come first, should time run out."""
        by_path: dict[str, list[Taking]] = {}
        for taking in takings:
            by_path.setdefault(taking.path, []).append(taking)
        authors = {path: self._authors_ever(path) for path in by_path}
        of_others = [path for path in by_path if not authors[path].isdisjoint(self._others)]
        if not of_others:
            return [], []
        rest = [path for path in by_path if authors[path] and authors[path].isdisjoint(self._others)]
        stakes, own = [], []
        for batch in batches_of([*of_others, *rest], self._clock, self._deadline):
            with suppress(GitFailed):
                for taking in [each for path in batch.paths for each in by_path[path]]:
                    base, top = batch.state(taking.path, taking.base), batch.state(taking.path, taking.top)
                    is_ignored = batch.is_ignored(taking.path)
                    found = contributions(self._history, self._agents, taking.path, base, top, is_ignored)
                    # A change that may be its own is no reason to object.
                    theirs = [each for each in found if set(each.authors).issubset(self._others)]
                    owners = dict.fromkeys(author for each in theirs for author in each.authors)
                    own_since = min((each.record.at for each in found if each not in theirs), default=None)
                    stakes += [Stake(owner, taking, own_since) for owner in owners]
                    if found and not theirs:
                        own.append(taking)
        return stakes, own

    def _authors_ever(self, path: str) -> set[LiveAgent]:
        return {agent for record in self._history.records(path) for agent in self._agents.authors_of(record)}


def _is_in(path: str, checkout: str) -> bool:
    return place_of(os.path.dirname(path)).checkout == checkout
