"""Finds out which other PCs a message from a chat concerns: by `NAME@PC`, by a name, a code, or what it quotes."""

import re
from dataclasses import replace
from typing import NamedTuple

from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.parsing import COMMANDS_ON_AN_AGENT, PUNCTUATION, ParsedMessage, first_name, undo_decision
from runtime.bridge.sent_parts import checksum_of_reference
from runtime.eventlog.engine import Engine
from runtime.partners.addresses import address_of, split_address
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.names import fold, is_responders_name
from runtime.partners.peers import Peer, Peers
from statemachines import permission
from statemachines.delivery import Command, State
from statemachines.permission import PERMISSION

_NAME_AT_PC = re.compile(r"(?P<before>@?[^\s@]+)@(?P<pc>[^\s@]+)(?P<after>.*)", re.DOTALL)
_PC_AT_THE_END = re.compile(r"(?P<before>(?:.*\s)?)@(?P<pc>[^\s@]+)(?P<after>)", re.DOTALL)


class Elsewhere(NamedTuple):
    """The other PCs that are to get a message."""

    pcs: tuple[Peer, ...] = ()
    is_for_this_pc: bool = True
    namesakes: tuple[str, ...] = ()
    """The addresses that a bare name could mean, if there are several."""
    unknown_pc: str | None = None


NOWHERE_ELSE = Elsewhere()


def open_codes(engine: Engine) -> list[str]:
    """What a `/yes` or an `/undo yes` can name on this PC."""
    requests = [each.name for each in engine.instances(PERMISSION, *permission.WAITING)]
    return sorted(requests + [each.facts["code"] for each in Deliveries(engine).in_state(State.PROPOSED)])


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
        if self._peers.all() or (bare.addressee and self._is_a_partner(bare.addressee)):
            return bare, Elsewhere(is_for_this_pc=False, unknown_pc=pc)
        return parsed, NOWHERE_ELSE

    def _without_pc(self, parsed: ParsedMessage) -> tuple[ParsedMessage, str | None]:
        if parsed.addressee:
            name, pc = split_address(parsed.addressee)
            return replace(parsed, addressee=name), pc and pc.rstrip(PUNCTUATION)
        if parsed.command not in (*COMMANDS_ON_AN_AGENT, Command.LOCKS):
            return parsed, None
        found = _NAME_AT_PC.fullmatch(parsed.body) or _PC_AT_THE_END.fullmatch(parsed.body)
        if found is None:
            return parsed, None
        pc = found["pc"].rstrip(PUNCTUATION)
        if not found["before"] and self._is_a_partner(fold(pc)):
            return parsed, None
        return replace(parsed, body=f"{found['before']}{found['after']}".strip()), pc

    def _by_content(self, message: Delivery, parsed: ParsedMessage, quoted: Delivery | None) -> Elsewhere:
        if not self._peers.all():
            return NOWHERE_ELSE
        words = fold(parsed.body).split()
        if parsed.command in (Command.YES, Command.NO) or undo_decision(parsed.command, parsed.body):
            with_code = [peer for peer in self._peers.all() if words and words[-1] in peer.status.codes]
            return _only(with_code[0]) if with_code else self._by_quote(message, quoted)
        if parsed.command in COMMANDS_ON_AN_AGENT:
            if not words or words[0].startswith("#"):
                return self._by_quote(message, quoted)
            name = first_name(parsed.body)
            if name == "all" and parsed.command is Command.STOP:
                return Elsewhere(tuple(peer for peer in self._peers.all() if peer.status.agents))
            return self._by_name(name, self._by_quote(message, quoted))
        if parsed.command:
            return NOWHERE_ELSE
        if parsed.addressee == "all":
            pcs = tuple(self._peers.with_any_agent())
            return Elsewhere(pcs, is_for_this_pc=not pcs or bool(self._agents.online()))
        if parsed.addressee and self._is_a_partner(parsed.addressee):
            return self._by_name(parsed.addressee, self._by_quote(message, quoted))
        return self._by_quote(message, quoted)

    def _is_a_partner(self, name: str) -> bool:
        if name == "all" or is_responders_name(name) or self._agents.knows(name):
            return True
        return bool(self._peers.with_agent(name))

    def _by_name(self, name: str, of_the_quote: Elsewhere) -> Elsewhere:
        """In a reply to another PC's message, the name is first that PC's."""
        if any(peer.agent(name) for peer in of_the_quote.pcs):
            return of_the_quote
        found = self._peers.meant_by(name)
        if len(found) <= 1:
            return _only(found[0]) if found else NOWHERE_ELSE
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
