"""What Claude Code's installed entries cost, with the hook server and without it."""

import json
import os
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from itertools import count

from tests.benchmarks.logs import fill
from tests.benchmarks.measuring import beside
from tests.changes.project import commit_all
from tests.released.source import unpack_first_release
from tests.world import World

BARE = [sys.executable, "-c", "pass"]
_calls = count()


class Agent:
    """Runs the hooks that the project's settings ask for, as Claude Code does, and notes how long each takes."""

    def __init__(self, world, session, folder=None, **env):
        self._hooks = json.loads((world.project / ".claude/settings.local.json").read_text())["hooks"]
        self._session, self._folder = session, folder or world.project
        self._env = world.env(**{"CLAUDE_PID": os.getpid(), **env})
        self.times = defaultdict(list)
        self.failures = []
        self._event("start", "SessionStart")

    def bare(self):
        self._timed("python", BARE, "")

    def edit(self, name, may_be_denied=False):
        path = self._folder / name
        self._tool(
            "edit", "Edit", {"file_path": str(path)}, lambda: path.write_text(f"{next(_calls)}\n"), may_be_denied
        )

    def change(self, name, effect):
        path = self._folder / name
        self._tool("edit", "Edit", {"file_path": str(path)}, lambda: effect(path))

    def leave(self):
        self._event("end", "SessionEnd")

    def read(self, name):
        self._tool("read", "Read", {"file_path": str(self._folder / name)})

    def shell(self, label, command, effect=None):
        self._tool(label, "Bash", {"command": command}, effect)

    def median(self, label):
        return statistics.median(self.times[label])

    def hooks_of(self, label):
        return {key.partition(" ")[2]: self.median(key) for key in self.times if key.startswith(f"{label} ")}

    def _tool(self, label, tool, tool_input, effect=None, may_be_denied=False):
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"call-{next(_calls)}"}
        if '"deny"' in self._event(label, "PreToolUse", **call):
            assert may_be_denied
        else:
            if effect:
                effect()
            self._event(label, "PostToolUse", **call)
        self._event(label, "PostToolBatch")

    def _event(self, label, name, **fields):
        entry = self._hooks[name][0]
        if "matcher" in entry and fields["tool_name"] not in entry["matcher"].split("|"):
            return ""
        hook = entry["hooks"][0]
        command = [hook["command"], *hook["args"]] if "args" in hook else ["/bin/sh", "-c", hook["command"]]
        payload = {"session_id": self._session, "cwd": str(self._folder), "hook_event_name": name, **fields}
        answer = self._timed(f"{label} {name}", command, json.dumps(payload))
        if "not guarded" in answer:
            self.failures.append(answer)
        return answer

    def _timed(self, label, command, text):
        started = time.perf_counter()
        done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=self._folder, env=self._env)
        self.times[label].append(time.perf_counter() - started)
        return done.stdout


def _project(world):
    fill(world, 100_000, 10)
    world.git("init", "-q")
    for number in range(100):
        world.file(f"src/{number}.py", f"number = {number}\n" * 100)
    commit_all(world)
    world.bach("agents", "install", "claude")
    return world.warm_up()


def hook(world):
    """With 10 partners online and 100,000 events logged. The last figure is for the same with the server off."""
    _project(world)
    served, alone = Agent(world, "served"), Agent(world, "alone", BACH_HOOK_SERVER="false")
    for number in range(41):
        served.bare()
        served.read(f"src/{number}.py")
        served.edit(f"src/{number}.py")
        served.shell("ls", "ls src | head")
        alone.edit(f"src/{number + 50}.py")
    assert served.failures + alone.failures == []
    python = served.median("python")
    lines = [f"python -c pass {python * 1000:.1f} ms"]
    for label in ("edit", "read", "ls"):
        ratios = (f"{name} {seconds / python:.2f}x" for name, seconds in served.hooks_of(label).items())
        lines.append(f"{label}: {', '.join(ratios)}")
    whole = [sum(agent.hooks_of("edit").values()) for agent in (served, alone)]
    return "\n  ".join([*lines, f"all hooks of an edit {beside(*whole, 'the server off')}"])


