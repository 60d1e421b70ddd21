from contextlib import closing

import pytest

from graphdb.storage import blocks
from graphdb.storage import store as stores
from graphdb.storage.cache import ArrayCache


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    """For tests that commit nothing."""
    yield from _new_store(tmp_path_factory.mktemp("store"))


@pytest.fixture
def store(tmp_path):
    yield from _new_store(tmp_path)


@pytest.fixture
def tx(shared_store):
    with closing(shared_store.write()) as transaction:
        yield transaction


@pytest.fixture(scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_SIZE", 32)
        yield


def _new_store(directory):
    stores.create(str(directory / "store"), sync=False)
    with closing(stores.Store(str(directory / "store"), ArrayCache(), sync=False)) as store:
        yield store
