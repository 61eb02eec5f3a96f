"""Presence files: a partner's own is drawn from the database, and everyone's can be read.

A file that a command has asked for is *exact*: each heartbeat and each lock rewrites it. That of an agent with hooks or
MCP is *calm* while no agent from outside bach is there to read it. It beats once a minute, does not show quiet locks,
and is removed at the end unless a command has asked for it.
"""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from runtime.eventlog.engine import Engine
from runtime.locks.claim import Claim, read_claims
from runtime.locks.document import DOCUMENT_LIMIT, Document, parse, read_document, render, stamped
from runtime.locks.git_locks import git_locks_for
from runtime.partners.names import KNOWN, fold
from runtime.partners.request import Request
from runtime.partners.roster import Roster
from runtime.system import git_exclude
from runtime.system.clock import local_text
from runtime.system.errors import BachError, explaining
from runtime.system.paths import Target
from runtime.workspace.outsiders import SEES_GIT_FOLDER, Outsiders
from runtime.workspace.presence_files import NAMES, has_presence_keys, presence_path, remove_presence, write_presence
from runtime.workspace.written_by_bach import WRITTEN_BY, is_signed, signature
from statemachines.lock import LockKind, State

CALM_BEAT_SECONDS = 60
"""Half of the time after which BACH takes a presence for stale."""

REDRAWS = 5
NO_TASK = "active"
"""What BACH writes when there is no task."""

_NEWS = ("status", "working_on", "current_file", "lock_status")
"""The keys for whose change a calm file is rewritten between two heartbeats."""


@dataclass(frozen=True)
class Presence:
    """An agent as its file in a folder shows it."""

    agent: str
    status: str
    """ACTIVE, FINISHED, or STALE if its heartbeat is older than `presence_seconds`"""
    age: float
    working_on: str | None
    current_file: str | None
    lock_status: str


class _Place(NamedTuple):
    """A folder in which a partner has a presence file."""

    folder: str
    task: str
    started: float
    beat: float
    is_automatic: bool
    """No command has asked for it."""


def documents_in(folder: str, request: Request, *patterns: re.Pattern[str]) -> dict[str, Document]:
    """The files whose names fit a pattern, by agent. Of two for one agent, the earlier pattern's counts."""
    found: dict[str, Document] = {}
    with explaining(f"read the folder {request.shown(folder)}"):
        names = sorted(os.listdir(folder))
        for match in (match for pattern in patterns for name in names if (match := pattern.fullmatch(name))):
            path = os.path.join(folder, match[0])
            if (document := read_document(path)) and document.oversize:
                request.warn_once(
                    f"{request.shown(path)} is ignored: a protocol file may have at most {DOCUMENT_LIMIT // 1024} KiB."
                )
            elif document:
                found.setdefault(fold(match[1]), document)
    return found


