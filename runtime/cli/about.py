"""`bach --help [TOPIC]` and `bach --version`."""

from importlib import metadata, resources

from runtime.cli.call import Call
from runtime.cli.commands import COMMANDS
from runtime.system.errors import UsageError

TOPICS = {
    "multi_llm": ("llm",),
    "partner": ("--s", "session", "partner"),
    "messages": ("msg",),
    "changes": ("changes", "blame", "undo"),
    "agents": ("agents", "hook", "mcp"),
    "bridge_lock": ("bridge", "tray", "torch", "pc"),
    "connectors": ("connector", "msg send", "msg reply"),
}
"""Each topic, and the beginnings of the commands that it covers."""
_ALIASES = {
    "llm": "multi_llm",
    "msg": "messages",
    "message": "messages",
    "partners": "partner",
    "session": "partner",
    "bridge": "bridge_lock",
    "torch": "bridge_lock",
    "connector": "connectors",
    "undo": "changes",
    "blame": "changes",
    "hooks": "agents",
    "mcp": "agents",
}


def version(call: Call) -> int:
    call.parse()
    number = metadata.version("bach-coord")
    return call.report({"version": number}, [f"bach {number}"])


def _command_lines(*beginnings: str) -> list[str]:
    return [f"  bach {name:<16} {command.summary}" for name, command in COMMANDS.items() if name.startswith(beginnings)]


def help_on(call: Call) -> int:
    """The list of commands, or a topic's text from `topics/` with its commands."""
    call.add_argument("topic", nargs="*", metavar="TOPIC")
    asked = "_".join(call.parse().topic).lower().replace("-", "_")
    topic = _ALIASES.get(asked, asked)
    if topic in TOPICS:
        text = resources.files(__package__).joinpath("topics", f"{topic}.txt").read_text(encoding="utf-8")
        lines = [*text.splitlines(), "", "Commands (each has --help and --json):", *_command_lines(*TOPICS[topic])]
    elif topic in ("", "list"):
        lines = [
            "bach keeps AI agents, and the PCs they run on, out of each other's way.",
            "",
            *_command_lines(""),
            "",
            "Every command has --help and --json. --partner NAME, anywhere, says whom it speaks for.",
            f"Topics: bach --help {' | '.join(TOPICS)}",
        ]
    else:
        raise UsageError(
            f"There is no help topic {asked}.",
            f"The topics are {', '.join(TOPICS)}. For a command: bach COMMAND --help",
        )
    return call.report({"topic": topic or None, "text": "\n".join(lines)}, lines)
