"""Asks git what is uncommitted in a checkout, and what a clean file held. Nothing here writes to the repository."""

import mmap
import os
import re
import stat
import tempfile
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from runtime.history.file_state import FILE_LIMIT, LINK_MODE, FileState
from runtime.system.atomic_files import new_token
from runtime.system.git import run_git
from runtime.system.paths import is_below_link

_NO_FILE = (b"000000", b"160000")
"""The modes of a path that a commit lacks, and of a submodule."""


class Blob(NamedTuple):
    """A file in a commit."""

    id: str
    mode: int


class Listing(NamedTuple):
    """The files that may differ from what is committed."""

    head: str | None
    """None before the first commit, and in a plain folder."""
    files: dict[str, Blob | None]
    """By absolute path, each with what HEAD has for it."""
    changed_submodules: tuple[str, ...] = ()
    """Those with uncommitted work."""
    inner_repositories: tuple[str, ...] = ()
    """Untracked ones, such as worktrees."""
    staged: tuple[str, ...] = ()
    """The files for which the index has something else than HEAD."""


class GitFiles:
    """One checkout's git. Each call raises `GitFailed` if git cannot answer within `seconds`."""

    def __init__(self, checkout: str, seconds: float) -> None:
        self._checkout = checkout
        self._prefix = os.path.join(checkout, "")
        self._seconds = seconds

    def uncommitted(self) -> Listing:
        """What is changed, staged, unmerged or untracked."""
        words = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
        head, files, submodules, repositories, staged = None, {}, [], [], []
        for entry in self._entries([*words, "--untracked-files=all", "--ignore-submodules=none"]):
            if entry.startswith(b"# branch.oid ") and not entry.endswith(b"(initial)"):
                head = entry.split()[2].decode()
            elif entry.startswith(b"1 "):
                _, status, submodule, mode, _, _, blob, _, name = entry.split(b" ", 8)
                if submodule.startswith(b"N"):
                    files[self._path(name)] = _blob(blob, mode)
                    if not status.startswith(b"."):
                        staged.append(self._path(name))
                elif not submodule.endswith(b".."):
                    submodules.append(self._path(name))
            elif entry.startswith(b"u "):  # of its three stages, the second is HEAD's
                _, _, _, _, mode, _, _, _, blob, _, name = entry.split(b" ", 10)
                files[self._path(name)] = _blob(blob, mode)
            elif entry.startswith(b"? ") and entry.endswith(b"/"):
                repositories.append(self._path(entry[2:-1]))
            elif entry.startswith(b"? "):
                files.setdefault(self._path(entry[2:]), None)
        return Listing(head, files, tuple(submodules), tuple(repositories), tuple(staged))

    def head(self) -> str:
        return run_git(self._checkout, ["rev-parse", "HEAD"], self._seconds).decode().strip()

    def has_only_committed_since(self, commit: str) -> bool:
        """Whether HEAD has come from that commit by `git commit` alone, and by no switch, merge, pull or the like."""
        reflog = ["log", "--walk-reflogs", "--max-count=50", "-z", "--no-show-signature", "--format=%H %gs"]
        for entry in self._entries(reflog):
            reached, _, how = entry.decode(errors="replace").partition(" ")
            if reached == commit:
                return True
            if not how.startswith(("commit: ", "commit (amend): ")):
                return False
        return False

    def fork_point(self, commit: str) -> str:
        """The last commit that HEAD and this one have in common."""
        return run_git(self._checkout, ["merge-base", "HEAD", commit], self._seconds).decode().strip()

    def in_commit(self, commit: str, paths: Iterable[str]) -> dict[str, Blob]:
        """Those of the files that it has. Before the first commit, HEAD has none."""
        blobs = {}
        for entry in self._entries(["ls-tree", "-z", commit, "--", *paths], good_codes=(0, 128)):
            about, name = entry.split(b"\t", 1)
            mode, kind, blob = about.split()
            if kind == b"blob":
                blobs[self._path(name)] = Blob(blob.decode(), int(mode, 8))
        return blobs

    def in_index(self, paths: Iterable[str]) -> dict[str, Blob]:
        blobs = {}
        for entry in self._entries(["ls-files", "-z", "--stage", "--", *paths]):
            about, name = entry.split(b"\t", 1)
            mode, blob, _ = about.split()
            if found := _blob(blob, mode):
                blobs[self._path(name)] = found
        return blobs

    def differing(self, old: str, new: str) -> dict[str, Blob | None]:
        """The files that differ between two commits, each with what the old one has."""
        entries = self._entries(["diff-tree", "-r", "-z", "--no-renames", old, new])
        files = {}
        for about, name in zip(entries[::2], entries[1::2], strict=True):
            mode, _, blob, *_ = about.removeprefix(b":").split()
            files[self._path(name)] = _blob(blob, mode)
        return files

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        """A path below a link is left out, since git would refuse the whole question."""
        names = [self._name(path) for path in paths if not is_below_link(path)]
        asked = b"".join(b"./" + name + b"\0" for name in names)
        found = self._entries(["check-ignore", "-z", "--stdin"], asked, good_codes=(0, 1), literal=False)
        return {self._path(name.removeprefix(b"./")) for name in found}

    def ignored_in(self, folders: Iterable[str]) -> tuple[list[str], list[str]]:
        """The single files that are ignored, such as `.env`, and the folders that are ignored as a whole."""
        words = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", *folders]
        names = self._entries(words)
        files = [self._path(name) for name in names if not name.endswith(b"/")]
        return files, [self._path(name[:-1]) for name in names if name.endswith(b"/")]

    def with_own_line_ends(self, committed: Mapping[str, FileState]) -> dict[str, FileState]:
        """Those of the states that had the other line ends on disk. Git may call both clean, but has noted the size."""
        if not committed:
            return {}
        output = run_git(
            self._checkout, ["--literal-pathspecs", "ls-files", "-z", "--debug", "--", *committed], self._seconds
        )
        states = {}
        for name, size in re.findall(rb"([^\0]+)\0(?:  .*\n){4}  size: (\d+).*\n", output):
            if state := committed.get(path := self._path(name)):
                has_returns = b"\r\n" in state.content
                other = state.content.replace(b"\r\n", b"\n") if has_returns else state.content.replace(b"\n", b"\r\n")
                if len(other) == int(size):
                    states[path] = state._replace(content=other)
        return states

    def states(self, blobs: Mapping[str, Blob]) -> dict[str, FileState]:
        """The files as a checkout would write them, through the filters for line ends and LFS. Not the too large."""
        if not blobs:
            return {}
        # With filters, git gives a size that is not the output's. Its answer to a made-up name marks each end instead.
        end = new_token().encode()
        separator = b"\0" if any("\n" in path for path in blobs) else b"\n"
        asked = b"".join(
            blob.id.encode() + b" " + self._name(path) + separator + end + separator for path, blob in blobs.items()
        )
        words = ["cat-file", "--batch", "--filters", *(["-z"] if separator == b"\0" else [])]
        states = {}
        with tempfile.TemporaryFile() as file:
            run_git(self._checkout, words, self._seconds, asked, into=file)
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as output:
                for path, blob in blobs.items():
                    is_there = not output.readline().endswith(b" missing\n")
                    start, stop = output.tell(), output.find(end + b" missing\n")
                    if is_there and stop - 1 - start <= FILE_LIMIT:
                        states[path] = FileState(output[start : stop - 1], _permissions(path, blob))
                    output.seek(stop)
                    output.readline()
        return states

    def _entries(
        self, words: list[str], asked: bytes = b"", good_codes: tuple[int, ...] = (0,), literal: bool = True
    ) -> list[bytes]:
        words = ["--literal-pathspecs", *words] if literal else words
        return run_git(self._checkout, words, self._seconds, asked, good_codes).split(b"\0")[:-1]

    def _path(self, name: bytes) -> str:
        return self._prefix + os.fsdecode(name).replace("/", os.sep)

    def _name(self, path: str) -> bytes:
        return os.fsencode(path[len(self._prefix) :].replace(os.sep, "/"))


def _blob(blob: bytes, mode: bytes) -> Blob | None:
    return None if mode in _NO_FILE else Blob(blob.decode(), int(mode, 8))


def _permissions(path: str, blob: Blob) -> int | None:
    """Git knows only whether a file can be run. The rest is taken from the file as it is, or as is usual."""
    if stat.S_ISLNK(blob.mode):
        return LINK_MODE
    if os.name == "nt":
        return None
    if not os.path.isfile(path) or os.path.islink(path):
        return stat.S_IMODE(blob.mode)
    now = stat.S_IMODE(os.stat(path).st_mode)
    if bool(now & stat.S_IXUSR) == bool(blob.mode & stat.S_IXUSR):
        return now
    return now | (now & 0o444) >> 2 if blob.mode & stat.S_IXUSR else now & ~0o111
