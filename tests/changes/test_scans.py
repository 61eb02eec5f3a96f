"""What is kept before a shell command, and what is recorded after it."""

import os
import sys
import time
from contextlib import closing

import pytest

from runtime.api import Partner
from runtime.changes import scan_choice, scanner
from runtime.history.file_state import FILE_LIMIT
from runtime.shell.reading import read_command
from runtime.system.place import place_of
from runtime.workspace import commands
from tests.agents.hooked import Hooked, context
from tests.changes.project import authors, changes, commit_all, tree
from tests.locks.in_process import ShiftedClock, open_workspace, request_of
from tests.world import posix

pytestmark = posix

EVERY_KIND = (
    "sed -i s/two/2/ a; rm b; mkdir -p new/deep; printf 'x\\0y' > new/deep/binary; chmod 755 .gitignore; "
    "ln -s a link; echo odd > $'-odd \\n\"näme'"
)


def kinds(world):
    return {os.path.relpath(each["path"], world.project): each["kind"] for each in changes(world)}


@pytest.mark.parametrize("where", ["checkout", "worktree", "plain folder"])
def test_every_kind_of_change_is_recorded_and_undone(world, repository, where):
    if where == "worktree":
        world.git("worktree", "add", "-q", str(world.root / "side"))
        world.project = world.root / "side"
    elif where == "plain folder":
        world.run(["rm", "-rf", ".git"])
    before, claude = tree(world.project), Hooked(world, "claude")
    claude.bash(EVERY_KIND)
    after = tree(world.project)
    assert kinds(world) == {
        "a": "modified",
        "b": "deleted",
        "new/deep/binary": "created",
        ".gitignore": "mode",
        "link": "created",
        '-odd \n"näme': "created",
    }
    hint = world.bach("undo", "claude").out.splitlines()[-1]
    assert (tree(world.project), (world.project / "new").exists()) == (before, False)
    world.bach(*hint.partition(": bach ")[2].split())
    assert tree(world.project) == after


@pytest.mark.parametrize("client", ["gemini", "codex", "copilot"])
def test_every_clients_shell_tool_is_recorded(world, repository, client):
    Hooked(world, client).bash("echo new > c")
    assert authors(world) == [("c", client, "shell", "certain")]


def test_a_wipe_is_the_wipers_and_undoing_it_brings_back_everyones_work(world, claude, gemini):
    world.file("b", "the person's\n")
    world.file("notes/mine", "the person's too\n")
    world.file(".env", "SECRET=1\n")
    world.file("build/big", "made by a tool\n")
    claude.shell("llm", "lock", "a", "--no-backup").expect(0)
    claude.bash("cat >> a <<EOF\nfour\nEOF\necho new > c")
    claude.shell("llm", "unlock").expect(0)
    before = tree(world.project)
    assert "Changes to build are not recorded" in context(
        gemini.bash("BACH_FORCE=1 git reset --hard && git clean -fdx")
    )
    assert {each[:2] for each in authors(world, "gemini")} == {
        (path, "gemini") for path in ("a", "b", "c", "notes/mine", ".env")
    }
    world.bach("undo", "gemini")
    del before["build/big"]
    assert tree(world.project) == before
    assert [line["partner"] for line in world.bach("blame", "a", "--json").json["lines"]] == [None] * 3 + ["claude"]


def test_an_ignored_file_is_kept_if_a_command_names_it_or_history_knows_it(world, claude):
    world.file(".env", "SECRET=1\n")
    claude.use("Write", "build/known", "by an edit")
    world.file("build/unknown")
    claude.bash("rm .env; python3 -c 'import shutil; shutil.rmtree(\"build\")'")
    assert kinds(world) == {"build/known": "deleted", ".env": "deleted"}


def test_a_file_that_is_no_longer_ignored_was_not_created(world, claude):
    world.file("app/.env", "SECRET=1\n")
    claude.bash("touch app/neighbour; : > .gitignore")
    assert kinds(world) == {"app/neighbour": "created", ".gitignore": "modified"}


@pytest.mark.parametrize(
    "command", ["mv d e; touch e/new", "python3 -c \"import os; os.rename('d', 'e')\"", "mv d e; ln -s e d"]
)
def test_a_folder_that_is_moved_is_moved_back_and_its_lines_keep_their_authors(world, claude, gemini, command):
    world.file("d/f", "the person's\n")
    gemini.bash("echo gemini >> d/f")
    before = tree(world.project)
    claude.bash(f"BACH_FORCE=1 {command}")
    assert [line["partner"] for line in world.bach("blame", "e/f", "--json").json["lines"]] == [None, "gemini"]
    world.bach("undo", "claude", "--timeout=0")
    assert tree(world.project) == before


