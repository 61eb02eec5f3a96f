"""Runs the real file protocol under every interleaving of a few contenders.

An actor is a function of a disk. To find its next operation it is run again from the start, with the
answers it has had so far, until it asks something new. A state is the disk and each actor's answers.
"""

import os
from functools import cache

import pytest

from runtime.locks.document import Document, parse
from runtime.locks.exclusion import CONTEST_SECONDS, LockFiles
from runtime.locks.lockfile import LockFileSpec
from runtime.system.clock import Clock
from runtime.system.paths import Target

NOW = 1_800_000_000
FOLDER = Target(os.path.abspath("/p"), True)
FILE = Target(os.path.join(FOLDER.path, "f"), False)


class Asked(BaseException):
    pass


class Script:
    """Stands in for the disk, with the operations `enter`, `leave`, `stage` and `land` for the judge."""

    def __init__(self, answers):
        self.answers = iter(answers)
        self.question = None

    def __getattr__(self, operation):
        def ask(*arguments):
            for answer in self.answers:
                return Document(parse(answer), NOW, NOW) if operation == "read" and answer else answer
            self.question = self.question or (operation, *arguments)
            raise Asked

        return ask


class TwoTries(Clock):
    elapsed = 0

    def now(self):
        return NOW

    def monotonic(self):
        return self.elapsed

    def awake(self):
        return 0

    def sleep(self, _):
        self.elapsed += CONTEST_SECONDS


def answer(files, inside, operation, *arguments):
    """Changes `files`, and returns the answer and the number of holders."""
    path = arguments[0] if arguments else None
    match operation:
        case "names":
            return tuple(
                sorted(os.path.basename(f) for f in files if os.path.dirname(f) == path and "lock." in f)
            ), inside
        case "paths_below":
            return tuple(sorted(f for f in files if "lock." in f)), inside
        case "read":
            return files.get(path), inside
        case "holds":
            return arguments[1].encode() in files.get(path, b""), inside
        case "create":
            return path not in files and bool(files.setdefault(path, arguments[2])), inside
        case "rewrite":
            if found := arguments[1].encode() in files.get(path, b""):
                files[path] = arguments[2]
            return found, inside
        case "stage":
            files[path] = b"staged"
        case "land":
            assert not (files.pop(path, None) and inside), "a write landed under another's lock"
        case "enter":
            assert not inside, "two holders"
            return None, 1
        case "leave":
            return None, 0
        case "remove_lock" | "remove_staged":
            files.pop(path, None)
    return None, inside


def explore(actors, files, protocol=LockFiles):
    """Returns how many different actors got to hold the lock in some interleaving."""

    @cache
    def question(actor, answers):
        disk = Script(answers)
        try:
            actor(protocol(TwoTries(), lambda _: False, disk), disk)
        except Asked:
            return disk.question
        return None

    start = (frozenset(files.items()), 0, ((),) * len(actors))
    seen, frontier, holders = {start}, [start], set()
    while frontier:
        disk, inside, histories = frontier.pop()
        for at, actor in enumerate(actors):
            if asked := question(actor, histories[at]):
                files = dict(disk)
                reply, now_inside = answer(files, inside, *asked)
                history = (*histories[at], reply)
                holders |= {at} if asked[0] in ("enter", "land") else set()
                state = (frozenset(files.items()), now_inside, (*histories[:at], history, *histories[at + 1 :]))
                if state not in seen:
                    seen.add(state)
                    frontier.append(state)
    return len(holders)


def spec(name, number, target=FILE):
    return LockFileSpec(target, name, f"bach{number:012}", None)


def is_stale(lock):
    return lock.age > 300


def taker(own):
    def act(protocol, disk):
        for file in protocol.take([own], lambda _: False, is_stale).files:
            disk.enter()
            disk.leave()
            protocol.remove(own, file)

    return act


OLD = spec("claude", 9)
OLD_FILE = OLD.file("claude")
STALE = {OLD_FILE: OLD.content(OLD_FILE, NOW - 1000)}


def renewer(protocol, disk):
    if protocol.renew({OLD_FILE: OLD}, lambda lock: not is_stale(lock)):
        disk.enter()
        disk.leave()
        protocol.remove(OLD, OLD_FILE)


def writer(protocol, disk):
    disk.stage(OLD.staged)
    if protocol.renew({OLD_FILE: OLD}, lambda lock: not is_stale(lock)):
        disk.land(OLD.staged)


def frozen_writer(_, disk):
    disk.land(OLD.staged)


def evictor(protocol, _):
    protocol.evict([spec("codex", 8)], lambda lock: lock.token == OLD.token, lambda lock: not is_stale(lock))


CLAUDE, NAMESAKE, GEMINI = taker(spec("claude", 1)), taker(spec("claude", 2)), taker(spec("gemini", 3))


@pytest.mark.parametrize(
    ("actors", "files", "holders"),
    [
        pytest.param([CLAUDE, NAMESAKE, GEMINI], {}, 3, id="three takers, two of one name"),
        pytest.param([CLAUDE, taker(spec("gemini", 4, FOLDER))], {}, 2, id="file and folder"),
        pytest.param([CLAUDE, NAMESAKE, GEMINI], STALE, 3, id="three break one stale lock"),
        pytest.param([renewer, CLAUDE, GEMINI], STALE, 3, id="its holder renews meanwhile"),
        pytest.param([writer, GEMINI], STALE, 2, id="its holder writes meanwhile"),
        pytest.param([frozen_writer, GEMINI], {**STALE, OLD.staged: b"staged"}, 2, id="a frozen write"),
        pytest.param([evictor, CLAUDE, GEMINI], STALE, 2, id="a sweep removes it meanwhile"),
    ],
)
@pytest.mark.slow
def test_no_interleaving_gives_two_holders(actors, files, holders):
    assert explore(actors, files) == holders


class ListThenCreate(LockFiles):
    def take(self, specs, ignore, is_over):
        rivals = self.locks_on(specs[0].target)
        return super().take([] if rivals else specs, lambda _: True, is_over)


class RenewWithoutLooking(LockFiles):
    def renew(self, specs, contests):
        return super().renew(specs, lambda _: False)


class BreakWithoutFencing(LockFiles):
    def _break(self, rival):
        self._disk.remove_lock(rival.file, rival.token)


@pytest.mark.parametrize(
    ("protocol", "actors", "files", "fault"),
    [
        (ListThenCreate, [CLAUDE, GEMINI], {}, "two holders"),
        (RenewWithoutLooking, [renewer, GEMINI], STALE, "two holders"),
        (BreakWithoutFencing, [frozen_writer, GEMINI], {**STALE, OLD.staged: b"staged"}, "landed"),
    ],
)
def test_the_explorer_finds_the_race_in_a_simpler_protocol(protocol, actors, files, fault):
    with pytest.raises(AssertionError, match=fault):
        explore(actors, files, protocol)
