"""`bach --help [all|TOPIC]` and `bach --version`."""

from importlib import metadata, resources

from runtime.cli.call import Call
from runtime.cli.commands import COMMANDS, COMMANDS_BY_JOB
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
    "locks": "multi_llm",
    "msg": "messages",
    "message": "messages",
    "partners": "partner",
    "session": "partner",
    "bridge": "bridge_lock",
    "daemon": "bridge_lock",
    "torch": "bridge_lock",
    "tray": "bridge_lock",
    "pc": "bridge_lock",
    "connector": "connectors",
    "undo": "changes",
    "blame": "changes",
    "hooks": "agents",
    "mcp": "agents",
    "list": "all",
}
_PURPOSE = "bach records what AI agents change, lets you undo it, and stops collisions."
_TOPICS_LINE = f"Topics: {', '.join(TOPICS)}"


def version(call: Call) -> int:
    call.parse()
    number = metadata.version("bach-coord")
    return call.report({"version": number}, [f"bach {number}"])


def help_on(call: Call) -> int:
    call.add_argument("topic", nargs="*", metavar="all|TOPIC")
    asked = "_".join(call.parse().topic).lower().replace("-", "_")
    topic = _ALIASES.get(asked, asked)
    if not topic:
        lines = _everyday_help()
    elif topic == "all":
        lines = _full_help()
    elif topic in TOPICS:
        lines = _topic_help(topic)
    else:
        raise UsageError(
            f"There is no help topic {asked}.",
            f"The topics are {', '.join(TOPICS)}. For a command: bach COMMAND --help",
        )
    return call.report({"topic": topic or None, "text": "\n".join(lines)}, lines)


def _everyday_help() -> list[str]:
    lines = [_PURPOSE, ""]
    for job, commands in COMMANDS_BY_JOB.items():
        if everyday := [name for name, command in commands.items() if command.is_everyday]:
            lines += [f"{job}:", *map(_command_line, everyday)]
    return [*lines, "", "More: bach --help all, bach COMMAND --help, bach --help TOPIC", _TOPICS_LINE]


def _full_help() -> list[str]:
    lines = [_PURPOSE, ""]
    for job, commands in COMMANDS_BY_JOB.items():
        lines += [f"{job}:", *map(_command_line, commands), ""]
    lines.append("Every command has --help and --json. --partner NAME, anywhere, says whom it speaks for.")
    return [*lines, "More: bach --help TOPIC", _TOPICS_LINE]


def _topic_help(topic: str) -> list[str]:
    text = resources.files(__package__).joinpath("topics", f"{topic}.txt").read_text(encoding="utf-8")
    names = [name for name in COMMANDS if name.startswith(TOPICS[topic])]
    return [*text.splitlines(), "", "Commands (each has --help and --json):", *map(_command_line, names)]


def _command_line(name: str) -> str:
    return f"  bach {name:<16} {COMMANDS[name].summary}"
