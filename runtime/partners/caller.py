"""Who is calling: an agent client's session, else that client's process, else the terminal."""

import os
import sys
from collections.abc import Collection, Mapping
from typing import NamedTuple

from runtime.agents.clients.catalog import CLIENT_VARIABLES, CLIENTS
from runtime.system.processes import command_of, has_variable, identify, parent_of

ANCESTOR_LIMIT = 64
TERMINAL = "terminal:"
SUBAGENT = "\tsubagent "
"""Stands between a conversation's key and a subagent's id. No key of a session holds a tab."""
OTHER_AGENTS_VARIABLES = ("AGENT", "AI_AGENT", "CURSOR_AGENT", "CLINE_ACTIVE", "QWEN_CODE")
"""Agents for which bach has no hooks mark their shells with these."""
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish", "cmd", "powershell", "pwsh")
_ADOPTERS = ("systemd", "init", "tini", "dumb-init")
"""Besides process 1, these become the parent of a process whose own has died: on desktops, in WSL and in containers."""


class Caller(NamedTuple):
    """One conversation, client process or terminal. Commands with the same `key` are the same caller's."""

    key: str
    client: str
    """The name it gets if it asks for none."""
    process: str | None
    """A process that lives as long as the caller does, if there is one to watch."""
    fleeting: bool = False
    """A session without a terminal may be a shell that was started for one command, and ends with it."""
    parent: "Caller | None" = None
    """Of a subagent."""
    runs_in: str | None = None
    """The client's process, if the session may be a subagent's that no hook knows. It is not watched."""


def conversation_caller(client: str, session: str, subagent: str | None, process: str | None) -> Caller:
    caller = Caller(f"{client}:{ascii(session)[1:-1]}", client, process)
    return Caller(f"{caller.key}{SUBAGENT}{subagent!a}", client, process, parent=caller) if subagent else caller


def client_process(client: str, own_words: tuple[str, ...], environment: Mapping[str, str], pid: int) -> str | None:
    """For a hook or a server with this PID: the process that the client names, or else the one that has started it."""
    return _named_process(client, environment) or started_by(own_words, pid)


def started_by(own_words: tuple[str, ...], own_pid: int) -> str | None:
    """The nearest ancestor that is no shell, and no launcher with one of `own_words` at its end. None for an orphan."""
    pid = parent_of(own_pid)
    for _ in range(ANCESTOR_LIMIT):
        program, *words = command_of(pid) or [""]
        name = os.path.basename(program).lower().removesuffix(".exe").lstrip("-")
        if pid <= 1 or name in _ADOPTERS:
            return None
        if not (name in _SHELLS or " ".join(["", *words]).endswith(own_words)):
            break
        pid = parent_of(pid)
    return identify(pid)


def _named_process(client: str, environment: Mapping[str, str]) -> str | None:
    variable = CLIENTS[client].process_variable if client in CLIENTS else None
    named = environment.get(variable, "") if variable else ""
    return identify(int(named[:9])) if named.isdecimal() else None


def who_is_calling(environment: Mapping[str, str]) -> Caller:
    """For entry points: the caller of this process, by its environment and its ancestors."""
    found = []
    for each in CLIENTS.values():
        variables = each.session_variables + each.marker_variables
        if variable := next((name for name in variables if environment.get(name)), None):
            session = environment[variable] if variable in each.session_variables else None
            depth, pid = _setter_of(variable)
            found.append(((depth, -each.precedence), pid, each.name, session))
    if not found:
        return _terminal()
    # One client can run another, and both leave their marks. The innermost is the caller.
    _, pid, client, session = min(found, key=lambda entry: entry[0])
    if session is None:
        process = identify(pid) if pid > 1 else None  # process 1 has only adopted an orphan
        return Caller(f"{client}:{process}", client, process) if process else _terminal(client)
    # Only a process that the client names is watched. A wrong guess would free a live agent's leases.
    caller = conversation_caller(client, session, None, _named_process(client, environment))
    if CLIENTS[client].subagents_have_unknown_sessions and pid > 1:
        return caller._replace(runs_in=identify(pid))
    return caller


def is_typed_by_a_person(caller: Caller, client_processes: Collection[str]) -> bool:
    """For entry points: whether this command answers on a terminal, and no agent client is among its ancestors.

    An agent can drop its variables and open a terminal of its own, but the command is still its descendant.
    """
    if not caller.key.startswith(TERMINAL) or caller.client != "user" or not (os.isatty(1) or os.isatty(2)):
        return False
    pid, marks = os.getpid(), (*CLIENT_VARIABLES, *OTHER_AGENTS_VARIABLES)
    for _ in range(ANCESTOR_LIMIT):
        if pid <= 1:
            return True
        if identify(pid) in client_processes or any(has_variable(pid, name) for name in marks):
            return False
        pid = parent_of(pid)
    return False


def _setter_of(variable: str) -> tuple[int, int]:
    """The nearest ancestor that was itself started without the variable, and how far up it is."""
    pid = parent_of(os.getpid())
    for depth in range(ANCESTOR_LIMIT):
        if not pid or not has_variable(pid, variable):
            return depth, pid
        pid = parent_of(pid)
    return ANCESTOR_LIMIT, 0


def _terminal(client: str = "user") -> Caller:
    if sys.platform == "win32":
        from runtime.system.console import console_leader

        leader = console_leader()
    else:
        leader = os.getsid(0)
    process = identify(leader)
    # A command that leads its own session ends at once; that says nothing about whoever started it.
    return Caller(
        f"{TERMINAL}{process or leader}", client, None if leader == os.getpid() else process, not _has_terminal()
    )


def _has_terminal() -> bool:
    try:
        if sys.platform == "win32":
            os.get_terminal_size(2)  # every process has a console, but a harness reads its errors from a pipe
        else:
            os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
