"""Changes one connector's section of config.toml, and leaves the rest as it was written."""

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
    """Writes the section, or with None removes it. The file becomes the user's alone, since it may hold a token."""
    path = real_path(settings.config)
    document = tomlkit.parse(config_text(path) if os.path.exists(path) else "")
    title = _spelling(document, "connectors")
    appended = ""
    connectors: Any = document.get(title, {})
    if values is None:
        connectors.pop(_spelling(connectors, name), None)
    elif _spelling(connectors, name) in connectors:
        section = connectors[_spelling(connectors, name)]
        for key in [key for key in section if plain_key(key) not in values]:
            del section[key]
        for key, value in values.items():
            if section.get(_spelling(section, key)) != value:
                section[_spelling(section, key)] = value
    elif isinstance(connectors, InlineTable):
        connectors[name] = dict(values)
    else:  # tomlkit would put the heading after a dotted key, and so above lines that are not the section's
        appended = tomlkit.dumps({title: {name: dict(values)}})
        if document.as_string():
            appended = "\n" + appended
    with explaining(f"write {path}"):
        make_private_folder(os.path.dirname(path))
        put(path, (tomlkit.dumps(document) + appended).encode(), like=0o600, durable=True)


def _spelling(table: Mapping[str, object], key: str) -> str:
    """The key as the user has written it in this table."""
    return next((written for written in table if plain_key(written) == key), key)
