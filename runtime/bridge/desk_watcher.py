"""Brings to the chat what the agents at the desk need: their permission requests, and their news."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from runtime.bridge import desk_wording
from runtime.bridge.choices import Choices
from runtime.bridge.config import BridgeConfig
from runtime.bridge.connectors.catalog import adapter_called
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.markdown import render
from runtime.bridge.text_parts import next_part
from runtime.eventlog.engine import Engine, Instance
from runtime.partners.alerts import Alert, Alerts
from runtime.partners.chat_files import as_file_if_long
from runtime.partners.conversations import ConversationLookup
from runtime.partners.deliveries import Deliveries
from runtime.partners.extras import Extras
from runtime.partners.last_prompt import prompt_age
from runtime.partners.peer_status import Chat
from runtime.partners.permissions import TEXT_KEPT, Offer, Permissions, ToolCall
from runtime.system.chat_parts import Button
from statemachines import permission
from statemachines.alert import ALERT, Kind
from statemachines.conversation import CONVERSATION
from statemachines.core import Facts

LOOK_SECONDS = 0.5
SWEEP_SECONDS = 3
"""No hook tells that a client has died, so the daemon looks."""


class DeskWatcher:
    """The work of the thread that looks at requests and alerts. Their machines say when each goes out.

    `chats` tells the connectors of the torch's holder, or None while no holder is in reach. `on_mail` hears that the
    outbox has grown.
    """

    def __init__(
        self,
        engine: Engine,
        agents: LocalAgents,
        config: BridgeConfig,
        chats: Callable[[], Sequence[Chat] | None],
        on_mail: Callable[[], None],
    ) -> None:
        self.has_work = threading.Event()
        self._engine = engine
        self._clock = engine.clock
        self._deliveries = Deliveries(engine)
        self._permissions = Permissions(engine)
        self._alerts = Alerts(engine)
        self._choices = Choices(engine.database)
        self._agents = agents
        self._config = config
        self._chats = chats
        self._on_mail = on_mail
        self._swept_at: float | None = None
        self._news_at: float | None = None

    def run_once(self) -> None:
        self.has_work.clear()
        if self._config.steering.news and self._is_time_to_sweep():
            self._agents.inspect_conversations()
        requests, alerts = self._permissions.waiting(), self._alerts.waiting()
        if (requests or alerts) and (chats := self._chats()) is not None:
            notified = [chat for chat in chats if chat.notify]
            approving = [chat for chat in notified if chat.has_authors]
            for request in requests:
                facts = {**self._away_facts(), "chats": len(approving)}
                self._permissions.look(request.name, facts, partial(self._offer, approving))
            self._send_news(alerts, notified)
        self.has_work.wait(LOOK_SECONDS)

    def _is_time_to_sweep(self) -> bool:
        now = self._clock.monotonic()
        if self._swept_at is not None and now - self._swept_at < SWEEP_SECONDS:
            return False
        self._swept_at = now
        return True

    def _away_facts(self) -> Facts:
        return {
            "said_away": self._choices.is_away,
            "prompt_age": prompt_age(self._engine.settings, self._clock),
            "away_limit": self._config.steering.away_seconds,
        }

    def _offer(self, chats: list[Chat], request: Instance, call: ToolCall) -> list[Offer]:
        return [self._offer_in(chat, request, call) for chat in chats]

    def _offer_in(self, chat: Chat, request: Instance, call: ToolCall) -> Offer:
        allow, deny = Button("Allow", f"/yes {request.name}", "✅"), Button("Deny", f"/no {request.name}", "❌")
        asker = ConversationLookup(self._engine).of_caller(request.context["asker"])  # a subagent may have none
        asker = asker or self._engine.instance(CONVERSATION, request.context["conversation"])
        shown = ToolCall(*map(self._config.without_tokens, call))
        text = desk_wording.whole_request(request, asker, shown, self._engine.settings.pc_name)
        is_whole = shown == call and max(map(len, call)) < TEXT_KEPT and _fits_one_message(chat, text)
        if not is_whole:
            text = desk_wording.start_of_request(request, asker, shown, self._engine.settings.pc_name)
        extras = Extras(
            is_markdown=True,
            buttons=(allow, deny) if is_whole else (deny,),
            agent=request.context["partner"],
            conversation=request.context["conversation"],
            on_yes=allow.command,
            on_no=deny.command,
        )
        return Offer(self._hand_in(chat, text, extras), chat.connector, is_whole)

    def _send_news(self, waiting: list[Instance], chats: list[Chat]) -> None:
        """All that is due goes into one message."""
        now = self._clock.monotonic()
        shared = {
            **self._away_facts(),
            "last_news_age": None if self._news_at is None else round(now - self._news_at, 3),
            "gap": self._config.steering.news_gap_seconds,
        }
        offered = [each.context for each in self._permissions.waiting() if each.state != permission.State.OPEN]
        looks = []
        for alert in waiting:
            count = sum(request["conversation"] == alert.context["conversation"] for request in offered)
            looks.append((alert, {**shared, **self._alerts.observe(alert), "offered_requests": count}))
        looks = [(alert, facts) for alert, facts in looks if self._alerts.would_move(alert, facts)]
        if not looks:
            return
        files = {alert.name: self._files_changed(alert) for alert, _ in looks}  # history.db may keep it waiting
        with self._engine.transaction(ALERT):
            due = [(sent, files[alert.name]) for alert, facts in looks if (sent := self._alerts.look(alert, facts))]
            if due:
                self._tell(due, chats)
                self._news_at = now

    def _files_changed(self, alert: Instance) -> list[str]:
        kept = alert.context
        return [] if kept["kind"] == Kind.ASKING else self._agents.changed_by(kept["partner"], kept["turn_began"])

    def _tell(self, due: list[tuple[Alert, list[str]]], chats: list[Chat]) -> None:
        due = [(each._replace(last_words=self._config.without_tokens(each.last_words)), paths) for each, paths in due]
        first, pc = due[0][0].facts, self._engine.settings.pc_name
        extras = Extras(is_markdown=True, agent=first["partner"], conversation=first["conversation"])
        if any(alert.facts["conversation"] != first["conversation"] for alert, _ in due):
            extras = Extras(is_markdown=True, is_about_several=True)
        text = desk_wording.news(due, pc)
        last_words = due[0][0].last_words if len(due) == 1 else ""
        for chat in chats:
            files = as_file_if_long(self._engine.settings, chat.connector, "answer.md", last_words)
            self._hand_in(chat, text, extras._replace(files=files))

    def _hand_in(self, chat: Chat, text: str, extras: Extras) -> int:
        message = self._deliveries.hand_in(chat.connector, chat.notify or "", text, extras=extras)
        self._on_mail()
        return message.id


def _fits_one_message(chat: Chat, markdown: str) -> bool:
    text, adapter = render(markdown), adapter_called(chat.connector)
    return next_part(text, 0, adapter.text_limit, adapter.size_of)[1] == len(text.text)
