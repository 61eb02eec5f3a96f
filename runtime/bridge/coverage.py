"""Finds the chats that nobody reads: because the torch's holder lacks their connector, or because nobody follows it."""

from collections.abc import Collection

from runtime.bridge.cursors import Cursors
from runtime.config.chat_services import CHAT_SERVICES
from runtime.eventlog.engine import Engine
from runtime.partners.addresses import pc_word
from runtime.partners.peers import Peers
from runtime.service.runs import is_standing_by_here
from runtime.torch.store import Store
from statemachines.connector import CONNECTOR


def unread_chat_warnings(engine: Engine, own_connectors: Collection[str], is_holder: bool) -> list[str]:
    """One for each connector that the holder lacks and another PC has. The last sentence is the remedy."""
    peers, own = Peers(engine), pc_word(engine.settings.pc_name)
    connectors = {own: list(own_connectors)}
    connectors |= {peer.pc: [chat.connector for chat in peer.status.chats] for peer in peers.all()}
    holder: str | None = own
    if not is_holder:
        holder = peer.pc if (peer := peers.holder()) else None
    if holder not in connectors:
        return []
    warnings = []
    for name in CHAT_SERVICES:
        others = [pc for pc, names in connectors.items() if name in names]
        if others and holder not in others:
            warnings.append(_warning(holder, name, f"which {others[0]} has", others[0]))
    return warnings


def once_read_warnings(engine: Engine, store: Store, own_connectors: Collection[str]) -> list[str]:
    """For a holder without the exchange. It can only tell from the cursors what other PCs have read."""
    return [
        _warning(engine.settings.pc_name, name, "which another PC has read", "that PC")
        for name in Cursors.merged(store.cursors()).owners()
        if name in CHAT_SERVICES and name not in own_connectors and not engine.instance(CONNECTOR, name).event
    ]


def without_a_standby(engine: Engine, connectors: Collection[str]) -> list[str]:
    """Those of this PC's connectors that no running daemon is known to take over."""
    if is_standing_by_here(engine):
        return []
    running = [peer for peer in Peers(engine).all() if peer.is_running]
    return [name for name in connectors if not any(peer.has_connector(name) for peer in running)]


def _warning(holder: str, connector: str, who_has_it: str, other: str) -> str:
    return (
        f"{holder} holds the torch and has no {connector}, {who_has_it}, so nobody reads that chat. "
        f"Run `bach connector add {connector}` on {holder}, or start the daemon on {other} anew."
    )
