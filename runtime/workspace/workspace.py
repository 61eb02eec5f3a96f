"""Joins the parts of the protocol for one process. The CLI and the Python API both work through it."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine, Instance
from runtime.history.backups import Backups
from runtime.history.versions import History
from runtime.history.writes import Editor
from runtime.locks.claim_store import ClaimStore
from runtime.locks.exclusion import Exclusion
from runtime.locks.locks import Locks
from runtime.locks.unlocking import Unlocker
from runtime.partners.caller import Caller, who_is_calling
from runtime.partners.mail import Mail
from runtime.partners.roster import Roster
from runtime.system.clock import Clock
from runtime.system.errors import BachError
from runtime.system.processes import host_name
from runtime.system.text import one_line
from runtime.workspace.handshake import Handshakes
from runtime.workspace.presence import Presences
from statemachines.partner import Effect, Opener

TASK_LIMIT = 2000


def checked_task(task: str | None) -> str | None:
    if task and len(task) > TASK_LIMIT:
        raise BachError(f"The task is longer than {TASK_LIMIT} characters.", "Sum it up in a sentence.")
    return one_line(task or "") or None


class Workspace:
    def __init__(
        self, settings: Settings, warn: Callable[[str], None], clock: Clock | None = None, engine: Engine | None = None
    ) -> None:
        self._warned: set[str] = set()
        self._warn = warn
        self._caller: Caller | None = None
        self.tells_of_renaming = True
        self.engine = engine or Engine(settings, clock)
        self.roster = Roster(self.engine)
        self.mail = Mail(self.engine, self.roster)
        database = f"{zlib.crc32(os.fsencode(f'{host_name()} {settings.database}')):08x}"
        self.claim_store = ClaimStore(self.engine, Exclusion(self.engine.clock, self.roster.knows, database=database))
        self.presences = Presences(self.claim_store, self._warn_once)
        self.handshakes = Handshakes(self.engine, self.presences, self._warn_once)
        self.history = History(settings.data("history.db"), self.engine.clock)
        self.locks = Locks(self.claim_store, self.roster, Backups(self.history, self._warn_once), self._task_of, warn)
        self.unlocker = Unlocker(self.claim_store, self.locks, warn)
        self.editor = Editor(self.locks, self.history, self.engine.clock)
        self.claim_store.on_change = self._redraw
        self._beating: tuple[int, threading.Event, threading.Thread] | None = None

    @property
    def caller(self) -> Caller:
        self._caller = self._caller or self.roster.lookup.conversation_of(who_is_calling())
        return self._caller

    @caller.setter
    def caller(self, caller: Caller) -> None:
        self._caller = caller

    def clock_in(self, given: str | None, by: Opener, former: str | None = None) -> tuple[str, str]:
        """Returns the name, and the one that was asked for."""
        partner, asked = self.roster.clock_in(self.caller, given, by, former)
        return self._arrive(partner, asked), asked

    def resolve_partner(self, given: str | None) -> str:
        """The partner that a command speaks for. This is its heartbeat."""
        return self._arrive(*self.roster.resolve_partner(self.caller, given))

    def beat(self, name: str) -> None:
        """A heartbeat that revives a session which has timed out, but not one which has clocked out."""
        state = self.roster.beat(name).state
        if state == "crashed":
            self.resolve_partner(name)
        elif state == "online":
            self.presences.beat(name)

    def sweep(self) -> None:
        """Cleans up, on record, after whoever has died or fallen silent."""
        self.roster.sweep()
        self._clean_up()
        self.claim_store.sweep()

    def clock_out(self, name: str) -> list[str] | None:
        """Returns the paths freed, or None if the partner was not clocked in."""
        self.engine.actor = name
        if not self.roster.clock_out(name):
            return None
        return [*self._clean_up(), *self.locks.end_leases(name, None, "partner_left")]

    def leave(self, name: str, others_here: bool) -> None:
        self.roster.leave(name, len(self.locks.leases(name, "locked")), others_here)
        self._clean_up()

    def announce(self, name: str, folder: str, task: str | None) -> str:
        """Writes the presence file, and returns its path."""
        task = checked_task(task)
        path = self.presences.enter(name, folder, task or self.roster.task_of(name))
        if task:
            self.roster.set_task(name, task)
        return path

    def keep_beating(self, name: str) -> None:
        """Renews session, presence and bound locks from a thread, which a forked child needs anew."""
        if self._beating is None or self._beating[0] != os.getpid():
            stop = threading.Event()
            thread = threading.Thread(target=self._beat_until, args=(name, stop), name="bach-beat", daemon=True)
            self._beating = (os.getpid(), stop, thread)
            thread.start()

    def stop_beating(self) -> None:
        beating, self._beating = self._beating, None
        if beating and beating[0] == os.getpid():
            beating[1].set()
            beating[2].join()

    def close(self) -> None:
        self.stop_beating()
        self.history.database.close()
        self.engine.database.close()

    def _beat_until(self, name: str, stop: threading.Event) -> None:
        clock, period = self.engine.clock, self.engine.settings.beat_seconds
        last = clock.mark()
        # A timer stands still while the PC sleeps, and agents without bach go by the time of day.
        while not stop.wait(min(1.0, period - clock.since(last))):
            if clock.since(last) < period:
                continue
            last = clock.mark()
            with self._warning_on_failure():
                self.locks.renew_holds()
            with self._warning_on_failure():
                self.beat(name)

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (BachError, OSError) as error:
            self._warn_once(f"Heartbeat failed: {getattr(error, 'cause', error)}")

    def _arrive(self, partner: Instance, asked: str | None) -> str:
        self.engine.actor = partner.name
        if asked and asked != partner.name and self.tells_of_renaming:
            self._warn(f"The name {asked} is taken by another session, so you are {partner.name}.")
        self._clean_up()
        self.presences.beat(partner.name)
        return partner.name

    def _clean_up(self) -> list[str]:
        freed = []
        for gone in self.roster.take_departures():
            if Effect.FREE_LEASES in gone.effects:
                freed += self.locks.end_leases(gone.name, gone.session, "partner_left")
            if Effect.REVOKE_LEASES in gone.effects:
                freed += self.locks.end_leases(gone.name, gone.session, "partner_crashed", gone.alive)
            if Effect.FINISH_PRESENCE in gone.effects:
                self.handshakes.leave(gone.name)
                self.presences.finish(gone.name)
        return freed

    def _redraw(self, name: str) -> None:
        with suppress(BachError):  # the lock has changed either way; the next command redraws
            self.presences.redraw(name)

    def _task_of(self, name: str, folder: str) -> str | None:
        with suppress(BachError):
            presence = self.presences.read(folder).get(name)
            if presence and presence.status == "ACTIVE" and presence.working_on:
                return presence.working_on
        return self.roster.task_of(name)

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._warn(text)
