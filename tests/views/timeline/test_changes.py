"""Changes, commands, refusals, undos and mail on the page, and which of their texts a written page holds."""

import shlex

import pytest

from runtime.changes.commands import Commands
from runtime.history.origin import Certainty, Origin, Via
from runtime.views.timeline.diffs import newest_diffs
from tests.browser import Keys, one_browser
from tests.views.timeline.day import EVENING, SHOP
from tests.views.timeline.night import HOSTILE, export
from tests.views.timeline.pages import click_on_lanes, data_in, facts, pick, sentences, write_timeline
from tests.world import linux, posix, sql, until

pytestmark = [one_browser, linux]  # the paths in these logs are Linux's
CART = f"{SHOP}/cart.py"


def by_command(scribe, partner, text, certainty=Certainty.CERTAIN):
    name = Commands(scribe.workspace.engine, scribe.workspace.history).keep_text(text)
    return Origin(partner, "edited", Via.SHELL, certainty, task="round the total", command=name)


def tell_of_secrets(scribe, content="SECRET content\n", command="sed SECRET command", body="SECRET body"):
    scribe.clock_in("claude")
    scribe.record(CART, "kept\nold\n")
    scribe.wait(1)
    scribe.record(CART, f"kept\n{content}", by_command(scribe, "claude", command))
    scribe.wait(1)
    scribe.send("claude", "gemini", body)


def test_among_3000_events_the_last_writer_of_a_file_and_its_diff_are_two_clicks_away(browser, show_busy):
    show_busy()
    assert browser.text("#summary span:first-child").startswith("3,002 events, 996 changes")
    assert (len(browser.texts("#partner option")), len(browser.texts("#file option"))) == (1 + 8, 1 + 50)
    pick(browser, "file", "file7.py")
    assert sentences(browser)[-1] == "erin unlocked file7.py"
    assert browser.text("#sentence") == "carol wrote file7.py"
    assert (facts(browser)["Author"], facts(browser)["Task"]) == ("carol", "tidy the cart")
    assert browser.texts("#diff .added, #diff .removed") == ["+the last word"]
    assert browser.is_on_screen("#diff .added")
    assert len(browser.texts("#detail-body .links li")) == 21
    browser.find("#previous").click()
    assert browser.texts("#diff .added")[0].startswith("+edit 957 by ")


def test_the_page_opens_on_each_files_last_change_and_wrote_finds_changes(browser, show_busy):
    show_busy()
    lines = browser.texts("#detail-body li")
    assert (len(lines), lines[0].partition(" ")[2]) == (50, "carol wrote file7.py")
    browser.find("#detail-body a").click()
    until(lambda: browser.texts("#diff .added") == ["+the last word"])
    browser.find("#search").send_keys("wrote file7.py", Keys.ENTER)
    assert len(sentences(browser)) == 21
    assert sentences(browser)[-1] == "carol wrote file7.py"


def test_without_diffs_a_page_holds_no_such_text_and_gives_the_commands_that_show_it(world, browser, show, scribe):
    tell_of_secrets(scribe)
    page = show()
    assert "SECRET" not in page.read_text("utf-8")
    assert "no diffs, command lines or text of mail" in browser.text("#texts-note")
    click_on_lanes(browser, "claude wrote cart.py")
    assert (facts(browser)["Task"], facts(browser)["Command"]) == (
        "round the total",
        "To see it, run: bach timeline --diffs",
    )
    for_a_page, for_a_terminal = browser.texts(".run")
    click_on_lanes(browser, "claude sent mail to gemini")
    (for_mail,) = browser.texts(".run")
    assert "-old" in world.bach(*shlex.split(for_a_terminal)[1:]).out
    assert "SECRET body" in world.bach(*shlex.split(for_mail)[1:]).out
    assert "It holds diffs" in world.bach(*shlex.split(for_a_page)[1:]).out
    assert data_in(page)["diffs"]["2"]["lines"][-1] == "+SECRET content"


@posix
def test_with_diffs_it_says_so_is_private_and_html_in_any_text_stays_text(world, browser, show, scribe):
    tell_of_secrets(scribe, HOSTILE, HOSTILE, HOSTILE)
    world.file("timeline.html").chmod(0o644)
    page = show(diffs=True)
    assert page.stat().st_mode & 0o777 == 0o600
    assert browser.text("#texts-note").startswith("This page holds diffs, command lines and the text of mail.")
    spelt = f"{HOSTILE[:-2]}\\u202e"
    click_on_lanes(browser, "claude wrote cart.py")
    assert browser.texts("#diff div") == ["@@ -1,2 +1,2 @@", " kept", "-old", f"+{spelt}"]
    assert facts(browser)["Command"] == f"{spelt}\n"
    assert (browser.texts("img"), len(browser.texts("script"))) == ([], 2)
    click_on_lanes(browser, "claude sent mail to gemini")
    assert browser.text("#body") == f"{spelt}\n"
    assert (browser.texts("img"), len(browser.texts("script"))) == ([], 2)


