"""Addresses of the form `NAME@PC`. No partner's name has an `@`, so they never stand for one."""

import re

from runtime.partners.names import fold


def address_of(name: str, pc: str) -> str:
    return f"{name}@{pc_word(pc)}"


def pc_word(pc: str) -> str:
    """A PC's name as one word of an address."""
    return re.sub(r"[\s:,@]+", "-", pc.strip())


def split_address(address: str) -> tuple[str, str | None]:
    """The name, and the PC if one is given."""
    name, at, pc = address.strip().partition("@")
    return fold(name), pc if at else None


def is_same_pc(one: str, other: str) -> bool:
    return fold(pc_word(one)) == fold(pc_word(other))


def is_short_for(word: str, pc: str) -> bool:
    """`laptop` for `laptop.local`."""
    return is_same_pc(word, pc.partition(".")[0])
