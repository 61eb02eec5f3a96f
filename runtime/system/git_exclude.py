"""Keeps bach's files out of `git status`, through the repository's untracked `info/exclude`.

Only exact names of files that bach wrote are listed, because a pattern such as `*.bak` would hide the user's own. Each
such line ends in a space, which git ignores and which tells it from a line of the user's. All worktrees share the list.

A line is switched on and off by changing its first byte in place (`/` or `#`), and a new one is appended. So nobody
waits for anybody. Now and then a *tidying* rewrites the list without its dead lines. It creates its staged file first
and reads the list second. Whoever switches a line does that first, and second deletes all staged files and checks that
the list has not been replaced. So a tidying either has the change, or fails, or is noticed and the change made again.
"""

import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from runtime.system.atomic_files import STAGED_NAME, TOKEN, TOKEN_GLOB, new_token, remove, stage, staged_path
from runtime.system.git import checkout_at, checkout_of
from runtime.system.place import checkouts_of, place_of, shared_git_folder_of
from runtime.system.sharing import retry_while_shared

DEAD_LINES = 8
"""So many lines that are switched off may stay, or as many as are on."""
TRIES = 10
STASH_SECONDS = 86400
"""For so long after a `git stash`, a file that is missing may come back with it."""

_HEADER = (
    f"# Below: files that bach has written. A line starting with # is one that it has removed again.\n"
    f".{TOKEN_GLOB}.tmp\n*.lock.*-{TOKEN_GLOB}\n.dirlock.*-{TOKEN_GLOB}\n"
).encode()
"""As release 0.1 has it, which may share the list."""
_MARKS = f".{TOKEN_GLOB}-????????.held\n".encode()
_END = b" \n"
_SPECIAL = re.compile(r"[\\*?\[\] ]")
_NAME = rb"(?:[^\\*\[\] \n]|\\.)*"
_LOCK = rb"(?:\.lock|\.dirlock)\.(?!(?:json|ya?ml|toml|txt|hcl|bak)\n)[^./ \n]+"
_OLD_LOCK = re.compile(rb"[#/](" + _NAME + rb")" + _LOCK + rb"\n")
_OLD_BAK = re.compile(rb"[#/](" + _NAME + rb")\.bak\n")
_OLD_PRESENCE = re.compile(rb"[#/](?:" + _NAME + rb"/)?\.(?:[^./ \n]+_presence|handshake_[^./ \n]+)\n")
_OWN = re.compile(rb"[#/](?! )" + _NAME + _END)
_SHORT_LIVED = re.compile(r".*(\.lock\..+|\.dirlock\..+|\.bak|_presence|\.handshake_.+)", re.DOTALL)


class _Entry(NamedTuple):
    """A path as the list has it."""

    checkout: str
    shared_git_folder: str
    relative: str
    """With forward slashes."""

    @property
    def text(self) -> bytes:
        """Without the first byte and the end of its line."""
        return os.fsencode(re.sub("[\r\n]", "?", _SPECIAL.sub(r"\\\g<0>", self.relative)))

    def is_in_another_worktree(self) -> bool:
        others = [each for each in _checkouts(self.checkout, self.shared_git_folder) if each != self.checkout]
        return any(os.path.lexists(os.path.join(other, self.relative)) for other in others)


def hide(path: str) -> None:
    """For a file that exists. It is a courtesy: a checkout that cannot be written to does not stop the work."""
    with suppress(OSError):
        if entry := _entry_of(path):
            _change(entry, _switch_on)


def unhide(path: str) -> None:
    """The line stays for as long as another worktree has a file of that name."""
    with suppress(OSError):
        if (entry := _entry_of(path)) and not entry.is_in_another_worktree():
            was_on = _change(entry, _switch_off)
            if was_on and entry.is_in_another_worktree():  # made just now, by one who found the line still on
                _change(entry, _switch_on)


