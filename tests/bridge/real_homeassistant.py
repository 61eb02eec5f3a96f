"""Home Assistant Core, as .ci/homeassistant installs it.

It listens on every address, so it runs in a network namespace with only loopback. A Unix socket leads out of it.
"""

import itertools
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from tests.bridge.homeassistant import SERVICE, replies
from tests.torch.postgres import Relay
from tests.world import ROOT, needs_linux, until

INSTALLED = Path(os.environ.get("HOMEASSISTANT_DIR") or ROOT / ".venv" / "homeassistant").absolute()
one_core = pytest.mark.xdist_group("homeassistant")
"""For every test that uses it, so that only one worker starts it."""

# The defaults would load the front end, analytics and much else. Core ends with the test run that feeds its stdin.
_LAUNCHER = """
import os, sys, threading
from homeassistant import __main__, bootstrap
for name in ("DEFAULT_INTEGRATIONS", "DEFAULT_INTEGRATIONS_RECOVERY_MODE", "CRITICAL_INTEGRATIONS"):
    getattr(bootstrap, name).clear()
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
sys.exit(__main__.main())
"""
_INTEGRATION = """
import asyncio, json
from contextlib import suppress
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from homeassistant.components.notify import DATA_COMPONENT, NotifyEntity
from homeassistant.helpers import service
from homeassistant.helpers.start import async_at_started

# To list its services, Core would import voice and camera components, whose libraries are not installed.
DOMAINS = ("notify", "todo")
service._base_components = lambda: {name: import_module(f"homeassistant.components.{name}") for name in DOMAINS}

def show(hass, message):
    with open(hass.config.path("notified"), "a") as file:
        print(json.dumps(message), file=file)

class Device(NotifyEntity):
    def __init__(self, name, available):
        self._attr_name, self._attr_available = name, available

    def send_message(self, message, title=None):
        show(self.hass, message)

async def carry(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()

async def relay(reader, writer):
    core_reader, core_writer = await asyncio.open_connection("127.0.0.1", 8123)
    await asyncio.gather(carry(reader, core_writer), carry(core_reader, writer))

async def token(hass, group):
    user = await hass.auth.async_create_user(group, group_ids=[group])
    grant = await hass.auth.async_create_refresh_token(
        user, client_name="tests", token_type="long_lived_access_token", access_token_expiration=timedelta(days=1)
    )
    return hass.auth.async_create_access_token(grant)

async def async_setup(hass, config):
    async def open_up(_):
        await hass.data[DATA_COMPONENT].async_add_entities([Device("tablet", True), Device("unplugged", False)])
        hass.data["phone"] = await asyncio.start_unix_server(relay, hass.config.path("socket"))
        tokens = [await token(hass, group) for group in ("system-admin", "system-users")]
        await hass.async_add_executor_job(Path(hass.config.path("tokens")).write_text, " ".join(tokens) + "\\n")

    async_at_started(hass, open_up)
    return True
"""
_NOTIFY_SERVICE = """
from homeassistant.components.notify import BaseNotificationService
from . import show

class Phone(BaseNotificationService):
    def send_message(self, message, **more):
        show(self.hass, message)

def get_service(hass, config, discovery_info=None):
    return Phone()
"""
_FILES = {
    "configuration.yaml": "http:\napi:\nauth:\nconfig:\nphone:\nnotify:\n  - {platform: phone, name: phone}\n",
    "custom_components/phone/manifest.json": json.dumps(
        {"domain": "phone", "name": "Phone", "version": "1.0.0", "dependencies": ["notify"]}
    ),
    "custom_components/phone/__init__.py": _INTEGRATION,
    "custom_components/phone/notify.py": _NOTIFY_SERVICE,
    "notified": "",
    "tokens": "",
}


class _SocketRelay(Relay):
    def _accept(self, path):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                ends[1].connect(path)
                for source, sink in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=(source, sink), daemon=True).start()


class Core:
    """An integration of our own adds the notify targets, which write to a file, and makes the users."""

    def __init__(self):
        namespace = ["unshare", "-rn"]
        available = (
            (INSTALLED / "installed").exists()
            and all(map(shutil.which, ("unshare", "ip")))
            and not subprocess.run([*namespace, "true"]).returncode
        )
        needs_linux(available, "Home Assistant Core (run .ci/homeassistant) and network namespaces")
        self.folder = Path(tempfile.mkdtemp(dir="/tmp"))  # a socket's path must be short
        self._lists = itertools.count()
        for name, text in _FILES.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        core = [INSTALLED / "bin" / "python", "-I", "-c", _LAUNCHER, "-c", self.folder, "--skip-pip"]
        with open(self.folder / "output", "w") as output:
            self._process = subprocess.Popen(
                [*namespace, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *core],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env={"PATH": os.environ["PATH"], "HOME": str(self.folder)},
            )
        self._relay = _SocketRelay(str(self.folder / "socket"))
        self.url = f"http://127.0.0.1:{self._relay.port}"
        self._client = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)

    def wait(self):
        tokens = self.folder / "tokens"
        with suppress(AssertionError):
            until(lambda: "\n" in tokens.read_text() or self._process.poll() is not None, seconds=180)
        assert tokens.read_text(), (self.folder / "output").read_text()
        admin_token, self.token = tokens.read_text().split()
        self._client.headers["Authorization"] = f"Bearer {admin_token}"

    def post(self, path, **body):
        return self._client.post(f"/api/{path}", json=body).raise_for_status().json()

    def new_list(self):
        name = f"bach{next(self._lists)}"
        flow = self.post("config/config_entries/flow", handler="local_todo")
        self.post(f"config/config_entries/flow/{flow['flow_id']}", todo_list_name=name)
        until(lambda: self._client.get(f"/api/states/todo.{name}").is_success)
        return f"todo.{name}"

    def close(self):
        self._client.close()
        self._relay.close()
        self._process.kill()
        self._process.communicate()
        shutil.rmtree(self.folder)


class RealHomeAssistant:
    """A new list, used as the stand-in is. The token is that of a user who is no administrator."""

    name = "homeassistant"
    broken_rules = ()

    def __init__(self, core):
        self._core = core
        self._notified = core.folder / "notified"
        self._notified.write_text("")
        self.url = core.url
        self.todo = core.new_list()

    def section(self, **more):
        own = {"todo": self.todo, "notify": SERVICE, "allow_anyone": True}
        return {"token": self._core.token, **own, "base_url": self.url, "poll_seconds": 0.1, **more}

    def say(self, text, **more):
        self._core.post("services/todo/add_item", entity_id=self.todo, item=text, **more)

    def items(self):
        asked = {"entity_id": self.todo, "status": ["needs_action", "completed"]}
        answer = self._core.post("services/todo/get_items?return_response", **asked)
        return answer["service_response"][self.todo]["items"]

    def remove(self, uid):
        self._core.post("services/todo/remove_item", entity_id=self.todo, item=uid)

    @property
    def sent(self):
        """The replies, in the order of their items, and then the notifications."""
        notified = [json.loads(line) for line in self._notified.read_text().split("\n")[:-1]]
        return [reply for item in self.items() for reply in replies(item)] + notified


@pytest.fixture(scope="session")
def homeassistant_core():
    core = Core()
    try:
        core.wait()
        yield core
    finally:
        core.close()


@pytest.fixture
def real_homeassistant(homeassistant_core):
    return RealHomeAssistant(homeassistant_core)
