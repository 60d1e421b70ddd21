"""A program that was written against a release finds all that it used."""

import pytest

from tests.released.interface import RELEASED, breaks, interface, parameters


def test_nothing_that_was_released_has_gone():
    assert breaks(set(RELEASED.read_text().splitlines()), interface()) == []


@pytest.mark.parametrize(
    ("later", "is_break"),
    [
        (lambda a, b=1, c=2, *, d=3: 0, False),
        (lambda a=0, b=1: 0, False),
        (lambda a: 0, True),
        (lambda a, b: 0, True),
        (lambda a, c=2, b=1: 0, True),
        (lambda a, b=1, *, d: 0, True),
    ],
)
def test_what_counts_as_a_break(later, is_break):
    released = {"f", *parameters("f", lambda a, b=1: 0)}
    assert bool(breaks(released, {"f", *parameters("f", later)})) is is_break
