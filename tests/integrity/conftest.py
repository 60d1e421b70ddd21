import shutil

import pytest

import graphdb
from tests.integrity.support import Fleet, populate


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("integrity") / "fleet.db"
    with graphdb.open(path, sync=False) as env:
        populate(env)
    return path


@pytest.fixture
def path(original, tmp_path):
    """A copy that no one has open."""
    return shutil.copytree(original, tmp_path / "fleet.db")


@pytest.fixture
def fleet(path):
    with graphdb.open(path, sync=False) as env:
        yield Fleet(env)
