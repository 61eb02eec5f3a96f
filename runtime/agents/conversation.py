"""One conversation of a client, or one of its subagents, as a partner."""

import json
import os
import time
import zlib
from contextlib import suppress
from typing import Any

from runtime.config.settings import Settings, make_private_folder
from runtime.locks.locks import tokens_inside
from runtime.partners.caller import Caller
from runtime.partners.names import NAME_LIMIT
from runtime.system.atomic_files import put
from runtime.workspace.edits import Edits
from runtime.workspace.workspace import Workspace
from statemachines.partner import Opener

KEPT_SECONDS = 30 * 86400


class Note:
    """A few facts in a file of their own, which a hook can still read when the database has failed."""

    def __init__(self, settings: Settings, key: str) -> None:
        self._path = settings.data(
            "agents", "notes", f"{zlib.crc32(spelt := ascii(key).encode()):08x}{zlib.crc32(spelt[::-1]):08x}"
        )
        self.facts: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            self.facts = dict(json.load(file))

    def update(self, **facts: object) -> None:
        if self.facts != (merged := {**self.facts, **facts}):
            make_private_folder(os.path.dirname(self._path))
            put(self._path, json.dumps(merged).encode())
            self.facts = merged

    def remove(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)


def forget_old_notes(settings: Settings) -> None:
    with suppress(OSError), os.scandir(settings.data("agents", "notes")) as notes:
        for note in notes:
            if time.time() - note.stat().st_mtime > KEPT_SECONDS:
                os.unlink(note.path)


class Conversation:
    def __init__(self, workspace: Workspace, caller: Caller, given: str | None) -> None:
        """`given` is a name that the user has chosen for the client."""
        self.workspace = workspace
        self.caller = workspace.caller = caller
        self.note = Note(workspace.engine.settings, caller.key)
        self.is_new = False
        self._given = None if caller.parent else given

    def resolve_partner(self, is_starting: bool = False) -> str:
        """Clocks in if need be, under the name that the conversation last had if that is free."""
        workspace, lookup = self.workspace, self.workspace.roster.lookup
        if not is_starting and lookup.name_of(self.caller, None):
            name = workspace.resolve_partner(None)
        else:
            asked = self._given
            if self.caller.parent:
                asked = f"{(lookup.name_of(self.caller.parent, None) or self.caller.client)[: NAME_LIMIT // 5]}-sub"
            name, self.is_new = workspace.clock_in(asked, Opener.STARTUP, self.note.facts.get("name"))[0], True
        kin = {name, *lookup.names_of(self.caller), *lookup.names_of(self.caller.parent)}
        for token in tokens_inside():  # of a `run` that started the client, and whose partner keeps its own name
            kin.update(claim.partner for claim in workspace.claim_store.claims("locked", token=token))
        workspace.locks.kin = tuple(sorted(kin))
        self.note.update(name=name, kin=list(workspace.locks.kin))
        return name

    @property
    def name(self) -> str | None:
        """None unless it is clocked in."""
        return self.workspace.roster.lookup.name_of(self.caller, None)

    def keep_untold(self, lines: list[str]) -> None:
        if lines:
            self.note.update(untold=[*self.note.facts.get("untold", ()), *lines])

    def take_untold(self) -> list[str]:
        lines: list[str] = self.note.facts.get("untold", [])
        if lines:
            self.note.update(untold=[])
        return lines

    def leave(self) -> None:
        """With its subagents."""
        for name in self.workspace.roster.lookup.family_of(self.caller):
            self.workspace.engine.actor = name
            Edits(self.workspace).end_all(name, "partner_left")
            self.workspace.clock_out(name)