def would_hide_another(path: str) -> bool:
    """Whether another worktree has a file of this name that bach has not hidden, and which is therefore the user's."""
    with suppress(OSError):
        if (entry := _entry_of(path)) and entry.is_in_another_worktree():
            with suppress(FileNotFoundError), open(_exclude_file(entry.shared_git_folder), "rb") as file:
                content = file.read()
                return all(b"\n/" + entry.text + end not in content for end in (_END, b"\n"))
            return True
    return False


def tidy(folder: str) -> None:
    """Drops bach's lines for files that are gone from the list of the folder's repository."""
    with suppress(OSError):
        if checkout := checkout_at(folder):
            _tidy(checkout)


def _entry_of(path: str) -> _Entry | None:
    if (checkout := checkout_of(path)) is None:
        return None
    relative = path.removeprefix(os.path.join(checkout, "")).replace(os.sep, "/")
    return _Entry(checkout, shared_git_folder_of(checkout), relative)


def _exclude_file(shared_git_folder: str) -> str:
    os.stat(os.path.join(shared_git_folder, "HEAD"))
    exclude = os.path.join(shared_git_folder, "info", "exclude")
    return os.path.realpath(exclude) if os.path.islink(exclude) else exclude


def _checkouts(checkout: str, shared_git_folder: str) -> list[str]:
    if not os.path.isdir(os.path.join(shared_git_folder, "worktrees")):
        return [checkout]
    return [checkout, *checkouts_of(place_of(checkout))]


# Switching one line


def _change(entry: _Entry, switch: Callable[[BinaryIO, bytes, _Entry], bool]) -> bool:
    """Says whether the switch has written anything."""
    exclude = _exclude_file(entry.shared_git_folder)
    if not os.path.exists(exclude):
        os.makedirs(os.path.dirname(exclude), exist_ok=True)
        open(exclude, "ab").close()
    for _ in range(TRIES):
        with retry_while_shared(lambda: open(exclude, "r+b", buffering=0)) as file:
            content = file.readall()
            has_written = switch(file, content, entry)
            _stop_tidyings(exclude)
            if os.path.samestat(os.fstat(file.fileno()), os.stat(exclude)):
                break
    if has_written:
        _tidy_if_due(entry.checkout, content)
    return has_written


def _switch_on(file: BinaryIO, content: bytes, entry: _Entry) -> bool:
    addition = b"".join(part for part in (_HEADER, _MARKS) if part not in content)
    has_line = b"\n/" + entry.text + _END in content
    has_switched = not has_line and _replace_first_byte(file, content, b"#" + entry.text + _END, b"/")
    if not (has_line or has_switched or TOKEN.search(os.path.basename(entry.relative))):
        addition += b"/" + entry.text + _END
    if addition:
        with open(file.name, "ab", buffering=0) as appending:
            appending.write(addition if content[-1:] in (b"", b"\n") else b"\n" + addition)
    return has_switched or bool(addition)


def _switch_off(file: BinaryIO, content: bytes, entry: _Entry) -> bool:
    """A line without the space is one of release 0.1, unless there is one with it too."""
    has_own_line = any(b"\n" + first + entry.text + _END in content for first in (b"/", b"#"))
    return _replace_first_byte(file, content, b"/" + entry.text + (_END if has_own_line else b"\n"), b"#")


def _replace_first_byte(file: BinaryIO, content: bytes, line: bytes, byte: bytes) -> bool:
    """In each such line below the header. Two processes may have appended the same."""
    at, has_found = content.find(_HEADER), False
    while at >= 0 and (at := content.find(b"\n" + line, at + 1)) >= 0:
        file.seek(at + 1)
        file.write(byte)
        has_found = True
    return has_found


def _stop_tidyings(exclude: str, but: str | None = None) -> None:
    folder = os.path.dirname(exclude)
    for name in os.listdir(folder):
        if STAGED_NAME.fullmatch(name) and os.path.join(folder, name) != but:
            remove(os.path.join(folder, name))


# Tidying


