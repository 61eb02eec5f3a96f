"""The manual's examples are run, and its tables are held against the code."""

import inspect
import re
import sys
from pathlib import Path

import pytest

from runtime import api
from runtime.cli.commands import COMMANDS
from runtime.config.settings import KEYS
from tests.world import ROOT, linux

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
@linux
def test_the_terminal_examples_print_what_they_show(world, page):
    """Shown lines must appear in the output, where `...` stands for anything. A silent command must succeed."""
    path = f"{Path(sys.executable).parent}:{world.env()['PATH']}"
    terminals = {name: world.spawn(["sh"], PATH=path) for name in "AB"}
    for name, command, shown in re.findall(
        r"^([AB])\$ (.*)\n((?:(?![AB]\$).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        terminals[name].stdin.write(f'{{ {command}\n}} 2>&1 < /dev/null; echo "exit: $?"\n')
        terminals[name].stdin.flush()
        output = ""
        while not (line := terminals[name].stdout.readline()).startswith("exit: "):
            output += line
        assert shown.strip() or line == "exit: 0\n", (command, output)
        for expected in filter(None, shown.splitlines()):
            assert re.search(".*".join(map(re.escape, expected.split("..."))), output), (command, output)


def test_the_readmes_python_example_runs(world):
    world.run([sys.executable, "-c", *blocks(PAGES[0], "python")]).expect(0)
    assert re.fullmatch(r"1\. lexer\n\[.....\] \[Planner\] lexer is done\n", (world.project / "PLAN.md").read_text())


def test_ci_runs_the_readmes_test_command():
    (command,) = [block.strip() for block in blocks(PAGES[0], "sh") if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text()


def test_every_command_setting_and_method_is_documented():
    reference, agents = ((ROOT / "docs" / name).read_text("utf-8") for name in ("reference.md", "agents.md"))
    assert [name for name in COMMANDS if f"| `bach {name}" not in reference] == []
    assert [key for key in KEYS if f"| `{key}` |" not in reference] == []
    public = [name for name, _ in inspect.getmembers(api.Partner) if not name.startswith("_")]
    assert [name for name in (*public, *api.__all__) if f"`{name}" not in agents] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == []
