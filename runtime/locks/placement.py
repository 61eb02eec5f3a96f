"""Chooses where a lock's file goes: beside its source, as V3 has it, or only into the git folder.

A file beside a source makes development servers rebuild. So a lock that nobody has asked for by a command is *quiet*,
unless someone may be about who looks nowhere else.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from runtime.config.settings import Settings
from runtime.locks.git_locks import GitLocks, git_locks_for
from runtime.system.paths import Target
from runtime.system.synced import sync_service_at
from statemachines.lock import LockKind


class LockPlace(NamedTuple):
    """Where the files of one claim go."""

    wants_file: bool
    """False for a lock that is meant to be in the database only."""
    git_locks: GitLocks | None = None
    is_quiet: bool = False


class Placement:
    """Places the locks of one request.

    `has_outsiders` says whether an agent that does not look into the git folder is present in a folder or above it.
    `is_hooked_tool_call` says whether the request is a tool call of a conversation with hooks.
    """

    def __init__(
        self, settings: Settings, has_outsiders: Callable[[str], bool], is_hooked_tool_call: Callable[[], bool]
    ) -> None:
        self._is_always_beside = settings.lock_files == "always"
        self._has_outsiders = has_outsiders
        self._is_hooked_tool_call = is_hooked_tool_call

    def places(self, kind: LockKind, targets: Sequence[Target], database_only: Collection[str]) -> dict[str, LockPlace]:
        """By the targets' keys."""
        may_be_quiet = kind is LockKind.EDIT or self._is_hooked_tool_call()
        places = dict.fromkeys(database_only, LockPlace(wants_file=False))
        by_folder: dict[tuple[str, bool], LockPlace] = {}
        for target in [target for target in targets if target.key not in places]:
            where = (target.lock_folder, target.is_folder)
            if where not in by_folder:
                git_locks = git_locks_for(target.lock_folder)
                is_quiet = bool(git_locks) and may_be_quiet and not self.has_readers_beside(target)
                by_folder[where] = LockPlace(True, git_locks, is_quiet)
            places[target.key] = by_folder[where]
        return places

    def has_readers_beside(self, target: Target) -> bool:
        """Whether anyone may look for its lock beside it, and nowhere else. A sync service may leave `.git` out."""
        if self._is_always_beside or sync_service_at(target.lock_folder):
            return True
        return self._has_outsiders(target.lock_folder)