class Presences:
    """Reads a folder's presence files, and keeps those of this database's partners true."""

    def __init__(self, engine: Engine, request: Request, roster: Roster, outsiders: Outsiders) -> None:
        self._roster = roster
        self._outsiders = outsiders
        self._engine = engine
        self._database = engine.database
        self._clock = engine.clock
        self._presence_seconds = engine.settings.presence_seconds
        self._request = request

    def read(self, folder: str) -> dict[str, Presence]:
        return {
            agent: self._presence(agent, document)
            for agent, document in sorted(documents_in(folder, self._request, *NAMES).items())
            if agent in KNOWN or has_presence_keys(document)
        }

    def active(self, folder: str, but: str) -> list[Presence]:
        return [p for p in self.read(folder).values() if p.status == "ACTIVE" and p.agent != but]

    def started(self, partner: str, folder: str) -> float | None:
        return next((place.started for place in self._places(partner) if place.folder == folder), None)

    def enter(self, partner: str, folder: str, task: str | None) -> None:
        """Writes the partner's file, which every later command refreshes."""
        now, path = self._clock.now(), presence_path(partner, folder)
        old = next((place for place in self._places(partner) if place.folder == folder), None)
        place = old._replace(task=task or old.task) if old else _Place(folder, task or NO_TASK, now, now, True)
        is_calm = self._is_calm(partner, place)
        is_due = not (old and is_calm) or self._is_beat_due(place)
        if is_due:
            place = place._replace(beat=now)
        with explaining(f"write {self._request.shown(path)}"):
            if (there := read_document(path)) and not has_presence_keys(there) and os.path.getsize(path):
                raise BachError(
                    f"{self._request.shown(path)} exists and is not a presence file.", "Move it, or use another name."
                )
            self._write(partner, place, self._content(partner, place, "ACTIVE", is_calm), only_news=not is_due)
        self._database.change("INSERT OR REPLACE INTO presence_folders VALUES (?, ?, ?, ?, ?, ?)", (partner, *place))
        git_exclude.tidy(folder)

    def make_explicit(self, partner: str, folder: str) -> None:
        """A command has asked for the file. It is fresh now, and will say FINISHED at the end."""
        for place in self._places(partner):
            if place.folder == folder and (place.is_automatic or self._is_calm(partner, place)):
                query = "UPDATE presence_folders SET is_automatic = 0, beat = ? WHERE partner = ? AND folder = ?"
                self._database.change(query, (self._clock.now(), partner, folder))
                self.redraw(partner, beating=[folder])

    def beat(self, partner: str) -> None:
        """A file that has been swept away comes back, even if no heartbeat is due."""
        folders = [
            place.folder
            for place in self._places(partner)
            if self._is_beat_due(place)
            or not os.path.lexists(presence_path(partner, place.folder))
            or not self._is_calm(partner, place)
        ]
        for folder in folders:
            query = "UPDATE presence_folders SET beat = ? WHERE partner = ? AND folder = ?"
            self._database.change(query, (self._clock.now(), partner, folder))
        if folders:
            self.redraw(partner, beating=folders)

    def redraw(self, partner: str, beating: Collection[str] = ()) -> None:
        """Writes the partner's files as the database has it now.

        Any process may do this. It repeats until what it wrote is still true, since another may be at it.
        `beating` are the folders in which the heartbeat is new.
        """
        written: dict[_Place, bytes] = {}
        for _ in range(REDRAWS):
            is_calm = {place: self._is_calm(partner, place) for place in self._places(partner)}
            wanted = {place: self._content(partner, place, "ACTIVE", is_calm[place]) for place in is_calm}
            if wanted == written:
                return
            for place, content in wanted.items():
                with suppress(OSError):  # a folder that is gone or read-only must not fail every later command
                    self._write(partner, place, content, only_news=is_calm[place] and place.folder not in beating)
            for place in written:
                if all(place.folder != other.folder for other in wanted):  # it clocked out meanwhile
                    self._leave(partner, place)
            written = wanted

    def finish(self, partner: str) -> None:
        with self._database:
            places = self._places(partner)
            self._database.change("DELETE FROM presence_folders WHERE partner = ?", (partner,))
        for place in places:
            self._leave(partner, place)

    def is_read_by_outsiders(self, folder: str) -> bool:
        return self._outsiders.are_at_work_on(folder)

    def _leave(self, partner: str, place: _Place) -> None:
        path = presence_path(partner, place.folder)
        with suppress(OSError):
            if not place.is_automatic or self.is_read_by_outsiders(place.folder):
                self._write(partner, place, self._content(partner, place, "FINISHED", is_calm=False))
            elif (there := read_document(path)) and _is_own(there, place):
                remove_presence(path)

    def _is_calm(self, partner: str, place: _Place) -> bool:
        may_be_calm = place.is_automatic or self._roster.conversation_of(partner) is not None
        return may_be_calm and not self.is_read_by_outsiders(place.folder)

    def _is_beat_due(self, place: _Place) -> bool:
        return abs(self._clock.now() - place.beat) >= min(CALM_BEAT_SECONDS, self._presence_seconds / 2)

    def _places(self, partner: str) -> list[_Place]:
        query = "SELECT folder, task, started, beat, ifnull(is_automatic, 0) FROM presence_folders WHERE partner = ?"
        return [_Place(*row) for row in self._database.rows(query, (partner,))]

    def _presence(self, agent: str, document: Document) -> Presence:
        age = document.age("heartbeat", self._clock.now())
        status = "ACTIVE" if age < self._presence_seconds else "STALE"
        file, task = document.text("current_file"), document.text("working_on")
        return Presence(
            agent=agent,
            status="FINISHED" if document.keyword("status") == "finished" else status,
            age=age,
            working_on=None if task in ("", NO_TASK) else task,
            current_file=None if file.lower() in ("", "none") else file,
            lock_status=document.keyword("lock_status").upper() or "FREE",
        )

    def _content(self, partner: str, place: _Place, status: str, is_calm: bool) -> bytes:
        folder = Target(place.folder, True)
        claims = read_claims(self._engine, State.WAITING, State.LOCKED, partner=partner) if status == "ACTIVE" else []
        claims = [claim for claim in claims if not claim.is_quiet_edit]
        if is_calm:
            claims = [claim for claim in claims if claim.kind is not LockKind.EDIT and not claim.is_quiet]
        claim = max(claims, key=lambda c: (folder.overlaps(c.target), c.state == State.WAITING, c.event), default=None)
        fields = {
            "agent": partner,
            "status": status,
            "started": local_text(place.started),
            **stamped("heartbeat", place.beat),
            "working_on": place.task,
            "current_file": _current_file(claim, folder) if claim else "none",
            "lock_status": claim.state.upper() if claim else "FREE",
            WRITTEN_BY: signature(partner, local_text(place.beat)),
            SEES_GIT_FOLDER: "yes" if git_locks_for(place.folder) else "no",
        }
        return render(fields, heading=f"{partner.upper()} PRESENCE")

    def _write(self, partner: str, place: _Place, content: bytes, only_news: bool = False) -> None:
        """Unasked, it never replaces the file of a namesake from outside bach, which is all that shows that one."""
        path = presence_path(partner, place.folder)
        if (only_news or place.is_automatic) and (there := read_document(path)):
            if place.is_automatic and not _is_own(there, place) and self._outsiders.is_one_of_them(there, place.folder):
                return
            new = there._replace(fields=parse(content))
            if only_news and all(there.text(key) == new.text(key) for key in _NEWS):
                return
        write_presence(path, content)


def _is_own(presence: Document, place: _Place) -> bool:
    """A namesake with another database writes the same file."""
    return is_signed(presence) and presence.text("started") == local_text(place.started)


def _current_file(claim: Claim, folder: Target) -> str:
    """As BACH spells it."""
    path = claim.target.path
    if folder.covers(claim.target):
        path = os.path.relpath(path, folder.path).replace(os.sep, "/")
    return f"DIR:{path}" if claim.target.is_folder else path
