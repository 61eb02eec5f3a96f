"""Finds out which other PCs a message from a chat concerns: by `NAME@PC`, by a name, a code, or what it quotes."""

import re
from dataclasses import replace
from typing import NamedTuple

from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.parsing import ParsedMessage
from runtime.bridge.sent_parts import checksum_of_reference
from runtime.eventlog.engine import Engine
from runtime.partners.addresses import address_of, pc_word, split_address
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.names import fold
from runtime.partners.peers import Peer, Peers
from runtime.partners.routes import is_users_name
from statemachines import permission
from statemachines.delivery import Command, State
from statemachines.permission import PERMISSION

_ON_AN_AGENT = (Command.STOP, Command.CHANGES, Command.DIFF, Command.UNDO)
_WITH_A_PC = re.compile(r"(?<!\S)(?P<name>@?[^\s@]+)?@(?P<pc>[^\s@]+?)[,.!]?(?!\S)")


class Elsewhere(NamedTuple):
    """The other PCs that are to get a message."""

    pcs: tuple[Peer, ...] = ()
    is_for_this_pc: bool = True
    namesakes: tuple[str, ...] = ()
    """The addresses that a bare name could mean, if there are several."""


NOWHERE_ELSE = Elsewhere()


def open_codes(engine: Engine) -> list[str]:
    """What a `/yes` or an `/undo yes` can name on this PC."""
    requests = [each.name for each in engine.instances(PERMISSION, *permission.WAITING)]
    return sorted(requests + [each.facts["code"] for each in Deliveries(engine).in_state(State.PROPOSED)])


def own_pc_suffix(engine: Engine) -> str:
    """`@PC`, for a command that is suggested and must reach this PC whoever holds the torch. Empty for a lone PC."""
    return f"@{pc_word(engine.settings.pc_name)}" if Peers(engine).all() else ""


class OtherPcs:
    """Reads addresses for the interpreter. A message that was relayed here goes no further."""

    def __init__(self, engine: Engine, agents: LocalAgents) -> None:
        self._peers = Peers(engine)
        self._agents = agents

    def find(
        self, message: Delivery, parsed: ParsedMessage, quoted: Delivery | None
    ) -> tuple[ParsedMessage, Elsewhere]:
        """Also returns the message's parts without the `@PC`."""
        bare, pc = self._without_pc(parsed)
        if message.extras.is_relayed_here:
            return bare, NOWHERE_ELSE
        if pc is None:
            return parsed, self._by_content(message, parsed, quoted)
        if self._peers.is_this_pc(pc):
            return bare, NOWHERE_ELSE
        if peer := self._peers.called(pc):
            return bare, _only(peer)
        return parsed, NOWHERE_ELSE

    def _without_pc(self, parsed: ParsedMessage) -> tuple[ParsedMessage, str | None]:
        if parsed.addressee:
            name, pc = split_address(parsed.addressee)
            return replace(parsed, addressee=name), pc
        if parsed.command in (*_ON_AN_AGENT, Command.LOCKS) and (found := _WITH_A_PC.search(parsed.body)):
            is_a_partner = not found["name"] and (found["pc"] == "all" or self._is_a_partner(fold(found["pc"])))
            if not is_a_partner:
                body = f"{parsed.body[: found.start()]}{found['name'] or ''}{parsed.body[found.end() :]}"
                return replace(parsed, body=body.strip()), found["pc"]
        return parsed, None

    def _by_content(self, message: Delivery, parsed: ParsedMessage, quoted: Delivery | None) -> Elsewhere:
        if not self._peers.all():
            return NOWHERE_ELSE
        words = fold(parsed.body).split()
        if parsed.command in (Command.YES, Command.NO) or (parsed.command is Command.UNDO and _is_decision(words)):
            with_code = [peer for peer in self._peers.all() if words and words[-1] in peer.status.codes]
            return _only(with_code[0]) if with_code else self._by_quote(message, quoted)
        if parsed.command in _ON_AN_AGENT:
            if not words or words[0].startswith("#"):
                return self._by_quote(message, quoted)
            name = words[0].removeprefix("@").rstrip(",.!")
            if name == "all" and parsed.command is Command.STOP:
                return Elsewhere(tuple(self._peers.with_any_agent()))
            return self._by_name(name)
        if parsed.command:
            return NOWHERE_ELSE
        if parsed.addressee == "all":
            pcs = tuple(self._peers.with_any_agent())
            return Elsewhere(pcs, is_for_this_pc=not pcs or bool(self._agents.online()))
        if parsed.addressee and self._is_a_partner(parsed.addressee):
            return self._by_name(parsed.addressee)
        return self._by_quote(message, quoted)

    def _is_a_partner(self, name: str) -> bool:
        return self._agents.knows(name) or bool(self._peers.with_agent(name))

    def _by_name(self, name: str) -> Elsewhere:
        found = self._peers.with_agent(name)
        if not found or self._agents.recipient(name).colleague:
            return NOWHERE_ELSE
        if len(found) == 1:
            return _only(found[0])
        if is_users_name(name):
            return NOWHERE_ELSE
        return Elsewhere(is_for_this_pc=False, namesakes=tuple(address_of(name, peer.pc) for peer in found))

    def _by_quote(self, message: Delivery, quoted: Delivery | None) -> Elsewhere:
        quote, everyone = message.extras.quote, self._peers.all()
        if quote is None or (quoted and (quoted.extras.agent or quoted.extras.on_yes)):
            return NOWHERE_ELSE
        if quoted and quoted.extras.peer:
            owners = [peer for peer in everyone if peer.id == quoted.extras.peer]
        else:
            checksum = checksum_of_reference(message, quote.reference)
            owners = [peer for peer in everyone if checksum in peer.status.chat_messages]
        return _only(owners[0]) if len(owners) == 1 else NOWHERE_ELSE


def _only(peer: Peer) -> Elsewhere:
    return Elsewhere((peer,), is_for_this_pc=False)


def _is_decision(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in ("yes", "no")
