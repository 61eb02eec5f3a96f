from contextlib import closing

import pytest

from runtime.config.settings import Settings, load_settings
from tests.views.timeline.day import PCS, Scribe, tell_of_a_busy_evening
from tests.views.timeline.pages import write_timeline


@pytest.fixture
def show(world, browser):
    """Writes a page and opens it. After the test it must have logged no error, and asked for nothing but itself."""
    page = world.project / "timeline.html"

    def show(*words, size=(1440, 900), scheme="light", fragment="", **how):
        if words:
            world.bach("timeline", *words)
        else:
            write_timeline(page, **how)
        browser.open(page, size, scheme, fragment)
        return page

    yield show
    assert browser.complaints() == []
    assert {url.partition("#")[0] for url in browser.requests()} == {page.as_uri()}


@pytest.fixture(scope="package")
def busy_page(tmp_path_factory):
    """It lies in the home that it was made from."""
    home = tmp_path_factory.mktemp("evening")
    settings = Settings(str(home), str(home / "data" / "bach.db"), PCS[0])
    tell_of_a_busy_evening(settings)
    write_timeline(home / "timeline.html", settings, diffs=True)
    return home / "timeline.html"


@pytest.fixture
def show_busy(browser, busy_page):
    yield lambda **how: browser.open(busy_page, **how)
    assert browser.complaints() == []


@pytest.fixture
def scribe(world):
    with closing(Scribe(load_settings())) as scribe:
        yield scribe
