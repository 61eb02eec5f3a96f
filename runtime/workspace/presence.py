"""Presence files: a partner's own is drawn from the database, and everyone's can be read."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from runtime.eventlog.engine import Engine
from runtime.locks.claim import Claim, read_claims
from runtime.locks.document import DOCUMENT_LIMIT, Document, read_document, render, stamped
from runtime.partners.names import KNOWN, fold
from runtime.partners.request import Request
from runtime.system import git_exclude
from runtime.system.atomic_files import put
from runtime.system.clock import local_text
from runtime.system.errors import BachError, explaining
from runtime.system.paths import Target
from statemachines.lock import State

NO_TASK = "active"
"""What BACH writes when there is no task."""

_OWN = re.compile(r"\.(.+)_presence", re.IGNORECASE)
_OLDER = re.compile(rf"\.?({'|'.join(KNOWN)})\.active", re.IGNORECASE)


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


def _is_presence(document: Document) -> bool:
    return any(map(document.text, ("agent", "status", "heartbeat")))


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

    def __init__(self, engine: Engine, request: Request) -> None:
        self._engine = engine
        self._database = engine.database
        self._clock = engine.clock
        self._presence_seconds = engine.settings.presence_seconds
        self._request = request

    def read(self, folder: str) -> dict[str, Presence]:
        return {
            agent: self._presence(agent, document)
            for agent, document in sorted(documents_in(folder, self._request, _OWN, _OLDER).items())
            if agent in KNOWN or _is_presence(document)
        }

    def active(self, folder: str, but: str) -> list[Presence]:
        return [p for p in self.read(folder).values() if p.status == "ACTIVE" and p.agent != but]

    def started(self, partner: str, folder: str) -> float | None:
        return next((place.started for place in self._places(partner) if place.folder == folder), None)

    def enter(self, partner: str, folder: str, task: str | None) -> str:
        """Writes the partner's file, which every later command refreshes. Returns its path."""
        now = self._clock.now()
        old = next((place for place in self._places(partner) if place.folder == folder), None)
        place = _Place(folder, task or (old.task if old else NO_TASK), old.started if old else now, now)
        self._write(partner, place, self._content(partner, place, "ACTIVE"))
        self._database.change(
            "INSERT OR REPLACE INTO presence_folders VALUES (?, ?, ?, ?, ?)",
            (partner, folder, place.task, place.started, now),
        )
        return _path(partner, folder)

    def beat(self, partner: str) -> None:
        if self._places(partner):
            query = "UPDATE presence_folders SET beat = ? WHERE partner = ?"
            self._database.change(query, (self._clock.now(), partner))
            self.redraw(partner)

    def redraw(self, partner: str) -> None:
        """Any process may do this. It repeats until what it wrote is still true, since another may be at it."""
        written: dict[_Place, bytes] = {}
        for _ in range(5):
            wanted = {place: self._content(partner, place, "ACTIVE") for place in self._places(partner)}
            if wanted == written:
                return
            for place, content in wanted.items():
                self._write_if_possible(partner, place, content)
            for place in written:
                if all(place.folder != other.folder for other in wanted):  # it clocked out meanwhile
                    self._write_if_possible(partner, place, self._content(partner, place, "FINISHED"))
            written = wanted

    def finish(self, partner: str) -> None:
        with self._database:
            places = self._places(partner)
            self._database.change("DELETE FROM presence_folders WHERE partner = ?", (partner,))
        for place in places:
            self._write_if_possible(partner, place, self._content(partner, place, "FINISHED"))

    def _places(self, partner: str) -> list[_Place]:
        query = "SELECT folder, task, started, beat FROM presence_folders WHERE partner = ?"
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

    def _content(self, partner: str, place: _Place, status: str) -> bytes:
        folder = Target(place.folder, True)
        claims = read_claims(self._engine, State.WAITING, State.LOCKED, partner=partner) if status == "ACTIVE" else []
        claim = max(claims, key=lambda c: (folder.overlaps(c.target), c.state == State.WAITING, c.event), default=None)
        fields = {
            "agent": partner,
            "status": status,
            "started": local_text(place.started),
            **stamped("heartbeat", place.beat),
            "working_on": place.task,
            "current_file": _current_file(claim, folder) if claim else "none",
            "lock_status": claim.state.upper() if claim else "FREE",
        }
        return render(fields, heading=f"{partner.upper()} PRESENCE")

    def _write(self, partner: str, place: _Place, content: bytes) -> None:
        path = _path(partner, place.folder)
        with explaining(f"write {self._request.shown(path)}"):
            if (there := read_document(path)) and not _is_presence(there) and os.path.getsize(path):
                raise BachError(
                    f"{self._request.shown(path)} exists and is not a presence file.", "Move it, or use another name."
                )
            put(path, content)
        git_exclude.hide(path)

    def _write_if_possible(self, partner: str, place: _Place, content: bytes) -> None:
        """A folder that has been removed or made read-only must not fail every later command."""
        with suppress(OSError):
            put(_path(partner, place.folder), content)


def _path(partner: str, folder: str) -> str:
    return os.path.join(folder, f".{partner}_presence")


def _current_file(claim: Claim, folder: Target) -> str:
    """As BACH spells it."""
    path = claim.target.path
    if folder.covers(claim.target):
        path = os.path.relpath(path, folder.path).replace(os.sep, "/")
    return f"DIR:{path}" if claim.target.is_folder else path
