"""Gives the queued messages to the responder, one at a time, since all runs share a folder."""

import threading
from collections.abc import Mapping
from contextlib import suppress

from loguru import logger

from runtime.bridge.config import BridgeConfig
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import ConnectorError
from runtime.bridge.health import RESPONDER, HealthFile
from runtime.bridge.responder.conversations import Conversations, StoredConversation
from runtime.bridge.responder.launch import Launch, find_launch, trouble_words
from runtime.bridge.responder.presets import Answer
from runtime.bridge.responder.running import run_responder
from runtime.bridge.router import Router
from runtime.bridge.tenure import TorchTenure
from runtime.bridge.text_parts import preview
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries, Delivery, EffectHandlers
from runtime.system.errors import BachError
from statemachines.delivery import Effect, State, Trigger

TYPING_SECONDS = 4
IDLE_SECONDS = 5


class Responder:
    """The work of the responder's thread. While its program is missing, messages go to the mailbox of `user`."""

    def __init__(
        self,
        engine: Engine,
        config: BridgeConfig,
        router: Router,
        sessions: Mapping[str, ConnectorSession],
        tenure: TorchTenure,
    ) -> None:
        self.has_work = threading.Event()
        self._settings = engine.settings
        self._deliveries = Deliveries(engine)
        self._conversations = Conversations(engine.database, config.responder)
        self._health_file = HealthFile(engine.settings, engine.clock, RESPONDER)
        self._config = config
        self._router = router
        self._sessions = sessions
        self._tenure = tenure
        self._trouble = ""
        """Why the program cannot start, as the log last said it."""

    def run_once(self) -> None:
        """Answers the oldest queued message, or waits for one."""
        self.has_work.clear()
        queued = self._deliveries.in_state(State.QUEUED, limit=1)
        launch = self._find_launch()  # also while idle, to keep the status true
        if self._tenure.is_closing or not queued:
            self.has_work.wait(IDLE_SECONDS)
            return
        message = queued[0]
        conversation = self._conversations.current(message)
        facts = {"shift": self._tenure.id, "responder_found": launch is not None, **self._router.age_facts(message)}
        handlers = {**self._router.handlers, Effect.SAY_CANNOT_START: self._say_cannot_start}
        moved = self._deliveries.fire(message, Trigger.TURN_CAME, facts, handlers)
        if moved and Effect.RUN_RESPONDER in moved.effects:
            assert launch
            answer = self._run(launch, moved.delivery, conversation.id)
            self._tenure.retry_until_recorded(
                lambda: self._record(moved.delivery, answer, conversation),
                lambda cause: logger.warning("{}", cause),
            )
        self._router.on_work()

    def _find_launch(self) -> Launch | None:
        """How to start the program, or None. The status then says what is missing, and the log tells of a change."""
        assert self._config.responder
        try:
            launch, trouble = find_launch(self._settings, self._config.responder), ""
        except BachError as error:
            launch, trouble = None, self._config.without_tokens(trouble_words(error))
        if trouble != self._health_file.health.trouble:
            self._health_file.note_trouble(trouble)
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
        if session := self._sessions.get(message.connector):
            threading.Thread(target=self._show_typing, args=(session, message.chat, done), daemon=True).start()
        try:
            return run_responder(self._config, launch, self._tenure, message.text, conversation)
        except Exception as error:
            return Answer(error.cause if isinstance(error, BachError) else repr(error), failed=True)
        finally:
            done.set()

    def _show_typing(self, session: ConnectorSession, chat: str, done: threading.Event) -> None:
        while not done.is_set():
            with suppress(ConnectorError), session.calling():
                if self._tenure.may_act:
                    session.connector.show_typing(chat)
            done.wait(TYPING_SECONDS)

    def _record(self, message: Delivery, answer: Answer | None, conversation: StoredConversation) -> None:
        """Reports how a run has ended. `conversation` is the one in which it began."""
        if answer is None:
            facts = {"tenure_is_over": self._tenure.is_over}
            self._deliveries.fire(message, Trigger.CUT_OFF, facts, self._router.handlers)
            return

        def say_answer(question: Delivery) -> None:
            self._deliveries.answer(question, self._words(answer))
            if answer.conversation:
                self._conversations.keep(question, answer.conversation, before=conversation)

        facts = {
            "failed": answer.failed,
            "conversation_unknown": answer.conversation_unknown,
            "resumed": conversation.id is not None,
        }
        handlers: EffectHandlers = {
            Effect.SAY_ANSWER: say_answer,
            Effect.FORGET_CONVERSATION: self._conversations.forget,
        }
        if moved := self._deliveries.fire(message, Trigger.RESPONDED, facts, handlers):
            logger.info(
                "Delivery {}: {}", message.id, "the responder failed" if answer.failed else moved.delivery.state
            )

    def _words(self, answer: Answer) -> str:
        text = self._config.without_tokens(answer.text).strip("\r\n")
        if answer.failed:
            return f"No answer. {text.strip()}"
        if len(text) > TEXT_LIMIT:
            return f"{text[:TEXT_LIMIT]}\n[cut at {TEXT_LIMIT} characters]"
        return text if text.strip() else "The responder ended without a word."
