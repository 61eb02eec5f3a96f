"""How things stand at this moment, for the live page. Unlike `bach status`, it sweeps nothing away first."""

from typing import Any

from runtime.guard.conflicts import conflict_line
from runtime.locks.claim import Claim
from runtime.locks.queue import LockQueue
from runtime.partners.request import Request
from runtime.partners.roster import Colleague
from runtime.system.errors import BachError
from runtime.system.processes import is_alive
from runtime.system.text import duration, printable
from runtime.views.services import TORCH_EXPIRED, torch_status
from runtime.views.timeline.endings import Ending
from runtime.views.timeline.page_data import key_text, milliseconds
from runtime.workspace import locking, sessions, worktrees
from runtime.workspace.workspace import Workspace
from statemachines import lock
from statemachines.daemon import DAEMON
from statemachines.partner import PARTNER

CLAIMS_SHOWN = 100
"""Of the locks, and of the waiters."""


def agents_and_locks(workspace: Workspace, request: Request, unnoticed: list[Ending]) -> dict[str, Any]:
    """What the databases tell at once, without the partners and claims that are over."""
    over = {ending.instance[:2] for ending in unnoticed}
    agents = [each for each in sessions.online(workspace, request) if (PARTNER.name, each.name) not in over]
    claims = [
        each for each in locking.recorded_claims(workspace, request) if (lock.LOCK.name, each.instance) not in over
    ]
    claims.sort(key=lambda claim: claim.ticket)
    now = workspace.clock.now()
    queue = LockQueue(claims, now)
    held = [claim for claim in claims if claim.state == lock.State.LOCKED]
    waiting = [claim for claim in claims if claim.state == lock.State.WAITING]
    return {
        "agents": [_agent(agent, now) for agent in agents],
        "locks": [_claim(claim) for claim in held[:CLAIMS_SHOWN]],
        "lockCount": len(held),
        "waiters": [{**_claim(claim), "holders": _holders(queue, claim)} for claim in waiting[:CLAIMS_SHOWN]],
        "waiterCount": len(waiting),
    }


def conflicts_and_torch(workspace: Workspace, request: Request) -> dict[str, Any]:
    """What may take seconds to tell, since it needs git or a network."""
    conflicts = sorted(worktrees.coming_conflicts(workspace, request), key=lambda conflict: not conflict.overlaps)
    return {
        "conflicts": [{"text": printable(conflict_line(each)), "overlaps": each.overlaps} for each in conflicts],
        "torch": printable(_torch_sentence(workspace)),
    }


def _agent(agent: Colleague, now: float) -> dict[str, Any]:
    texts = {
        "name": agent.name,
        "activity": agent.activity or "online",
        "task": agent.task,
        "project": agent.project,
        "branch": agent.branch,
    }
    return {
        **{name: text and printable(text) for name, text in texts.items()},
        "since": None if agent.activity_age is None else milliseconds(now - agent.activity_age),
        "touched": [printable(path) for path in agent.touched],
    }


def _claim(claim: Claim) -> dict[str, Any]:
    return {
        "instance": key_text((lock.LOCK.name, claim.instance, "")),
        "partner": printable(claim.partner),
        "path": printable(claim.target.path),
    }


def _holders(queue: LockQueue, waiter: Claim) -> list[str]:
    return sorted({printable(holder.partner) for holder in queue.blockers_of([waiter]).holders})


def _torch_sentence(workspace: Workspace) -> str:
    try:
        torch, _ = torch_status(workspace.engine)
    except BachError as error:
        return f"Who holds the torch is not known. {error.cause}"
    if torch.holder is None:
        return "Nobody holds the torch."
    if torch.state == TORCH_EXPIRED:
        return f"Nobody holds the torch: {torch.holder} has been silent for {duration(torch.age or 0)}."
    if is_alive(workspace.engine.instance(DAEMON, torch.run or "").context.get("process")) is False:
        return f"Nobody holds the torch: the daemon on {torch.holder} has died."
    return f"{torch.holder} holds the torch."
