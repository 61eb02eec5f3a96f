"""Which files are locks, how they age, and that a file's name is only data."""

import os
import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from runtime.api import BachError, LockTimeout, Partner
from tests.world import WINDOWS, WINE, ago, backdate, fields, posix

SPELLINGS = {
    "clean": "agent: gemini\nlocked_at: {}\nfile: a\n",
    "windows": "\ufeffagent: gemini\r\nlocked_at: {}\r\n",
    "old mac, no last line end": "agent: gemini\rlocked_at: {}",
    "case and spacing": "  AGENT :Gemini  \n\n\tLocked At  :   {}  \n",
    "quotes": "agent: \"gemini\"\nlocked_at: '{}'\n",
    "curly quotes": "agent: \u201cgemini\u201d\nlocked_at: \u201c{}\u201d\n",
    "markdown": "# LOCK: a\n\n- **Agent:** gemini\n- **locked_at**: `{}`\n",
    "fenced, with comments": "```yaml\n---\nagent: gemini  # me\nlocked_at: {} (local)\n```\n",
    "equals": "agent = gemini\nlocked-at = {}\n",
    "json": '{{"agent": "gemini", "lockedAt": "{}"}}',
    "russian": "Агент: Близнецы\nlocked_at: {}\nфайл: a\n",
    "russian key, english name": "- **Агент:** gemini\nlocked_at: {}\n",
    "spanish": "Agente: Géminis\nbloqueado_en: {}\narchivo: a\n",
    "spanish without accents": "agente: geminis\nbloqueado en: {}\n",
    "japanese": "エージェント: ジェミニ\nロックされた_at: {}\nファイル: a\n",
    "chinese": "经纪人：双子座\n锁定时间：{}\n文件：a\n",
}
TIMES = {
    "local": lambda t: t.astimezone().replace(tzinfo=None).isoformat(),
    "space, whole seconds": lambda t: f"{t.astimezone():%Y-%m-%d %H:%M:%S}",
    "minutes": lambda t: f"{t.astimezone():%Y-%m-%dT%H:%M}",
    "z": lambda t: f"{t:%Y-%m-%dT%H:%M:%S}Z",
    "lower case": lambda t: f"{t:%Y-%m-%dt%H:%M:%S}z",
    "utc": lambda t: f"{t:%Y-%m-%d %H:%M:%S} UTC",
    "basic": lambda t: f"{t:%Y%m%dT%H%M%S}Z",
    "offset": lambda t: t.astimezone(timezone(timedelta(hours=-7))).isoformat(),
    "spaced offset": lambda t: f"{t.astimezone(timezone(timedelta(hours=9))):%Y-%m-%d %H:%M:%S %z}",
    "powershell": lambda t: f"{t:%Y-%m-%dT%H:%M:%S.%f}0+00:00",
    "comma": lambda t: f"{t:%Y-%m-%dT%H:%M:%S},123456789+00:00",
}
NAMES = [
    "with space.md",
    "b[1].md",
    "*",
    "?.txt",
    "a.b.c",
    ".hidden",
    "-rf",
    "Größe 計画 😀",
    "line\nbreak",
    "a.lock.b",
    ".dirlock.notes",
    ".lock",
    "#x ",
    "back\\slash",
]
if WINDOWS:
    NAMES = [name for name in NAMES if not set(name) & set("*?\n\\") and not name.endswith(" ")]


@pytest.fixture
def me():
    with Partner("claude") as me:
        yield me


@pytest.fixture
def far_from_utc(monkeypatch):
    tzset = getattr(time, "tzset", lambda: None)  # Windows has none
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-5:30")
        tzset()
        yield
    tzset()


def can_lock(me, path="a"):
    try:
        with me.lock(path, timeout=0, backup=False):
            return True
    except LockTimeout:
        return False


def assert_read_by_its_stated_time(world, me, content_of):
    fresh = world.file("a.lock.gemini", content_of(200))
    backdate(fresh, 1000)
    assert not can_lock(me)
    world.file("a.lock.gemini", content_of(400))
    assert can_lock(me)
    assert world.litter() == []


@pytest.mark.parametrize("spelling", SPELLINGS.values(), ids=SPELLINGS)
def test_a_lock_as_people_and_models_type_it_reads_as_a_clean_one(world, me, spelling):
    assert_read_by_its_stated_time(world, me, lambda age: spelling.format(ago(age)))


@pytest.mark.parametrize("spelling", ["clean", "russian"])
def test_a_lock_written_by_windows_powershell_reads_as_a_clean_one(world, me, spelling):
    assert_read_by_its_stated_time(world, me, lambda age: SPELLINGS[spelling].format(ago(age)).encode("utf-16"))


@pytest.mark.usefixtures("far_from_utc")
@pytest.mark.parametrize("spell", TIMES.values(), ids=TIMES)
def test_every_iso_spelling_of_a_time_is_the_same_moment(world, me, spell):
    assert_read_by_its_stated_time(
        world, me, lambda age: SPELLINGS["clean"].format(spell(datetime.now(UTC) - timedelta(seconds=age)))
    )


@pytest.mark.parametrize("time_", ["", "just now", "12:30", "2020-01-01", "0001-01-01T00:00:00", "2999-01-01T00:00:00"])
def test_a_lock_with_no_usable_time_ages_by_its_modification_time(world, me, time_):
    file = world.file("a.lock.gemini", SPELLINGS["clean"].format(time_))
    assert not can_lock(me)
    backdate(file, 301)
    assert can_lock(me)
    assert not file.exists()


