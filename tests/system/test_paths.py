"""A path is one lock only if it is resolved to its end. One that cannot be is refused in every face."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.api import BachError, Partner
from runtime.system.errors import UnresolvablePath
from runtime.system.paths import real_path
from tests.agents.hooked import Hooked, denial
from tests.world import bound_by_permissions, posix

pytestmark = posix
DISGUISED = "loop/../door/a"


@pytest.fixture(autouse=True)
def _links(world):
    world.file("src/a", "old")
    links = {"loop": "loop", "door": "src", "dangling": "src/new", "via": "loop/../door", "ring": "missing/../ring"}
    for name, place in links.items():
        (world.project / name).symlink_to(place)


@given(st.lists(st.sampled_from(["loop", "door", "dangling", "via", "ring", "missing", "src", "a", ".."]), min_size=1))
def test_a_path_is_refused_or_has_no_link_left_and_leads_where_the_system_goes(parts):
    spelling = "/".join(parts)
    try:
        path = real_path(spelling)
    except UnresolvablePath:
        assert not os.path.exists(spelling)
        return
    steps = path.split("/")
    assert not any(os.path.islink("/".join(steps[:end])) for end in range(2, len(steps) + 1))
    assert not os.path.exists(spelling) or os.path.samefile(spelling, path)


@pytest.mark.parametrize(
    "words",
    [
        *(["llm", command, DISGUISED] for command in ("lock", "unlock", "write", "append", "restore", "presence")),
        ["llm", "run", DISGUISED, "--", "true"],
        ["why", DISGUISED],
        ["agents", "install", "--project", "loop/../door"],
        ["llm", "lock", "loop"],
    ],
    ids=" ".join,
)
def test_the_command_line_refuses_it(world, words):
    world.attempt(*words, stdin="new").refuses("Cannot tell where", "symbolic links")
    assert [path.read_text() for path in (world.project / "src").iterdir()] == ["old"]


def test_the_api_refuses_it():
    with Partner("claude") as me, pytest.raises(BachError, match="Cannot tell where"):
        me.write(DISGUISED, "new")


def test_a_hook_denies_the_edit_even_without_its_settings_and_lets_a_read_be(world):
    claude = Hooked(world, "claude")
    assert "Cannot tell where" in denial("claude", claude.before("Write", DISGUISED))
    assert claude.use("Read", DISGUISED) is None
    (world.home / "config.toml").write_text("what")
    assert "Cannot tell where" in denial("claude", claude.before("Edit", DISGUISED))


def test_a_path_through_a_folder_that_may_not_be_entered_is_refused(world):
    (world.project / "closed").mkdir(mode=0)
    world.attempt("llm", "lock", "closed/link/../../a", prefix=bound_by_permissions()).refuses("Permission denied")
    (world.project / "closed").chmod(0o700)
