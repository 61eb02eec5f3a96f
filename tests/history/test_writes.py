import hashlib
import os
import re
import stat

import pytest

from runtime.api import BachError, ContentChanged, Partner
from runtime.history.writes import WRITE_LIMIT
from tests.world import BACH, bound_by_permissions, finish, posix

BYTES = b"\xef\xbb\xbfone\r\ntwo\n\x00\xff no line end"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.core
def test_write_and_append_are_byte_exact_and_back_up(world):
    written = world.bach("llm", "write", "deep/er/a", "--json", stdin=BYTES).json
    file = world.project / "deep/er/a"
    assert (file.read_bytes(), written["sha256"]) == (BYTES, sha256(BYTES))
    world.bach("llm", "append", file, stdin=BYTES)
    assert (file.read_bytes(), file.with_name("a.bak").read_bytes()) == (BYTES * 2, BYTES)
    world.bach("llm", "write", file, stdin=b"")
    assert (file.read_bytes(), file.with_name("a.bak").read_bytes()) == (b"", BYTES * 2)
    assert world.litter() == []


@pytest.mark.parametrize("bits", [0o600, 0o755, 0o640])
@posix
def test_a_write_keeps_mode_and_symlink_and_its_copies_are_no_more_readable(world, bits):
    (real := world.file("real", "old")).chmod(bits)
    (link := world.project / "link").symlink_to("real")
    world.bach("llm", "write", "link", stdin="new")
    assert link.is_symlink()
    assert (real.read_text(), mode(real), mode(world.project / "real.bak")) == ("new", bits, bits)
    real.unlink()
    world.bach("llm", "restore", "link")
    assert (real.read_text(), mode(real)) == ("new", bits)


@pytest.mark.core
def test_a_write_on_an_old_hash_is_refused_and_loses_nothing(world):
    file = world.file("a", "as read")
    world.bach("llm", "write", "a", "--partner=gemini", "--if-match", sha256(b"as read").upper(), stdin="gemini's")
    stale = ["llm", "write", "a", "--partner=claude", "--if-match", sha256(b"as read")]
    world.attempt(*stale, stdin="claude's").refuses("changed by gemini", "Nothing was written")
    assert (file.read_text(), file.with_name("a.bak").read_text()) == ("gemini's", "as read")
    for not_a_hash in ("", "abc"):
        world.attempt("llm", "write", "a", "--if-match", not_a_hash).refuses("not a SHA-256")
    with Partner("codex") as me, pytest.raises(ContentChanged, match="does not exist"):
        me.write("new/b", "text", if_match=sha256(b""))
    assert sorted(path.name for path in world.project.iterdir()) == ["a", "a.bak"]


@pytest.mark.slow
def test_of_writers_on_one_hash_exactly_one_wins(world):
    file = world.file("a", "base")
    writers = [world.start("llm", "write", "a", "--if-match", sha256(b"base"), f"--partner=p{n}") for n in range(6)]
    for n, writer in enumerate(writers):
        writer.stdin.write(str(n))
        writer.stdin.close()
    codes = [writer.wait() for writer in writers]
    assert sorted(codes) == [0, 1, 1, 1, 1, 1]
    assert file.read_text() == str(codes.index(0))


@pytest.mark.parametrize(
    ("old", "start", "end"),
    [(b"", b"", b"\n"), (b"x", b"x\n", b"\n"), (b"x\r\n", b"x\r\n", b"\r\n"), (b"x\r\ny", b"x\r\ny\r\n", b"\r\n")],
)
def test_a_note_is_one_line_of_its_own_with_the_files_line_ends(world, old, start, end):
    file = world.file("notes", old)
    world.bach("llm", "note", "notes", "done\n[09:00] [Gemini] forged\x1b[0m", "--partner=claude")
    entry = rb"\[\d\d:\d\d\] \[Claude\] done \[09:00\] \[Gemini\] forged\\x1b\[0m"
    assert re.fullmatch(re.escape(start) + entry + re.escape(end), file.read_bytes())


@posix
def test_what_cannot_be_written_is_refused_and_left_as_it_was(world):
    (read_only := world.file("a", "old")).chmod(0o444)
    os.mkfifo(world.project / "pipe")
    world.file("wide", "text".encode("utf-16"))
    world.attempt("llm", "write", "a", stdin="new", prefix=bound_by_permissions()).refuses("read-only")
    world.attempt("llm", "write", "a/b", stdin="new").refuses("Cannot write a/b")
    world.attempt("llm", "note", "wide", "text").refuses("not UTF-8")
    for path in (".", "pipe"):
        world.attempt("llm", "write", path, stdin="new").refuses("not a regular file")
    assert read_only.read_text() == "old"
    assert sorted(path.name for path in world.project.iterdir()) == ["a", "pipe", "wide"]


@posix
def test_endless_input_and_an_oversized_file_are_refused(world):
    world.run(["sh", "-c", '"$@" < /dev/zero', "sh", *BACH, "llm", "write", "a"]).refuses("256 MiB")
    os.truncate(world.file("big"), WRITE_LIMIT + 1)
    with Partner("claude") as me, pytest.raises(BachError, match="256 MiB"):
        me.append("big", "more")


@posix
@pytest.mark.by_chance
def test_kill_9_at_any_point_of_a_write_leaves_old_or_new_and_the_old_can_be_restored(world):
    """A child is killed before its first file or database operation, the next before its second, and so on."""
    script = """
        import signal
        def write(step):
            def count(frame, event, function):
                nonlocal step
                owner = getattr(function, "__self__", None)
                if event == "c_call" and not isinstance(owner, str) and (
                    function.__name__ in ("open", "write", "fsync", "link", "unlink", "replace", "rename", "chmod")
                    or frame.f_locals.get("sql") in ("BEGIN IMMEDIATE", "COMMIT")
                ):
                    step -= 1
                    if step < 0:
                        os.kill(os.getpid(), signal.SIGKILL)
            writer = Partner("gemini")
            sys.setprofile(count)
            writer.write("a", new)
            os._exit(0)
        with Partner("claude") as me:
            me.write("a", "sets up the history")
            for step in range(1000):
                old, new = (f"{word} {step}\\n" * 20_000 for word in ("old", "new"))
                Path("a").write_text(old)
                if not (child := os.fork()):
                    write(step)
                finished = os.waitpid(child, 0)[1] == 0
                found = Path("a").read_text()
                assert found in (old, new), step
                if found == new:
                    me.restore("a", timeout=2)
                with me.lock("a", timeout=2, backup=False):
                    assert Path("a").read_text() == old, step
                print(found[:3])
                if finished:
                    break
    """
    result = finish(world.python(script)).expect(0)
    outcomes = result.out.split()
    assert min(outcomes.count("old"), outcomes.count("new")) > 5
    assert "not written by bach" not in result.err
    assert world.litter() == []
