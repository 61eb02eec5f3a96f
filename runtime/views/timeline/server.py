"""Serves the timeline live: the page, and the JSON that it asks for a few times a second. It changes nothing.

The server remembers nothing between two requests. The page says how far it has got, so a restart loses nothing.
"""

import hashlib
import json
import secrets
import sys
from collections.abc import Callable, Mapping
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from runtime.config.settings import Settings
from runtime.eventlog.reader import Filter
from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.views.timeline.address import LOOPBACK, Listener
from runtime.views.timeline.changes import newest_changes
from runtime.views.timeline.contents import (
    Cursor,
    contents_after,
    contents_of_database,
    has_history,
    opened_for_reading,
)
from runtime.views.timeline.diffs import Diff, diff_of
from runtime.views.timeline.now import agents_and_locks, conflicts_and_torch
from runtime.views.timeline.page_data import milliseconds, page_data
from runtime.views.timeline.window import LIMIT
from runtime.views.timeline.writing import page_with
from runtime.workspace.workspace import Workspace

Query = Mapping[str, str]

NEWEST = 2000
"""How many events, changes and messages a page gets at once, before all the others."""
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = "This address lacks the right token. Open the one that bach timeline --live prints.\n"


class _BadQuery(Exception):
    """The page never sends such a request."""


class LivePage:
    """Answers the requests of the live page. Each opens the databases anew, so it sees one that was replaced."""

    def __init__(self, settings: Settings, request: Request, token: str) -> None:
        self._settings = settings
        self._request = request
        self._token = token.encode()
        self._page = page_with(None)
        self._build = hashlib.sha256(self._page).hexdigest()[:12]
        """Tells an open page that bach has been upgraded under it."""

    def application(self) -> Starlette:
        routes = [
            self._route("/", lambda _: _response(self._page, "text/html")),
            self._route("/news", self._as_json(self._news)),
            self._route("/outlook", self._as_json(self._outlook)),
            self._route("/diff", self._as_json(self._diff)),
        ]
        # A foreign site can have its own name resolve to loopback, but a browser then sends that name as the host.
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
        return Starlette(routes=routes, middleware=[hosts])

    def _route(self, path: str, answer: Callable[[Query], Response]) -> Route:
        """For GET alone, and only with the token. Starlette runs each request on a thread of its own."""

        def endpoint(http: HttpRequest) -> Response:
            if not secrets.compare_digest(http.query_params.get("token", "").encode(errors="replace"), self._token):
                return _response(_NO_TOKEN, "text/plain", 403)
            return answer(http.query_params)

        return Route(path, endpoint, methods=["GET"])

    def _as_json(self, read: Callable[[Workspace, Query], dict[str, Any]]) -> Callable[[Query], Response]:
        def answer(query: Query) -> Response:
            try:
                with opened_for_reading(self._settings) as workspace:
                    return _response(json.dumps(read(workspace, query), separators=(",", ":")), "application/json")
            except _BadQuery as error:
                return _response(f"{error}\n", "text/plain", 400)
            except BachError as error:
                return _response(f"{error.cause} {error.remedy}\n", "text/plain", 503)
            except Exception as error:  # the page shows it; on the terminal it would come again with every request
                if sys.flags.dev_mode:
                    raise
                return _response(f"bach failed: {error!r}. PYTHONDEVMODE=1 prints a traceback.\n", "text/plain", 500)

        return answer

    def _news(self, workspace: Workspace, query: Query) -> dict[str, Any]:
        """All that has happened after the page's cursor, and how things stand."""
        contents = contents_after(workspace, self._request, _cursor_in(query["cursor"])) if "cursor" in query else None
        limit = NEWEST if "newest" in query else LIMIT
        contents = contents or contents_of_database(workspace, self._request, Filter(), with_texts=True, limit=limit)
        is_only_the_newest = limit == NEWEST and contents.is_cut
        if is_only_the_newest:
            contents.omissions = ["What is older is still being fetched."]
        elif contents.is_cut:
            contents.omissions.append("Only a written page reaches further back: bach timeline --until TIME")
        return {
            **page_data(contents, lambda done, total: None),
            "isOnlyTheNewest": is_only_the_newest,
            "cursor": ".".join(map(str, contents.cursor)),
            "now": agents_and_locks(workspace, self._request, contents.unnoticed),
            "time": milliseconds(workspace.clock.now()),
            "build": self._build,
        }

    def _outlook(self, workspace: Workspace, query: Query) -> dict[str, Any]:
        return conflicts_and_torch(workspace, self._request)

    def _diff(self, workspace: Workspace, query: Query) -> dict[str, Any]:
        number = _id_in(query.get("change", ""))
        found = newest_changes(workspace.history, Filter(), number - 1, number, 1) if has_history(workspace) else []
        diff = diff_of(workspace.history, found[0]) if found else Diff([], note="This change has left the history.")
        return diff._asdict()


def serve(settings: Settings, request: Request, listener: Listener) -> None:
    """Answers on the listener's socket until Ctrl-C. Requests are not logged, since each holds the token."""
    assert listener.socket
    application = LivePage(settings, request, listener.address.token).application()
    config = uvicorn.Config(
        application,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run(sockets=[listener.socket])


def _response(content: str | bytes, media_type: str, status: int = 200) -> Response:
    return Response(content, status, _HEADERS, media_type)


def _cursor_in(text: str) -> Cursor:
    parts = text.split(".", 3)
    if len(parts) != len(Cursor._fields):
        raise _BadQuery("That is not a cursor.")
    return Cursor(_id_in(parts[0]), _id_in(parts[1]), _id_in(parts[2]), parts[3])


def _id_in(text: str) -> int:
    if not (text.isascii() and text.isdecimal()) or len(text) > 18:
        raise _BadQuery("That is not an id.")
    return int(text)
