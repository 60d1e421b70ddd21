"""The programs of calls.txt."""

import re
from pathlib import Path

import pytest

from benchmarks.code_accuracy.analysis import Analysis

_, *PARTS = re.split(r"(?m)^== (.*)\n", Path(__file__).with_name("calls.txt").read_text())
PROGRAMS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


def listed(program, mark):
    lines = re.findall(rf"(?m)^{mark} (\S+): (.*)", program)
    return {(caller, name) for caller, names in lines for name in names.split()}


@pytest.mark.parametrize("title", PROGRAMS)
def test_program(title):
    program = PROGRAMS[title]
    parts = ["m.py", *re.split(r"(?m)^-- (.*)\n", re.sub(r"(?m)^[>!] .*\n", "", program))]
    files = {path: text.encode() for path, text in zip(parts[::2], parts[1::2], strict=True)}
    analysis = Analysis().update(files)
    names = {key: e.qualified_name.removeprefix("m.") for key, e in analysis.entities().items()}
    calls = {
        (names[link.start], names[link.end] + "~" * bool(link.values) + "?" * is_guess)
        for link in analysis.links("CALLS")
        for is_guess in [link.confidence == "regex"]
        if not link.end.startswith("external:")
    }
    assert calls == listed(program, ">")
    unresolved = [call for facts in analysis.linked.values() for call in facts.unresolved]
    assert {(names[call.caller], call.name) for call in unresolved} == listed(program, "!")
