"""What connectors share about files: reading one for sending, its size limit, and the time that it may take."""

import mimetypes
from dataclasses import dataclass

from runtime.bridge.connectors.connector import ConnectorError, Upload

MEBIBYTE = 2**20
_SLOWEST_BYTES_PER_SECOND = 64 * 1024


@dataclass(frozen=True)
class FileContent:
    """A file that has been read for sending."""

    name: str
    media_type: str
    data: bytes


def read_upload(upload: Upload, limit: int) -> FileContent:
    """A file that is gone, empty or larger than `limit` bytes is a lasting error."""
    name = upload.name.encode(errors="replace").decode() or "file"
    try:
        with open(upload.path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ConnectorError(f"The file cannot be read: {error.strerror}.", lasting=True) from None
    check_size(len(data), limit)
    if not data:
        raise ConnectorError("The file is empty, and a chat takes no empty file.", lasting=True)
    # Only the ending counts: `guess_type` would read a whole name as an address.
    media_type, packing = mimetypes.guess_type(f"file.{name.rpartition('.')[2]}")
    if not media_type or packing:
        media_type = "application/octet-stream"
    return FileContent(name, media_type, data)


def check_size(size: int | None, limit: int) -> None:
    """Refuses a file for good if it is known to have more than `limit` bytes."""
    if size is not None and size > limit:
        raise ConnectorError(f"The file is larger than {limit / MEBIBYTE:.3g} MiB.", lasting=True)


def transfer_seconds(size: int) -> float:
    """How much longer than an ordinary call one may take that carries so many bytes."""
    return size / _SLOWEST_BYTES_PER_SECOND
