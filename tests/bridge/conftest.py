from tests.bridge.stations import service, services, telegram  # noqa: F401
