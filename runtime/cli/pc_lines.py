"""The other PCs and the undelivered mail, as lines of text and as JSON."""

from typing import Any

from runtime.cli.lines import agent_lines, section
from runtime.partners.descriptions import by_project
from runtime.partners.peer_descriptions import addressed_agents, peer_heading
from runtime.partners.peers import Peer
from runtime.system.text import duration, first_of
from runtime.views.pcs import ExchangeStatus, Undelivered


def other_pcs_lines(peers: list[Peer], limit: int) -> list[str]:
    """A heading for each PC, and below it its agents by project. `limit` is for one project."""
    lines = []
    for peer in peers:
        lines.append(peer_heading(peer))
        for project, group in by_project(addressed_agents(peer)).items():
            lines.append(f"  In {project}:" if project else "  Elsewhere:")
            lines += [f"  {line}" for line in agent_lines(group, limit)]
    return lines


def undelivered_lines(undelivered: list[Undelivered], limit: int) -> list[str]:
    """None at all if there is none."""
    entries = []
    for each in undelivered:
        number = f"#{each.message} " if each.message else ""
        entries.append(f"{number}{each.sender} -> {each.recipient}, for {duration(each.age)}: {each.preview}")
    return section("Undelivered", first_of(entries, limit, " (bach pc list has all)")) if entries else []


def exchange_json(exchange: ExchangeStatus) -> dict[str, Any]:
    why_off = exchange.why_off.cause if exchange.why_off else None
    return {
        "exchange": {"running": exchange.is_running, "why_off": why_off, "trouble": exchange.trouble},
        "pcs": exchange.pcs,
        "undelivered": exchange.undelivered,
    }
