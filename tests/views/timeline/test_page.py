"""The page in a real browser. After each test it has logged no error and asked for nothing but itself."""

import json

import pytest

from runtime.system.clock import utc_text
from runtime.views.timeline.page_data import machine_data
from statemachines.catalog import MACHINES
from tests.browser import Keys, one_browser
from tests.daemon.pcs import PC
from tests.views.timeline import pages
from tests.views.timeline.night import HOSTILE, START, export, tell
from tests.views.timeline.pages import facts, lane_names, moment, pick
from tests.world import finish

pytestmark = one_browser


def selected(browser):
    return int(browser.text("#detail-title").split()[1])


def stretch(browser):
    return pages.stretch(browser, START)


def point(browser, lane, seconds, below=8):
    """Where a lane's first row of bars shows a moment, on the screen."""
    script = """const box = laneCanvas.getBoundingClientRect();
        const stacked = view.stack.lanes.find(({ lane }) => lane.name === arguments[0]);
        return [box.left + xOf(arguments[1] * 1000), box.top + stacked.barsTop + arguments[2]]"""
    return browser.run(script, lane, START + seconds, below)


def colour_at(browser, *place):
    """The name of the theme's colour that the lanes show there."""
    script = """const box = laneCanvas.getBoundingClientRect(), [x, y] = arguments;
        const style = getComputedStyle(laneCanvas), copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(laneCanvas, Math.round(box.left - x), Math.round(box.top - y));
        const hex = [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((n) => padded(n.toString(16))).join("");
        return Object.keys(SPAN_KINDS).find((kind) => style.getPropertyValue(`--${kind}`) === `#${hex}`) ?? null"""
    return browser.run(script, *point(browser, *place, 1))


def test_a_real_run_has_a_lane_for_each_pc_and_partner(world, browser, show):
    first = PC(world, "PC-A", heartbeat_seconds=0.2).start()
    claude = world.holder("claude", "PLAN.md")
    gemini = world.start("llm", "lock", "PLAN.md", "--partner=gemini")
    world.until_waiting("gemini")
    PC(world, "PC-B").start()
    finish(first).expect(2)
    finish(claude, "\n").expect(0)
    finish(gemini).expect(0)
    show()
    assert lane_names(browser) == ["PC-A", "PC-B", "claude", "gemini"]
    browser.press("/", "torch_lost no_longer_ours", Keys.ENTER)
    assert browser.text("#sentence") == "PC-B took the torch, as PC-A noticed"
    doings = [line.rpartition(" for ")[0] for line in moment(browser)[:3]]
    assert doings == ["PC-B holds the torch", "claude holds PLAN.md", "gemini waits for PLAN.md"]


def test_spans_are_painted_and_a_click_shows_the_event_in_full(browser, show):
    tell()
    show()
    places = [("PC-A", 65), ("PC-A", 145), ("PC-B", 65), ("claude", 85), ("claude", 145), ("gemini", 95)]
    assert [colour_at(browser, *place) for place in places] == ["torch", None, "standby", "held", "lost", "waiting"]
    browser.drag(*[point(browser, "gemini", 130)] * 2)
    assert browser.text("#sentence") == "gemini held PLAN.md for 50 s"
    browser.find("#row-9").click()
    assert browser.text("#detail-title") == "Event 10 2024-01-15 17:01:40.000"  # in the browser's zone
    assert browser.text("#sentence") == "gemini locked PLAN.md after 20 s"
    assert browser.texts("#guards .passed") == ["nobody_in_the_way(holders=[], ahead=[])"]
    assert facts(browser, "#facts")["limit"] == "60"
    assert facts(browser)["Before"] == "gemini asked for PLAN.md 20 s earlier"
    for button, event in (("#next", 15), ("#next", 15), ("#previous", 10), ("#back", 9), ("#row-12", 13)):
        browser.find(button).click()
        assert selected(browser) == event
    assert [guard.partition("(")[0] for guard in browser.texts("#guards .quiet")][:1] == ["no_record"]


def test_stepping_moves_the_diagram_and_the_moment(world, browser, show):
    tell()
    show(fragment="#8")
    assert moment(browser) == [
        "PC-A holds the torch for 60 s",
        "PC-B stands by for 50 s",
        "claude holds PLAN.md for 10 s",
        "gemini waits for PLAN.md from this moment",
        "Online: claude",
    ]
    browser.press(Keys.HOME)
    for machine, trigger, dest in world.sql("SELECT machine, trigger, dest FROM machine_events"):
        title, arrow, state = browser.texts("#diagram-title, .arrow.current title, .state.current text:not(.hint)")
        assert (machine in title, trigger in arrow, state) == (True, True, dest)
        browser.press(Keys.RIGHT)
    assert browser.run("return getComputedStyle(document.querySelector('.arrow.grouped.current')).display") != "none"
    assert moment(browser) == ["claude has yet to hear that it lost PLAN.md for 70 s", "Online: claude"]


