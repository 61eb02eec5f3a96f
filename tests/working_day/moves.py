"""What an agent can do in one round. Each move that writes text leaves a new mark of its agent."""

import itertools
from typing import NamedTuple

from tests.agents.clients.real import Edit, Read, Shell, Write
from tests.working_day.agents import TOOLS, Agent
from tests.working_day.shop import CHANGELOG_HEADING

_numbers = itertools.count(1)


class Move(NamedTuple):
    agent: Agent
    steps: list
    writes: list
    """Files or folders, from the top of the agent's checkout."""


def new_mark(author):
    return f"{author}_{next(_numbers)}"


def shell(agent, command, *writes):
    return Move(agent, [Shell(command)], list(writes))


def edit(agent, module, section="settings"):
    """Like all code that a move writes, its line is not as the formatter wants it."""
    path = f"shop/{module}.py"
    lines = f"# {section}\n{new_mark(agent.name)}={{'on':True}}"
    return Move(agent, [Read(str(agent.folder / path)), Edit(str(agent.folder / path), f"# {section}", lines)], [path])


def create(agent, path):
    return Move(agent, [Write(str(agent.folder / path), f"{new_mark(agent.name)}=[1,2]")], [path])


def add_to_changelog(agent):
    path = str(agent.folder / "CHANGELOG.md")
    lines = f"{CHANGELOG_HEADING}\n- {new_mark(agent.name)}"
    return Move(agent, [Read(path), Edit(path, CHANGELOG_HEADING, lines)], ["CHANGELOG.md"])


def sed(agent, module, section="limits"):
    path = f"shop/{module}.py"
    return shell(agent, f"sed -i '/^# {section}$/a {new_mark(agent.name)}=10' {path}", path)


def append(agent, path):
    return shell(agent, f"echo '{new_mark(agent.name)} = None' >> {path}", path)


def here_document(agent, path):
    return shell(agent, f"cat > {path} <<'END'\n{new_mark(agent.name)}=(1,2)\nEND", path)


def script(agent, module):
    return shell(agent, f"python3 tools/add_setting.py {module} {new_mark(agent.name)}", f"shop/{module}.py")


def ruff_format(agent, path):
    return shell(agent, f"{TOOLS}/ruff format {path}", path)
