"""`bach hook CLIENT`: one event in, at most one answer out, and always exit code 0.

A client takes a crash, a late answer or another exit code for a verdict, and each for a different one. So the work
runs in a thread with a deadline, and a failure lets the tool go on unless a rival's lock file says otherwise.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.hook_event import HookEvent, HookPhase, ToolKind
from runtime.agents.conversation import RELATED_PARTNERS
from runtime.agents.hook_state import HookState
from runtime.agents.hooks.events import Reply, answer, read_event
from runtime.agents.hooks.handler import OBJECTIONS, HookHandler, targets_of
from runtime.config.settings import Settings, load_settings
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import may_be_broken, rival_facts
from runtime.partners.caller import Caller, client_process, conversation_caller
from runtime.partners.names import KNOWN
from runtime.partners.request import Request, WarningSink
from runtime.system.clock import Clock
from runtime.system.errors import BachError, UnresolvablePath
from runtime.system.paths import current_folder, shown
from runtime.system.text import mebibytes
from runtime.workspace.workspace import Workspace

DEADLINE_SECONDS = 8.0
BUSY_SECONDS = 2.0
INPUT_LIMIT = 64 * 2**20


def read_input() -> bytes:
    """All of standard input."""
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        raw = bytearray()
        while len(raw) <= INPUT_LIMIT and (chunk := stdin.read(2**20)):
            raw += chunk
    if len(raw) > INPUT_LIMIT:
        raise BachError(f"The hook's input is larger than {mebibytes(INPUT_LIMIT)}.")
    return bytes(raw)


class _Hook:
    """One run of the hook. It keeps what it has learnt so far, since a failure at any point still needs an answer."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.deadline = Clock().monotonic() + DEADLINE_SECONDS - BUSY_SECONDS
        self.event: HookEvent | None = None
        self.caller: Caller | None = None
        self.settings: Settings | None = None
        self.reply = Reply()
        self.warnings: list[str] = []

    def work(self) -> None:
        event = self.event = read_event(self.client, read_input(), os.environ, current_folder())
        if event.phase is None:
            return
        process = client_process(event.client, f"hook {self.client}", os.environ)
        caller = self.caller = conversation_caller(event.client, event.session, event.subagent, process)
        self.settings = load_settings()
        request = Request(
            caller,
            process,
            current_folder(),
            os.environ,
            WarningSink(self.warnings.append),
            self.deadline,
            given_name=os.environ.get("BACH_PARTNER") or None,
            can_run_bach=CLIENTS[event.client].shell_can_run_bach,
        )
        workspace = Workspace.open(self.settings, busy_seconds=BUSY_SECONDS)
        try:
            self.reply = HookHandler(workspace, request, event).handle()
        except OBJECTIONS as objection:
            self.reply = Reply(denial=f"bach: {objection}")

    def honour_lock_files(self) -> None:
        """Without its database, a hook can still deny an edit of a file that a rival's lock file stands for."""
        event, caller = self.event, self.caller
        if not (
            event
            and caller
            and event.phase is HookPhase.BEFORE_TOOL
            and event.tool_kind in (ToolKind.EDIT, ToolKind.OVERWRITE)
        ):
            return
        home = os.path.expanduser(os.environ.get("BACH_HOME") or "~/.bach")
        settings = self.settings or Settings(home, "", "")
        own_names = list(HookState(settings, caller.key).facts.get(RELATED_PARTNERS, ()))
        if caller.parent:
            own_names += HookState(settings, caller.parent.key).facts.get(RELATED_PARTNERS, ())
        try:
            targets = targets_of(event)
        except UnresolvablePath as objection:
            self.reply = Reply(denial=f"bach: {objection}")
            return
        for lock in LockFiles(Clock(), KNOWN.__contains__).locks_on(*targets):
            facts = rival_facts(lock, settings.lock_stale_seconds, Clock())
            if lock.partner not in own_names and not may_be_broken(facts):
                name = shown(lock.target.path, current_folder())
                self.reply = Reply(denial=f"bach: {name} is locked by {lock.partner}.\nWork on another file.")


def run_hook(client: str) -> None:
    hook = _Hook(client)
    if failure := _attempt(hook.work, DEADLINE_SECONDS):
        _attempt(hook.honour_lock_files, 1)
        hook.warnings.append(f"Edits are not guarded just now. {failure} See: bach doctor")
    warning = " ".join(f"bach: {words}" for words in hook.warnings)
    with suppress(OSError):
        if text := answer(client, hook.event, hook.reply, warning):
            print(text, flush=True)
        if failure:
            print(warning, file=sys.stderr, flush=True)


def _attempt(work: Callable[[], None], seconds: float) -> str | None:
    """Returns why it failed."""
    failure: str | None = f"It took more than {seconds:g} s."

    def run() -> None:
        nonlocal failure
        try:
            work()
            failure = None
        except Exception as error:
            failure = error.cause if isinstance(error, BachError) else f"{type(error).__name__}: {error}."

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    return failure