def test_filters_narrow_the_list_and_the_steps(browser, show):
    tell()
    show()
    pick(browser, "show", "Events of: lock")
    assert browser.text("#count") == "6 of 16"
    assert lane_names(browser) == ["claude", "gemini"]
    browser.find("#search").send_keys("GEMINI asked", Keys.ENTER)
    assert browser.texts(".row .words") == ["gemini asked for PLAN.md"]
    browser.press("]")
    assert selected(browser) == 10
    browser.press(Keys.LEFT)
    assert selected(browser) == 8
    browser.press("/", "nowhere", Keys.ENTER)
    browser.press(Keys.DOWN, Keys.END)
    assert (browser.text("#count"), browser.text("#sentence")) == ("nothing matches the filter", "")
    browser.press("/")
    browser.press(Keys.ESCAPE)
    assert browser.text("#count") == "16"


def test_keys_and_the_mouse_zoom_and_pan(browser, show):
    tell()
    show(fragment="#8")
    whole = stretch(browser)
    browser.press("z")
    assert stretch(browser) == pytest.approx([76, 104])
    browser.press(Keys.SHIFT, Keys.RIGHT)
    assert stretch(browser) == pytest.approx([83, 111])
    browser.drag(point(browser, "claude", 100), point(browser, "claude", 90))
    assert stretch(browser) == pytest.approx([93, 121], abs=0.2)
    browser.press("0")
    browser.press("+", "-")
    assert stretch(browser) == pytest.approx(whole)
    top = browser.find("#overview").rect["y"] + 10
    browser.drag(*[(point(browser, "claude", seconds)[0], top) for seconds in (40, 80)])
    assert stretch(browser) == pytest.approx([40, 80], abs=0.5)
    browser.run("laneCanvas.dispatchEvent(new WheelEvent('wheel', { deltaY: -300, ctrlKey: true }))")
    assert stretch(browser)[1] < 60
    browser.press(Keys.END)
    assert stretch(browser)[0] < 160 < stretch(browser)[1]


def test_tab_reaches_every_control_with_a_visible_focus(browser, show):
    tell()
    show(fragment="#16")
    controls = browser.run("""return [...document.querySelectorAll("a, button, input, select, summary, [tabindex]")]
        .filter((control) => control.checkVisibility())""")
    for control in controls:
        browser.driver.execute_cdp_cmd(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Tab", "windowsVirtualKeyCode": 9}
        )
        focus = "return [document.activeElement, getComputedStyle(document.activeElement).outlineStyle]"
        assert browser.run(focus) == [control, "solid"]
    browser.find("#list").send_keys(Keys.UP, Keys.UP, Keys.DOWN)
    assert browser.find("#list").get_attribute("aria-activedescendant") == "row-14"
    browser.press("?")
    assert browser.find("#keys").is_displayed()


def test_it_follows_the_systems_theme_and_fits_a_narrow_window(browser, show):
    tell()
    show(scheme="dark", size=(380, 800))
    assert browser.run("return document.documentElement.scrollWidth") <= 380
    background = "return getComputedStyle(document.body).backgroundColor"
    assert browser.run(background) == "rgb(14, 17, 22)"
    browser.find("#theme").click()
    assert browser.run(background) == "rgb(238, 240, 243)"
    assert colour_at(browser, "gemini", 135) == "held"


def test_hostile_text_stays_text(browser, show):
    tell(path=f"/{HOSTILE}", task=HOSTILE, pc="<b>PC-A")
    show(fragment="#5")
    assert browser.text("#sentence") == f'claude began "{HOSTILE[:-2]}\\u202e\\n"'
    assert browser.texts("#facts dd") == [f"{HOSTILE[:-2]}\\u202e\\u000a"]
    browser.press(Keys.RIGHT * 3)
    assert moment(browser)[0] == "<b>PC-A holds the torch for 60 s"
    assert "<img src=x " in moment(browser)[2]
    assert "<img src=x onerror=alert(1)>" in facts(browser)["File"]
    assert (browser.texts("img, b"), len(browser.texts("script"))) == ([], 2)


def test_the_policy_forbids_scripts_that_are_not_the_pages(browser, show):
    show()
    browser.run("document.body.append(element('script', {}, 'document.title = 1'))")
    assert browser.driver.title == "bach timeline"
    assert "Content Security Policy" in browser.complaints()[0]
    assert browser.find("meta[http-equiv]").get_attribute("content").startswith("default-src 'none';")


def test_an_empty_log_says_so(browser, show):
    show()
    assert browser.find("#empty").is_displayed()
    assert not browser.find("#main").is_displayed()


def test_a_window_that_begins_mid_span_knows_what_was_held(browser, show):
    tell()
    show(limit=7, fragment="#10")
    assert "Only the newest 7 events" in browser.find("#omissions").text
    assert moment(browser) == [
        "PC-A holds the torch for at least 80 s",
        "PC-B stands by for at least 70 s",
        "gemini holds PLAN.md from this moment",
        "claude has yet to hear that it lost PLAN.md for at least 10 s",
        "Online: claude",
    ]


