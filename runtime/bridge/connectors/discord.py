"""Discord's REST API, by polling each channel.

Reading changes nothing there, so each channel has a mark: the id after which to read. Ids rise with time, but a
message may show up after a later one. A mark therefore only moves to messages that are a few seconds old by
Discord's clock, and younger ones are reported again.
"""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from runtime.bridge.connectors.connector import ANY_NUMBER, Batch, Connector, ConnectorError, Incoming, Outgoing
from runtime.bridge.connectors.discord_api import DiscordApi, DiscordRefusal
from runtime.bridge.connectors.discord_markup import discord_text
from runtime.bridge.connectors.discord_messages import files_of, is_from_person, is_hidden, read_message
from runtime.bridge.connectors.discord_reactions import ReactionButtons
from runtime.bridge.connectors.files import MEBIBYTE, check_size, read_upload
from runtime.bridge.connectors.formatted import Formatted
from runtime.bridge.connectors.web import SHAPE_ERRORS, Form, Reply, WebClient
from runtime.config.connectors import ConnectorOptions
from runtime.system.chat_parts import Attachment, Button

OVERLAP_SECONDS = 5
_PAGE_SIZE = 100
_PAGES_PER_POLL = 10
# An id holds the milliseconds since this moment, above 22 other bits.
_EPOCH = 1420070400
_SUPPRESS_EMBEDS = 4
# An edit needs these too, or its text pings as if they had never been given.
_QUIET = {"allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
# That of a server with the most boosts. Elsewhere Discord refuses less by itself.
_UPLOAD_LIMIT = 100 * MEBIBYTE
_FILE_ORIGINS = ("https://cdn.discordapp.com", "https://media.discordapp.net")


class Discord(Connector):
    """The connector for one Discord bot. It reads the direct channel of each allowed person, and `channels`."""

    text_limit = 2000
    caption_limit = 2000
    edit_limit = ANY_NUMBER

    def __init__(self, options: ConnectorOptions) -> None:
        super().__init__(options)
        user_agent = {"User-Agent": "DiscordBot (bach-coord, 1)"}
        self._web = WebClient(options, {"Authorization": f"Bot {options.token}", **user_agent})
        self._web_without_token = WebClient(options, user_agent)
        self._api = DiscordApi(self._web)
        self._known_id = ""
        self._chats = tuple(dict.fromkeys(options.allow + options.channels))
        self._direct_channels: dict[str, str] = {}
        """The direct channel of each allowed person."""
        self._refused: dict[str, tuple[float, ConnectorError]] = {}
        """The chats that Discord refuses: when each is tried again, and what it said."""

    def check(self) -> str:
        with self._web.reading():
            name = str(self._api.call("GET", "/users/@me").data["username"])
            for channel in map(self._channel, self._chats):
                is_used = self._api.call("GET", f"/channels/{channel}").data.get("last_message_id")
                if not self._page(channel, "limit=1")[0] and is_used and channel in self.options.channels:
                    raise self._web.error(
                        f"shows no messages in channel {channel}",
                        "Give the bot Read Message History there. If all were deleted, write one.",
                        lasting=True,
                    )
        return name

    def poll(self, marks: Mapping[str, int]) -> Batch:
        batches, failures = [], {}
        for chat in self._chats:
            if chat in self._refused and time.monotonic() < self._refused[chat][0]:
                continue
            self._refused.pop(chat, None)
            try:
                batches.append(self._read(self._channel(chat), marks))
            except ConnectorError as failure:
                failures[chat] = failure
        if failures and not batches:
            raise next(iter(failures.values()))
        # The bridge backs off only if a whole poll fails, and Discord bans an address that is refused too often.
        retry_at = time.monotonic() + 60 * self.options.retry_seconds
        self._refused |= {chat: (retry_at, failure) for chat, failure in failures.items() if failure.lasting}
        failures |= {chat: failure for chat, (_, failure) in self._refused.items()}
        notes = [f"Cannot read {chat}: {failure.cause} {failure.remedy}".strip() for chat, failure in failures.items()]
        return Batch(
            sorted((message for batch in batches for message in batch.messages), key=lambda each: int(each.key)),
            {channel: mark for batch in batches for channel, mark in batch.marks.items()},
            " ".join(notes + [batch.skipped for batch in batches if batch.skipped]) or None,
        )

    def send(self, message: Outgoing) -> str:
        channel = self._channel(message.chat)
        try:
            number = self._write(channel, message, Formatted(message.text, message.spans))
        except DiscordRefusal as refusal:
            plain = Formatted(message.text)
            # Escapes can make the plain text longer than the styled one.
            if refusal.status != 400 or not message.spans or self.size_of(plain) > self.text_limit:
                raise
            number = self._write(channel, message, plain)
        buttons = ReactionButtons(self._api, channel, number)
        if message.replaces:
            buttons.replace(message.buttons)
        else:
            buttons.add(message.buttons)
        return number

    def download(self, file: Attachment, into: BinaryIO, limit: int) -> None:
        check_size(file.size, limit)
        with self._web.reading():
            address = self._fresh_address(file)
            if _origin(address) not in (*_FILE_ORIGINS, _origin(self.options.base_url)):
                raise self._web.error("names a file on a host that is not its own", lasting=True)
        self._web_without_token.download(address, into, limit)

    def presses(self, chat: str, reference: str, buttons: Sequence[Button]) -> Sequence[Incoming]:
        return ReactionButtons(self._api, self._channel(chat), reference).presses(buttons)

    @classmethod
    def size_of(cls, text: Formatted) -> int:
        return cls.size(discord_text(text))

    def show_typing(self, chat: str) -> None:
        self._api.call("POST", f"/channels/{self._channel(chat)}/typing")

    def _write(self, channel: str, message: Outgoing, text: Formatted) -> str:
        """Posts or edits a message, and returns its id."""
        path, asked = f"/channels/{channel}/messages", {"content": discord_text(text), **_QUIET}
        if message.replaces:
            reply = self._api.call("PATCH", f"{path}/{message.replaces}", asked)
        else:
            reply = self._post(path, message, asked)
        with self._web.reading():
            return str(int(reply.data["id"]))

    def _post(self, path: str, message: Outgoing, content: Mapping[str, object]) -> Reply:
        asked = {**content, "nonce": message.key, "enforce_nonce": True}
        if message.reference:
            asked["message_reference"] = {"message_id": message.reference, "fail_if_not_exists": False}
        if not message.file:
            return self._api.call("POST", path, asked)
        file = read_upload(message.file, _UPLOAD_LIMIT)
        asked["attachments"] = [{"id": 0, "filename": file.name}]
        return self._api.call("POST", path, Form({"payload_json": asked}, "files[0]", file))

    def _fresh_address(self, file: Attachment) -> str:
        """An attachment's address expires, and each reading of its message gives one that is valid."""
        channel, number, file_id = file.handle.split("/")
        try:
            message = self._api.call_patiently("GET", f"/channels/{channel}/messages/{number}").data
        except DiscordRefusal as refusal:
            if refusal.status != 404:
                raise
            message = {}
        for described in files_of(message):
            if described["id"] == file_id:
                return str(described["url"])
        raise self._web.error("no longer has the file", lasting=True)

    def _bot_id(self) -> str:
        if not self._known_id:
            with self._web.reading():
                self._known_id = str(int(self._api.call("GET", "/users/@me").data["id"]))
        return self._known_id

    def _channel(self, chat: str) -> str:
        """An allowed person's id stands for the direct channel with that person."""
        if chat in self.options.allow and chat not in self._direct_channels:
            with self._web.reading():
                opened = self._api.call("POST", "/users/@me/channels", {"recipient_id": chat})
                self._direct_channels[chat] = str(int(opened.data["id"]))
        return self._direct_channels.get(chat, chat)

    def _read(self, channel: str, marks: Mapping[str, int]) -> Batch:
        if channel not in marks:
            # Not 0 for an empty channel: it may only look empty, until the bot is allowed to read its past.
            page, settled = self._page(channel, "limit=1")
            return Batch(marks={channel: max(page, default=settled)})
        page, settled = self._page(channel, f"limit={_PAGE_SIZE}&after={marks[channel]}")
        found = dict(page)
        with suppress(ConnectorError):  # the next poll goes on from here, and meets the failure if it stays
            while len(page) == _PAGE_SIZE and len(found) < _PAGE_SIZE * _PAGES_PER_POLL:
                page = self._page(channel, f"limit={_PAGE_SIZE}&after={max(found)}")[0]
                if page.keys() & found.keys():
                    break
                found |= page
        mark = max([marks[channel], *(number for number in found if number <= settled)])
        messages, skipped = [], None
        for message in found.values():
            try:
                if not is_from_person(message):
                    continue
                if is_hidden(message):
                    skipped = f"discord hides the text in {channel}. Switch on the bot's Message Content intent."
                else:
                    messages.append(read_message(channel, message, self._bot_id))
            except SHAPE_ERRORS:
                skipped = "discord sent a message that makes no sense."
        return Batch(messages, {channel: mark}, skipped)

    def _page(self, channel: str, query: str) -> tuple[dict[int, Any], int]:
        """The messages by id, and the id up to which no more are expected."""
        began = time.monotonic()
        reply = self._api.call("GET", f"/channels/{channel}/messages?{query}")
        with self._web.reading():
            if not isinstance(reply.data, list):
                raise TypeError
            now = parsedate_to_datetime(reply.headers["date"]).timestamp() if "date" in reply.headers else time.time()
            settled = now - (time.monotonic() - began) - OVERLAP_SECONDS
            return {int(message["id"]): message for message in reply.data}, int((settled - _EPOCH) * 1000) << 22


def _origin(address: str) -> str:
    """The scheme, host and port of an address."""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}"


ADAPTER = Discord
