import pytest


@pytest.fixture(params=["sqlite", "folder", "postgres", "pgbouncer"])
def setting(request, world):
    """The `torch` setting of an empty store of each kind."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    if request.param == "pgbouncer":
        return request.getfixturevalue("pooled_url")
    return f"{request.param}:{world.root / 'shared'}"
