"""A client's settings file, in JSON or TOML: read strictly, and changed with all else in it kept."""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

import tomlkit

from runtime.agents.clients.client import AgentClient, JsonObject
from runtime.agents.install.project_file import ProjectFile
from runtime.config.settings import Settings


class SettingsFile(ProjectFile, ABC):
    """A parsed settings file. Change `document`, then write what `rendered` returns."""

    def __init__(self, settings: Settings, project: str, name: str) -> None:
        super().__init__(settings, project, name)
        self.document = self._parsed(self.text)

    @property
    def is_changed(self) -> bool:
        return self.document != self._parsed(self.text)

    @property
    def original(self) -> JsonObject:
        """The document before bach first changed it."""
        return self._parsed(self.original_text)

    def table(self, key: str, create: bool = False) -> JsonObject:
        """A top-level table of the document. If it is missing and not to be created, an empty one."""
        if create:
            self.document.setdefault(key, {})
        table = self.document.get(key, {})
        if not isinstance(table, dict):
            raise self.unusable(f"has a {key} of the wrong kind")
        return table

    @property
    @abstractmethod
    def is_as_found(self) -> bool:
        """Whether the document is again as bach first found it."""

    @abstractmethod
    def rendered(self) -> str:
        """The document as text."""

    @abstractmethod
    def _load(self, text: str) -> object:
        """Raises ValueError for a text that is not in the format."""

    def _parsed(self, text: str) -> JsonObject:
        try:
            document = self._load(text)
        except (ValueError, RecursionError) as error:
            reason = str(error)
            if re.search(r"(?m)(^|\s)(//|/\*)", text):
                reason += "; bach cannot keep comments"
            raise self.unusable(f"cannot be parsed ({reason})") from None
        if not isinstance(document, dict):
            raise self.unusable("holds no JSON object")
        return document


class JsonSettingsFile(SettingsFile):
    """Settings in JSON. They are written anew, with the indentation that they had."""

    @property
    def is_as_found(self) -> bool:
        return self.document == self.original

    def rendered(self) -> str:
        indent = re.search(r'\n([ \t]+)"', self.text)
        return json.dumps(self.document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"

    def _load(self, text: str) -> object:
        return json.loads(text, object_pairs_hook=_refuse_repeated_keys) if text.strip() else {}


class TomlSettingsFile(SettingsFile):
    """Settings in TOML, of which only bach's own table among the servers can be changed.

    That is done in the text, because tomlkit moves keys and drops comments when it adds or removes a table.
    """

    def __init__(self, settings: Settings, project: str, name: str, servers_key: str) -> None:
        super().__init__(settings, project, name)
        self._servers_key = servers_key

    @property
    def is_as_found(self) -> bool:
        """A changed comment is a change."""
        return self.rendered().split() == self.original_text.split()

    def rendered(self) -> str:
        key = self._servers_key
        our_table = rf"""(?m)^\n?[ \t]*\[{re.escape(key)}\.["']?bach["']?[].].*(?:\n(?!\s*\[).*)*\n?"""
        text = re.sub(our_table, _comment_lines, self.text)
        if entry := self.table(key).get("bach"):
            if text:
                text += "\n"
            text += tomlkit.dumps({key: {"bach": entry}})
        no_servers: JsonObject = {key: {}}  # an empty table is as good as none
        with suppress(ValueError):
            if no_servers | tomllib.loads(text) == no_servers | self.document:
                return text
        raise self.unusable(f"does not give each server a [{key}.NAME] table")

    def _load(self, text: str) -> object:
        return tomllib.loads(text)


def open_settings(settings: Settings, project: str, client: AgentClient, name: str) -> SettingsFile:
    """One of the client's files, which need not exist."""
    if name.endswith(".toml"):
        return TomlSettingsFile(settings, project, name, client.mcp_key)
    return JsonSettingsFile(settings, project, name)


def _comment_lines(table: re.Match[str]) -> str:
    return "".join(re.findall(r"(?m)^[ \t]*#.*\n?", table[0]))


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> JsonObject:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise ValueError("a key stands twice")
    return table
