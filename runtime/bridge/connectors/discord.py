"""Discord's REST API, by polling each channel.

Reading changes nothing there, so each channel has a mark: the id after which to read. Ids rise with time, but a
message may show up after a later one. A mark therefore only moves to messages that are a few seconds old by
Discord's clock, and younger ones are reported again.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from runtime.bridge.connectors.connector import Batch, Connector, ConnectorError, Incoming, Outgoing
from runtime.bridge.connectors.web import SHAPE_ERRORS, Reply, WebClient, seconds_to_wait
from runtime.config.connectors import ConnectorOptions

OVERLAP_SECONDS = 5
_PAGE_SIZE = 100
_PAGES_PER_POLL = 10
# An id holds the milliseconds since this moment, above 22 other bits.
_EPOCH = 1420070400
_SUPPRESS_EMBEDS = 4
# An ordinary message and a reply. The other types are Discord's own, as when someone joins.
_WRITTEN = (0, 19)
_MEDIA = ("attachments", "sticker_items", "embeds", "poll", "message_snapshots")
_EVERY_BUCKET = ("", "")


class Discord(Connector):
    """The connector for one Discord bot. It reads the direct channel of each allowed person, and `channels`."""

    text_limit = 2000

    def __init__(self, options: ConnectorOptions) -> None:
        super().__init__(options)
        headers = {"Authorization": f"Bot {options.token}", "User-Agent": "DiscordBot (bach-coord, 1)"}
        self._web = WebClient(options, headers)
        self._chats = tuple(dict.fromkeys(options.allow + options.channels))
        self._direct_channels: dict[str, str] = {}
        """The direct channel of each allowed person."""
        self._buckets: dict[str, str] = {}
        """Discord's name for the rate limit of each route."""
        self._free_at: dict[tuple[str, str], float] = {}
        """When the next call is allowed, by bucket and channel."""
        self._refused: dict[str, tuple[float, ConnectorError]] = {}
        """The chats that Discord refuses: when each is tried again, and what it said."""

    def check(self) -> str:
        with self._web.reading():
            name = str(self._call("GET", "/users/@me").data["username"])
            for channel in map(self._channel, self._chats):
                is_used = self._call("GET", f"/channels/{channel}").data.get("last_message_id")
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

    def send(self, message: Outgoing) -> None:
        asked = {
            "content": message.text,
            "nonce": message.key,
            "enforce_nonce": True,
            "allowed_mentions": {"parse": []},
            "flags": _SUPPRESS_EMBEDS,
        }
        if message.reference:
            asked["message_reference"] = {"message_id": message.reference, "fail_if_not_exists": False}
        with self._web.reading():
            reply = self._call("POST", f"/channels/{self._channel(message.chat)}/messages", asked)
            if not str(reply.data["id"]).isdecimal():
                raise ValueError("The answer names no message.")

    def show_typing(self, chat: str) -> None:
        self._call("POST", f"/channels/{self._channel(chat)}/typing")

    def _channel(self, chat: str) -> str:
        """An allowed person's id stands for the direct channel with that person."""
        if chat in self.options.allow and chat not in self._direct_channels:
            with self._web.reading():
                opened = self._call("POST", "/users/@me/channels", {"recipient_id": chat})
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
        for number, message in found.items():
            try:
                if message["author"].get("bot") or message["type"] not in _WRITTEN:
                    continue
                if message["content"] or any(map(message.get, _MEDIA)):
                    messages.append(_incoming(channel, number, message))
                else:
                    skipped = f"discord hides the text in {channel}. Switch on the bot's Message Content intent."
            except SHAPE_ERRORS:
                skipped = "discord sent a message that makes no sense."
        return Batch(messages, {channel: mark}, skipped)

    def _page(self, channel: str, query: str) -> tuple[dict[int, Any], int]:
        """The messages by id, and the id up to which no more are expected."""
        began = time.monotonic()
        reply = self._call("GET", f"/channels/{channel}/messages?{query}")
        with self._web.reading():
            if not isinstance(reply.data, list):
                raise TypeError
            now = parsedate_to_datetime(reply.headers["date"]).timestamp() if "date" in reply.headers else time.time()
            settled = now - (time.monotonic() - began) - OVERLAP_SECONDS
            return {int(message["id"]): message for message in reply.data}, int((settled - _EPOCH) * 1000) << 22

    def _call(self, method: str, path: str, asked: object = None) -> Reply:
        route = method + re.sub(r"\d+|\?.*", "", path)
        channel = path.split("/")[2]
        bucket = (self._buckets.get(route, route), channel)
        if (wait := max(self._free_at.get(each, 0) for each in (bucket, _EVERY_BUCKET)) - time.monotonic()) > 0:
            raise self._web.error(f"allows the next call in {wait:.1f} s", retry_after=wait)
        reply = self._web.call(method, path, asked)
        self._buckets[route] = reply.headers.get("x-ratelimit-bucket", bucket[0])
        bucket = (self._buckets[route], channel)
        if reply.headers.get("x-ratelimit-remaining") == "0":
            self._free_at[bucket] = time.monotonic() + seconds_to_wait(reply.headers.get("x-ratelimit-reset-after"))
        if reply.status in (200, 204):
            return reply
        error = reply.data if isinstance(reply.data, dict) else {}
        failure = self._web.refusal(reply, error.get("message"), error.get("retry_after"))
        if reply.status == 429:
            self._free_at[_EVERY_BUCKET if error.get("global") else bucket] = time.monotonic() + failure.retry_after
        raise failure


def _incoming(channel: str, number: int, message: Any) -> Incoming:
    text = message["content"]
    for user in message.get("mentions", ()):
        if user.get("bot"):  # in a server, a bot is addressed as "<@id> text"
            text = re.sub(rf"^<@!?{int(user['id'])}>\s+", "", text)
    return Incoming(
        key=str(number),
        chat=channel,
        reference=str(number),
        sender_ids=(str(int(message["author"]["id"])),),
        text=str(text) if text else None,
        sent_at=datetime.fromisoformat(message["timestamp"]).timestamp(),
    )


ADAPTER = Discord
