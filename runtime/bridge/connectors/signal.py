"""Signal, through the JSON-RPC interface of `signal-cli daemon --http --receive-mode=manual`.

signal-cli forgets a message as it hands it over. A poll therefore takes one, which is all that a crash can lose.
Nothing cancels a `receive`: it takes a message even if its caller has gone. So a poll is never given up while it runs.

The event stream is no way out. signal-cli 0.14.6 notices that a subscriber has gone only when a write fails, up to 30 s
later, and keeps nothing of what it took until then. Every stop of the daemon could lose messages.
`signal_socket` subscribes over TCP, where an end is noticed at once.
"""

import math
import threading
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from runtime.bridge.connectors.connector import Batch, Connector, ConnectorError, Incoming, Outgoing
from runtime.bridge.connectors.web import SHAPE_ERRORS, WebClient, seconds_to_wait
from runtime.config.connectors import ConnectorOptions

# A daemon that ends waits little for its last poll, and one that it left behind would swallow the next message.
_LONGEST_WAIT = 2
_GROUP = "group:"
_PRIMARY_DEVICE = 1
# What a person can send besides text. Other data without text is a reaction, a deletion or a change of settings.
_MEDIA = ("attachments", "sticker", "contacts", "pollCreate")
_MENTION = "\ufffc "
# The error codes of signal-cli, and those of JSON-RPC.
_IO_ERROR = -3
_UNTRUSTED_KEY = -4
_RATE_LIMIT = -5
_INVALID_REQUEST = -32600
_INVALID_PARAMS = -32602
_INTERNAL_ERROR = -32603


class Signal(Connector):
    """The connector for one account of signal-cli, over HTTP."""

    text_limit = 2000
    reading_consumes = True
    poll_waits = True

    def __init__(self, options: ConnectorOptions) -> None:
        super().__init__(options)
        self._web = WebClient(options)

    def check(self) -> str:
        with self._web.reading():
            version = self._call("version", {})["version"]
            self._receive_nothing()
        return self.options.account or f"signal-cli {version}"

    def poll(self, marks: Mapping[str, int]) -> Batch:
        messages, skipped = [], None
        with self._web.reading():
            # Messages that could not be decrypted earlier may come on top of the one.
            for received in self._receive():
                try:
                    if received.get("exception"):
                        skipped = "signal could not decrypt a message. See signal-cli's log."
                    elif _is_note_from_linked_device(received["envelope"]):
                        skipped = "signal ignored a Note to Self from a linked device. Write it on your phone."
                    elif message := _incoming(received["envelope"]):
                        messages.append(message)
                except SHAPE_ERRORS:
                    skipped = "signal sent a message that makes no sense."
        return Batch(messages, skipped=skipped)

    def send(self, message: Outgoing) -> None:
        asked = {**_address(message.chat), "message": message.text}
        with self._web.reading():
            if message.reference:
                author, _, timestamp = message.reference.rpartition(":")
                asked |= {"quoteAuthor": author, "quoteTimestamp": int(timestamp)}
            results = self._call("send", asked)["results"]
            # If any member of a group has it, another try would reach that member twice.
            if results and all(result["type"] != "SUCCESS" for result in results):
                raise self._refusal(None, "not delivered", results)

    def show_typing(self, chat: str) -> None:
        with self._web.reading():
            self._call("sendTyping", _address(chat))

    @staticmethod
    def size(text: str) -> int:
        return len(text.encode(errors="replace"))

    def _receive(self) -> Any:
        """Waits for one `receive` to end.

        Without a network, signal-cli reconnects for as long as it takes, whatever the timeout.
        """
        seconds = min(self.options.poll_seconds, _LONGEST_WAIT)
        answer: Future[Any] = Future()

        def receive() -> None:
            try:
                answer.set_result(self._call("receive", {"timeout": seconds, "maxMessages": 1}, waiting=math.inf))
            except Exception as error:
                answer.set_exception(error)

        # Not an executor's thread, which would keep the process from ending.
        threading.Thread(target=receive, name="bach-signal", daemon=True).start()
        timeout, was_idle = seconds + self.options.timeout_seconds, False
        while not wait([answer], timeout).done:
            is_idle = self._is_idle()
            # One look proves nothing: the call may be about to begin, or its answer on the way.
            if is_idle and was_idle and not answer.done():
                raise self._web.error(f"gave no answer within {timeout:g} s", unknown=True)
            if not is_idle:
                self.on_overdue(
                    "signal-cli does not finish a poll, and may be offline. The daemon waits for it. "
                    "If the daemon ends before that, restart signal-cli, or the poll swallows the next message."
                )
            was_idle = is_idle
        return answer.result()

    def _is_idle(self) -> bool:
        """Whether signal-cli is known to run no `receive`."""
        try:
            with self._web.reading():
                self._receive_nothing()
        except ConnectorError:
            return False
        return True

    def _receive_nothing(self) -> None:
        """Takes no message, but is refused for a wrong account or receive mode, and while another `receive` runs."""
        self._call("receive", {"timeout": 0, "maxMessages": 0})

    def _call(self, method: str, asked: Mapping[str, object], waiting: float = 0) -> Any:
        return self._result(self._exchange(self._request(method, asked), waiting))

    def _request(self, method: str, asked: Mapping[str, object]) -> dict[str, object]:
        if self.options.account and method != "version":
            asked = {**asked, "account": self.options.account}
        return {"jsonrpc": "2.0", "id": 1, "method": method, "params": asked}

    def _exchange(self, request: Mapping[str, object], waiting: float) -> Any:
        reply = self._web.call("POST", "/api/v1/rpc", request, waiting)
        if reply.status != 200:
            raise self._web.refusal(reply)
        return reply.data

    def _result(self, answer: Any) -> Any:
        if error := answer.get("error"):
            results = []
            with suppress(LookupError, TypeError):
                results = error["data"]["response"]["results"]
            raise self._refusal(error["code"], str(error["message"]), results)
        return answer["result"]

    def _refusal(self, code: int | None, detail: str, results: Any) -> ConnectorError:
        """The error for a refused call. Each recipient's result says more than the code, which may be just -1."""
        failures = sorted({result["type"] for result in results})
        words = f"answered: {' '.join([detail.rstrip('.'), *failures])}"
        if "already being received" in detail:
            # Not lasting: it may be the last poll of the torch's previous holder.
            return self._web.error(
                "already hands its messages to another receiver",
                "Restart signal-cli with --receive-mode=manual, and let only one program read from it.",
            )
        if code in (_IO_ERROR, _INTERNAL_ERROR) or "NETWORK_FAILURE" in failures:
            return self._web.error(words, unknown=True)
        if code == _RATE_LIMIT or "RATE_LIMIT_FAILURE" in failures:
            seconds = max((seconds_to_wait(result.get("retryAfterSeconds")) for result in results), default=0)
            return self._web.error(words, "If this goes on, see signal-cli's log.", retry_after=seconds or 60)
        remedy = "Check the settings."
        if code == _UNTRUSTED_KEY or "IDENTITY_FAILURE" in failures:
            remedy = "Compare the new safety number, and accept it with signal-cli trust."
        elif code in (_INVALID_REQUEST, _INVALID_PARAMS):
            remedy = "Set account to the registered number, but only if signal-cli runs without -a."
        return self._web.error(words, remedy, lasting=True)


