"""The folder that an MCP call works in. The server stays where it was started, while its caller may move on."""

import os
from typing import NamedTuple

from runtime.agents.clients.catalog import CLIENTS
from runtime.system.errors import BachError
from runtime.system.paths import is_inside
from runtime.system.place import Place, place_of


class CallFolders(NamedTuple):
    """Where one call's relative paths start, in the caller's present checkout."""

    project: str
    """The top of the checkout, unless bach was set up for a folder below that."""
    other_base: str
    """The folder from which a model may count too: where its client was started, or else the checkout's top."""

    def meant_by(self, path: str) -> str:
        """The path from `project`. One that exists only from the other base means that file."""
        from_project, from_other = os.path.join(self.project, path), os.path.join(self.other_base, path)
        if not path or from_other == from_project or not os.path.lexists(from_other):
            return path
        if not is_inside(os.path.normpath(from_other), self.project):
            return path
        if not os.path.lexists(from_project):
            return from_other
        if os.path.normpath(path) == os.curdir:
            return path
        raise BachError(f"{path} may mean {from_project} or {from_other}.", "Give the full path of the one you mean.")


def call_folders(started_in: str, is_given: bool, caller_place: Place | None) -> CallFolders:
    """`is_given` says that `--project` names the folder. `caller_place` is known only if the caller's hooks run."""
    start = place_of(started_in)
    is_same_repository = caller_place and start.is_repository and caller_place.project == start.project
    checkout = caller_place.checkout if caller_place and is_same_repository else start.checkout
    folder = os.path.normpath(os.path.join(checkout, os.path.relpath(started_in, start.checkout)))
    is_set_up_there = any(os.path.exists(os.path.join(started_in, client.mcp_file)) for client in CLIENTS.values())
    return CallFolders(folder, checkout) if is_given or is_set_up_there else CallFolders(checkout, folder)
