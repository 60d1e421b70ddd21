"""The edges that each construct has. A statement goes by its line, so `def` is 1; 0 is the exit."""

import textwrap

import pytest

from graphdb.code.flow import statements
from graphdb.code.python.parsing.outline import outline


def facts_of(body, head="def f(a, b):"):
    source = head + "\n" + textwrap.indent(body.replace("|", "\n"), "    ")
    facts = outline("m.py", "m", source.encode(), True).facts
    assert not facts.problems
    return facts


def edges(body, type_):
    """Such as `2>3t`, with a branch's initial, or `2>3:x` with a variable."""
    facts = facts_of(body, "async def f(a, b):" if "async " in body else "def f(a, b):")
    lines = {
        each.key: 0 if each.values.get("statement_type") == "exit" else each.values["line"]
        for each in facts.entities
    }
    return {
        f"{lines[link.start]}>{lines[link.end]}"
        + "".join(branch[0] for branch in link.values.get("branches", ()))
        + "".join(f":{name}" for name in link.values.get("variables", ()))
        for link in facts.links
        if link.type == type_
    }


CONTROL_FLOW = {
    "'doc'|x = 1|yield x|y = yield from b": "1>3 3>4 4>5 5>0",
    "'only a docstring'": "1>0",
    "if a:| x|elif b:| y|else:| z|w": "1>2 2>3t 2>4f 4>5t 4>7f 3>8 5>8 7>8 8>0",
    "while a:| if b:|  break| continue|else:| x|y": "1>2 2>3t 3>4t 3>5f 5>2 2>7f 7>8 4>8 8>0",
    "for i in a:| for j in b:|  x| else:|  break|y": "1>2 2>3t 3>4t 4>3 3>6f 6>7 2>7f 7>0",
    "async for i in a:| await i": "1>2 2>3t 3>2 2>0f",
    "while True:| x|y": "1>2 2>3t 3>2",
    "return a|x|y": "1>2 2>0",
    "assert a|raise b|x": "1>2 2>3t 2>0f 3>0e",
    "try:| x|except A:| y|except:| z|else:| w": "1>2 2>3 3>4e 4>5t 4>6f 6>7t 3>9 5>0 7>0 9>0",
    "try:| x|except A:| pass": "1>2 2>3 3>0 3>4e 4>5t 4>0f 5>0",
    "try:| x|except* A:| y|except* B:| z|w": (
        "1>2 2>3 3>8 3>4e 4>5t 4>6f 5>6en 6>7t 6>8f 6>0f 7>8 7>0 8>0"
    ),
    "try:| return a|finally:| x|y": "1>2 2>3 3>5en 5>0",
    "try:| x|finally:| return a|y": "1>2 2>3 3>5en 5>0",
    "while a:| try:|  try:|   break|  finally:|   pass| finally:|  pass|y": (
        "1>2 2>3t 3>4 4>5 5>7 7>9 9>10 2>10f 10>0"
    ),
    "while a:| try:|  continue| finally:|  pass| x": "1>2 2>3t 3>4 4>6 6>2 2>0f",
    "with a:| x| return b|y": "1>2 2>3 3>4 3>5e 4>5e 4>0 5>0",
    "async with a, b:| raise x|y": "1>2 2>3 2>4e 3>4e 3>0e 4>0",
    "match a:| case 1 if b:|  x| case _:|  y|z": "1>2 2>3 3>4t 3>5f 5>6t 4>7 6>7 7>0",
    "match a:| case x if b:|  y|z": "1>2 2>3 3>4t 3>5f 4>5 5>0",
    "class C:| x = 1| y = 2|z": "1>2 2>5 5>0",
    "def g():| return 1|z": "1>2 2>4 4>0 2>3 3>0",
}
CONTROL_DEP = {
    "if a:| x|else:| y|z": "1>2 2>3t 2>5f 1>6",
    "if a:| return|x": "1>2 2>3t 2>4f",
    "while a:| if b:|  break| x|y": "1>2 2>3t 3>4t 3>5f 3>2f 1>6",
    "while True:| if a:|  x| y": "1>2 2>3t 3>4t 2>5t",
    "assert a|x": "1>2 2>3t",
    "try:| x|except:| y|z": "1>2 1>3 3>4e 3>5e 1>6",
    "if a:| with b:|  x|  y|z": "1>2 2>3t 2>4t 2>5t 1>6",
    "try:| if a:|  return|finally:| x|y": "1>2 1>3 3>4t 3>6ft 3>7f",
    "match a:| case 1:|  x| case 2:|  y": "1>2 1>3 3>4t 3>5f 5>6t",
}
DATA_DEP = {
    "x = a|x = b|x": "1>2:a 1>3:b 3>4:x",
    "if a:| b = 1|b": "1>2:a 1>4:b 3>4:b",
    "x, [y, *z] = a|x + z|y": "1>2:a 2>3:x:z 2>4:y",
    "while b:| a += 1|a": "1>2:b 1>3:a 3>3:a 1>4:a 3>4:a",
    "for a in b:| a|a": "1>2:b 2>3:a 1>4:a 2>4:a",
    "(a := 1)|0 and (b := 1)|a, b": "2>4:a 1>4:b 3>4:b",
    "a: int|del b|a, b": "1>3:b 1>4:a 3>4:b",
    "import a.x, y as z|from m import n as b|a, b, z": "2>4:a:z 3>4:b",
    "try:| a = g()|except E as b:| a, b|a": "1>5:a 3>5:a 4>5:b 1>6:a 3>6:a",
    "with g() as (a, x):| a = 1|x": "2>4:x",
    "match a:| case [x, *b] if x:|  x, b| case {1: y, **z}:|  y, z, b": (
        "1>2:a 2>3 2>5 3>4:b:x 5>6:y:z 1>6:b 3>6:b"
    ),
    "[a for a in b]|[(b := a) for a in a]|a, b": "1>2:b 1>3:a 1>4:a:b 3>4:b",
    "lambda a: a + b": "1>2:b",
    "a.x = 1|a.y = 2|a.x|g(a)|a = 0|a.x": "1>2:a 1>3:a 1>4:a 2>4:a 1>5:a 2>5:a 3>5:a 6>7:a",
    "a[b] = 1|a.append(2)|a[0]": "1>2:a:b 1>3:a 1>4:a 2>4:a 3>4:a",
    "def g():| return a|a = 1|g()": "1>2:a 2>3:a 4>2:a 2>5:g 4>5:a",
    "def g():| nonlocal a| a = 1|a = 2|g()|a": "1>2:a 5>2:a 6>2:a 2>6:g 5>7:a 6>7:a",
    "try:| if b:|  a = 1|  return|finally:| pass|a": "1>3:b 1>8:a",
    "return|a = 1|a": "",
}


