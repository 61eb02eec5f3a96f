"""Opens the desk for a command, and finds out whom the command speaks for."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from runtime.cli.call import Call, warn
from runtime.settings import load_settings
from runtime.workspace.desk import Desk


def open_desk() -> "closing[Desk]":
    return closing(Desk(load_settings(), warn))


@contextmanager
def attending(call: Call) -> Iterator[tuple[Desk, str]]:
    """Beats once, and goes on beating for as long as the command waits or runs."""
    with open_desk() as desk:
        name = desk.attend(call.partner)
        desk.keep_beating(name)
        yield desk, name
