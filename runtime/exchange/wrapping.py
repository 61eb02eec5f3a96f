"""A parcel as bytes: one line of JSON, and then its files."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from runtime.config.settings import Settings, make_private_folder
from runtime.partners.chat_files import forget_old_files, received_folder
from runtime.partners.parcels import Content, Parcel
from runtime.system.atomic_files import put
from runtime.system.errors import explaining

FILES_LIMIT = 40 * 2**20


class File(NamedTuple):
    """A file that has come in a parcel."""

    extension: str
    content: bytes


class Unwrapped(NamedTuple):
    """A parcel that has come from another PC."""

    kind: str
    after: str | None
    content: Content
    files: list[File | None]
    """None for one that its sender could not read, or that did not fit."""


def wrap(parcel: Parcel, content: Content, paths: list[str]) -> bytes:
    files: list[File | None] = []
    room = FILES_LIMIT
    for path in paths:
        file = _read(path, room)
        files.append(file)
        room -= len(file.content) if file else 0
    sizes = [file and (file.extension, len(file.content)) for file in files]
    header = {"kind": parcel.kind, "after": parcel.after, "content": content, "files": sizes}
    return b"".join([json.dumps(header).encode(), b"\n", *(file.content for file in files if file)])


def unwrap(wrapped: bytes) -> Unwrapped:
    start = wrapped.index(b"\n") + 1
    header = json.loads(wrapped[:start])
    files: list[File | None] = []
    for listed in header["files"]:
        extension, size = listed or ("", 0)
        files.append(File(extension, wrapped[start : start + size]) if listed else None)
        start += size
    return Unwrapped(header["kind"], header["after"], header["content"], files)


def store_files(settings: Settings, parcel_id: str, files: list[File | None]) -> list[str]:
    """Returns their paths, of which that of a missing one is empty. To do it again leaves the same files."""
    paths = []
    for number, file in enumerate(files):
        path = ""
        if file:
            extension = file.extension if re.fullmatch(r"\.[a-z0-9]{1,10}", file.extension) else ""
            path = os.path.join(received_folder(settings), f"{parcel_id}-{number}{extension}")
            with explaining(f"write {path}"):
                make_private_folder(os.path.dirname(path))
                put(path, file.content, like=0o600, durable=True)
        paths.append(path)
    if files:
        forget_old_files(settings)
    return paths


def _read(path: str, limit: int) -> File | None:
    with suppress(OSError), open(path, "rb") as file:
        content = file.read(limit + 1)
        if len(content) <= limit:
            return File(os.path.splitext(path)[1], content)
    return None
