"""`/undo` in a chat: a preview, and then one confirmation.

After the preview, its message waits in the state `proposed`, and the delivery machine takes one yes for it. If the
plan is no longer the one that was shown, nothing is done, and the new one is shown.
"""

import os

from runtime.bridge.command_answer import CommandAnswer, names_in
from runtime.bridge.local_changes import LocalChanges
from runtime.changes import wording
from runtime.changes.selection import Selection
from runtime.changes.undo_planning import UndoneFile
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.extras import Extras
from runtime.partners.peers import Peers
from runtime.system.chat_parts import Button
from runtime.system.errors import BachError
from runtime.system.text import duration, first_of
from statemachines.core import digest
from statemachines.delivery import CONFIRM_SECONDS, Effect, State, Trigger

FILES_SHOWN = 30


class UndoCommand:
    """Answers one message, which asks for an undo or decides on one. A chat has one open preview at most."""

    def __init__(self, engine: Engine, changes: LocalChanges, message: Delivery) -> None:
        self._clock = engine.clock
        self._deliveries = Deliveries(engine)
        self._changes = changes
        self._pc_suffix = Peers(engine).own_suffix()
        self._message = message

    def propose(self, folder: str, selection: Selection, opening: str = "") -> CommandAnswer:
        plan, name = self._changes.undo(folder, selection, dry_run=True), names_in(folder)
        if plan.refused:
            overlaps = first_of([wording.overlap_line(each, name) for each in plan.overlaps], FILES_SHOWN)
            return CommandAnswer("\n".join(["Nothing is undone, since later work has built on it.", *overlaps]))
        unclear = [wording.unclear_line(plan.unclear)] if plan.unclear else []
        if not plan.files:
            return CommandAnswer("\n".join(["Nothing to undo.", *unclear]))
        for earlier in self._proposed():
            self._decide(earlier, agrees=False)
        code = os.urandom(2).hex()
        yes, no = Button("Undo", f"/undo yes {code}", "✅"), Button("Keep", f"/undo no {code}", "❌")
        lines = [
            f"{opening}{self._changes.heading(folder)}",
            *first_of(wording.undone_lines(plan.files, True, name), FILES_SHOWN),
            *unclear,
        ]
        lines.append(f"To do that, reply yes within {duration(CONFIRM_SECONDS)}, or write: {yes.command}")
        proposal = {
            "folder": folder,
            "selection": (selection.who, selection.ids, selection.last_turn),
            "plan": _checksum(plan.files),
            "shown_at": self._clock.now(),
        }
        self._deliveries.amend(self._message, self._message.text, self._message.extras._replace(proposal=proposal))
        extras = Extras(buttons=(yes, no), on_yes=yes.command, on_no=no.command, on_other_text="/undo")
        return CommandAnswer("\n".join(lines), extras, code)

    def settle(self, code: str, agrees: bool) -> CommandAnswer:
        proposed = next((each for each in self._proposed() if each.facts["code"] == code), None)
        if proposed is None:
            return CommandAnswer("That preview is no longer open, so this has changed nothing.")
        if not self._decide(proposed, agrees):
            return CommandAnswer("Nothing is undone. That preview has expired." if agrees else "Nothing is undone.")
        proposal = proposed.extras.proposal
        assert proposal
        folder, selection = proposal["folder"], Selection(*proposal["selection"])
        planned = self._changes.undo(folder, selection, dry_run=True).files
        if _checksum(planned) != proposal["plan"]:
            return self.propose(folder, selection, "There have been changes since, so nothing is undone yet. ")
        ids = [number for file in planned for number in file.changes]  # not one that is made just now
        done = self._changes.undo(folder, Selection(ids=ids), dry_run=False)
        if not done.files:
            raise BachError("Nothing is undone, since the files have just changed.", "Ask again.")
        lines = first_of(wording.undone_lines(done.files, False, names_in(folder)), FILES_SHOWN)
        if len(done.files) <= FILES_SHOWN:
            numbers = " ".join(f"#{file.id}" for file in done.files)
            lines.append(f"To take this back: /undo {numbers} {self._pc_suffix}".rstrip())
        return CommandAnswer("\n".join(lines))

    def _proposed(self) -> list[Delivery]:
        return [each for each in self._deliveries.in_state(State.PROPOSED) if each.address == self._message.address]

    def _decide(self, proposed: Delivery, agrees: bool) -> bool:
        """Says whether the undo is confirmed."""
        age = round(abs(self._clock.now() - (proposed.extras.proposal or {}).get("shown_at", 0)), 3)
        moved = self._deliveries.fire(proposed, Trigger.DECIDED, {"agrees": agrees, "age": age, "by": self._message.id})
        return moved is not None and Effect.CARRY_OUT_UNDO in moved.effects


def _checksum(files: tuple[UndoneFile, ...]) -> str:
    return digest(repr([(file.path, file.kind, file.changes) for file in files]))
