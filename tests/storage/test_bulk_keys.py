"""Keys made for whole arrays are those that are made one at a time."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from graphdb.storage import bulk_keys, keys


@given(st.lists(st.integers(-(2**63), 2**63 - 1)) | st.lists(st.floats()))
@example([-(2**63), 2**53 + 1, 2**63 - 1025, 2**63 - 1024])
@example([2**63 - 1023, 2**63 - 513, 2**63 - 1])
@example([-0.0, float("-inf"), -1e300])
def test_numbers(numbers):
    found = bulk_keys.of_numbers(b"p", np.array(numbers))
    assert found == [b"p" + keys.value_key(number) for number in numbers]
