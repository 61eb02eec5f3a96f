"""`bach hook CLIENT`: one event in, at most one answer out, and always exit code 0.

A client takes a crash, a late answer or another exit code for a verdict, and each for a different one. So the work
runs in a thread with a deadline, and a failure lets the tool go on unless a rival's lock file says otherwise.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from runtime.agents.conversation import Note
from runtime.agents.hooks.events import HookEvent, HookPhase, ToolKind, answer, read_event
from runtime.agents.hooks.handler import OBJECTIONS, HookHandler, targets_of
from runtime.config.settings import Settings, load_settings
from runtime.locks.claim_store import rival_facts
from runtime.locks.exclusion import Exclusion
from runtime.partners.caller import Caller, client_process, conversation_caller
from runtime.partners.names import KNOWN
from runtime.system.clock import Clock
from runtime.system.errors import BachError, UnresolvablePath
from runtime.system.paths import shown
from runtime.system.text import mebibytes
from runtime.workspace.workspace import Workspace
from statemachines.lock import LOCK

DEADLINE_SECONDS = 8.0
BUSY_SECONDS = 2.0
INPUT_LIMIT = 64 * 2**20


class _Hook:
    def __init__(self, client: str) -> None:
        self.client = client
        self.event: HookEvent | None = None
        self.caller: Caller | None = None
        self.settings: Settings | None = None
        self.denial = self.context = ""
        self.warnings: list[str] = []

    def work(self) -> None:
        with open(0, "rb", buffering=0, closefd=False) as stdin:
            raw = bytearray()
            while len(raw) <= INPUT_LIMIT and (chunk := stdin.read(2**20)):
                raw += chunk
        if len(raw) > INPUT_LIMIT:
            raise BachError(f"The hook's input is larger than {mebibytes(INPUT_LIMIT)}.")
        event = self.event = read_event(self.client, bytes(raw))
        if event.moment is None:
            return
        process = client_process(event.client, f"hook {self.client}")
        caller = self.caller = conversation_caller(event.client, event.session, event.subagent, process)
        self.settings = load_settings()
        workspace = Workspace(self.settings, self.warnings.append)
        workspace.tells_of_renaming = False
        workspace.engine.database.busy_seconds = workspace.history.database.busy_seconds = BUSY_SECONDS
        try:
            self.context = HookHandler(workspace, event, caller, self.warnings.append).act()
        except OBJECTIONS as objection:
            self.denial = f"bach: {objection}"

    def honour_lock_files(self) -> None:
        event, caller = self.event, self.caller
        if not (
            event
            and caller
            and event.moment is HookPhase.BEFORE_TOOL
            and event.use in (ToolKind.EDIT, ToolKind.OVERWRITE)
        ):
            return
        home = os.path.expanduser(os.environ.get("BACH_HOME") or "~/.bach")
        settings = self.settings or Settings(home, "", "")
        kin = [
            name for each in (caller, caller.parent) if each for name in Note(settings, each.key).facts.get("kin", ())
        ]
        try:
            targets = targets_of(event)
        except UnresolvablePath as objection:
            self.denial = f"bach: {objection}"
            return
        for lock in Exclusion(Clock(), KNOWN.__contains__).locks_on(*targets):
            facts = rival_facts(lock, settings.lock_stale_seconds, Clock())
            if lock.partner not in kin and LOCK.decide("waiting", "rival_found", facts) is None:
                self.denial = f"bach: {shown(lock.target.path)} is locked by {lock.partner}.\nWork on another file."


def run_hook(client: str) -> None:
    hook = _Hook(client)
    if failure := _attempt(hook.work, DEADLINE_SECONDS):
        _attempt(hook.honour_lock_files, 1)
        hook.warnings.append(f"Edits are not guarded just now. {failure} See: bach doctor")
    warning = " ".join(f"bach: {words}" for words in hook.warnings)
    with suppress(OSError):
        if text := answer(client, hook.event, hook.denial, hook.context, warning):
            print(text, flush=True)
        if failure:
            print(warning, file=sys.stderr, flush=True)


def _attempt(work: Callable[[], None], seconds: float) -> str | None:
    """Returns why it failed."""
    outcome: list[str | None] = [f"It took more than {seconds:g} s."]

    def run() -> None:
        try:
            work()
            outcome.append(None)
        except Exception as error:
            outcome.append(error.cause if isinstance(error, BachError) else f"{type(error).__name__}: {error}.")

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    return outcome[-1]
