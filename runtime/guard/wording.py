"""Puts into words what a command would take from others, what to do instead, and what one has taken."""

import os
from collections.abc import Sequence

from runtime.guard.effects import Harm, Switch
from runtime.guard.live_agents import LiveAgent
from runtime.guard.stakes import Stake, Stakes
from runtime.partners.request import Request
from runtime.shell.actions import FORCE_VARIABLE
from runtime.system.paths import shown
from runtime.system.text import first_of, printable, shell_word, start_of

FILES_NAMED = 8
OWN_FILES_NAMED = 30
AGENTS_NAMED = 5
TASK_LENGTH = 80


def force_advice(is_posix: bool) -> str:
    prefix = f"{FORCE_VARIABLE}=1" if is_posix else f"$env:{FORCE_VARIABLE}=1;"
    return f"Only on your user's word may you put {prefix} before the command, which lets it pass, on record."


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


def advice_lines(stakes: Stakes, request: Request, folder: str) -> list[str]:
    """What the agent can do instead."""
    lines = []
    if stakes.files:
        lines.append(_narrower(stakes, request, folder))
    if shared := [stake.taking.path for stake in stakes.files if _is_blocked_too(stake)]:
        lines.append(f"Your own changes in {names_of(shared, folder)} cannot be taken apart from theirs by file.")
        if stakes.files[0].taking.harm is Harm.DISCARD:
            undo = request.suggest(f"bach undo {shell_word(request.partner)} --path FILE", "undo")
            lines.append(f"To take back only yours there: {undo}")
    if stakes.switches:
        lines.append(f"A worktree of your own is fine: {_worktree_command(stakes.switches[0][1], request.partner)}")
    send = request.suggest(f"bach msg send {shell_word(stakes.owners[0])} TEXT", "send")
    return [*lines, f"Or ask {stakes.owners[0]}: {send}"]


def _is_blocked_too(stake: Stake) -> bool:
    return stake.is_shared and stake.taking.harm not in (Harm.OVERWRITE, Harm.MOVE)


def _narrower(stakes: Stakes, request: Request, folder: str) -> str:
    harm = stakes.files[0].taking.harm
    if harm is Harm.OVERWRITE:
        return "Read the file first, and keep their work in what you write."
    if harm is Harm.MOVE:
        return "Leave their files where they are until that work is committed."
    taken = {stake.taking.path for stake in stakes.files}
    own = [taking for taking in stakes.own if taking.harm is harm and taking.path not in taken]
    if not own:
        return "No other file in it has work of yours."
    command = max((taking.narrower or "" for taking in own), key=len)
    paths = list(dict.fromkeys(taking.path for taking in own))
    if not command:
        return f"Name only your own files: {names_of(paths, folder)}."
    if len(paths) > OWN_FILES_NAMED:
        changes = request.suggest(f"bach changes {shell_word(request.partner)}", "changes")
        return f"This is fine: {command.format('FILE...', 'FILE...')}, with your own files from {changes}"
    words = printable(" ".join(_as_argument(shown(path, folder), command) for path in paths))
    return f"This takes only your own work, and is fine: {command.format(words, words)}"


def _as_argument(name: str, command: str) -> str:
    """Git would take some names for patterns."""
    name = name.replace(os.sep, "/")
    is_pattern = command.startswith("git") and (name.startswith(":") or not set(name).isdisjoint("*?[\\"))
    return shell_word(f":(literal){name}" if is_pattern else name)


def _worktree_command(switch: Switch, partner: str) -> str:
    folder = shell_word(f"../{partner}-worktree")
    if switch.branch is None:
        return f"git worktree add --detach {folder}"
    branch = printable(shell_word(switch.branch))
    return f"git worktree add -b {branch} {folder}" if switch.is_new else f"git worktree add {folder} {branch}"


def _with_task(agent: LiveAgent) -> str:
    return f'{agent.name} (task "{start_of(agent.task, TASK_LENGTH)}")' if agent.task else agent.name
