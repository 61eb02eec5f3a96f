"""Changes to files that are locked, backed up, and either happen whole or not at all."""

import errno
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from runtime.history.versions import History, Version, sha256
from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.locks import Locks
from runtime.system.atomic_files import put
from runtime.system.clock import Clock
from runtime.system.errors import BachError, ContentChanged, DatabaseUnavailable, explaining
from runtime.system.paths import StrPath, Target, resolve_file, shown
from runtime.system.text import mebibytes, one_line, shell_word
from statemachines.core import Facts
from statemachines.lock import Effect

WRITE_LIMIT = 256 * 2**20


@dataclass(frozen=True)
class Written:
    path: str
    sha256: str
    size: int


def too_large(what: str) -> BachError:
    return BachError(
        f"{what} is larger than {mebibytes(WRITE_LIMIT)}, the limit for a safe write. Nothing was written.",
        "Write it with another program, under the lock: bach llm run FILE -- COMMAND",
    )


def refuse_unseen(claim_store: ClaimStore, claim: Claim, facts: Facts) -> None:
    """Raises if the table says that replacing the file would lose a change that the agent has not seen."""
    if Effect.REFUSE_OVERWRITE in claim_store.fire(claim, "overwrite_asked", facts):
        by = f" by {facts['changed_by']}" if facts["changed_by"] else ""
        raise ContentChanged(
            f"{shown(claim.target.path)} has been changed{by} since you read it. Nothing was written.",
            "Read it again, and redo your change on that.",
        )


def _read(target: Target) -> bytes | None:
    with explaining(f"read {shown(target.path)}"), suppress(FileNotFoundError), open(target.path, "rb") as file:
        if os.fstat(file.fileno()).st_size > WRITE_LIMIT:
            raise too_large(shown(target.path))
        return file.read()
    return None


