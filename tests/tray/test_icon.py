import itertools
import re
import socket
import sys
import time
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from runtime.api import Partner
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.eventlog.journal import Journal
from runtime.system.clock import Clock
from statemachines.tray import TRAY
from tests.daemon.pcs import PC
from tests.tray.desktop import Desktop
from tests.world import finish, linux, until
from tray.pictures import LOOKS, picture
from tray.torch_reader import TorchReader
from tray.view import view_of

pytestmark = pytest.mark.slow


@pytest.fixture
def pc(world):
    return PC(world, "PC-A")


def icon_of(tray):
    return next(child for child in psutil.Process(tray.pid).children() if "tray.icon" in child.cmdline())


@pytest.mark.quick
def test_the_looks_differ_in_shape_as_well_as_in_colour():
    shapes = [picture(look).getchannel("A").point(lambda alpha: alpha > 128).tobytes() for look in LOOKS]
    for one, other in itertools.combinations(shapes, 2):
        assert sum(a != b for a, b in zip(one, other, strict=True)) > len(one) / 10
    assert len(set(LOOKS.values())) == 5


def view_after(daemon_run, *steps):
    """What a tray shows that has started this daemon and then taken these steps."""
    engine = Engine(load_settings())
    journal = Journal(engine, TRAY, engine.run)
    for step in (("lock_taken", {"standby": True}), ("daemon_started", {}), *steps):
        journal.fire(*step)
    torch_reader = TorchReader(engine.settings, engine.clock)
    until(lambda: torch_reader.holder("sqlite") != "unknown")
    with closing(engine.database):
        return view_of(engine, journal, daemon_run, "", lambda: torch_reader.holder("sqlite"))


@pytest.mark.quick
def test_the_view_names_the_holder_the_partners_and_the_locks(world, pc):
    PC(world, "PC-B").start()
    pc.start("--standby", reaching="standby")
    with Partner("claude", task="two\nlines") as me, me.lock("a"):
        view = view_after(pc.ask("--status", "--json").json["run"])
    assert (view.look, view.state, view.torch) == ("waiting", "Standing by", "Torch: PC-B")
    assert (view.partners, view.locks) == (["claude: two lines"], [f"claude: {world.project / 'a'}"])
    assert view.triggers == ["torch_asked", "pause_asked"]


def test_a_daemon_that_was_killed_is_not_shown_as_the_holder(world, pc):
    daemon = pc.start()
    run = pc.ask("--status", "--json").json["run"]
    assert view_after(run).triggers == ["pause_asked"]
    pc.daemon().kill()
    daemon.wait()
    world.sql("UPDATE bridge_session_lock SET pc_name = 'PC-B'")
    paused = [("pause_asked", {}), ("daemon_exited", {"code": -9})]
    assert view_after(run, *paused).torch == "Torch: PC-B"
    assert view_after(run, *paused, ("resume_asked", {})).look == "waiting"


def test_the_torch_reader_does_not_wait_for_a_store_that_is_silent(world):
    pytest.importorskip("psycopg")
    torch_reader = TorchReader(load_settings(), Clock())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        store = f"postgresql://bach@127.0.0.1:{silent.getsockname()[1]}/bach"
        assert torch_reader.holder(store) == "unknown"
    until(lambda: torch_reader.holder(store) == "store unreachable")


@linux
@pytest.mark.parametrize("backend", ["gtk", "appindicator"])
def test_every_menu_item_does_its_job_when_it_is_clicked(world, pc, backend):
    desktop = Desktop(world)
    opener = world.file("bin/xdg-open", f'#!/bin/sh\necho "$1" > {world.root}/opened\n')
    opener.chmod(0o755)
    other = PC(world, "PC-B").start()
    tray = pc.tray("--standby", PYSTRAY_BACKEND=backend, PATH=f"{opener.parent}:{world.env()['PATH']}", **desktop.env)
    pc.until("standby")
    desktop.until_icon_has(LOOKS["waiting"])

    desktop.click("Take the torch")
    assert other.wait(timeout=30) == 2
    desktop.until_icon_has(LOOKS["holding"])

    desktop.click("Pause")
    pc.until("paused", "tray")
    assert world.sql("SELECT is_active FROM bridge_session_lock") == [(0,)]
    desktop.until_icon_has(LOOKS["paused"])

    desktop.click("Pause")  # now Resume
    pc.until("torch_held", runs=2)
    desktop.until_icon_has(LOOKS["holding"])

    desktop.click("Open log")
    until(
        lambda: (world.root / "opened").exists() and (world.root / "opened").read_text().endswith("claude_bridge.log\n")
    )

    link = world.home / "data" / "timeline-link.html"
    link.mkdir()
    desktop.click("Open timeline")
    until(lambda: "Cannot write" in desktop.notifications())
    link.rmdir()
    desktop.click("Open timeline")
    until(lambda: (world.root / "opened").read_text() == f"{link}\n")
    assert link.stat().st_mode & 0o777 == 0o600
    url = re.search(r'content="0;url=(http://127\.0\.0\.1:.*?)"', link.read_text())[1]
    with build_opener(ProxyHandler({})).open(url.replace("/?", "/news?")) as news:
        assert b"PC-A took the torch from PC-B" in news.read()
    children = [child.as_dict(["pid", "cmdline"]) for child in icon_of(tray).children()]  # the opener is a zombie
    (server,) = [psutil.Process(each["pid"]) for each in children if "tray.timeline_server" in (each["cmdline"] or ())]

    icon = icon_of(tray)
    desktop.click("Quit")
    assert "WARNING" not in finish(tray).expect(0).out
    assert [run[-1] for run in pc.runs()] == ["exit0", "exit0"]
    until(lambda: not list(pc.temp.iterdir()))
    until(lambda: not icon.is_running() or icon.status() == psutil.STATUS_ZOMBIE)
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    assert url.partition("token=")[2] not in pc.tray_log