@pytest.mark.parametrize(
    ("type_", "body", "expected"),
    [
        (type_, *case)
        for type_ in ("CONTROL_FLOW", "CONTROL_DEP", "DATA_DEP")
        for case in globals()[type_].items()
    ],
)
def test_edges(type_, body, expected):
    assert edges(body, type_) == set(expected.split())


def test_a_compound_statement_has_the_text_and_lines_of_its_header():
    body = (
        "if (a  # so: é|  and b|):  # no|  é = 'é'; x = [|    é]|"
        "match a:| case (|   1|  ): pass|@(|  b)|def g(x=lambda: 1, /): ..."
    )
    found = [
        (each.cls, *map(each.values.get, ("statement_type", "line", "end_line", "text")))
        for each in facts_of(body).entities
        if each.key.startswith("statement:") and each.qualified_name.count(".") == 2
    ]
    assert found == [
        ("Statement", "entry", 1, 1, "def f(a, b):"),
        ("Statement", "exit", 13, 13, ""),
        ("Predicate", "if", 2, 4, "if (a  # so: é\n  and b\n):"),
        ("Statement", "assign", 5, 5, "é = 'é'"),
        ("Statement", "assign", 5, 6, "x = [\né]"),
        ("Statement", "match", 7, 7, "match a:"),
        ("Predicate", "case", 8, 10, "case (\n  1\n ):"),
        ("Statement", "pass", 10, 10, "pass"),
        ("Statement", "def", 11, 13, "@(\n  b)\ndef g(x=lambda: 1, /):"),
    ]


@pytest.mark.parametrize(
    "data",
    [
        "# coding: latin-1\ndef f():\n\tx = 'é'; return x\n".encode("latin-1"),
        "\ufeff\r\ndef f():\r\n  x = 'é'; return x".encode(),
        "\x0c\rdef f():\r  x = 'é'; return x\r".encode(),
    ],
)
def test_encodings_and_line_ends(data):
    entities = outline("m.py", "m", data, True).facts.entities
    assert [each.values["text"] for each in entities[-2:]] == ["x = 'é'", "return x"]


def test_long_chains_and_deep_finally_blocks():
    assert "300>301t" in edges("if a:| x|" + "elif a:| x|" * 200, "CONTROL_DEP")
    deep = "".join(f"{' ' * n}try:|{' ' * n} if a: return|{' ' * n}finally:|" for n in range(40))
    assert "122>0" in edges(deep + " " * 40 + "x", "CONTROL_FLOW")


def test_a_function_that_is_nested_too_deeply_costs_no_symbol(monkeypatch):
    def overflow(_):
        raise RecursionError

    monkeypatch.setattr(statements, "Graph", overflow)
    facts = outline("m.py", "m", b"def f(): pass", True).facts
    assert [each.qualified_name for each in facts.entities] == ["m", "m.f"]
    assert "nested too deeply" in facts.problems[0].message


def test_a_function_with_too_many_dependences_is_reported(monkeypatch):
    monkeypatch.setattr(statements, "MOST_DEPENDENCES", 2)
    facts = outline("m.py", "m", b"def f(a): a; a; a\ndef g(a): a\n", True).facts
    assert [str(each) for each in facts.problems] == [
        "m.py, line 1: the statements of f are left out, as they have over 2 data dependences"
    ]
    assert [each.values["line"] for each in facts.entities if each.cls == "Statement"] == [2, 2, 2]
