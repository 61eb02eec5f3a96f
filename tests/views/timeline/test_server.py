"""The live page's server: whom it answers, that it changes nothing, and how a page catches up."""

import socket
import sys

import psutil
import pytest

from runtime.api import Partner
from runtime.config.settings import load_settings
from runtime.system.errors import BachError
from runtime.views.timeline.address import listening
from tests.views.timeline.served import Served
from tests.world import WINDOWS, finish

ROUTES = ("/", "/news", "/outlook", "/diff")


@pytest.mark.core
def test_it_answers_only_on_loopback_to_its_own_host_with_its_token_and_makes_no_database(world):
    served = Served(world)
    assert served.url.startswith("http://127.0.0.1:")
    for path in ROUTES:
        assert served.request(path, change=1)[0] == 200
        assert served.request(path, change=1, host=f"localhost:{served.port}")[0] == 200
        for token in ("", served.token[:-1], f"{served.token}x", "é"):
            assert served.request(path, token=token)[0] == 403
        for host in ("example.invalid", f"127.0.0.1.example.invalid:{served.port}"):
            assert served.request(path, host=host)[0] == 400
        assert served.request(path, "POST")[0] == 405
    _, page, headers = served.request("/")
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert served.token not in page
    for query in ({"cursor": "1.2"}, {"cursor": "-1.0.0."}, {"cursor": f"{'9' * 30}.0.0."}):
        assert served.request("/news", **query)[0] == 400
    assert served.request("/diff", change="1 OR 1")[0] == 400
    assert sorted(path.name for path in world.home.rglob("*.*")) == ["timeline.lock"]

    assert world.bach("timeline", "--live").out == f"A live timeline is running already: {served.url}\n"
    if not WINDOWS:
        listeners = [each for each in psutil.Process(served.process.pid).net_connections() if each.status == "LISTEN"]
        assert [each.laddr.ip for each in listeners] == ["127.0.0.1"]
        assert (world.home / "data" / "timeline-address").stat().st_mode & 0o777 == 0o600
        served.process.terminate()
        ended = finish(served.process).expect(0)
        assert (ended.out, ended.err) == ("", "")  # so the token is in no log


def test_it_sends_each_thing_once_sweeps_nothing_and_starts_over_with_another_log(world):
    served = Served(world)
    cursor = served.ask("/news")["cursor"]
    holder = world.holder("codex", "b")
    with Partner("claude") as me:
        me.write("a", "one\n")
        me.send("codex", "hello")
    news = served.ask("/news", cursor=cursor)
    assert (news["isContinuation"], len(news["changes"]), len(news["mail"])) == (True, 1, 1)
    assert len(news["events"]) == world.sql("SELECT count(*) FROM machine_events")[0][0]
    assert [(each["partner"], each["path"]) for each in news["now"]["locks"]] == [("codex", str(world.project / "b"))]
    assert served.ask("/diff", change=news["changes"][0]["id"])["lines"] == ["@@ -0,0 +1 @@", "+one"]

    holder.kill()
    holder.wait()
    stored = [world.sql(f"SELECT * FROM {table}") for table in ("machine_events", "machine_states", "messages")]
    later = served.ask("/news", cursor=news["cursor"])
    assert (later["events"], later["changes"], later["mail"], later["cursor"]) == ([], [], [], news["cursor"])
    assert (later["now"]["agents"], later["now"]["locks"]) == ([], [])
    assert [each["reason"] for each in later["unnoticed"]] == ["its process had died"] * 2
    assert served.ask("/outlook") == {"conflicts": [], "torch": "Nobody holds the torch."}
    assert stored == [world.sql(f"SELECT * FROM {table}") for table in ("machine_events", "machine_states", "messages")]

    replaced = served.ask("/news", cursor=f"{news['cursor']}0")
    assert (replaced["isContinuation"], replaced["events"]) == (False, news["events"])
    world.log_is_sound = False
    world.sql("UPDATE _sqlite_migrations SET name = name || '_of_the_future'")
    status, text, _ = served.request("/news")
    assert (status, "newer bach" in text) == (503, True)


def test_the_address_is_kept_unless_another_program_has_taken_the_port(world):
    settings = load_settings()

    def address(port=None):
        with listening(settings, port) as listener:
            return listener.address

    first = address()
    assert address() == first
    assert first.token not in repr(first)
    with socket.create_server(("127.0.0.1", first.port)):
        with pytest.raises(BachError, match=f"Cannot listen on port {first.port}"):
            address(first.port)
        second = address()
    assert (second.port != first.port, second.token != first.token) == (True, True)
    (world.home / "data" / "timeline-address").write_text("damaged")
    assert address().token != second.token


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--live -o a.html", "--live takes no"),
        ("--live --partner=claude", "--live takes no"),
        ("--port=8000", "only for --live"),
        ("--live --port=70000", "not a port"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(world, words, said):
    world.attempt("timeline", *words.split()).refuses(said, code=64)


def test_writing_a_page_does_not_load_the_web_library(world):
    script = "import sys; from runtime.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    modules = set(world.run([sys.executable, "-c", script, "timeline"]).expect(0).err.split())
    assert "runtime.views.timeline.writing" in modules
    assert not modules & {"starlette", "uvicorn"}
