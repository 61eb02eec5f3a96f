"""Carries out the commands that look at a project, one at a time, so that they hold up neither polls nor `/stop`."""

import threading

from loguru import logger

from runtime.bridge.change_commands import ChangeCommand
from runtime.bridge.command_answer import CommandAnswer
from runtime.bridge.config import BridgeConfig
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.router import Router
from runtime.bridge.work_period import IDLE_SECONDS, WorkPeriod
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery, EffectHandlers
from statemachines.delivery import Effect, State, Trigger


class Executor:
    """The work of the commands' thread."""

    def __init__(
        self, engine: Engine, agents: LocalAgents, config: BridgeConfig, router: Router, period: WorkPeriod
    ) -> None:
        self.has_work = threading.Event()
        self._deliveries = Deliveries(engine)
        self._agents = agents
        self._config = config
        self._router = router
        self._period = period

    def run_once(self) -> None:
        """Carries out the oldest deferred command, or waits for one."""
        self.has_work.clear()
        deferred = self._deliveries.in_state(State.DEFERRED, limit=1)
        if self._period.is_closing or not deferred:
            self.has_work.wait(IDLE_SECONDS)
            return
        moved = self._deliveries.fire(deferred[0], Trigger.TURN_CAME, {"shift": self._period.id})
        if moved and Effect.EXECUTE_COMMAND in moved.effects:
            answer = self._execute(moved.delivery)
            handlers: EffectHandlers = {
                Effect.SAY_ANSWER: lambda command: self._deliveries.answer(command, answer.text, answer.extras)
            }
            self._period.retry_until_recorded(
                lambda: self._deliveries.fire(moved.delivery, Trigger.RESPONDED, {"code": answer.code}, handlers),
                lambda cause: logger.warning("{}", cause),
            )
            self._router.on_work()

    def _execute(self, command: Delivery) -> CommandAnswer:
        try:
            return ChangeCommand(self._agents, self._config, command).execute(self._router.meaning_of(command))
        except Exception as error:  # or it would stay unanswered until the next tenure
            return CommandAnswer(self._config.without_tokens(f"bach failed: {error!r}")[:300])