def _tidy_if_due(checkout: str, content: bytes) -> None:
    """This runs twice for each lock, so it only counts. The disk is asked each time that the list has doubled."""
    ours = content.partition(_HEADER)[2]
    lines, dead = ours.count(_END), ours.count(_END + b"#")
    is_from_last_release = bool(ours) and _MARKS not in content
    if is_from_last_release or dead > max(DEAD_LINES, lines - dead):
        _tidy(checkout)
    elif lines > DEAD_LINES and lines.bit_count() == 1:
        _tidy(checkout, least_lines=lines // 4)


def _tidy(checkout: str, least_lines: int = 0) -> None:
    """Unless that would drop fewer lines."""
    exclude = _exclude_file(shared_git_folder_of(checkout))
    with open(exclude, "rb") as file:
        content = file.read()
    tidied = _tidied(content, checkout)
    if tidied == content or content.count(b"\n") - tidied.count(b"\n") < least_lines or not os.access(exclude, os.W_OK):
        return
    staged = staged_path(os.path.dirname(exclude), new_token())
    try:
        stage(staged, b"", like=exclude)
        _stop_tidyings(exclude, but=staged)
        with open(exclude, "rb", buffering=0) as old:
            content = old.readall()
            with open(staged, "r+b") as new:  # which fails if it has been deleted
                new.write(_tidied(content, checkout))
                new.flush()
                os.fsync(new.fileno())
            with open(exclude, "rb") as again:
                if again.read() != content:  # the user has saved it meanwhile
                    return
            if sys.platform == "win32":  # where a file that anyone has open cannot be replaced
                old.close()
            os.replace(staged, exclude)
            if not old.closed and (late := old.readall()):  # appended in the moment since that look
                with open(exclude, "ab", buffering=0) as appending:
                    appending.write(late)
    finally:
        remove(staged)


def _tidied(content: bytes, checkout: str) -> bytes:
    """Without bach's dead lines. Every other line stays as it is, in its order."""
    above, header, below = content.partition(_HEADER)
    lines = re.findall(rb"[^\n]*\n|[^\n]+", below.replace(b"\n" + _HEADER, b"\n"))
    once_locked = {match[1] for line in lines if (match := _OLD_LOCK.fullmatch(line))}
    shared = shared_git_folder_of(checkout)
    checkouts, may_come_back = _checkouts(checkout, shared), _has_stashed_lately(shared)
    kept: list[bytes] = []
    own = set()
    for line in lines:
        if _is_of_last_release(line, once_locked):
            line = line.removesuffix(b"\n") + _END
        if _OWN.fullmatch(line):
            if line in own or line.startswith(b"#") or not (may_come_back or _is_needed(line, checkouts)):
                continue
            own.add(line)
        kept.append(line)
    return above + header + b"".join(kept)


def _is_of_last_release(line: bytes, once_locked: set[bytes]) -> bool:
    """Its lines have no space, so they are told by their names. It always listed a file's lock before its `.bak`.

    A lock that is switched on is left to the process that holds it.
    """
    if bak := _OLD_BAK.fullmatch(line):
        return bak[1] in once_locked
    return bool(_OLD_PRESENCE.fullmatch(line) or (line.startswith(b"#") and _OLD_LOCK.fullmatch(line)))


def _is_needed(line: bytes, checkouts: list[str]) -> bool:
    """Whether its file is in any worktree. A client's settings keep their line until they are uninstalled."""
    text = os.fsdecode(line[1:].removesuffix(_END))
    relative = re.sub(r"\\(.)", r"\1", text)
    has_line_break = "?" in text.replace("\\?", "")
    if has_line_break or not _SHORT_LIVED.fullmatch(relative):
        return True
    return any(os.path.lexists(os.path.join(checkout, relative)) for checkout in checkouts)


def _has_stashed_lately(shared_git_folder: str) -> bool:
    with suppress(OSError):
        return time.time() - os.stat(os.path.join(shared_git_folder, "refs", "stash")).st_mtime < STASH_SECONDS
    return False
