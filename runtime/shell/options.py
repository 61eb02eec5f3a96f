"""Tells a program's options from its operands, by the GNU conventions."""

from collections.abc import Sequence
from typing import NamedTuple

from runtime.shell.findings import UNKNOWN


class Options(NamedTuple):
    """A program's arguments, sorted. Names are asked for as one text, such as "-o --output"."""

    given: list[tuple[str, str]]  # each option's name, and its value or ""
    operands: list[str]
    is_in_doubt: bool  # an unknown word may be any option

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if any(_means(name, each) for each in wanted)]

    def has_only(self, names: str) -> bool:
        """Whether every option is one of these, spelled in full."""
        return not self.is_in_doubt and {name for name, _ in self.given} <= set(names.split())


def _means(given: str, name: str) -> bool:
    """A long option may be cut short."""
    return given == name or (given.startswith("--") and name.startswith(given))


def parse_options(words: Sequence[str], valued: str = "", *, attached: str = "", stops: bool = False) -> Options:
    """Sorts the arguments.

    `valued` names the options that take a value, and `attached` those that take one only in the same word, as sed's
    `-i.bak`. With `stops`, options end at the first operand, as they do for a program that starts another.
    """
    takes_value, takes_rest = valued.split(), attached.split()
    given: list[tuple[str, str]] = []
    operands: list[str] = []
    is_in_doubt = False
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            if not equals and name in takes_value:
                value = next(remaining, "")
            elif not equals and any(_means(name, each) for each in takes_value):
                is_in_doubt = True  # either cut short, or another option
            given.append((name, value))
        elif word.startswith("-") and word != "-":
            for index in range(1, len(word)):
                name = "-" + word[index]
                if name in takes_value:
                    given.append((name, word[index + 1 :] or next(remaining, "")))
                    break
                if name in takes_rest:
                    given.append((name, word[index + 1 :]))
                    break
                given.append((name, ""))
        else:
            is_in_doubt = is_in_doubt or word.startswith(UNKNOWN)
            operands.append(word)
            if stops:
                operands += remaining
    return Options(given, operands, is_in_doubt or any(UNKNOWN in name for name, _ in given))


def may_have(words: Sequence[str], names: str) -> bool:
    """Whether one of the options may be among the words, without knowing which of the others take a value."""
    if parse_options(words).is_in_doubt:
        return True
    return parse_options([word for word in words if word != "--"]).has(names)
