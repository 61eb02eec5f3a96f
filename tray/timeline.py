"""The menu's live timeline. Its server is a child of the icon, started at the first click, and ends with the icon."""

import html
import json
import subprocess
from contextlib import suppress

from runtime.system.atomic_files import put
from runtime.system.errors import BachError, explaining
from tray.spawning import spawn_module


class LiveTimeline:
    """Keeps the server of the live page running."""

    def __init__(self) -> None:
        self._server: subprocess.Popen[bytes] | None = None
        self._url = ""

    def write_link(self, path: str) -> None:
        """Writes a private page that leads to the live one. On a browser's command line, others would see the token."""
        if self._server is None or self._server.poll() is not None:
            self._start()
        url = html.escape(self._url)
        link = (
            f'<!doctype html>\n<meta http-equiv="refresh" content="0;url={url}">\n<a href="{url}">bach timeline</a>\n'
        )
        with explaining(f"write {path}"):
            put(path, link.encode(), like=0o600)

    def _start(self) -> None:
        with explaining("start the timeline's server"):
            server = spawn_module(["tray.timeline_server"], {}, pipes=subprocess.PIPE)
        answer = {"trouble": "The timeline's server has ended at once. To see why, run: bach timeline --live"}
        with suppress(ValueError):
            answer = json.loads(server.stdout.readline() if server.stdout else b"")
        if "trouble" in answer:
            server.communicate()
            raise BachError(answer["trouble"])
        self._server, self._url = server, answer["url"]