@pytest.mark.parametrize("command", ["git submodule foreach git reset --hard", "rm -rf vendor"])
def test_uncommitted_work_in_a_submodule_is_kept(world, claude, command):
    world.git("clone", "-q", ".", str(world.root / "library"))
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(world.root / "library"), "vendor/lib")
    commit_all(world)
    work = world.file("vendor/lib/a", "the person's\n")
    claude.bash(command)
    world.bach("undo", "claude")
    assert work.read_text() == "the person's\n"


@pytest.mark.parametrize(("setting", "end"), [("true", b"\n"), ("input", b"\r\n")])
def test_a_clean_file_keeps_line_ends_that_git_would_not_have_written(world, claude, setting, end):
    world.git("config", "core.autocrlf", setting)
    path = world.file("c", b"one%stwo%s" % (end, end))
    commit_all(world)
    claude.bash(f"python3 -c \"open('c', 'ab').write({b'three' + end})\"")
    assert [(each["added"], each["removed"]) for each in changes(world, "--path=c")] == [(1, 0)]
    world.bach("undo", "claude")
    assert path.read_bytes() == b"one%stwo%s" % (end, end)


def test_a_command_that_only_reads_is_no_event_and_runs_no_git(world, claude):
    world.file("c", "unseen")
    claude.bash("git status --short | grep c && cat a")
    assert (world.steps("command"), (world.home / "data" / "scans").exists()) == ([], False)


def test_a_clean_files_content_comes_through_gits_filters(world, claude):
    world.file(".gitattributes", "*.bat text eol=crlf\n")
    world.file("run.bat", "one\r\ntwo\r\n").chmod(0o600)
    commit_all(world)
    before = tree(world.project)
    claude.bash("python3 -c \"open('run.bat', 'ab').write(b'three\\r\\n')\"")
    assert [(each["added"], each["removed"]) for each in changes(world)] == [(1, 0)]
    world.bach("undo", "claude")
    assert tree(world.project) == before


def test_a_change_within_one_tick_that_keeps_size_and_time_is_found(world, claude):
    claude.bash("echo 1 > c; touch -r a c")
    claude.bash("echo 2 > c; touch -r a c")
    assert [each["kind"] for each in changes(world)] == ["created", "modified"]


def test_files_that_go_from_commit_to_commit_are_one_move_of_head_and_lines_keep_their_authors(world, claude, gemini):
    first = world.git("rev-parse", "HEAD").strip()
    gemini.event("Stop")  # or no branch could be switched under it
    claude.bash("git switch -qc side; echo four >> a")
    claude.bash("git commit -qam four")
    claude.event("Stop")
    gemini.bash("git switch -q -")
    assert "four" not in (world.project / "a").read_text()
    gemini.bash("git switch -q side")
    gemini.bash(f"git reset -q --soft {first}")
    report = world.bach("changes", "--json").json
    assert [(each["partner"], each["added"]) for each in report["changes"]] == [("claude", 1)]
    assert [each["partner"] for each in report["head_moves"]] == ["claude", "gemini", "gemini", "gemini"]
    assert "HEAD moved from" in world.bach("changes").out
    assert world.bach("blame", "a", "--json").json["lines"][3]["partner"] == "claude"
    world.bach("undo", "claude")
    assert (world.project / "a").read_text() == "one\ntwo\nthree\n"


def test_a_pull_and_an_edit_in_one_command_are_told_apart(world, claude):
    world.run(
        ["sh", "-c", "git switch -qc side; echo four >> a; echo more >> b; git commit -qam four; git switch -q -"]
    )
    (world.root / "append").write_text("echo five >> a; echo last >> b")
    claude.use("Edit", "b", "b\n")
    changes(world)
    claude.bash("git merge -q side; sh ../append")
    assert sorted((each["path"][-1], each["added"]) for each in changes(world)) == [("a", 1), ("b", 1)]


def test_what_a_command_writes_by_name_and_commits_at_once_is_its_work(world, claude):
    claude.bash("sed -i s/two/2/ a; echo new > c; git add -A; git commit -qm both")
    assert (kinds(world), len(authors(world, "claude"))) == ({"a": "modified", "c": "created"}, 2)


