"""Puts another PC into words. Every face uses these, so that status, the lists and the chat agree."""

from dataclasses import replace

from runtime.partners.addresses import address_of
from runtime.partners.peers import Peer
from runtime.partners.roster import Colleague
from runtime.system.text import duration, first_of, one_line

NAMES_SHOWN = 10


def addressed_agents(peer: Peer) -> list[Colleague]:
    """Each under the name that reaches it. None for old news, which would show them as working for days."""
    if not peer.is_recent:
        return []
    return [replace(each, name=address_of(each.name, peer.pc)) for each in peer.agents]


def news_words(peer: Peer) -> str:
    """`news 12 s old`, and what has become of its daemon."""
    if peer.status.is_stopped:
        return f"its daemon stopped {duration(peer.age)} ago"
    return f"news {duration(peer.age)} old" if peer.is_running else f"no news for {duration(peer.age)}"


def peer_heading(peer: Peer) -> str:
    """The line above its `addressed_agents`, or in their place."""
    if addressed_agents(peer):
        return f"Online on {peer.pc} ({news_words(peer)}):"
    if names := first_of([each.name for each in peer.agents], NAMES_SHOWN):
        return one_line(f"Last online on {peer.pc} ({news_words(peer)}): {', '.join(names)}")
    return f"Nobody is online on {peer.pc} ({news_words(peer)})."


def peer_line(peer: Peer) -> str:
    """`PC-B: stands by, news 12 s old; has telegram`"""
    role = ""
    if peer.is_running:
        role = "stands by, " if peer.status.epoch is None else "holds the torch, "
    connectors = ", ".join(chat.connector for chat in peer.status.chats) or "no connector"
    return f"{peer.pc}: {role}{news_words(peer)}; has {connectors}"


def last_seen_elsewhere(peers: list[Peer], name: str) -> list[str]:
    """Sentences for the sender of mail to a bare name, which has stayed on this PC."""
    return [
        f"{peer.pc} had a {name} {duration(peer.age)} ago. To write to that one: {address_of(name, peer.pc)}"
        for peer in peers
        if peer.agent(name)
    ]