def _note_to_self(envelope: Any) -> Any:
    """The data of a Note to Self, or None. It comes as the copy of a message that the account has sent to itself."""
    sent = (envelope.get("syncMessage") or {}).get("sentMessage") or {}
    for kind in ("Uuid", "Number"):
        if sent.get(f"destination{kind}") and sent[f"destination{kind}"] == envelope.get(f"source{kind}"):
            return sent
    return None


def _is_note_from_linked_device(envelope: Any) -> bool:
    """Such a note is ignored: the device may be another bridge, and the two would answer each other for ever."""
    return _note_to_self(envelope) is not None and envelope["sourceDevice"] != _PRIMARY_DEVICE


def _incoming(envelope: Any) -> Incoming | None:
    data = envelope.get("dataMessage") or _note_to_self(envelope) or {}
    if not (text := data.get("message")) and not any(map(data.get, _MEDIA)):
        return None
    sender_ids = tuple(str(envelope[name]) for name in ("sourceNumber", "sourceUuid") if envelope.get(name))
    key = f"{sender_ids[-1]}:{int(envelope['timestamp'])}"
    return Incoming(
        key=key,
        chat=_GROUP + data["groupInfo"]["groupId"] if data.get("groupInfo") else sender_ids[-1],
        reference=key,
        sender_ids=sender_ids,
        text=text.removeprefix(_MENTION) if text else None,
        # The other timestamp comes from the sender's clock.
        sent_at=int(envelope.get("serverReceivedTimestamp") or envelope["timestamp"]) / 1000,
    )


def _address(chat: str) -> dict[str, object]:
    return {"groupId": chat.removeprefix(_GROUP)} if chat.startswith(_GROUP) else {"recipient": [chat]}


ADAPTER = Signal
