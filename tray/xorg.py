"""Works around three races in pystray's xorg back end, which a busy PC loses."""

import threading
from typing import Any


class _Connections(threading.local):
    """Stands in for a connection to the X server. The thread that makes it uses `main`, and any other its own."""

    def __init__(self, main: Any, owner: threading.Thread) -> None:
        self._own = main if threading.current_thread() is owner else type(main)()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)


def mend_xorg(icon: Any) -> None:
    """Changes this one icon, and not pystray. Call it in the thread that will run the icon."""
    # pystray starts the set-up thread before it notes this one, which the set-up needs.
    icon._thread = threading.current_thread()
    # It asks to be docked again for each picture, after which a panel may show nothing.
    dock = icon._dock_window
    icon._dock_window = lambda: icon._systray_manager or dock()
    # Xlib can leave a thread waiting for ever for a reply if another flushes the same connection.
    icon._display = _Connections(icon._display, icon._thread)
