"""A lock file that was copied or moved with its folder, while its claim still names the old place."""

import os
import shutil

import pytest


@pytest.mark.parametrize("move", [shutil.copytree, os.rename], ids=["copied", "renamed"])
def test_force_breaks_a_lock_file_that_came_along_with_its_folder(world, move):
    world.file("old/a")
    world.bach("llm", "lock", "old/a", BACH_PARTNER="claude")
    move(world.project / "old", world.project / "new")
    assert "Broke claude's lock" in world.bach("llm", "unlock", "--force", "new/a").err
    world.bach("llm", "lock", "new/a", "--timeout", "0")
