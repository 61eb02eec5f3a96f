"""A file of the user's project that bach adds to, and can later put back as it found it."""

import codecs
import json
import os
from contextlib import suppress
from typing import Any

from runtime.config.settings import Settings, make_private_folder
from runtime.system import git, git_exclude
from runtime.system.atomic_files import put, remove
from runtime.system.errors import BachError, explaining
from runtime.system.paths import real_path
from statemachines.core import digest

SIZE_LIMIT = 4 * 2**20


class ProjectFile:
    """A text file that may not exist yet. `text` is what it held when it was opened, with plain line ends.

    Before the first change, a record in bach's home keeps its content, and which of its folders were missing.
    """

    def __init__(self, settings: Settings, project: str, name: str) -> None:
        self.name = name
        self.path = real_path(os.path.join(project, name))
        self._record_path = settings.data("agents", "originals", digest(ascii(self.path)))
        self._exists = False
        self._raw = b""
        with explaining(f"read {self.name}"), suppress(FileNotFoundError), open(self.path, "rb") as file:
            self._raw = file.read(SIZE_LIMIT + 1)
            self._exists = True
        if len(self._raw) > SIZE_LIMIT:
            raise self.unusable("is larger than 4 MiB")
        try:
            self.text = _plain(self._raw.decode())
        except UnicodeDecodeError:
            raise self.unusable("is not UTF-8 text") from None

    @property
    def is_shared(self) -> bool:
        """Whether others may get the file through git."""
        return self._exists and git.is_tracked(self.path) is not False

    @property
    def original_text(self) -> str:
        """What the file held before bach first changed it."""
        return _plain(self._read_record().get("text", ""))

    def unusable(self, words: str) -> BachError:
        return BachError(f"{self.name} {words}, so it was left alone.", "Mend it, and run this again.")

    def write(self, text: str, *, hide_from_git: bool, is_upgrade: bool = False) -> None:
        """Keeps the file's own line ends and byte-order mark. Only a file that bach creates is ever hidden.

        `is_upgrade` says that it has bach's entries already, so that it is not the user's original.
        """
        if b"\r\n" in self._raw:
            text = text.replace("\n", "\r\n")
        content = text.encode(errors="backslashreplace")
        if self._raw.startswith(codecs.BOM_UTF8):
            content = codecs.BOM_UTF8 + content
        with explaining(f"write {self.name}"):
            # A file with no word of bach has been replaced by the user, and is the original now.
            if not is_upgrade and (not self._read_record() or "bach" not in self.text):
                self._write_record()
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self._replace_content(content)
        if hide_from_git and not self._exists:
            git_exclude.hide(self.path)

    def restore_original(self) -> None:
        """Puts back the bytes that bach first found, or removes the file and the folders that were made for it."""
        record = self._read_record()
        with explaining(f"write {self.name}"):
            if record.get("is_new", True):
                remove(self.path)
                git_exclude.unhide(self.path)
                for folder in record.get("folders", ()):
                    with suppress(OSError):
                        os.rmdir(folder)
            else:
                self._replace_content(record["text"].encode())
        self.forget_original()

    def forget_original(self) -> None:
        """Leaves the file to the user as it is now."""
        git_exclude.unhide(self.path)
        remove(self._record_path)

    def _read_record(self) -> dict[str, Any]:
        with suppress(OSError, ValueError), open(self._record_path, "rb") as file:
            return dict(json.load(file))
        return {}

    def _write_record(self) -> None:
        missing_folders = []
        folder = os.path.dirname(self.path)
        while not os.path.exists(folder):
            missing_folders.append(folder)
            folder = os.path.dirname(folder)
        record = {"text": self._raw.decode(), "folders": missing_folders, "is_new": not self._exists}
        make_private_folder(os.path.dirname(self._record_path))
        put(self._record_path, json.dumps(record).encode(), like=0o600)

    def _replace_content(self, content: bytes) -> None:
        if self._exists and not os.access(self.path, os.W_OK):
            raise self.unusable("is read-only")
        put(self.path, content, like=self.path if self._exists else None, durable=True)


def _plain(text: str) -> str:
    """Without a byte-order mark, and with Unix line ends."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
