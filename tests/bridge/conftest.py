from tests.bridge.real_homeassistant import homeassistant_core, real_homeassistant  # noqa: F401
