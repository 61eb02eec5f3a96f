"""What only the logs of several PCs show together: two holders of the torch, and mail that has not arrived.

Times are each PC's own. A parcel that seems to arrive before it was sent proves that the clocks differ, which is told.
"""

import math
from dataclasses import dataclass, field
from itertools import combinations

from runtime.eventlog.event import Event
from runtime.partners.addresses import is_same_pc
from runtime.partners.parcels import RECEIVED_PREFIX, SENT_PREFIX
from runtime.system.clock import parse_time, utc_text
from runtime.views.words import parts_of
from statemachines import daemon, parcel

CLOCK_SECONDS = 1.0
"""A smaller difference between two clocks is not told."""


@dataclass(frozen=True)
class TwoHolders:
    """A stretch in which two daemons each believed that they held the torch. The fields are keys of the JSON."""

    first: str
    """The PC that had it before."""
    second: str
    start: str
    seconds: float | None
    """None if the first one's log tells of no end: it was killed, or holds the torch still."""


@dataclass(frozen=True)
class MissingMail:
    """A message that one PC has sent, and that is in no log of another. The fields are keys of the JSON."""

    pc: str
    to_pc: str
    sender: str | None
    """None for a message from a chat."""
    message: int | None
    """Its id in `bach msg` on the sender's PC."""
    event: int
    at: str
    why: str
    """undelivered: it still waits. dropped: it was given up. lost: it was confirmed, and that PC's log lacks it."""


@dataclass(frozen=True)
class ClockDifference:
    """One PC's clock is behind another's by at least so much. The fields are keys of the JSON."""

    behind: str
    ahead: str
    seconds: float


@dataclass(frozen=True)
class AcrossPcs:
    """The findings on all logs together."""

    two_holders: list[TwoHolders]
    missing_mail: list[MissingMail]
    clock_differences: list[ClockDifference]
    messages: int
    """How many were sent to another PC."""


@dataclass
class _Hold:
    """One stretch of one run in `torch_held`. If the run was killed, it ends with that run's last event."""

    pc: str
    run: str
    start: float
    end: float


@dataclass
class _Sent:
    """A parcel with a person's or a partner's message, and the last that its sender knows of it."""

    packed: Event
    last: Event


@dataclass
class _Log:
    """How far the events of one PC reach."""

    first: float
    last: float


@dataclass
class CrossCheck:
    """Hears the events of each log in turn. An event that two exports hold counts once."""

    _holds: dict[tuple[str, int], _Hold] = field(default_factory=dict)
    _open_holds: dict[str, _Hold] = field(default_factory=dict)
    _sent: dict[str, _Sent] = field(default_factory=dict)
    _received: dict[str, Event] = field(default_factory=dict)
    _logs: dict[str, _Log] = field(default_factory=dict)

    def note(self, event: Event) -> None:
        moment = parse_time(event.at)
        if moment is None:
            return
        log = self._logs.setdefault(event.pc, _Log(moment, moment))
        log.first, log.last = min(log.first, moment), max(log.last, moment)
        if event.machine == daemon.DAEMON.name:
            self._note_daemon(event, moment)
        elif hold := self._open_holds.get(event.run):
            hold.end = moment
        if event.machine == parcel.PARCEL.name:
            self._note_parcel(event)

    def findings(self) -> AcrossPcs:
        missing = [found for name, sent in self._sent.items() if (found := self._missing(name, sent))]
        return AcrossPcs(self._two_holders(), missing, self._clock_differences(), len(self._sent))

    def _note_daemon(self, event: Event, moment: float) -> None:
        """A run that is found dead, or wakes from sleep, has not worked until then."""
        if event.dest == daemon.State.TORCH_HELD:
            hold = _Hold(event.pc, event.instance, moment, moment)
            self._open_holds[event.instance] = self._holds.setdefault((event.instance, event.id), hold)
        elif (ended := self._open_holds.pop(event.instance, None)) and event.dest != daemon.State.CRASHED:
            asleep = parts_of(event)[0].get("gap", 0) if event.trigger == daemon.Trigger.WOKE else 0
            ended.end = moment - asleep

    def _note_parcel(self, event: Event) -> None:
        name = event.instance.removeprefix(SENT_PREFIX).removeprefix(RECEIVED_PREFIX)
        if event.dest == parcel.State.RECEIVED:
            self._received[name] = event
        elif event.trigger == parcel.Trigger.PACKED:
            if parcel.is_a_message(parts_of(event)[0].get("kind", "")):
                self._sent.setdefault(name, _Sent(event, event))
        elif name in self._sent:
            self._sent[name].last = event

    def _two_holders(self) -> list[TwoHolders]:
        found = []
        still_held: list[_Hold] = []
        for hold in sorted(self._holds.values(), key=lambda each: each.start):
            unended = [each for each in still_held if each.end <= hold.start and self._is_open(each)]
            found += [TwoHolders(each.pc, hold.pc, utc_text(hold.start), None) for each in unended]
            still_held = [each for each in still_held if each.end > hold.start]
            for earlier in still_held:
                seconds = round(min(earlier.end, math.inf if self._is_open(hold) else hold.end) - hold.start, 3)
                if earlier.run != hold.run and seconds > 0:
                    found.append(TwoHolders(earlier.pc, hold.pc, utc_text(hold.start), seconds))
            still_held.append(hold)
        return found

    def _is_open(self, hold: _Hold) -> bool:
        """Whether its log ends before it does."""
        return self._open_holds.get(hold.run) is hold

    def _missing(self, name: str, sent: _Sent) -> MissingMail | None:
        if name in self._received:
            return None
        packed, facts = sent.packed, parts_of(sent.packed)[0]
        why = sent.last.dest
        if why == parcel.State.DELIVERED:
            if not self._has_log_around(facts["peer_pc"], sent):
                return None
            why = "lost"
        return MissingMail(packed.pc, facts["peer_pc"], packed.partner, facts["mail"], packed.id, packed.at, why)

    def _has_log_around(self, pc: str, sent: _Sent) -> bool:
        """Whether that PC's log begins before the parcel was packed, and goes on after it was confirmed."""
        packed, confirmed = parse_time(sent.packed.at) or 0, parse_time(sent.last.at) or 0
        logs = [log for name, log in self._logs.items() if is_same_pc(name, pc)]
        return any(log.first < packed and log.last > confirmed for log in logs)

    def _clock_differences(self) -> list[ClockDifference]:
        largest: dict[tuple[str, str], float] = {}
        for name, sent in self._sent.items():
            if (received := self._received.get(name)) is None:
                continue
            in_order = [sent.packed, received]
            if sent.last.dest == parcel.State.DELIVERED:
                in_order.append(sent.last)
            for earlier, later in combinations(in_order, 2):
                early_by = (parse_time(earlier.at) or 0) - (parse_time(later.at) or 0)
                if later.pc != earlier.pc and early_by > largest.get((later.pc, earlier.pc), CLOCK_SECONDS):
                    largest[later.pc, earlier.pc] = early_by
        return [ClockDifference(*pcs, round(seconds, 3)) for pcs, seconds in sorted(largest.items())]
