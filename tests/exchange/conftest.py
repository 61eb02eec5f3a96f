from tests.exchange.sites import sites  # noqa: F401
