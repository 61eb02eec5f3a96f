"""No false picture: what is over is not shown as going on, on the page or by `why`."""

import time

import pytest

from runtime.config.settings import load_settings
from runtime.eventlog.reader import Filter
from runtime.views.timeline.endings import logged_endings
from runtime.views.timeline.window import window_of_database
from statemachines.conversation import CONVERSATION
from statemachines.daemon import DAEMON
from tests.browser import one_browser
from tests.daemon.pcs import PC
from tests.views.timeline.day import EVENING, SHOP
from tests.views.timeline.night import export
from tests.views.timeline.pages import click_on_lanes, facts, moment, pick, sentences, stretch, write_timeline
from tests.world import linux

pytestmark = [one_browser, linux]
PLAN = f"{SHOP}/PLAN.md"
_LOOK = {"alive": None, "limit": 300, "missing_for": None, "held_as": "lease", "planted": False}


def kill(process):
    process.kill()
    process.wait()


def test_a_killed_holders_torch_ends_when_a_standby_takes_it_in_their_merged_exports(world, browser, show):
    torch, timing = f"folder:{world.root / 'torch'}", {"heartbeat_seconds": 0.2, "torch_expiry_seconds": 3}
    a, b = PC(world, "PC-A", torch, **timing), PC(world, "PC-B", torch, **timing)
    holder = a.start()
    standby = b.start("--standby", reaching="standby")
    kill(holder)
    b.until("torch_held")
    kill(standby)
    show(export(world, "a.jsonl", **a.env), export(world, "b.jsonl", **b.env))
    assert [line.partition(" torch ")[0] for line in moment(browser)] == ["PC-B holds the"]
    assert sentences(browser)[-2:] == [
        "PC-B took the torch from PC-A",
        "PC-A no longer held the torch (presumed), since PC-B took the torch from it",
    ]
    click_on_lanes(browser, "PC-A held the torch for at most")
    assert browser.text("#sentence").endswith("its end is presumed, since PC-B took the torch from it")
    assert facts(browser)["Noticed"] == "No event on this page records its end."


def test_in_one_home_a_dead_daemon_is_told_by_its_own_pc(world, browser, show):
    kill(PC(world, "PC-A").start())
    show()
    assert moment(browser) == ["Nothing is held or waited for."]
    assert sentences(browser)[-1] == "PC-A no longer held the torch (presumed), since its process had died"
    b = PC(world, "PC-B")
    b.start()
    found_dead = "the daemon on PC-A was found dead"
    assert b.bach("why", "daemon", "--json").json["summary"][-1].startswith(f"Earlier, {found_dead}")
    log = export(world, "log.jsonl")
    for words in ([], [log, log]):
        show(*words)
        assert [line.partition(" torch ")[0] for line in moment(browser)] == ["PC-B holds the"]
        pick(browser, "pc", "PC-A")
        assert any(sentence.startswith(found_dead) for sentence in sentences(browser))


def test_a_lease_that_ran_out_unobserved_is_free_on_the_page_as_it_is_for_why(world, browser, show, monkeypatch):
    monkeypatch.setenv("BACH_LOCK_STALE_SECONDS", "0.3")
    world.bach("llm", "lock", "a.txt", "--partner=claude", BACH_LOCK_STALE_SECONDS=0.3)
    time.sleep(0.4)
    logged = world.steps("lock")
    state, claim, *_ = world.bach("why", "a.txt", "--json", BACH_LOCK_STALE_SECONDS=0.3).json["summary"]
    assert (state, "since it was not renewed in time" in claim) == ("a.txt is free.", True)
    show()
    assert moment(browser) == ["Nothing is held or waited for.", "Online: claude"]
    assert sentences(browser)[-1] == "claude no longer held a.txt (presumed), since it was not renewed in time"
    click_on_lanes(browser, "claude held a.txt for at most")
    assert world.steps("lock") == logged


@pytest.mark.parametrize(
    ("trigger", "observed"), [("inspected", {**_LOOK, "age": 7200}), ("partner_crashed", {"alive": None}), (None, {})]
)
def test_a_lease_ends_when_it_ran_out_however_late_that_was_noticed(world, browser, show, scribe, trigger, observed):
    scribe.lock("claude", PLAN)
    scribe.wait(7200)
    if trigger:
        scribe.lock_event("claude", PLAN, trigger, **observed)
        show()
    else:
        scribe.clock_in("gemini")
        show(export(world, "log.jsonl"))
    click_on_lanes(browser, "claude held PLAN.md for at most 5 min; its end is presumed")


