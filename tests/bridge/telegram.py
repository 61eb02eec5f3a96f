"""A stand-in for Telegram's Bot API that keeps its documented rules."""

import itertools
import time

from tests.bridge.service import Service

TOKEN = "7001:s3cret-TELEGRAM_token"
ME, STRANGER = 111, 999
_PURPOSES = {"getUpdates": "poll", "sendMessage": "send", "sendChatAction": "typing"}


def refusal(code, description, **parameters):
    return code, {"ok": False, "error_code": code, "description": description, "parameters": parameters}


class Telegram(Service):
    name = "telegram"

    def __init__(self):
        super().__init__()
        self.updates = []
        """Those not yet confirmed."""
        self.update_ids = itertools.count(5000)
        self.requests_to_send = []
        self.webhook = ""
        self.upgraded = {}
        self._message_ids = itertools.count(1)
        self._waiting_poll = None
        self._silent_until = 0

    def section(self, **more):
        return {"token": TOKEN, "allow": [ME], "base_url": self.url, "poll_seconds": 1, **more}

    def say(self, text, stranger=False, age=0, chat=None):
        sender = STRANGER if stranger else ME
        message = {
            "message_id": next(self._message_ids),
            "from": {"id": sender, "is_bot": False, "first_name": "Test"},
            "chat": {"id": chat or sender, "type": "group" if chat else "private"},
            "date": int(time.time() - age),
        }
        self.update(message=message | ({"photo": [{"file_id": "x"}]} if text is None else {"text": text}))

    def update(self, **content):
        with self.changed:
            self.updates.append({"update_id": next(self.update_ids), **content})
            self.changed.notify_all()

    def purpose(self, request):
        return _PURPOSES.get(request.path.rpartition("/")[2], "other")

    def too_many(self, seconds):
        self._silent_until = time.monotonic() + seconds
        return refusal(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)

    def answer(self, request):
        bot, _, method = request.path.rpartition("/")
        if bot != f"/bot{TOKEN}":
            return refusal(401, "Unauthorized") if ":" in bot else refusal(404, "Not Found")
        with self.changed:
            result = getattr(self, f"_{method}")(**request.body)
        return result if isinstance(result, tuple) else (200, {"ok": True, "result": result})

    def _getMe(self):
        return {"id": 7001, "is_bot": True, "username": "test_bot"}

    def _getWebhookInfo(self):
        return {"url": self.webhook}

    def _getUpdates(self, allowed_updates, offset=0, limit=100, timeout=0):
        if self.webhook:
            return refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        if offset < 0 or not 1 <= limit <= 100 or "message" not in allowed_updates:
            self.broken_rules.append("a poll that loses updates")
        if self.updates and offset <= self.updates[-1]["update_id"] + 11:  # one far past the end is ignored
            self.updates = [update for update in self.updates if update["update_id"] >= offset]
        if not self.updates and timeout:
            me = self._waiting_poll = object()
            self.changed.notify_all()
            self.changed.wait_for(lambda: self.updates or self._waiting_poll is not me, min(timeout, 50))
            if self._waiting_poll is not me:
                return refusal(409, "Conflict: terminated by other getUpdates request")
        return self.updates[:limit]

    def _sendMessage(self, chat_id, text, **more):
        if time.monotonic() < self._silent_until:
            self.broken_rules.append("a send before retry_after had passed")
            return self.too_many(1)
        if chat_id in self.upgraded:
            return refusal(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=self.upgraded[chat_id])
        if chat_id > 0 and chat_id not in (ME, STRANGER):
            return refusal(400, "Bad Request: chat not found")
        if "parse_mode" in more or not text.strip() or len(text.encode("utf-16-le")) > 2 * 4096:
            self.broken_rules.append("markup, or a text that is empty or too long")
            return refusal(400, "Bad Request")
        self.requests_to_send.append({"chat_id": chat_id, "text": text, **more})
        self.sent.append(text)
        self.changed.notify_all()
        return {"message_id": next(self._message_ids)}

    def _sendChatAction(self, chat_id, action):
        return action == "typing"