@pytest.mark.parametrize("commit", ["git commit -qm all", "git commit -q --amend -m all; echo five >> a"])
def test_what_a_script_writes_and_commits_at_once_is_its_work(world, claude, commit):
    world.file("known", "one\n")
    world.file(".env", "SECRET=1\n")
    changes(world)
    commit_all(world)
    before = tree(world.project)
    time.sleep(0.05)  # a tick of the file system's clock
    script = "echo four >> a; rm b; echo new > c; echo two >> known; git add -A; git add -f .env"
    claude.bash(f"eval '{script}; {commit}'")
    assert kinds(world) == {"a": "modified", "b": "deleted", "c": "created", "known": "modified"}
    assert {each[1:] for each in authors(world)} == {("claude", "shell", "likely")}
    world.bach("undo", "claude")
    assert tree(world.project) == before


def test_what_a_script_merges_before_it_commits_is_not_its_work(world, claude):
    world.run(["sh", "-ec", "git switch -qc side; echo four >> a; git commit -qam four; git switch -q -"]).expect(0)
    claude.bash("eval 'git merge -q side; git commit -q --allow-empty -m merged'")
    assert (changes(world), "four" in (world.project / "a").read_text()) == ([], True)


def test_a_plain_folder_that_a_command_makes_a_repository_has_no_changes_in_its_git_folder(world):
    world.file("a", "text")
    claude = Hooked(world, "claude")
    claude.bash("git init -q; touch b")
    claude.bash("echo more >> a")
    assert kinds(world) == {"b": "created", "a": "modified"}


def test_a_command_in_another_repository_is_recorded_there_and_a_nested_one_is_no_part_of_this(world, claude):
    world.git("init", "-q", "vendor")
    world.file("vendor/work", "untracked\n")
    world.git("init", "-q", "deep/er")
    world.file("deep/er/work", "untracked\n")
    claude.bash("rm -rf vendor deep")
    assert sorted(each[:2] for each in authors(world, "claude")) == [
        ("deep/er/work", "claude"),
        ("vendor/work", "claude"),
    ]
    world.bach("undo", "claude")
    assert (world.project / "vendor" / "work").read_text() == "untracked\n"


def test_bachs_own_files_are_nobodys_changes(world):
    world.file("a", "old")
    world.file("package.lock.json", "{}")
    claude = Hooked(world, "claude")
    claude.bash(f"{sys.executable} -P -m runtime.cli llm lock a; rm package.lock.json")
    assert (kinds(world), world.litter()) == ({"package.lock.json": "deleted"}, ["a.lock.user"])


def test_llm_run_records_all_that_its_command_changes(world, repository):
    world.bach("llm", "run", "a", "--partner=script", "--", sys.executable, "-c", "open('a', 'w'); open('c', 'w')")
    assert sorted(authors(world)) == [("a", "script", "shell", "certain"), ("c", "script", "shell", "likely")]


def test_a_commands_text_is_in_history_alone(world, claude):
    claude.bash("TOKEN=hunter2 touch c")
    holders = {path.name for path in world.root.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()}
    assert {name.removesuffix("-wal") for name in holders} == {"history.db"}
    assert changes(world)[0]["command"] == "TOKEN=hunter2 touch c"


@pytest.mark.slow
def test_scans_never_write_to_the_repository_or_make_git_fail(world, claude):
    for number in range(300):
        world.file(f"many/{number}", str(number))
    commit_all(world)
    world.run(["sh", "-c", "touch many/*"])  # git would refresh its index now

    def git_folder():
        paths = (path for path in (world.project / ".git").rglob("*") if path.is_file() and path.name != "exclude")
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}

    before = git_folder()
    claude.bash("python3 -c \"open('a', 'a').write('x')\"")
    world.bach("undo", "claude")
    assert git_folder() == before
    scans = world.python("me = Partner(); print()\nwhile True: me.changes()")
    scans.stdout.readline()
    world.run(
        ["sh", "-ec", "for n in $(seq 60); do touch many/*; echo $n > b; git add -A; git commit -qm $n; done"]
    ).expect(0)
    assert scans.poll() is None


