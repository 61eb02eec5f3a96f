"""Agents and a person edit a real checkout at random, and undoing one agent is held against a simple model.

The model knows which line is which. Each step is one that its two states determine: a single line of any text, or a
block of new lines, in one place. Nobody can tell apart two edits among equal lines that give the same file.
"""

import os
import random
from contextlib import closing

import pytest

from runtime.changes.selection import Selection
from runtime.shell.reading import UNREAD
from runtime.system.place import place_of
from runtime.workspace import commands, undos
from tests.changes.project import commit_all, tree
from tests.locks.in_process import ShiftedClock, open_workspace, request_of
from tests.world import posix

pytestmark = posix

AGENTS = ("claude", "gemini", "codex")
REPEATED = (b"}", b"", b"pass")


class Line:
    def __init__(self, text, author):
        self.text, self.author, self.remover = text, author, None


class File:
    """All lines that it has ever had. A binary file has one at a time."""

    def __init__(self, author, texts, end):
        self.author, self.remover, self.end = author, None, end
        self.lines = [Line(text, author) for text in texts]

    def present(self, without="nobody"):
        return [each for each in self.lines if each.author != without and each.remover in (None, without)]

    def content(self, without="nobody"):
        if self.author == without or self.remover not in (None, without):
            return None
        return b"".join(line.text for line in self.present(without))


class Model:
    def __init__(self, seed):
        self.random, self.numbers, self.files = random.Random(seed), iter(range(10**6)), {}
        for name, end in (("unix", b"\n"), ("windows", b"\r\n"), ("unended", b"\n")):
            texts = [self.random.choice([*REPEATED, self.new_text(), self.new_text()]) + end for _ in range(25)]
            if name == "unended":
                texts.append(b"no newline")
            self.files[name] = File("base", texts, end)
        self.files["binary"] = File("base", [b"\0" + self.new_text()], None)

    def new_text(self):
        return b"line %d" % next(self.numbers)

    def step(self, author):
        name = self.random.choice([name for name, file in self.files.items() if file.remover is None])
        file, kind = self.files[name], self.random.random()
        if kind < 0.1:
            self.files[f"new/{next(self.numbers)}"] = File(author, [self.new_text() + b"\n"], b"\n")
        elif kind < 0.2 and name != "unix":
            file.remover = author
            if kind < 0.16:
                self.files[f"moved-{next(self.numbers)}"] = File(
                    author, [each.text for each in file.present()], file.end
                )
        elif file.end is None:
            file.present()[0].remover = author
            file.lines.append(Line(b"\0" + self.new_text(), author))
        else:
            self.edit(file, author)

    def edit(self, file, author):
        line = self.random.choice(file.present())
        kind = self.random.choice(["insert", "block", "rewrite", "remove"] if len(file.present()) > 1 else ["insert"])
        end = file.end if line.text.endswith(b"\n") or kind != "rewrite" else b""
        texts = {
            "insert": [self.random.choice([*REPEATED, self.new_text()])],
            "block": [self.new_text(), self.new_text()],
            "rewrite": [self.new_text()],
            "remove": [],
        }[kind]
        place = file.lines.index(line)
        file.lines[place:place] = [Line(text + end, author) for text in texts]
        if kind in ("rewrite", "remove"):
            line.remover = author

    def contents(self, without="nobody"):
        contents = {name: file.content(without) for name, file in self.files.items()}
        return {name: content for name, content in contents.items() if content is not None}


def contents_of(world):
    return {name: content for name, (content, _) in tree(world.project).items()}


def put_on_disk(world, model):
    wanted, found = model.contents(), contents_of(world)
    for name in found.keys() - wanted.keys():
        os.unlink(world.project / name)
    for name, content in wanted.items() - found.items():
        world.file(name, content)


def undo_outcomes(world, workspace, seed):
    """Whether each agent's undo was carried out."""
    model, place = Model(seed), place_of(str(world.project))
    put_on_disk(world, model)
    commit_all(world)
    for _ in range(12):
        author = model.random.choice([*AGENTS, "person"])
        request = request_of(author)
        if author != "person":
            commands.begin(workspace, request, place, "call", "./edit", UNREAD)
        model.step(author)
        put_on_disk(world, model)
        if author == "person":  # what the person does in two saves between scans is one step
            commands.scan(workspace, request, place)
        else:
            commands.finish(workspace, request, "call", commands.Ending())
        if model.random.random() < 0.1:
            world.git("add", "-A")
            world.git("commit", "-qm", "now and then", "--allow-empty")
    user, whole = request_of("user")._replace(folder=str(world.project)), tree(world.project)
    for agent in AGENTS:
        done = undos.undo(workspace, user, Selection(agent), False, False, 0)
        assert contents_of(world) == model.contents("nobody" if done.refused else agent), (seed, agent)
        if done.files:
            assert not undos.undo(
                workspace, user, Selection(ids=[each.id for each in done.files]), False, False, 0
            ).refused
        assert tree(world.project) == whole, (seed, agent)
        yield not done.refused


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 60), marks=pytest.mark.slow)], ids=["few", "many"])
def test_undoing_an_agent_gives_the_models_tree_or_nothing_and_undoing_that_gives_the_bytes_back(world, seeds):
    outcomes = []
    with closing(open_workspace(world.database, ShiftedClock())) as workspace:
        for seed in seeds:
            world.project = world.root / f"seed-{seed}"
            world.project.mkdir()
            world.git("init", "-q")
            outcomes += undo_outcomes(world, workspace, seed)
    assert len(outcomes) / 3 < sum(outcomes) < len(outcomes)
