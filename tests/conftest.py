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


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the parser's tables out of the user's own cache directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def env():
    with graphdb.temporary() as environment:
        yield environment


@pytest.fixture
def db(env):
    return env.project()
