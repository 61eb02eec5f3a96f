"""Opens the desk for a command, and finds out whom the command speaks for."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from runtime.cli.call import Call, warn
from runtime.config.settings import load_settings
from runtime.workspace.workspace import Workspace


def open_workspace() -> "closing[Workspace]":
    return closing(Workspace(load_settings(), warn))


@contextmanager
def attending(call: Call) -> Iterator[tuple[Workspace, str]]:
    """Beats once, and goes on beating for as long as the command waits or runs."""
    with open_workspace() as workspace:
        name = workspace.resolve_partner(call.partner)
        workspace.keep_beating(name)
        yield workspace, name
