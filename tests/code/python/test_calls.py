"""The programs of calls.txt and pitfalls.txt."""

import re
from pathlib import Path

import pytest

from benchmarks.code_accuracy.analysis import Analysis

TEXTS = [
    Path(__file__).with_name(name).read_text("utf-8") for name in ("calls.txt", "pitfalls.txt")
]
PARTS = [part for text in TEXTS for part in re.split(r"(?m)^== (.*)\n", text)[1:]]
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


def called_by_run(source):
    analysis = Analysis().update({"m.py": source.encode()})
    symbols = analysis.entities()
    links = [link for link in analysis.links("CALLS") if symbols[link.start].name == "run"]
    return {symbols[link.end].name for link in links}


def test_a_long_table_of_decorated_functions_leads_to_their_wrapper():
    names = [f"f{number}" for number in range(30)]
    source = "def deco(f):\n    def wrapper(): f()\n    return wrapper\n"
    source += "".join(f"@deco\ndef {name}(): ...\n" for name in names)
    source += f"def run():\n    for f in [{', '.join(names)}]: f()\n"
    assert called_by_run(source) == {*names, "wrapper"}


def test_a_method_may_return_one_of_many_handlers():
    names = [f"on_{number}" for number in range(30)]
    source = "class V:\n    def find(self, x): return getattr(self, 'on_' + x)\n"
    source += "    def run(self, x): self.find(x)()\n"
    source += "".join(f"    def {name}(self): ...\n" for name in names)
    assert called_by_run(source) == {*names, "find"}


def test_a_parameter_may_be_given_many_functions():
    names = [f"f{number}" for number in range(30)]
    source = "def run(f): f()\n" + "".join(f"def {name}(): ...\nrun({name})\n" for name in names)
    assert called_by_run(source) == set(names)
