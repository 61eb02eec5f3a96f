"""Opens a connector by its name. Its module is imported only then, so a daemon without one loads no HTTP library."""

import importlib

from runtime.bridge.connectors.connector import Connector
from runtime.config.connectors import ConnectorOptions


def open_connector(options: ConnectorOptions) -> Connector:
    """The `ADAPTER` of the module that has the service's name. With a tcp:// address, that is NAME_socket."""
    module = f"{options.name}_socket" if options.base_url.startswith("tcp://") else options.name
    return adapter_called(module)(options)


def adapter_called(module: str) -> type[Connector]:
    adapter: type[Connector] = importlib.import_module(f".{module}", __package__).ADAPTER
    return adapter
