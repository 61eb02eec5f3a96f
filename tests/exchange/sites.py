"""Installations in this process: real databases, couriers and folders, on a clock that the test moves."""

import itertools
import sqlite3
from contextlib import closing
from functools import cache

import pytest

from runtime.bridge.config import BridgeConfig
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import Batch, Connector, Incoming
from runtime.bridge.lending import Lending
from runtime.bridge.listener import Listener
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.router import Router
from runtime.bridge.sender import Sender
from runtime.bridge.tenure import TorchTenure
from runtime.config.connectors import ConnectorOptions
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from runtime.exchange.courier import Courier
from runtime.exchange.folder import FolderExchange
from runtime.exchange.own_status import installation_id
from runtime.exchange.sealed_store import SealedStore
from runtime.exchange.sealing import Seal
from runtime.exchange.torch_role import TorchRole
from runtime.partners.caller import Caller
from runtime.partners.deliveries import Deliveries
from runtime.partners.peers import Peers
from runtime.partners.request import request_of_this_process
from runtime.system.chat_parts import Quote
from runtime.system.clock import Clock
from runtime.workspace import messages, sessions
from runtime.workspace.workspace import Workspace
from statemachines.delivery import State
from statemachines.partner import Opener
from tests.world import sql

SECRET = "a secret for the tests"
TELEGRAM = ConnectorOptions("telegram", "http://127.0.0.1:1", 1, allow=("111",), notify="111", retry_seconds=0.01)
seal_of = cache(Seal)


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


class SiteClock(Clock):
    def __init__(self, sites, skew):
        self.sites, self.skew = sites, skew

    def now(self):
        return 1_800_000_000 + self.sites.time + self.skew

    def monotonic(self):
        return self.sites.time


class Chat(Connector):
    """One chat that all holders share. A send raises the next of `errors`."""

    text_limit = 1000

    def __init__(self):
        super().__init__(TELEGRAM)
        self.sent, self.errors, self.waiting = [], [], []
        self._numbers = itertools.count(1)

    @property
    def texts(self):
        return [each.text for each in self.sent]

    def say(self, text, reply_to=None, key=None):
        """`reply_to` is an index of `sent`."""
        quote = None if reply_to is None else Quote(f"bot{reply_to % len(self.sent)}", self.texts[reply_to], True)
        key = key or f"said{next(self._numbers)}"
        self.waiting.append(Incoming(key, "111", key, ("111",), text, quote=quote))

    def check(self):
        return "chat"

    def poll(self, marks):
        batch, self.waiting = Batch(self.waiting), []
        return batch

    def send(self, message):
        if self.errors:
            raise self.errors.pop(0)
        self.sent.append(message)
        return f"bot{len(self.sent) - 1}"