@pytest.mark.skipif(WINE, reason="Wine gives a file's modification time as its creation time")
def test_a_lock_whose_every_time_is_in_the_future_does_not_block_for_ever(world):
    backdate(world.hand_lock("a", "gemini", age=-86400), -86400)
    world.bach("llm", "lock", "a", "--timeout=10", BACH_LOCK_STALE_SECONDS=0.5)


@posix
def test_agents_in_different_time_zones_agree_on_a_locks_age(world):
    world.bach("llm", "lock", "a", "--partner=gemini", TZ="WEST+9", BACH_DB=world.root / "other.db")
    world.attempt("llm", "lock", "a", "--timeout=0", TZ="EAST-9").refuses("locked by gemini")


@pytest.mark.parametrize("content", ["", "the user's own", "agent: someone-else\n", "agent: gemini\n" + "x" * 70_000])
@pytest.mark.parametrize("suffix", ["gemini", "claude"])
def test_a_partners_suffix_without_its_agent_key_blocks_until_stale_and_is_never_deleted(world, me, suffix, content):
    file = world.file(f"a.lock.{suffix}", content)
    assert not can_lock(me)
    world.attempt("llm", "unlock", "--force", "a").refuses("will not delete")
    backdate(file, 301)
    me.write("a", "text")
    assert file.read_text() == content
    assert world.litter() == [file.name]


@pytest.mark.parametrize(
    "name", ["yarn.lock.bak", "yarn.lock.orig", "yarn.lock.json", ".dirlock.txt", "yarn.lock.gemini.md"]
)
def test_a_project_file_that_only_fits_the_pattern_is_no_lock(world, me, name):
    world.git("init", "-q")
    file = world.file(name, content := f"agent: gemini\nlocked_at: {ago(0)}\n")
    assert can_lock(me, "yarn")
    assert can_lock(me, ".")
    world.bach("llm", "unlock", "--force", ".")
    assert world.bach("llm", "status", "--json").json["locks"] == []
    assert file.read_text() == content
    assert world.git("status", "--porcelain") == f"?? {name}\n"


@pytest.mark.parametrize("content", [b"", b"\n", "\r\n".encode("utf-16")])
@pytest.mark.parametrize("name", ["a.lock.aider", "a.lock.gpt-4.1", ".dirlock.aider"])
def test_an_empty_lock_file_of_any_name_blocks_until_stale_and_is_never_deleted(world, me, name, content):
    file = world.file(name, content)
    assert not can_lock(me)
    backdate(file, 301)
    assert can_lock(me)
    assert file.read_bytes() == content


def test_an_old_lock_file_that_is_emptied_for_renewal_while_it_is_read_blocks(world, me, monkeypatch):
    backdate(file := world.hand_lock("a", "aider", age=400), 400)

    def open_after_its_writer(path, *arguments, **options):
        if path == str(file):
            file.write_bytes(b"")
        return open(path, *arguments, **options)

    monkeypatch.setattr("runtime.locks.document.open", open_after_its_writer, raising=False)
    assert not can_lock(me)


def test_an_empty_copy_of_a_package_managers_lock_file_is_no_lock(world, me):
    world.file("yarn.lock")
    world.file("yarn.lock.orig")
    me.write("yarn.lock", "text")
    assert (world.project / "yarn.lock.bak").read_bytes() == b""
    assert can_lock(me, ".")


@posix
def test_a_folder_or_pipe_named_like_a_lock_is_none(world, me):
    (world.project / "a.lock.gemini").mkdir()
    os.mkfifo(world.project / "a.lock.claude")
    world.file(os.fsdecode(b"a.lock.\xff"))
    assert can_lock(me)


def test_a_lock_of_an_agent_with_any_name_counts(world, me):
    world.hand_lock("a", "gpt-4.1")
    assert not can_lock(me)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_a_file_name_is_data(world, me, name):
    world.git("init", "-q")
    world.file(name, "old")
    world.bach("llm", "lock", "--partner=gemini", "--", name)
    assert not can_lock(me, name)
    assert all(can_lock(me, other) for other in [*NAMES, "a", "b1.md"] if other != name)
    world.bach("llm", "write", "--partner=gemini", "--", name, stdin="new")
    assert world.git("status", "--porcelain", "-z") == f"?? {name}\0"
    world.bach("llm", "restore", "--partner=gemini", "--", name)
    world.bach("llm", "unlock", "--partner=gemini", "--", name)
    assert (world.project / name).read_text() == "old"
    assert sorted(path.name for path in world.project.iterdir()) == sorted([".git", name, f"{name}.bak"])


@posix
def test_a_file_name_cannot_forge_a_key_of_its_lock(world):
    name = "x\nlocked_at: 2001-01-01T00:00:00"
    world.bach("llm", "lock", name, "--partner=gemini")
    assert fields(world.project / f"{name}.lock.gemini")["locked_at"] > "2002"
    world.attempt("llm", "lock", name, "--timeout=0").refuses("x\\nlocked_at")


@posix
def test_a_name_too_long_for_a_lock_file_is_locked_in_the_database_with_a_warning(world, me):
    world.file(name := "n" * 253, "old")
    assert "too long" in world.bach("llm", "lock", name, "--partner=gemini").err
    assert not can_lock(me, name)
    assert [path.name for path in world.project.iterdir()] == [name]


@pytest.mark.parametrize("path", ["", "a\0b", "caf\udce9"])
def test_what_is_no_path_is_refused(me, path):
    with pytest.raises(BachError):
        can_lock(me, path)