def test_a_page_of_exports_says_that_it_has_no_changes_and_reads_no_history(world, browser, show, scribe):
    tell_of_secrets(scribe)
    log = export(world, "log.jsonl")
    show(log)
    assert "An export holds only events" in browser.text("#omissions")
    assert (sentences(browser), browser.text("#texts-note")) == (["claude came online by running a command"], "")
    world.attempt("timeline", log, "--diffs").refuses("exports hold no diffs", code=64)


def test_each_kind_of_change_says_how_sure_its_author_is(browser, show, scribe):
    unclear = Origin(None, "edited", Via.SHELL, Certainty.UNCLEAR, candidates=("claude", "gemini"))
    undo = Origin("user", "undo", Via.UNDO, Certainty.CERTAIN, undoes=(2,))
    for content, origin in (
        (None, Origin(None, "found")),
        ("a\n", by_command(scribe, "claude", "touch cart.py")),
        ("b\n", by_command(scribe, "claude", "make", Certainty.LIKELY)),
        ("a\n", undo),
        ("c\n", unclear),
        ("c\r\n", Origin(None, "found")),
        (b"\0", Origin(None, "found", Via.GIT)),
        (None, by_command(scribe, "gemini", "rm cart.py")),
    ):
        scribe.wait(1)
        scribe.record(CART, content, origin)
    show(diffs=True, fragment="#at=c2")
    assert sentences(browser) == [
        "claude created cart.py",
        "claude probably wrote cart.py",
        "user undid a change of cart.py",
        "perhaps claude or gemini wrote cart.py",
        "someone wrote cart.py outside bach",
        "git wrote cart.py, as HEAD moved",
        "gemini deleted cart.py",
    ]
    assert facts(browser)["Undone"] == "user undid a change of cart.py"
    browser.press("]]]")
    assert browser.texts("#diff .added") == ["+c\\r"]
    browser.press("]")
    assert "The file is binary. It went from 3 to 1 bytes." in browser.text("#detail-body")
    pick(browser, "partner", "gemini")
    assert sentences(browser) == ["perhaps claude or gemini wrote cart.py", "gemini deleted cart.py"]


def test_the_commands_filters_choose_changes_and_mail_too(world, scribe):
    scribe.record(CART, "0")
    scribe.write("claude", CART, "1")  # events 1 to 3
    scribe.send("claude", "gemini", "hello")
    scribe.wait(10)
    scribe.write("gemini", f"{CART}c", "2")
    scribe.send("codex", "user", "hello")
    for matching, changes, mail in (
        ({}, [2, 3], [1, 2]),
        ({"partner": "gemini"}, [3], [1]),
        ({"path": CART}, [2], []),
        ({"path": SHOP}, [2, 3], []),
        ({"since": EVENING + 5}, [3], [2]),
        ({"until": EVENING + 5}, [2], [1]),
        ({"until_id": 3}, [2], [1]),
        ({"machine": "lock"}, [], []),
    ):
        contents = write_timeline(world.project / "timeline.html", **matching)
        assert [change.record.id for change in contents.changes] == changes, matching
        assert [message.id for message in contents.mail] == mail, matching


def test_changes_and_mail_beyond_the_limit_are_said_to_be_left_out(world, scribe):
    for content in "abc":
        scribe.write("claude", CART, content)
        scribe.send("claude", "gemini", content)
    contents = write_timeline(world.project / "timeline.html", limit=2)
    assert ([each.record.id for each in contents.changes], [each.body for each in contents.mail]) == (
        [2, 3],
        ["b", "c"],
    )
    assert contents.omissions[1:] == ["Only the newest 2 changes are shown.", "Only the newest 2 messages are shown."]


def test_diffs_are_bounded_and_say_what_they_lack(world, scribe):
    scribe.write("claude", CART, "history has nothing before this\n")
    scribe.write("claude", CART, "line\n" * 5000)
    scribe.write("claude", f"{SHOP}/b", "x")
    scribe.write("claude", f"{SHOP}/b", "y" * 200_000)
    contents = write_timeline(world.project / "timeline.html", diffs=True)
    expired, long, _, wide = (contents.diffs[number] for number in (1, 2, 3, 4))
    assert (expired.lines, "has expired" in expired.note) == ([], True)
    assert (len(long.lines), long.added, long.removed) == (2000, 5000, 1)
    assert long.note == "This is only the start of the diff, which has 5,002 lines."
    assert (sum(map(len, wide.lines)) <= 100_000, "only the start" in wide.note) == (True, True)
    within_room = newest_diffs(scribe.workspace.history, contents.changes, lambda *_: None, room=105_000)
    assert list(within_room) == [4, 3]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda history: history.write_bytes(b"no database" * 100), "Changes are not shown."),
        (lambda history: sql(history, "UPDATE contents SET data = x'00'"), "is damaged or gone"),
    ],
)
def test_a_damaged_history_leaves_the_rest_of_the_page(world, scribe, damage, said):
    tell_of_secrets(scribe)
    scribe.close()
    damage(world.home / "data" / "history.db")
    contents = write_timeline(world.project / "timeline.html", diffs=True)
    assert (len(contents.window.events), len(contents.mail)) == (1, 1)
    assert said in (world.project / "timeline.html").read_text("utf-8")
