"""What a file's path tells about it."""

from __future__ import annotations

import re
from functools import cache

# Cypher's `=~` reads it too.
TEST_PATH = (
    r"(.*/)?((tests?|__tests__|__mocks__|testdata|e2e|\w*Tests?|testFixtures)/.*"
    r"|(test_[^/]*|tests|conftest)[.]py|[^/]*([._](test|spec)|[a-zI]Tests?)[.]\w+)"
)


@cache
def is_test_path(path: str) -> bool:
    return bool(re.fullmatch(TEST_PATH, path))