@linux
def test_a_hand_over_is_notified_with_the_name_as_plain_text(world, pc):
    desktop = Desktop(world)
    tray = pc.tray(**desktop.env)
    desktop.until_icon_has(LOOKS["holding"])
    world.sql("UPDATE bridge_session_lock SET pc_name = '<b>PC-B'")
    assert tray.wait(timeout=30) == 2
    until(lambda: "&lt;b&gt;PC-B took the torch" in desktop.notifications())


@linux
def test_giving_up_shows_and_is_notified(world, pc):
    desktop = Desktop(world)
    pc.tray("--torch", "carrier-pigeon", **desktop.env)
    desktop.until_icon_has(LOOKS["unsure"])
    desktop.until_icon_has(LOOKS["failed"])
    until(lambda: "carrier-pigeon" in desktop.notifications())


@linux
@pytest.mark.parametrize(
    ("lack", "words"),
    [
        ("display", "--headless"),
        ("panel", "Install a panel"),
        ("menus", ".[gtk]"),
        ("back end", ".[gtk]"),
        ("session bus", "D-Bus"),
        ("display later", "icon has ended"),
    ],
)
def test_without_a_full_desktop_there_is_one_message_and_supervision_goes_on(world, pc, lack, words):
    desktop = None if lack == "display" else Desktop(world, panel=lack != "panel")
    env = {
        "menus": {"PYSTRAY_BACKEND": "xorg"},
        "back end": {"PYSTRAY_BACKEND": "dummy"},
        "session bus": {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={world.root}/no-bus"},
    }.get(lack, {})
    tray = pc.tray(**(desktop.env if desktop else {}) | env)
    if lack == "display later":
        desktop.until_icon_has(LOOKS["holding"])
        desktop.screen.terminate()
    until(lambda: words in pc.tray_log)
    pc.until("torch_held")
    if lack == "menus":
        desktop.until_icon_has(LOOKS["holding"])
    pc.daemon().kill()
    pc.until("torch_held", runs=2)
    time.sleep(0.5)
    tray.terminate()
    assert finish(tray).expect(0).out.count("WARNING") == 1
    until(lambda: not list(pc.temp.glob("*.lock")))


@linux
def test_the_xorg_icon_appears_though_its_main_thread_is_held_up(world):
    script = """if True:
        import pystray, runpy, time
        mark_ready = pystray.Icon._mark_ready
        pystray.Icon._mark_ready = lambda icon: (mark_ready(icon), time.sleep(0.5))
        runpy.run_module("tray.icon", run_name="__main__")
    """
    icon = world.spawn([sys.executable, "-c", script], PYSTRAY_BACKEND="xorg", **Desktop(world).env)
    print('{"notice": ["title", "text"]}', file=icon.stdin, flush=True)
    assert "has no menu" in icon.stdout.readline()


@linux
def test_an_icon_that_hangs_on_a_frozen_display_ends_after_its_tray(world, pc):
    desktop = Desktop(world, panel=False)
    psutil.Process(desktop.screen.pid).suspend()
    tray = pc.tray(**desktop.env)
    pc.until("torch_held")
    icon = icon_of(tray)
    tray.terminate()
    finish(tray).expect(0)
    until(lambda: not icon.is_running() or icon.status() == psutil.STATUS_ZOMBIE)
    assert list(pc.temp.iterdir()) == []
