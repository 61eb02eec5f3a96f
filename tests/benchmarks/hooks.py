import statistics
import time

from tests.agents.hooked import Hooked, denial
from tests.benchmarks.measuring import beside, seconds
from tests.changes.project import commit_all


def guard(world):
    """The whole hook before `git commit -am`, which would take another agent's files, and the news of those files."""
    world.warm_up()
    return "; ".join(f"{count:,} files: {_guard_among(world, count)}" for count in (200, 2000))


def _guard_among(world, count):
    world.project = world.root / f"project-{count}"
    names = [f"src/{number // 50}/{number}.py" for number in range(5000)]
    for name in names:
        world.file(name, "".join(f"value_{line}={line}\n" for line in range(100)))
    world.git("init", "-q")
    commit_all(world)
    time.sleep(2)  # git and bach both read a file again that is as young as their last look
    world.git("status")
    claude, gemini = Hooked(world, "claude"), Hooked(world, "gemini")
    for start in range(0, 200, 50):
        claude.bash(f"head -1 {' '.join(names[start : start + 50])}")
    gemini.bash(f"sed -i 1s/value/first/ {' '.join(names[:count])}")
    news = seconds(claude.event, "PostToolUse")
    refused, unjudged, quiet = [], [], []
    for _ in range(11):
        refused.append(seconds(lambda: denial("claude", claude.begin_command("git commit -am done"))))
        unjudged.append(seconds(claude.begin_command, "make"))
        claude.end_command("make")
        quiet.append(seconds(claude.event, "PostToolUse"))
    refused, unjudged, quiet = map(statistics.median, (refused, unjudged, quiet))
    return f"refusal {beside(refused, unjudged, 'make')}; news of 200 {beside(news, quiet, 'a hook without')}"
