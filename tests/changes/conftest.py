import os
from contextlib import closing

import pytest

from runtime.agents.hooks.server.lifecycle import start_server
from runtime.hook_client.call import HookCall
from runtime.system.clock import Clock
from tests.agents.hooked import Hooked
from tests.changes.project import commit_all
from tests.locks.in_process import open_workspace
from tests.world import until


@pytest.fixture
def hook_server(world):
    """Databases and server are there before the first hook, which would otherwise load all of bach to make them."""
    world.own["BACH_HOOK_SERVER"] = "true"
    with closing(open_workspace(world.database, Clock())) as workspace:
        for database in (workspace.engine.database, workspace.history.database):
            database.rows("SELECT 1")
    start_server(HookCall("", [], b"", world.env(), str(world.project), os.getpid(), 0))
    until(lambda: list(world.home.glob("data/hook-servers/*/address")))


@pytest.fixture
def repository(world, hook_server):
    """A checkout with `a` and `b` committed, which ignores `.env` and `build/`."""
    world.git("init", "-q")
    for key, value in (("user.name", "test"), ("user.email", "test@example.invalid")):
        world.git("config", key, value)
    world.file("a", "one\ntwo\nthree\n")
    world.file("b", "b\n")
    world.file(".gitignore", ".env\nbuild/\n")
    commit_all(world)


@pytest.fixture
def claude(world, repository):
    agent = Hooked(world, "claude")
    agent.event("UserPromptSubmit", prompt="claude's task")
    return agent


@pytest.fixture
def gemini(world, repository):
    agent = Hooked(world, "gemini")
    agent.event("UserPromptSubmit", prompt="gemini's task")
    return agent
