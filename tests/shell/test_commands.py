"""Compares the reading of each command in the table with what is expected, and with what bash really does."""

import os
import shutil

import pytest

from runtime.shell.reading import Reading, read_command
from tests.shell.commands import IN_DOUBT, PARTLY_READ, READ_ONLY, WRITING
from tests.world import World, linux

pytestmark = linux  # the commands use the options of GNU's tools

FILES = {
    ".gitignore": "build/\n.env\n",
    "a.txt": "one\ntwo\n",
    "b.txt": "one\n",
    "data.json": '{"a": []}\n',
    "docs/guide.md": "guide\n",
    "src/app.py": "def main():\n    x = 1\n",
    "src/lib.py": "x = 2\n",
    "src/deep/more.c": "\n",
    "run.sh": "#!/bin/sh\necho ran > by-script\n",
    "ls": "#!/bin/sh\necho ran > by-script\n",
    "change.patch": "--- a/docs/guide.md\n+++ b/docs/guide.md\n@@ -1 +1 @@\n-guide\n+manual\n",
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A checkout with a second branch, links, and changed, untracked and ignored files."""
    world = World(tmp_path_factory.mktemp("template"))
    for name, content in FILES.items():
        world.file(name, content).chmod(0o755 if content.startswith("#!") else 0o644)
    (world.project / "link").symlink_to("a.txt")
    (world.project / "deep-link").symlink_to("src/deep")
    world.git("init", "-q", "--template=", "-b", "other")
    world.git("config", "user.name", "test")
    world.git("config", "user.email", "test@example.invalid")
    world.git("add", ".")
    world.git("commit", "-qm", "first")
    world.git("switch", "-qc", "main")
    world.file("src/lib.py", "x = 3\n")
    world.git("commit", "-qam", "second")
    for name in ("b.txt", "src/untracked", "build/out.o", ".env"):
        world.file(name, "one more\n")
    return world.project


@pytest.fixture(autouse=True)
def checkout(world, template):
    shutil.copytree(template, world.project, symlinks=True, dirs_exist_ok=True)


def files_in(world):
    """The state of every file in the project, the home and the temp folder, except git's own."""
    return {
        path: (path.lstat().st_mode, path.lstat().st_mtime_ns, os.readlink(path) if is_link else path.read_bytes())
        for path in world.root.rglob("*")
        if ".git" not in path.parts and ((is_link := path.is_symlink()) or path.is_file())
    }


def read_and_run(world, command):
    """The reading, and the files that running the command then changed."""
    before = files_in(world)
    reading = read_command(command, str(world.project), world.env())
    assert files_in(world) == before
    world.run(["bash", "-c", command])
    after = files_in(world)
    return reading, {path for path in before | after if before.get(path) != after.get(path)}


def assert_names(world, reading, expected):
    names = expected.split() if isinstance(expected, str) else expected
    assert set(reading.written) == {str(world.project / name.removeprefix("-")) for name in names}
    assert set(reading.removed) == {str(world.project / name[1:]) for name in names if name.startswith("-")}


@pytest.mark.parametrize("command", READ_ONLY)
def test_a_read_only_command_is_seen_so_and_changes_nothing(world, command):
    reading, changed = read_and_run(world, command)
    assert reading._replace(folders=(), read=()) == Reading(True, (), (), (), False, False)
    assert not changed


@pytest.mark.parametrize(("command", "expected"), WRITING)
def test_a_fully_read_command_changes_only_the_paths_named(world, command, expected):
    reading, changed = read_and_run(world, command)
    assert (reading.is_read_only, reading.has_unread_part, reading.starts_background) == (False, False, False)
    assert_names(world, reading, expected)
    assert not [path for path in changed if not any(map(path.is_relative_to, reading.written))]
    assert changed or expected in ("", "-*.txt")


@pytest.mark.parametrize(("command", "expected"), PARTLY_READ)
def test_a_partly_read_command_still_names_what_it_visibly_writes(world, command, expected):
    reading = read_command(command, str(world.project), world.env())
    assert (reading.is_read_only, reading.has_unread_part) == (False, True)
    assert_names(world, reading, expected)


@pytest.mark.parametrize("command", IN_DOUBT)
def test_a_command_that_hides_what_it_writes_has_an_unread_part(world, command):
    reading, changed = read_and_run(world, command)
    assert (reading.is_read_only, reading.has_unread_part) == (False, True)
    assert changed or command in ("git config user.name someone", 'echo "unclosed'), "it is no trap"
