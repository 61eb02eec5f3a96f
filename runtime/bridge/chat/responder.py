"""Gives the queued messages to the responder, one at a time, since all runs share a folder."""

import threading
from collections.abc import Mapping
from contextlib import suppress

from loguru import logger

from runtime.bridge.chat.clerk import Clerk
from runtime.bridge.chat.commands import conversation_key
from runtime.bridge.chat.deliveries import TEXT_LIMIT, Delivery
from runtime.bridge.chat.line import Line
from runtime.bridge.chat.plan import Plan
from runtime.bridge.chat.presets import Answer
from runtime.bridge.chat.running import run_responder
from runtime.bridge.chat.shift import Shift
from runtime.bridge.connectors.connector import Trouble
from statemachines.delivery import Effect

TYPING_SECONDS = 4
IDLE_SECONDS = 5
_OPEN = "open "


class Responder:
    def __init__(self, plan: Plan, shift: Shift, clerk: Clerk, lines: Mapping[str, Line]) -> None:
        self.has_work = threading.Event()
        self._plan = plan
        self._shift = shift
        self._clerk = clerk
        self._deliveries = clerk.deliveries
        self._lines = lines

    def round(self) -> None:
        self.has_work.clear()
        if self._shift.is_closing or not (queued := self._deliveries.in_state("queued", limit=1)):
            self.has_work.wait(IDLE_SECONDS)
            return
        key = conversation_key(queued[0], self._plan)
        kept = self._clerk.memory.recall(key)
        started: list[Delivery] = []
        facts = {"shift": self._shift.token, **self._clerk.age_facts(queued[0])}
        self._deliveries.fire(
            queued[0], "turn_came", facts, {**self._clerk.effects, Effect.RUN_RESPONDER: started.append}
        )
        for message in started:
            conversation = kept.removeprefix(_OPEN) if kept and kept.startswith(_OPEN) else None
            answer = self._run(message, conversation)
            self._shift.insist(
                lambda: self._record(message, answer, kept, conversation is not None),  # noqa: B023
                lambda cause: logger.warning("{}", cause),
            )
        self._clerk.on_work()

    def _run(self, message: Delivery, conversation: str | None) -> Answer | None:
        done = threading.Event()
        if line := self._lines.get(message.connector):
            threading.Thread(target=self._show_typing, args=(line, message.chat, done), daemon=True).start()
        try:
            return run_responder(self._plan, self._shift, message.text, conversation)
        except Exception as error:
            return Answer(getattr(error, "cause", repr(error)), failed=True)
        finally:
            done.set()

    def _show_typing(self, line: Line, chat: str, done: threading.Event) -> None:
        while not done.is_set():
            with suppress(Trouble), line.calling():
                if self._shift.may_act:
                    line.connector.show_typing(chat)
            done.wait(TYPING_SECONDS)

    def _record(self, message: Delivery, answer: Answer | None, kept: str | None, resumed: bool) -> None:
        if answer is None:
            if not self._shift.is_over:  # then the notice or the next shift reports it
                self._deliveries.fire(message, "cut_off", {}, self._clerk.effects)
            return
        key, memory = conversation_key(message, self._plan), self._clerk.memory

        def say(_: Delivery) -> None:
            self._deliveries.answer(message, self._words(answer))
            if answer.conversation and memory.recall(key) == kept:  # unless /new came meanwhile
                memory.keep(key, _OPEN + answer.conversation)

        facts = {"failed": answer.failed, "conversation_unknown": answer.conversation_unknown, "resumed": resumed}
        effects = {Effect.SAY_ANSWER.value: say, Effect.FORGET_CONVERSATION.value: lambda _: memory.keep(key, None)}
        if after := self._deliveries.fire(message, "responded", facts, effects):
            logger.info("Delivery {}: {}", after.id, "the responder failed" if answer.failed else after.state)

    def _words(self, answer: Answer) -> str:
        text = self._plan.without_tokens(answer.text).strip("\r\n")
        if answer.failed:
            return f"No answer. {text.strip()}"
        if len(text) > TEXT_LIMIT:
            return f"{text[:TEXT_LIMIT]}\n[cut at {TEXT_LIMIT} characters]"
        return text if text.strip() else "The responder ended without a word."
