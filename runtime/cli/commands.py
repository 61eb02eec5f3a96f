"""Every command: where it lives, and what it is for."""

from typing import NamedTuple


class Command(NamedTuple):
    """One row of the command table. Its module is imported only when the command runs."""

    function: str
    """`module:function`, where a leading dot means this package."""
    summary: str
    takes_partner: bool = True
    """Whether `--partner` means something to it, and so shows in its help. The others accept and ignore it."""
    is_everyday: bool = False
    """Whether plain `bach --help` shows it. That list must fit one screen."""


COMMANDS_BY_JOB = {
    "Get started": {
        "demo": Command(
            ".demo:demo", "Watch agents share a repository, in a few seconds.", takes_partner=False, is_everyday=True
        ),
        "agents install": Command(
            ".agents:install",
            "Guard your agent clients; with --user, everywhere.",
            takes_partner=False,
            is_everyday=True,
        ),
        "agents status": Command(
            ".agents:status", "Show which clients are guarded in this project.", takes_partner=False, is_everyday=True
        ),
        "agents uninstall": Command(
            ".agents:uninstall", "Take bach out of your agent clients' settings.", takes_partner=False
        ),
        "agents off": Command(".agents:off", "Have the hooks do nothing in this project.", takes_partner=False),
        "agents on": Command(".agents:on", "Have the hooks guard this project again.", takes_partner=False),
    },
    "See who did what, and take it back": {
        "status": Command(
            ".overview:status", "Show what each agent is doing, and where.", takes_partner=False, is_everyday=True
        ),
        "changes": Command(
            ".changes:show", "List who has changed which files, turn by turn.", takes_partner=False, is_everyday=True
        ),
        "blame": Command(
            ".changes:blame", "Show who wrote each line, uncommitted ones too.", takes_partner=False, is_everyday=True
        ),
        "undo": Command(".changes:undo", "Take back one agent's changes, and keep all others.", is_everyday=True),
        "timeline": Command(".timeline:timeline", "Explore what happened in a browser, also live.", is_everyday=True),
        "partner list": Command(".sessions:partners", "List all partners."),
        "llm history": Command(".files:history", "Show who changed a file, and when."),
        "llm diff": Command(".files:diff", "Show how a file differs from a kept version."),
        "llm restore": Command(".files:restore", "Put a kept version of a file back."),
    },
    "Send messages": {
        "msg send": Command(".messages:send", "Send a message to an agent, to all, or to a chat.", is_everyday=True),
        "msg reply": Command(".messages:reply", "Answer a message, also one that came from a chat."),
        "msg list": Command(".messages:everyones", "List the newest messages of everyone."),
        "msg inbox": Command(".messages:inbox", "List the newest messages to you."),
        "msg outbox": Command(".messages:outbox", "List the newest messages from you."),
        "msg unread": Command(".messages:unread", "List your unread messages."),
        "msg ping": Command(".messages:ping", "Show your unread messages in full, and leave them unread."),
        "msg watch": Command(".messages:watch", "Show your unread messages as they arrive, until Ctrl-C."),
        "msg read": Command(".messages:read", "Show a message, and mark it read if it is yours."),
        "msg count": Command(".messages:count", "Count the messages."),
        "msg archive": Command(".messages:archive", "Take messages out of their mailbox, and keep them."),
        "msg delete": Command(".messages:delete", "Delete messages for good."),
    },
    "Reach your agents from a chat": {
        "connector add": Command(
            ".connector_setup:add",
            "Set up Telegram, Discord, Signal or Home Assistant.",
            takes_partner=False,
            is_everyday=True,
        ),
        "connector list": Command(
            ".connectors:show", "Show how each connector is doing, and what is undelivered.", takes_partner=False
        ),
        "connector test": Command(
            ".connectors:test", "Check tokens and settings, without reading or sending.", takes_partner=False
        ),
        "connector remove": Command(
            ".connector_setup:remove", "Take a connector out of the settings.", takes_partner=False
        ),
        "connector retry": Command(".connectors:retry", "Try undelivered messages again.", takes_partner=False),
        "connector drop": Command(".connectors:drop", "Give up undelivered messages.", takes_partner=False),
        "tray": Command(
            ".tray:run", "Run the daemon for chats and PCs, under a tray icon.", takes_partner=False, is_everyday=True
        ),
        "tray autostart": Command(
            ".tray:autostart", "Start the tray at log-in, or stop doing so.", takes_partner=False
        ),
        "bridge run": Command(
            ".bridge:run", "Run the daemon; the same as python -m runtime.daemon.", takes_partner=False
        ),
    },
    "Use several PCs": {
        "pc invite": Command(".pc_setup:invite", "Print the code that sets up another PC.", takes_partner=False),
        "pc join": Command(".pc_setup:join", "Set this PC up from that code.", takes_partner=False),
        "pc list": Command(".pcs:show", "Show your other PCs, and the mail that waits for them.", takes_partner=False),
        "pc forget": Command(".pcs:forget", "Give up a PC that is gone for good.", takes_partner=False),
        "torch status": Command(".bridge:torch_status", "Show who holds the torch.", takes_partner=False),
    },
    "Find out what is wrong": {
        "why": Command(
            ".overview:why",
            "Explain the state of a file, an agent or the daemon.",
            takes_partner=False,
            is_everyday=True,
        ),
        "doctor": Command(
            ".doctor:doctor", "Find what is wrong, and say how to mend it.", takes_partner=False, is_everyday=True
        ),
        "log": Command(".events:log", "Show the event log, oldest first."),
        "log prune": Command(".events:prune", "Drop old events for good, and keep replay valid.", takes_partner=False),
        "replay": Command(
            ".replaying:replay", "Rebuild all state from the events, and check them.", takes_partner=False
        ),
        "diagram": Command(".diagram:diagram", "Draw the state machines.", takes_partner=False),
    },
    "Take turns from a script, or from an agent without hooks": {
        "--startup": Command(".sessions:startup", "Clock in, and see who else is here."),
        "--shutdown": Command(".sessions:shutdown", "Clock out, and free your locks."),
        "session next": Command(".sessions:between_tasks", "Between tasks: who is here, your locks, your mail."),
        "llm presence": Command(".folders:presence", "Announce yourself and your task in a folder."),
        "llm check": Command(".folders:check", "List the other agents that are active in a folder."),
        "llm handshake": Command(".folders:handshake", "Agree on protocol V3 with the agents in a folder."),
        "llm status": Command(".folders:status", "Show a folder's agents, locks, waiters and handshakes."),
        "llm lock": Command(".locking:lock", "Lock files or folders, all or none, and back them up."),
        "llm unlock": Command(".locking:unlock", "Free your locks; without a path, all of them."),
        "llm run": Command(".running:run", "Hold locks while a command runs."),
        "llm write": Command(".files:write", "Replace a file with standard input, safely."),
        "llm append": Command(".files:append", "Add standard input to a file, safely."),
        "llm note": Command(".files:note", "Add a line with the time and your name to a file."),
    },
    "For agent clients to call": {
        "hook": Command(".agents:hook", "Answer one hook event of a client, from standard input.", takes_partner=False),
        "mcp": Command(".agents:mcp", "Serve MCP tools on standard input and output."),
    },
    "About bach": {
        "--version": Command(".about:version", "Show the version.", takes_partner=False),
        "--help": Command(
            ".about:help_on", "Show the everyday commands, all of them, or a topic.", takes_partner=False
        ),
    },
}

COMMANDS = {name: command for commands in COMMANDS_BY_JOB.values() for name, command in commands.items()}

DEFAULTS = {
    "llm": "llm status",
    "msg": "msg list",
    "partner": "partner list",
    "session": "session next",
    "torch": "torch status",
    "pc": "pc list",
    "bridge": "bridge run",
    "connector": "connector list",
    "agents": "agents status",
}
"""What a group's name alone means."""
