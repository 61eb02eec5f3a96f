"""`python -m tests.benchmarks [NAME...]`. Each figure stands beside a peer or a floor from the same run."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks import (
    bridge,
    changes,
    debugging,
    exchange,
    growth,
    history,
    hook_server,
    hooks,
    idle,
    locks,
    takeover,
    timeline,
    year,
)
from tests.world import World

BENCHMARKS = {
    "cycle": locks.cycle,
    "command": locks.command,
    "hook": hook_server.hook,
    "hook-0.1": hook_server.beside_first_release,
    "busy": hook_server.busy,
    "lasting": hook_server.lasting,
    "guard": hooks.guard,
    "contention": locks.contention,
    "handoff": locks.handoff,
    "history": growth.history,
    "crowd": growth.crowd,
    "folder": growth.folder,
    "scans": changes.scans,
    "reports": changes.reports,
    "diff": changes.diff,
    "space": history.space,
    "reading": history.reading,
    "backlog": history.backlog,
    "log": debugging.log,
    "idle": idle.idle,
    "takeover": takeover.takeover,
    "crossing": exchange.crossing,
    "exchanging": exchange.exchanging,
    "echo": bridge.echo,
    "memory": bridge.memory,
    "timeline": timeline.timeline,
    "timeline-page": timeline.timeline_page,
    "timeline-live": timeline.timeline_live,
    "year": year.year,
}

for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        try:
            print(f"{name}: {BENCHMARKS[name](world)}", flush=True)
        finally:
            world.end()
