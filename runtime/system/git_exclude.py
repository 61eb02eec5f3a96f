"""Keeps bach's files out of `git status`, through the checkout's own untracked `info/exclude`.

Only exact names of files that bach wrote are listed, because a pattern such as `*.bak` would hide the
user's own. An entry is switched on and off by changing its first byte in place (`/` or `#`), so the
file is never rewritten and processes cannot lose each other's lines, or the user's.
"""

import os
import re
from contextlib import suppress

from runtime.system.atomic_files import TOKEN, TOKEN_GLOB
from runtime.system.git import checkout_of

_HEADER = (
    f"# Below: files that bach has written. A line starting with # is one that it has removed again.\n"
    f".{TOKEN_GLOB}.tmp\n*.lock.*-{TOKEN_GLOB}\n.dirlock.*-{TOKEN_GLOB}\n"
).encode()
_SPECIAL = re.compile(r"[\\*?\[\] ]")


def _exclude_file(checkout: str) -> str:
    """In a worktree or a submodule, `.git` is a file that points elsewhere."""
    store = os.path.join(checkout, ".git")
    for pointer, prefix in ((store, "gitdir:"), ("commondir", "")):
        pointer = os.path.join(store, pointer)
        if os.path.isfile(pointer):
            with open(pointer, "rb") as file:
                place = os.fsdecode(file.read(4096)).removeprefix(prefix).strip()
            store = os.path.join(os.path.dirname(pointer), place)
    os.stat(os.path.join(store, "HEAD"))
    return os.path.join(store, "info", "exclude")


def _switch(path: str, on: bool) -> None:
    """Hiding is a courtesy: a checkout that cannot be written to does not stop the work."""
    if (checkout := checkout_of(path)) is None:
        return
    relative = path[len(os.path.join(checkout, "")) :].replace(os.sep, "/")
    entry = re.sub("[\r\n]", "?", _SPECIAL.sub(r"\\\g<0>", relative)).encode() + b"\n"
    with suppress(OSError):
        exclude = _exclude_file(checkout)
        if not os.path.exists(exclude):
            os.makedirs(os.path.dirname(exclude), exist_ok=True)
            open(exclude, "ab").close()
        with open(exclude, "r+b", buffering=0) as file:
            content = file.readall()
            ours = content.find(_HEADER)
            at = content.find((b"\n#" if on else b"\n/") + entry, ours) if ours >= 0 else -1
            if at >= 0:
                file.seek(at + 1)
                file.write(b"/" if on else b"#")
                return
        addition = b"" if ours >= 0 else _HEADER
        if not TOKEN.search(os.path.basename(path)) and b"\n/" + entry not in content:
            addition += b"/" + entry
        if on and addition:
            with open(exclude, "ab", buffering=0) as appending:
                appending.write(addition if content[-1:] in (b"", b"\n") else b"\n" + addition)


def hide(path: str) -> None:
    _switch(path, on=True)


def unhide(path: str) -> None:
    _switch(path, on=False)
