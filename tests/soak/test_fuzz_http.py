"""Schemathesis finds no server error, and no answer that differs from the OpenAPI document."""

from collections import Counter

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from graphdb.server import create_app
from tests.assistant.stand_in import StandIn
from tests.server import serving
from tests.soak.support import FULL

EXAMPLES = 400 if FULL else 5  # Of each operation.
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
# Random values seldom name anything, so these often take their place.
REAL = {
    "id": st.integers(1, 40).map(str) | st.sampled_from(["c3", "c5", "c20", "c10010"]),
    "project": st.sampled_from(["default", "default", "depot"]),
    "sync_id": st.integers(1, 3),
    "sync_ids": st.lists(st.integers(1, 3), max_size=3),
    "repository": st.sampled_from(["shop", "tool"]),
    "type": st.sampled_from(["Child", "CALLS"]),
    "cursor": st.just(""),
    "query": st.sampled_from(["MATCH p = ()--() RETURN p", "RETURN $x", "SHOW CLASSES"]),
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    path = serving.build(tmp_path_factory.mktemp("fuzzed"))
    with StandIn() as model:
        model.otherwise = "A summary."
        with serving.listening(create_app(path, model=model.model())) as url:
            yield schemathesis.openapi.from_url(f"{url}/openapi.json")


def test_schemathesis(api):
    checks, statuses = [getattr(schemathesis.checks, name) for name in CHECKS], Counter()
    for operation in (each.ok() for each in api.get_all_operations()):
        cases = operation.as_strategy()
        if operation.query or operation.body:
            cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

        @seed(11)
        @settings(
            max_examples=EXAMPLES,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate, Phase.shrink],
        )
        @given(cases, st.data())
        def run(case, data):
            for part in case.path_parameters, case.query, case.body:
                for name in sorted(REAL.keys() & part) if isinstance(part, dict) else ():
                    part[name] = data.draw(REAL[name] | st.just(part[name]))
            response = case.call()
            case.validate_response(response, checks=checks)
            statuses[response.status_code] += 1

        run()
    print(f"{statuses.total():,} requests: {sorted(statuses.items())}")
    assert statuses[200] >= statuses.total() // 5
