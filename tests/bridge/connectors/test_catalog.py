"""The checklist for a new connector. Each failure says what is still to do."""

import dataclasses
import importlib
import pkgutil
from pathlib import Path

import pytest

from runtime.bridge import connectors
from runtime.bridge.connectors.connector import Connector
from runtime.cli.connector_setup import FLAG_KEYS
from runtime.config.chat_services import CHAT_SERVICES
from runtime.config.connectors import ConnectorOptions
from tests.bridge.stations import SERVICES

ROOT = Path(__file__).parents[3]
MODULES = [module.name for module in pkgutil.iter_modules(connectors.__path__)]
each_service = pytest.mark.parametrize("name", CHAT_SERVICES)


def module_of(name):
    return importlib.import_module(f"{connectors.__name__}.{name}")


@each_service
def test_a_service_has_an_adapter(name):
    assert name in MODULES, f"Write runtime/bridge/connectors/{name}.py."
    adapter = getattr(module_of(name), "ADAPTER", object)
    assert issubclass(adapter, Connector), f"End {name}.py with: ADAPTER = your subclass of Connector"
    assert not adapter.__abstractmethods__, f"Give {adapter.__name__} these methods."
    assert hasattr(adapter, "text_limit"), f"Give {adapter.__name__} a text_limit."


@pytest.mark.parametrize("module", MODULES)
def test_an_adapter_has_a_service(module):
    classes = [each for each in vars(module_of(module)).values() if isinstance(each, type)]
    is_adapter = any(issubclass(each, Connector) and each is not Connector for each in classes)
    name = module.removesuffix("_socket")
    assert is_adapter == (name in CHAT_SERVICES), f"Add {name} to CHAT_SERVICES in runtime/config/chat_services.py."


@each_service
def test_each_key_of_a_service_can_be_read_and_set(name):
    service = CHAT_SERVICES[name]
    fields = [field.name for field in dataclasses.fields(ConnectorOptions)]
    for key in service.own_keys:
        assert key in fields, f"Add {key} to ConnectorOptions and read_options in runtime/config/connectors.py."
        if key == "token":
            assert service.how_to_get_token, f"Give {name} a how_to_get_token in runtime/config/chat_services.py."
        else:
            assert key in FLAG_KEYS, (
                f"Add a flag for {key}, and list it in FLAG_KEYS, in runtime/cli/connector_setup.py."
            )


@each_service
def test_a_service_has_a_stand_in(name):
    assert name in SERVICES, (
        f"Write a stand-in, tests/bridge/{name}.py, and add it to SERVICES in tests/bridge/stations.py. "
        "The tests of what every connector promises then run against it."
    )


@each_service
@pytest.mark.parametrize("page", ["docs/bridge.md", "runtime/cli/topics/connectors.txt"])
def test_a_service_is_in_the_manual(name, page):
    is_named = name in (ROOT / page).read_text("utf-8").lower().replace(" ", "")
    assert is_named, f"Say in {page} how to set up {name}."
