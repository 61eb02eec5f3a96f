"""What goes wrong on Windows. Where another system can show the same, it runs there too."""

import sys
import threading
from contextlib import contextmanager

import pytest

from runtime.api import BachError, Partner
from tests.world import BACH, WINDOWS

windows = pytest.mark.skipif(not WINDOWS, reason="needs Windows")


@contextmanager
def being_read(path, seconds):
    with open(path, "rb") as file:
        closer = threading.Timer(seconds, file.close)
        closer.start()
        yield
        closer.cancel()


@pytest.mark.core
def test_a_file_is_replaced_and_a_lock_removed_while_a_reader_has_them_open(world):
    file = world.file("a", "old")
    with Partner("claude") as me:
        with being_read(file, 0.5):
            me.write("a", "new")
        world.bach("llm", "lock", "a", "--partner=gemini")
        with being_read(world.project / "a.lock.gemini", 1.5):
            world.bach("llm", "unlock", "--partner=gemini")
    assert (file.read_text(), world.litter()) == ("new", [])


@windows
@pytest.mark.core
def test_a_reader_that_never_lets_go_gets_the_write_refused_with_the_reason(world):
    file = world.file("a", "old")
    with Partner("claude") as me, being_read(file, 60), pytest.raises(BachError, match="has it open"):
        me.write("a", "new")
    assert (file.read_text(), world.litter()) == ("old", [])


@pytest.mark.core
def test_a_file_is_always_whole_for_a_reader_that_keeps_opening_it(world):
    file = world.file("a", "0" * 1000)
    seen, stop = set(), threading.Event()

    def read():
        while not stop.wait(0.002):
            try:
                seen.add(file.read_text())
            except PermissionError:  # Windows, at the very moment of the replacement
                continue

    (reader := threading.Thread(target=read)).start()
    try:
        with Partner("claude") as me:
            for number in range(40):
                me.write("a", str(number % 10) * 1000)
    finally:
        stop.set()
        reader.join()
    assert len(seen) > 1
    assert seen <= {str(digit) * 1000 for digit in range(10)}


@pytest.mark.skipif(sys.platform == "linux", reason="Linux tells cases apart")
@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.core
def test_letter_case_does_not_make_another_lock(world, exists):
    world.file("Src/Plan.md" if exists else "Src/other")
    world.bach("llm", "lock", "src/PLAN.MD", "--partner=gemini")
    for database in ("bach.db", "other.db"):
        for spelling in ("SRC/plan.md", "sRC"):
            attempt = world.attempt("llm", "lock", spelling, "--timeout=0", BACH_DB=world.database.with_name(database))
            attempt.refuses("locked by gemini")
    world.bach("llm", "unlock", "SRC/plan.MD", "--partner=gemini")
    assert world.litter() == []


@pytest.mark.core
def test_text_in_any_script_is_printed_as_utf_8_whatever_the_code_page(world):
    legacy = {"PYTHONIOENCODING": "cp1252", "BACH_PARTNER": "jürgen"}
    assert "Locked 計画.md as jürgen" in world.bach("llm", "lock", "計画.md", **legacy).out
    world.attempt("llm", "lock", "計画.md", "--timeout=0", PYTHONIOENCODING="cp1252").refuses(
        "計画.md is locked by jürgen"
    )
    world.bach("msg", "send", "jürgen", "-", stdin="Grüße 😀", **legacy)
    assert "Grüße 😀" in world.bach("msg", "ping", **legacy).out


@windows
@pytest.mark.core
def test_run_finds_a_batch_file_as_a_prompt_would(world):
    world.file("tools/build.cmd", "@exit /b 7\r\n")
    path = f"{world.project / 'tools'};{world.env()['PATH']}"
    world.attempt("llm", "run", "a", "--", "build", PATH=path).expect(7)


@windows
@pytest.mark.core
def test_a_name_that_windows_forbids_is_refused(world):
    world.run([*BACH, "llm", "lock", "what?"]).refuses("what?")
    assert world.steps("lock")[-1:] in ([], [("gave_up", "free")])
