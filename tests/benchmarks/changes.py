"""What scans cost beside `git status`, and how `changes`, `blame` and `undo` grow."""

import json
import shutil
import statistics
import subprocess
import time
from contextlib import closing

from runtime.config.settings import load_settings
from runtime.history.file_state import FileState
from runtime.history.origin import FOUND, Certainty, Origin, Via
from runtime.partners.request import request_of_this_process
from runtime.shell.reading import read_command
from runtime.system.place import place_of
from runtime.workspace import commands
from runtime.workspace.workspace import Workspace
from tests.benchmarks.measuring import beside, seconds, seconds_and_megabytes, timed
from tests.world import BACH, HOOK


def open_workspace(world):
    return closing(Workspace.open(load_settings()._replace(home=str(world.home), database=str(world.database))))


def scans(world):
    """All that bach does before and after a script that changes one clean file, with 20 files uncommitted."""
    world.warm_up()
    return "; ".join(f"{count:,} files: {_scans_among(world, count)}" for count in (5000, 100_000))


def _scans_among(world, count):
    world.project = world.root / f"project-{count}"
    for number in range(count):
        world.file(f"src/{number // 1000}/{number // 50}/{number}.py", f"number = {number}\n")
    world.git("init", "-q")
    world.git("add", "-A")
    world.git("-c", "gc.auto=0", "commit", "-qm", "all")
    for number in range(20):
        world.file(f"new/{number}", str(number))
    time.sleep(2)  # git and bach both read a file again that is as young as their last look
    world.git("status")
    folder, place = str(world.project), place_of(str(world.project))
    request = request_of_this_process(print)._replace(folder=folder, partner="agent")
    status, both, hooks = [], [], {"make": [], "ls": []}
    with open_workspace(world) as workspace:
        for number in range(21):
            reading = read_command("make", folder, {})
            before = seconds(commands.begin, workspace, request, place, "call", "make", reading)
            world.file(f"src/0/0/{number}.py", "changed\n")
            both.append(before + seconds(commands.finish, workspace, request, "call", commands.Ending()))
            status.append(seconds(lambda: subprocess.run(["git", "status"], cwd=folder, capture_output=True)))
    for _ in range(11):
        for text, times in hooks.items():
            call = {"session_id": "s", "cwd": folder, "tool_name": "Bash", "tool_input": {"command": text}}
            payloads = [json.dumps(call | {"hook_event_name": name}) for name in ("PreToolUse", "PostToolUse")]
            times.append(sum(timed(world, [*HOOK, "claude"], payload) for payload in payloads))
    writing, reading = map(statistics.median, hooks.values())
    in_process = beside(statistics.median(both), statistics.median(status), "git status")
    return f"{in_process}; its two hook processes {beside(writing, reading, 'those of a read-only command')}"


def reports(world):
    """Whole processes, with two agents that take turns. Each figure stands beside that for a quarter of the size."""
    results = []
    for what, sizes in (("files", ((500, 2), (125, 2))), ("versions", ((1, 2000), (1, 500)))):
        large, small = (_reports_on(world, *size) for size in sizes)
        figures = [
            f"{name} {beside(time_taken, small[name][0], 'a quarter')} in {memory} MB"
            for name, (time_taken, memory) in large.items()
        ]
        results.append(f"{max(sizes[0])} {what}: {', '.join(figures)}")
    return "; ".join(results)


def _reports_on(world, files, versions):
    shutil.rmtree(world.home, ignore_errors=True)
    world.project = world.root / f"project-{files}-{versions}"
    with open_workspace(world) as workspace:
        for name in range(files):
            lines = [f"line {number} of file {name}\n" for number in range(2000 if files == 1 else 200)]
            path = world.file(str(name), "".join(lines))
            workspace.history.record(str(path), FileState(path.read_bytes(), None), FOUND)
            for number in range(versions):
                lines[number] = f"change {number}\n"
                origin = Origin(("claude", "gemini")[number % 2], "edited", Via.EDIT, Certainty.CERTAIN)
                workspace.history.record(str(path), FileState("".join(lines).encode(), None), origin)
            world.file(str(name), "".join(lines))
    world.bach("changes")
    reports = (["changes", "--since", "1d"], ["blame", "0"], ["undo", "claude"])
    return {words[0]: seconds_and_megabytes(world, *words) for words in reports}


def diff(world):
    """`llm diff` of a lock file of 20,000 lines, most of them repeated, beside GNU diff."""

    def lock_file(step):
        return "".join(f'"p{n}": {{\n  "version": "1.{n % step}",\n  "dev": true\n}},\n' for n in range(5000))

    world.bach("llm", "write", "new", stdin=world.file("old", lock_file(7)).read_text())
    world.bach("llm", "write", "new", stdin=lock_file(9))
    own = statistics.median(timed(world, [*BACH, "llm", "diff", "new"]) for _ in range(7))
    gnu = statistics.median(seconds(world.run, ["diff", "-u", "old", "new"]) for _ in range(7))
    return beside(own, gnu, "GNU diff")
