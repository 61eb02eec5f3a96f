"""Finds the subcommand, imports only that one's module, and turns its failure into an exit code."""

import errno
import importlib
import io
import os
import signal
import sys

from runtime.cli.call import Call, complain
from runtime.cli.commands import COMMANDS, DEFAULTS
from runtime.system.errors import BachError, DatabaseUnavailable, UsageError, file_error
from runtime.system.text import without_urls

USAGE_ERROR = 64


def dispatch(words: list[str]) -> int:
    """Runs the command that the words name, and returns its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = _run_and_explain(words)
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # a reader, such as `head`, may have had enough
            complain(file_error("write the output", error))
            return code or 1
    return code


def _run_and_explain(words: list[str]) -> int:
    try:
        return _run(words)
    except UsageError as error:
        complain(error)
        # Exit code 2, argparse's own, would tell a tray that the torch was lost. The daemon has only 1.
        group = next((word for word in words if word in DEFAULTS), None)
        return 1 if group == "bridge" else USAGE_ERROR
    except DatabaseUnavailable as error:
        complain(_for_a_sandbox(error))
    except BachError as error:
        complain(error)
    except KeyboardInterrupt:
        complain(BachError("Interrupted."))
    except BrokenPipeError:
        return 0
    except OSError as error:
        complain(file_error(f"use {error.filename}" if error.filename else "go on", error))
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        complain(BachError(f"bach failed: {error!r}.", "Run it with PYTHONDEVMODE=1 for a traceback, and report that."))
    return 1


def _for_a_sandbox(error: DatabaseUnavailable) -> BachError:
    """Another home, which is the usual remedy, would hide an agent from the others."""
    from runtime.agents.clients.catalog import CLIENT_VARIABLES, SANDBOX_VARIABLES

    if not error.is_forbidden or not any(map(os.environ.get, CLIENT_VARIABLES + SANDBOX_VARIABLES)):
        return error
    return BachError(
        f"This shell may not write to bach's home, probably because of its sandbox. {error.cause}",
        "Use bach's MCP tools (lock, write, send, inbox) and your edit tools. If they are missing, ask your user "
        "to run: bach agents install",
    )


def _run(words: list[str]) -> int:
    end = words.index("--") if "--" in words else len(words)
    head, partner = _without_partner(words[:end])
    name, rest = _find(head)
    command = COMMANDS[name]
    module, _, function = command.function.partition(":")
    run = getattr(importlib.import_module(module, __package__), function)
    return int(run(Call(name, command, rest, words[end + 1 :], partner)))


def _without_partner(words: list[str]) -> tuple[list[str], str | None]:
    """`--partner` may stand anywhere, and the last one counts."""
    rest, partner = [], None
    remaining = iter(words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        if flag != "--partner":
            rest.append(word)
            continue
        partner = value if equals else next(remaining, "")
        if not partner or partner.startswith("--"):
            raise UsageError("--partner needs a name.", "For example: --partner=claude")
    return rest, partner


def _find(words: list[str]) -> tuple[str, list[str]]:
    """The command's name, and the words that are left for it."""
    if not words or words[0] in ("-h", "help"):
        return "--help", words[1:]
    if next((word for word in words if word != "--json"), "").startswith("-"):
        for flag in ("--startup", "--shutdown", "--version", "--help"):
            if flag in words:
                return flag, [word for word in words if word != flag]
    flags = []
    if "--json" in words[:2]:  # it may stand before the name, or between its two words
        flags = ["--json"]
        words = [word for word in words[:2] if word != "--json"] + words[2:]
    group, *rest = words or [""]
    if rest and f"{group} {rest[0]}" in COMMANDS:
        return f"{group} {rest[0]}", flags + rest[1:]
    if group in COMMANDS:
        return group, flags + rest
    if group in DEFAULTS and rest[:1] in (["--help"], ["-h"], ["help"]):
        return "--help", [group]
    if group == "bridge" and not rest:
        return "--help", [group]
    if group in DEFAULTS and (not rest or rest[0].startswith("-")):
        return DEFAULTS[group], flags + rest
    raise _no_such_command(f"{group} {rest[0]}" if group in DEFAULTS else group)


def _no_such_command(typed: str) -> UsageError:
    import difflib

    typed = without_urls(typed)
    remedy = "See: bach --help"
    if close := difflib.get_close_matches(typed, COMMANDS, n=1):
        remedy = f"Did you mean bach {close[0]}? {remedy}"
    return UsageError(f"bach has no command {typed}.", remedy)
