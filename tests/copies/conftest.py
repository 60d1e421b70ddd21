import shutil

import pytest

import graphdb
from tests.copies.support import dump_of
from tests.released import sample


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHDB_PATH", raising=False)


@pytest.fixture(scope="session")
def sample_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "db"
    sample.build(path)
    return path


@pytest.fixture(scope="session")
def sample_dump(sample_path):
    return dump_of(sample_path)


@pytest.fixture
def source(sample_path):
    """The sample database, as `source` in the working directory."""
    shutil.copytree(sample_path, "source")
    with graphdb.open("source", sync=False) as env:
        yield env