def test_a_pruned_log_knows_what_was_held(world, browser, show):
    tell()
    world.bach("log", "prune", "--until=9")
    show(fragment="#10")
    assert "pruned" in browser.find("#omissions").text
    assert moment(browser)[0] == "PC-A holds the torch since before the first event"
    assert moment(browser)[3:] == [
        "claude has yet to hear that it lost PLAN.md since before the first event",
        "Online: claude",
    ]


def test_a_partners_timeline_has_no_spans_of_others_that_it_cannot_follow(browser, show):
    tell()
    show("--partner=gemini", fragment="#10")
    assert "only partner gemini" in browser.text("#summary")
    assert moment(browser) == ["gemini holds PLAN.md from this moment"]


def test_exports_are_merged_and_a_redacted_one_works(world, browser, show):
    tell(path="/project/secret.md")
    plain = export(world, "a.jsonl", "--machine=lock")
    show(plain, export(world, "b.jsonl", "--redact"), "--since", utc_text(START + 80))
    assert len(set(browser.texts('#lane-names [title^="Show only claude on "]'))) == 2
    browser.press(Keys.HOME)
    assert len([line for line in moment(browser) if line.startswith("claude on ") and " holds " in line]) == 2


def test_unknown_machines_and_edges_are_drawn_from_their_events(world, browser, show):
    tell()
    lines = [json.loads(line) for line in export(world, "log.jsonl").read_text().splitlines()]
    lines[-2] |= {"dest": "<i>shelved"}
    lines[-1] |= {"machine": "constructor", "source": "cold", "dest": "warm", "at": "z", "guards": {"<u>": True}}
    show(world.file("log.jsonl", "\n".join(map(json.dumps, lines))), fragment="#16")
    assert browser.text("#sentence") == "constructor b went to warm: failed"
    assert (browser.texts("#diagram .state text"), browser.texts("#guards li")) == (["cold", "warm"], ["<u>()"])
    browser.press(Keys.LEFT)
    assert browser.text("#diagram .state.current text") == "<i>shelved"


def test_damaged_columns_are_shown_as_they_are(world, browser, show):
    tell()
    world.log_is_sound = False
    world.sql("DROP TRIGGER machine_events_no_update")
    world.sql("UPDATE machine_events SET facts = '{oops', guards = x'ff', at = x'00', path = x'01' WHERE id = 15")
    world.sql("UPDATE machine_states SET context = '{oops'")
    show(fragment="#15")
    assert browser.texts("#facts dl *") == ["unreadable", "{oops"]


def test_every_machine_is_laid_out_with_no_arrow_through_a_state(browser, show):
    tell()
    show()
    script = """const machine = arguments[0], { boxes, arrows } = drawingOf(machine);
        const centres = [...boxes.values()].map((box) => box.transform.baseVal[0].matrix)
            .map((m) => ({ x: m.e, y: m.f }));
        const points = (arrow) => arrow.querySelector("path").getAttribute("d").slice(1).split("L")
            .map((pair) => pair.split(" ")).map(([x, y]) => ({ x, y }));
        const isThrough = (edge) => points(arrows.get(edge)).some((at) => centres.some((box) => isInside(at, box, 0)));
        return [new Set(centres.map(JSON.stringify)).size, machine.edges.filter((e) => !e.grouped && isThrough(e))]"""
    for machine in MACHINES.values():
        assert browser.run(script, machine_data(machine)) == [len(machine.states), []]


def test_each_main_path_runs_straight_down_a_column(browser, show):
    tell()
    show()
    for machine in MACHINES.values():
        places = browser.run("return Object.fromEntries(placesOf(arguments[0]))", machine_data(machine))
        for path in machine.main_paths:
            own = [places.pop(state) for state in machine.states_along(path) if state in places]
            assert len(own) > 1
            assert len({place["x"] for place in own}) == 1, machine.name
            assert [place["y"] for place in own] == sorted({place["y"] for place in own}), machine.name


def test_the_main_path_is_told_and_bold_and_the_way_taken_has_a_colour_of_its_own(browser, show):
    tell()
    show("--machine=daemon")
    browser.press(Keys.HOME)
    (path,) = MACHINES["daemon"].main_paths
    assert browser.texts("#main-paths li > *") == ["starting → locked → torch_held → torch_lost → exit2", path.story]
    looks = """return [...document.querySelectorAll(arguments[0])].map((line) => getComputedStyle(line))
        .map((style) => [parseFloat(style.strokeWidth), style.stroke])"""
    (taken,) = browser.run(looks, ".arrow.main.visited path")
    ahead = browser.run(looks, ".arrow.main:not(.visited) path")
    others = browser.run(looks, ".arrow:not(.main) path")
    assert len(ahead) == 3
    assert min(width for width, _ in (taken, *ahead)) > 2 * max(width for width, _ in others)
    assert taken[1] not in {colour for _, colour in ahead + others}
