"""What all tests share: a throwaway database, and runs that repeat exactly."""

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


@pytest.fixture
def env():
    with graphdb.temporary() as environment:
        yield environment


@pytest.fixture
def db(env):
    return env.project()
