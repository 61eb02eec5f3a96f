"""bach's own files in a checkout: hidden from git, and no copy of what git ignores."""

import pytest

from runtime.api import Partner
from tests.world import posix


@pytest.fixture
def checkout(world):
    world.git("init", "-q")
    world.file("src/a", "text")
    world.file(".gitignore", "build/\n")
    world.git("add", ".")
    world.git("commit", "-qm", "first")
    return world


@pytest.mark.parametrize("place", [".", "../worktree"])
def test_bachs_files_stay_out_of_git_status_and_the_users_do_not(checkout, place):
    checkout.git("worktree", "add", "-q", "../worktree")
    (checkout.project / ".git/info/exclude").write_text("mine")
    for name in ("mine", "notes.bak", "src/b.lock.old", ".web_presence"):
        checkout.file(f"{place}/{name}")
    before = checkout.git("-C", place, "status", "--porcelain")
    for name in ("claude", "gemini", "claude"):
        checkout.bach("llm", "presence", place, "--partner", name)
    checkout.bach("llm", "lock", f"{place}/src/a", f"{place}/src", "--partner=claude")
    with Partner("claude") as me, me.lock(f"{place}/src/a"):
        assert len(list((checkout.project / place / "src").iterdir())) == 2 + 3 * 3  # with second name and mark
        assert checkout.git("-C", place, "status", "--porcelain") == before
    assert len(before.splitlines()) == 3


def test_a_name_is_hidden_only_while_it_is_a_lock_and_the_list_does_not_grow(checkout):
    sizes = set()
    with Partner("claude") as me:
        for _ in range(3):
            with me.lock("b"):
                assert checkout.git("status", "--porcelain") == ""
            sizes.add((checkout.project / ".git/info/exclude").stat().st_size)
    checkout.file("b.lock.claude", "now the user's")
    assert checkout.git("status", "--porcelain") == "?? b.lock.claude\n"
    assert len(sizes) == 1


def test_a_checkouts_settings_run_no_program(checkout):
    checkout.git("config", "core.fsmonitor", f"touch {checkout.root}/ran; false")
    checkout.bach("llm", "write", "src/a", stdin="new")
    assert not (checkout.root / "ran").exists()


@posix
def test_without_git_only_a_bak_of_unknown_origin_is_left_alone(checkout):
    for content in ("one", "two"):
        assert checkout.bach("llm", "write", "src/a", stdin=content, PATH=checkout.temp).err == ""
    checkout.file("src/a.bak", "the user's")
    assert "left alone" in checkout.bach("llm", "write", "src/a", PATH=checkout.temp).err


@pytest.mark.parametrize("name", [".env", "build/secret", "src/key.pem"])
def test_a_file_that_git_ignores_is_backed_up_to_history_only(checkout, name):
    checkout.file(".gitignore", "build/\n.env\n*.pem\n")
    file = checkout.file(name, "one")
    assert checkout.bach("llm", "write", name, stdin="two").err == ""
    checkout.bach("llm", "restore", name)
    assert (file.read_text(), list(checkout.project.rglob("*.bak"))) == ("one", [])


def test_once_git_ignores_a_file_bachs_bak_of_it_goes_and_the_users_stays(checkout):
    for name in ("a.key", "b.key", "tracked.key"):
        checkout.file(name, "one")
        checkout.bach("llm", "write", name, stdin="two")
    checkout.git("add", "tracked.key")
    checkout.file("b.key.bak", "the user's")
    checkout.file(".gitignore", "*.key\n")
    for name in ("a.key", "b.key", "tracked.key"):
        checkout.bach("llm", "write", name, stdin="three")
    baks = {path.name: path.read_text() for path in checkout.project.glob("*.bak")}
    assert baks == {"b.key.bak": "the user's", "tracked.key.bak": "two"}


@posix
def test_without_git_any_file_of_a_checkout_may_be_an_ignored_one(checkout):
    checkout.file("build/secret", "one")
    checkout.bach("llm", "write", "build/secret", stdin="two", PATH=checkout.temp)
    assert list(checkout.project.rglob("*.bak")) == []
