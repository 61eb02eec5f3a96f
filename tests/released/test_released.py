"""Each folder here holds what one version wrote during one short run in /srv. It is never edited or made again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from runtime.bridge.cursors import Cursors
from runtime.config.settings import load_settings
from runtime.eventlog.event import Event
from runtime.eventlog.rules import RuleCheck
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from tests.bridge.stations import Station, hears
from tests.world import linux


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name)
def released(request, world):
    world.database.parent.mkdir(parents=True)
    for name in ("bach", "history"):
        with closing(sqlite3.connect(world.database.with_name(f"{name}.db"))) as connection:
            connection.executescript((request.param / f"{name}.sql").read_text("utf-8"))
    return request.param


def test_its_database_and_its_export_replay_to_the_states_they_had(world, released):
    expected = json.loads((released / "states.json").read_text())
    for source in ([], [released / "log.jsonl"]):
        (replay,) = world.bach("replay", "--json", *source).json["replays"]
        states = {f"{each['machine']} {each['instance']}": each["state"] for each in replay["states"]}
        assert states == expected
    assert world.attempt("replay", "--redecide").code in (0, 3)


def test_its_deliveries_would_be_decided_the_same_way_today(world, released):
    with closing(sqlite3.connect(world.database)) as connection:
        rows = connection.execute("SELECT * FROM machine_events WHERE machine = 'delivery'").fetchall()
    rules = RuleCheck()
    for row in rows:
        rules.redecide(Event(*row))
    assert rows
    assert rules.changes == []


@linux  # its paths are Linux's
def test_its_history_mail_and_outbox_are_whole_and_work_goes_on(world, released, telegram):
    assert "-one" in world.bach("llm", "diff", "/srv/project/PLAN.md", "--version=1").out
    assert "from the phone" in world.bach("msg", "ping", "--partner=codex").out
    world.bach("llm", "write", "new", "--partner=claude", stdin="text")
    Station(world, telegram).start()
    assert hears(telegram, "still to send") == "[claude] still to send"


def test_its_claims_and_protocol_files_are_read(world, released):
    shutil.copytree(released / "torch", world.root / "torch")
    with closing(choose_store(load_settings(torch=f"folder:{world.root / 'torch'}"), Clock())) as store:
        assert (store.read().pc, store.read().active) == ("PC-B", False)
        assert Cursors.merged(store.cursors()).takers("telegram", "7001:111:1")
    shutil.copytree(released / "protocol", world.project, dirs_exist_ok=True)
    status = world.bach("llm", "status", "--json", BACH_DB=world.root / "other.db").json
    assert [agent["working_on"] for agent in status["agents"]] == ["the parser"]
    assert [(each["sender"], each["to"]) for each in status["handshake_files"]] == [("claude", ["gemini"])]
    assert [lock["partner"] for lock in status["locks"]] == ["gemini"]
