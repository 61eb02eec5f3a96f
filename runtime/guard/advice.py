"""Words what an agent can do instead of a command that would take another's work."""

import os
import shlex

from runtime.guard.effects import Harm, Switch, Taking
from runtime.guard.stakes import Stake, Stakes
from runtime.guard.wording import names_of
from runtime.partners.request import Request
from runtime.shell.actions import FORCE_VARIABLE
from runtime.system.clock import utc_text
from runtime.system.paths import shown
from runtime.system.place import place_of
from runtime.system.text import path_word, printable, shell_word

OWN_FILES_NAMED = 30


def force_advice(is_posix: bool) -> str:
    prefix = f"{FORCE_VARIABLE}=1" if is_posix else f"$env:{FORCE_VARIABLE}=1;"
    return f"Only on your user's word may you put {prefix} before the command, which lets it pass, on record."


def advice_lines(stakes: Stakes, request: Request, folder: str, held: list[str]) -> list[str]:
    """What to do instead. `folder` is where the command starts. Files that are `held` by others are not offered."""
    lines = []
    if stakes.files:
        harm = stakes.files[0].taking.harm
        taken = {*held, *(stake.taking.path for stake in stakes.files)}
        own = [taking for taking in stakes.own if taking.harm is harm and taking.path not in taken]
        if harm is Harm.OVERWRITE:
            lines.append("Read the file first, and keep their work in what you write.")
        elif harm is Harm.MOVE:
            lines.append("Leave their files where they are until that work is committed.")
        elif own:
            lines.append(_narrower(own, request, folder))
    if shared := [stake for stake in stakes.files if stake.own_since]:
        lines += _for_shared_files(shared, request, folder)
    if stakes.switches:
        lines.append(f"A worktree of your own is fine: {_worktree_command(stakes.switches[0][1], request.partner)}")
    send = request.suggest(f"bach msg send {shell_word(stakes.owners[0])} TEXT", "send")
    return [*map(printable, lines), f"You can ask {stakes.owners[0]}: {send}"]


def _narrower(own: list[Taking], request: Request, folder: str) -> str:
    command = next((taking.narrower for taking in own if taking.narrower), None)
    if command is None:
        return f"Your own work is in {names_of([taking.path for taking in own], folder)}. Keep to those files."
    checkout = place_of(os.path.dirname(own[0].path)).checkout
    own = [taking for taking in own if taking.narrower == command]
    if len(own) > OWN_FILES_NAMED:
        changes = request.suggest(f"bach changes {shell_word(request.partner)}", "changes")
        return f"This is fine: {command.format('FILE...')}, with your own files from {changes}"
    if command.startswith("git") and checkout != place_of(folder).checkout:
        git, folder = f"git -C {shell_word(checkout)}", checkout
        line = git + command.format(_arguments(own, command, folder)).removeprefix("git")
    else:
        git = "git"
        line = command.format(_arguments(own, command, folder))
    if untracked := [taking for taking in own if taking.is_untracked]:
        line = f"{git} add -- {_arguments(untracked, command, folder)} && {line}"
    return f"This takes only your own work, and is fine: {line}"


def _arguments(takings: list[Taking], command: str, folder: str) -> str:
    """Git would take some names for patterns."""
    words = []
    for path in dict.fromkeys(taking.path for taking in takings):
        name = shown(path, folder).replace(os.sep, "/")
        is_pattern = command.startswith("git") and (name.startswith(":") or not set(name).isdisjoint("*?[\\"))
        words.append(f":(literal){name}" if is_pattern else name)
    return shlex.join(words)


def _for_shared_files(shared: list[Stake], request: Request, folder: str) -> list[str]:
    """The way is shown for the first of them."""
    first, me = shared[0], shell_word(request.partner)
    names = names_of([stake.taking.path for stake in shared], folder)
    selection = (
        f"--path {path_word(shown(first.taking.path, folder))} --since {utc_text((first.own_since or 0) - 0.001)}"
    )
    if first.taking.harm is Harm.DISCARD:
        undo = request.suggest(f"bach undo {me} {selection}", "undo")
        return [f"Both of you have work in {names}. To take back only yours: {undo}"]
    if first.taking.harm in (Harm.STAGE, Harm.COMMIT):
        way = "give the patch from bach's changes tool to git apply --cached"
        if request.can_run_bach:
            top = shell_word(place_of(os.path.dirname(first.taking.path)).checkout)
            way = f"bach changes {me} {selection} --patch | git -C {top} apply --cached -C1"
        return [f"Both of you have work in {names}. To stage only your lines, for a commit without paths: {way}"]
    return []


def _worktree_command(switch: Switch, partner: str) -> str:
    folder = f"{switch.checkout}-{partner}".replace(os.sep, "/")
    return shlex.join(["git", "worktree", "add", *switch.options, folder, *([switch.start] if switch.start else [])])
