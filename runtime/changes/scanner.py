"""Looks at a checkout, and brings history up to date with it.

After a scan, every uncommitted state in the checkout can be recovered. Git says which files those are. A clean file's
content is taken from git when it first changes. Files that git ignores are looked at only if history knows them
already, or a command names them. Files outside every checkout are looked at only while a command names them.

A scan stores its findings in small transactions, each with the memory of those files. So one that is killed, or runs
out of time, loses nothing, and the next goes on from there.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from runtime.changes.attribution import Attribution
from runtime.changes.commands import OpenCommand
from runtime.changes.file_times import has_arrived_since, is_surely_before
from runtime.changes.git_files import Blob, GitFiles, Listing
from runtime.changes.outside_files import OutsideFiles
from runtime.changes.plain_files import contents_of, is_bachs_own, is_generated
from runtime.changes.scan_choice import (
    FILES_LIMIT,
    NO_PROJECT,
    OUT_OF_TIME,
    TOO_LARGE,
    CheckoutBounds,
    FileOnDisk,
    LeftOut,
    LongScan,
    batches,
    smallest_folders_first,
    within_limits,
)
from runtime.changes.scan_memory import ABSENT, LastScan, ScanMemory, SeenFile, Standing
from runtime.eventlog.engine import Engine
from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.history.origin import FOUND, Origin, Via
from runtime.history.patient_reader import PatientReader
from runtime.history.versions import History, Record
from runtime.system.git import GitFailed
from runtime.system.paths import lineage
from runtime.system.place import Place, is_no_project
from statemachines.command import UNDER_WAY

UNLISTED_LIMIT = 100
"""So many clean files are looked at again, before git is asked which of them can be forgotten."""

_BY_GIT = Origin(None, "found", Via.GIT)
_States = dict[str, FileState | None]
_Steps = list[tuple[FileState | None, Origin]]
"""The states that a file has gone through since the last scan, and their origins."""


class _Found(NamedTuple):
    """What a scan has read of one file."""

    file: FileOnDisk
    steps: _Steps


class Scan:
    """One scan of one checkout. The caller holds the checkout's scan lock.

    `commands` are those that are open there. `spared` are the files of an undo that is under way.
    """

    def __init__(
        self,
        engine: Engine,
        history: History,
        place: Place,
        commands: list[OpenCommand],
        spared: set[str],
        deadline: float,
        environment: Mapping[str, str],
    ) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._history = history
        self._place = place
        self._named = dict.fromkeys(path for each in commands for path in each.footprint.written)
        self._has_command_run = any(each.instance.state in UNDER_WAY for each in commands)
        self._spared = spared
        self._deadline = deadline
        self._bounds = CheckoutBounds(place.checkout)
        self._memory = ScanMemory(history, place.checkout)
        self._reader = PatientReader(self._clock)
        self._home = os.path.realpath(engine.settings.home)
        self._outside = OutsideFiles(place, self._home, environment)
        self._began = self._clock.now()
        self._newest_version = self._memory.newest_version()
        self._last = self._memory.last_scan()
        self._seen = self._memory.files()
        versioned = self._memory.versioned_since(self._last.last_version if self._last else 0)
        self._edited = {path for path, number in versioned.items() if number != self._version_seen(path)}
        """The files that have had a version since the last scan."""
        self._listing: Listing | None = None
        self._moved: dict[str, Blob | None] = {}
        """The files that differ between the last scan's HEAD and this one's, with their earlier blobs."""
        self._written_and_committed: set[str] = set()
        """Those of them that have been changed here, and committed during a command before any scan could see that."""
        self._left_out: list[LeftOut] = []
        self._stored: dict[Via, list[int]] = {Via.SHELL: [], Via.GIT: []}
        self._mover = FOUND

    def run(self, about_to_remove: Collection[str], may_be_long: bool = True) -> list[LeftOut]:
        """Records what has changed, and returns what it could not keep.

        `about_to_remove` are the paths that a command will remove, folders together with their ignored files.
        Unless it `may_be_long`, it raises LongScan before it reads more than one batch of files.
        """
        self._list()
        self._list_outside(about_to_remove)
        # The files outside have limits of their own and come last, so they never crowd out the project's.
        files = self._within_limits(self._paths_to_look_at(about_to_remove))
        files += self._within_limits(list(self._outside.paths))
        due = list(batches([file for file in files if self._may_have_changed(file)]))
        if len(due) > 1 and not may_be_long:
            raise LongScan
        for batch in due:
            if self._clock.monotonic() > self._deadline:
                return [*self._left_out, LeftOut(OUT_OF_TIME, [])]
            self._store(self._read(batch))
        self._finish()
        return self._left_out

    def inner_checkouts(self, about_to_remove: Collection[str]) -> list[str]:
        """After `run`: the other repositories whose uncommitted work a command may wipe without naming them."""
        if self._listing is None:
            return self._outside.repositories
        doomed = [
            path for path in self._listing.inner_repositories if not set(lineage(path)).isdisjoint(about_to_remove)
        ]
        return [*self._listing.changed_submodules, *doomed, *self._outside.repositories]

    def changed_by_commands(self) -> list[Record]:
        """After `run`: the changes that it has credited to shell commands."""
        return self._stored_via(Via.SHELL)

    def moved_by_commands(self) -> list[Record]:
        """After `run`: the versions that came with a command's move of HEAD, each with that command as its origin."""
        if self._mover.via is not Via.SHELL:
            return []
        return [record._replace(origin=self._mover) for record in self._stored_via(Via.GIT)]

    def _stored_via(self, via: Via) -> list[Record]:
        return [record for number in self._stored[via] for record in self._history.select("id = ?", number)]

    @property
    def _git(self) -> GitFiles:
        return GitFiles(self._place.checkout, max(0.5, self._deadline - self._clock.monotonic()))

    @property
    def _listed(self) -> dict[str, Blob | None]:
        return self._listing.files if self._listing else {}

    @property
    def _head_move(self) -> tuple[str, str] | None:
        old, new = self._last and self._last.head, self._listing and self._listing.head
        return (old, new) if old and new and old != new else None

    def _list(self) -> None:
        checkout = self._place.checkout
        if self._place.is_repository:
            try:
                self._listing = self._git.uncommitted()
            except GitFailed as error:
                self._left_out.append(LeftOut(f"git cannot list them ({error})", []))
        elif is_no_project(self._place):
            self._left_out.append(LeftOut(NO_PROJECT, []))
        else:
            files, repositories = contents_of(checkout, FILES_LIMIT, self._home)
            self._listing = Listing(None, dict.fromkeys(files), inner_repositories=tuple(repositories))
        if self._head_move:
            old, new = self._head_move
            with suppress(GitFailed):  # the old commit may be gone
                self._moved = self._git.differing(old, new)
                if self._has_command_run and self._git.has_only_committed_since(old):
                    self._written_and_committed = set(filter(self._has_arrived_since_last_scan, self._moved))

    def _list_outside(self, about_to_remove: Collection[str]) -> None:
        self._outside.find(self._named, about_to_remove, self._seen)
        self._left_out += self._outside.left_out
        if self._outside.no_longer_named:
            self._memory.forget_files(self._outside.no_longer_named)
            for path in self._outside.no_longer_named:
                del self._seen[path]

    def _paths_to_look_at(self, about_to_remove: Collection[str]) -> list[str]:
        """The most needed first, should they be too many."""
        doomed: list[str] = []
        folders = [path for path in about_to_remove if os.path.isdir(path) and os.path.join(path, "a") in self._bounds]
        if folders and self._place.is_repository:
            with suppress(GitFailed):
                doomed, ignored_folders = self._git.ignored_in(folders)
                if lost := [folder for folder in ignored_folders if not is_generated(folder)]:
                    self._left_out.append(LeftOut("git ignores the whole folder", lost))
        moved = self._moved.keys() & self._memory.versioned_since(0).keys() if self._moved else ()
        written = (*self._named, *self._edited, *self._written_and_committed)
        wanted = [path for path in (*written, *moved) if path in self._bounds]
        tracked = [path for path, blob in self._listed.items() if blob]
        rest = [*self._listed, *self._seen]
        if len(rest) > FILES_LIMIT:
            rest = smallest_folders_first(rest, self._place.checkout)
        home = os.path.join(self._home, "")
        paths = dict.fromkeys([*wanted, *tracked, *doomed, *rest])
        return [path for path in paths if not path.startswith(home) and path not in self._outside.paths]

    def _within_limits(self, paths: list[str]) -> list[FileOnDisk]:
        files, past_limits = within_limits([path for path in paths if path not in self._spared])
        self._left_out += past_limits
        self._note_as_existing([path for each in past_limits if each.reason == TOO_LARGE for path in each.paths])
        return files

    def _note_as_existing(self, paths: list[str]) -> None:
        """So that a small file in the place of one that was too large to keep does not count as a creation."""
        files = {path: SeenFile(None, None, self._standing(path)) for path in paths}
        if news := {path: seen for path, seen in files.items() if self._seen.get(path) != seen}:
            self._memory.note_files(news)
            self._seen.update(news)

    def _version_seen(self, path: str) -> int | None:
        return self._seen[path].version if path in self._seen else None

    def _may_have_changed(self, file: FileOnDisk) -> bool:
        seen = self._seen.get(file.path)
        return seen is None or seen.signature != file.signature or file.path in self._edited

    def _read(self, batch: list[FileOnDisk]) -> list[_Found]:
        states = {}
        for file in batch:
            try:
                states[file.path] = None if file.signature == ABSENT else self._read_file(file.path)
            except CannotKeep as reason:
                self._left_out.append(LeftOut(f"it {reason}", [file.path]))
        newest = {path: self._history.newest(path) for path in states}
        earlier = self._earlier_states(states, newest)
        attribution = Attribution(self._engine, self._history)  # after the files, so that it knows of every writer
        found = []
        for file in [file for file in batch if file.path in states]:
            path, state, record = file.path, states[file.path], newest[file.path]
            if record is None and is_bachs_own(path, state, self._history):
                continue
            steps: _Steps
            if record and record.has_state(state):
                steps = [(state, FOUND)]
            elif record and path not in self._listed and self._has_moved_while_clean(path):
                steps = [(state, _BY_GIT)]
            elif record is None and path not in earlier:
                steps = [(state, FOUND)]
            else:
                steps = [(earlier[path], _BY_GIT if record else FOUND)] if path in earlier else []
                steps.append((state, self._origin_of(path, state, attribution)))
            found.append(_Found(file, steps))
        return found

    def _origin_of(self, path: str, state: FileState | None, attribution: Attribution) -> Origin:
        if name := self._outside.paths.get(path):
            return attribution.of_change_outside(path, state, top=os.path.dirname(name))
        return attribution.of_change(path, state, self._place)

    def _earlier_states(self, states: _States, newest: dict[str, Record | None]) -> _States:
        """What the files held before they changed, where history lacks that and git or the last scan can tell."""
        earlier = self._committed(self._listed, [path for path in states if self._came_from_head(path, newest[path])])
        unrecorded = [path for path in states if newest[path] is None]
        earlier |= {path: None for path in unrecorded if path in earlier and path in self._seen}  # seen to be absent
        earlier |= self._with_own_line_ends(earlier, states)
        committed_unseen = {path for path in unrecorded if path in self._written_and_committed} - self._seen.keys()
        moved = [path for path in unrecorded if path in self._moved and (path in earlier or path in committed_unseen)]
        for path, at_old_head in self._committed(self._moved, moved).items():
            if path in committed_unseen:
                earlier[path] = at_old_head
            elif _are_alike(at_old_head, states[path]):  # only HEAD has moved, as by `git reset --soft`
                del earlier[path]
        return earlier

    def _read_file(self, path: str) -> FileState | None:
        state = read_state(path)
        if state and not state.content and self._has_had_content(path):
            return self._reader.read(path)
        return state

    def _has_had_content(self, path: str) -> bool:
        newest = self._history.newest(path)
        return newest.size > 0 if newest else self._listed.get(path) is not None

    def _came_from_head(self, path: str, newest: Record | None) -> bool:
        """Whether the file has had what HEAD has for it, which may be nothing, since it was last seen."""
        if newest:
            return path in self._listed and self._has_moved_while_clean(path)
        if path in self._seen:
            is_from_commit = path not in self._listed and self._has_moved_while_clean(path)
            return self._seen[path].signature == ABSENT and not is_from_commit
        if path in self._outside.in_new_folders:
            return True
        if self._last is None or path not in self._listed:
            return False
        is_in_named_folder = not self._named.keys().isdisjoint(set(lineage(path)) - set(lineage(self._place.checkout)))
        return is_in_named_folder or self._has_arrived_since_last_scan(path)

    def _has_arrived_since_last_scan(self, path: str) -> bool:
        """An older file that is new to git was ignored before, or was past a limit. Nobody has created it."""
        if self._last is None:
            return False
        is_clock_set_back = self._last.at > self._began  # then the file's time tells nothing
        return is_clock_set_back or has_arrived_since(path, self._place.checkout, self._last.at)

    def _has_moved_while_clean(self, path: str) -> bool:
        """Whether git has given the file another commit's content. What a command writes and commits is its work."""
        was_uncommitted = path in self._seen and self._seen[path].standing is Standing.UNCOMMITTED
        was_written = path in self._edited or path in self._named or path in self._written_and_committed
        return path in self._moved and not (was_uncommitted or was_written)

    def _committed(self, blobs: dict[str, Blob | None], paths: list[str]) -> _States:
        """The states of these paths in a commit, without those that git cannot give."""
        states: _States = {path: None for path in paths if blobs.get(path) is None}
        with suppress(GitFailed):
            states.update(self._git.states({path: blob for path in paths if (blob := blobs.get(path))}))
        return states

    def _with_own_line_ends(self, committed: _States, found: _States) -> dict[str, FileState]:
        """Git is asked only where a file's line ends are not those that it would write."""
        doubtful = {
            path: old
            for path, old in committed.items()
            if old and (new := found[path]) and (b"\r\n" in old.content) != (b"\r\n" in new.content)
        }
        with suppress(GitFailed):
            return self._git.with_own_line_ends(doubtful)
        return {}

    def _store(self, found: list[_Found]) -> None:
        files = {}
        with self._history.database:
            for file, steps in found:
                newest = self._history.newest(file.path)
                if newest and newest.id > self._newest_version:  # an edit has ended since the file was read
                    continue
                version = None
                for state, origin in steps:
                    version = self._history.record(file.path, state, origin)
                    if origin.via in self._stored and version and version > self._newest_version:
                        self._stored[origin.via].append(version)
                # A file that is written again within one tick of its clock keeps its signature.
                is_settled = is_surely_before(file.changed_at, self._began)
                files[file.path] = SeenFile(file.signature if is_settled else None, version, self._standing(file.path))
            self._memory.note_files(files)
        self._seen.update(files)

    def _standing(self, path: str) -> Standing:
        before = self._seen[path].standing if path in self._seen else Standing.UNLISTED
        if path in self._listed:
            return Standing.UNCOMMITTED
        if path in self._outside.paths:
            return Standing.OUTSIDE
        return before if before is Standing.IGNORED or self._listing is None else Standing.UNLISTED

    def _finish(self) -> None:
        """Forgets the files that need no more looks, and notes where HEAD stands."""
        standings = {path: self._standing(path) for path in self._seen}
        needed = (Standing.UNCOMMITTED, Standing.OUTSIDE)
        needless = [path for path in self._seen if standings[path] not in needed and path not in self._named]
        forgotten = {path for path in needless if self._seen[path].signature == ABSENT}
        unasked = {path for path in needless if standings[path] is Standing.UNLISTED} - forgotten
        if self._listing and self._place.is_repository and len(unasked) > UNLISTED_LIMIT:
            with suppress(GitFailed):
                ignored = self._git.ignored_among(unasked)
                standings.update(dict.fromkeys(ignored, Standing.IGNORED))
                forgotten |= unasked - ignored
        with_new_standing = {
            path: seen._replace(standing=standings[path])
            for path, seen in self._seen.items()
            if seen.standing is not standings[path]
        }
        if self._head_move:
            self._mover = Attribution(self._engine, self._history).of_head_move(self._place)
        with self._history.database:
            self._memory.note_files(with_new_standing)
            self._memory.forget_files(forgotten)
            if self._head_move:
                self._memory.note_head_move(self._began, *self._head_move, self._mover)
            if self._last is None:
                self._memory.forget_unvisited_checkouts(self._began)
            if self._listing:  # otherwise the next scan must still find all that has changed since the last
                self._memory.note_scan(LastScan(self._listing.head, self._began, self._newest_version))


def _are_alike(one: FileState | None, other: FileState | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.content == other.content
