"""`bach hook CLIENT --wake`: waits in the background of a client, and exits to wake its idle agent for mail.

It only rings. The mail comes with the hook of the turn that follows, so none is lost if the client ignores the call.
The client starts one at each prompt and turn's end, and the newest replaces the others.

While it waits, it does what no hook can between two tools: it records a turn that the user has stopped, frees that
turn's edits, records its commands, and keeps a working agent's files fresh for other PCs.
"""

import os
import sys
import time
from contextlib import closing, suppress

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.hook_state import waker_state
from runtime.agents.hooks.background import request_of_waiting_hook
from runtime.agents.hooks.events import read_event
from runtime.agents.hooks.run import checked_input
from runtime.agents.install.command_lines import WAKE_EXIT_CODE
from runtime.config.settings import Settings, load_settings
from runtime.hook_client.call import read_input
from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.system.paths import current_folder
from runtime.system.processes import is_alive, this_process
from runtime.workspace import commands, conversations, locking, sessions, steering
from runtime.workspace.workspace import Workspace
from statemachines.conversation import State

LOOK_SECONDS = 1.0
LONGEST_PAUSE = 10.0


def wait_for_mail(client: str) -> int:
    """Returns the exit code: `WAKE_EXIT_CODE` to wake the agent, and otherwise 0."""
    with suppress(BachError, OSError):  # the other hooks tell the user of any fault
        if (request := _request(client)) and _wait(request):
            print("Mail has come for you.", file=sys.stderr, flush=True)
            return WAKE_EXIT_CODE
    return 0


def _request(client: str) -> Request | None:
    """None if the client would wait for this hook."""
    event = read_event(client, checked_input(read_input()), os.environ, current_folder())
    if event.subagent or not CLIENTS[event.client].can_be_woken(os.environ):
        return None
    return request_of_waiting_hook(load_settings(), event, [client, "--wake"])


def _wait(request: Request) -> bool:
    """Says whether the agent is to be woken. False if its client has ended, or a newer hook has taken over."""
    settings = load_settings()
    waker_state(settings, request.process).update(process=this_process())
    pause = LOOK_SECONDS
    while is_alive(request.process) and waker_state(settings, request.process).facts.get("process") == this_process():
        time.sleep(pause)
        began = time.monotonic()
        with suppress(BachError):  # the database may be busy, or the settings half written
            if _look(load_settings(), request):
                return True
        took = time.monotonic() - began  # long, if it has scanned a large checkout
        pause = min(LONGEST_PAUSE, max(LOOK_SECONDS, 10 * took))
    return False


def _look(settings: Settings, request: Request) -> bool:
    """Opens everything anew, so that it sees a changed setting, and keeps no database from being repaired."""
    if not os.path.exists(settings.database):
        return False
    with closing(Workspace.open(settings)) as workspace:
        if (name := sessions.name_of(workspace, request)) is None:
            return False
        request = request.speaking_for(name)
        state = conversations.inspect(workspace, request)
        locking.inspect_own_locks(workspace, request)
        if state is State.IDLE:
            commands.end_open(workspace, request, outlives_call=False, running_tasks=None)
        if state is State.ASKING and (place := conversations.place_of_caller(workspace, request)):
            commands.catch_up(workspace, request, place)  # the user may edit files before they allow a command
        if state is State.WORKING:
            locking.keep_leases_fresh(workspace, request, older_than=settings.beat_seconds)
        if not settings.wake_agents or steering.is_to_stop(workspace, request):
            return False
        return conversations.is_to_be_woken(workspace, request)
