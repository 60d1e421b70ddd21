"""What all tests share: a throwaway database, and runs that repeat exactly."""

import os

import pytest
from hypothesis import HealthCheck, settings

import graphdb

# Health checks measure time, which a busy machine would fail.
settings.register_profile(
    "graphdb",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("graphdb")

# No test may reach the language model of whoever runs it.
for _name in [name for name in os.environ if name.startswith("GRAPHDB_MODEL")]:
    del os.environ[_name]


@pytest.fixture
def env():
    with graphdb.temporary() as environment:
        yield environment


@pytest.fixture
def db(env):
    return env.project()
