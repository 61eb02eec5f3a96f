"""Explains a path: whether it is locked, by whom, who waits for it, and who changed it last."""

from runtime.history.versions import History
from runtime.locks.lockfile import LockFile
from runtime.partners.request import Request
from runtime.system.paths import Target
from runtime.system.text import duration
from runtime.views.why.chains import newest
from runtime.views.why.changes import change_lines, last_versions
from runtime.views.why.claims import ClaimDescriber
from runtime.views.why.collisions import collision_lines, collisions_on
from runtime.views.why.explanation import EVENTS_SHOWN, Explanation
from runtime.workspace.drivers import Drivers
from statemachines.lock import LOCK, State


class PathExplainer:
    """Puts together what the database, the lock files and the history know of a file or folder."""

    def __init__(self, drivers: Drivers, request: Request, history: History, claims: ClaimDescriber) -> None:
        self._engine = drivers.engine
        self._inspector = drivers.inspector
        self._lock_files = drivers.lock_files
        self._history = history
        self._claims = claims
        self._shown = request.shown

    def explain(self, target: Target) -> Explanation:
        claims = [each for each in self._claims.in_states(State.WAITING, State.LOCKED) if each.target.overlaps(target)]
        claimed = {claim.identity for claim in claims}
        other_files = [lock for lock in self._lock_files.locks_on(target) if lock.identity not in claimed]
        held_by_claim = any(claim.state == State.LOCKED and not self._inspector.has_ended(claim) for claim in claims)
        held_by_file = any(not self._inspector.is_over(lock) for lock in other_files)
        state = State.LOCKED if held_by_claim or held_by_file else State.FREE

        name = self._shown(target.path)
        summary = [f"{name} is {state}."]
        summary += [self._claims.describe(claim) for claim in claims]
        summary += [self._describe_file(lock) for lock in other_files]
        summary += change_lines(self._history, target, name)

        collisions = collisions_on(self._engine, target)
        summary += collision_lines(self._engine, self._history, collisions, self._shown)

        instances = collisions + [self._engine.instance(LOCK, claim.instance) for claim in claims]
        lock_events = self._engine.last_events_on(LOCK, target.path, EVENTS_SHOWN)
        events = newest(self._engine, instances, EVENTS_SHOWN, lock_events)
        return Explanation("path", target.path, state, summary, events)

    def has_lock_file_or_version(self, target: Target) -> bool:
        """Whether there is something to say of a path that has no events."""
        return bool(self._lock_files.locks_on(target) or last_versions(self._history, target))

    def _describe_file(self, lock: LockFile) -> str:
        description = f"{self._shown(lock.file)} is {lock.partner}'s lock file, {duration(lock.age)} old."
        if lock.file == lock.twin:
            name, age = self._shown(lock.target.path), duration(lock.age)
            description = (
                f"{lock.partner} has a lock on {name} in the git folder ({self._shown(lock.file)}), {age} old."
            )
        if self._inspector.is_over(lock):
            return f"{description} It is over, and holds nobody up."
        if self._inspector.is_leftover(lock):
            return f"{description} It has outlived its claim, as after a folder's renaming, and still holds."
        return f"{description} It is not from this database."
