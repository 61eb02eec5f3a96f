"""Reads rows straight from the pages of a damaged SQLite file, as https://sqlite.org/fileformat2.html lays them out.

SQLite itself stops at the first bad page, and cannot reach the good pages below one. Its recovery extension can, but
is not part of Python's `sqlite3`.
"""

import math
import os
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from runtime.eventlog.repair import header
from runtime.eventlog.repair.wal import committed_frames

LOWEST_ID, HIGHEST_ID = -(2**63), 2**63 - 1

_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_ENCODINGS = {2: "utf-16-le", 3: "utf-16-be"}
_UNREADABLE = (ValueError, IndexError, struct.error)

Value = int | float | str | bytes | None


class Row(NamedTuple):
    """A record as it is stored."""

    id: int | None
    """None in a table WITHOUT ROWID."""
    values: list[Value]


class Gap(NamedTuple):
    """A part of a table that cannot be read, and the ids that it may have held."""

    first: int = LOWEST_ID
    last: int = HIGHEST_ID


class Pages:
    """The pages of a database, as its last commit left them. Remembers which of them a walk has reached."""

    def __init__(self, file: BinaryIO, wal: BinaryIO, page_size: int) -> None:
        self._file = file
        self._wal = wal
        self._size = page_size
        self._in_wal, count = committed_frames(wal, page_size)
        on_disk = math.ceil(file.seek(0, os.SEEK_END) / page_size)
        self._count = count or on_disk
        self._reached: set[int] = set()
        found = self._page(1)[: header.HEADER_SIZE]
        self.header = found if header.page_size_in(found) else bytes(header.HEADER_SIZE)
        """All zeros if it is damaged."""
        self._usable = page_size - int.from_bytes(self.header[header.RESERVED_BYTES])
        self._encoding = _ENCODINGS.get(int.from_bytes(self.header[header.TEXT_ENCODING]), "utf-8")
        self._free = self._free_pages(int.from_bytes(found[header.FIRST_FREE_PAGE]))

    def walk(self, root: int) -> Iterator[Row | Gap]:
        """The rows of one table, and what is missing among them."""
        due = [(root, Gap())]
        while due:
            number, ids = due.pop()
            try:
                if number in self._reached:
                    raise ValueError("two parents")
                children = self._children(number, ids)
            except _UNREADABLE:
                yield ids
                continue
            self._reached.add(number)
            due += reversed(children)
            yield from self._rows_on(number, ids)

    def unreached(self) -> Iterator[Row]:
        """The rows on pages that are in use though no walk has led to them, because a page above them is damaged."""
        for number in range(1, self._count + 1):
            if number not in self._reached and number not in self._free and not self._is_pointer_map(number):
                yield from (row for row in self._rows_on(number, Gap()) if isinstance(row, Row))

    def _is_pointer_map(self, number: int) -> bool:
        """Such a page can begin like a branch. The first is page 2, and each maps those that follow it."""
        return any(self.header[header.AUTO_VACUUM]) and (number - 2) % (self._usable // 5 + 1) == 0

    def _page(self, number: int) -> bytes:
        """Short or empty where the file has been cut off."""
        if not 1 <= number <= self._count:
            return b""
        if number in self._in_wal:
            self._wal.seek(self._in_wal[number])
            return self._wal.read(self._size)
        self._file.seek((number - 1) * self._size)
        return self._file.read(self._size)

    def _free_pages(self, trunk: int) -> set[int]:
        """The pages on the free list. They may still hold rows that were deleted."""
        free: set[int] = set()
        while trunk not in free:
            page = self._page(trunk)  # the next such page, a count, and that many free pages
            count = _number(page, 4)
            if 8 + 4 * count > len(page):
                break
            free.add(trunk)
            free.update(_number(page, 8 + 4 * index) for index in range(count))
            trunk = _number(page, 0)
        return free

    def _layout(self, number: int) -> tuple[bytes, int, tuple[int, ...], int]:
        """The page, its kind, where its cells begin, and its rightmost child if it is a branch."""
        page = self._page(number)
        start = header.HEADER_SIZE if number == 1 else 0
        kind, _, count = struct.unpack_from(">BHH", page, start)
        if kind in (_TABLE_LEAF, _INDEX_LEAF):
            return page, kind, struct.unpack_from(f">{count}H", page, start + 8), 0
        if kind in (_TABLE_BRANCH, _INDEX_BRANCH):
            return page, kind, struct.unpack_from(f">{count}H", page, start + 12), _number(page, start + 8)
        raise ValueError("no page of a tree")

    def _children(self, number: int, ids: Gap) -> list[tuple[int, Gap]]:
        """The pages below this one, each with the range of ids that it may hold."""
        page, kind, cells, rightmost = self._layout(number)
        if kind in (_TABLE_LEAF, _INDEX_LEAF):
            return []
        if kind == _INDEX_BRANCH:
            return [(_number(page, cell), ids) for cell in cells] + [(rightmost, ids)]
        children, first = [], ids.first
        for cell in cells:
            last, _ = _varint(page, cell + 4)
            if not first <= last <= ids.last:
                raise ValueError("keys out of order")
            children.append((_number(page, cell), Gap(first, last)))
            first = last + 1
        return [*children, (rightmost, Gap(first, ids.last))]

    def _rows_on(self, number: int, ids: Gap) -> Iterator[Row | Gap]:
        try:
            page, kind, cells, _ = self._layout(number)
        except _UNREADABLE:
            return
        if kind == _TABLE_BRANCH:
            return
        for cell in cells:
            try:
                row = self._row(page, kind, cell)
            except _UNREADABLE:
                yield ids
            else:
                yield row if row.id is None or ids.first <= row.id <= ids.last else ids

    def _row(self, page: bytes, kind: int, cell: int) -> Row:
        """The formulas for how much of a record stays on its page are those of the file format."""
        size, at = _varint(page, cell + 4 if kind == _INDEX_BRANCH else cell)
        row_id, most = None, (self._usable - 12) * 64 // 255 - 23
        if kind == _TABLE_LEAF:
            row_id, at = _varint(page, at)
            most = self._usable - 35
        if not 0 < size <= self._count * self._size:
            raise ValueError("impossible size")
        payload = page[at : at + size] if size <= most else self._overflowing(page, at, size, most)
        return Row(row_id, _values(payload, self._encoding))

    def _overflowing(self, page: bytes, at: int, size: int, most: int) -> bytes:
        """A record that begins in its cell and goes on in a chain of pages."""
        least = (self._usable - 12) * 32 // 255 - 23
        local = least + (size - least) % (self._usable - 4)
        if local > most:
            local = least
        parts, following = [page[at : at + local]], _number(page, at + local)
        for _ in range(local, size, self._usable - 4):
            if not (page := self._page(following)):
                raise ValueError("the chain ends early")
            parts.append(page[4 : self._usable])
            following = _number(page, 0)
        if following:
            raise ValueError("the chain does not end")
        return b"".join(parts)[:size]


def _number(data: bytes, at: int) -> int:
    """The four-byte number at this offset."""
    return int.from_bytes(data[at : at + 4])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    value = value << 8 | data[at + 8]
    return value - 2**64 if value > HIGHEST_ID else value, at + 9


def _values(record: bytes, encoding: str) -> list[Value]:
    """Decodes a record: a list of type codes, and then the values."""
    types_end, type_at = _varint(record, 0)
    values: list[Value] = []
    at = types_end
    while type_at < types_end:
        serial, type_at = _varint(record, type_at)
        if serial >= 12:
            size = (serial - 12) // 2
            raw = record[at : at + size]
            values.append(raw.decode(encoding, errors="replace") if serial % 2 else raw)
        elif serial in _INTEGER_SIZES:
            size = _INTEGER_SIZES[serial]
            values.append(int.from_bytes(record[at : at + size], signed=True))
        elif serial in _CONSTANTS:
            size = 0
            values.append(_CONSTANTS[serial])
        elif serial == 7:
            size = 8
            values += struct.unpack_from(">d", record, at)
        else:
            raise ValueError("no such type")
        at += size
    if at != len(record) or not values:
        raise ValueError("the values do not fill the record")
    return values
