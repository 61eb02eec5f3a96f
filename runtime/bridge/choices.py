"""What the person has chosen in a chat, and what must hold on whichever PC has the torch: `/away`, and `/project`.

Each choice is a mark in the cursors. Of two marks the higher counts, so a mark has the number of changes above its
value.
"""

import zlib

from runtime.bridge.cursors import Cursors
from runtime.bridge.memory import BridgeMemory
from runtime.eventlog.database import Database

_OWNER = "bach"
"""In the cursors, it stands where a connector's name does."""
_VALUES = 2**32


class Choices:
    """This PC's copy of the choices."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = BridgeMemory(database)

    @property
    def is_away(self) -> bool:
        return self._value("away") == 1

    @property
    def text(self) -> str:
        """As a copy for `Cursors.merged`."""
        return self._memory.recall("choices") or ""

    def set_away(self, is_away: bool) -> None:
        self._set("away", int(is_away))

    def is_chosen(self, address: str, project: str) -> bool:
        return self._value(f"project {_checksum(address)}") == _checksum(project)

    def choose(self, address: str, project: str) -> None:
        self._set(f"project {_checksum(address)}", _checksum(project))

    def adopt(self, cursors: Cursors) -> None:
        """Takes the choices that are newer in the cursors."""
        with self._database:
            self._keep(cursors.marks_of(_OWNER))

    def added_to(self, cursors: Cursors) -> Cursors:
        return cursors.advanced(_OWNER, self._marks())

    def _marks(self) -> dict[str, int]:
        return Cursors.merged([self.text]).marks_of(_OWNER)

    def _value(self, name: str) -> int:
        return self._marks().get(name, 0) % _VALUES

    def _set(self, name: str, value: int) -> None:
        with self._database:
            changes = self._marks().get(name, 0) // _VALUES + 1
            self._keep({name: changes * _VALUES + value})

    def _keep(self, marks: dict[str, int]) -> None:
        self._memory.keep("choices", self.added_to(Cursors()).advanced(_OWNER, marks).text)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
