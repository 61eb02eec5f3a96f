import shutil

import pytest

from runtime.api import Partner
from runtime.system.synced import conflict_copies, sync_service
from tests.daemon.pcs import PC
from tests.world import posix, sql, until


@pytest.mark.parametrize(
    ("folder", "service"),
    [
        ("OneDrive - Some Firm/bach", "OneDrive"),
        ("Library/CloudStorage/OneDrive-Personal", "OneDrive"),
        ("Dropbox (Personal)", "Dropbox"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud"),
        ("marked/deep", "Syncthing"),
        ("onedrivers/dropboxes", None),
    ],
)
def test_synced_folders_are_recognised(world, folder, service):
    (world.root / "marked" / ".stfolder").mkdir(parents=True)
    assert sync_service(str(world.root / folder / "bach.db")) == service


def test_each_services_conflict_copies_are_recognised(world):
    copies = ["bach (A's conflicted copy 2030-01-01).db", "bach 2.db", "bach-PC-A.db", "bach.sync-conflict-1-2-X.db"]
    for folder, expected in (("OneDrive", copies), ("Dropbox", [*copies[:2], copies[3]])):
        for name in (*copies, "bach.db", "bach.db-journal", "bachelor.db"):
            file = world.file(f"{folder}/{name}")
        assert conflict_copies(str(file.with_name("bach.db"))) == [str(file.with_name(name)) for name in expected]


@pytest.mark.parametrize("variable", ["BACH_DB", "BACH_TORCH"])
def test_a_synced_database_gets_one_warning_and_its_conflict_copies_are_reported_and_kept(world, variable):
    copy = world.file("Dropbox/bach (conflicted copy).db", "theirs")
    database = copy.with_name("bach.db")
    pc = PC(world, "PC-A", heartbeat_seconds=0.1)
    pc.launch(**{variable: database if variable == "BACH_DB" else f"sqlite:{database}"})
    until(lambda: "Torch acquired" in pc.log)
    warnings = [line for line in pc.log.splitlines() if "WARNING" in line]
    assert [("Dropbox" in line and "folder:PATH" in line, copy.name in line) for line in warnings] == [
        (True, False),
        (False, True),
    ]
    assert sql(database, "PRAGMA journal_mode") == [("delete",)]
    assert copy.read_text() == "theirs"


@posix
def test_a_long_lived_partner_follows_a_database_that_the_service_has_swapped(world, monkeypatch):
    database = world.file("OneDrive/other").with_name("bach.db")
    monkeypatch.setenv("BACH_DB", str(database))
    with Partner("claude") as me:
        shutil.copy(database, world.root / "arriving")
        (world.root / "arriving").replace(database)
        me.send("gemini", "after the swap")
    assert sql(database, "SELECT body FROM messages") == [("after the swap",)]
    assert "OneDrive" in world.bach("--startup", BACH_DB=database).err
