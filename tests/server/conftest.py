import pytest

from tests.server import serving


@pytest.fixture(scope="session")
def served_path(tmp_path_factory):
    return serving.build(tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="module")
def client(served_path):
    with serving.client_of(served_path) as made:
        yield made
