"""The code that `bach pc invite` prints and `bach pc join` reads: the settings that all of a user's PCs share."""

import base64
import binascii
import json
import re
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from runtime.system.errors import BachError

CODE_LIMIT = 2**16
SHARED_KEYS = ("torch", "shared_secret", "heartbeat_seconds", "torch_expiry_seconds", "tray_stands_by")
_PREFIX = "bach1."
_CODE = re.compile(rf"{re.escape(_PREFIX)}([\w\s-]+)\.", re.ASCII)


class Invitation(NamedTuple):
    """What one PC passes to the next."""

    pc: str
    """The inviting one."""
    keys: Mapping[str, Any]
    """Those of `SHARED_KEYS`."""
    connectors: Mapping[str, Mapping[str, Any]]
    steering: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"Invitation(pc={self.pc!r}, ...)"  # the rest holds the secret and tokens

    def as_code(self) -> str:
        """One word. zlib's checksum shows a slip in copying it, and the last dot that its end is there."""
        packed = zlib.compress(json.dumps(self._asdict()).encode())
        return f"{_PREFIX}{base64.urlsafe_b64encode(packed).decode().rstrip('=')}."


def is_code(text: str) -> bool:
    return _PREFIX in text


def read_code(text: str) -> Invitation:
    """The code may be broken into lines, and stand among other text. No error repeats any of it."""
    if not is_code(text):
        raise BachError("That is no invitation.", "Run `bach pc invite` on your first PC, and pass what it prints.")
    try:
        found = _CODE.search(text)
        packed = base64.urlsafe_b64decode("".join(found[1].split()) + "==") if found else b""
        reader = zlib.decompressobj()
        fields = json.loads(reader.decompress(packed, CODE_LIMIT))
        if reader.eof:
            keys = {key: fields["keys"][key] for key in SHARED_KEYS}
            return Invitation(str(fields["pc"]), keys, dict(fields["connectors"]), dict(fields["steering"]))
    except (binascii.Error, zlib.error, ValueError, LookupError, TypeError):
        pass
    raise BachError("The invitation is cut short or mistyped.", "Copy all of it, from bach1 to the dot at its end.")
