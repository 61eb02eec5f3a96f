"""Gives the queued messages to the responder, one at a time, since all runs share a folder."""

import threading
from collections.abc import Mapping
from contextlib import suppress

from loguru import logger

from runtime.bridge.commands import conversation_key
from runtime.bridge.config import BridgeConfig
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import ConnectorError
from runtime.bridge.health import RESPONDER, HealthFile
from runtime.bridge.responder.launch import Launch, find_launch, trouble_words
from runtime.bridge.responder.presets import Answer
from runtime.bridge.responder.running import run_responder
from runtime.bridge.router import Router
from runtime.bridge.tenure import TorchTenure
from runtime.bridge.wording import preview
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Delivery
from runtime.system.errors import BachError
from statemachines.delivery import Effect

TYPING_SECONDS = 4
IDLE_SECONDS = 5
_OPEN = "open "


class Responder:
    """The work of the responder's thread. While its program is missing, messages go to the mailbox of `user`."""

    def __init__(
        self,
        engine: Engine,
        plan: BridgeConfig,
        tenure: TorchTenure,
        router: Router,
        lines: Mapping[str, ConnectorSession],
    ) -> None:
        self.has_work = threading.Event()
        self._plan = plan
        self._tenure = tenure
        self._router = router
        self._deliveries = router.deliveries
        self._lines = lines
        self._settings = engine.settings
        self._health = HealthFile(engine.settings, engine.clock, RESPONDER)
        self._trouble = ""

    def round(self) -> None:
        self.has_work.clear()
        queued = self._deliveries.in_state("queued", limit=1)
        launch = self._find_launch()  # also while idle, to keep the status true
        if self._tenure.is_closing or not queued:
            self.has_work.wait(IDLE_SECONDS)
            return
        key = conversation_key(queued[0], self._plan)
        kept = self._router.memory.recall(key)
        started: list[Delivery] = []
        facts = {
            "shift": self._tenure.token,
            "responder_found": launch is not None,
            **self._router.age_facts(queued[0]),
        }
        effects = {
            **self._router.effects,
            Effect.RUN_RESPONDER: started.append,
            Effect.SAY_CANNOT_START: self._say_cannot_start,
        }
        self._deliveries.fire(queued[0], "turn_came", facts, effects)
        for message in started:
            assert launch
            conversation = kept.removeprefix(_OPEN) if kept and kept.startswith(_OPEN) else None
            answer = self._run(launch, message, conversation)
            self._tenure.retry_until_recorded(
                lambda: self._record(message, answer, kept, conversation is not None),  # noqa: B023
                lambda cause: logger.warning("{}", cause),
            )
        self._router.on_work()

    def _find_launch(self) -> Launch | None:
        """None if something is missing. The status then says what, and the log tells of each change."""
        assert self._plan.responder
        try:
            launch, trouble = find_launch(self._settings, self._plan.responder), ""
        except BachError as error:
            launch, trouble = None, self._plan.without_tokens(trouble_words(error))
        if trouble != self._health.health.trouble:
            self._health.note_trouble(trouble)
        if trouble and trouble != self._trouble:
            logger.warning("{}", trouble)
        elif self._trouble and not trouble:
            logger.info("The responder can start again")
        self._trouble = trouble
        return launch

    def _say_cannot_start(self, message: Delivery) -> None:
        place = f"{preview(message.text)} is in the mailbox of user on {self._settings.pc_name}, and was not acted on."
        self._deliveries.answer(message, f"{place} {self._trouble}")

    def _run(self, launch: Launch, message: Delivery, conversation: str | None) -> Answer | None:
        done = threading.Event()
        if line := self._lines.get(message.connector):
            threading.Thread(target=self._show_typing, args=(line, message.chat, done), daemon=True).start()
        try:
            return run_responder(self._plan, launch, self._tenure, message.text, conversation)
        except Exception as error:
            return Answer(getattr(error, "cause", repr(error)), failed=True)
        finally:
            done.set()

    def _show_typing(self, line: ConnectorSession, chat: str, done: threading.Event) -> None:
        while not done.is_set():
            with suppress(ConnectorError), line.calling():
                if self._tenure.may_act:
                    line.connector.show_typing(chat)
            done.wait(TYPING_SECONDS)

    def _record(self, message: Delivery, answer: Answer | None, kept: str | None, resumed: bool) -> None:
        if answer is None:
            if not self._tenure.is_over:  # then the notice or the next shift reports it
                self._deliveries.fire(message, "cut_off", {}, self._router.effects)
            return
        key, memory = conversation_key(message, self._plan), self._router.memory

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
