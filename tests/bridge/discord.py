"""A stand-in for Discord's REST API that keeps its documented rules."""

import re
import time
from datetime import UTC, datetime
from email.utils import formatdate
from urllib.parse import parse_qsl

from tests.bridge.service import Service

TOKEN = "NzAwMg.s3cret.DISCORD-token"
BOT, ME, STRANGER = "7002", "222", "888"
DIRECT, CHANNEL = "3001", "3002"
"""The channel between the bot and ME, and one in a server."""
_PURPOSES = {("GET", "messages"): "poll", ("POST", "messages"): "send", ("POST", "typing"): "typing"}
_FIELDS = {"content", "nonce", "enforce_nonce", "allowed_mentions", "flags", "message_reference"}
_NONCE_SECONDS = 180


def refusal(status, message, code=0):
    return status, {"message": message, "code": code}


class Discord(Service):
    """A stranger writes in the same channel, and `age` shifts only the timestamp, so that the bridge sees both."""

    name = "discord"

    def __init__(self):
        super().__init__()
        self.channels = {DIRECT: [], CHANNEL: []}
        self.requests_to_send = []
        self.ahead = 0
        """Seconds by which this service's clock is ahead of the PC's."""
        self.late = set()
        """Ids of messages that cannot be read yet."""
        self.forbidden = set()
        self.has_content_intent = True
        self.may_read_history = True
        self.bucket = (1000, 1)
        """So many calls in so many seconds, for each route and channel."""
        self.limit_is_global = False
        self._windows = {}
        self._silent_until = {}
        self._nonces = {}
        self._last_id = 0

    def section(self, **more):
        base_url = f"{self.url}/api/v10"
        return {"token": TOKEN, "allow": [ME], "notify": ME, "base_url": base_url, "poll_seconds": 0.05, **more}

    def now(self):
        return time.time() + self.ahead

    def say(self, text, stranger=False, age=0, chat=DIRECT, **more):
        """Returns the message's id."""
        with self.changed:
            self._last_id = max(self._last_id + 1, int((self.now() - 1420070400) * 1000) << 22)
            message = {
                "id": str(self._last_id),
                "type": 0,
                "channel_id": chat,
                "author": {"id": STRANGER if stranger else ME, "username": "test"},
                "content": text or "",
                "attachments": [{"id": "1", "filename": "x.png"}] if text is None else [],
                "mentions": [],
                "timestamp": datetime.fromtimestamp(self.now() - age, UTC).isoformat(),
            }
            self.channels[chat].append(message | more)
            return message["id"]

    def purpose(self, request):
        return _PURPOSES.get((request.method, request.path.partition("?")[0].rpartition("/")[2]), "other")

    def too_many(self, seconds):
        body = {"message": "You are being rate limited.", "retry_after": float(seconds), "global": self.limit_is_global}
        return 429, body, {"Retry-After": int(seconds) + 1}

    def serve(self, request, port):
        answer = super().serve(request, port)
        if answer and answer[0] == 429:
            # A wait binds the client that was told of it, and a new process cannot know.
            scope = None if self.limit_is_global else _route(request)
            self._silent_until[port, scope] = time.monotonic() + answer[1]["retry_after"]
        elif any(time.monotonic() < self._silent_until.get((port, scope), 0) for scope in (None, _route(request))):
            self.broken_rules.append("a call before retry_after had passed")
        return answer

    def answer(self, request):
        if not re.fullmatch(r"DiscordBot \(\S+, \S+\).*", request.headers.get("User-Agent", "")):
            self.broken_rules.append("a User-Agent of the wrong form")
            return 403, b"blocked"
        if request.headers.get("Authorization") != f"Bot {TOKEN}":
            return refusal(401, "401: Unauthorized")
        with self.changed:
            calls, seconds = self.bucket
            used, ends = self._windows.get(_route(request), (0, 0))
            if (now := time.monotonic()) >= ends:
                used, ends = 0, now + seconds
            if used >= calls:
                self.broken_rules.append("a call on an empty bucket")
                return self.too_many(ends - now)
            self._windows[_route(request)] = used + 1, ends
            headers = {
                "Date": formatdate(self.now(), usegmt=True),
                "X-RateLimit-Bucket": f"{request.method}-{self.purpose(request)}",
                "X-RateLimit-Remaining": calls - used - 1,
                "X-RateLimit-Reset-After": f"{ends - now + 0.001:.3f}",
            }
            return *self._dispatch(request), headers

    def _dispatch(self, request):
        path, _, query = request.path.partition("?")
        match request.method, path.removeprefix("/api/v10/").split("/"):
            case "GET", ["users", "@me"]:
                return 200, {"id": BOT, "username": "test_bot", "bot": True}
            case "POST", ["users", "@me", "channels"]:
                known = request.body["recipient_id"] == ME
                return (200, {"id": DIRECT, "type": 1}) if known else refusal(400, "Invalid Recipient(s)", 50033)
            case _, ["channels", channel, *_] if channel not in self.channels:
                return refusal(404, "Unknown Channel", 10003)
            case _, ["channels", channel, *_] if channel in self.forbidden:
                return refusal(403, "Missing Access", 50001)
            case "GET", ["channels", channel]:
                ids = [message["id"] for message in self.channels[channel]]
                return 200, {"id": channel, "last_message_id": ids[-1] if ids else None}
            case "GET", ["channels", channel, "messages"]:
                return self._read(channel, **{name: int(value) for name, value in parse_qsl(query)})
            case "POST", ["channels", channel, "messages"]:
                return self._create(channel, request.body)
            case "POST", ["channels", _, "typing"]:
                return 204, b""
        return refusal(404, "404: Not Found")

    def _read(self, channel, limit=50, after=None):
        if not 1 <= limit <= 100:
            self.broken_rules.append("a page size out of range")
            return refusal(400, "Invalid Form Body", 50035)
        if channel != DIRECT and not self.may_read_history:
            return 200, []
        messages = [message for message in self.channels[channel] if message["id"] not in self.late]
        page = messages[-limit:] if after is None else [each for each in messages if int(each["id"]) > after][:limit]
        if channel != DIRECT and not self.has_content_intent:
            page = [each if each["mentions"] else each | {"content": "", "attachments": []} for each in page]
        return 200, page[::-1]

    def _create(self, channel, asked):
        text, nonce = asked["content"], asked.get("nonce", "")
        if asked.keys() - _FIELDS or not text.strip() or len(text.encode("utf-16-le")) > 2 * 2000 or len(nonce) > 25:
            self.broken_rules.append("an unknown field, a long nonce, or a text that is empty or too long")
            return refusal(400, "Invalid Form Body", 50035)
        if asked.get("allowed_mentions") != {"parse": []}:
            self.broken_rules.append("a message that can ping")
        quoted = asked.get("message_reference")
        ids = (message["id"] for message in self.channels[channel])
        if quoted and quoted.get("fail_if_not_exists", True) and quoted["message_id"] not in ids:
            return refusal(400, "Invalid Form Body", 50035)
        earlier, forgotten_at = self._nonces.get(nonce, (None, 0))
        if asked.get("enforce_nonce") and self.now() < forgotten_at:
            return 200, earlier
        self.say(text, chat=channel, author={"id": BOT, "username": "test_bot", "bot": True}, type=19 if quoted else 0)
        self._nonces[nonce] = self.channels[channel][-1], self.now() + _NONCE_SECONDS
        self.requests_to_send.append({"channel": channel, **asked})
        self.sent.append(text)
        self.changed.notify_all()
        return 200, self.channels[channel][-1]


def _route(request):
    return request.method, request.path.partition("?")[0]
