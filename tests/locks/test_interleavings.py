"""Runs the real file protocol under every interleaving of a few contenders.

An actor is a function of a disk. To find its next operation it is run again from the start, with the
answers it has had so far, until it asks something new. A state is the disk and each actor's answers.
"""

import os
from functools import cache

import pytest

from runtime.locks.document import Document, parse
from runtime.locks.exclusion import CONTEST_SECONDS, LockFiles
from runtime.locks.git_locks import GitLocks
from runtime.locks.lockfile import LockFileSpec, mark_of
from runtime.system.clock import Clock
from runtime.system.paths import Target

NOW = 1_800_000_000
FOLDER = Target(os.path.abspath("/p"), True)
FILE = Target(os.path.join(FOLDER.path, "f"), False)
GIT = GitLocks(FOLDER.path, os.path.join(FOLDER.path, ".git", "locks"))


class Asked(BaseException):
    """Stops an actor at the first operation that has no answer yet."""


class Script:
    """Stands in for the disk, with the operations `enter`, `leave`, `stage` and `land` for the judge."""

    def __init__(self, answers, git_locks):
        self.answers = list(answers)
        self.question = None
        self.git_locks = git_locks

    def git_locks_in(self, folder):
        return self.git_locks if folder == FOLDER.path else None

    def names(self, folder):
        """Nothing is ever above the folder, so looking there is no step."""
        return self.lock_names(folder) if folder == FOLDER.path else ()

    def is_file(self, path):
        return path == FILE.path

    def remove_second_name(self, path, token):
        """The model has none."""

    def __getattr__(self, operation):
        def ask(*arguments):
            if self.answers:
                answer = self.answers.pop(0)
                return Document(parse(answer), NOW, NOW) if operation == "read" and answer else answer
            self.question = self.question or (operation, *arguments)
            raise Asked

        return ask


class TwoTries(Clock):
    """One pause uses up the time for which a contest is tried again."""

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
        case "lock_names":
            return tuple(
                sorted(os.path.basename(f) for f in files if os.path.dirname(f) == path and "lock." in f)
            ), inside
        case "all_names":
            return tuple(sorted(os.path.basename(f) for f in files if os.path.dirname(f) == path)), inside
        case "paths_below":
            return tuple(sorted(f for f in files if "lock." in f)), inside
        case "exists":
            return path in files, inside
        case "create_twin":
            files[arguments[1]] = arguments[2]
            return True, inside
        case "create_mark":
            files[path] = b""
        case "remove_twin":
            files.pop(path, None)
            return True, inside
        case "clean":
            for file in [file for file in files if os.path.dirname(file) == FOLDER.path]:
                del files[file]
        case "read":
            return files.get(path), inside
        case "holds":
            return arguments[1].encode() in files.get(path, b""), inside
        case "create":
            if is_free := path not in files:
                files[path] = arguments[2]
            return is_free, inside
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
        case "remove_lock" | "remove_staged" | "remove_mark":
            files.pop(path, None)
    return None, inside


def explore(actors, files, protocol=LockFiles, git_locks=None):
    """Returns how many different actors got to hold the lock in some interleaving."""

    @cache
    def question(actor, answers):
        disk = Script(answers, git_locks)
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
                if asked[0] in ("enter", "land"):
                    holders.add(at)
                state = (frozenset(files.items()), now_inside, (*histories[:at], history, *histories[at + 1 :]))
                if state not in seen:
                    seen.add(state)
                    frontier.append(state)
    return len(holders)


def spec(name, number, target=FILE):
    return LockFileSpec(target, name, f"bach{number:012}", None)


def is_stale(lock):
    return lock.age > 300 or lock.is_deleted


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


# In a checkout, where a lock has a twin in the git folder, or only that.


def twinned(name, number, target=FILE):
    return spec(name, number, target)._replace(git_locks=GIT)


def quiet(name, number):
    return twinned(name, number)._replace(is_quiet=True)


def cleaner(_, disk):
    disk.clean()


def renewing(own, file):
    def act(protocol, disk):
        if protocol.renew({file: own}, lambda lock: not is_stale(lock)):
            disk.enter()
            disk.leave()

    return act


def restorer(protocol, disk):
    if protocol.renew({OLD_FILE: LEASE}, lambda lock: not is_stale(lock)):
        disk.enter()
        protocol.restore(LEASE)
        disk.leave()


def files_of(own, *files, age=1000):
    return {file: own.content(file, NOW - age) for file in files}


LEASE, OLD_EDIT = twinned("claude", 9), quiet("claude", 9)
MARK = {mark_of(OLD_FILE, LEASE.token): b""}
STALE_EDIT, SWEPT = files_of(OLD_EDIT, OLD_EDIT.twin), files_of(LEASE, LEASE.twin)
STALE_LEASE = files_of(LEASE, OLD_FILE, LEASE.twin) | MARK
DELETED = files_of(LEASE, LEASE.twin, age=0) | MARK
EDIT, OTHER_EDIT, LEASER = taker(quiet("claude", 1)), taker(quiet("gemini", 2)), taker(twinned("claude", 3))


@pytest.mark.parametrize(
    ("actors", "files", "holders"),
    [
        pytest.param([EDIT, OTHER_EDIT], STALE_EDIT, 2, id="two edits break a third"),
        pytest.param([EDIT, LEASER, cleaner], {}, 2, id="edit and lease under a cleaner"),
        pytest.param([LEASER, taker(twinned("claude", 4)), cleaner], {}, 2, id="two namesakes under a cleaner"),
        pytest.param([EDIT, taker(twinned("gemini", 4, FOLDER))], {}, 2, id="edit and folder"),
        pytest.param([EDIT, GEMINI], {}, 2, id="edit and a taker that cannot write to the git folder"),
        pytest.param([renewing(OLD_EDIT, OLD_EDIT.twin), LEASER], STALE_EDIT, 2, id="a late edit is confirmed"),
        pytest.param([renewing(LEASE, OLD_FILE), EDIT, cleaner], STALE_LEASE, 2, id="a lease is renewed and swept"),
        pytest.param([restorer, LEASER], SWEPT, 2, id="a swept lease gets a new file"),
        pytest.param([renewing(LEASE, OLD_FILE), EDIT, cleaner], DELETED, 2, id="deleted by hand, and then swept"),
    ],
)
@pytest.mark.slow
def test_no_interleaving_gives_two_holders_across_both_places(actors, files, holders):
    assert explore(actors, files, git_locks=GIT) == holders


class LookOnlyBeside(LockFiles):
    def _twins(self, targets, below, but):
        return []


class NoTwins(LockFiles):
    def _add_twin(self, spec, file):
        pass


class LeaveTheTwin(LockFiles):
    def _remove_twin(self, spec, twin):
        self._remove_marks(spec)


@pytest.mark.parametrize(
    ("protocol", "actors", "files"),
    [
        (LookOnlyBeside, [EDIT, GEMINI], {}),
        (NoTwins, [EDIT, LEASER, cleaner], {}),
        (LeaveTheTwin, [lambda protocol, disk: protocol.is_own(LEASE, OLD_FILE) and disk.enter(), EDIT], DELETED),
    ],
)
@pytest.mark.slow
def test_the_explorer_finds_the_race_in_a_simpler_protocol_for_checkouts(protocol, actors, files):
    with pytest.raises(AssertionError, match="two holders"):
        explore(actors, files, protocol, GIT)
