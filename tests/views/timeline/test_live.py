"""The live page in a browser, with agents that work through their hooks."""

import pytest

from runtime.api import Partner
from tests.agents.hooked import Hooked, denial
from tests.browser import Keys, one_browser
from tests.views.timeline.night import HOSTILE
from tests.views.timeline.pages import click_on_lanes, facts, painted, pick, sentences
from tests.views.timeline.served import Served
from tests.world import linux, until

pytestmark = [one_browser, linux]


@pytest.fixture(autouse=True)
def leave_the_page(browser):
    """It would go on asking for news."""
    yield
    browser.driver.get("about:blank")


def hold_still(browser):
    """Shows the past up to the last mail. Lanes that reach to now move between finding a mark and clicking it."""
    browser.run("showStretch(model.firstTime, model.mail.at(-1).time + 50 - model.firstTime)")


def test_it_shows_a_new_change_and_catches_up_after_its_server_restarts(world, browser):
    served = Served(world)
    browser.open(served.url)
    until(lambda: browser.texts("#agents li") == ["No agent is online."])
    assert browser.texts("#detail-body .run") == ["bach agents install --user"]
    with Partner("claude", task="split the parser") as me:
        me.write("a.txt", "one\n")
        until(lambda: "claude created a.txt" in browser.text("#detail-body"))
        assert facts(browser, "#agents") == {"Task": "split the parser"}
        pick(browser, "file", "a.txt")
        until(lambda: browser.texts("#diff .added") == ["+one"])
        assert browser.complaints() == []
        assert {url.partition("?")[0].rpartition("/")[0] for url in browser.requests()} == {served.url.split("/?")[0]}

        connected = browser.find("#connection").value_of_css_property("background-color")
        served.kill()
        until(lambda: browser.text("#connection") == "Reconnecting…")
        assert browser.find("#connection").value_of_css_property("background-color") != connected
        assert "This is how things stood at" in browser.text("#trouble")
        me.write("a.txt", HOSTILE)
        assert Served(world).url == served.url
        until(lambda: "claude wrote a.txt" in sentences(browser))
    assert (browser.text("#connection"), browser.text("#trouble")) == ("Live", "")
    assert browser.text("#sentence") == "claude created a.txt"
    assert sentences(browser).count("claude created a.txt") == 1
    browser.find("#next").click()
    until(lambda: browser.texts("#diff .added") == [f"+{HOSTILE[:-2]}\\u202e"])
    assert browser.texts("img") == []
    until(lambda: "at=c2" in browser.driver.current_url)
    browser.driver.refresh()
    until(lambda: browser.text("#sentence") == "claude wrote a.txt")
    browser.find("#to-now").click()
    assert browser.find("#now").is_displayed()


def test_a_long_log_opens_on_its_newest_part_and_the_rest_follows(world, browser, busy_page):
    served = Served(world, BACH_HOME=busy_page.parent)
    first = served.ask("/news", newest="")
    assert (len(first["events"]), first["isOnlyTheNewest"]) == (2000, True)
    browser.open(served.url)
    until(lambda: browser.text("#summary").startswith("3,002 events, 996 changes"))
    assert browser.text("#omissions") == ""
    browser.open(served.url, fragment="#at=4")
    until(lambda: browser.text("#sentence") == "carol came online by running a command")
    assert browser.complaints() == []


def test_it_opens_on_now_and_the_lanes_have_all_that_agents_do(world, browser):
    world.git("init", "-b", "main")
    world.file("tax.py", "RATE = 19\n")
    world.git("add", ".")
    world.git("commit", "-m", "tax")
    world.git("worktree", "add", "-b", "rules", world.root / "rules")
    world.warm_up()
    claude, gemini = Hooked(world, "claude"), Hooked(world, "gemini", folder=world.root / "rules")
    claude.event("UserPromptSubmit", prompt="raise the rate")
    gemini.event("UserPromptSubmit", prompt="add the rules")
    claude.bash("sed -i s/19/21/ tax.py")
    gemini.use("Edit", world.root / "rules" / "tax.py", "RATE = 7\n")
    denial("gemini", gemini.begin_command(f"git -C {world.project} reset --hard"))
    gemini.event("Stop")
    claude.event("Notification", notification_type="permission_prompt")
    with Partner("codex") as codex, codex.lock("PLAN.md"):
        codex.write("notes", "x")
        codex.undo("codex")
        codex.send("claude", "I have the plan")
        world.start("llm", "lock", "PLAN.md", "--partner=ollama")
        world.until_waiting("ollama")
        browser.open(Served(world).url, size=(1440, 1200))
        until(lambda: browser.texts("#conflicts .alarm") and browser.texts("#waiters .waiting"))
        assert browser.texts("#now h2") == ["Agents now", "Locks", "Waiting", "Coming conflicts", "Torch"]
        assert browser.texts("#agents .badge") == ["asking its user", "online", "idle", "online"]
        first = facts(browser, "#agents li:first-child")
        assert first == {"Task": "raise the rate", "Branch": "main", "Touched": "project/tax.py"}
        assert browser.text("#locks li").startswith("codex holds PLAN.md for ")
        assert browser.text("#waiters li").endswith("; it is held by codex")
        assert browser.text("#conflicts li").startswith("tax.py: claude on main, and gemini on rules.")
        assert browser.text("#torch") == "Nobody holds the torch."

    until(lambda: any(sentence.startswith("ollama locked") for sentence in sentences(browser)))
    hold_still(browser)
    for words in ("claude worked", "claude waited for its user", "gemini was idle", "codex undid", "codex sent mail"):
        assert any(words in each for each in painted(browser)), words
    click_on_lanes(browser, "claude wrote project/tax.py")
    until(lambda: browser.texts("#diff .added") == ["+RATE = 21"])
    shown = facts(browser)
    assert [shown[name] for name in ("Author", "Task", "Command")] == [
        "claude",
        "raise the rate",
        "sed -i s/19/21/ tax.py",
    ]
    pick(browser, "file", "project/tax.py")
    assert {"claude's command ended", "gemini's command was refused, as it would discard work of claude"} <= set(
        sentences(browser)
    )
    click_on_lanes(browser, "command was refused")
    assert facts(browser)["Command"].endswith("reset --hard")
    browser.press(Keys.ESCAPE)
    pick(browser, "show", "Commands")
    hold_still(browser)
    click_on_lanes(browser, "claude ran a command")
    assert browser.text("#detail-body .links li").endswith("claude wrote project/tax.py")
    assert browser.complaints() == []
    log = str(world.sql("SELECT * FROM machine_events"))
    assert [text for text in ("s/19/21", "reset --hard", "RATE", "I have the plan") if text in log] == []
