"""Changes a section or some keys of config.toml, and leaves the rest as it was written."""

import os
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from runtime.config.settings import Settings, config_text, make_private_folder, plain_key
from runtime.system.atomic_files import put
from runtime.system.errors import explaining
from runtime.system.paths import real_path


def save_section(settings: Settings, name: str, values: Mapping[str, object] | None) -> None:
    """Writes a connector's section, or with None removes it."""
    document = _read(settings)
    title = _spelling(document, "connectors")
    appended = {}
    connectors: Any = document.get(title, {})
    if values is None:
        connectors.pop(_spelling(connectors, name), None)
    elif _spelling(connectors, name) in connectors:
        _update(connectors[_spelling(connectors, name)], values)
    elif isinstance(connectors, InlineTable):
        connectors[name] = dict(values)
    else:
        appended = {title: {name: dict(values)}}
    _write(settings, document, appended)


def save_top_section(settings: Settings, title: str, values: Mapping[str, object]) -> None:
    """Writes a section such as `[responder]`."""
    document = _read(settings)
    if _spelling(document, title) in document:
        _update(document[_spelling(document, title)], values)
        _write(settings, document, {})
    else:
        _write(settings, document, {title: dict(values)})


def save_keys(settings: Settings, values: Mapping[str, object]) -> None:
    """Sets keys that stand above the first section."""
    document = _read(settings)
    for key, value in values.items():
        document[_spelling(document, key)] = value
    _write(settings, document, {})


def _read(settings: Settings) -> tomlkit.TOMLDocument:
    return tomlkit.parse(config_text(settings.config) if os.path.exists(settings.config) else "")


def _update(section: Any, values: Mapping[str, object]) -> None:
    for key in [key for key in section if plain_key(key) not in values]:
        del section[key]
    for key, value in values.items():
        if section.get(_spelling(section, key)) != value:
            section[_spelling(section, key)] = value


def _write(settings: Settings, document: tomlkit.TOMLDocument, appended: Mapping[str, object]) -> None:
    """The file becomes the user's alone, since it may hold a token.

    A new section is added as text: tomlkit would put its heading after a dotted key, above lines that are not its own.
    """
    path = real_path(settings.config)
    text = "\n".join(filter(None, [tomlkit.dumps(document), tomlkit.dumps(appended)]))
    with explaining(f"write {path}"):
        make_private_folder(os.path.dirname(path))
        put(path, text.encode(), like=0o600, durable=True)


def _spelling(table: Mapping[str, object], key: str) -> str:
    """The key as the user has written it in this table."""
    return next((written for written in table if plain_key(written) == key), key)
