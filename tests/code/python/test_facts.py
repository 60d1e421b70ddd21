"""Symbols, the links other than calls, texts, and files that can't be read."""

import pytest

from graphdb.code import python
from graphdb.code.analysis import HOLE

SHAPES = '''\
"""Shapes."""
import abc
from . import units
from .units import SCALE, convert

class Shape(abc.ABC):
    sides = 0
    def __init__(self, size: int = 1) -> None:
        """Sized."""
        self.size = size * SCALE
    def area(self): ...

class Square(Shape):
    def area(self):
        local = convert
        return self.size, units.convert(local)
'''
PACKAGE = {
    "src/p/__init__.py": "",
    "src/p/shapes.py": SHAPES,
    "src/p/units.py": "SCALE = 2\ndef convert(x): ...",
}


def parse(source):
    return python.parse("m.py", "m\n", source if isinstance(source, bytes) else source.encode())


def test_symbols(repo):
    repo.index(PACKAGE)
    assert repo.names("Script") == {"p", "p.shapes", "p.units"}
    assert repo.names("Variable") == {
        "p.units.SCALE",
        "p.shapes.Shape.sides",
        "p.shapes.Shape.size",
    }
    assert "p.shapes.Shape.__init__.size" in repo.names("Parameter")
    init = repo.node("p.shapes.Shape.__init__", "Method")
    assert (init["line"], init["end_line"], init["docstring"]) == (8, 10, "Sized.")
    assert init["signature"] == "__init__(self, size: int=1) -> None"


def test_links(repo):
    repo.index(PACKAGE)
    assert set(repo.links("INHERITS")) == {
        ("p.shapes.Shape", "abc.ABC"),
        ("p.shapes.Square", "p.shapes.Shape"),
    }
    assert set(repo.links("OVERRIDES")) == {("p.shapes.Square.area", "p.shapes.Shape.area")}
    assert {end for _, end in repo.links("IMPORTS")} == {"abc", "src/p/units.py"}
    assert set(repo.links("REFERENCES")) >= {
        ("p.shapes", "p.units.convert"),
        ("p.shapes.Shape.__init__", "p.units.SCALE"),
        ("p.shapes.Square.area", "p.units.convert"),
        ("p.shapes.Square.area", "p.shapes.Shape.size"),
    }


def test_a_lambda_or_a_setter_is_no_end_of_a_link(repo):
    source = "f = lambda: 0\nclass A:\n @property\n def p(s): f()\n @p.setter\n def p(s, v): f()"
    assert set(repo.index({"m.py": source}).links("REFERENCES")) == {("m.A.p", "m.f")}


def test_outside_calls_are_named_and_builtins_are_not(repo):
    source = "from pathlib import Path\nimport os.path as p\nPath().exists(), p.join(), len('')"
    ends = {end for _, end in repo.index({"m.py": source}).links("CALLS")}
    assert ends == {"pathlib.Path", "pathlib.Path.exists", "os.path.join"}


def test_texts():
    outline = parse(
        """\
BASE = "SELECT a FROM t"
UNUSED = "DELETE FROM u"
def constant(db): db.run(BASE)
def built(db, x):
    "Select the rows."
    db.run(f"{BASE} WHERE a = {x}", "UPDATE %s SET b = 1" % x, "DROP TABLE {}".format(x))
def grown(db, x):
    sql = "INSERT INTO v "
    sql += "VALUES (" + x + ")"
    db.run(sql)
"""
    )
    names = {entity.key: entity.name for entity in outline.facts.entities}
    assert {(names[text.owner], text.text.replace(HOLE, "_")) for text in outline.texts} == {
        ("UNUSED", "DELETE FROM u"),
        ("constant", "SELECT a FROM t"),
        ("built", "SELECT a FROM t WHERE a = _"),
        ("built", "UPDATE _ SET b = 1"),
        ("built", "DROP TABLE _"),
        ("grown", "INSERT INTO v VALUES (_)"),
    }


@pytest.mark.parametrize(
    "source",
    [
        "# coding: latin-1\ndef é(): ...".encode("latin-1"),
        "def é():\r\n  pass\r\n".encode("utf-8-sig"),
        "def é(x='\\ud800'):\n  '\\ud800 \\d'\n  return {'\\ud800': é}, 1 is 1, 'SELECT \\ud800'",
        "def é(x): return " + " + ".join(["x"] * 600),
        "def é(x):\n if x: pass\n" + " elif x: pass\n" * 400,
    ],
    ids=["latin-1", "bom", "odd-strings", "long-sum", "long-elif"],
)
def test_unusual_files_are_read(source):
    facts = parse(source).facts
    assert (facts.problems, facts.entities[1].name) == ([], "é")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:", "m.py, line 2: not valid Python"),
        (b"x = '\xff'", "not valid Python"),
        (b"# coding: nonsense\n", "not valid Python"),
        ("x = " + "-" * 100_000 + "1", "nested too deeply"),
        ("x = y" + ".z()" * 200, "line 1: part of an expression is nested too deeply"),
    ],
    ids=["syntax", "bytes", "encoding", "too-deep-to-parse", "too-deep-to-follow"],
)
def test_bad_files_are_problems(source, message):
    facts = parse(source).facts
    assert [message in str(problem) for problem in facts.problems] == [True]
    assert facts.entities[0].cls == "Script"
