"""Every connector, by name. Each is imported when it is opened."""

import importlib

from runtime.bridge.connectors.connector import Connector
from runtime.config.connectors import Options

_CLASSES = {"telegram": "Telegram", "discord": "Discord", "signal": "Signal", "homeassistant": "HomeAssistant"}


def open_connector(options: Options) -> Connector:
    module_name, class_name = options.name, _CLASSES[options.name]
    if options.base_url.startswith("tcp://"):
        module_name, class_name = "signal_socket", "SignalSocket"
    module = importlib.import_module(f".{module_name}", __package__)
    connector: Connector = getattr(module, class_name)(options)
    return connector
