"""One workspace serves several callers at once. All that it knows of each comes from that caller's request."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from runtime.config.settings import load_settings
from runtime.partners.caller import Caller
from runtime.partners.request import Request, WarningSink
from runtime.system.errors import LockTimeout
from runtime.system.paths import resolve
from runtime.system.processes import this_process
from runtime.workspace import files, locking, sessions
from runtime.workspace.workspace import Workspace


@pytest.fixture
def workspace(world):
    with closing(Workspace.open(load_settings())) as workspace:
        yield workspace


def request_in(world, workspace, client, warnings=None):
    """Of an agent in a folder of its own, which is not the current one."""
    folder = world.root / client
    folder.mkdir()
    caller = Caller(f"{client}:session", client, None)
    warn = (warnings if warnings is not None else []).append
    return sessions.resolve_partner(workspace, Request(caller, this_process(), str(folder), {}, WarningSink(warn)))


def test_callers_in_threads_each_write_in_their_own_folder_under_their_own_name(world, workspace):
    requests = [request_in(world, workspace, client) for client in ("claude", "gemini")]

    def work(request):
        for _ in range(20):
            files.append(workspace, request, "notes", request.partner[0].encode(), None)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, requests))
    assert [(world.root / name / "notes").read_text() for name in ("claude", "gemini")] == ["c" * 20, "g" * 20]
    assert list(world.project.iterdir()) == []
    actors = world.sql("SELECT DISTINCT partner, actor FROM machine_events WHERE machine = 'lock' ORDER BY 1")
    assert actors == [("claude", "claude"), ("gemini", "gemini")]
    assert dict(world.sql("SELECT partner_name, working_dir FROM partner_presence")) == {
        request.partner: request.folder for request in requests
    }


def test_a_warning_goes_to_its_own_caller_with_paths_as_that_one_sees_them(world, workspace):
    claudes, geminis = [], []
    claude, gemini = request_in(world, workspace, "claude", claudes), request_in(world, workspace, "gemini", geminis)
    targets = [resolve("a", gemini.folder)]
    locking.lease(workspace, claude, targets, 0, backup=False)
    locking.unlock(workspace, gemini, targets, force=True)
    assert (claudes, geminis) == ([], ["Broke claude's lock on a."])


def test_the_requests_environment_and_not_the_processs_says_which_locks_it_is_inside(world, workspace, monkeypatch):
    claude = request_in(world, workspace, "claude")
    with locking.hold(workspace, claude, [resolve("a", claude.folder)], 0, backup=False) as hold:
        monkeypatch.setenv("BACH_LOCKS", hold.token)
        with pytest.raises(LockTimeout):
            files.write(workspace, claude, "a", b"outside", None, 0)
        files.write(workspace, claude._replace(environment={"BACH_LOCKS": hold.token}), "a", b"inside", None, 0)
    assert (world.root / "claude" / "a").read_text() == "inside"


def test_no_wait_goes_past_the_requests_deadline(world, workspace):
    claude, gemini = request_in(world, workspace, "claude"), request_in(world, workspace, "gemini")
    targets = [resolve("a", claude.folder)]
    locking.lease(workspace, claude, targets, 0, backup=False)
    with pytest.raises(LockTimeout):
        locking.lease(workspace, gemini._replace(deadline=time.monotonic()), targets, 3600, backup=False)
