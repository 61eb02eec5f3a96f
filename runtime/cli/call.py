"""One command line: parsing it, and printing the answer as text or as JSON."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache, partial
from typing import Any, NoReturn

from runtime.cli.commands import Command
from runtime.config.settings import parse_seconds
from runtime.system.errors import BachError, UsageError
from runtime.system.text import printable, without_urls

_LITERAL = "\0"
"""Marks the words after `--` for argparse. No real argument can hold it."""
_FORMATTER = partial(argparse.HelpFormatter, width=100)  # asking for the terminal's width imports shutil


def say(*lines: str) -> None:
    """Prints lines so that no text in them can control the terminal."""
    for line in lines:
        print(printable(line))


def tell(words: str) -> None:
    """Talks to the person beside the command's answer."""
    print(printable(words), file=sys.stderr, flush=True)


@cache  # a command that watches would repeat itself
def warn(text: str) -> None:
    print(f"Warning: {printable(text)}", file=sys.stderr)


def complain(error: BachError) -> None:
    print(error, file=sys.stderr)


def seconds(word: str) -> float:
    """An argument type."""
    if (value := parse_seconds(word)) is None:
        raise argparse.ArgumentTypeError(f"{word} is not a number of seconds")
    return value


def number(word: str) -> int:
    """An argument type: a count, or an id such as `#12`."""
    digits = word.removeprefix(_LITERAL).removeprefix("#")
    if not (digits.isascii() and digits.isdecimal()) or len(digits) > 18:
        raise argparse.ArgumentTypeError(f"{digits!r} is not a whole number of at most 18 digits")
    return int(digits)


def output_path(word: str) -> str:
    """An argument type. An unset shell variable must not come to mean the current folder."""
    if not word:
        raise argparse.ArgumentTypeError("the path is empty")
    return word


def read_input(limit: int) -> bytes:
    """Standard input, up to one byte past the limit."""
    if sys.stdin is None:
        raise BachError("There is no standard input.", "Pipe the content in.")
    if sys.stdin.isatty() and sys.stderr.isatty():
        print(f"Type the text, and end with {'Ctrl-Z, Enter' if os.name == 'nt' else 'Ctrl-D'}.", file=sys.stderr)
    chunks, size = [], 0
    while size <= limit and (chunk := sys.stdin.buffer.read1(2**20)):  # type: ignore[union-attr]
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


class Call(argparse.ArgumentParser):
    """One run of a command. The command adds its arguments, calls `parse`, does its work and calls `report`."""

    def __init__(self, name: str, command: Command, words: list[str], literal: list[str], partner: str | None) -> None:
        self._takes_operands = False
        super().__init__(
            prog=f"bach {name}", description=command.summary, allow_abbrev=False, formatter_class=_FORMATTER
        )
        self.words = words
        """What follows the command's name, up to `--`."""
        self.literal = literal
        """What follows `--`."""
        self.partner_flag = partner
        self.as_json = False
        self.add_argument("--json", action="store_true", help="answer in JSON")
        if command.takes_partner:  # only for the help: dispatch has already taken it out of the words
            self.add_argument("--partner", metavar="NAME", help="whom it speaks for")

    @property
    def partner(self) -> str | None:
        """Whom the command speaks for, if the flag or the environment says so."""
        return self.partner_flag or os.environ.get("BACH_PARTNER") or None

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        action = super().add_argument(*names, **options)
        if not action.option_strings:
            self._takes_operands = True
        return action

    def error(self, message: str) -> NoReturn:
        """Raises, where argparse would exit 2. To the tray that code means "torch lost"."""
        remedy = f"See: {self.prog} --help."
        is_miscounted = "required" in message or "unrecognized" in message
        if is_miscounted and self._takes_operands and any(word.startswith("-") for word in self.words):
            remedy += " Put -- before a name or text that starts with a dash."
        message = without_urls(message.replace(_LITERAL, ""))
        raise UsageError(f"{self.prog}: {message}.", remedy)

    def add_timeout(self, default: str = "the setting lock_wait_seconds, 60") -> None:
        self.add_argument("--timeout", type=seconds, metavar="S", help=f"how long to wait (default: {default})")

    def add_dry_run(self) -> None:
        self.add_argument("-n", "--dry-run", action="store_true", help="change nothing, and say what would happen")

    def parse(self) -> argparse.Namespace:
        arguments = self.parse_intermixed_args([*self.words, *(_LITERAL + word for word in self.literal)])
        self.as_json = arguments.json
        return argparse.Namespace(**{name: _unmarked(value) for name, value in vars(arguments).items()})

    def report(self, data: object, lines: Iterable[str]) -> int:
        """Prints `data` if JSON was asked for, and `lines` otherwise. Returns the exit code for success."""
        if self.as_json:
            print(json.dumps(data, default=asdict))
        else:
            say(*lines)
        return 0

    def report_patch(self, data: Mapping[str, object], key: str, patch: bytes) -> int:
        """As `report`, with the patch under `key`. A pipe gets it byte for byte, so that a program can apply it."""
        if not self.as_json and not sys.stdout.isatty():
            sys.stdout.buffer.write(patch)
            return 0
        text = patch.decode(errors="replace")
        return self.report({**data, key: text}, [line.removesuffix("\r") for line in text.split("\n")[:-1]])


def _unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unmarked(item) for item in value]
    return value.removeprefix(_LITERAL) if isinstance(value, str) else value
