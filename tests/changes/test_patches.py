import os
import random
import sys

import pytest

from runtime.changes.patches import git_patch
from runtime.history.file_state import LINK_MODE, FileState, read_state

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, permissions and any character in a name")


def file(content, mode=0o644):
    return FileState(content, mode)


def link(target):
    return FileState(target, LINK_MODE)


def as_git_sees(state):
    if state is None or state.is_link:
        return state
    return file(state.content, 0o755 if state.mode & 0o100 else 0o644)


def check_both_ways(world, name, before, after):
    world.git("init", "-q")
    path = world.project / name
    path.parent.mkdir(exist_ok=True)
    if before and before.is_link:
        path.symlink_to(os.fsdecode(before.content))
    elif before:
        path.write_bytes(before.content)
        path.chmod(before.mode)
    patch = world.root / "change.patch"
    patch.write_bytes(git_patch(name, before, after) + git_patch("next", None, file(b"next\n")))
    world.git("apply", patch)
    assert as_git_sees(read_state(str(path))) == after
    assert (world.project / "next").read_bytes() == b"next\n"
    world.git("apply", "-R", patch)
    assert as_git_sees(read_state(str(path))) == before


MANY = b"".join(b"%d\n" % number for number in range(40))
CHANGES = {
    "created": (None, file(b"a\n", 0o755)),
    "deleted": (file(b"a\n"), None),
    "created empty": (None, file(b"")),
    "deleted empty": (file(b""), None),
    "emptied": (file(b"a\n"), file(b"")),
    "several hunks": (file(MANY), file(MANY.replace(b"5\n", b"five\n\n").replace(b"30\n", b""))),
    "mode": (file(b"a\n"), file(b"a\n", 0o755)),
    "mode and content": (file(b"a\n", 0o755), file(b"b\n")),
    "CRLF": (file(b"a\r\nb\r\n"), file(b"a\r\nc\rd\r\n")),
    "no final newline": (file(b"a\nb"), file(b"A\nb")),
    "final newline added": (file(b"a"), file(b"a\n")),
    "binary": (file(b"\0a"), file(b"\0" + random.Random(1).randbytes(500))),
    "binary created": (None, file(b"\0")),
    "binary to text": (file(b"\0"), file(b"a\n")),
    "link created": (None, link(b"target")),
    "link changed": (link(b"old"), link(b"new")),
    "file to link": (file(b"a\n"), link(b"target")),
    "link to file": (link(b"target"), file(b"target")),
}


@pytest.mark.parametrize(("before", "after"), CHANGES.values(), ids=CHANGES)
def test_git_applies_and_reverses_each_kind_of_change(world, before, after):
    check_both_ways(world, "folder/name", before, after)


@pytest.mark.parametrize("change", ["created", "deleted empty", "mode", "CRLF", "binary"])
@pytest.mark.parametrize("name", ["a b/c d ", 'say "x" \\', "größe 日本", "tab\tnew\nline"])
def test_git_reads_unusual_names(world, name, change):
    check_both_ways(world, name, *CHANGES[change])


@pytest.mark.parametrize(
    ("before", "after"),
    [(None, None), (file(b"a"), file(b"a")), (file(b"a"), file(b"a", 0o600)), (file(b"a", None), file(b"a", 0o755))],
)
def test_there_is_no_patch_where_git_sees_no_difference(before, after):
    assert git_patch("name", before, after) == b""
