"""Asks git what the words of a command mean: its pathspecs, revisions, aliases and patches. Nothing here writes."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress

from runtime.shell.actions import GitAction
from runtime.shell.findings import UNKNOWN, absolute
from runtime.system.git import GitFailed, run_git
from runtime.system.place import git_folder_of


class GitQuestions:
    """Git, as a command in `folder` would find it. A question raises `GitFailed` if git has no answer."""

    def __init__(self, checkout: str, folder: str, seconds: float) -> None:
        self._checkout = checkout
        self._folder = folder
        self._seconds = seconds

    def matching(self, pathspecs: Sequence[str], has_head: bool) -> set[str]:
        """The files, tracked or not. A pathspec that only running the command would tell means none."""
        words = ["--cached", "--others", "--exclude-standard", *(["--with-tree=HEAD"] if has_head else [])]
        return set(self._listed(words, pathspecs))

    def untracked(self, pathspecs: Sequence[str], options: Sequence[str]) -> list[str]:
        """The untracked paths that `ls-files` lists with these options. A folder's path ends in a separator."""
        return self._listed(["--others", *options], pathspecs)

    def commit_named(self, word: str) -> str | None:
        if UNKNOWN in word:
            return None
        word = "@{-1}" if word == "-" else word
        return self._line(["rev-parse", "--verify", "--quiet", "--end-of-options", f"{word}^{{commit}}"]) or None

    def remote_has_branch(self, name: str) -> bool:
        return bool(self._line(["for-each-ref", "--count=1", f"refs/remotes/*/{name}"]))

    def setting(self, name: str) -> str:
        return self._line(["config", "--get", name])

    def alias(self, command: str) -> list[str]:
        """The words that an alias stands for. Empty unless that is another git command."""
        with suppress(GitFailed, ValueError):
            if not (meaning := self.setting(f"alias.{command}")).startswith("!"):
                return shlex.split(meaning)
        return []

    def is_under_way(self, *marks: str) -> bool:
        """Whether git's folder has one of these, which a merge or rebase leaves until it is finished."""
        return any(os.path.exists(os.path.join(git_folder_of(self._checkout), mark)) for mark in marks)

    def patched(self, action: GitAction, files: Sequence[str], options: Sequence[str]) -> set[str]:
        """The files that a patch changes. It is in these files, or else in the command's input."""
        paths = [absolute(file, self._folder) for file in files if file != "-"] or [action.input_file or "-"]
        if not all(path == "-" or (path != UNKNOWN and os.path.isfile(path)) for path in paths):
            return set()
        text = (action.input_text or "").encode(errors="replace")
        found = set()
        for direction in ([], ["--reverse"]):  # of a rename, each gives one name
            entries = self._run(["apply", "--numstat", "-z", *direction, *options, *paths], text).split(b"\0")[:-1]
            found |= {self._path(entry.split(b"\t", 2)[2]) for entry in entries}
        return found

    def _listed(self, options: Sequence[str], pathspecs: Sequence[str]) -> list[str]:
        known = [pathspec for pathspec in pathspecs if UNKNOWN not in pathspec]
        if not known:
            return []
        names = self._run(["ls-files", "-z", "--full-name", *options, "--", *known]).split(b"\0")[:-1]
        return [self._path(name) for name in names]

    def _line(self, words: list[str]) -> str:
        return os.fsdecode(self._run(words, good_codes=(0, 1))).strip()

    def _run(self, words: list[str], stdin: bytes = b"", good_codes: tuple[int, ...] = (0,)) -> bytes:
        return run_git(self._checkout, ["-C", self._folder, *words], self._seconds, stdin, good_codes)

    def _path(self, name: bytes) -> str:
        return os.path.join(self._checkout, os.fsdecode(name).replace("/", os.sep))
