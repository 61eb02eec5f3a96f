"""Which runs of pytest include the slow tests, tried on a small suite with this project's settings."""

import re
import shutil
import sys

import pytest

from tests.world import ROOT

pytestmark = pytest.mark.slow

SUITE = """
import pytest

def test_light(): pass

@pytest.mark.slow
def test_heavy(): pass
"""
SLOW_MODULE = """
import pytest

pytestmark = pytest.mark.slow

@pytest.mark.quick
@pytest.mark.parametrize("size", [1, pytest.param(1000, marks=pytest.mark.slow)])
def test_main_promise(size): pass

def test_detail(): pass
"""
HEAVY_FIXTURE = """
import pytest

@pytest.fixture
def browser(): pass

def test_page(browser): pass
"""


@pytest.fixture
def run_pytest(world):
    shutil.copy(ROOT / "pyproject.toml", world.project)
    world.file("tests/first_test.py", SUITE)
    world.file("tests/second_test.py", SUITE)

    def run(*words, options=""):
        command = [sys.executable, "-m", "pytest", "-p", "xdist.plugin", "-p", "pytest_timeout", "-n0", *words]
        output = world.run(command, PYTEST_ADDOPTS=options, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1).expect(0).out
        left_out = re.findall(r"Slow tests left out: (\d+)\. Add --slow", output)
        return int(re.search(r"(\d+) passed", output)[1]), left_out

    return run


@pytest.mark.parametrize("words", [[], ["-n2"], ["tests"]], ids=["plain", "with workers", "a folder"])
def test_a_run_leaves_slow_tests_out_and_says_how_many(run_pytest, words):
    assert run_pytest(*words) == (2, ["2"])


@pytest.mark.parametrize(
    ("word", "passed"),
    [("--long", 4), ("-mslow", 2), ("-kheavy", 2), ("tests/first_test.py", 2), ("tests/first_test.py::test_heavy", 1)],
)
def test_a_slow_test_that_is_asked_for_runs(run_pytest, word, passed):
    assert run_pytest(word) == (passed, [])


def test_a_slow_module_keeps_its_quick_tests_and_a_heavy_fixture_makes_a_test_slow(world, run_pytest):
    world.file("tests/first_test.py", SLOW_MODULE)
    world.file("tests/second_test.py", HEAVY_FIXTURE)
    assert run_pytest() == (1, ["3"])


def test_the_environment_can_ask_for_slow_tests_as_it_does_in_ci(run_pytest):
    assert run_pytest(options="--slow") == (4, [])
    assert re.search(r"^export PYTEST_ADDOPTS='--slow\b", (ROOT / ".ci" / "run").read_text(), re.MULTILINE)
