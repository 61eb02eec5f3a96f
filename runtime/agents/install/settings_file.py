"""A client's settings file in a project: read strictly, changed in place, and given back as it was found."""

import codecs
import json
import os
import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from runtime.config.settings import Settings, make_private_folder
from runtime.system import git
from runtime.system.atomic_files import put, remove
from runtime.system.errors import BachError, explaining
from runtime.system.paths import real_path, shown
from statemachines.core import digest

SIZE_LIMIT = 4 * 2**20
_OUR_TABLE = re.compile(r"""(?m)^\n?[ \t]*\[mcp_servers\.["']?bach["']?[].].*(?:\n(?!\s*\[).*)*\n?""")


class ProjectFile:
    """Remembers in bach's home what was there before the first change, and which folders were not."""

    def __init__(self, settings: Settings, project: str, name: str) -> None:
        self.name = name
        self.path = real_path(os.path.join(project, name))
        self._record = settings.data("agents", "originals", digest(ascii(self.path)))
        self.raw: bytes | None = None
        with explaining(f"read {shown(self.path)}"), suppress(FileNotFoundError), open(self.path, "rb") as file:
            self.raw = file.read(SIZE_LIMIT + 1)
        if len(self.raw or b"") > SIZE_LIMIT:
            raise self.unusable("is larger than 4 MiB")
        try:
            self.text = _decoded(self.raw)
        except UnicodeDecodeError:
            raise self.unusable("is not UTF-8 text") from None

    @property
    def is_shared(self) -> bool:
        return self.raw is not None and git.is_tracked(self.path) is not False

    @property
    def first_found(self) -> dict[str, Any]:
        with suppress(OSError, ValueError), open(self._record, "rb") as file:
            return dict(json.load(file))
        return {}

    def unusable(self, words: str) -> BachError:
        return BachError(f"{shown(self.path)} {words}, so it was left alone.", "Mend it, and run this again.")

    def write(self, text: str, is_private: bool) -> None:
        """With the file's own line ends and byte-order mark."""
        raw = self.raw or b""
        content = text.replace("\n", "\r\n" if b"\r\n" in raw else "\n").encode(errors="backslashreplace")
        with explaining(f"write {shown(self.path)}"):
            folder, new_folders = os.path.dirname(self.path), []
            while not os.path.exists(folder):
                new_folders.append(folder)
                folder = os.path.dirname(folder)
            if not self.first_found or "bach" not in self.text:
                make_private_folder(os.path.dirname(self._record))
                record = {"text": self.raw and self.raw.decode(), "folders": new_folders, "is_new": self.raw is None}
                put(self._record, json.dumps(record | {"text": record["text"] or ""}).encode(), like=0o600)
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self._put(codecs.BOM_UTF8 * raw.startswith(codecs.BOM_UTF8) + content)
        if self.raw is None and is_private:
            git.hide(self.path)

    def give_back(self) -> None:
        """Puts back what was first found."""
        first = self.first_found
        with explaining(f"write {shown(self.path)}"):
            if first.get("is_new", True):
                remove(self.path)
                git.unhide(self.path)
                for folder in first.get("folders", ()):
                    with suppress(OSError):
                        os.rmdir(folder)
            else:
                self._put(first["text"].encode())
        self.forget()

    def forget(self) -> None:
        git.unhide(self.path)
        remove(self._record)

    def _put(self, content: bytes) -> None:
        if self.raw is not None and not os.access(self.path, os.W_OK):
            raise self.unusable("is read-only")
        put(self.path, content, like=None if self.raw is None else self.path, durable=True)


class SettingsFile(ProjectFile):
    def __init__(self, settings: Settings, project: str, name: str) -> None:
        super().__init__(settings, project, name)
        self.document = self.parsed(self.text)

    def parsed(self, text: str) -> Any:
        try:
            if self.name.endswith(".toml"):
                return tomllib.loads(text)
            document = json.loads(text, object_pairs_hook=_without_twins) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            comments = "; bach cannot keep comments" * bool(re.search(r"(?m)(^|\s)(//|/\*)", text))
            raise self.unusable(f"cannot be parsed ({error}{comments})") from None
        if not isinstance(document, dict):
            raise self.unusable("holds no JSON object")
        return document

    @property
    def is_changed(self) -> bool:
        return bool(self.document != self.parsed(self.text))

    @property
    def original(self) -> Any:
        return self.parsed(_decoded(self.first_found.get("text", "").encode()))

    def table(self, key: str, create: bool = False) -> Any:
        if create and key not in self.document:
            self.document[key] = {}
        if not isinstance(table := self.document.get(key, {}), dict):
            raise self.unusable(f"has a {key} of the wrong kind")
        return table

    @property
    def is_as_found(self) -> bool:
        """Comments count."""
        if self.name.endswith(".toml"):
            return self.rendered().split() == _decoded(self.first_found.get("text", "").encode()).split()
        return bool(self.document == self.original)

    def rendered(self) -> str:
        if not self.name.endswith(".toml"):
            indent = re.search(r'\n([ \t]+)"', self.text)
            return json.dumps(self.document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        # As text, because tomlkit moves keys and drops comments when it adds or removes a table.
        text = _OUR_TABLE.sub(lambda table: "".join(re.findall(r"(?m)^[ \t]*#.*\n?", table[0])), self.text)
        if entry := self.table("mcp_servers").get("bach"):
            text += "\n" * bool(text) + tomlkit.dumps({"mcp_servers": {"bach": entry}})
        with suppress(ValueError):
            if {"mcp_servers": {}} | tomllib.loads(text) == {"mcp_servers": {}} | self.document:
                return text
        raise self.unusable("does not give each server a [mcp_servers.NAME] table")

    def save(self) -> None:
        self.write(self.rendered(), is_private=True)


def _decoded(raw: bytes | None) -> str:
    return (raw or b"").decode("utf-8-sig").replace("\r\n", "\n")


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice")
    return table
