"""Drives the halt machine. Its instances have the names of their conversations."""

from runtime.eventlog.engine import Engine, Instance
from statemachines.core import Facts
from statemachines.halt import HALT, Effect, State, Trigger


class Halts:
    """Stops conversations for the chat, tells hooks which are stopped, and lets them go on."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def ask(self, conversation: Instance, delivery: int) -> None:
        """`delivery` is the message that has asked for it."""
        facts = {"partner": conversation.context["partner"], "delivery": delivery}
        self._fire(conversation.name, Trigger.HALT_ASKED, facts)

    def stops_call(self, conversation: str) -> bool:
        """Reports a tool call, and says whether the agent is to stop."""
        return Effect.STOP_AGENT in self._fire(conversation, Trigger.TOOL_CALLED, {})

    def lift(self, conversation: str, delivery: int | None = None) -> None:
        """`delivery` is the user's message, if it has come from a chat."""
        halted_by = self._engine.instance(HALT, conversation).context.get("delivery", 0)
        self._fire(conversation, Trigger.USER_SPOKE, {"message": delivery, "halted_by": halted_by})

    def is_in_force(self, conversation: str) -> bool:
        return self._engine.instance(HALT, conversation).state != State.CLEAR

    def _fire(self, name: str, trigger: Trigger, facts: Facts) -> tuple[str, ...]:
        """Hardly any agent is halted. For the others this loads no table, and takes no write lock."""
        if HALT.is_late(self._engine.instance(HALT, name).state, trigger):
            return ()
        with self._engine.transaction(HALT):
            before = self._engine.instance(HALT, name)
            if HALT.is_late(before.state, trigger):
                return ()
            partner = facts.get("partner") or before.context["partner"]
            step = self._engine.fire(HALT, name, trigger, facts, partner=partner, before=before)
            if step is None:
                return ()
            if Effect.TELL_CHAT in step.effects:
                self._tell_chat(step.instance)
            return step.effects

    def _tell_chat(self, halt: Instance) -> None:
        from runtime.partners.deliveries import Deliveries  # most hooks need nothing of the outbox
        from runtime.partners.extras import Extras
        from runtime.partners.peers import Peers

        deliveries, partner = Deliveries(self._engine), halt.context["partner"]
        if command := deliveries.get(halt.context["delivery"]):
            name = partner + Peers(self._engine).own_suffix()
            text = f"{name} has stopped, until you write to it or prompt it. See: /changes {name}"
            deliveries.answer(command, text, Extras(agent=partner, conversation=halt.name))
