import json
import statistics

from tests.benchmarks.locks import FLOOR, beside, timed
from tests.benchmarks.logs import fill
from tests.world import BACH


def hook(world):
    """Whole processes, in a checkout, with 10 partners online and 100,000 events logged."""
    fill(world, 100_000, 10)
    world.git("init", "-q")

    def event(name, **fields):
        payload = {"session_id": "s", "cwd": str(world.project), "hook_event_name": name, **fields}
        return timed(world, [*BACH, "hook", "claude"], json.dumps(payload))

    event("SessionStart")
    edits, quiet, floor = [], [], []
    for number in range(31):
        call = {"tool_name": "Edit", "tool_input": {"file_path": str(world.file(f"new{number}", f"text {number}"))}}
        edits.append(event("PreToolUse", **call))
        event("PostToolUse", **call)
        quiet.append(event("PostToolUse", tool_name="Bash"))
        floor.append(timed(world, FLOOR))
    edit, other, peer = map(statistics.median, (edits, quiet, floor))
    return f"before an edit {beside(edit, peer, 'the imports')}; no transition {beside(other, peer, 'the imports')}"
