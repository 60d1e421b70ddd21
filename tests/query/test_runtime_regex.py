"""`=~`: Java's syntax, and matches that would never end."""

import signal
from types import SimpleNamespace

import pytest

from graphdb.errors import LimitError, QueryError
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.runtime.operators import matches

ENDLESS = "a" * 200 + "cb", "(a|aa)+b"


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("a.", "ab", "abc"),
        ("(?i)a|(?iu)b", "B", "c"),
        ("a(?i)b|c", "aB", "Ab"),
        ("((?i)a)b", "Ab", "AB"),
        ("(?u)(?i:ß)", "ß", "ss"),
        ("(?x) a \\Q \\E b # note", "a b", "ab"),
        (r"\Qa.(\E+", "a.((", "ab("),
        (r"(?<twice>.)\k<twice>\z", "aa", "ab"),
        (r"\p{Lu}[\p{Ll}\p{Digit}]+\P{L}", "Éé1!", "éé1!"),
        (r"\p{Alpha}[\P{Alpha}]\p{Punct}", "aé$", "éé$"),
        (r"\p{IsLu}\p{IsLatin}\p{InGreek}", "Aaλ", "Aλλ"),
        (r"[a-c[x-z]|(]+\x{41}", "ay|(A", "dA"),
        ("[a-z&&[^aeiou]]+", "xyz", "xyza"),
        ("[]a~~||]+", "]~|", "b"),
        ("[[:alpha:]]+", "a:h", "b"),
        (r"\e\cA\0101\h\v\R", "\x1b\x01A\t\n\r\n", "\x1b\x01A\n\n\n"),
        (r"a\Z\n", "a\n", "a"),
        ("a{2,3}+b{e}", "aab{e}", "aab"),
        ("a{1,1000000}", "aa", ""),
    ],
)
def test_regular_expressions_are_javas(pattern, matching, other):
    assert (matches(matching, pattern), matches(other, pattern)) == (True, False)


@pytest.mark.parametrize("pattern", ["a)", "[a", "*", "\\", r"\p{Nope}", r"\x{110000}", "(?r)a"])
def test_an_invalid_pattern_is_a_query_error(pattern):
    with pytest.raises(QueryError, match="invalid regular expression"):
        matches("a", pattern)


@pytest.mark.parametrize(
    "pattern", ["a{2000000000}", "((a{999}){999}){999}", "(?:[ab]{999}c){999}"]
)
def test_a_pattern_too_large_to_compile_is_refused(pattern):
    with pytest.raises(LimitError, match="100,000 items"):
        matches("a", pattern)


@pytest.mark.parametrize("timeout", [0, 0.05])
def test_an_endless_match_stops_at_the_timeout(timeout):
    with pytest.raises(LimitError, match="timeout"):
        matches(*ENDLESS, Context(None, {}, timeout, BUILT_IN))


def test_a_match_that_is_stopped_before_the_deadline_is_run_again():
    context = SimpleNamespace(remaining=iter([0.0, 600.0]).__next__, tick=lambda: None)
    assert matches("ab", "a.", context) is True


def test_an_endless_match_stops_on_an_interrupt():
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
            matches(*ENDLESS)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
