"""Runs the icon's process on pystray's own macOS back end, with a stand-in for AppKit.

Each call on the status item is printed as ["appkit", NAME, whether it was on the main thread].
"""

import json
import os
import queue
import runpy
import sys
import threading
from unittest.mock import MagicMock

import PIL.Image  # noqa: F401  (pystray's back end takes it for granted)


def noted(name):
    def call(*_):
        on_main = threading.current_thread() is threading.main_thread()
        os.write(1, json.dumps(["appkit", name, on_main]).encode() + b"\n")

    return call


def run_loop():
    while True:
        main_queue.get()()


main_queue = queue.SimpleQueue()
appkit, tools = MagicMock(), MagicMock()
appkit.NSApplication.sharedApplication().run = run_loop
tools.AppHelper.callAfter = main_queue.put
bar = appkit.NSStatusBar.systemStatusBar()
bar.thickness.return_value = 22
item = bar.statusItemWithLength_()
item.setMenu_ = noted("setMenu_")
for method in ("setImage_", "setToolTip_", "setHidden_"):
    setattr(item.button(), method, noted(method))
foundation = MagicMock(NSObject=type("NSObject", (), {"alloc": MagicMock()}))
sys.modules.update(AppKit=appkit, Foundation=foundation, objc=MagicMock(), PyObjCTools=tools)
sys.modules["PyObjCTools.MachSignals"] = tools.MachSignals
os.environ["PYSTRAY_BACKEND"] = "darwin"
runpy.run_module("tray.icon", run_name="__main__")