def test_what_is_not_covered_is_told_once_to_model_and_user_and_the_command_runs(world, claude):
    os.truncate(world.file("huge"), FILE_LIMIT + 1)
    warning = claude.begin_command("make")["systemMessage"]
    assert "Changes to huge are not recorded and cannot be undone, since a file may have 32 MiB at most" in warning
    assert "Changes to huge are not recorded" in context(claude.end_command("make"))
    assert (claude.begin_command("make"), claude.end_command("make")) == (None, None)
    claude.bash("echo small > huge")
    assert changes(world) == []


def test_past_a_limit_tracked_files_and_small_ones_come_first(world, repository, monkeypatch, caplog):
    monkeypatch.setattr(scan_choice, "FILES_LIMIT", 3)
    monkeypatch.setattr(scan_choice, "BYTES_LIMIT", 100)
    monkeypatch.setattr(scanner, "FILES_LIMIT", 3)
    with Partner() as me:
        for sizes in ({"data/1": 5, "data/2": 5, "data/3": 5}, {"a": 5, "c": 200, "src/deep/e": 5}):
            for path, size in sizes.items():
                world.file(path, "x" * size)
            me.changes()
        assert [path for path in sizes if me.history(path)] == ["a", "src/deep/e"]
    assert "Changes to data/1, data/2, data/3 are" in caplog.text
    assert "Changes to c are" in caplog.text


def test_a_home_folder_is_never_scanned_but_a_file_that_a_command_names_is_kept(world):
    world.project = world.home.parent
    world.file("named", "text")
    world.file("other", "text")
    claude = Hooked(world, "claude")
    assert "never scanned" in context(claude.bash("rm named; python3 -c 'import os; os.remove(\"other\")'"))
    assert kinds(world) == {"named": "deleted"}


@pytest.mark.parametrize("fault", ["history", "git"])
def test_a_command_runs_and_its_user_is_warned_where_history_or_git_is_broken(world, claude, fault):
    if fault == "git":
        world.file(".git/index", "damaged")
    else:
        for path in (world.home / "data").glob("history.db*"):
            path.unlink()
        (world.home / "data" / "history.db").write_text("damaged" * 100)
    (warning,) = claude.begin_command("make").values()
    assert "not recorded" in warning


def test_a_scan_that_runs_out_of_time_leaves_its_command_to_the_next(world, claude):
    claude.begin_command("make")
    world.file("c", "made")
    claude.die()
    with closing(open_workspace(world.database, ShiftedClock())) as workspace:
        (notice,) = commands.scan(workspace, request_of("user")._replace(deadline=0), place_of(".")).values()
    assert ("out of time" in notice, world.steps("command")[-1]) == (True, ("inspected", "ended"))
    assert authors(world) == [("c", "claude", "shell", "likely")]


def test_a_command_is_no_certain_author_if_the_scan_before_it_ran_out_of_time(world, claude):
    claude.bash("touch c")
    world.file("a", "the person's\n")
    request, text = request_of("script"), "echo more >> a"
    with closing(open_workspace(world.database, ShiftedClock())) as workspace:
        reading = read_command(text, str(world.project), {})
        commands.begin(workspace, request._replace(deadline=0), place_of("."), "call", text, reading)
        world.run(["sh", "-c", text])
        commands.finish(workspace, request, "call", commands.Ending())
    assert authors(world, "--path", "a") == [("a", "script", "shell", "likely")]


def test_clean_files_are_forgotten_and_ignored_ones_are_not(world, claude, monkeypatch):
    monkeypatch.setattr(scanner, "UNLISTED_LIMIT", 0)
    claude.bash("echo x > .env; echo y >> a; echo z > c")
    world.git("commit", "-qam", "a")
    with Partner() as me:
        me.changes()
    with closing(open_workspace(world.database, ShiftedClock())) as workspace:
        rows = workspace.history.database.rows("SELECT path, standing FROM scanned_files")
    assert {os.path.basename(path): standing for path, standing in rows} == {".env": "ignored", "c": "uncommitted"}


def test_uncommitted_work_whose_version_has_expired_is_kept_anew(world, claude):
    world.file("c", "old work")
    with closing(open_workspace(world.database, clock := ShiftedClock())) as workspace:
        clock.slept = 10  # so that the file's signature is trusted
        commands.scan(workspace, request_of("user"), place_of("."))
        workspace.history.database.change("DELETE FROM versions")
    claude.bash("git clean -fq")
    world.bach("undo", "claude")
    assert (world.project / "c").read_text() == "old work"
