"""The other PCs, and the mail that has not reached them: the model behind `bach pc list`, and a part of `bach status`.

It reads only bach.db, so it is as new as this PC's daemon has made it. The fields of its classes are keys of the JSON.
"""

import os
from dataclasses import dataclass

from runtime.bridge.health import EXCHANGE, HealthFile
from runtime.eventlog.engine import Engine
from runtime.exchange.choice import WhyOff, why_off
from runtime.partners.addresses import address_of, is_same_pc
from runtime.partners.deliveries import UNSENT, Deliveries
from runtime.partners.names import NOTICE_SENDER
from runtime.partners.parcels import PREVIEW, Parcel, Parcels
from runtime.partners.peers import Peer, Peers
from runtime.partners.roster import Colleague
from runtime.service.runs import live_run
from runtime.system.text import start_of
from runtime.workspace.remote_delays import connectors_at_work
from statemachines.daemon import DAEMON
from statemachines.parcel import Kind, is_a_message
from statemachines.peer import State


@dataclass(frozen=True)
class PcStatus:
    """Another PC, as of its last news."""

    name: str
    state: str
    """running, silent or stopped"""
    news_age: float
    holds_torch: bool
    connectors: list[str]
    partners: list[Colleague]


@dataclass(frozen=True)
class Undelivered:
    """A message that is not yet known to have reached the other PC, or the chat."""

    message: int | None
    """Its id in `bach msg`, if it is a partner's."""
    sender: str
    recipient: str
    age: float
    preview: str


@dataclass(frozen=True)
class ExchangeStatus:
    """Whether this PC exchanges mail, with whom, and what is still to go."""

    why_off: WhyOff | None
    is_running: bool
    trouble: str | None
    peers: list[Peer]
    undelivered: list[Undelivered]

    @property
    def pcs(self) -> list[PcStatus]:
        return [pc_status(peer) for peer in self.peers]


def pc_status(peer: Peer) -> PcStatus:
    state = State.SILENT
    if peer.is_running:
        state = State.RUNNING
    elif peer.status.is_stopped:
        state = State.STOPPED
    return PcStatus(
        name=peer.pc,
        state=state,
        news_age=peer.age,
        holds_torch=peer.is_running and peer.status.epoch is not None,
        connectors=[chat.connector for chat in peer.status.chats],
        partners=peer.agents,
    )


def exchange_status(engine: Engine, store: str) -> ExchangeStatus:
    """`store` is the name of the torch's store. A running daemon is believed, since its settings may differ."""
    off = why_off(engine.settings, store)
    if not os.path.exists(engine.settings.database):
        return ExchangeStatus(off, False, None, [], [])
    daemon = live_run(engine, DAEMON)
    is_running = daemon is not None and bool(daemon.context.get("exchanges"))
    trouble = None
    if is_running:
        off = None
        trouble = HealthFile(engine.settings, engine.clock, EXCHANGE).health.trouble or _namesake_warning(engine)
    elif daemon and off is None:
        off = WhyOff("Mail between PCs is off, since the daemon was started without it.", "Restart the daemon.")
    return ExchangeStatus(off, is_running, trouble, Peers(engine).all(), _undelivered(engine))


def _namesake_warning(engine: Engine) -> str | None:
    running = [peer.pc for peer in Peers(engine).known() if peer.is_running]
    for number, name in enumerate(running):
        if any(is_same_pc(name, other) for other in [engine.settings.pc_name, *running[:number]]):
            return f"Two PCs are called {name}, so mail may go to either. Give one of them another pc_name."
    return None


def _undelivered(engine: Engine) -> list[Undelivered]:
    """The oldest first."""
    parcels, peers = Parcels(engine), Peers(engine).known()
    in_parcels = [_in_parcel(engine, peer, each) for peer in peers for each in parcels.undelivered(peer.id)]
    found = [each for each in in_parcels if each]
    if peers:
        deliveries, sent_from_here = Deliveries(engine), connectors_at_work(engine)
        for each in deliveries.in_state(*UNSENT):
            if each.extras.original is None and each.connector not in sent_from_here:
                mail = next(iter(deliveries.mail_of(each)), None)
                age, text = _age(engine, each.written), start_of(each.text, PREVIEW)
                found.append(Undelivered(mail, each.sender or NOTICE_SENDER, each.address, age, text))
    return sorted(found, key=lambda each: -each.age)


def _in_parcel(engine: Engine, peer: Peer, parcel: Parcel) -> Undelivered | None:
    """A message to a chat is listed from the outbox, and an outcome is nobody's message."""
    parcels, age = Parcels(engine), _age(engine, parcel.packed)
    if not is_a_message(parcel.kind) or (found := parcels.content_of(parcel)) is None:
        return None
    content, _ = found
    if parcel.kind == Kind.FROM_CHAT:
        return Undelivered(None, content["connector"], peer.pc, age, start_of(content["text"], PREVIEW))
    recipient = address_of(content["to"], peer.pc)
    return Undelivered(parcels.mail_of(parcel), content["sender"], recipient, age, start_of(content["body"], PREVIEW))


def _age(engine: Engine, moment: float) -> float:
    return round(max(0.0, engine.clock.now() - moment), 3)
