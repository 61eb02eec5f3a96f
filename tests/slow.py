"""A plugin: tests marked `slow` are left out of a run unless it asks for them, and the summary says how many."""

import pytest

LEFT_OUT = pytest.StashKey[int]()
# With any of these, the run either needs every test or has made its own choice.
_OPTIONS_THAT_ASK = ("--slow", "--long", "--edges", "-k", "-m")
_HEAVY_FIXTURES = {"browser", "homeassistant_core", "postgres_server"}


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")
    parser.addoption("--long", action="store_true", help="run the endurance tests at full length")


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


def pytest_itemcollected(item):
    if _HEAVY_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def _is_slow(item):
    """A mark on the test or on its parameter counts before the module's."""
    own_marks = {mark.name for mark in item.own_markers}
    if "quick" in own_marks and "slow" not in own_marks:
        return False
    return item.get_closest_marker("slow") is not None


def pytest_collection_modifyitems(session, config, items):
    if any(config.getoption(option) for option in _OPTIONS_THAT_ASK):
        return
    kept, left_out = [], []
    for item in items:
        is_named = session.isinitpath(item.path)  # by its file or its id, not by a folder
        if _is_slow(item) and not is_named:
            left_out.append(item)
        else:
            kept.append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=left_out)
    config.stash[LEFT_OUT] = len(left_out)
    if hasattr(config, "workeroutput"):
        config.workeroutput["slow_left_out"] = len(left_out)


def pytest_testnodedown(node):
    """Under xdist the workers collect, each the same tests, and the main process writes the summary."""
    output = getattr(node, "workeroutput", {})  # a worker that crashed has none
    if "slow_left_out" in output:
        node.config.stash[LEFT_OUT] = output["slow_left_out"]


@pytest.hookimpl(wrapper=True, tryfirst=True)  # so that the line comes after the list of skipped tests
def pytest_terminal_summary(terminalreporter, config):
    yield
    if count := config.stash.get(LEFT_OUT, 0):
        terminalreporter.line(f"Slow tests left out: {count}. Add --slow to run them too.", yellow=True)
