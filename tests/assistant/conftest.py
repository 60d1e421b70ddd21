"""One stand-in for a model's server."""

import pytest

from tests.assistant.stand_in import StandIn


@pytest.fixture(scope="package")
def _stand_in():
    with StandIn() as running:
        yield running


@pytest.fixture
def server(_stand_in):
    return _stand_in.reset()
