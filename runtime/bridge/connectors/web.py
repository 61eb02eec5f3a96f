"""JSON and files over HTTP, with every failure turned into a `ConnectorError` that holds no token."""

import json
import logging
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO
from urllib.parse import quote

import httpx2

from runtime.bridge.connectors.connector import WAIT_LIMIT, ConnectorError
from runtime.bridge.connectors.files import FileContent, check_size, transfer_seconds
from runtime.config.connectors import ConnectorOptions

REPLY_LIMIT = 16 * 2**20
SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
"""What taking apart JSON of an unexpected shape raises."""
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)

# At INFO it logs each URL, and Telegram's hold the token.
logging.getLogger("httpx2").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Reply:
    """A service's answer to one call."""

    status: int
    headers: Mapping[str, str]
    data: Any
    """None unless the body is JSON."""


@dataclass(frozen=True)
class Form:
    """The body of a call that uploads a file. A field that is no string is spelt as JSON."""

    fields: Mapping[str, object]
    file_field: str
    file: FileContent


class WebClient:
    """Calls one service at its `base_url`, and words the errors of its connector."""

    def __init__(self, options: ConnectorOptions, headers: Mapping[str, str] | None = None) -> None:
        self._options = options
        # A proxy from the environment could not reach this PC's own ports.
        try:
            self._client = httpx2.Client(headers=headers, trust_env=not options.is_local)
        except (ImportError, OSError, ValueError, httpx2.InvalidURL):  # their texts may hold a proxy's password
            remedy = "Check ALL_PROXY, HTTPS_PROXY, HTTP_PROXY, NO_PROXY and SSL_CERT_FILE."
            raise self.error("cannot use the environment's network settings", remedy, lasting=True) from None

    def call(
        self, method: str, path: str, body: object = None, waiting: float = 0, reply_limit: int | None = None
    ) -> Reply:
        """Returns a reply of any status. `waiting` is how long the service may hold it back, and can be infinite."""
        seconds = self._options.timeout_seconds + waiting
        if isinstance(body, Form):
            seconds += transfer_seconds(len(body.file.data))
        timeout = httpx2.Timeout(self._options.timeout_seconds, read=None) if math.isinf(waiting) else seconds
        deadline, content = time.monotonic() + seconds, bytearray()
        url = self._options.base_url + path
        with (
            self._wording_failures(seconds),
            self._client.stream(method, url, timeout=timeout, **_spelt(body)) as answer,
        ):
            for chunk in answer.iter_bytes():
                content += chunk
                if len(content) > (reply_limit or REPLY_LIMIT) or time.monotonic() > deadline:
                    raise self.error("sends a reply that does not end", unknown=True)
        data = None
        with suppress(ValueError, RecursionError):
            data = encodable(json.loads(content))
        return Reply(answer.status_code, answer.headers, data)

    def download(self, url: str, into: BinaryIO, limit: int) -> None:
        """Writes the file at `url`, up to `limit` bytes. No redirect is followed, and no error has the address."""
        seconds = self._options.timeout_seconds
        deadline, size = time.monotonic() + seconds + transfer_seconds(limit), 0
        # A compressed reply could grow far beyond the limit in one step.
        headers = {"Accept-Encoding": "identity"}
        with (
            self._wording_failures(seconds),
            self._client.stream("GET", url, headers=headers, timeout=seconds) as answer,
        ):
            if answer.status_code != 200:
                raise self.refusal_of_file(Reply(answer.status_code, answer.headers, None))
            for chunk in answer.iter_bytes():
                size += len(chunk)
                check_size(size, limit)
                if time.monotonic() > deadline:
                    raise self.error("sends a file too slowly")
                into.write(chunk)

    def refusal_of_file(self, reply: Reply, detail: object = None) -> ConnectorError:
        """As `refusal`, for a file that the service does not hand out. No setting is to blame for that."""
        failure = self.refusal(reply, detail)
        return ConnectorError(failure.cause, lasting=failure.lasting, retry_after=failure.retry_after)

    def refusal(self, reply: Reply, detail: object = None, retry_after: object = None) -> ConnectorError:
        """What a status other than success usually means."""
        words = f"answered {reply.status}" + (f": {str(detail).rstrip('.')}" if detail else "")
        if reply.status == 429:
            return self.error(words, retry_after=seconds_to_wait(retry_after or reply.headers.get("retry-after")) or 1)
        if reply.status >= 500 or reply.status == 408:
            return self.error(words, unknown=True)
        if reply.status == 413:
            return self.error(words, "Send a smaller file.", lasting=True)
        return self.error(words, "Check the token." if reply.status == 401 else "Check the settings.", lasting=True)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that takes a reply apart: a reply of the wrong shape leaves as a `ConnectorError`."""
        try:
            yield
        except SHAPE_ERRORS:
            raise self.error("sent a reply that makes no sense", "Check base_url.", unknown=True) from None

    def error(
        self, words: str, remedy: str = "", *, lasting: bool = False, unknown: bool = False, retry_after: float = 0
    ) -> ConnectorError:
        """An error that begins with the service's name, and holds no token."""
        if token := self._options.token:
            words = words.replace(token, "***").replace(quote(token, safe=":"), "***")
        return ConnectorError(
            f"{self._options.name} {words[:300]}.", remedy, lasting=lasting, unknown=unknown, retry_after=retry_after
        )

    @contextmanager
    def _wording_failures(self, seconds: float) -> Iterator[None]:
        try:
            yield
        except _NEVER_LEFT as error:
            raise self.error(f"cannot be reached: {error}", "Check the network and base_url.") from None
        except httpx2.TimeoutException:
            raise self.error(f"gave no answer within {seconds:.3g} s", unknown=True) from None
        except httpx2.HTTPError as error:
            raise self.error(f"broke off: {error}", unknown=True) from None
        except httpx2.InvalidURL:
            raise self.error("has an address that cannot be used", lasting=True) from None


def _spelt(body: object) -> dict[str, Any]:
    """The arguments with which httpx2 sends this body."""
    if not isinstance(body, Form):
        return {"json": encodable(body)}
    fields = encodable(body.fields)
    return {
        "data": {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()},
        "files": {body.file_field: (body.file.name, body.file.data, body.file.media_type)},
    }


def seconds_to_wait(value: object) -> float:
    """A service's number of seconds to wait, or 0 if it is none."""
    with suppress(ValueError):
        seconds = float(str(value))
        return min(max(seconds, 0.0), WAIT_LIMIT) if math.isfinite(seconds) else 0.0
    return 0.0


def encodable(data: object) -> Any:
    """The data without halves of surrogate pairs, which JSON and Python allow, and UTF-8 and SQLite do not."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
