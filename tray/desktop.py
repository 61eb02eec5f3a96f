"""What differs between desktops: opening a file, and whether anything would show an icon."""

import os
import subprocess
import sys
from contextlib import closing


def open_file(path: str) -> None:
    if sys.platform == "win32":
        os.startfile(path)
    else:
        opener = "open" if sys.platform == "darwin" else "xdg-open"
        subprocess.Popen([opener, path], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True)


def has_tray_host(backend: str) -> bool:
    """Whether a panel would show the icon. On Linux an icon with nowhere to appear fails silently."""
    if backend == "appindicator" and _has_status_notifier():
        return True
    if backend not in ("appindicator", "gtk", "xorg"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    from Xlib.display import Display

    with closing(Display()) as display:
        return bool(
            display.get_selection_owner(display.intern_atom(f"_NET_SYSTEM_TRAY_S{display.get_default_screen()}"))
        )


def _has_status_notifier() -> bool:
    from gi.repository import Gio

    flags = Gio.DBusProxyFlags.DO_NOT_AUTO_START | Gio.DBusProxyFlags.DO_NOT_LOAD_PROPERTIES
    name = "org.kde.StatusNotifierWatcher"
    watcher = Gio.DBusProxy.new_for_bus_sync(Gio.BusType.SESSION, flags, None, name, "/StatusNotifierWatcher", name)
    return watcher.get_name_owner() is not None
