"""Runs the day in rounds. The moves of a round start together and race; a test run lasts over several rounds."""

import shlex
from pathlib import Path
from typing import NamedTuple

from tests.agents.clients.real import Call, Shell
from tests.working_day import judge, shop
from tests.working_day.agents import Agent
from tests.working_day.moves import Move, new_mark
from tests.working_day.witness import PERSON, Witness, author_of, marks_in
from tests.world import BACH


class RunningTests(NamedTuple):
    agent: Agent
    name: str


class Undo(NamedTuple):
    agent: str
    overlapped: set
    """The files in which bach has left a change, since later work has built on it."""
    brought_back: set
    """The files in which the undo has taken another's work too, and which the person has then brought back."""


class Day:
    """Copilot works in the worktree, and the other three in the main checkout. The person works in both."""

    def __init__(self, world):
        self.main, self.side = world.project, world.root / "side"
        self._world = world
        self._gates = world.root / "gates"
        self._gates.mkdir()
        world.own["BACH_HOOK_SERVER"] = "true"
        for path, text in shop.files().items():
            world.file(path, text)
        world.git("init", "-q")
        world.git("config", "user.name", "test")
        world.git("config", "user.email", "test@example.invalid")
        world.git("add", "-A")
        world.git("commit", "-qm", "The first release")
        world.git("worktree", "add", "-q", self.side)
        world.file("drafts/idea.md", f"{new_mark(PERSON)}, from yesterday\n")
        self.agents = [Agent(world, name, self.main) for name in ("claude", "gemini", "codex")]
        self.agents.append(Agent(world, "copilot", self.side))
        self.witness = Witness(self.main, self.side)

    def begin_turns(self, prompt):
        for agent in self.agents:
            agent.begin_turn(prompt)
        for agent in self.agents:
            agent.wait()

    def end_turns(self):
        for agent in self.agents:
            agent.end_turn()
        self._look()

    def round(self, *moves):
        """Returns the real changes. Each move that is to write something must have done so."""
        changes = self.race(*moves)
        idle = {move.agent.name: move.agent for move in moves if move.writes}
        for change in changes:
            idle.pop(change.author, None)
        assert not idle, f"nothing was written by {list(idle)}"
        return changes

    def race(self, *moves):
        """A round in which a move may come to nothing."""
        for move in moves:
            move.agent.start(*move.steps)
        for move in moves:
            move.agent.wait()
        return self._look(*moves)

    def begin_tests(self, agent, after=None, in_background=False):
        """`after` is a move of one shell command, which then goes on with `&&` and the tests."""
        name = new_mark(agent.name)
        command = f"python3 tools/run_tests.py {name}"
        if after:
            command = f"{after.steps[0].command} && {command}"
        if in_background:  # as Copilot spells it
            agent.start(Call("bash", {"command": command, "description": "the tests", "mode": "async"}))
            agent.wait()
        else:
            agent.start(Shell(command))
        agent.wait_until((self._gates / f"{name}.begun").exists)
        self._look(*([after] if after else []))
        return RunningTests(agent, name)

    def end_tests(self, tests):
        (self._gates / f"{tests.name}.over").touch()
        tests.agent.wait_until((self._gates / f"{tests.name}.written").exists)
        tests.agent.wait()
        self._look(Move(tests.agent, [], [f"reports/{tests.name}.txt"]))

    def person_saves(self, path):
        """Puts a line into the file, as an editor would that shows the file as it is."""
        first, *rest = path.read_text().splitlines(keepends=True)
        path.write_text("".join([first, f"# {new_mark(PERSON)}\n", *rest]))
        self.witness.look(lambda changed: [PERSON] if changed == path else [])

    def person_runs(self, program, *words):
        """Returns the result, whatever its exit code."""
        result = self._world.run([*(BACH if program == "bach" else [program]), *words])
        self.witness.look(lambda _: [PERSON])
        return result

    def person_undoes(self, agent):
        """As bach's answers advise. Where a formatter's run is in the way, that is undone first."""
        formatting = {each["id"] for each in self._listed() if "ruff format" in (each["command"] or "")}
        for overlap in self.person_runs("bach", "undo", agent, "--dry-run", "--json").json["overlaps"]:
            if overlap["later_change"] in formatting:
                self.person_runs("bach", "undo", "--change", overlap["later_change"])
        before = self.witness.files
        done = self.person_runs("bach", "undo", agent, "--partial", "--json").expect(0).json
        others_lost = {mark for mark in judge.missing_marks(self.witness) if author_of(mark) != agent}
        brought_back = set()
        for file in done["files"]:
            if file["is_only_likely"] and marks_in(before.get(Path(file["path"]))) & others_lost:
                self.person_runs("bach", "undo", "--change", file["id"]).expect(0)
                brought_back.add(Path(file["path"]))
        return Undo(agent, {Path(each["path"]) for each in done["overlaps"]}, brought_back)

    def judgement(self):
        record = judge.read_record(self._world.home / "data" / "history.db", self._listed())
        return judge.judge(self.witness.changes, record)

    def _listed(self):
        listed = []
        for checkout in (self.main, self.side):
            line = f"cd {shlex.quote(str(checkout))} && {shlex.join(BACH)} changes --since 1d --json"
            listed += self._world.run(["sh", "-c", line]).expect(0).json["changes"]
        return listed

    def _look(self, *moves):
        def writers(path):
            return [move.agent.name for move in moves if any(map(path.is_relative_to, _written_by(move)))]

        return self.witness.look(writers)


def _written_by(move):
    return [Path(move.agent.folder, each).resolve() for each in move.writes]
