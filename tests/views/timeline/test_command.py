import json
import os

import pytest

from runtime.eventlog import reader
from runtime.eventlog.reader import Filter
from runtime.system.clock import utc_text
from runtime.views.timeline.window import window_of_database, window_of_exports
from tests.released.test_released import released  # noqa: F401
from tests.views.timeline.night import START, export, tell
from tests.views.timeline.pages import data_in, write_timeline
from tests.world import linux, posix


def ids(events):
    return [event.id for event in events]


@pytest.mark.core
def test_the_page_is_written_and_replaced(world):
    assert "0 events" in world.bach("timeline").out
    assert not world.database.exists()
    tell()
    assert world.bach("timeline", "--json").json == {
        "written": "timeline.html",
        "events": 16,
        "changes": 0,
        "messages": 0,
        "diffs": False,
        "left_out": False,
        "pruned": False,
    }
    assert len(data_in(world.project / "timeline.html")["events"]) == 16
    assert len(write_timeline("new/folder/run.html").window.events) == 16
    assert (
        data_in(world.project / "new/folder/run.html")["events"] == data_in(world.project / "timeline.html")["events"]
    )
    assert not (world.home / "data" / "history.db").exists()


def test_a_file_that_is_no_timeline_is_kept(world):
    mine = world.file("timeline.html", "<!doctype html>\nmine")
    world.attempt("timeline").refuses("timeline.html", "not a timeline", "-o")
    world.attempt("timeline", "-o", world.temp).refuses("not a timeline")
    world.attempt("timeline", "-o", "timeline.html/below").refuses("Cannot write")
    assert mine.read_text() == "<!doctype html>\nmine"
    assert os.listdir(world.project) == ["timeline.html"]


@posix
def test_an_empty_private_file_is_filled_and_stays_private(world):
    (made := world.file("made")).chmod(0o600)
    world.bach("timeline", "-o", made)
    assert (data_in(made)["events"], made.stat().st_mode & 0o777) == ([], 0o600)


@pytest.mark.parametrize(
    "flags",
    [["--machine=daemon"], ["--partner=gemini"], ["--since", utc_text(START + 75), "--until=12"], ["--path=PLAN.md"]],
)
@pytest.mark.slow
def test_the_filters_choose_what_they_do_in_the_log(world, flags):
    tell(str(world.project / "PLAN.md"))
    logged = [json.loads(line)["id"] for line in world.bach("log", "--json", *flags).out.splitlines()]
    assert 0 < len(logged) < 16
    for source in ([], [export(world, "log.jsonl")]):
        world.bach("timeline", *source, *flags)
        assert [row[0] for row in data_in(world.project / "timeline.html")["events"]] == logged


def test_a_cut_window_has_the_newest_events_and_what_was_under_way(world, monkeypatch):
    tell()
    monkeypatch.setattr(reader, "PAGE", 3)
    log = str(export(world, "log.jsonl"))
    for matching, limit, shown, earlier in (
        (Filter(), 16, range(1, 17), []),
        (Filter(), 8, range(9, 17), [2, 3, 5, 7, 8]),
        (Filter(until_id=8), 1, [8], [2, 3, 5, 7]),
        (Filter(machine="lock"), 2, [10, 15], [8, 9]),
    ):
        for window in (
            window_of_database(str(world.database), matching, limit),
            window_of_exports([log], matching, lambda *_: None, limit),
        ):
            assert (ids(window.events), sorted(ids(window.earlier))) == (list(shown), earlier)
            assert window.is_cut == bool(earlier)


@pytest.mark.parametrize(("matching", "limit"), [(Filter(), 2), (Filter(since=START + 150), 50)])
def test_the_log_is_not_read_far_beyond_the_window(world, monkeypatch, matching, limit):
    tell()
    monkeypatch.setattr(reader, "PAGE", 2)
    tops, page = [], reader.Reader._page

    def noting(self, where, values, order_by):
        tops.append(values["top"])
        return page(self, where, values, order_by)

    monkeypatch.setattr(reader.Reader, "_page", noting)
    assert ids(window_of_database(str(world.database), matching, limit).events) == [15, 16]
    assert tops == [16, 14]


@pytest.mark.slow
def test_the_command_and_the_page_say_that_events_were_left_out(world):
    tell()
    world.log_is_sound = False
    columns = "at, machine, instance, trigger, source, dest, facts, guards, actor, pc, run, partner, path, previous"
    world.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 49990) INSERT INTO machine_events "
        f"SELECT NULL, {columns}, table_version, hash FROM n, machine_events WHERE id = 5"
    )
    wrote, omission = world.bach("timeline").out.splitlines()
    assert "50,000 events" in wrote
    assert omission.endswith("older ones were left out. To see them, add --until 7.")
    assert data_in(world.project / "timeline.html")["omissions"] == [omission]


def test_a_truncated_export_is_refused_with_its_line(world):
    tell()
    log = export(world, "log.jsonl")
    log.write_text(log.read_text()[:-30])
    world.attempt("timeline", log).refuses("log.jsonl, line 16")
    assert not (world.project / "timeline.html").exists()


def test_a_database_of_another_program_is_not_given_tables(world):
    world.database.parent.mkdir(parents=True)
    world.sql("CREATE TABLE theirs (x)")
    write_timeline("timeline.html")
    assert world.sql("SELECT name FROM sqlite_master") == [("theirs",)]


@linux  # its paths are Linux's
def test_the_changes_and_mail_of_release_0_1_are_shown(world, released):  # noqa: F811
    contents = write_timeline("timeline.html", diffs=True)
    assert any("-one" in diff.lines for diff in contents.diffs.values())
    assert "from the phone" in " ".join(message.body for message in contents.mail)
    assert contents.omissions == ["Older events have been pruned from this log."]
