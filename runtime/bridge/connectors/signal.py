"""Signal, through the JSON-RPC interface of `signal-cli daemon --http --receive-mode=manual`.

signal-cli forgets a message as it hands it over. A poll therefore takes one, which is all that a crash can lose.
Nothing cancels a `receive`: it takes a message even if its caller has gone. So a poll is never given up while it runs.

The event stream is no way out. signal-cli 0.14.6 notices that a subscriber has gone only when a write fails, up to 30 s
later, and keeps nothing of what it took until then. Every stop of the daemon could lose messages.
`signal_socket` subscribes over TCP, where an end is noticed at once.
"""

import base64
import io
import math
import threading
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, BinaryIO
from urllib.parse import quote

from runtime.bridge.connectors.connector import Batch, Connector, ConnectorError, Outgoing
from runtime.bridge.connectors.files import MEBIBYTE, FileContent, check_size, read_upload, transfer_seconds
from runtime.bridge.connectors.formatted import Style
from runtime.bridge.connectors.signal_envelopes import GROUP, SELF, EnvelopeReader, is_note_from_linked_device
from runtime.bridge.connectors.utf16 import unit_range
from runtime.bridge.connectors.web import SHAPE_ERRORS, WebClient, seconds_to_wait
from runtime.config.connectors import ConnectorOptions
from runtime.system.chat_parts import Attachment

# A daemon that ends waits little for its last poll, and one that it left behind would swallow the next message.
_LONGEST_WAIT = 2
_STYLES = {
    Style.BOLD: "BOLD",
    Style.ITALIC: "ITALIC",
    Style.STRIKE: "STRIKETHROUGH",
    Style.CODE: "MONOSPACE",
    Style.BLOCK: "MONOSPACE",
}
# A file travels in base64, and signal-cli reads no string of more than 20 million signs.
_UPLOAD_LIMIT = 14 * MEBIBYTE
# Signal's apps send no longer text.
_LONG_TEXT_LIMIT = 64 * 1024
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
    caption_limit = 2000
    edit_limit = 10
    reading_consumes = True
    poll_waits = True

    def __init__(self, options: ConnectorOptions) -> None:
        super().__init__(options)
        self._web = WebClient(options)
        self._reader = EnvelopeReader(options.account, self._long_text)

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
                    elif is_note_from_linked_device(received["envelope"]):
                        skipped = "signal ignored a Note to Self from a linked device. Write it on your phone."
                    elif message := self._reader.read(received):
                        messages.append(message)
                except SHAPE_ERRORS:
                    skipped = "signal sent a message that makes no sense."
        return Batch(messages, skipped=skipped)

    def send(self, message: Outgoing) -> str:
        """An edit gives a message a new timestamp, and so a new reference. A phone may drop an edit of an old one."""
        with self._web.reading():
            asked = {**_address(message.chat), "message": message.text, **self._quoting(message.reference)}
            waiting = 0.0
            if message.file:
                file = read_upload(message.file, _UPLOAD_LIMIT)
                asked["attachment"] = [_data_uri(file)]
                waiting = transfer_seconds(len(file.data))
            if message.replaces:
                asked["editTimestamp"] = int(message.replaces.rpartition(":")[2])
            sent = self._send_styled(asked, _text_styles(message), waiting)
            # If any member of a group has it, another try would reach that member twice.
            if sent["results"] and all(result["type"] != "SUCCESS" for result in sent["results"]):
                raise self._refusal(None, "not delivered", sent["results"])
            return f"{SELF}:{int(sent['timestamp'])}"

    def download(self, file: Attachment, into: BinaryIO, limit: int) -> None:
        """signal-cli has fetched the file already, and hands it over in one reply, in base64."""
        check_size(file.size, limit)
        request = self._request("getAttachment", {"id": file.handle})
        with self._web.reading():
            waiting = transfer_seconds(limit if file.size is None else file.size)
            answer = self._exchange(request, waiting, reply_limit=limit * 4 // 3 + MEBIBYTE)
            if "Could not find attachment" in str(answer.get("error")):
                raise self._web.error(
                    "does not have the file", "Run signal-cli without --ignore-attachments.", lasting=True
                )
            data = base64.b64decode(self._result(answer)["data"], validate=True)
        check_size(len(data), limit)
        into.write(data)

    def show_typing(self, chat: str) -> None:
        with self._web.reading():
            self._call("sendTyping", _address(chat))

    @staticmethod
    def size(text: str) -> int:
        return len(text.encode(errors="replace"))

    def _send_styled(self, plain: Mapping[str, object], styles: list[str], waiting: float) -> Any:
        """Sends with these styles, and once more without them if signal-cli refuses them."""
        if styles:
            try:
                return self._call("send", {**plain, "textStyle": styles}, waiting)
            except ConnectorError as failure:
                if not failure.lasting or "style" not in failure.cause.lower():
                    raise
        return self._call("send", plain, waiting)

    def _quoting(self, reference: str | None) -> dict[str, object]:
        """The fields that make a message a reply. A Note to Self is not quoted while the account is unknown."""
        if not reference:
            return {}
        named, _, timestamp = reference.rpartition(":")
        author = self._reader.account if named == SELF else named
        return {"quoteAuthor": author, "quoteTimestamp": int(timestamp)} if author else {}

    def _long_text(self, file: Attachment) -> str | None:
        content = io.BytesIO()
        try:
            self.download(file, content, _LONG_TEXT_LIMIT)
        except ConnectorError:
            return None
        return content.getvalue().decode(errors="replace")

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

    def _exchange(self, request: Mapping[str, object], waiting: float, reply_limit: int | None = None) -> Any:
        reply = self._web.call("POST", "/api/v1/rpc", request, waiting, reply_limit)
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


def _address(chat: str) -> dict[str, object]:
    return {"groupId": chat.removeprefix(GROUP)} if chat.startswith(GROUP) else {"recipient": [chat]}


def _text_styles(message: Outgoing) -> list[str]:
    styles = []
    for span in message.spans:
        offset, length = unit_range(message.text, span.start, span.end)
        if length:
            styles.append(f"{offset}:{length}:{_STYLES[span.style]}")
    return styles


def _data_uri(file: FileContent) -> str:
    """A path would not do, since signal-cli may run on another PC."""
    return f"data:{file.media_type};filename={quote(file.name, safe='')};base64,{base64.b64encode(file.data).decode()}"


ADAPTER = Signal
