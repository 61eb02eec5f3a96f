"""Proves an installed entry: runs it as its client would, before an edit of a scratch file that a rival has locked."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from runtime.agents.clients.catalog import CLIENT_VARIABLES, CLIENTS
from runtime.agents.clients.client import AgentClient, JsonObject
from runtime.agents.clients.hook_event import HookEvent, HookPhase
from runtime.agents.install.command_lines import own_program
from runtime.agents.install.entries import ON_WINDOWS, TIMEOUT_SECONDS, own_command
from runtime.agents.install.installed_hooks import InstalledHooks, Shell
from runtime.system.errors import explaining
from runtime.system.paths import is_inside, lineage, path_key
from runtime.system.place import checkouts_of, is_no_project, place_of

_RIVAL = "rival"
_OF_THE_CALLER = ("BACH_DB", "BACH_PARTNER", "BACH_LOCKS", *CLIENT_VARIABLES)
"""These would lead the hook to the real database, or make it the agent that has asked for the status."""
_PROGRAM_NAME = re.compile(r"/(?:bach|python[\d.t]*|pypy[\d.]*|runtime/hook\.py)(?:\.exe)?$", re.IGNORECASE)


class Outcome(Enum):
    """How a trial has gone."""

    DENIED = auto()
    FAILED = auto()
    NOT_RUN = auto()
    """The command is not one that bach would run."""


class Trial(NamedTuple):
    """The result of one trial."""

    outcome: Outcome
    remark: str = ""
    """Why it has failed or was not run. After a denial, what else the user should know."""


def try_hooks(client: AgentClient, hooks: InstalledHooks, folder: str, environment: Mapping[str, str]) -> Trial:
    """Runs the entry in `folder`, with the caller's environment and a scratch home for bach."""
    guard = hooks.guard
    if guard is None:
        return Trial(Outcome.NOT_RUN, "its entry is in no form that this bach writes")
    is_there = all(os.path.exists(os.path.join(folder, path)) for path in guard.program)
    on_path = _find("bach", folder, environment) if guard.tries_path and not is_there else None
    if not is_there and not on_path:
        return Trial(Outcome.FAILED, "the program that it names is gone")
    shell = _shell_command(guard.shell, folder, environment)
    if shell is None:
        return Trial(Outcome.FAILED, "its entry is for a shell that the client does not have here")

    found = [*shell[:1], on_path] if on_path else shell[:1]
    if guard.entry_id is None:
        python_path = environment.get("PYTHONPATH", "")
        found += [os.path.join(folder, path) for path in python_path.split(os.pathsep) if python_path]
    named = [] if hooks.location.is_user_level or not is_there else guard.program
    if doubtful := _first_doubtful(list(named), found, folder):
        return Trial(Outcome.NOT_RUN, f"it would run {doubtful}, which may be the project's own code")
    command = shell + guard.words
    if on_path and guard.shell is Shell.NONE:  # a plugin makes this choice itself
        command = [on_path, "hook", *guard.words[-3:]]
        environment = {name: value for name, value in environment.items() if name != "PYTHONPATH"}
    if failure := _run(client, command, folder, environment):
        return Trial(Outcome.FAILED, failure)
    if on_path:
        return Trial(Outcome.DENIED, "the program that it names is gone, so it runs the bach on the PATH")
    return Trial(Outcome.DENIED)


