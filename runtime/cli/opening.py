"""Opens the workspace for a command, and makes the command's request."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from runtime.cli.call import Call, warn
from runtime.config.settings import load_settings
from runtime.partners.request import Request, request_of_this_process
from runtime.workspace import recovery, sessions
from runtime.workspace.heartbeat import Heartbeat
from runtime.workspace.workspace import Workspace


@contextmanager
def opened(call: Call) -> Iterator[tuple[Workspace, Request]]:
    """For a command that clocks nobody in by being run. Its request has no partner yet."""
    with closing(Workspace.open(load_settings())) as workspace:
        yield workspace, request_of_this_process(warn, call.partner)


@contextmanager
def opened_as_partner(call: Call) -> Iterator[tuple[Workspace, Request]]:
    """For a command that speaks for a partner. It beats once, and goes on for as long as the command waits or runs."""
    with opened(call) as (workspace, request):
        request = sessions.resolve_partner(workspace, request)
        with closing(Heartbeat(workspace, request)):
            recovery.mend_undos(workspace, request)
            yield workspace, request
