"""Drives the conversation machine.

As with partners, the driver asks the table first; the edge's effects say what the instance is to remember; and then it
fires with both.
"""

import os
from typing import Any

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.caller import SUBAGENT, Caller
from runtime.partners.conversations import ConversationLookup, changed_ago
from runtime.partners.halts import Halts
from runtime.partners.last_prompt import note_prompt
from runtime.partners.names import is_responders_name
from runtime.partners.prompt_tasks import PromptTasks
from statemachines.conversation import CONVERSATION, Effect, State, Trigger
from statemachines.core import Facts

_ALERTS = (Effect.ALERT_ASKING, Effect.ALERT_FINISHED, Effect.ALERT_BROKEN_OFF, Effect.ALERT_ENDED)


class ConversationDriver:
    """Starts conversations, and reports what their hooks and other observers have seen."""

    def __init__(self, engine: Engine, lookup: ConversationLookup) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._lookup = lookup
        self._tasks = PromptTasks(engine.settings)

    def start(self, caller: Caller, whereabouts: Facts) -> None:
        """Resumes the conversation that the caller had before, or else starts a new one."""
        with self._engine.transaction(CONVERSATION):
            last = self._lookup.last_of_caller(caller.key)
            name = last.name if last else f"conversation_{os.urandom(6).hex()}"
            self._fire(name, Trigger.STARTED, {"caller": caller.key, "client": caller.client, **whereabouts})

    def restart_ended(self, caller: Caller) -> Instance | None:
        """Gives a caller that is new the conversation that has ended last in its process, and returns that."""
        with self._engine.transaction(CONVERSATION):
            in_process = self._engine.latest(CONVERSATION, process=caller.process or "")
            ended = (each for each in in_process if each.state == State.ENDED)
            last = next((each for each in ended if SUBAGENT not in each.context["caller"]), None)
            if last is None or self._lookup.last_of_caller(caller.key):
                return None
            self._fire(last.name, Trigger.STARTED, {"caller": caller.key})
            return last

    def last_in_process(self, caller: Caller) -> Instance | None:
        """Of the other conversations in the caller's client process, the one whose hook ran last."""
        others = [
            each
            for each in self._lookup.all_live(process=caller.process or "", client=caller.client)
            if SUBAGENT not in each.context["caller"] and each.context["caller"] != caller.key
        ]
        return max(others, key=lambda each: each.beat, default=None)

    def report(
        self, conversation: Instance, trigger: Trigger, observed: Facts | None = None, last_words: str = ""
    ) -> tuple[str, ...]:
        """Returns the effects of the edge, if one was taken. `last_words` are for the chat, and no fact.

        Most hooks find the agent at work already. They load no table, and take no write lock.
        """
        if CONVERSATION.is_late(conversation.state, trigger):
            return ()
        facts = {**self._remembered_for_guards(conversation, trigger), **(observed or {})}
        if CONVERSATION.decide(conversation.state, trigger, facts) is None:
            return ()
        return self._fire(conversation.name, trigger, observed or {}, last_words)

    def inspect(self, conversation: Instance) -> None:
        facts = self._lookup.observe(conversation)
        if CONVERSATION.decide(conversation.state, Trigger.INSPECTED, facts) is None:
            return
        with self._engine.transaction(CONVERSATION):
            if self._engine.instance(CONVERSATION, conversation.name) == conversation:  # or the facts are out of date
                self._fire(conversation.name, Trigger.INSPECTED, facts)

    def sweep(self) -> None:
        for conversation in self._lookup.all_live():
            self.inspect(conversation)

    def beat(self, conversation: Instance) -> None:
        self._engine.beat(CONVERSATION, conversation.name)

    def _fire(self, name: str, trigger: Trigger, observed: Facts, last_words: str = "") -> tuple[str, ...]:
        with self._engine.transaction(CONVERSATION):
            before = self._engine.instance(CONVERSATION, name)
            if CONVERSATION.is_late(before.state, trigger):
                return ()
            facts = {**self._remembered_for_guards(before, trigger), **observed}
            if (decision := CONVERSATION.decide(before.state, trigger, facts)) is None:
                return ()
            effects = decision.edge.then
            facts |= self._to_remember(before, decision.edge.dest, effects, facts)
            partner = facts.get("partner") or before.context["partner"]
            step = self._engine.fire(CONVERSATION, name, trigger, facts, partner=partner, before=before)
            assert step
            if Effect.NOTE_PROMPT in effects:
                Halts(self._engine).lift(name)
            for effect in effects:
                if effect in _ALERTS:
                    how = {"was": before.state, "has_failed": bool(facts.get("has_failed"))}
                    self._raise_alert(step.instance, effect, how, last_words)
        if Effect.NOTE_PROMPT in effects and not is_responders_name(partner):
            note_prompt(self._engine.settings, self._clock)
        if Effect.FORGET_TASK in effects:
            self._tasks.forget(name)
        return effects

    def _raise_alert(self, conversation: Instance, effect: str, how: Facts, last_words: str) -> None:
        if "steering" in self._engine.settings.sections:  # without it, a hook need not load all this
            from runtime.partners.alerts import Alerts

            Alerts(self._engine).raise_for(conversation, effect, how, last_words)

    def _remembered_for_guards(self, before: Instance, trigger: Trigger) -> Facts:
        if trigger not in (Trigger.TOOL_ENDED, Trigger.MAIL_CAME):
            return {}
        kept = before.context
        return {
            "interrupted_for": round(self._clock.now() - kept["since"], 3) if kept["interrupted"] else None,
            "wakes_so_far": kept["wakes"],
            "last_woken_for": kept.get("woken_for"),
        }

    def _to_remember(self, before: Instance, dest: str, effects: tuple[str, ...], facts: Facts) -> dict[str, Any]:
        now = self._clock.now()
        kept: dict[str, Any] = {}
        if dest != before.state or Effect.BEGIN_TURN in effects:
            kept["since"] = now - changed_ago(facts)
            kept["interrupted"] = Effect.NOTE_INTERRUPTION in effects
            if dest != State.ENDED:
                kept["turn_ended"] = kept["since"] if dest == State.IDLE else None
        if before.event is None:
            kept["began"] = now
        if Effect.BEGIN_TURN in effects:
            kept["turn_began"] = now
        if Effect.WAKE in effects:
            kept["woken_for"] = facts["waiting"]
        if Effect.RESET_WAKES in effects:
            kept["wakes"] = 0
        if Effect.COUNT_WAKE in effects:
            kept["wakes"] = before.context["wakes"] + 1
        return kept
