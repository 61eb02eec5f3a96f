"""The first 100 bytes of a SQLite file, as https://sqlite.org/fileformat2.html#the_database_header lays them out."""

HEADER_SIZE = 100
DEFAULT_PAGE_SIZE = 4096

# Where each field is. Numbers are big-endian.
MAGIC = slice(0, 16)
PAGE_SIZE = slice(16, 18)
JOURNAL_MODE = slice(18, 20)
RESERVED_BYTES = slice(20, 21)
PAYLOAD_FRACTIONS = slice(21, 24)
PAGE_COUNT = slice(28, 32)
FIRST_FREE_PAGE = slice(32, 36)
AUTO_VACUUM = slice(52, 56)
"""Zero unless the file can shrink, for which it has pages that map each page to its parent."""
TEXT_ENCODING = slice(56, 60)
USER_VERSION = slice(60, 64)
APPLICATION_ID = slice(68, 72)

_SQLITE = b"SQLite format 3\0"
_ROLLBACK_JOURNAL = b"\1\1"
_WAL = b"\2\2"
_FRACTIONS = b"\x40\x20\x20"


def page_size_in(header: bytes) -> int | None:
    """None if this is not the header of a database that SQLite would write to."""
    is_sound = (
        header[MAGIC] == _SQLITE
        and header[JOURNAL_MODE] in (_ROLLBACK_JOURNAL, _WAL)
        and header[PAYLOAD_FRACTIONS] == _FRACTIONS
    )
    return _page_size(header[PAGE_SIZE]) if is_sound else None


def stand_in_for(damaged: bytes, is_wal: bool) -> bytes:
    """A header that lets SQLite lock the file. It claims too many pages, so to all others the file stays damaged."""
    damaged = damaged.ljust(HEADER_SIZE, b"\0")
    header = bytearray(HEADER_SIZE)
    header[MAGIC] = _SQLITE
    header[PAGE_SIZE] = damaged[PAGE_SIZE] if _page_size(damaged[PAGE_SIZE]) else DEFAULT_PAGE_SIZE.to_bytes(2)
    header[JOURNAL_MODE] = _WAL if is_wal else _ROLLBACK_JOURNAL
    header[PAYLOAD_FRACTIONS] = _FRACTIONS
    header[PAGE_COUNT] = (2**30).to_bytes(4)
    header[FIRST_FREE_PAGE] = damaged[FIRST_FREE_PAGE]  # in case it has survived
    return bytes(header)


def _page_size(field: bytes) -> int | None:
    """A power of two from 512 on. 65536 does not fit the field, and is written as 1."""
    size = int.from_bytes(field)
    if size == 1:
        return 65536
    return size if size >= 512 and size.bit_count() == 1 else None
