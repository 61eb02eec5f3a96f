"""Tells the presence and handshake files that bach has written from those of BACH, of models and of people."""

import zlib

from runtime.locks.document import Document
from runtime.system.clock import parse_time

WRITTEN_BY = "written_by"
"""A key that presence files have from release 0.2 on."""

_PRESENCE_KEYS = ("agent", "status", "started", "heartbeat", "working_on", "current_file", "lock_status")
_HANDSHAKE_KEYS = ("from", "to", "time", "protocol")


def signature(agent: str, heartbeat: str) -> str:
    """The value of `written_by`. A model that takes bach's file for a sample copies the key, but not a fitting sum."""
    return f"bach {zlib.crc32(f'{agent} {heartbeat}'.encode()):08x}"


def is_signed(presence: Document) -> bool:
    """Whether a bach of release 0.2 or later wrote it."""
    return presence.text(WRITTEN_BY) == signature(presence.text("agent"), presence.text("heartbeat"))


def is_bachs_presence(presence: Document) -> bool:
    """Of any release."""
    if presence.text(WRITTEN_BY):
        return is_signed(presence)
    return all(map(presence.text, _PRESENCE_KEYS)) and _is_stamped_twice(presence, "heartbeat")


def is_bachs_handshake(handshake: Document) -> bool:
    return all(map(handshake.text, _HANDSHAKE_KEYS)) and _is_stamped_twice(handshake, "time")


def _is_stamped_twice(document: Document, key: str) -> bool:
    """Only bach states a time both locally and in UTC. Whoever edits it by hand makes the two disagree."""
    local, utc = parse_time(document.text(key)), parse_time(document.text(f"{key}_utc") or None)
    return local is not None and utc is not None and round(local - utc, 3) % 900 == 0
