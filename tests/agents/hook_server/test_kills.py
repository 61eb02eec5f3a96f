"""The server is killed or frozen in the middle of calls. Nothing is lost, and nothing is done twice."""

import json
import random
import re
import signal
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from runtime.api import Partner
from runtime.hook_client.address import read_address
from runtime.system.processes import pid_of
from tests.agents.hooked import Hooked, context, denial
from tests.world import finish, freeze, posix, until

pytestmark = pytest.mark.slow

# Runs one call as the server would, and dies at the commit with the given number, just before it or just after.
# Then a second process repeats the call, as the hook does.
_CUT_AND_REPEATED = """
    import json
    from runtime.hook_client.call import HookCall
    from runtime.agents.hooks.run import HookRun
    from runtime.agents.hooks.server.loaded_code import LoadedCode
    from runtime.eventlog.database import Database

    LoadedCode()

    def die_at(point):
        change, passed = Database.change, iter(range(10**6))

        def cutting(self, sql, values=()):
            commits = sql == "COMMIT" or not (self._depth or sql.startswith(("SELECT", "BEGIN")))
            if commits and next(passed) == point:
                os._exit(9)
            cursor = change(self, sql, values)
            if commits and next(passed) == point:
                os._exit(9)
            return cursor

        Database.change = cutting

    def in_a_child(work):
        if (pid := os.fork()) == 0:
            work()
            os._exit(0)
        return os.waitpid(pid, 0)[1] != 0

    for line in sys.stdin:
        payload, point = json.loads(line)
        raw, run, deadline = json.dumps(payload).encode(), os.urandom(6).hex(), time.monotonic() + 8
        call = HookCall(run, ["gemini"], raw, dict(os.environ), os.getcwd(), os.getpid(), deadline)
        was_cut = point is not None and in_a_child(lambda: (die_at(point), HookRun(call).answer()))
        in_a_child(lambda: print(json.dumps([was_cut, *HookRun(call, is_repeat=True).answer()]), flush=True))
"""


class CutOff(Hooked):
    """Gemini gives no ids to its calls, so nothing but bach's own can tell a repeat from a second call."""

    point = None
    was_cut = False

    def __init__(self, world):
        self._hooks = world.python(_CUT_AND_REPEATED)
        super().__init__(world, "gemini")

    def event(self, name, **fields):
        payload = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": self._own(name), **fields}
        print(json.dumps([payload, self.point]), file=self._hooks.stdin, flush=True)
        was_cut, output, errors = json.loads(self._hooks.stdout.readline())
        self.was_cut |= was_cut
        assert (errors, "systemMessage" in output) == ("", False), (self.point, output)
        return json.loads(output) if output else None


def at_every_commit(agent):
    """The last round is the one in which the work was all done, and only the reply was lost."""
    agent.point, agent.was_cut = -1, True
    while agent.was_cut:
        agent.point, agent.was_cut = agent.point + 1, False
        yield agent.point
    assert agent.point > 10


@posix
def test_an_edit_whose_hooks_are_cut_off_anywhere_and_repeated_counts_once(world):
    agent = CutOff(world)
    with Partner("observer") as me:
        for point in at_every_commit(agent):
            world.file(f"{point}", "old")
            me.send("gemini", f"mail {point}.")
            assert agent.before("Edit", f"{point}") is None
            assert world.sql("SELECT count(*) FROM machine_states WHERE machine = 'lock' AND state != 'free'") == [(1,)]
            world.file(f"{point}", "new")
            heard = context(agent.after("Edit", f"{point}"))
            assert (re.findall(r"mail \d+\.", heard), heard.count("bach:")) == ([f"mail {point}."], 1), heard
            assert [version.partner for version in me.history(f"{point}")] == [None, "gemini"]
            assert world.sql("SELECT state FROM machine_states WHERE machine = 'lock' AND state != 'free'") == []
    assert world.litter() == []


@posix
@pytest.mark.parametrize(
    ("ending", "state", "certainty"), [("", "recorded", "certain"), ("; python3 -S -c pass &", "background", "likely")]
)
def test_a_command_whose_hooks_are_cut_off_anywhere_and_repeated_counts_once(world, ending, state, certainty):
    world.git("init", "-q")
    agent = CutOff(world)
    with Partner("observer") as me:
        for point in at_every_commit(agent):
            if not ending:
                world.file(f"by-a-person-{point}", "text")
            agent.bash(f"echo new > {point}{ending}")
            assert me.changes("gemini", path=f"by-a-person-{point}") == []
            assert [(each.partner, each.certainty) for each in me.changes(path=f"{point}")] == [("gemini", certainty)]
            states = world.sql("SELECT state FROM machine_states WHERE machine = 'command' ORDER BY event")
            assert states == [(state,)] * (point + 1)


