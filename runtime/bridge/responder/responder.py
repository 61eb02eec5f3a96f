"""Gives the queued messages to the responder, one at a time, since all runs share a folder."""

import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace

from loguru import logger

from runtime.bridge.config import BridgeConfig, ResponderOptions
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.health import RESPONDER, HealthFile
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.meaning import Meaning
from runtime.bridge.responder.conversations import Conversations
from runtime.bridge.responder.launch import Launch, find_launch, trouble_words
from runtime.bridge.responder.presets import Answer
from runtime.bridge.responder.progress import Progress
from runtime.bridge.responder.run_changes import RunChanges
from runtime.bridge.responder.running import Run, run_responder
from runtime.bridge.router import Router
from runtime.bridge.tenure import TorchTenure
from runtime.bridge.text_parts import preview
from runtime.bridge.work_period import IDLE_SECONDS
from runtime.eventlog.engine import Engine
from runtime.partners.chat_files import as_file_if_long, received_folder
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries, Delivery, EffectHandlers, Moved
from runtime.partners.extras import NO_EXTRAS, ChatFile, Extras
from runtime.system.errors import BachError
from runtime.system.text import duration
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, Effect, State, Trigger


class Responder:
    """The work of the responder's thread. While its program is missing, messages go to the mailbox of `user`."""

    def __init__(
        self,
        engine: Engine,
        agents: LocalAgents,
        config: BridgeConfig,
        router: Router,
        sessions: Mapping[str, ConnectorSession],
        tenure: TorchTenure,
    ) -> None:
        assert config.responder
        self.has_work = threading.Event()
        self._engine = engine
        self._agents = agents
        self._options = config.responder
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
        options = replace(self._options, cwd=self._conversations.folder(queued[0])) if queued else self._options
        launch = self._find_launch(options)  # also while idle, to keep the status true
        if self._tenure.is_closing or not queued:
            self.has_work.wait(IDLE_SECONDS)
            return
        message, meaning = queued[0], self._router.meaning_of(queued[0])
        facts = {
            "shift": self._tenure.id,
            "command": meaning.command,
            "responder_found": launch is not None,
            **self._router.age_facts(message),
        }
        handlers = {**self._router.handlers_for(meaning), Effect.SAY_CANNOT_START: self._say_cannot_start}
        moved = self._deliveries.fire(message, Trigger.TURN_CAME, facts, handlers)
        if moved and Effect.RUN_RESPONDER in moved.effects:
            assert launch
            self._answer(options, launch, moved.delivery, meaning)
        self._router.on_work()

    def _find_launch(self, options: ResponderOptions) -> Launch | None:
        """How to start the program, or None. The status then says what is missing, and the log tells of a change."""
        try:
            launch, trouble = find_launch(self._settings, options), ""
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

    def _answer(self, options: ResponderOptions, launch: Launch, message: Delivery, meaning: Meaning) -> None:
        conversation = self._conversations.current(message)
        changes = RunChanges(self._agents, options)
        answer = self._run(options, launch, message, meaning.body, conversation)
        if answer is None and message.id in self._router.runs_to_end:
            seconds = self._engine.clock.now() - changes.began
            words = f"Stopped after {duration(seconds)}: {preview(message.text)}. {changes.words()}"
            handlers: EffectHandlers = {Effect.SAY_STOPPED: lambda question: self._deliveries.answer(question, words)}
            self._report(message, Trigger.STOPPED, {}, handlers)
        elif answer is None:
            facts = {"tenure_is_over": self._tenure.is_over}
            self._report(message, Trigger.CUT_OFF, facts, self._router.handlers_for(meaning))
        else:
            self._report_answer(message, answer, resumed=conversation is not None)
        self._router.runs_to_end.discard(message.id)

    def _run(
        self, options: ResponderOptions, launch: Launch, message: Delivery, prompt: str, conversation: str | None
    ) -> Answer | None:
        run = Run(options, launch, prompt, conversation, received_folder(self._settings))
        with ExitStack() as showing:
            if session := self._sessions.get(message.connector):
                showing.callback(Progress(self._engine, options, session, self._tenure, message.chat).close)
            try:
                return run_responder(self._config, run, self._tenure, lambda: message.id in self._router.runs_to_end)
            except Exception as error:
                return Answer(error.cause if isinstance(error, BachError) else repr(error), failed=True)

    def _report_answer(self, message: Delivery, answer: Answer, resumed: bool) -> None:
        words, extras = self._words(message, answer)

        def say_answer(question: Delivery) -> None:
            self._deliveries.answer(question, words, extras)
            if answer.conversation:
                self._conversations.keep(question, answer.conversation)

        facts = {"failed": answer.failed, "conversation_unknown": answer.conversation_unknown, "resumed": resumed}
        handlers: EffectHandlers = {
            Effect.SAY_ANSWER: say_answer,
            Effect.FORGET_CONVERSATION: self._conversations.forget,
        }
        if moved := self._report(message, Trigger.RESPONDED, facts, handlers):
            logger.info(
                "Delivery {}: {}", message.id, "the responder failed" if answer.failed else moved.delivery.state
            )

    def _report(self, message: Delivery, trigger: Trigger, facts: Facts, handlers: EffectHandlers) -> Moved | None:
        """The message is read anew, since `/stop` moves it while it runs."""

        def fire() -> Moved | None:
            with self._engine.transaction(DELIVERY):
                return self._deliveries.fire(self._deliveries.get(message.id) or message, trigger, facts, handlers)

        return self._tenure.retry_until_recorded(fire, lambda cause: logger.warning("{}", cause))

    def _words(self, message: Delivery, answer: Answer) -> tuple[str, Extras]:
        text = self._config.without_tokens(answer.text).strip("\r\n")
        if answer.failed:
            return f"No answer. {text.strip()}", NO_EXTRAS
        if not text.strip():
            return "The responder ended without a word.", NO_EXTRAS
        files: tuple[ChatFile, ...] = ()
        with suppress(BachError):  # the text matters more
            files = as_file_if_long(self._settings, message.connector, "answer.md", text)
        if len(text) > TEXT_LIMIT:
            text = f"{text[:TEXT_LIMIT]}\n[cut at {TEXT_LIMIT} characters]"
        return text, Extras(files, is_markdown=True)
