"""Handles one hook call, in its own process or in the server: one event in, and at most one answer out.

A client takes a crash, a late answer or another exit code for a verdict, and each for a different one. So the work
runs in a thread with a deadline, and a failure lets the tool go on unless a rival's lock file says otherwise.
"""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.hook_event import HookEvent, HookPhase, ToolKind
from runtime.agents.conversation import RELATED_PARTNERS
from runtime.agents.hook_state import HookState
from runtime.agents.hooks.draft import Draft
from runtime.agents.hooks.events import Reply, answer, read_event
from runtime.agents.hooks.handler import OBJECTIONS, HookHandler, targets_of
from runtime.agents.opt_out import is_opted_out
from runtime.agents.project import project_of
from runtime.changes.scan_choice import LongScan
from runtime.config.places import home_and_database
from runtime.config.settings import Settings, settings_of
from runtime.hook_client.call import DEADLINE_SECONDS, INPUT_LIMIT, HookCall
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import may_be_broken, rival_facts
from runtime.partners.caller import Caller, client_process, conversation_caller
from runtime.partners.names import KNOWN
from runtime.partners.request import Request, WarningSink
from runtime.system import git
from runtime.system.clock import Clock
from runtime.system.errors import BachError, UnresolvablePath
from runtime.system.paths import shown
from runtime.system.text import mebibytes
from runtime.workspace import conversations, hook_calls
from runtime.workspace.workspace import Workspace

BUSY_SECONDS = 2.0
LAST_RESORT_SECONDS = 1.0
_LATE = f"It took more than {DEADLINE_SECONDS:g} s."

WorkspaceLender = Callable[[Settings, str], AbstractContextManager[Workspace]]


def open_workspace(settings: Settings, run: str) -> Workspace:
    return Workspace.open(settings, busy_seconds=BUSY_SECONDS, run=run)


def own_words(words: list[str]) -> tuple[str, ...]:
    """How the command line of a hook's process ends, and so that of any launcher between it and the client."""
    return tuple(" ".join([program, *words]) for program in ("hook", "hook.py"))


def checked_input(raw: bytes | None) -> bytes:
    if raw is None:
        raise BachError(_LATE)
    if len(raw) > INPUT_LIMIT:
        raise BachError(f"The hook's input is larger than {mebibytes(INPUT_LIMIT)}.")
    return raw


def _workspace_until_exit(settings: Settings, run: str) -> AbstractContextManager[Workspace]:
    """Closing a database writes it through to the disk, which the client would wait for."""
    return nullcontext(open_workspace(settings, run))