@pytest.mark.core
@pytest.mark.parametrize("fate", ["killed", pytest.param("frozen", marks=posix)])
def test_a_hook_whose_server_fails_while_it_waits_for_a_lock_gives_the_same_answer(world, fate):
    server = world.warm_up()
    world.bach("llm", "lock", "a", "--partner=rival")
    agent = Hooked(world, "claude")
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(agent.before, "Edit", "a")
        world.until_waiting("claude")
        if fate == "killed":
            server.kill()
        else:
            freeze(server, world.database)
        assert "locked by rival" in denial("claude", answer.result())
    assert list(answer.result()) == ["hookSpecificOutput"]
    until(lambda: world.steps("hook_server")[-2:] == [("inspected", "crashed"), ("listening", "serving")])
    assert server not in world.hook_servers()


_WAKES_LATE = """
    import signal
    from runtime.agents.hooks.server import lifecycle
    from runtime.hook_client.process import answer_and_exit

    def wake_and_then_kill(process, kill=lifecycle.kill_server):
        os.kill(int(sys.argv[1]), signal.SIGCONT)
        time.sleep(1)
        kill(process)

    lifecycle.kill_server = wake_and_then_kill
    answer_and_exit(["claude"])
"""


@posix
def test_a_frozen_server_that_wakes_and_answers_just_before_it_is_killed_loses_no_mail(world):
    server, agent = world.warm_up(), Hooked(world, "claude")
    world.bach("msg", "send", "claude", "hello")
    server.suspend()
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": agent.session})
    hook = world.python(_WAKES_LATE, server.pid, CLAUDE_PID=agent.process.pid)
    assert context(finish(hook, prompt).expect(0).json).count("> hello") == 1
    assert server not in world.hook_servers()


def serving(world):
    (folder,) = (world.home / "data" / "hook-servers").iterdir()
    address = read_address(str(folder))
    if address and not (folder / "starting").exists():
        return next((server for server in world.hook_servers() if server.pid == pid_of(address.process)), None)
    return None


@posix
@pytest.mark.by_chance
def test_under_load_and_random_kills_and_freezes_nothing_is_lost_or_doubled(world, long):
    world.git("init", "-q")
    for name in ("counter", "claude.log", "gemini.log", "codex.log"):
        world.file(name, "")
    world.warm_up()
    agents = [Hooked(world, client) for client in ("claude", "gemini", "codex")]
    agents[0].bash("make")  # which keeps the empty files
    chance, is_over, blows = random.Random(18), threading.Event(), Counter()

    def work(agent):
        rounds, heard = 0, []
        with Partner(f"friend-of-{agent.client}") as friend:
            while not is_over.is_set():
                friend.send(agent.client, f"mail {rounds}.")
                while answer := agent.before("Edit", "counter"):
                    assert "counter is locked by" in denial(agent.client, answer)
                lines = (world.project / "counter").read_text()
                time.sleep(0.01)  # a second holder would lose a line here
                staged = world.temp / agent.client  # or another's scan might keep the half-written file too
                staged.write_text(f"{lines}{agent.client} {rounds}\n")
                staged.replace(world.project / "counter")
                heard += [agent.after("Edit", "counter"), agent.bash(f"echo {rounds} >> {agent.client}.log")]
                rounds += 1
        assert [each["systemMessage"] for each in heard if each and "systemMessage" in each] == []
        assert re.findall(r"> mail (\d+)\.", json.dumps(heard)) == [str(number) for number in range(rounds)]
        return rounds

    with ThreadPoolExecutor() as pool:
        working = [pool.submit(work, agent) for agent in agents]
        try:
            while blows.total() < (150 if long else 8) and not any(each.done() for each in working):
                server = until(lambda: serving(world))
                time.sleep(chance.uniform(0, 0.5))
                blow = chance.choice([signal.SIGKILL, signal.SIGSTOP])
                with suppress(psutil.NoSuchProcess):
                    server.send_signal(blow)
                blows[blow.name] += 1
                until(lambda server=server: server not in world.hook_servers())
        finally:
            is_over.set()
        rounds = {agent.client: each.result() for agent, each in zip(agents, working, strict=True)}

    print(blows, rounds, file=sys.stderr)
    authors = [line.split()[0] for line in (world.project / "counter").read_text().splitlines()]
    assert Counter(authors) == rounds
    with Partner("observer") as me:
        assert [version.partner for version in me.history("counter")] == [None, *authors]
        for name, count in rounds.items():
            assert [version.partner for version in me.history(f"{name}.log")] == [None] + [name] * count
