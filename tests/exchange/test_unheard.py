"""The bot never goes deaf unnoticed."""

import pytest

from tests.bridge.stations import Station, hears, program
from tests.daemon.pcs import PC
from tests.exchange.pcs import Peer
from tests.world import until

pytestmark = pytest.mark.slow

DEAF = "No other PC is known to stand by, so nobody answers here for now."


def warnings_of(pc, check):
    findings = pc.world.attempt("doctor", "--json", **pc.env).json["findings"]
    return [f"{each['detail']} {each['remedy']}" for each in findings if each["check"] == check and each["remedy"]]


def test_a_tray_that_is_set_to_stand_by_takes_the_torch_back_once_the_other_pc_stops(world):
    laptop, desktop = PC(world, "Laptop", tray_stands_by="true"), PC(world, "Desktop")
    tray = laptop.tray("--headless")
    laptop.until("torch_held")
    desktop.start()
    laptop.until("standby", runs=2)
    assert "Desktop took the torch. This PC stands by." in laptop.tray_log
    desktop.ask("--stop")
    laptop.until("torch_held", runs=2)
    assert laptop.runs("tray") == [["starting", "seizing", "supervising", "launching", "supervising"]]
    assert tray.poll() is None


def test_only_the_last_holder_to_stop_tells_the_chat(world, telegram):
    laptop, desktop = (Peer(world, telegram, name=pc) for pc in ("Laptop", "Desktop"))
    bare = Peer(world, name="Bare")
    laptop.start()
    desktop.stand_by()
    laptop.until_knows("Desktop")
    laptop.ask("--stop")
    desktop.until("torch_held")
    bare.stand_by()
    desktop.until_knows('"is_stopped": true', "Bare")
    assert telegram.sent == []
    desktop.ask("--stop")
    assert telegram.sent == [f"The daemon on Desktop has stopped. {DEAF}"]

    words = "Bare holds the torch and has no telegram, which Desktop has, so nobody reads that chat."
    until(lambda: f"[WARNING] {words}" in bare.log)
    assert words in bare.bach("status").err
    assert words in warnings_of(bare, "connectors")[0]
    assert "This PC holds the torch, and has no telegram." in bare.bach("msg", "send", "telegram", "anyone?").err
    assert [each["preview"] for each in bare.bach("pc", "--json").json["undelivered"]] == ["[user@Bare] anyone?"]
    bare.ask("--stop")
    assert warnings_of(laptop, "connectors")[0].startswith("No PC holds the torch, so nobody reads telegram.")


@pytest.mark.parametrize("has_tray", [False, True])
def test_a_holder_that_fails_tells_the_chat_unless_a_tray_starts_another(world, telegram, has_tray):
    gate = world.root / "gate"
    failing = program(f"while not os.path.exists({str(gate)!r}): time.sleep(0.05)\nsys.exit(3)")
    pc = Station(world, telegram)
    daemon = pc.start("--", *failing)
    if has_tray:
        pc.tray("--headless")
        until(lambda: "Adopted" in pc.tray_log)
    gate.touch()
    assert daemon.wait() == 1
    assert telegram.sent == ([] if has_tray else [f"The daemon on PC-A has failed. {DEAF}"])


def test_without_a_secret_the_exchange_is_off_and_says_so_and_a_missing_connector_is_still_noticed(world, telegram):
    store = f"folder:{world.root / 'shared'}"
    laptop, bare = Station(world, telegram, name="Laptop", torch=store), Station(world, name="Bare", torch=store)
    laptop.start()
    telegram.say("/who")
    hears(telegram, "Nobody is online")
    bare.start()
    words = "Bare holds the torch and has no telegram, which another PC has read"
    until(lambda: f"[WARNING] {words}" in bare.log)
    status, off = bare.bach("status"), "Mail between PCs is off, since there is no shared_secret."
    assert (words in status.err, off in status.out, off in bare.log) == (True, True, True)
    assert words in warnings_of(bare, "connectors")[0]
    assert warnings_of(bare, "other PCs") == [f"{off} Run `bach pc invite` here, and `bach pc join` on each other PC."]
    assert not (world.root / "shared" / "exchange").exists()


def test_a_shared_sqlite_file_carries_no_mail_and_says_so(world):
    pc = Peer(world, name="PC-A", torch=f"sqlite:{world.root / 'shared.db'}")
    pc.start()
    off = "Mail between PCs is off, since a shared SQLite file would lose some."
    assert (off in pc.ask("--status").out, off in pc.bach("pc").out, off in pc.log) == (True, True, True)


def test_another_secret_shows_in_log_status_and_doctor_and_a_short_one_is_refused(world):
    timing = {"heartbeat_seconds": 0.3, "torch_expiry_seconds": 1}
    one, other = (
        Peer(world, name="PC-A", **timing),
        Peer(world, name="PC-B", shared_secret="another secret entirely", **timing),
    )
    one.start()
    other.stand_by()
    words = "not sealed with this PC's shared_secret"
    until(lambda: words in one.log)
    assert (words in one.bach("status").err, words in warnings_of(one, "other PCs")[0]) == (True, True)
    refusal = Peer(world, name="PC-C", shared_secret="hunter2").ask().refuses("fewer than 16 characters")
    assert "hunter2" not in refusal.err