class HookRun:
    """One attempt at a call. It keeps what it has learnt so far, since a failure at any point still needs an answer.

    `is_repeat` says that a server has had the call, and may have done any part of it. A server gives `lend_workspace`.
    """

    def __init__(self, call: HookCall, is_repeat: bool = False, lend_workspace: WorkspaceLender | None = None) -> None:
        self.is_overdue = False
        """Its work still goes on."""
        self.needs_own_process = False
        """It has met a long scan, which the server leaves to the hook."""
        self.is_in_use = False
        """The event was one for bach, and its database could be used."""
        self._call = call
        self._is_repeat = is_repeat
        self._lend_workspace = lend_workspace or _workspace_until_exit
        self._has_own_process = lend_workspace is None
        self._event: HookEvent | None = None
        self._caller: Caller | None = None
        self._draft: Draft | None = None
        self._is_abandoned = False
        self._reply = Reply()
        self._warnings: list[str] = []

    @property
    def wants_server(self) -> bool:
        with suppress(BachError):
            return self._settings.hook_server
        return False

    def answer(
        self, beat_seconds: float = DEADLINE_SECONDS, beat: Callable[[], None] = lambda: None
    ) -> tuple[str, str]:
        """For standard output, and for standard error. It calls `beat` while it waits, which may raise an OSError."""
        if failure := self._attempt(self._work, self._call.deadline, beat_seconds, beat):
            self._attempt(self._honour_lock_files, time.monotonic() + LAST_RESORT_SECONDS, beat_seconds, beat)
            self._warnings.append(f"Edits are not guarded just now. {failure} See: bach doctor")
            if self._draft and not self._reply.denial and self._event and self._event.answer_reaches_model:
                self._reply = Reply(context=self._draft.text)
        warning = " ".join(f"bach: {words}" for words in self._warnings)
        return answer(self._call.words[0], self._event, self._reply, warning), warning if failure else ""

    def forget_draft(self) -> None:
        """The answer has been sent."""
        if self._draft:
            self._draft.forget()

    @cached_property
    def _settings(self) -> Settings:
        return settings_of(self._call.environment, self._call.folder)

    def _work(self) -> None:
        call, environment = self._call, self._call.environment
        raw = checked_input(call.raw)
        event = self._event = read_event(call.words[0], raw, environment, call.folder)
        if event.phase is None:
            return
        process = client_process(event.client, own_words(call.words), environment, call.pid)
        caller = self._caller = conversation_caller(event.client, event.session, event.subagent, process)
        project = project_of(CLIENTS[event.client], event.cwd, environment)
        if is_opted_out(self._settings, project):
            return
        request = Request(
            caller,
            process,
            call.folder,
            environment,
            WarningSink(self._warnings.append),
            call.deadline - BUSY_SECONDS,
            given_name=environment.get("BACH_PARTNER") or None,
            can_run_bach=CLIENTS[event.client].shell_can_run_bach,
            has_own_process=self._has_own_process,
        )
        draft = self._draft = Draft(self._settings, call.run)
        draft.is_abandoned = self._is_abandoned
        with self._lend_workspace(self._settings, call.run) as workspace, git.running_with(environment):
            is_first = hook_calls.is_first_to_tell(workspace, raw, source=" ".join(call.words))
            self.is_in_use = True
            if not is_first:
                return
            if process is None and event.phase is not HookPhase.SESSION_START:
                request = conversations.with_last_known_client(workspace, request)
            if self._is_repeat:
                hook_calls.call_off_earlier_attempt(workspace, request)
            try:
                self._reply = HookHandler(workspace, request, event, project, draft).handle()
            except OBJECTIONS as objection:
                self._reply = Reply(denial=f"bach: {objection}")
            except LongScan:
                self.needs_own_process = True

    def _honour_lock_files(self) -> None:
        """Without its database, a hook can still deny an edit of a file that a rival's lock file stands for."""
        event, caller, call = self._event, self._caller, self._call
        if not (
            event
            and caller
            and event.phase is HookPhase.BEFORE_TOOL
            and event.tool_kind in (ToolKind.EDIT, ToolKind.OVERWRITE)
        ):
            return
        settings = Settings(*home_and_database(call.environment, call.folder), pc_name="")
        with suppress(BachError):
            settings = self._settings
        own_names = list(HookState(settings, caller.key).facts.get(RELATED_PARTNERS, ()))
        if caller.parent:
            own_names += HookState(settings, caller.parent.key).facts.get(RELATED_PARTNERS, ())
        try:
            targets = targets_of(event)
        except UnresolvablePath as objection:
            self._reply = Reply(denial=f"bach: {objection}")
            return
        for lock in LockFiles(Clock(), KNOWN.__contains__).locks_on(*targets):
            facts = rival_facts(lock, settings.lock_stale_seconds, Clock())
            if lock.partner not in own_names and not may_be_broken(facts):
                name = shown(lock.target.path, call.folder)
                self._reply = Reply(denial=f"bach: {name} is locked by {lock.partner}.\nWork on another file.")

    def _attempt(
        self, work: Callable[[], None], deadline: float, beat_seconds: float, beat: Callable[[], None]
    ) -> str | None:
        """Returns why it failed."""
        failure: str | None = _LATE

        def run() -> None:
            nonlocal failure
            try:
                work()
                failure = None
            except Exception as error:
                failure = error.cause if isinstance(error, BachError) else f"{type(error).__name__}: {error}."

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        end = max(deadline, time.monotonic() + LAST_RESORT_SECONDS)  # a repeat may have no time left
        while thread.is_alive() and (left := end - time.monotonic()) > 0:
            thread.join(min(left, beat_seconds))
            if thread.is_alive():
                try:
                    beat()
                except OSError:
                    self._abandon()
        if thread.is_alive():
            self.is_overdue = True
            self._abandon()
        return failure

    def _abandon(self) -> None:
        """The work goes on, but takes no more mail."""
        self._is_abandoned = True
        if self._draft:
            self._draft.is_abandoned = True
