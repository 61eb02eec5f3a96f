"""Notices agents that follow V3 without this release of bach, and so see only the files beside the sources.

They are BACH, models that write the files by hand, and release 0.1. A bach that cannot read the git folder, as in a
container that has only a worktree, says so in its presence and counts as one of them.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from runtime.eventlog.engine import Engine
from runtime.locks.document import Document, read_document
from runtime.locks.git_locks import git_locks_for
from runtime.partners.names import KNOWN, fold
from runtime.partners.rows import SessionRows
from runtime.system.paths import lineage
from runtime.workspace.presence_files import NAMES, has_presence_keys, is_active
from runtime.workspace.written_by_bach import is_signed
from statemachines.partner import PARTNER, State

SEES_GIT_FOLDER = "sees_git_folder"
"""A key of bach's presence files: yes or no."""
UNFINISHED_SECONDS = 12 * 3600
"""How long an agent's presence counts unless it says FINISHED. BACH never refreshes its file, and models forget to."""
REUSE_SECONDS = 0.1
"""How long an answer is reused, since one lock asks several times."""


class Outsiders:
    """Looks for them in the folders and in the database."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._settings = engine.settings
        self._answers: dict[str, tuple[float, bool]] = {}

    def are_at_work_on(self, folder: str) -> bool:
        """Whether one is present in the folder or any above it, or has clocked in to a database shared with BACH."""
        in_a_folder = any(self._answer(each, partial(self._are_in, each)) for each in lineage(folder))
        return in_a_folder or self._answer("", self._are_in_database)

    def is_one_of_them(self, presence: Document, folder: str) -> bool:
        """Whether a presence file in this folder shows such an agent as active just now."""
        is_fresh = is_active(presence, self._clock.now(), self._settings.presence_seconds)
        return is_fresh and _is_an_outsiders(presence, folder)

    def _answer(self, question: str, look: Callable[[], bool]) -> bool:
        now, known = self._clock.monotonic(), self._answers.get(question)
        if known is None or now - known[0] > REUSE_SECONDS:
            known = self._answers[question] = now, look()
        return known[1]

    def _are_in(self, folder: str) -> bool:
        with suppress(OSError):
            names = [name for name in os.listdir(folder) if name.lower().endswith(("_presence", ".active"))]
            for match in filter(None, (pattern.fullmatch(name) for name in names for pattern in NAMES)):
                presence = read_document(os.path.join(folder, match[0]))
                if not presence or not (fold(match[1]) in KNOWN or has_presence_keys(presence)):
                    continue
                if _is_an_outsiders(presence, folder) and is_active(presence, self._clock.now(), UNFINISHED_SECONDS):
                    return True
        return False

    def _are_in_database(self) -> bool:
        """BACH's rows name no folder, so its agents count everywhere."""
        rows = SessionRows(self._engine.database, self._clock)
        own = {partner.name for partner in self._engine.instances(PARTNER, State.ONLINE)}
        for name in rows.names_online() - own:
            row = rows.online(name)
            if row and self._clock.now() - (row.beat or row.since or 0.0) <= self._settings.partner_seconds:
                return True
        return False


def _is_an_outsiders(presence: Document, folder: str) -> bool:
    return not is_signed(presence) or (presence.text(SEES_GIT_FOLDER) == "no" and bool(git_locks_for(folder)))
