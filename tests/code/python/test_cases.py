"""Programs on which other indexers were reported to go wrong."""

import json
import os
from pathlib import Path

import pytest

CASES = json.loads(Path(path).read_bytes()) if (path := os.getenv("CODE_CALL_CASES")) else []


@pytest.mark.skipif(not CASES, reason="CODE_CALL_CASES is not set")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_case(repo, case):
    calls = repo.index(case["files"]).links("CALLS")
    assert {calls.get(tuple(call)) for call in case["calls"]} == {"compiler"}
    assert not calls.keys() & set(map(tuple, case["not_calls"]))
