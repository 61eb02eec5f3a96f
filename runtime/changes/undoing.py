"""Drives the undo machine: writes an undo's files, records them, and puts them back after a failure or a kill."""

import os
from collections.abc import Callable
from contextlib import suppress

from runtime.changes.authors import author_now
from runtime.changes.undo_planning import FilePlan
from runtime.changes.undo_plans import PlannedFile, UndoPlans
from runtime.eventlog.engine import Engine, Instance, Step
from runtime.history.file_state import CannotKeep, FileState, read_state, write_state
from runtime.history.origin import Certainty, Origin, Via
from runtime.history.versions import History, sha256
from runtime.partners.request import Request
from runtime.system.errors import ContentChanged, explaining
from runtime.system.processes import is_alive, this_process
from statemachines.core import Facts
from statemachines.undo import UNDO, Effect, State, Trigger


class UndoDriver:
    """Carries out undos for one request. Its caller holds the files' locks, under `token`.

    `tell_authors` hears of an undo that is done: who made it, and its files.
    """

    def __init__(
        self, engine: Engine, history: History, request: Request, tell_authors: Callable[[str, list[PlannedFile]], None]
    ) -> None:
        self._engine = engine
        self._history = history
        self._request = request
        self._tell_authors = tell_authors
        self._plans = UndoPlans(engine, history)

    def run(
        self, files: list[FilePlan], facts: Facts, token: str, confirm_locks: Callable[[], None]
    ) -> tuple[str, ...]:
        """Writes the files if the table allows it, and returns its effects. `confirm_locks` raises if one is lost."""
        name = f"undo_{os.urandom(6).hex()}"
        planned = [PlannedFile(each.newest.path, each.newest.id, each.digest, list(each.undoes)) for each in files]
        self._plans.keep(name, planned)
        step = self._fire(name, Trigger.PLANNED, {**facts, "partner": self._request.partner, "process": this_process()})
        if step and Effect.APPLY in step.effects:
            try:
                confirm_locks()
                self._write(files, token)
                confirm_locks()
                self._record(step.instance, files)
            except BaseException:
                if not self._plans.is_recorded(name):
                    self.carry_out(self._fire(name, Trigger.FAILED, {}), token)
                raise
            self.carry_out(self._fire(name, Trigger.APPLIED, {}), token)
        self._plans.remove(name)
        return step.effects if step else ()

    def observe(self, undo: Instance) -> Facts:
        """The facts for the trigger `inspected`."""
        return {"alive": is_alive(undo.context["process"]), "is_recorded": self._plans.is_recorded(undo.name)}

    def take_over(self, undo: Instance, token: str) -> tuple[str, ...]:
        """Finishes, or rolls back, an undo whose process has died."""
        facts = {**self.observe(undo), "process": this_process()}
        with self._engine.transaction(UNDO):
            is_unmoved = self._engine.instance(UNDO, undo.name).event == undo.event
            step = self._fire(undo.name, Trigger.INSPECTED, facts) if is_unmoved else None
        self.carry_out(step, token)
        return step.effects if step else ()

    def carry_out(self, step: Step | None, token: str) -> None:
        if step is None:
            return
        undo = step.instance
        if Effect.TELL_AUTHORS in step.effects:
            self._tell_authors(undo.context["partner"], self._plans.files_of(undo.name))
        if Effect.ROLL_BACK in step.effects:
            self._put_back(self._plans.files_of(undo.name), token)
            self._fire(undo.name, Trigger.PUT_BACK, {})
        self._plans.remove(undo.name)

    def _write(self, files: list[FilePlan], token: str) -> None:
        """Removals come first, so that a file can take the place of a folder, and a folder that of a file."""
        for each in sorted(files, key=lambda each: each.state is not None):
            path, name = each.newest.path, self._request.shown(each.newest.path)
            if not self._holds(path, each.newest.sha256):
                raise ContentChanged(f"{name} has just been changed, so nothing was undone.", "Run this again.")
            with explaining(f"write {name}, so nothing was undone"):
                write_state(path, each.state, token)

    def _record(self, undo: Instance, files: list[FilePlan]) -> None:
        author = author_now(self._engine, self._request.partner)
        origin = Origin(
            author.partner, "undo", Via.UNDO, Certainty.CERTAIN, author.conversation, author.turn, author.task
        )
        with self._history.database:
            for each in files:
                self._history.record(
                    each.newest.path, each.state, origin._replace(event=undo.event, undoes=each.undoes)
                )
            self._plans.mark_recorded(undo.name)

    def _put_back(self, files: list[PlannedFile], token: str) -> None:
        """A file that somebody has changed since the undo wrote it stays as it is."""
        earlier = {
            file.path: record for file in files for record in self._history.select("id = ?", file.version_before)
        }
        written = [file.path for file in files if file.path in earlier and self._holds(file.path, file.sha256)]
        for path in sorted(written, key=lambda path: earlier[path].sha256 is not None):
            with explaining(f"put {self._request.shown(path)} back"):
                write_state(path, self._history.state(earlier[path]), token)

    def _holds(self, path: str, digest: str | None) -> bool:
        with suppress(CannotKeep):
            state: FileState | None = read_state(path)
            return (sha256(state.content) if state else None) == digest
        return False

    def _fire(self, name: str, trigger: Trigger, facts: Facts) -> Step | None:
        before = self._engine.instance(UNDO, name)
        if UNDO.is_late(before.state, trigger):
            return None
        partner = self._request.partner if before.state == State.NEW else before.context["partner"]
        return self._engine.fire(UNDO, name, trigger, facts, partner=partner)
