"""Puts into words what a command would take from others."""

from collections.abc import Sequence

from runtime.guard.effects import Harm
from runtime.guard.live_agents import LiveAgent
from runtime.guard.stakes import Stakes
from runtime.system.paths import shown
from runtime.system.text import first_of, printable, with_task

FILES_NAMED = 8
AGENTS_NAMED = 5


def names_of(paths: Sequence[str], folder: str) -> str:
    return printable(", ".join(first_of([shown(path, folder) for path in dict.fromkeys(paths)], FILES_NAMED)))


def harm_lines(stakes: Stakes, folder: str) -> list[str]:
    """One sentence for each agent and harm. `folder` is where the command starts."""
    groups: dict[tuple[LiveAgent, Harm], list[str]] = {}
    for stake in stakes.files:
        groups.setdefault((stake.owner, stake.taking.harm), []).append(stake.taking.path)
    lines = []
    for (owner, harm), paths in groups.items():
        whose = with_task(owner.name, owner.task)
        lines.append(f"This command would {harm} uncommitted work of {whose} in {names_of(paths, folder)}.")
    for agent, _ in stakes.switches:
        lines.append(f"This command would switch the branch under {with_task(agent.name, agent.task)}.")
    return first_of(lines, AGENTS_NAMED)