class Site:
    """One installation. `start` and `round` stand in for its daemon's exchange, and `hold` for its taking the torch."""

    def __init__(self, sites, name, skew=0, secret=SECRET, connectors=(TELEGRAM,), folder=None):
        self.sites, self.name, self.secret = sites, name, secret
        self.home = sites.root / f"home{len(sites.all)}"
        self.database = self.home / "data" / "bach.db"
        self.folder = folder or sites.folder
        self.folder.mkdir(exist_ok=True)
        self.settings = load_settings(pc_name=name)._replace(home=str(self.home), database=str(self.database))
        self.clock, self.config = SiteClock(sites, skew), BridgeConfig(connectors)
        self.engine = self.tenure = None
        self.start()

    def start(self):
        """As after a kill: only the database and the store are left."""
        self.close()
        self.engine = Engine(self.settings, self.clock, actor="daemon")
        self.workspace, self.agents = Workspace(self.engine), LocalAgents(self.engine)
        self.deliveries, self.peers = Deliveries(self.engine), Peers(self.engine)
        self.id, self.torch_role, self.tenure = installation_id(self.engine), TorchRole(), None
        self.store = SealedStore(FolderExchange(str(self.folder), f"bach{self.id[:12]}"), seal_of(self.secret))
        self.courier = Courier(self.engine, self.store, self.id, self.config, lambda: self.torch_role, lambda: None)
        self.router = Router(self.engine, self.agents, self.config, lambda: None, print)
        self.router.inspect("standing by", None, State.SENDING)

    def close(self):
        if self.engine:
            self.workspace.close()
            self.agents.workspace.close()
            self.courier.agents.workspace.close()

    def round(self):
        self.courier.run_round(self.store.entries())
        self.router.route()

    def stop(self):
        self.tenure, self.torch_role = None, TorchRole(is_stopped=True)
        self.round()

    def hold(self):
        tenure = self.tenure = TorchTenure(self.clock, None, lambda: self._look(with_beat=True))
        tenure.sleep = lambda _: None
        self.torch_role = TorchRole(next(self.sites.epochs), tenure.id)
        session = ConnectorSession(self.engine, self.config, TELEGRAM)
        session.connector, session.has_mail.wait = self.sites.chat, lambda _: None
        self.router.take_over(tenure)
        Lending(self.engine, self.agents.mail).return_old_copies(tenure.id)
        self.listener = Listener(self.engine, self.router, session, tenure)
        self.sender = Sender(self.engine, self.agents.mail, session, tenure)
        return self

    def let_go(self):
        self.tenure, self.torch_role = None, TorchRole()

    def poll(self):
        self._look(with_beat=False)
        self.listener.run_once()

    def send_one(self):
        self._look(with_beat=False)
        self.sender.run_once()

    def _look(self, with_beat):
        self.tenure.offer()
        self.tenure.confirm(self.clock.mark(), with_beat)

    def request(self, partner):
        return request_of_this_process(print, partner)._replace(caller=Caller(f"test:{partner}", "user", None))

    def clock_in(self, *partners):
        for partner in partners:
            sessions.clock_in(self.workspace, self.request(partner), Opener.STARTUP)
        return self

    def send(self, to, text, sender="claude", is_typed=False, **more):
        request = self.request(sender).speaking_for(sender)._replace(is_at_keyboard=is_typed)
        return messages.send(self.workspace, request, to, text, **more)

    def reply(self, number, text, sender):
        return messages.reply(self.workspace, self.request(sender).speaking_for(sender), number, text)

    def mail(self):
        """(sender, recipient, body) of what has come from elsewhere."""
        query = "SELECT sender, recipient, body FROM messages WHERE sender GLOB '*[@:]*' ORDER BY id"
        return sql(self.database, query)

    def bodies(self):
        return [body for _, _, body in self.mail()]

    def states(self, machine):
        query = "SELECT state FROM machine_states WHERE machine = ? ORDER BY CAST(instance AS INTEGER), event"
        return [state for (state,) in sql(self.database, query, machine)]

    def files(self, pattern="parcel"):
        """Those that it has written."""
        return sorted((self.folder / "exchange").glob(f"{pattern}-{self.id}*"))


class Sites:
    def __init__(self, root):
        self.root, self.folder = root, root / "synced"
        self.time, self.all, self.epochs, self.chat = 0, [], itertools.count(1), Chat()

    def add(self, name, **more):
        self.all.append(Site(self, name, **more))
        return self.all[-1]

    def settle(self, *sites):
        """Lets them exchange all, and the holder among them read and send all."""
        for _ in range(4):
            for site in sites or self.all:
                if site.tenure:
                    site.poll()
                site.round()
                while site.tenure and site.deliveries.in_state(State.PENDING) and self._sends(site):
                    pass

    def _sends(self, site):
        before = sql(site.database, "SELECT max(id) FROM machine_events")
        site.send_one()
        return sql(site.database, "SELECT max(id) FROM machine_events") != before


@pytest.fixture
def sites(world):
    sites = Sites(world.root)
    yield sites
    for site in sites.all:
        with closing(site):
            replay_database(str(site.database), Filter())
