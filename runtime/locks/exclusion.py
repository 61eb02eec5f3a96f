"""Mutual exclusion through lock files alone. This is what holds between users of different databases.

V3 says "list the folder, then create your file", which lets two agents pass together. Here the file
comes first and the look second, so of two contenders at least one sees the other. The other rules
follow from the same idea:

- Another's file is deleted only while one's own stands and no live rival shows. Nobody can then become
  a holder, or be deleting too, between the judgement and the deletion.
- Its staged file goes first, so a writer that was frozen cannot land late.
- Renewal rewrites in place, waits until no contender is left who may have judged the old time, and only
  then believes its own token.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from runtime.locks.disk import Disk
from runtime.locks.lockfile import LockFile, LockFileSpec, could_lock, recognise
from runtime.system.clock import Clock
from runtime.system.errors import explaining, file_error
from runtime.system.paths import NO_SUCH_PLACE, Target, TargetSet, path_key, shown

CONTEST_SECONDS = 2.0

LockFileTest = Callable[[LockFile], bool]


class Attempt:
    """What came of one try to create lock files."""

    def __init__(self) -> None:
        self.files: list[str | None] = []
        """One for each spec if they were taken, with None where no lock file can exist; else empty."""
        self.live: list[LockFile] = []
        self.broken: list[LockFile] = []


def jitter() -> float:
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

    def read_own(self, file: str, token: str) -> LockFile | None:
        """The lock file, if it still carries this token."""
        found = self.read(file)
        return found if found and found.token == token else None

    def is_own(self, file: str, token: str) -> bool:
        """As `read_own`, for a caller that needs nothing else of the file."""
        return self._disk.holds(file, token)

    def locks_on(self, *targets: Target, but: Collection[str | None] = (), near: bool = False) -> list[LockFile]:
        """Every lock that overlaps a target, except these files. `near`: in the same folder only."""
        files = dict.fromkeys(self._candidates(targets, near))
        locks = [lock for file in files if file not in but and (lock := self.read(file))]
        if not locks:
            return []
        wanted = TargetSet(targets)
        return [lock for lock in locks if wanted.overlaps(lock.target)]

    def take(
        self, specs: Sequence[LockFileSpec], ignore: LockFileTest, is_over: LockFileTest, may_break: LockFileTest = bool
    ) -> Attempt:
        """One attempt at all the specs. If it fails, nothing of them is left standing.

        `may_break` is asked just before each deletion, and can put it on record.
        """
        attempt = Attempt()
        files: list[str | None] = []
        try:
            for spec in specs:
                files.append(self._create(spec))
            found = self.locks_on(*(spec.target for spec in specs), but=set(files))
            rivals = [rival for rival in found if not ignore(rival)]
            attempt.live = [rival for rival in rivals if not is_over(rival)]
            if attempt.live:
                return attempt
            for rival in filter(lambda rival: rival.proven, rivals):
                if not may_break(rival):
                    attempt.live = [rival]
                    return attempt
                attempt.broken.append(rival)
                with explaining(f"remove the lock file {shown(rival.file, self._folder)}"):
                    self._break(rival)
            # A taker that was stopped since it created its files may have had them broken, and a rival come and gone.
            if all(not file or self.is_own(file, spec.token) for spec, file in zip(specs, files, strict=True)):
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
        if not self.is_own(file, spec.token):
            return False
        try:
            self._disk.remove_lock(file, spec.token)
        except OSError as error:
            raise file_error(f"remove the lock file {shown(file, self._folder)}", error) from error
        return True

    def renew(self, specs: Mapping[str, LockFileSpec], contests: LockFileTest) -> set[str]:
        """Makes the files fresh, and returns those that are still their specs'.

        `contests` says whether another's file may be that of someone who is about to break these.
        """
        undecided = {}
        for file, spec in specs.items():
            with explaining(f"renew the lock file {shown(file, self._folder)}"):
                if self._disk.rewrite(file, spec.token, self._content(spec, file)):
                    undecided[file] = spec
        renewed = set()
        for _ in self._tries():
            rivals = self.locks_on(*(spec.target for spec in undecided.values()), but=specs)
            contested = TargetSet(rival.target for rival in rivals if contests(rival))
            still_own = {file: spec for file, spec in undecided.items() if self.is_own(file, spec.token)}
            undecided = {file: spec for file, spec in still_own.items() if contested.overlaps(spec.target)}
            renewed |= still_own.keys() - undecided.keys()
            if not undecided:
                break
        return renewed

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
        """Stops a write that this spec's holder has staged, also if its lock file is gone already."""
        self._disk.remove_staged(spec.staged)
        self._disk.remove_second_name(spec.file(spec.partner), spec.token)

    def _content(self, spec: LockFileSpec, file: str) -> bytes:
        return spec.content(file, self._clock.now(), self._clock.awake(), self.database)

    def _tries(self) -> Iterator[None]:
        deadline = self._clock.monotonic() + CONTEST_SECONDS
        yield
        while self._clock.monotonic() < deadline:
            self._clock.sleep(0.002 * jitter())
            yield

    def _create(self, spec: LockFileSpec) -> str | None:
        try:
            for unique, suffix in enumerate(spec.suffixes):
                file = spec.file(suffix)
                if self._disk.create(file, spec.token, self._content(spec, file), bool(unique)):
                    return file
        except OSError as error:
            if error.errno not in NO_SUCH_PLACE:
                raise file_error(f"create a lock file for {shown(spec.target.path, self._folder)}", error) from error
        return None

    def _break(self, rival: LockFile) -> None:
        if rival.staged:
            self._disk.remove_staged(rival.staged)
        # Its holder may have released it since the look, and a new contender taken the name.
        if (again := self.read(rival.file)) and again.proven and again.token == rival.token:
            self._disk.remove_lock(rival.file, rival.token)

    def _candidates(self, targets: Sequence[Target], near: bool) -> Iterator[str]:
        """The files whose names allow that they lock one of the targets."""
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
