"""Finds the committed pages in a write-ahead log, as https://sqlite.org/fileformat2.html#walformat lays it out."""

import struct
from typing import BinaryIO

_HEADER_SIZE = 32
_FRAME_HEADER_SIZE = 24


def committed_frames(wal: BinaryIO, page_size: int) -> tuple[dict[int, int], int]:
    """The offset of each page's newest committed copy, and how many pages the last commit left, or 0.

    The log ends at the first frame with another salt or a wrong checksum.
    """
    header = wal.read(_HEADER_SIZE)
    if len(header) < _HEADER_SIZE:
        return {}, 0
    is_big_endian = header[3] % 2 == 1
    salt = header[16:24]
    checksum = struct.unpack_from(">II", header, 24)
    committed: dict[int, int] = {}
    pending: dict[int, int] = {}
    page_count = 0
    frame_size = _FRAME_HEADER_SIZE + page_size
    while len(frame := wal.read(frame_size)) == frame_size:
        page, pages_after_commit, frame_salt = struct.unpack_from(">II8s", frame)
        checksum = _checksum(checksum, frame[:8] + frame[_FRAME_HEADER_SIZE:], is_big_endian)
        if frame_salt != salt or checksum != struct.unpack_from(">II", frame, 16):
            break
        pending[page] = wal.tell() - page_size
        if pages_after_commit:
            committed.update(pending)
            pending.clear()
            page_count = pages_after_commit
    return committed, page_count


def _checksum(before: tuple[int, ...], data: bytes, is_big_endian: bool) -> tuple[int, ...]:
    first, second = before
    for one, other in struct.iter_unpack(">II" if is_big_endian else "<II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second
