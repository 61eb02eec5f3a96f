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
from collections.abc import Callable, Collection, Iterator, Sequence

from runtime.clock import Clock
from runtime.errors import explaining, file_error
from runtime.workspace.disk import Disk
from runtime.workspace.lockfile import LockFile, Stake, could_lock, recognise
from runtime.workspace.paths import NO_SUCH_PLACE, Target, path_key, shown

CONTEST_SECONDS = 2.0

Judge = Callable[[LockFile], bool]


class Attempt:
    def __init__(self) -> None:
        self.files: list[str | None] = []
        """One for each stake if they were taken, with None where no lock file can exist; else empty."""
        self.live: list[LockFile] = []
        self.broken: list[LockFile] = []


def jitter() -> float:
    return 0.5 + os.urandom(1)[0] / 255


class Exclusion:
    def __init__(self, clock: Clock, knows: Callable[[str], bool], disk: Disk | None = None) -> None:
        self._clock = clock
        self._knows = knows
        self._disk = disk or Disk()

    def read(self, file: str) -> LockFile | None:
        document = self._disk.read(file)
        return recognise(file, document, self._clock.now(), self._knows) if document else None

    def standing(self, file: str, token: str) -> LockFile | None:
        """The lock file, if it still carries this token."""
        found = self.read(file)
        return found if found and found.token == token else None

    def is_own(self, file: str, token: str) -> bool:
        """As `standing`, for a caller that needs nothing else of the file."""
        return self._disk.holds(file, token)

    def locks_on(self, target: Target, but: Collection[str | None] = (), near: bool = False) -> list[LockFile]:
        """Every lock that overlaps the target, except these files. `near`: in the same folder only."""
        found = (self.read(file) for file in self._candidates(target, near) if file not in but)
        return [lock for lock in found if lock and lock.target.overlaps(target)]

    def take(self, stakes: Sequence[Stake], ignore: Judge, is_over: Judge, may_break: Judge = bool) -> Attempt:
        """One attempt at all the stakes. If it fails, nothing of them is left standing.

        `may_break` is asked just before each deletion, and can put it on record.
        """
        attempt = Attempt()
        files: list[str | None] = []
        try:
            for stake in stakes:
                files.append(self._plant(stake))
            rivals = {
                rival.file: rival
                for stake in stakes
                for rival in self.locks_on(stake.target, but=files)
                if not ignore(rival)
            }
            attempt.live = [rival for rival in rivals.values() if not is_over(rival)]
            if attempt.live:
                return attempt
            for rival in filter(lambda rival: rival.proven, rivals.values()):
                if not may_break(rival):
                    attempt.live = [rival]
                    return attempt
                attempt.broken.append(rival)
                with explaining(f"remove the lock file {shown(rival.file)}"):
                    self._break(rival)
            if all(not file or self.is_own(file, stake.token) for stake, file in zip(stakes, files, strict=True)):
                attempt.files = files
            return attempt
        finally:
            if not attempt.files:
                for stake, file in zip(stakes, files, strict=False):
                    self.lift(stake, file)

    def lift(self, stake: Stake, file: str | None) -> bool:
        """Removes one's own file. False if it is no longer one's own."""
        if file is None:
            return True
        if not self.is_own(file, stake.token):
            return False
        try:
            self._disk.remove_lock(file)
        except OSError as error:
            raise file_error(f"remove the lock file {shown(file)}", error) from error
        return True

    def renew(self, stake: Stake, file: str, contests: Judge) -> bool:
        """`contests` says whether another's file may be that of someone who is about to break this one."""
        with explaining(f"renew the lock file {shown(file)}"):
            if not self._disk.rewrite(file, stake.token, stake.content(file, self._clock.now())):
                return False
        for _ in self._tries():
            contested = any(map(contests, self.locks_on(stake.target, but=(file,))))
            if not self.is_own(file, stake.token):
                return False
            if not contested:
                return True
        return False

    def evict(self, stake: Stake, is_victim: Judge, contests: Judge) -> list[LockFile]:
        """Removes others' files without wanting the lock, by taking it for a moment."""
        for _ in self._tries():
            attempt = self.take([stake], lambda rival: not is_victim(rival) and not contests(rival), is_victim)
            for file in attempt.files:
                self.lift(stake, file)
            if not attempt.live:
                return attempt.broken
        return []

    def fence(self, stake: Stake) -> None:
        """Stops a write that this stake's holder has staged."""
        self._disk.remove_staged(stake.staged)

    def _tries(self) -> Iterator[None]:
        deadline = self._clock.monotonic() + CONTEST_SECONDS
        yield
        while self._clock.monotonic() < deadline:
            self._clock.sleep(0.002 * jitter())
            yield

    def _plant(self, stake: Stake) -> str | None:
        try:
            for unique, suffix in enumerate(stake.suffixes):
                file = stake.file(suffix)
                if self._disk.create(file, stake.staged, stake.content(file, self._clock.now()), bool(unique)):
                    return file
        except OSError as error:
            if error.errno not in NO_SUCH_PLACE:
                raise file_error(f"create a lock file for {shown(stake.target.path)}", error) from error
        return None

    def _break(self, rival: LockFile) -> None:
        if rival.staged:
            self._disk.remove_staged(rival.staged)
        # Its holder may have released it since the look, and a new contender taken the name.
        if (again := self.read(rival.file)) and again.proven and again.token == rival.token:
            self._disk.remove_lock(rival.file)

    def _candidates(self, target: Target, near: bool) -> Iterator[str]:
        if target.is_folder and near:
            yield from (os.path.join(target.path, name) for name in self._disk.names(target.path))
            return
        folder, child = os.path.split(target.path)
        while child:
            for name in self._disk.names(folder):
                if could_lock(path_key(name), path_key(child)):
                    yield os.path.join(folder, name)
            if near:
                return
            folder, child = os.path.split(folder)
        if target.is_folder:
            yield from self._disk.paths_below(target.path)
