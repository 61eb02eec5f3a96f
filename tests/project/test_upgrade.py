"""Release 0.1 is installed from a git address and used. Then docs/upgrading.md is followed, with this checkout."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.agents.hooked import Hooked, denial
from tests.world import RELEASE_01, ROOT, finish, needs_linux, until

pytestmark = pytest.mark.slow

OUTER_ENVIRONMENT = dict(os.environ)
"""As it is before `world` replaces the home, in which uv has its settings and its cache."""


def install(world, source):
    uv = shutil.which("uv", path=sysconfig.get_path("scripts"))
    needs_linux(uv, "uv")
    places = {"UV_TOOL_DIR": str(world.root / "tools"), "UV_TOOL_BIN_DIR": str(world.root / "bin")}
    python = Path(sysconfig.get_path("scripts"), "python3")
    command = [uv, "tool", "install", "--quiet", "--force", "--python", python, source]
    subprocess.run(command, check=True, env=OUTER_ENVIRONMENT | places)


def address_of_this_checkout(world):
    """A repository with the files as they are now, committed or not."""
    copy = world.root / "copy"
    for name in ("runtime", "statemachines", "tray"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    for words in (["init"], ["add", "."], ["commit", "-m", "now"]):
        world.git("-C", copy, *words)
    return f"git+{copy.as_uri()}"


def client_with_the_entry_in(world, settings):
    """Claude Code, calling the hook through the line that is installed."""
    (entry,) = json.loads(settings.read_text())["hooks"]["PostToolBatch"]
    client = Hooked(world, "claude", start=False)
    client.hook = ["sh", "-c", entry["hooks"][0]["command"]]
    client.event("SessionStart", source="startup")
    return client


def test_the_steps_keep_the_data_and_bring_the_guard_on_commands(world):
    has_release = not subprocess.run(["git", "-C", ROOT, "cat-file", "-e", RELEASE_01], capture_output=True).returncode
    needs_linux(has_release, f"the commit {RELEASE_01}")
    del world.own["PYTHONPATH"]
    world.dropped.append("PYTHONPATH")
    world.own["PATH"] = f"{world.root / 'bin'}:{os.environ['PATH']}"
    (world.home.parent / ".claude").mkdir()
    world.file("a.txt", "one\ntwo\n")
    for words in (["init"], ["add", "."], ["commit", "-m", "start"]):
        world.git(*words)

    def sh(line):
        return world.run(["sh", "-ec", line]).expect(0).out

    install(world, f"git+{ROOT.as_uri()}@{RELEASE_01}")
    assert sh("bach --version") == "bach 0.1.0\n"
    sh("bach agents install claude")
    before = client_with_the_entry_in(world, world.project / ".claude/settings.local.json")
    before.use("Edit", "a.txt", "ONE\ntwo\n")
    before.event("SessionEnd")
    sh("bach msg send user 'sent under 0.1' --partner=gemini")
    tray = world.spawn(["bach", "tray", "--headless"], quiet=True)
    until(lambda: ("torch_seized", "torch_held") in world.steps("daemon"))

    page = (ROOT / "docs/upgrading.md").read_text("utf-8")
    stop, upgrade, install_hooks, check = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    sh(stop)
    assert finish(tray).code == 0
    assert "uv tool install --force ." in upgrade
    install(world, address_of_this_checkout(world))
    sh(install_hooks)
    assert "ok       hooks: claude: guarded" in sh(check)

    assert "sent under 0.1" in sh("bach msg inbox --partner=user")
    sh("bach undo claude")
    assert (world.project / "a.txt").read_text() == "one\ntwo\n"
    one, other = (client_with_the_entry_in(world, world.home.parent / ".claude/settings.json") for _ in range(2))
    one.bash("echo three >> a.txt")
    assert "discard uncommitted work" in denial("claude", other.begin_command("git reset --hard"))
