"""The icon's process, and the only place that imports pystray. It ends when its standard input does."""

import html
import json
import os
import queue
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NoReturn

from runtime.system.errors import BachError
from runtime.system.text import first_of
from statemachines.tray import Trigger
from tray.desktop import has_tray_host, open_file
from tray.pictures import picture
from tray.timeline import LiveTimeline
from tray.view_model import IconStyle, View
from tray.xorg import mend_xorg

NOTICE_SECONDS = 6
"""Windows takes a notification away with its icon, so the icon outstays the tray for this long."""
LAST_SECONDS = NOTICE_SECONDS + 2
"""So long after the tray, the icon ends even if a desktop library hangs."""
HOST_SECONDS = 3
"""At log-in the panel may start after the tray."""
LIST_LIMIT = 20

_HOW_TO_GET_MENUS = (
    "Install GTK and PyGObject (on Debian: apt install gir1.2-ayatanaappindicator3-0.1 libgirepository1.0-dev "
    'libcairo2-dev, then in bach\'s clone: pipx install --force ".[gtk]")'
)


def _tell(kind: Literal["click", "trouble"], text: str) -> None:
    """Writes a line for `Display` in the supervisor."""
    with suppress(OSError):
        os.write(1, json.dumps([kind, text]).encode() + b"\n")


def _cut(text: str, length: int) -> str:
    """Shortens a text to a limit of Windows, which counts in UTF-16."""
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * length else units[: 2 * (length - 3)].decode("utf-16-le", "ignore") + "..."


def _listen(lines: queue.SimpleQueue[bytes]) -> NoReturn:
    """Queues the supervisor's lines. It calls no desktop library, so it always sees the supervisor go."""
    for line in sys.stdin.buffer:
        lines.put(line)
    lines.put(b"")
    time.sleep(LAST_SECONDS)
    _end()


class Icon:
    """Shows the views and notices that arrive as `lines` from the supervisor, and tells it of clicks."""

    def __init__(self, pystray: Any, lines: queue.SimpleQueue[bytes]) -> None:
        self._lines = lines
        self._pystray = pystray
        self._backend: str = pystray.Icon.__module__.rpartition("._")[2]
        self._icon = pystray.Icon("bach", picture(IconStyle.WAITING), "bach")
        self._look = IconStyle.WAITING
        self._ready = threading.Event()
        self._timeline = LiveTimeline()
        self._opening: threading.Thread | None = None

    def run(self) -> None:
        threading.Thread(target=self._show_messages, daemon=True).start()
        if self._backend == "xorg":
            mend_xorg(self._icon)
        self._icon.run(self._appear)

    def _appear(self, _: object) -> None:
        self._change(self._become_visible)
        time.sleep(HOST_SECONDS)
        if not has_tray_host(self._backend):
            remedy = "Install a panel that does, such as trayer, or GNOME's AppIndicator extension."
            _tell("trouble", f"Nothing on this desktop shows tray icons. {remedy}")
        elif not self._icon.HAS_MENU:
            _tell("trouble", f"The icon has no menu with pystray's {self._backend} back end. {_HOW_TO_GET_MENUS}.")

    def _become_visible(self) -> None:
        self._icon.visible = True
        self._ready.set()

    def _change(self, change: Callable[[], None]) -> None:
        """Makes a change to the icon. macOS allows that on the main thread only, and pystray does not see to it."""

        def attempt() -> None:
            try:
                change()
            except Exception as error:
                _fail(error)

        if self._backend == "darwin":
            from PyObjCTools import AppHelper

            AppHelper.callAfter(attempt)
        else:
            attempt()

    def _show_messages(self) -> NoReturn:
        noticed_at = -float(NOTICE_SECONDS)
        try:
            while line := self._lines.get():
                self._ready.wait()
                message = json.loads(line)
                if "view" in message:
                    self._change(partial(self._show, View(**message["view"])))
                elif self._icon.HAS_NOTIFICATION:
                    self._notify(*message["notice"])
                    noticed_at = time.monotonic()
            time.sleep(max(0, noticed_at + NOTICE_SECONDS - time.monotonic()))
            if sys.platform == "win32":
                self._icon.visible = False  # or it would linger until the mouse passes over it
        except Exception as error:
            _fail(error)
        _end()

    def _notify(self, title: str, text: str) -> None:
        markup = self._backend in ("gtk", "appindicator")
        self._icon.notify(html.escape(_cut(text, 255), quote=False) if markup else _cut(text, 255), title)

    def _show(self, view: View) -> None:
        if view.look != self._look:
            self._look = view.look
            self._icon.icon = picture(view.look)
        tooltip = _cut(f"bach - {view.torch} - {view.state}", 127)
        self._icon.title = (
            tooltip.encode("latin-1", "replace").decode("latin-1") if self._backend == "xorg" else tooltip
        )
        if self._backend == "gtk":  # where pystray's title is not the tooltip
            from gi.repository import GLib

            GLib.idle_add(self._icon._status_icon.set_tooltip_text, tooltip)
        self._icon.menu = self._menu(view)

    def _menu(self, view: View) -> Any:
        menu, item = self._pystray.Menu, self._pystray.MenuItem

        def label(text: str) -> Any:
            text = _cut(text, 90)
            return item(text.replace("&", "&&") if self._backend == "win32" else text, None, enabled=False)

        def listing(title: str, lines: list[str]) -> Any:
            shown = first_of(lines, LIST_LIMIT)
            return item(f"{title}: {len(lines)}", menu(*map(label, shown)) if lines else None, enabled=bool(lines))

        def click(trigger: Trigger) -> Callable[[], None]:
            return lambda: _tell("click", trigger)

        def action(text: str, trigger: Trigger) -> Any:
            return item(text, click(trigger), enabled=trigger in view.triggers)

        if Trigger.RESUME_ASKED in view.triggers:
            pause_or_resume = action("Resume", Trigger.RESUME_ASKED)
        else:
            pause_or_resume = action("Pause", Trigger.PAUSE_ASKED)
        return menu(
            label(view.state),
            label(view.torch),
            listing("Partners online", view.partners),
            listing("Locks held", view.locks),
            menu.SEPARATOR,
            action("Take the torch", Trigger.TORCH_ASKED),
            pause_or_resume,
            item("Open timeline", lambda: self._start_timeline(view.timeline)),
            item("Open log", lambda: self._open("log", view.log)),
            item("Quit", click(Trigger.STOP_ASKED)),
        )

    def _open(self, what: str, path: str) -> None:
        try:
            open_file(path)
        except OSError:
            self._notify(f"No program opens the {what}", f"It is {path}")

    def _start_timeline(self, path: str) -> None:
        """While the server starts, the menu goes on working, and further clicks on this item do nothing."""
        if not (self._opening and self._opening.is_alive()):
            self._opening = threading.Thread(target=self._open_timeline, args=(path,), daemon=True)
            self._opening.start()

    def _open_timeline(self, path: str) -> None:
        try:
            self._timeline.write_link(path)
        except BachError as error:
            self._notify("No timeline", error.cause)
        else:
            self._open("timeline", path)


def _fail(error: Exception) -> NoReturn:
    _tell("trouble", f"The icon has failed: {error!r}.")
    _end()


def _end() -> NoReturn:
    """Ends the process at once: after a failed start, pystray leaves a thread that a plain exit would wait for."""
    shutil.rmtree(_SCRATCH, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    _SCRATCH = tempfile.tempdir = tempfile.mkdtemp(prefix="bach-icon-")  # pystray keeps its pictures in files
    _LINES = queue.SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(_LINES,), daemon=True).start()
    try:
        import pystray

        Icon(pystray, _LINES).run()
    except Exception as error:  # without a display, the import raises an error of Xlib's own
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            _tell(
                "trouble", "There is no display, so there is no icon. Start the tray on a desktop, or pass --headless."
            )
        else:
            remedy = f"{_HOW_TO_GET_MENUS}, and a session D-Bus" if sys.platform == "linux" else "Install pystray again"
            _tell(
                "trouble",
                f"The icon cannot be shown: {str(error) or type(error).__name__}. {remedy}; or pass --headless.",
            )
    _end()
