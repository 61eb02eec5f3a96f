"""`llm run`."""

from __future__ import annotations

import shlex
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from runtime.cli.call import Call
from runtime.cli.locking import add_lock_arguments, targets_of
from runtime.cli.opening import opened_as_partner
from runtime.partners.request import INHERITED_LOCKS, Request
from runtime.shell.reading import read_words
from runtime.system.errors import explaining
from runtime.system.paths import Target
from runtime.system.process_tree import descendants, shell_exit_code, start_child, terminate, wait_for_end
from runtime.workspace import commands, locking
from runtime.workspace.workspace import Workspace

if TYPE_CHECKING:
    import psutil


def run(call: Call) -> int:
    command, call.literal = call.literal, []
    call.usage = "%(prog)s [--timeout S] [--no-backup] PATH... -- COMMAND..."
    add_lock_arguments(call)
    arguments = call.parse()
    if not command:
        call.error("the command is missing; write it after --")
    targets = targets_of(arguments.paths)
    with (
        opened_as_partner(call) as (workspace, request),
        locking.hold(workspace, request, targets, arguments.timeout, arguments.backup) as hold,
    ):
        tokens = " ".join([*request.enclosing_tokens, hold.token])
        environment = {**request.environment, "BACH_PARTNER": request.partner, INHERITED_LOCKS: tokens}
        if not arguments.backup:
            return _wait_for(command, environment)
        with _recorded(workspace, request, command, targets, call=hold.token):
            return _wait_for(command, environment)


@contextmanager
def _recorded(
    workspace: Workspace, request: Request, command: list[str], targets: list[Target], call: str
) -> Iterator[None]:
    """Has all that the command changes recorded. The paths that it has locked count as named by it."""
    reading = read_words(command, request.folder, request.environment)
    if not reading.is_read_only:
        reading = reading._replace(written=(*reading.written, *(target.path for target in targets)))
    place = commands.place_for(workspace, request, request.folder)
    for notice in commands.begin(workspace, request, place, call, shlex.join(command), reading).values():
        request.warn_once(notice)
    try:
        yield
    finally:
        for notice in commands.finish(workspace, request, call, commands.Ending()).values():
            request.warn_once(notice)


def _wait_for(command: list[str], environment: dict[str, str]) -> int:
    with explaining(f"run {command[0]}"):
        if sys.platform == "win32":  # which by itself finds only .exe files, and not npm.cmd
            command = [shutil.which(command[0]) or command[0], *command[1:]]
        child = start_child(command, env=environment)  # after kill -9 the locks are free, so it must not write on
    asked_to_end: list[psutil.Process] = []

    def pass_on_sigterm(*_: object) -> None:
        processes = descendants()
        asked_to_end.extend(processes)
        terminate(processes)

    # The locks must outlast the command, so signals end it rather than us. Ctrl-C reaches it by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, pass_on_sigterm)
    code = child.wait()
    wait_for_end(asked_to_end)
    return shell_exit_code(code)