class Editor:
    def __init__(self, locks: Locks, history: History, clock: Clock) -> None:
        self._locks = locks
        self._history = history
        self._clock = clock

    def write(
        self,
        partner: str,
        path: StrPath,
        content: bytes,
        if_match: str | None,
        timeout: float | None,
        check: Callable[[Claim], None] = lambda _: None,
    ) -> Written:
        target = resolve_file(path)
        if len(content) > WRITE_LIMIT:
            raise too_large("The content")
        if if_match is not None and not re.fullmatch("[0-9a-f]{64}", if_match := if_match.strip().lower()):
            raise BachError(
                f'"{if_match[:80]}" is not a SHA-256 hash.', "Give the 64 hex digits of the file as you read it."
            )

        def checked() -> bytes:
            if if_match is not None:
                current = _read(target)
                if current is None or sha256(current) != if_match:
                    raise self._changed(target, current)
            return content

        return self._change(partner, target, "write", timeout, checked, check=check)

    def append(self, partner: str, path: StrPath, content: bytes, timeout: float | None) -> Written:
        target = resolve_file(path)
        return self._change(partner, target, "append", timeout, lambda: (_read(target) or b"") + content)

    def note(self, partner: str, path: StrPath, text: str, timeout: float | None) -> Written:
        target = resolve_file(path)
        if not (line := one_line(text)):
            raise BachError("The note is empty.", "Give its text.")

        def with_note() -> bytes:
            old = _read(target) or b""
            if b"\0" in old[:4096]:
                raise BachError(f"{shown(target.path)} is not UTF-8 text.", "Save it as UTF-8, or note elsewhere.")
            end = b"\r\n" if old[: old.rfind(b"\n") + 1].endswith(b"\r\n") else b"\n"
            entry = f"[{datetime.fromtimestamp(self._clock.now()):%H:%M}] [{partner.capitalize()}] {line}"
            fresh_line = old in (b"", b"\xef\xbb\xbf") or old.endswith(b"\n")
            return old + (b"" if fresh_line else end) + entry.encode() + end

        return self._change(partner, target, "note", timeout, with_note)

    def restore(
        self, partner: str, path: StrPath, number: int | None, timeout: float | None
    ) -> tuple[Written, Version]:
        target = resolve_file(path)
        chosen: list[tuple[Version, bytes, int | None]] = []

        def kept() -> bytes:
            version = self._choose(target, number, _read(target))
            chosen.append((version, *self._history.content(version)))
            return chosen[-1][1]

        return self._change(partner, target, "restore", timeout, kept, lambda: chosen[-1][2]), chosen[-1][0]

    def versions(self, path: StrPath) -> list[Version]:
        return self._history.versions(resolve_file(path).path)

    def diff(self, path: StrPath, number: int | None) -> tuple[Version, bytes]:
        """What has changed from a kept version to the file as it is, as a unified diff."""
        import difflib

        target = resolve_file(path)
        current = _read(target)
        version = self._choose(target, number, current)
        old, new = self._history.content(version)[0], current or b""
        name = one_line(shown(target.path)).encode()
        if b"\0" in old or b"\0" in new:
            return version, b"Binary content of %s differs.\n" % name if old != new else b""
        before, after = (re.findall(b"[^\n]*\n|[^\n]+", content) for content in (old, new))
        lines = difflib.diff_bytes(difflib.unified_diff, before, after, name, name, b"version %d" % version.id, b"now")
        unended = b"\n\\ No newline at end of file\n"
        return version, b"".join(line if line.endswith(b"\n") else line + unended for line in lines)

    def _choose(self, target: Target, number: int | None, current: bytes | None) -> Version:
        versions = self._history.versions(target.path)
        name = shown(target.path)
        remedy = f"See what is kept: bach llm history {shell_word(name)}"
        if number is not None:
            if target.path.endswith(".bak"):  # someone's own .bak is kept with the file that it stood beside
                versions += [v for v in self._history.versions(target.path.removesuffix(".bak")) if v.action == "bak"]
            if found := [version for version in versions if version.id == number and version.sha256]:
                return found[0]
            raise BachError(f"History has no content of {name} as version {number}.", remedy)
        digest = None if current is None else sha256(current)
        if others := [v for v in versions if v.sha256 not in (None, digest) and v.action != "bak"]:
            return others[-1]
        raise BachError(f"History has {'no other content' if versions else 'nothing'} of {name}.", remedy)

    def _changed(self, target: Target, current: bytes | None) -> ContentChanged:
        name = shown(target.path)
        if current is None:
            return ContentChanged(f"{name} does not exist. Nothing was written.", "Create it without a hash.")
        newest = []
        with suppress(DatabaseUnavailable):
            newest = self._history.versions(target.path, limit=1)
        by = "".join(f" by {v.partner}" for v in newest if v.partner and v.sha256 == sha256(current))
        return ContentChanged(
            f"{name} has been changed{by} since you read it. Nothing was written.",
            "Read it again, redo your change on that, and write with its new hash.",
        )

    def _change(
        self,
        partner: str,
        target: Target,
        action: str,
        timeout: float | None,
        make: Callable[[], bytes],
        mode_if_new: Callable[[], int | None] = lambda: None,
        check: Callable[[Claim], None] = lambda _: None,
    ) -> Written:
        """The content is made before the backup, so that a refused change leaves even the `.bak` alone."""
        path = target.path
        with explaining(f"write {shown(path)}"):
            if not os.path.isdir(target.lock_folder):  # make it first, so that the real lock has a file
                with self._locks.hold(partner, [target], timeout, backup=False, quietly=True):
                    make()  # a change that is refused leaves no folder behind
                    os.makedirs(target.lock_folder, exist_ok=True)
            with self._locks.hold(partner, [target], timeout, backup=True, quietly=True) as hold:
                (claim,) = hold.claims
                exists = os.path.exists(path)
                if exists and not os.access(path, os.W_OK):
                    raise PermissionError(errno.EACCES, "the file is read-only")
                check(claim)
                content = make()
                if len(content) > WRITE_LIMIT:
                    raise too_large("The result")
                self._locks.back_up(hold)
                like = path if exists else mode_if_new()
                put(path, content, claim.token, like, durable=True, confirm=lambda: self._locks.confirm(claim))
                hold.action = action
        return Written(path, sha256(content), len(content))