def _find(name: str, folder: str, environment: Mapping[str, str]) -> str | None:
    """The program that a shell in the folder would find."""
    folders = [os.path.join(folder, each) for each in environment.get("PATH", os.defpath).split(os.pathsep)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return os.path.abspath(found) if found else None


def _shell_command(shell: Shell, folder: str, environment: Mapping[str, str]) -> list[str] | None:
    """What comes before an entry's words. None if there is no such shell. On Windows, sh is that of Git Bash."""
    if shell is Shell.NONE:
        return []
    if not ON_WINDOWS:
        return ["/bin/sh", "-c"] if shell is Shell.SH else None
    if shell is Shell.POWERSHELL:
        powershell = _find("pwsh", folder, environment) or _find("powershell", folder, environment)
        return [powershell, "-NoProfile", "-NonInteractive", "-Command"] if powershell else None
    git = _find("git", folder, environment)
    candidates = [os.path.join(above, "bin", "sh.exe") for above in lineage(git)] if git else []
    return next(([path, "-c"] for path in candidates if os.path.isfile(path)), None)


def _first_doubtful(named: list[str], found: list[str], folder: str) -> str | None:
    """The first path that a stranger could have chosen or filled, unless it belongs to this very bach.

    `named` come from a project's settings, and `found` through the caller's own variables.
    """
    program = own_program()
    own = [*program, own_command()[0], os.path.dirname(os.path.dirname(program.hook))]
    place = place_of(folder)
    projects = [] if is_no_project(place) else [place.checkout, *checkouts_of(place)]
    for path in [*named, *found]:
        if path_key(os.path.normpath(path)) in map(path_key, own) and os.pardir not in path:
            continue
        if path in named and not (os.path.isabs(path) and _PROGRAM_NAME.search(path) and not path.startswith("//")):
            return path
        # Each folder on the way counts: a link in the project may lead out of it, and /proc/self/cwd into it.
        steps = [os.path.realpath(step) for step in lineage(path)]
        if any(is_inside(step, unsafe) for step in steps for unsafe in [*projects, "/proc"]):
            return path
    return None


def _run(client: AgentClient, command: list[str], folder: str, environment: Mapping[str, str]) -> str | None:
    """Returns what went wrong."""
    with explaining("make a scratch folder"), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = os.path.realpath(temporary)
        edit = client.trial_edit(_locked_file(os.path.join(scratch, "project")), os.path.join(scratch, "project"))
        dropped = (*_OF_THE_CALLER, *(each.project_variable for each in CLIENTS.values()))
        own = {"BACH_HOME": os.path.join(scratch, "home"), "BACH_HOOK_SERVER": "false", "BACH_LOCK_WAIT_SECONDS": "0"}
        try:
            done = subprocess.run(
                command,
                input=json.dumps(edit).encode(),
                capture_output=True,
                cwd=folder,
                env={name: value for name, value in environment.items() if name not in dropped} | own,
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"its hook gave no answer in {TIMEOUT_SECONDS} s"
        except OSError as error:
            return f"its hook cannot be run ({error.strerror})"
    complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
    if done.returncode or "not guarded" in complaint:
        return f"its hook fails ({complaint or f'exit code {done.returncode}'})"
    if not _is_denial(client, edit, done.stdout):
        return "its hook let a test edit of a locked file pass" + (f" ({complaint})" if complaint else "")
    return None


def _locked_file(folder: str) -> str:
    """Makes a file, and beside it the lock file that any agent of the protocol would write."""
    os.mkdir(folder)
    path = os.path.join(folder, "trial.txt")
    lock = f"agent: {_RIVAL}\nlocked_at: {datetime.now().isoformat()}\nfile: trial.txt\n"
    for name, text in ((path, "text\n"), (f"{path}.lock.{_RIVAL}", lock)):
        with open(name, "w", encoding="utf-8") as file:
            file.write(text)
    return path


def _is_denial(client: AgentClient, edit: JsonObject, output: bytes) -> bool:
    """Whether the output is what stops this very client, and for the rival's lock."""
    try:
        answer = json.loads(output)
    except ValueError:
        return False
    reason = next((text for text in _texts_in(answer) if f"locked by {_RIVAL}" in text), None)
    if reason is None or not isinstance(answer, dict):
        return False
    denial = client.denial(HookEvent(client.name, edit["hook_event_name"], HookPhase.BEFORE_TOOL), reason)
    return all(answer.get(key) == value for key, value in denial.items())


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for each in value.values():
            yield from _texts_in(each)
