"""Headless Chromium under its own driver, both found on the PATH. It downloads nothing and reaches only loopback."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from tests.world import needs_linux

ZONE = "Asia/Tokyo"
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-dev-shm-usage"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
)
one_browser = pytest.mark.xdist_group("browser")


class Keys:
    """WebDriver's codes. With them here, the tests are collected where Selenium is not installed."""

    ENTER, SHIFT, ESCAPE = "\ue007\ue008\ue00c"
    END, HOME, LEFT, UP, RIGHT, DOWN = "\ue010\ue011\ue012\ue013\ue014\ue015"


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, page, size=(1440, 900), scheme="light", fragment=""):
        """A file, or an address on loopback."""
        self.driver.get("about:blank")
        for kind in ("browser", "performance"):
            self.driver.get_log(kind)
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.get((page if isinstance(page, str) else page.as_uri()) + fragment)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def mouse(self, kind, x, y, **more):
        event = {"type": f"mouse{kind}", "x": x, "y": y, "button": "left", "clickCount": 1}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event | more)

    def drag(self, start, end):
        """A click, if both points are the same."""
        self.mouse("Pressed", *start)
        self.mouse("Moved", *end, buttons=1)
        self.mouse("Released", *end)

    def tap(self, x, y):
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def is_on_screen(self, selector):
        """Without any scrolling, and with nothing in front of it."""
        script = """const found = document.querySelector(arguments[0]), box = found.getBoundingClientRect();
            return found.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2))"""
        return self.run(script, selector)

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        messages = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        sent = (message for message in messages if message["method"] == "Network.requestWillBeSent")
        return [url for message in sent if not (url := message["params"]["request"]["url"]).startswith("data:")]


@contextmanager
def chromium(folder):
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    needs_linux(program and driver_program, "chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (*FLAGS, f"--user-data-dir={folder / 'profile'}"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Its temp folder holds a socket, whose path must be short.
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TZ": ZONE}
    with webdriver.Chrome(options, webdriver.ChromeService(driver_program, env=environment)) as driver:
        yield Browser(driver)
