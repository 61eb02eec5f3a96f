import pytest

from tests.locks.scripted import Scripted


@pytest.fixture
def pc(world, monkeypatch):
    return Scripted(world, monkeypatch)
