"""Each folder here holds what one version wrote during one short run in /srv. It is never edited or made again.

The hook entries of 0.1 are in tests/agents/install/test_released_entries.py.
"""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from runtime.agents.install.command_lines import own_program
from runtime.bridge.cursors import Cursors
from runtime.config.settings import load_settings
from runtime.eventlog.event import Event
from runtime.eventlog.rules import RuleCheck
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from tests.bridge.stations import Station, hears
from tests.exchange.sites import SECRET
from tests.released.record import CLIENTS, PARSER, RECORDED_PROGRAM, with_program
from tests.world import ROOT, linux, sql, unshared, until

FOLDERS = sorted(Path(__file__).parent.glob("[0-9]*"))
since_02 = pytest.mark.parametrize("released", FOLDERS[1:], ids=lambda folder: folder.name, indirect=True)


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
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
    sender = "claude" if released.name == "0.1" else "claude@PC-A"  # later runs have two PCs
    assert hears(telegram, "still to send") == f"[{sender}] still to send"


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


@since_02
def test_its_public_surface_is_still_pinned(released):
    pinned = json.loads((ROOT / "tests/project/surface.json").read_text())
    assert set(json.loads((released / "surface.json").read_text())) - set(pinned) == set()


@since_02
def test_its_changes_keep_their_authors_and_can_be_undone(world, released):
    in_srv = [*unshared("-rm"), "sh", "-c", 'mount --bind "$0" /srv && cd /srv/project && exec "$@"', world.root]
    for file in (released / "project").iterdir():
        shutil.copy(file, world.project / file.stem)
    sql(world.database.with_name("history.db"), "UPDATE versions SET seen = ?", time.time())  # or they would expire

    lines = world.bach("blame", "parser.py", "--json", prefix=in_srv).json["lines"]
    assert [line["partner"] for line in lines[:3]] == ["claude", "gemini", None]
    assert "$ sed -i" in world.bach("changes", prefix=in_srv).out
    world.bach("undo", "--change=6", "--partner=user", prefix=in_srv)
    assert (world.project / "parser.py").read_text() == PARSER.replace("line 1 ", "claude's line ")


@since_02
@linux
def test_its_invitation_sets_a_pc_up_and_the_mail_in_its_store_arrives_once(world, released):
    shutil.copytree(released / "torch", world.root / "torch")
    torch = f"folder:{world.root / 'torch'}"
    joining = world.bach(
        "pc", "join", released / "invitation.txt", "--name=PC-C", "--torch", torch, "--json", BACH_HOME=world.root / "c"
    )
    assert sorted(joining.json["pcs"]) == ["PC-A", "PC-B"]

    shutil.copytree(released / "installation", world.home / "data" / "torch")
    pc = Station(world, shared_secret=SECRET)
    pc.start(BACH_TORCH=torch)
    until(lambda: pc.mail()[-1][0] == "claude@PC-B")
    assert [body for sender, _, body in pc.mail() if sender == "claude@PC-B"] == ["has crossed", "still in the store"]


@since_02
@linux
def test_its_hook_entries_still_guard_and_can_be_uninstalled(world, released):
    user = world.home.parent
    entries = json.loads((released / "user-entries.json").read_text())
    for name, text in entries.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(with_program(text, RECORDED_PROGRAM, own_program()), "utf-8")
    statuses = world.bach("agents", "status", "--json").json["clients"]
    assert [each["client"] for each in statuses if each["hooks"] and each["mcp"]] == list(CLIENTS)
    assert {each["state"] for each in statuses} <= {"guarded", "unconfirmed"}
    world.bach("agents", "uninstall", "--user")
    assert [name for name in entries if (user / name).exists()] == []
