"""What `doctor --fix` does to the files of a write that is under way."""

import pytest

from tests.world import backdate, finish

WRITE = """
    real = os.fsync
    def wait_then_sync(file):
        print("staged")
        input()
        real(file)
    with Partner("claude") as me:
        me.write("a", "old")
        os.fsync = wait_then_sync
        me.write("a", "new")
"""


@pytest.mark.parametrize("fate", ["slept", "died"])
def test_a_staged_file_goes_only_with_its_writer_however_old_it_looks(world, fate):
    writer = world.python(WRITE)
    assert writer.stdout.readline() == "staged\n"
    (staged,) = world.project.glob(".bach*.tmp")
    backdate(staged, 3600)
    if fate == "died":
        writer.kill()
        writer.wait()
    world.bach("doctor", "--fix")
    if fate == "slept":
        finish(writer, "\n").expect(0)
    assert ((world.project / "a").read_text(), world.litter()) == ("new" if fate == "slept" else "old", [])
