"""Mutual exclusion through lock files alone. This is what holds between users of different databases.

V3 says "list the folder, then create your file", which lets two agents pass together. Here the file
comes first and the look second, so of two contenders at least one sees the other. The other rules
follow from the same idea:

- Another's file is deleted only while one's own stands and no live rival shows. Nobody can then become
  a holder, or be deleting too, between the judgement and the deletion.
- Its staged file goes first, so a writer that was frozen cannot land late.
- Renewal rewrites in place, waits until no contender is left who may have judged the old time, and only
  then believes its own token.

In a checkout a lock also has a file in the git folder, its *twin*, and a quiet lock has only that. The argument holds
across both places, because every look reads both, and because a file never moves from one to the other: the twin is
there before its taker looks, and stays until the lock ends. A twin's name is its claim's alone, so deleting it can
never hit a successor's.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from runtime.locks.disk import Disk
from runtime.locks.git_locks import GitLocks
from runtime.locks.lockfile import LockFile, LockFileSpec, could_lock, mark_of, recognise, recognise_twin
from runtime.system.atomic_files import new_token
from runtime.system.clock import Clock
from runtime.system.errors import explaining, file_error
from runtime.system.paths import NO_SUCH_PLACE, Target, TargetSet, lineage, path_key, shown

CONTEST_SECONDS = 2.0

LockFileTest = Callable[[LockFile], bool]


class Attempt:
    """What came of one try to create lock files."""

    def __init__(self) -> None:
        self.files: list[str | None] = []
        """One for each spec if they were taken, with None where no lock file can exist; else empty."""
        self.live: list[LockFile] = []
        self.broken: list[LockFile] = []


class OwnFiles(NamedTuple):
    """What is left on the disk of one claim's lock."""

    beside: list[str]
    """Its lock file beside the source. There are two if `git stash pop` has brought an earlier one back."""
    has_mark: bool = False
    has_twin: bool = False
    """Like `has_mark`, it is looked at only where nothing is beside the source."""

    @property
    def stand(self) -> bool:
        return bool(self.beside) or (self.has_twin and not self.has_mark)


def jitter() -> float:
    """A random factor around 1 for a pause, so that contenders fall out of step."""
    return 0.5 + os.urandom(1)[0] / 255


class LockFiles:
    """Creates, renews and removes lock files. Each look lists a folder once, however many of its files it is for.

    `knows` says whether a name is a partner's. `database` is written into each file, to tell whose claim it is.
    Errors name paths as seen from `folder`.
    """

    def __init__(
        self, clock: Clock, knows: Callable[[str], bool], disk: Disk | None = None, database: str = "", folder: str = ""
    ) -> None:
        self._folder = folder
        self.database = database
        self._clock = clock
        self._knows = knows
        self._disk = disk or Disk()

    def read(self, file: str) -> LockFile | None:
        document = self._disk.read(file)
        return recognise(file, document, self._clock.now(), self._knows) if document else None

    def read_own(self, spec: LockFileSpec, file: str) -> LockFile | None:
        """The claim's lock file or else its twin, if one still carries its token. It was granted with `file`."""
        for name in spec.names_beside if spec.git_locks else [file]:
            if (found := self.read(name)) and found.token == spec.token:
                return found
        return self._read_twin(spec.git_locks, spec.twin) if spec.git_locks and spec.twin else None

    def own_files(self, spec: LockFileSpec, file: str) -> OwnFiles:
        if spec.twin is None:
            return OwnFiles([file] if self._disk.holds(file, spec.token) else [])
        beside, has_mark = self._look_beside(spec)
        # The twin is read last and removed first, so a lock that is being broken never looks like a swept one.
        return OwnFiles(beside, has_mark, not beside and self._disk.holds(spec.twin, spec.token))

    def is_own(self, spec: LockFileSpec, file: str) -> bool:
        return self.own_files(spec, file).stand

    def locks_on(self, *targets: Target, but: Collection[str | None] = (), near: bool = False) -> list[LockFile]:
        """Every lock that overlaps a target, once, except these files. `near`: in the same folder only."""
        files = dict.fromkeys(self._candidates(targets, near))
        locks = [lock for file in files if file not in but and not _is_git(file) and (lock := self.read(file))]
        if not near:
            below = [os.path.dirname(file) for file in files if _is_git(file)]
            locks = _joined(locks, self._twins(targets, below, but))
        if not locks:
            return []
        wanted = TargetSet(targets)
        return [lock for lock in locks if wanted.overlaps(lock.target)]

    def take(
        self,
        specs: Sequence[LockFileSpec],
        ignore: LockFileTest,
        is_over: LockFileTest,
        may_break: LockFileTest = lambda _: True,
    ) -> Attempt:
        """One attempt at all the specs. If it fails, nothing of them is left standing.

        `may_break` is asked just before each deletion, and can put it on record.
        """
        attempt = Attempt()
        files: list[str | None] = []
        try:
            for spec in specs:
                files.append(self._create(spec))
                self._add_twin(spec, files[-1])
            rivals = [rival for rival in self._others_on(list(zip(specs, files, strict=True))) if not ignore(rival)]
            attempt.live = [rival for rival in rivals if not is_over(rival)]
            if attempt.live:
                return attempt
            for rival in [rival for rival in rivals if rival.proven]:
                if not may_break(rival):
                    attempt.live = [rival]
                    return attempt
                attempt.broken.append(rival)
                with explaining(f"remove the lock file {shown(rival.file, self._folder)}"):
                    self._break(rival)
            # A taker that was stopped since it created its files may have had them broken, and a rival come and gone.
            if all(not file or self.is_own(spec, file) for spec, file in zip(specs, files, strict=True)):
                attempt.files = files
            return attempt
        finally:
            if not attempt.files:
                for spec, file in zip(specs, files, strict=False):
                    self.remove(spec, file)

    def remove(self, spec: LockFileSpec, file: str | None) -> bool:
        """Removes one's own file. False if it is no longer one's own."""
        if file is None:
            return True
        try:
            own = self.own_files(spec, file)
            beside = own.beside
            if spec.twin:
                self._remove_twin(spec, spec.twin)
                beside = self._beside(spec)  # another of the holder's processes may have restored it meanwhile
            for each in beside:
                self._disk.remove_lock(each, spec.token)
        except OSError as error:
            raise file_error(f"remove the lock file {shown(file, self._folder)}", error) from error
        return own.stand

    def renew(self, specs: Mapping[str, LockFileSpec], contests: LockFileTest) -> set[str]:
        """Makes the files fresh, and returns those that are still their specs'.

        `contests` says whether another's file may be that of someone who is about to break these.
        """
        undecided = {}
        for file, spec in specs.items():
            with explaining(f"renew the lock file {shown(file, self._folder)}"):
                if self._rewrite(spec, file):
                    undecided[file] = spec
        renewed = set()
        for _ in self._tries():
            rivals = self._others_on([(spec, file) for file, spec in undecided.items()], besides=specs.values())
            contested = TargetSet(rival.target for rival in rivals if contests(rival))
            still_own = {file: spec for file, spec in undecided.items() if self.is_own(spec, file)}
            undecided = {file: spec for file, spec in still_own.items() if contested.overlaps(spec.target)}
            renewed |= still_own.keys() - undecided.keys()
            if not undecided:
                break
        return renewed

    def restore(self, spec: LockFileSpec) -> str | None:
        """Gives a lock that has just been renewed, and has only its twin, a file beside its source.

        The name is not the usual one, which `git stash pop` must find free. None if it cannot be made.
        """
        file = spec.names_beside[-1]
        with suppress(OSError):
            # Under the lock's own token a write may be staged just now.
            self._disk.create(file, new_token(), self._content(spec, file), True)
            self._disk.create_mark(mark_of(file, spec.token))
            if spec.twin and self._disk.holds(spec.twin, spec.token):
                return file
            self.remove(spec, file)  # the lock has ended meanwhile
        return None

    def evict(self, specs: Sequence[LockFileSpec], is_victim: LockFileTest, contests: LockFileTest) -> list[LockFile]:
        """Removes others' files without wanting the locks, by taking them for a moment."""
        for _ in self._tries():
            attempt = self.take(specs, lambda rival: not is_victim(rival) and not contests(rival), is_victim)
            for spec, file in zip(specs, attempt.files, strict=False):
                self.remove(spec, file)
            if not attempt.live:
                return attempt.broken
        return []

    def fence(self, spec: LockFileSpec) -> None:
        """Stops a write that this spec's holder has staged, and removes all of its lock but the file beside the source.

        That one needs care, since a successor may have its name.
        """
        self._disk.remove_staged(spec.staged)
        if spec.twin:
            self._remove_twin(spec, spec.twin)
        self._disk.remove_second_name(spec.file(spec.partner), spec.token)

    def _content(self, spec: LockFileSpec, file: str) -> bytes:
        return spec.content(file, self._clock.now(), self._clock.awake(), self.database)

    def _rewrite(self, spec: LockFileSpec, file: str) -> bool:
        """Makes a lock's files fresh, and says whether any was still its own.

        A deleted lock is given up here, before the look. Later a cleaner could take the mark that a rival has seen.
        """
        names = [file]
        if spec.twin:
            own = self.own_files(spec, file)
            names = [spec.twin, *own.beside] if own.stand else []
        rewritten = [self._disk.rewrite(name, spec.token, self._content(spec, name)) for name in names]
        return any(rewritten)

    def _tries(self) -> Iterator[None]:
        deadline = self._clock.monotonic() + CONTEST_SECONDS
        yield
        while self._clock.monotonic() < deadline:
            self._clock.sleep(0.002 * jitter())
            yield

    def _create(self, spec: LockFileSpec) -> str | None:
        """The file beside the source, or else the one in the git folder, which needs no folder and takes any name."""
        if spec.is_quiet:
            return self._create_twin(spec) or self._create_beside(spec)
        return self._create_beside(spec) or self._create_twin(spec)

    def _create_beside(self, spec: LockFileSpec) -> str | None:
        try:
            for file in spec.names_beside:
                is_unique = file.endswith(spec.token)
                if self._disk.create(file, spec.token, self._content(spec, file), is_unique):
                    return file
        except OSError as error:
            if error.errno not in NO_SUCH_PLACE:
                raise file_error(f"create a lock file for {shown(spec.target.path, self._folder)}", error) from error
        return None

    def _create_twin(self, spec: LockFileSpec) -> str | None:
        twin = spec.twin
        if spec.git_locks and twin and self._disk.create_twin(spec.git_locks, twin, self._content(spec, twin)):
            return twin
        return None

    def _add_twin(self, spec: LockFileSpec, file: str | None) -> None:
        if file and file != spec.twin and self._create_twin(spec):
            with explaining(f"create a lock file for {shown(spec.target.path, self._folder)}"):
                self._disk.create_mark(mark_of(file, spec.token))

    def _remove_twin(self, spec: LockFileSpec, twin: str) -> None:
        """A twin that stays keeps its mark, or it would look like the twin of a swept lock."""
        if self._disk.remove_twin(twin):
            self._remove_marks(spec)

    def _remove_marks(self, spec: LockFileSpec) -> None:
        for file in spec.names_beside:
            self._disk.remove_mark(mark_of(file, spec.token))

    def _beside(self, spec: LockFileSpec) -> list[str]:
        return [file for file in spec.names_beside if self._disk.holds(file, spec.token)]

    def _look_beside(self, spec: LockFileSpec) -> tuple[list[str], bool]:
        """The lock's files beside its source, and whether a mark stands there without them."""
        if beside := self._beside(spec):
            return beside, False
        if not any(self._disk.exists(mark_of(file, spec.token)) for file in spec.names_beside):
            return [], False
        beside = self._beside(spec)  # file and mark may both have been made since the first look
        return beside, not beside

    def _break(self, rival: LockFile) -> None:
        if spec := rival.spec:
            self._disk.remove_staged(spec.staged)
            if rival.twin:
                self._remove_twin(spec, rival.twin)
                self._disk.remove_second_name(spec.file(spec.partner), spec.token)
            elif self.database and rival.database == self.database:  # it has moved with its folder, and left its twin
                self._remove_marks(spec)
        # Its holder may have released it since the look, and a new contender taken the name.
        again = self.read(rival.file) if rival.file != rival.twin else None
        if again and again.proven and again.token == rival.token:
            self._disk.remove_lock(rival.file, rival.token)

    def _others_on(
        self, own: Sequence[tuple[LockFileSpec, str | None]], besides: Collection[LockFileSpec] = ()
    ) -> list[LockFile]:
        """The locks that overlap one's own, given with their files.

        A lock with a twin outlives its file, whose name may then be a rival's. So its token is checked.
        """
        identities = {spec.identity for spec, _ in own} | {spec.identity for spec in besides}
        skipped = {spec.twin for spec, _ in own}
        skipped |= {file for spec, file in own if file and (not spec.twin or self._disk.holds(file, spec.token))}
        found = self.locks_on(*(spec.target for spec, _ in own), but=skipped)
        return [lock for lock in found if lock.identity not in identities]

    def _twins(self, targets: Sequence[Target], below: list[str], but: Collection[str | None]) -> list[LockFile]:
        """From the git folder of each checkout that a target lies in, and of the checkouts `below` the targets."""
        twins = []
        above = dict.fromkeys(each for target in targets for each in lineage(target.lock_folder))
        for git_locks in filter(None, map(self._disk.git_locks_in, above | dict.fromkeys(below))):
            files = [os.path.join(git_locks.folder, name) for name in self._disk.all_names(git_locks.folder)]
            files = [file for file in files if file not in but]
            # Below a folder, or a path that may become one, any name can be a rival's.
            if files and all(not target.is_folder and self._disk.is_file(target.path) for target in targets):
                paths = {each for target in targets for each in lineage(target.path)}
                prefixes = set(map(git_locks.prefix, paths))
                files = [file for file in files if os.path.basename(file).partition("-")[0] in prefixes]
            twins += [twin for file in files if (twin := self._read_twin(git_locks, file))]
        return twins

    def _read_twin(self, git_locks: GitLocks, file: str) -> LockFile | None:
        document = self._disk.read(file)
        twin = recognise_twin(file, git_locks, document, self._clock.now()) if document else None
        return twin._replace(is_deleted=self._look_beside(twin.spec)[1]) if twin and twin.spec else None

    def _candidates(self, targets: Sequence[Target], near: bool) -> Iterator[str]:
        """The files whose names allow that they lock one of the targets, and the `.git` of each checkout below one."""
        children: dict[str, set[str]] = {}
        for target in targets:
            if target.is_folder and near:
                yield from (os.path.join(target.path, name) for name in self._disk.names(target.path))
                continue
            folder, child = os.path.split(target.path)
            while child:
                children.setdefault(folder, set()).add(path_key(child))
                if near:
                    break
                folder, child = os.path.split(folder)
        for folder, wanted in children.items():
            yield from (
                os.path.join(folder, name) for name in self._disk.names(folder) if could_lock(path_key(name), wanted)
            )
        for target in targets:
            if target.is_folder and not near:
                yield from self._disk.paths_below(target.path)


def _is_git(path: str) -> bool:
    return os.path.basename(path) == ".git"


def _joined(locks: list[LockFile], twins: list[LockFile]) -> list[LockFile]:
    """A twin whose file beside the source is among the locks is no lock of its own."""
    if not twins:
        return locks
    files, found = {twin.identity: twin.file for twin in twins}, {lock.identity for lock in locks}
    joined = [lock._replace(twin=files.get(lock.identity)) for lock in locks]
    return joined + [twin for twin in twins if twin.identity not in found]
