"""Every connector, by name. Each is imported when it is opened."""

import importlib

from runtime.bridge.connectors.connector import Connector
from runtime.bridge.connectors.options import Options

_CLASSES = {"telegram": "Telegram", "discord": "Discord", "signal": "Signal", "homeassistant": "HomeAssistant"}


def open_connector(options: Options) -> Connector:
    module = importlib.import_module(f".{options.name}", __package__)
    connector: Connector = getattr(module, _CLASSES[options.name])(options)
    return connector
