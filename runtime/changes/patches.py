"""Writes one file's change as a patch that `git apply` takes, forwards and in reverse."""

import base64
import hashlib
import os
import stat
import string
import zlib

from runtime.history.diffs import is_binary, unified_hunks
from runtime.history.file_state import FileState

_BYTES_PER_LINE = 52
_LENGTH_LETTERS = (string.ascii_uppercase + string.ascii_lowercase).encode()


def git_patch(path: str, before: FileState | None, after: FileState | None) -> bytes:
    """The patch from `before` to `after`, for a relative path with forward slashes. Empty if git sees no difference."""
    if before and after:
        if before.is_link != after.is_link:  # git has no other form for a change of type
            return git_patch(path, before, None) + git_patch(path, None, after)
        if before.mode is None or after.mode is None:  # a mode that is not known counts as unchanged
            mode = before.mode or after.mode
            before, after = before._replace(mode=mode), after._replace(mode=mode)
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    patch = _mode_lines(before, after) + _content_lines(old_name, new_name, before, after)
    return b"diff --git %s %s\n%s" % (old_name, new_name, patch) if patch else b""


def _mode_lines(before: FileState | None, after: FileState | None) -> bytes:
    if after and not before:
        return b"new file mode %s\n" % _git_mode(after)
    if before and not after:
        return b"deleted file mode %s\n" % _git_mode(before)
    if before and after and _git_mode(before) != _git_mode(after):
        return b"old mode %s\nnew mode %s\n" % (_git_mode(before), _git_mode(after))
    return b""


def _content_lines(old_name: bytes, new_name: bytes, before: FileState | None, after: FileState | None) -> bytes:
    old_id, new_id = _blob_id(before), _blob_id(after)
    if old_id == new_id:
        return b""
    index = b"index %s..%s" % (old_id, new_id)
    if before and after and _git_mode(before) == _git_mode(after):
        index += b" " + _git_mode(after)
    old = before.content if before else b""
    new = after.content if after else b""
    if old == new:  # an empty file came or went
        return index + b"\n"
    if is_binary(old) or is_binary(new):
        return index + b"\nGIT binary patch\n" + _literal(new) + _literal(old)
    ending = b"\t" if b" " in old_name else b""  # tells where a name with spaces ends
    old_name = old_name + ending if before else b"/dev/null"
    new_name = new_name + ending if after else b"/dev/null"
    return b"%s\n--- %s\n+++ %s\n%s" % (index, old_name, new_name, unified_hunks(old, new))


def _git_mode(state: FileState) -> bytes:
    """Of the permissions, git keeps only whether the owner may run the file."""
    if state.is_link:
        return b"120000"
    if state.mode is not None and state.mode & stat.S_IXUSR:
        return b"100755"
    return b"100644"


def _blob_id(state: FileState | None) -> bytes:
    """Git's name for the content. It applies a binary patch only if these are given in full."""
    if state is None:
        return b"0" * 40
    digest = hashlib.sha1(b"blob %d\0" % len(state.content), usedforsecurity=False)
    digest.update(state.content)
    return digest.hexdigest().encode()


def _literal(content: bytes) -> bytes:
    """A whole content in git's binary form: deflated, in lines of base 85 that each start with their length."""
    packed = zlib.compress(content)
    lines = [b"literal %d" % len(content)]
    for start in range(0, len(packed), _BYTES_PER_LINE):
        piece = packed[start : start + _BYTES_PER_LINE]
        lines.append(bytes([_LENGTH_LETTERS[len(piece) - 1]]) + base64.b85encode(piece, pad=True))
    return b"\n".join(lines) + b"\n\n"


def _quoted(name: str) -> bytes:
    """The name as git writes it: as a C string, unless it is all plain ASCII."""
    raw = os.fsencode(name)
    escaped = b"".join(_escaped(byte) for byte in raw)
    return raw if escaped == raw else b'"%s"' % escaped


def _escaped(byte: int) -> bytes:
    if byte in b'"\\':
        return b"\\%c" % byte
    if ord(" ") <= byte <= ord("~"):
        return bytes([byte])
    return b"\\%03o" % byte
