"""Checks on working with other PCs: the exchange of mail, and whether anybody reads the chats."""

from collections.abc import Iterator

from runtime.eventlog.engine import Engine
from runtime.exchange.choice import can_carry_mail, check_secret
from runtime.partners.peer_descriptions import news_words
from runtime.system.text import duration
from runtime.views.checkup.finding import Check, Finding, detail_and_remedy, ok, problem, warning
from runtime.views.pcs import ExchangeStatus
from runtime.views.services import TORCH_EXPIRED, DaemonStatus, daemon_status


def other_pcs(engine: Engine) -> Iterator[Finding]:
    check_secret(engine.settings)
    status = daemon_status(engine)
    yield from _exchange(status.exchange, status.store, engine.settings.torch_expiry_seconds)
    yield from _chats(status)


def _exchange(exchange: ExchangeStatus, store: str, late_after_seconds: float) -> Iterator[Finding]:
    if exchange.why_off and can_carry_mail(store):
        yield warning(Check.OTHER_PCS, *exchange.why_off)
    elif exchange.why_off:
        yield ok(Check.OTHER_PCS, " ".join(exchange.why_off))
    elif exchange.trouble:
        yield problem(Check.OTHER_PCS, *detail_and_remedy(exchange.trouble))
    elif not exchange.is_running:
        yield ok(Check.OTHER_PCS, "mail is exchanged once a daemon runs here")
    else:
        heard = ", ".join(f"{each.pc} ({news_words(each)})" for each in exchange.peers)
        yield ok(Check.OTHER_PCS, f"mail is exchanged; known are: {heard or 'none yet'}")
    if late := [each for each in exchange.undelivered if each.age > late_after_seconds]:
        detail = f"Undelivered messages: {len(late)}, the oldest for {duration(late[0].age)}."
        yield warning(Check.OTHER_PCS, detail, "See bach pc list. Give up a PC that is gone with: bach pc forget PC")


def _chats(status: DaemonStatus) -> Iterator[Finding]:
    for text in status.unread_chats:
        yield warning(Check.CONNECTORS, *detail_and_remedy(text))
    is_free = status.torch is not None and (status.torch.holder is None or status.torch.state == TORCH_EXPIRED)
    if is_free and status.connectors and status.store != "sqlite":
        names = ", ".join(each.name for each in status.connectors)
        detail = f"No PC holds the torch, so nobody reads {names}."
        yield warning(Check.CONNECTORS, detail, "Start a daemon, and set tray_stands_by = true on each PC.")
