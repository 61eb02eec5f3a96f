"""Writes pages in this process, and finds things on them as a pointer would."""

import json

from runtime.config.settings import load_settings
from runtime.eventlog.reader import Filter
from runtime.partners.request import request_of_this_process
from runtime.views.timeline.contents import add_diffs, contents_of_database, opened_for_reading
from runtime.views.timeline.window import LIMIT
from runtime.views.timeline.writing import write_page


def write_timeline(page, settings=None, diffs=False, limit=LIMIT, **matching):
    with opened_for_reading(settings or load_settings()) as workspace:
        contents = contents_of_database(workspace, request_of_this_process(print), Filter(**matching), diffs, limit)
        if diffs:
            add_diffs(contents, workspace, lambda done, total: None)
    write_page(contents, str(page))
    return contents


def data_in(page):
    return json.loads(page.read_text("utf-8").split('type="application/json">')[1].split("</script>")[0])


def sentences(browser):
    """Of all that passes the filter. The list itself has only the lines in view."""
    return browser.run("return view.entries.map(sentenceOf)")


def lane_names(browser):
    return browser.run("return view.stack.lanes.map(({ lane }) => lane.name)")


def moment(browser):
    return browser.texts("#moment li")


def facts(browser, selector="#detail-body"):
    return dict(zip(browser.texts(f"{selector} dt"), browser.texts(f"{selector} dd"), strict=True))


def stretch(browser, start):
    return browser.run("return [view.start, view.end].map((time) => time / 1000 - arguments[0])", start)


def painted(browser):
    """What the lanes have painted, in the words that hovering over it shows."""
    return browser.run("return targets.map((target) => target.text ?? describeTarget(target))")


def place_of(browser, words):
    """The middle of the last painted thing that has these words, on the screen."""
    script = """const box = laneCanvas.getBoundingClientRect();
        const found = targets.findLast((target) => (target.text ?? describeTarget(target)).includes(arguments[0]));
        const top = box.top - laneBox.scrollTop;
        return found && [box.left + (found.left + found.right) / 2, top + (found.top + found.bottom) / 2]"""
    place = browser.run(script, words)
    assert place, (words, painted(browser))
    return place


def click_on_lanes(browser, words):
    browser.drag(*[place_of(browser, words)] * 2)


def pick(browser, picker, label):
    """Two clicks: one opens the picker, and one chooses."""
    (option,) = browser.run("return [...byId(arguments[0])].filter((o) => o.text === arguments[1])", picker, label)
    option.click()
