"""Lock files that have outlived their claims, and how a lock file looks to an agent of BACH."""

import shutil

import pytest

from tests.agents.hooked import Hooked, denial
from tests.world import fields, posix

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _no_waits(world):
    world.own["BACH_LOCK_WAIT_SECONDS"] = "0"


def rename_folder(world):
    (world.project / "old").rename(world.project / "new")


def rename_folder_and_sweep(world):
    rename_folder(world)
    world.bach("llm", "status")


def lose_the_claims(world):
    """As when nothing of a damaged database could be read."""
    for file in world.database.parent.glob("bach.db*"):
        file.unlink()


each_mishap = pytest.mark.parametrize(
    ("folder", "mishap"), [("old", rename_folder), ("old", rename_folder_and_sweep), ("new", lose_the_claims)]
)


@each_mishap
def test_a_lease_that_has_lost_its_claim_still_keeps_others_out_but_not_its_holder(world, folder, mishap):
    world.file(f"{folder}/a")
    world.bach("llm", "lock", f"{folder}/a", "--partner=claude")
    mishap(world)
    world.attempt("llm", "lock", "new/a", "--partner=gemini").refuses("locked by claude")
    world.attempt("llm", "lock", "new/a", "--partner=claude", BACH_DB=world.root / "other.db").refuses("by claude")
    world.bach("llm", "write", "new/a", "--partner=claude", stdin="text")
    assert world.litter() == ["new/a.lock.claude"]
    assert world.bach("llm", "lock", "new/a", "--partner=claude").err == ""
    world.bach("llm", "unlock", "new/a", "--partner=claude")
    assert world.litter() == []


@each_mishap
def test_its_holder_can_unlock_it_and_lock_below_it(world, folder, mishap):
    world.file(f"{folder}/a")
    world.bach("llm", "lock", folder, "--partner=claude")
    mishap(world)
    world.bach("llm", "lock", "new/a", "--partner=claude")
    world.attempt("llm", "lock", "new/b", "--partner=gemini").refuses("locked by claude")
    world.bach("llm", "unlock", "new", "new/a", "--partner=claude")
    assert world.litter() == []


@each_mishap
def test_a_hooked_agent_is_not_denied_by_its_own_lease_or_edit(world, folder, mishap):
    world.file(f"{folder}/a")
    claude = Hooked(world, "claude")
    claude.shell("llm", "lock", f"{folder}/a").expect(0)
    assert claude.before("Edit", f"{folder}/b") is None
    mishap(world)
    for path in ("new/a", "new/b"):
        assert claude.before("Edit", path) is None
        claude.after("Edit", path)
    assert world.litter() == ["new/a.lock.claude"]
    assert "locked by claude" in denial("claude", Hooked(world, "claude").before("Edit", "new/a"))


@posix
def test_two_processes_of_one_partner_still_take_turns_in_a_renamed_folder(world):
    world.file("old/a")
    world.holder("claude", "old/a")
    rename_folder(world)
    world.attempt("llm", "write", "new/a", "--partner=claude").refuses("locked by claude")
    token = fields(world.project / "new/a.lock.claude")["token"]
    world.bach("llm", "write", "new/a", "--partner=claude", BACH_LOCKS=token)


@pytest.mark.parametrize("subject", ["new/a", "."])
def test_why_names_a_lock_file_that_has_moved_with_its_folder(world, subject):
    world.file("old/a")
    world.bach("llm", "lock", "old/a", "--partner=claude")
    rename_folder(world)
    (line,) = [line for line in world.bach("why", subject).out.splitlines() if "a.lock.claude" in line]
    assert "outlived its claim" in line


def test_a_copy_of_a_folder_does_not_take_the_lease_from_its_original(world):
    world.file("old/a")
    world.bach("llm", "lock", "old/a", "--partner=claude")
    shutil.copytree(world.project / "old", world.project / "new")
    world.bach("llm", "lock", "new/a", "--partner=claude")
    world.bach("llm", "unlock", "new/a", "--partner=claude")
    assert world.litter() == ["old/a.lock.claude"]


def rivals_for_bach(world, pattern, agent):
    """BACH waits for the files of this pattern that do not end in its own agent's name."""
    return [file for file in world.project.glob(pattern) if not file.name.endswith(f".{agent}")]


@pytest.mark.parametrize(("path", "pattern"), [("n", "n.lock.*"), (".", ".dirlock.*")])
@pytest.mark.parametrize("name", [pytest.param("claude", marks=pytest.mark.core), "user"])
@pytest.mark.quick
def test_an_agent_of_bach_with_the_holders_name_sees_a_rival_for_as_long_as_it_is_held(world, path, pattern, name):
    world.bach("llm", "lock", path, "--partner", name)
    (rival,) = rivals_for_bach(world, pattern, name)
    before = fields(rival)["locked_at"]
    world.bach("llm", "lock", path, "--partner", name)
    assert fields(rival)["locked_at"] > before
    assert len(world.bach("llm", "status", "--json", BACH_DB=world.root / "other.db").json["locks"]) == 1
    world.bach("llm", "unlock", "--partner", name)
    assert list(world.project.iterdir()) == []


@pytest.mark.parametrize("end", ["deleted", "killed", "killed in another database", "forced"])
@pytest.mark.core
def test_no_end_of_a_lock_leaves_its_second_name_behind(world, end):
    holder = world.holder("claude", "n", **({"BACH_DB": world.root / "other.db"} if "another" in end else {}))
    if end == "deleted":
        (world.project / "n.lock.claude").unlink()
    elif end == "forced":
        world.bach("llm", "unlock", "--force", "n")
    else:
        holder.kill()
    world.bach("llm", "lock", "n", "--timeout=10")
    world.bach("llm", "unlock")
    assert list(world.project.iterdir()) == []
