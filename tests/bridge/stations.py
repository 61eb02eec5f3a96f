"""PCs whose daemons have connectors, and the fixtures that give them a service to talk to."""

import importlib
import re
import sys
import textwrap
import threading
from pathlib import Path

import pytest
import tomlkit

from runtime.config.settings import settings_of
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from runtime.partners.request import request_of_this_process
from runtime.workspace import messages
from runtime.workspace.workspace import Workspace
from tests.daemon.pcs import DAEMON, PC
from tests.world import sql, until

SERVICES = {"telegram": "Telegram", "discord": "Discord", "signal": "Signal", "homeassistant": "HomeAssistant"}
STOPPED_ALONE = "The daemon on PC-A has stopped. No other PC is known to stand by, so nobody answers here for now."
ECHO = "print('echo', sys.stdin.read())"


def stand_in_class(name):
    return getattr(importlib.import_module(f"tests.bridge.{name}"), SERVICES[name])


def open_service(name):
    return stand_in_class(name)()


@pytest.fixture
def services():
    """Opens stand-ins by name. None of them may see a rule broken."""
    opened = []

    def open_and_note(name):
        opened.append(open_service(name))
        return opened[-1]

    yield open_and_note
    for service in opened:
        service.close()
    assert [rule for service in opened for rule in service.broken_rules] == []


@pytest.fixture
def telegram(services):
    return services("telegram")


@pytest.fixture(params=SERVICES)
def service(request, services):
    return services(request.param)


@pytest.fixture(params=["telegram", "discord", "signal"])
def messenger(request, services):
    """A service with senders, replies and files."""
    return services(request.param)


def hears(service, words):
    """Waits until the person has been sent a text with these words, and returns it."""
    return until(lambda: next((text for text in service.sent if words in text), None))


def message_with(service, words):
    """As `hears`, and returns the stand-in's message, whose text may have been edited since."""
    return service.messages[service.sent.index(hears(service, words))]


def answer_to(service, text, **more):
    """Says the text, and returns the next message that the person is sent."""
    count = len(service.messages)
    service.say(text, **more)
    return until(lambda: service.messages[count:])[0]


def paths_in(text):
    """The files that a message to an agent says are attached."""
    return [Path(path) for path in re.findall(r"is attached, at: (.*)", text)]


class Station(PC):
    """`responder` is the body of a Python program, or a section. `options` go into every connector's section."""

    def __init__(
        self, world, *services, name="PC-A", torch=None, responder=None, options=None, steering=None, **settings
    ):
        super().__init__(world, name, torch, **settings)
        self._workspaces = threading.local()
        options = {"retry_seconds": 0.02, **(options or {})}
        sections = {service.name: service.section(**options).items() for service in services}
        config = {"connectors": {name: {k: v for k, v in pairs if v is not None} for name, pairs in sections.items()}}
        if isinstance(responder, str):
            responder = {"command": program(responder)}
        if responder:
            config["responder"] = {"cwd": str(world.project), **responder}
        if steering:
            config["steering"] = steering
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(tomlkit.dumps(config), "utf-8")

    def launch(self, *flags, **env):
        """Nobody reads the daemon's output, and a full pipe would stop it."""
        return self.world.spawn([*DAEMON, *flags], quiet=True, **self.env | env)

    def listen(self, service, **env):
        """Starts the daemon, and returns it once it has polled. Discord's first poll only finds where its past ends."""
        wanted = service.count("poll") + (2 if service.name == "discord" else 1)
        daemon = self.start(**env)
        until(lambda: service.count("poll") >= wanted)
        return daemon

    def until_listening(self, *services):
        """Waits until a good poll of each is on record. To ask `--status` would start a process for each look."""
        query = "SELECT instance FROM machine_states WHERE machine = 'connector' AND state = 'listening'"
        until(lambda: {(service.name,) for service in services} <= set(sql(self.database, query)))

    def send(self, to, text, sender="claude", file=None):
        """As `bach msg send` does it, without the cost of a process."""
        if not hasattr(self._workspaces, "own"):
            environment = {name: str(value) for name, value in self.env.items()}
            self._workspaces.own = Workspace.open(settings_of(environment, ""))
        request = request_of_this_process(print).speaking_for(sender)
        return messages.send(self._workspaces.own, request, to, text, file=file)

    def mail(self):
        """(sender, recipient, body)"""
        return sql(self.database, "SELECT sender, recipient, body FROM messages ORDER BY id")

    def bodies(self):
        return [body for _, _, body in self.mail()]

    def deliveries(self, direction):
        """(text, state)"""
        query = (
            "SELECT text, state FROM deliveries JOIN machine_states ON machine = 'delivery' AND instance = id "
            "WHERE direction = ? ORDER BY id"
        )
        return sql(self.database, query, direction)

    def until_states(self, direction, *states):
        until(lambda: [state for _, state in self.deliveries(direction)] == list(states))

    def status(self, name):
        return next(each for each in self.ask("--status", "--json").json["connectors"] if each["name"] == name)

    def replay(self):
        replay_database(str(self.database), Filter())


def program(body):
    header = "import os, sys, time\nfrom pathlib import Path\n"
    return [sys.executable, "-S", "-X", "utf8", "-c", header + textwrap.dedent(body)]
