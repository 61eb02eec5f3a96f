"""A real Linux desktop: an X server, a session bus, a panel and a notification daemon."""

import importlib.util
import shutil
import time

from tests.world import needs, until

PROGRAMS = ("Xvfb", "trayer", "xdotool", "dbus-daemon", "dunst", "dunstctl")
ITEM_HEIGHT = 25
ITEMS_FROM_THE_BOTTOM = ["Quit", "Open log", "Open timeline", "Pause", "Take the torch"]


class Desktop:
    def __init__(self, world, panel=True):
        needs(
            all(map(shutil.which, PROGRAMS)) and importlib.util.find_spec("gi"), f"{', '.join(PROGRAMS)} and PyGObject"
        )
        self.world = world
        screen = world.spawn(["Xvfb", "-displayfd", "1", "-screen", "0", "720x340x24", "-nolisten", "tcp", "-noreset"])
        self.env = {"DISPLAY": f":{screen.stdout.readline().strip()}", "NO_AT_BRIDGE": "1"}
        self.screen = screen
        bus = world.spawn(["dbus-daemon", "--session", "--nofork", "--print-address"], **self.env)
        self.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        if panel:
            size = ["--widthtype", "pixel", "--width", "720", "--height", "32"]
            world.spawn(["trayer", "--edge", "top", "--align", "left", *size], **self.env)
            world.spawn(["dunst"], **self.env)
            until(lambda: self.run("xdotool", "search", "--onlyvisible", "--class", "trayer"))

    def run(self, *command):
        return self.world.run(command, **self.env).out

    def screenshot(self):
        from PIL import ImageGrab

        return ImageGrab.grab(xdisplay=self.env["DISPLAY"])

    def until_icon_has(self, colour):
        def shown():
            colours = self.screenshot().crop((0, 0, 40, 32)).getcolors(40 * 32)
            return (
                sum(count for count, each in colours if max(abs(a - b) for a, b in zip(each, colour, strict=True)) < 12)
                > 60
            )

        until(shown)

    def open_menu(self):
        """Returns the y of the menu's lower edge."""

        def lower_edge():
            self.run("xdotool", "key", "Escape", "mousemove", "16", "16", "click", "3")
            time.sleep(0.6)  # GTK ignores a click that comes right after the menu has opened
            for window in self.run("xdotool", "search", "--onlyvisible", "--class", "icon").split():
                geometry = dict(
                    line.split("=") for line in self.run("xdotool", "getwindowgeometry", "--shell", window).split()
                )
                if int(geometry.get("HEIGHT", 0)) > 4 * ITEM_HEIGHT:
                    return int(geometry["Y"]) + int(geometry["HEIGHT"])
            return None

        return until(lower_edge)

    def click(self, item):
        y = self.open_menu() - 4 - ITEM_HEIGHT * ITEMS_FROM_THE_BOTTOM.index(item) - ITEM_HEIGHT // 2
        self.run("xdotool", "mousemove", "60", str(y), "sleep", "0.3", "click", "1")

    def notifications(self):
        self.run("dunstctl", "close-all")
        return self.run("dunstctl", "history")
