"""The wheel, built from this checkout and installed into a clean venv."""

import os
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest

from tests.world import ROOT, finish, posix, until

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel"), posix]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The bin folder of a clean venv with the wheel. Made before `world`, while pip still has its settings."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv" / "bin" / "python", "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], check=True, env=environment)
    subprocess.run([*pip, "install", *folder.glob("*.whl")], check=True, env=environment)
    return folder / "venv" / "bin"


def test_the_wheel_carries_the_licence(installed):
    (folder,) = installed.parent.glob("lib/*/site-packages/bach_coord-*.dist-info")
    assert metadata.Distribution.at(folder).metadata["License-Expression"] == "MIT"
    assert (folder / "licenses" / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_the_installed_wheel_does_the_main_job_outside_the_checkout(installed, world):
    del world.own["PYTHONPATH"]
    world.dropped.append("PYTHONPATH")
    python, bach = installed / "python", installed / "bach"
    assert (
        f"{ROOT}{os.sep}runtime"
        not in world.run([python, "-c", "import runtime, tray; print(runtime.__file__)"]).expect(0).out
    )

    daemon = [python, "-m", "runtime.daemon"]
    first = world.spawn(daemon)
    until(lambda: ("torch_seized", "torch_held") in world.steps("daemon"))
    world.run(daemon).refuses("already running")
    second = world.spawn(daemon, TMPDIR=world.root, BACH_PC_NAME="PC-B")
    assert "TORCH LOST: PC-B" in finish(first).expect(2).out
    world.run([*daemon, "--stop"], TMPDIR=world.root).expect(0)
    finish(second).expect(0)

    script = "from runtime.api import Partner\nme = Partner('claude')\nfor _ in range(20): me.append('tally', 'x')"
    for worker in [world.spawn([python, "-c", script]) for _ in range(4)]:
        finish(worker).expect(0)
    assert (world.project / "tally").read_text() == "x" * 80
    world.run([bach, "llm", "lock", "tally", "--partner=gemini"]).expect(0)
    world.run([bach, "llm", "lock", "tally", "--timeout=0"]).refuses("locked by gemini")

    assert "complete" in world.run([bach, "replay"]).expect(0).out
    assert "torch_lost -> exit2" in world.run([bach, "log", "--machine=daemon"]).expect(0).out
    world.run([bach, "diagram", "--check", "-o", ROOT / "diagrams"]).expect(0)
    world.run([bach, "timeline"]).expect(0)
    assert "function paintLanes" in (world.project / "timeline.html").read_text("utf-8")
    assert "protocol V3" in world.run([bach, "--help", "multi_llm"]).expect(0).out
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert world.run([bach, "--version"]).expect(0).out == f"bach {version}\n"