def test_an_unnoticed_end_is_at_its_time_and_not_in_a_window_that_ends_before_it(world, scribe):
    scribe.lock("claude", PLAN)
    page = world.project / "timeline.html"
    (ending,) = write_timeline(page).unnoticed
    assert ending.at == pytest.approx(EVENING + 300, abs=30)  # it reads the clock twice
    assert write_timeline(page, until=EVENING + 100).unnoticed == []
    assert write_timeline(page, partner="gemini").unnoticed == []


def test_a_lease_of_an_agent_at_work_and_a_torch_that_was_kept_are_not_cut_short(scribe):
    scribe.fire(CONVERSATION, "c", "started", {}, "claude")
    scribe.fire(CONVERSATION, "c", "prompted", {}, "claude")
    scribe.lock("claude", PLAN)
    for pc in ("PC-A", "PC-B"):
        scribe.fire(DAEMON, pc, "lock_taken", {"standby": False}, pc=pc)
        scribe.fire(DAEMON, pc, "torch_seized", {"taken_from": "PC-A"}, pc=pc)
    scribe.wait(7200)
    scribe.clock_in("gemini")

    def endings():
        found = logged_endings(window_of_database(load_settings().database, Filter()), 300, can_look=False)
        return [(ending.instance[1], ending.at) for ending in found]

    assert endings() == [("PC-A", EVENING)]
    crossed = {"holder": "PC-A", "holder_run": "a", "run": "b", "standby": True, "epoch": 2, "epoch_seen": 1}
    scribe.fire(DAEMON, "PC-B", "looked", crossed, pc="PC-B")
    assert endings() == []


def test_a_turn_that_its_user_broke_off_ends_then_and_not_at_the_next_look(browser, show, scribe):
    scribe.fire(CONVERSATION, "c", "started", {}, "claude")
    scribe.fire(CONVERSATION, "c", "prompted", {}, "claude")
    scribe.wait(600)
    report = {"alive": True, "silence": 600, "state_age": 600, "report": "idle", "report_age": 420}
    scribe.fire(CONVERSATION, "c", "inspected", report, "claude")
    scribe.wait(60)
    scribe.fire(CONVERSATION, "c", "prompted", {}, "claude")
    show()
    click_on_lanes(browser, "claude worked for at most 3 min; its end is presumed, since its user had stopped the turn")
    click_on_lanes(browser, "claude was idle for 8 min")


def test_a_clicked_wait_is_one_sentence_its_facts_are_folded_and_focus_frames_it(browser, show, scribe):
    scribe.lock("claude", PLAN)
    scribe.wait(5)
    scribe.ask("gemini", PLAN)
    scribe.wait(0.7)
    scribe.unlock("claude", PLAN)
    scribe.grant("gemini", PLAN, waited=0.7)
    scribe.ask("codex", PLAN)
    scribe.wait(3)
    scribe.lock_event("codex", PLAN, "looked", holders=["gemini"], ahead=[], cycle=[], waited=3, limit=3)
    scribe.unlock("gemini", PLAN)
    show()
    click_on_lanes(browser, "codex waited 3 s for PLAN.md, held by gemini, and did not get it")
    click_on_lanes(browser, "claude held PLAN.md for 5.7 s, while gemini waited")
    click_on_lanes(browser, "gemini waited 0")
    assert browser.text("#sentence") == "gemini waited 0.7 s for PLAN.md, held by claude"
    assert [line.rpartition(" for ")[0] for line in moment(browser)] == [
        "claude holds PLAN.md",
        "gemini waits for PLAN.md",
    ]
    assert " 0 ms" not in browser.text("#main")
    assert not browser.find("#facts dl").is_displayed()
    browser.find("#raw summary").click()
    assert browser.find("#facts dl").is_displayed()
    browser.find("#zoom-selected").click()
    assert stretch(browser, EVENING) == pytest.approx([4.86, 5.84], abs=0.01)
    show(fragment="#5")  # the event that ends the wait
    browser.press("z")
    assert stretch(browser, EVENING) == pytest.approx([4.86, 5.84], abs=0.01)
