"""Reading JUnit XML, in the dialects of the common test runners."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Literal, NamedTuple

from msgspec import Struct

from graphdb.code.application.markup import Element, MarkupError, parse_xml

Outcome = Literal["skipped", "passed", "flaky", "failed"]  # A flaky run passed when tried again.
OUTCOMES: tuple[Outcome, ...] = ("skipped", "passed", "flaky", "failed")  # The worst last.

_SUITES = ("testsuites", "testsuite")
_FAILURES = ("failure", "error", "rerunFailure", "rerunError")
_RETRIES = ("flakyFailure", "flakyError", "rerun")
_NOT_RUN = frozenset({"notrun", "disabled", "skipped", "ignored"})
_LONGEST_MESSAGE = 300


class Name(NamedTuple):
    classname: str
    name: str


class Case(Struct, gc=False):
    """`screens` and `transitions` are the hints among its properties, and its suites'."""

    outcome: Outcome
    message: str
    file: str
    screens: frozenset[str]
    transitions: frozenset[str]


class Report(Struct):
    content_hash: str
    started_at: datetime | None
    cases: dict[Name, Case]


def read(data: bytes) -> Report:
    """Raises `MarkupError`, with a line, for what is no such report."""
    root = parse_xml(data)
    if root.tag not in _SUITES:
        message = f"not a JUnit report: it begins with <{root.tag:.40}>, and not <testsuite>"
        raise MarkupError(root.line, message)
    cases: dict[Name, Case] = {}
    moments = []
    for suites in _suites([root]):
        if suites[-1].get("timestamp").strip():
            moments.append(_moment(suites[-1]))
        for name, case in _cases(suites).items():
            # One that ran on several devices counts by its worst.
            cases[name] = _worse(cases.get(name, case), case)
    return Report(_hash(root), min(moments, default=None), cases)


def _suites(around: list[Element]) -> Iterator[list[Element]]:
    """Each suite, after those that it is in."""
    yield around
    for suite in around[-1].find(*_SUITES):
        yield from _suites([*around, suite])


def _cases(suites: list[Element]) -> dict[Name, Case]:
    suite, attempts = suites[-1], dict[Name, list[Case]]()
    shared = [each for whole in suites for each in _properties(whole)]
    for element in suite.find("testcase"):
        if not element.attributes.keys() - {"time"} and not element.children:
            continue  # The test that pytest was in when it was interrupted.
        owner = element.attributes.get("classname", element.get("class") or suite.get("name"))
        name = Name(_plain(owner), _plain(element.get("name")))
        if name.name or element.get("classname"):
            file = element.get("file") or suite.get("file") or suite.get("filepath")
            attempts.setdefault(name, []).append(_case(element, file, shared))
        else:
            raise MarkupError(element.line, "a <testcase> has no name")
    is_pytest = suite.get("name") == "pytest"
    return {name: _last(each, is_pytest=is_pytest) for name, each in attempts.items()}


def _case(element: Element, file: str, shared: list[tuple[str, str]]) -> Case:
    outcome: Outcome = "passed"
    status = element.get("status").lower()
    if (faults := element.find(*_FAILURES)) or status in ("failed", "failure", "error"):
        outcome = "failed"
    elif element.find("skipped") or status in _NOT_RUN:
        outcome = "skipped"
    elif faults := element.find(*_RETRIES):
        outcome = "flaky"
    message = (faults[0].get("message") or faults[0].text).strip() if faults else ""
    hints = [*shared, *_properties(element)]
    screens, transitions = (
        frozenset(value for name, value in hints if name == kind and value)
        for kind in ("screen", "transition")
    )
    first_line = _plain(message.partition("\n")[0])[:_LONGEST_MESSAGE]
    return Case(outcome, first_line, file.strip().replace("\\", "/"), screens, transitions)


def _last(attempts: list[Case], *, is_pytest: bool) -> Case:
    """A test that is in a suite more than once has been tried again."""
    ran = [each for each in attempts if each.outcome != "skipped"]
    if len(attempts) == 1 or not ran:
        return attempts[0]
    case = ran[0]
    for each in attempts:
        case = _worse(case, each)
    # pytest writes an attempt that it will repeat as if it had passed.
    if ran[-1].outcome != "failed" and (case.outcome == "failed" or (is_pytest and len(ran) > 1)):
        case.outcome = "flaky"
    return case


def _worse(one: Case, other: Case) -> Case:
    if one is other:
        return one
    worse = max(one, other, key=lambda each: OUTCOMES.index(each.outcome))
    hints = one.screens | other.screens, one.transitions | other.transitions
    return Case(worse.outcome, worse.message, one.file or other.file, *hints)


def _properties(element: Element) -> list[tuple[str, str]]:
    return [
        (each.get("name").strip().lower(), _plain(each.get("value") or each.text))
        for holder in element.find("properties")
        for each in holder.find("property")
    ]


def _moment(suite: Element) -> datetime:
    text = suite.get("timestamp").strip()
    try:
        moment = datetime.fromisoformat(text.removesuffix("UTC").removesuffix("GMT").strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        message = f"the timestamp {text!r:.60} is not of the form 2024-05-31T14:30:00"
        raise MarkupError(suite.line, message) from None


def _hash(root: Element) -> str:
    """Of all that it says, times included, whatever its encoding and layout."""
    digest = blake2b(digest_size=16)
    for each in root.walk():
        values = sorted((name, _plain(value)) for name, value in each.attributes.items())
        digest.update(ascii((each.tag, values, _plain(each.text), len(each.children))).encode())
    return digest.hexdigest()


def _plain(text: str) -> str:
    return " ".join(text.split())
