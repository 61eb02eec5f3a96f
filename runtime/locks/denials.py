"""Words the errors of a request that the table has turned down: who is in the way, and what the caller can do."""

from collections.abc import Callable

from runtime.locks.claim import Claim
from runtime.locks.inspection import Inspector
from runtime.locks.lockfile import LockFile
from runtime.locks.queue import Blockers
from runtime.partners.request import Request
from runtime.system.errors import Deadlock, LockTimeout
from runtime.system.text import duration, shell_word
from statemachines import conversation
from statemachines.core import Facts
from statemachines.lock import EDIT_SECONDS, LockKind


class Denials:
    """Makes the errors for one request. `task_of` gives the task of a partner in a folder."""

    def __init__(self, request: Request, inspector: Inspector, task_of: Callable[[str, str], str | None]) -> None:
        self._request = request
        self._shown = request.shown
        self._inspector = inspector
        self._task_of = task_of

    def deadlock(self, claim: Claim, blockers: Blockers) -> Deadlock:
        me, *others = blockers.cycle
        ring = ", who waits for ".join([*others, me])
        unlock = self._request.suggest("bach llm unlock", "unlock")
        return Deadlock(
            f"Waiting for {self._shown(claim.target.path)} would deadlock: {me} would wait for {ring}.",
            f"Free your own locks ({unlock}), then ask for all the paths in one command.",
        )

    def time_out(self, blockers: Blockers, rivals: list[LockFile], seconds: float) -> LockTimeout:
        """`rivals` are the live lock files that no claim accounts for."""
        waited = f"Waited {duration(seconds)}."
        lock: Claim | LockFile
        if blockers.holders:
            lock = blockers.holders[0]
            cause = self._held(lock, self._inspector.observe(lock))
        elif any(rival.proven for rival in rivals):
            lock = rivals[0]
            cause = self._held(lock, {"age": lock.age})
        elif rivals:
            return LockTimeout(
                f"{self._shown(rivals[0].file)} may be {rivals[0].partner}'s lock, but lacks its agent line. {waited}",
                "It stops blocking when it is stale. If it is no lock, rename it.",
            )
        else:
            lock = blockers.ahead[0]
            cause = f"{lock.partner} is ahead in the queue for {self._shown(lock.target.path)}."
        return LockTimeout(f"{cause} {waited}", f"Work on another file, or {self._how_to_ask(lock)}")

    def _held(self, lock: Claim | LockFile, facts: Facts) -> str:
        name = self._shown(lock.target.path)
        what = f"The folder {name}" if lock.target.is_folder else name
        task = self._task_of(lock.partner, lock.target.lock_folder)
        about = f'task "{task}", ' if task else ""
        cause = f"{what} is locked by {lock.partner} ({about}{duration(facts['age'])} ago)."
        outlook = _outlook(lock.partner, facts)
        return f"{cause} {outlook}" if outlook else cause

    def _how_to_ask(self, lock: Claim | LockFile) -> str:
        if not self._request.can_run_bach:
            return f"ask {lock.partner} with bach's send tool."
        need = shell_word(f"need {self._shown(lock.target.path)}")
        return f"ask: bach msg send {shell_word(lock.partner)} {need}"


def _outlook(holder: str, facts: Facts) -> str:
    """What the holder is doing, where that tells how long the lock may last."""
    activity = facts.get("holder_activity")
    if activity == conversation.State.IDLE:
        return f"{holder} is idle, so the lock goes stale in {duration(max(0, facts['limit'] - facts['age']))}."
    if activity == conversation.State.ASKING and facts["held_as"] == LockKind.EDIT:
        left = max(0, min(facts["limit"], EDIT_SECONDS) - facts["age"])
        return f"{holder} waits for its user to allow an edit. The lock lapses in {duration(left)}."
    if activity == conversation.State.ASKING:
        return f"{holder} waits for its user's answer."
    return f"{holder} is working." if activity == conversation.State.WORKING else ""