def beside_first_release(world):
    """All hooks of an edit, beside those of release 0.1. Both have a new home, and are alone in it."""
    (world.root / "old").mkdir()
    old_world = World(world.root / "old")
    old_world.own["PYTHONPATH"] = str(unpack_first_release(world.root / "release"))
    for each in (world, old_world):
        each.file("a.py", "number = 1\n" * 100)
        each.git("init", "-q")
        commit_all(each)
        each.bach("agents", "install", "claude")
    world.warm_up()
    agents = [Agent(each, "session") for each in (world, old_world)]
    for _ in range(41):
        for agent in agents:
            agent.edit("a.py")
    assert not any(agent.failures for agent in agents)
    assert old_world.steps("lock")
    return beside(*(sum(agent.hooks_of("edit").values()) for agent in agents), "release 0.1")


def busy(world):
    """Six agents edit, while a seventh waits for a lock, and an eighth has 2,000 changed files scanned."""
    _project(world)
    world.bach("llm", "lock", "held", "--partner=rival")
    large = world.root / "large"
    large.mkdir()
    subprocess.run(["git", "init", "-q", large], check=True)
    waiter, scanner = Agent(world, "waiter"), Agent(world, "scanner", large)

    def change_all():
        for number in range(2000):
            (large / f"{number}.txt").write_text(f"{next(_calls)}\n" * 100)

    def hook_time(editors, pause, others):
        agents = [Agent(world, f"editor-{number}") for number in range(editors)]

        def edit(number):
            time.sleep(pause * number / editors)
            agents[number].edit(f"src/{number}.py")
            time.sleep(pause * (1 - number / editors))

        _repeat_together([lambda number=number: edit(number) for number in range(editors)] + others, seconds=15)
        assert not any(agent.failures for agent in agents)
        times = [each for agent in agents for key in agent.times if key.startswith("edit") for each in agent.times[key]]
        return statistics.median(times)

    others = [lambda: waiter.edit("held", may_be_denied=True), lambda: scanner.shell("make", "make", change_all)]
    lines = [
        f"{what}: a hook {beside(hook_time(6, pause, others), hook_time(1, pause, []), 'one agent alone')}"
        for what, pause in (("an edit a second", 1), ("without a pause", 0))
    ]
    return "\n  ".join(
        [*lines, f"a scan took {scanner.median('make PostToolUse'):.1f} s, and {len(scanner.failures)} were late"]
    )


def _repeat_together(jobs, seconds):
    end = time.monotonic() + seconds

    def repeat(job):
        while time.monotonic() < end:
            job()

    threads = [threading.Thread(target=repeat, args=(job,)) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


_MANY_CALLS = """
    import json
    from runtime.hook_client.call import HookCall
    from runtime.hook_client.asking import ask_server

    folder = os.getcwd()

    def event(name, session, **fields):
        raw = json.dumps({"session_id": session, "cwd": folder, "hook_event_name": name, **fields}).encode()
        run, deadline = os.urandom(6).hex(), time.monotonic() + 8
        call = HookCall(run, ["claude"], raw, dict(os.environ), folder, os.getpid(), deadline)
        assert ask_server(call).answer[1] == ""

    for line in sys.stdin:
        for turn in range(100):
            session = f"{line.strip()}-{turn // 10}"
            event("UserPromptSubmit", session, prompt="go on")
            for step in range(33):
                path = f"{folder}/src/{(turn + step) % 100}.py"
                tool = "Bash" if step % 3 == 0 else "Read" if step % 3 == 1 else "Edit"
                given = {"command": "ls" if step else "make"} if tool == "Bash" else {"file_path": path}
                call = {"tool_name": tool, "tool_input": given, "tool_use_id": os.urandom(6).hex()}
                event("PreToolUse", session, **call)
                if tool == "Edit":
                    Path(path).write_text(call["tool_use_id"])
                event("PostToolUse", session, **call)
                event("PostToolBatch", session)
            if turn % 10 == 9:
                event("SessionEnd", session)
        print()
"""


def lasting(world):
    """100,000 hooks, sent by one process in place of 100,000, and then a minute without any."""
    server = _project(world)
    sender, sizes = world.python(_MANY_CALLS, CLAUDE_PID=os.getpid()), []
    for batch in range(10):
        print(batch, file=sender.stdin, flush=True)
        assert sender.stdout.readline(), sender.stderr.read()
        sizes.append(f"{server.memory_info().rss / 1e6:.1f}")
    before = sum(server.cpu_times()[:2])
    time.sleep(60)
    share = (sum(server.cpu_times()[:2]) - before) / 60
    return f"MB after each 10,000 hooks: {', '.join(sizes)}; idle {share:.3%} of a core"
