"""Telegram's Bot API, by long polling.

Telegram keeps the cursor: a poll's `offset` confirms all updates before it. No offset is stored, because
update ids start anew after an idle week. A message is known by its bot, chat and number instead.
"""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from runtime.bridge.connectors.connector import Batch, Connector, Incoming, Outgoing
from runtime.bridge.connectors.web import SHAPE_ERRORS, Reply, WebClient
from runtime.config.connectors import ConnectorOptions

# What a person can send besides text. Other messages without text are the service's own, as when someone joins.
_MEDIA = ("photo", "voice", "audio", "video", "video_note", "document", "sticker", "location", "contact", "poll")
# In a group, a bot is addressed as "@some_bot text" or "/status@some_bot".
_BOT_NAME = re.compile(r"(?P<command>/\w+)?(?P<name>@\w+bot)(?(command)\b|\s+)", re.IGNORECASE)


class Telegram(Connector):
    """The connector for one Telegram bot."""

    text_limit = 4096
    poll_waits = True

    def __init__(self, options: ConnectorOptions) -> None:
        super().__init__(options)
        self._web = WebClient(options)
        self._known_name = ""
        self._offset: int | None = None
        self._offset_if_stored: int | None = None

    def check(self) -> str:
        with self._web.reading():
            name = self._name()
            if self._result(self._call("getWebhookInfo", {}))["url"]:
                raise self._web.error(
                    f"sends the messages of {name} to a webhook",
                    "Use another bot, or call deleteWebhook if nothing needs it.",
                    lasting=True,
                )
        return name

    def poll(self, marks: Mapping[str, int]) -> Batch:
        seconds = min(50, math.ceil(self.options.poll_seconds))
        # allowed_updates would otherwise stay as the bot's last user left it.
        asked: dict[str, object] = {"timeout": seconds, "limit": 100, "allowed_updates": ["message"]}
        if self._offset is not None:
            asked["offset"] = self._offset
        with self._web.reading():
            updates = list(self._result(self._call("getUpdates", asked, seconds)))
            # After an empty answer all is confirmed, and an old offset could confirm a new, lower id unread.
            self._offset_if_stored = int(updates[-1]["update_id"]) + 1 if updates else None
        messages = [message for message in map(self._message, updates) if message]
        skipped = "telegram sent an update that is no message." if len(messages) < len(updates) else None
        return Batch(messages, skipped=skipped)

    def acknowledge(self, batch: Batch) -> None:
        self._offset = self._offset_if_stored

    def send(self, message: Outgoing) -> None:
        # Telegram fetches a link to preview it, which would let an agent's text call any address.
        asked = {"chat_id": _chat_id(message.chat), "text": message.text, "link_preview_options": {"is_disabled": True}}
        quoting = {}
        if message.reference:
            quoting = {"reply_parameters": {"message_id": int(message.reference), "allow_sending_without_reply": True}}
        reply = self._call("sendMessage", asked | quoting)
        if upgraded_group := _parameter(reply, "migrate_to_chat_id"):
            reply = self._call("sendMessage", {**asked, "chat_id": upgraded_group})
        with self._web.reading():
            self._result(reply)

    def show_typing(self, chat: str) -> None:
        self._call("sendChatAction", {"chat_id": _chat_id(chat), "action": "typing"})

    def _message(self, update: Any) -> Incoming | None:
        with suppress(*SHAPE_ERRORS):
            message = update["message"]
            chat, number, text = int(message["chat"]["id"]), int(message["message_id"]), message.get("text")
            if text is not None or any(kind in message for kind in _MEDIA):
                if text and chat < 0:  # a group
                    text = self._without_name(text)
                return Incoming(
                    key=f"{self.options.token.partition(':')[0]}:{chat}:{number}",
                    chat=str(chat),
                    reference=str(number),
                    sender_ids=(str(int(message["from"]["id"])),),
                    text=str(text) if text else text,
                    sent_at=float(int(message["date"])),
                )
        return None

    def _without_name(self, text: str) -> str:
        """The text without this bot's name at its start. Another name that ends in "bot" may be a partner's."""
        if (found := _BOT_NAME.match(text)) and found["name"].lower() == self._name().lower():
            return (found["command"] or "") + text[found.end() :]
        return text

    def _name(self) -> str:
        if not self._known_name:
            with self._web.reading():
                self._known_name = f"@{self._result(self._call('getMe', {}))['username']}"
        return self._known_name

    def _call(self, method: str, asked: Mapping[str, object], waiting: float = 0) -> Reply:
        return self._web.call("POST", f"/bot{quote(self.options.token, safe=':')}/{method}", asked, waiting)

    def _result(self, reply: Reply) -> Any:
        if reply.status == 200:
            return reply.data["result"]
        detail = reply.data.get("description") if isinstance(reply.data, dict) else None
        if reply.status == 409:
            raise self._web.error(
                f"answered 409: {detail}",
                "Another program polls this bot or has set a webhook. Give all PCs the same torch store.",
            )
        if reply.status == 404:  # how Telegram answers a token of the wrong shape
            raise self._web.error("answered 404", "Check the token and base_url.", lasting=True)
        raise self._web.refusal(reply, detail, _parameter(reply, "retry_after"))


def _chat_id(chat: str) -> int | str:
    return chat if chat.startswith("@") else int(chat)


def _parameter(reply: Reply, name: str) -> Any:
    with suppress(LookupError, TypeError):
        return reply.data["parameters"][name]
    return None


ADAPTER = Telegram
