"""The pickers match exactly, one reset clears them, and the address keeps what was chosen."""

from tests.browser import Keys, one_browser
from tests.views.timeline.day import PARTNERS, PCS, SHOP
from tests.views.timeline.pages import click_on_lanes, lane_names, pick, sentences
from tests.world import linux, until

pytestmark = [one_browser, linux]


def subjects(browser):
    return {sentence.split()[0] for sentence in sentences(browser)}


def files(browser):
    return set(browser.run("return view.entries.flatMap((entry) => entry.files)"))


def search(browser, text):
    browser.press(Keys.ESCAPE)
    browser.find("#search").send_keys(text)


def test_pickers_and_searched_names_match_exactly(browser, show_busy):
    show_busy()
    for choose in (pick, lambda browser, _, name: search(browser, name)):
        for name in ("a.txt", "CLAUDE.md"):
            choose(browser, "file", name)
            assert files(browser) == {f"{SHOP}/{name}"}
        browser.press(Keys.ESCAPE)
        for name in ("claude", "user"):
            choose(browser, "partner", name)
            assert (subjects(browser), lane_names(browser)) == ({name}, [name])
    search(browser, "home")
    assert browser.text("#count") == "nothing matches the filter"
    search(browser, "user/blog")
    assert subjects(browser) == {"ollama"}


def test_a_project_has_its_files_and_partners_and_a_pc_its_own_events(browser, show_busy):
    show_busy()
    pick(browser, "project", "blog")
    assert (lane_names(browser), files(browser)) == (["ollama"], {"/home/user/blog/README.md"})
    assert sentences(browser)[:2] == ["ollama came online by running a command", "ollama asked for blog/README.md"]
    browser.find("#reset").click()
    pick(browser, "pc", PCS[1])
    assert sentences(browser) == [f"the daemon on {PCS[1]} started, to stand by"]


def test_a_lanes_name_filters_by_it_and_reset_and_escape_clear_everything(browser, show_busy):
    show_busy()
    everything = browser.text("#count"), browser.run("return [view.start, view.end]")
    name = '#lane-names [title="Show only claude"]'
    browser.find(name).click()
    assert (lane_names(browser), browser.find("#partner").get_attribute("value")) == (["claude"], "claude")
    browser.find(name).click()
    assert lane_names(browser) == [*PCS, *PARTNERS]
    for reset in (browser.find("#reset").click, lambda: browser.press(Keys.ESCAPE)):
        for picker, label in (("partner", "erin"), ("project", "shop"), ("pc", PCS[0]), ("file", "file7.py")):
            pick(browser, picker, label)
        pick(browser, "show", "Changes")
        browser.find("#zoom-in").click()
        browser.find("#search").send_keys("wrote")
        until(lambda: "search=wrote" in browser.driver.current_url)
        reset()
        assert (browser.text("#count"), browser.run("return [view.start, view.end]")) == everything
        assert set(
            browser.run("return [...byId('pickers').querySelectorAll('select, input')].map((e) => e.value)")
        ) == {""}
        until(lambda: "#" not in browser.driver.current_url)


def test_the_filter_and_the_selection_survive_a_reload(browser, show_busy):
    def chosen():
        values = browser.run("return ['partner', 'file', 'search'].map((id) => byId(id).value)")
        return values, browser.text("#count"), browser.text("#sentence")

    show_busy()
    pick(browser, "partner", "carol")
    pick(browser, "file", "file7.py")
    browser.find("#search").send_keys("o")
    for choose, in_address in (
        (lambda: None, "search=o&at=c"),
        (lambda: (browser.find("#zoom-selected").click(), click_on_lanes(browser, "carol held")), "bar="),
    ):
        choose()
        before = chosen()
        until(lambda: in_address in browser.driver.current_url)  # noqa: B023
        browser.driver.refresh()
        assert chosen() == before
    assert before[2] == "carol held file7.py for 1 s"


def test_an_address_that_names_what_the_page_lacks_says_so(browser, show, scribe):
    scribe.lock("claude", f"{SHOP}/a")
    show(fragment="#partner=%3Cb%3Enobody&at=999&bar=x&show=constructor")
    assert browser.text("#partner :checked") == "<b>nobody (not on this page)"
    assert browser.text("#count") == "nothing matches the filter"


def test_a_lock_on_its_folder_is_part_of_a_files_story(browser, show, scribe):
    for partner, path, is_folder in (("claude", "src", True), ("gemini", "src/a", False), ("codex", "src2", True)):
        scribe.lock(partner, f"{SHOP}/{path}", is_folder)
        scribe.unlock(partner, f"{SHOP}/{path}")
    show()
    pick(browser, "file", "a")
    assert (browser.text("#list-title"), subjects(browser)) == ("The story of a", {"claude", "gemini"})


def test_the_highlights_leave_out_the_routine_steps(browser, show, scribe):
    scribe.clock_in("claude")
    scribe.write("claude", f"{SHOP}/a", "text")
    scribe.wait(1)
    scribe.send("claude", "gemini", "done")
    show()
    pick(browser, "show", "Highlights")
    assert sentences(browser) == ["claude wrote a", "claude sent mail to gemini"]
