"""Keeps the databases open from one call to the next. Opening and closing them would take longer than most hooks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from runtime.agents.hooks.run import open_workspace
from runtime.config.settings import Settings
from runtime.eventlog.engine import forget_decoded_rows
from runtime.workspace.workspace import Workspace

KEPT = 4


class _Kept(NamedTuple):
    """A workspace that no call is using."""

    workspace: Workspace
    files: list[int | None]
    """The inodes of its databases, by which a deleted or replaced one is noticed."""


class WorkspacePool:
    """Lends each call connections of its own, so that one which waits for the database holds up no other."""

    def __init__(self) -> None:
        self._mutex = threading.Lock()
        self._kept: list[_Kept] = []

    @contextmanager
    def lend(self, settings: Settings, run: str) -> Iterator[Workspace]:
        """A workspace whose block has raised is not used again."""
        before = _inodes(settings)
        kept = self._take(before)
        workspace = kept.for_run(settings, run) if kept else open_workspace(settings, run)
        try:
            yield workspace
        except BaseException:
            workspace.close()
            raise
        finally:
            forget_decoded_rows()
        files = [old or new for old, new in zip(before, _inodes(settings), strict=True)]  # the call may have made one
        with self._mutex:
            self._kept.append(_Kept(workspace, files))
            surplus, self._kept = self._kept[:-KEPT], self._kept[-KEPT:]
        for each in surplus:
            each.workspace.close()

    def close(self) -> None:
        """Those that are lent stay open."""
        with self._mutex:
            kept, self._kept = self._kept, []
        for each in kept:
            each.workspace.close()

    def _take(self, files: list[int | None]) -> Workspace | None:
        with self._mutex:
            kept = self._kept.pop() if self._kept else None
        if kept is None:
            return None
        if kept.files == files:
            return kept.workspace
        kept.workspace.close()
        self.close()
        return None


def _inodes(settings: Settings) -> list[int | None]:
    paths = (settings.database, settings.data("history.db"))
    return [os.stat(path).st_ino if os.path.exists(path) else None for path in paths]
