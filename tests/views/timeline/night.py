"""A short story at fixed times, written by the real engine, and text that tries to be more than text."""

from contextlib import closing

from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from statemachines.daemon import DAEMON
from statemachines.lock import LOCK
from statemachines.partner import PARTNER

START = 1_705_305_600  # 2024-01-15 08:00:00 UTC
HOSTILE = (
    "</script><img src=x onerror=alert(1)><!--<script> \"' ${data} $$x$$ &lt; \\N --> [*]; %% direction LR `a` \u202e\n"
)
_CLEAR = {"holders": [], "ahead": [], "cycle": [], "waited": 20, "limit": 60}
_RIVAL = {"holder": "PC-B", "holder_run": "b", "active": True, "run": "a", "standby": False}
_RIVAL |= {"epoch": 1, "epoch_seen": None, "holder_forced": True}


def tell(path="/project/PLAN.md", task="split the parser", pc="PC-A"):
    """Event n happens 10 n seconds after the start."""

    def lock(partner, trigger, **facts):
        facts |= {"partner": partner, "path": path, "folder": False, "under": []}
        return pc, LOCK, f"{partner}:{path}", trigger, facts, {"partner": partner, "path": path}

    steps = [
        (pc, DAEMON, "a", "lock_taken", {"standby": False}, {}),  # 1
        (pc, DAEMON, "a", "torch_seized", {}, {}),
        ("PC-B", DAEMON, "b", "lock_taken", {"standby": True}, {}),
        (pc, PARTNER, "claude", "named", {}, {"partner": "claude"}),
        (pc, PARTNER, "claude", "task_set", {"task": task}, {"partner": "claude"}),  # 5
        lock("claude", "requested"),
        lock("claude", "looked", **_CLEAR),
        lock("gemini", "requested"),
        lock("claude", "forced", by="gemini"),
        lock("gemini", "looked", **_CLEAR),  # 10
        ("PC-B", DAEMON, "b", "force_asked", {}, {}),
        ("PC-B", DAEMON, "b", "torch_seized", {"taken_from": pc}, {}),
        (pc, DAEMON, "a", "looked", _RIVAL, {}),
        (pc, DAEMON, "a", "wound_down", {}, {}),
        lock("gemini", "released"),  # 15
        ("PC-B", DAEMON, "b", "failed", {"cause": "The disk is full."}, {}),
    ]
    engine = Engine(load_settings())
    with closing(engine.database), engine.database:
        for number, (on, machine, name, trigger, facts, about) in enumerate(steps, 1):
            settings, actor = engine.settings._replace(pc_name=on), facts.get("by") or about.get("partner")
            on_pc = Engine(settings, actor=actor, run=engine.run, database=engine.database)
            assert on_pc.fire(machine, name, trigger, facts, at=START + 10 * number, **about)


def export(world, name, *flags, **env):
    return world.file(name, world.bach("log", "--json", *flags, **env).out)
