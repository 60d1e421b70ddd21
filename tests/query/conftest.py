import pytest

from graphdb.query import programs
from graphdb.query.programs import Tuning

TUNINGS = {
    "loops": Tuning(arrays="never"),
    "arrays": Tuning(arrays="always"),
    "as-written": Tuning(optimise=False, arrays="never"),
}


@pytest.fixture(params=TUNINGS)
def every_way(request, monkeypatch):
    """Run the test with loops, with arrays, and without optimisations."""
    monkeypatch.setattr(programs, "tuning", TUNINGS[request.param])
