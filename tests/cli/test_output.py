import csv
import io
import json
import math

import pytest
from rich.cells import cell_len

import graphdb
from graphdb.cli.output import write_rows
from graphdb.cli.table import table_lines
from graphdb.values.spelling import as_json, as_text
from graphdb.values.temporal import Date

VALUES = {
    "null": (None, None, "null"),
    "boolean": (True, True, "true"),
    "float": (2.0, 2.0, "2.0"),
    "nan": (math.nan, "NaN", "NaN"),
    "bytes": (b"\0\xff", "AP8=", "0x00ff"),
    "date": (Date(2015, 7, 21), "2015-07-21", "2015-07-21"),
    "vector": (graphdb.Vector([0.5, 1]), [0.5, 1.0], "[0.5, 1.0]"),
    "nested": (
        {"a b": [-math.inf, "it's"]},
        {"a b": ["-Infinity", "it's"]},
        "{`a b`: [-Infinity, 'it\\'s']}",
    ),
}


def written(format_, columns, rows, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="")
    write_rows(format_, columns, rows, stream)
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize(("value", "data", "text"), VALUES.values(), ids=VALUES)
def test_values(value, data, text):
    assert json.loads(written("json", ["v"], [[value]] * 2)) == [{"v": data}] * 2
    assert json.loads(written("jsonl", ["v"], [[value]])) == {"v": data}
    assert as_text(value) == text


def test_entities():
    with graphdb.temporary() as env:
        db = env.project()
        ada, bo = db.create_instance("Ada", "Person"), db.create_instance("Bo", "Person")
        db.add_relationship(ada, "KNOWS", bo, values={"since": 1999})
        path = graphdb.Path(
            [db.get_node(bo), db.get_node(ada)],
            [row for row in db.get_relationships(ada) if row.type == "KNOWS"],
        )
        env.create_relationship_attribute("LIKES", "LIKED_BY", "class")
        db.add_relationship(ada, "LIKES", env.get_class("Person"))
        assert as_text(db.query("MATCH ()-[:LIKES]->(c) RETURN c").scalar()) == "(class Person)"
    assert as_text(path) == "(:Person {name: 'Bo'})<-[:KNOWS {since: 1999}]-(:Person {name: 'Ada'})"
    data = json.loads(json.dumps(as_json(path)))
    assert data["nodes"][0] == {
        "nref": bo,
        "kind": "instance",
        "name": "Bo",
        "labels": ["Person"],
        "properties": {"name": "Bo"},
    }
    assert data["relationships"][0].items() >= {"type": "KNOWS", "start": ada, "end": bo}.items()


def test_no_rows():
    assert [written(name, ["a"], []) for name in ("json", "jsonl", "csv")] == ["[]\n", "", "a\n"]
    assert [written(name, [], []) for name in ("json", "table", "csv")] == ["[]\n", "", ""]


def test_csv_reads_back():
    assert written("csv", ["a", "b"], [[None, ""]]) == 'a,b\n,""\n'
    text = written("csv", ["v"], [['a,"b"\r\nc'], [None], [[1, "x"]], [False]])
    cells = [cell for (cell,) in csv.reader(io.StringIO(text, newline=""))]
    assert cells == ["v", 'a,"b"\r\nc', "", '[1, "x"]', "false"]


def test_csv_guards_formulas_but_not_numbers():
    row = ["=1+1", "+1", "-1", "@x", "\tx", " =1", "'=1", "'tis", -1, -0.5]
    header, cells = csv.reader(io.StringIO(written("csv", ["-n"] * len(row), [row])))
    assert header[0] == "'-n"
    assert cells == ["'=1+1", "'+1", "'-1", "'@x", "'\tx", "' =1", "''=1", "'tis", "-1", "-0.5"]


def test_a_table_aligns_and_keeps_text_as_text():
    rows = [["  [red]x[/]:smile:", 7], ["東京\x1b[2J\n", None]]
    assert written("table", ["text", "n"], rows).splitlines() == [
        "text               │    n",
        "───────────────────┼─────",
        "  [red]x[/]:smile: │    7",
        "東京\\x1b[2J\\n      │ null",
        "(2 rows)",
    ]


@pytest.mark.parametrize("count", [1, 3, 30])
def test_a_narrow_terminal_loses_nothing(count):
    columns = [f"c{index}" for index in range(count)]
    lines = list(table_lines(columns, [["wide 東京 " * 9] * count], 40, "utf-8"))
    assert max(map(cell_len, lines)) <= 40
    text = "\n".join(lines)
    assert [text.count(character) for character in "ide東京"] == [9 * count] * 5
    assert all(column in text for column in columns)


@pytest.mark.parametrize("width", range(40, 100, 7))
def test_wrapping_keeps_words_and_numbers_whole(width):
    row = ["Ted Stevens International Airport", 61.1744003295898, -149.996002197266, "Anchorage"]
    lines = list(table_lines(["desc", "lat", "lon", "city"], [row], width, "utf-8"))
    assert max(map(cell_len, lines)) <= width
    assert set(" ".join(map(str, row)).split()) <= set(" ".join(lines).split())


def test_characters_that_the_output_lacks_are_escaped():
    assert written("table", ["é"], [], "ascii") == "\\xe9\n----\n(0 rows)\n"
    assert written("jsonl", ["v"], [["é"]], "ascii") == '{"v": "\\u00e9"}\n'
    assert written("jsonl", ["v"], [["é\x9b"]]) == '{"v": "é\\u009b"}\n'
