"""Reads the contents of files out of history.db by its stored format alone. It imports nothing of bach."""

import hashlib
import sqlite3
import zlib
from contextlib import closing
from functools import lru_cache

import zstandard

_ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"


def recoverable(database):
    """The pairs of a path and a SHA-256 for which a version of that path unpacks to that content."""
    with closing(sqlite3.connect(database)) as connection:

        @lru_cache(200)
        def content(digest):
            """None if it, or a content that it is a delta on, is gone or damaged."""
            row = connection.execute("SELECT data, base FROM contents WHERE sha256 = ?", (digest,)).fetchone()
            if row is None:
                return None
            data, base_digest = row
            base = content(base_digest) if base_digest else b""
            return None if base is None else _unpacked(data, base)

        found = set()
        for path, digest in connection.execute("SELECT path, sha256 FROM versions WHERE sha256 NOT NULL ORDER BY id"):
            if (unpacked := content(digest)) is not None:
                found.add((path, hashlib.sha256(unpacked).hexdigest()))
        return found


def _unpacked(data, base):
    """For contents below 8 MiB, as those of a soak are. Larger ones are stored in pieces."""
    try:
        if data.startswith(_ZSTANDARD_MAGIC):
            dictionary = zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
            return zstandard.ZstdDecompressor(dict_data=dictionary).decompress(data)
        return zlib.decompressobj(zdict=base).decompress(data)
    except (zlib.error, zstandard.ZstdError):
        return None
