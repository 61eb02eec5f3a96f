"""Puts into words what a command would take from others."""

from collections.abc import Sequence

from runtime.guard.effects import Harm
from runtime.guard.live_agents import LiveAgent
from runtime.guard.stakes import Stakes
from runtime.system.paths import shown
from runtime.system.text import first_of, printable, start_of

FILES_NAMED = 8
AGENTS_NAMED = 5
TASK_LENGTH = 80


def names_of(paths: Sequence[str], folder: str) -> str:
    return printable(", ".join(first_of([shown(path, folder) for path in dict.fromkeys(paths)], FILES_NAMED)))


def harm_lines(stakes: Stakes, folder: str) -> list[str]:
    """One sentence for each agent and harm. `folder` is where the command starts."""
    groups: dict[tuple[LiveAgent, Harm], list[str]] = {}
    for stake in stakes.files:
        groups.setdefault((stake.owner, stake.taking.harm), []).append(stake.taking.path)
    lines = [
        f"This command would {harm} uncommitted work of {_with_task(owner)} in {names_of(paths, folder)}."
        for (owner, harm), paths in groups.items()
    ]
    lines += [f"This command would switch the branch under {_with_task(agent)}." for agent, _ in stakes.switches]
    return first_of(lines, AGENTS_NAMED)


def _with_task(agent: LiveAgent) -> str:
    return f'{agent.name} (task "{start_of(agent.task, TASK_LENGTH)}")' if agent.task else agent.name
