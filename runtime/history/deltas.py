"""Compresses a content, by itself or as a delta: with an earlier content, its base, as the dictionary.

zlib looks back 32 KiB, which spans a small base. Only larger ones need zstandard, which a hook would otherwise load
for nothing. The sizes of pieces and margins are part of the stored format.
"""

import zlib

ZLIB_REACH = 32_000
_ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"
_PIECE_BYTES = 8 * 2**20
_MARGIN_BYTES = 3 * 2**20
"""zstandard's fast search sees only 16 MiB of a dictionary. So a content is packed in pieces, each against the part of
the base at the same place, with this much more on either side."""


class Damaged(Exception):
    """Stored data does not give back the content that it was made from."""


def pack_whole(content: bytes) -> bytes:
    return zlib.compress(content, 1)


def pack_delta(content: bytes, base: bytes) -> bytes:
    if max(len(content), len(base)) <= ZLIB_REACH:
        compressor = zlib.compressobj(zdict=base)
        return compressor.compress(content) + compressor.flush()
    pieces = (content[start : start + _PIECE_BYTES] for start in range(0, len(content), _PIECE_BYTES))
    return b"".join(_pack_piece(piece, _part_of(base, number)) for number, piece in enumerate(pieces))


def unpack(data: bytes, base: bytes | None) -> bytes:
    """Reverses `pack_delta`, or without a base `pack_whole`. Not all damage shows here: check the result's hash."""
    if not isinstance(data, bytes):  # SQLite lets a damaged row hold any type
        raise Damaged
    if base is not None and data.startswith(_ZSTANDARD_MAGIC):
        return _unpack_pieces(data, base)
    try:
        return zlib.decompressobj(zdict=base or b"").decompress(data)
    except zlib.error as error:
        raise Damaged from error


def _part_of(base: bytes, piece_number: int) -> bytes:
    start = piece_number * _PIECE_BYTES
    return base[max(start - _MARGIN_BYTES, 0) : start + _PIECE_BYTES + _MARGIN_BYTES]


def _pack_piece(piece: bytes, base: bytes) -> bytes:
    import zstandard

    # With a level's own window and table, most of a large base would be out of sight.
    window_log = max((len(base) + len(piece)).bit_length(), 16)
    parameters = zstandard.ZstdCompressionParameters.from_level(
        3,
        source_size=len(piece),
        dict_size=len(base),
        window_log=window_log,
        hash_log=window_log - 3,
        strategy=zstandard.STRATEGY_FAST,
    )
    dictionary = zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
    return zstandard.ZstdCompressor(compression_params=parameters, dict_data=dictionary).compress(piece)


def _unpack_pieces(data: bytes, base: bytes) -> bytes:
    import zstandard

    pieces: list[bytes] = []
    while data:
        part = _part_of(base, len(pieces))
        dictionary = zstandard.ZstdCompressionDict(part, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
        decompressor = zstandard.ZstdDecompressor(dict_data=dictionary).decompressobj(write_size=_PIECE_BYTES)
        try:
            pieces.append(decompressor.decompress(data))
        except zstandard.ZstdError as error:
            raise Damaged from error
        data = decompressor.unused_data
    return b"".join(pieces)
