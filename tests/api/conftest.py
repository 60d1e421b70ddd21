import pytest

import graphdb


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.db"


@pytest.fixture
def impatient(path):
    """An environment at `path` whose writers never wait."""
    with graphdb.open(path, sync=False, timeout=0) as environment:
        yield environment
