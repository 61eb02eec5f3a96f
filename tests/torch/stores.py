import pytest

from tests.torch.newer_bach import NewerBach


@pytest.fixture(
    params=[
        "sqlite",
        "sqlite of newer BACH",
        "folder",
        pytest.param("postgres", marks=pytest.mark.slow),
        pytest.param("pgbouncer", marks=pytest.mark.slow),
    ]
)
def setting(request, world):
    """The `torch` setting of an empty store of each kind."""
    if request.param == "sqlite of newer BACH":
        return f"sqlite:{NewerBach(world.root / 'shared').database}"
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    if request.param == "pgbouncer":
        return request.getfixturevalue("pooled_url")
    return f"{request.param}:{world.root / 'shared'}"
