"""Names stay distinct, days are apart, what does not fit is counted, and a phone's screen is enough."""

from runtime.history.origin import Origin
from tests.browser import Keys, one_browser
from tests.views.timeline.day import SHOP
from tests.views.timeline.pages import click_on_lanes, painted, pick, place_of
from tests.world import linux, until

pytestmark = [one_browser, linux]
PHONE = (390, 844)
FAMILY = "👨‍👩‍👧‍👦"
_IS_WHOLE = """return [...document.querySelectorAll(arguments[0])].map((each) => {
    const [box, row] = [each, each.closest(arguments[1])].map((part) => part.getBoundingClientRect());
    return each.scrollWidth <= each.clientWidth && box.right <= row.right && box.bottom <= row.bottom + 1;
})"""


def test_pcs_and_files_stay_distinct_and_whole_on_a_wide_and_a_narrow_screen(browser, show_busy):
    for size in ((1440, 900), PHONE):
        show_busy(size=size)
        first, second = browser.texts("#lane-names strong")[:2]
        assert (first[-2:], second[-2:], "…" in first) == ("01", "02", True)
        assert set(browser.run(_IS_WHOLE, "#lane-names strong", "button")) == {True}
        assert {"shop/README.md", "blog/README.md", "card.py"} <= set(browser.texts("#file option"))
        pick(browser, "file", "card.py")
        assert set(browser.texts(".row .file")) == {"card.py"}
        assert set(browser.run(_IS_WHOLE, ".row .file", ".row")) == {True}


def test_shortened_names_differ_where_the_names_do_and_keep_each_emoji_whole(browser, show_busy):
    show_busy()

    def labels(names, length):
        script = "return [...distinctLabels(arguments[0], (text) => text.length <= arguments[1]).values()]"
        return browser.run(script, names, length)

    assert labels(["DESKTOP-OFFICE-01", "DESKTOP-OFFICE-02", "short"], 9) == ["DESK…E-01", "DESK…E-02", "short"]
    assert labels(["DESKTOP-01-OFFICE", "DESKTOP-02-OFFICE"], 9) == ["…01-…FICE", "…02-…FICE"]
    for length in range(7, 16):
        names = [f"DESKTOP-{one}-OFFICE-{other}-UPSTAIRS" for one in "AB" for other in "CD"]
        assert len(set(labels(names, length))) == 4
    for length in range(23, 70, 3):
        (label,) = labels([FAMILY * 10], length)
        assert label.replace(FAMILY, "") == "…"
    paths = ["/r/a/src/x.py", "/r/b/src/x.py", "/r/b/x.py", "/r/y.py", "C:\\r\\c\\x.py"]
    assert browser.run("return arguments[0].map((path) => pathLabels(arguments[0]).get(path))", paths) == [
        "a/…/x.py",
        "b/…/x.py",
        "b/x.py",
        "y.py",
        "c/x.py",
    ]


def test_days_are_separated_in_the_list_and_on_the_axis(browser, show_busy):
    show_busy()
    assert [tick["label"] for tick in browser.run("return axisTicks()") if tick["isDay"]] == ["2024-01-16"]
    assert browser.text("#day") == "Tue 2024-01-16"
    browser.run("select(model.entries.find((entry) => localDay(entry.time) === '2024-01-16'))")
    browser.press(Keys.LEFT)
    before, day, after = browser.texts(".row:has(+ .day), .day, .day + .row")
    assert (before[:5], day, after[:5]) == ("23:59", "Tue 2024-01-16", "00:00")


def test_bars_that_do_not_fit_are_counted_and_a_click_shows_them(browser, show, scribe):
    paths = [f"{SHOP}/f{number}" for number in range(7)]
    for path in paths:
        scribe.lock("claude", path)
    scribe.wait(10)
    for path in paths:
        scribe.unlock("claude", path)
    show()

    def bars():
        return [words for words in painted(browser) if " held " in words or "more" in words]

    assert bars() == [*(f"claude held f{number} for 10 s" for number in range(3)), "+4 more"]
    click_on_lanes(browser, "+4 more")
    assert bars() == [f"claude held f{number} for 10 s" for number in range(7)]
    click_on_lanes(browser, "show fewer")
    assert bars()[-1] == "+4 more"


def test_a_caption_gives_way_to_the_dot_of_a_message_that_comes_after_it(browser, show, scribe):
    scribe.clock_in("claude")
    scribe.send("claude", "gemini", "which?")
    scribe.wait(2)
    scribe.send("gemini", "claude", "this")
    scribe.wait(100)
    scribe.clock_in("gemini")
    show()
    captions = """const written = [], pen = laneCanvas.getContext("2d");
        pen.fillText = (text) => written.push(text);
        showStretch(model.firstTime, arguments[0] * 1000);
        return written"""
    assert browser.run(captions, 100) == ["to claude"]
    assert browser.run(captions, 10) == ["to gemini", "to claude"]


def test_a_refusal_is_not_hidden_by_a_mark_that_follows_at_once(browser, show, scribe):
    scribe.clock_in("claude")
    scribe.wait(50)
    scribe.ask("claude", f"{SHOP}/a")
    scribe.lock_event("claude", f"{SHOP}/a", "looked", holders=["gemini"], ahead=[], cycle=[], waited=0, limit=0)
    scribe.wait(0.001)
    scribe.record(f"{SHOP}/b", "text", Origin("claude", "write"))
    scribe.wait(50)
    scribe.clock_in("gemini")
    show()
    click_on_lanes(browser, "claude wrote b")
    assert browser.text("#sentence").startswith("claude gave up on a")


def test_at_390_px_the_answer_to_a_tap_is_on_screen_and_controls_fit_a_finger(browser, show_busy):
    show_busy(size=PHONE, scheme="dark")
    assert browser.run("return document.documentElement.scrollWidth") <= PHONE[0]
    browser.tap(*place_of(browser, "held the torch"))
    until(lambda: "held the torch" in browser.text("#sentence"))
    assert browser.is_on_screen("#sentence")
    sizes = """return [...document.querySelectorAll("button, select, input, summary, .row, .links a")]
        .map((control) => [control.outerHTML.slice(0, 40), control.getBoundingClientRect()])
        .filter(([, box]) => box.width > 0 && Math.min(box.width, box.height) < 44)"""
    assert browser.run(sizes) == []
    browser.press(Keys.ESCAPE)
    browser.find("#rows .strong").click()
    assert browser.is_on_screen('.row[aria-selected="true"]')
    assert (browser.is_on_screen("#sentence"), " wrote " in browser.text("#sentence")) == (True, True)
    assert browser.run(sizes) == []
    browser.find("#close").click()
    assert browser.text("#sentence") == ""
