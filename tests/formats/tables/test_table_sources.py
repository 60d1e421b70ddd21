"""Files as people save them, and tables in memory."""

import datetime
import io
import json
import sys
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

import graphdb
from graphdb.formats import json_text
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime
from tests.formats.tables.support import fails, stored, typed

CSV = "id,name,code,born,height\n1,Zoë,007,1985-03-14,1.75\n2,Bo,NA,1990-11-02,2\n"
CLEAN = [
    {"id": 1, "name": "Zoë", "code": "007", "born": Date(1985, 3, 14), "height": 1.75},
    {"id": 2, "name": "Bo", "code": "NA", "born": Date(1990, 11, 2), "height": 2.0},
]
RECORDS = [row | {"born": str(row["born"])} for row in CLEAN]
JSON = json.dumps(RECORDS, ensure_ascii=False, indent=1)
SHEET = [list(CLEAN[0])] + [list((r | {"born": r["born"].to_python()}).values()) for r in CLEAN]


def workbook(*sheets, change=None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(data)
    return data.getvalue()


VARIANTS = {
    "bom.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.txt": CSV.replace(",", "\t").encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "german.csv": "id;name;code;born;height\n1;Zoë;007;14.03.1985;1,75\n2;Bo;NA;02.11.1990;2\n",
    "title.csv": "Staff; all of them\n\n" + CSV,
    "padded title.csv": "Staff,,,,\n,,,,\n" + CSV + ",,,,\n",
    "details.csv": "Exported,2024-01-01,noon\nBy,Ann\n\n" + CSV,
    "groups.csv": "Who,,,Facts,\n" + CSV,
    "sep.csv": "sep=|\n" + CSV.replace(",", "|"),
    "spaces.csv": CSV.replace(",", " , ").replace("\n", " \n\n"),
    "trailing.CSV": CSV.replace("\n", ",\n"),
    "quoted.csv": '"' + CSV.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "array.json": JSON,
    "whole.json": JSON.replace("2.0", "2").encode("utf-16"),
    "wrapped.json": json.dumps({"count": 2, "tags": ["a"], "rows": RECORDS, "meta": {"a": 1}}),
    "lines.json": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.ndjson": "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "no suffix": JSON,
    "plain.xlsx": lambda: workbook(SHEET),
    "title.xlsx": lambda: workbook([["Staff"], [], *([None, *row] for row in SHEET), []]),
    "notes.xlsx": lambda: workbook([["Read me"], ["first"]], SHEET, []),
    "text.xlsx": lambda: workbook([[f" {cell} " for cell in row] for row in SHEET]),
    "misnamed.csv": lambda: workbook(SHEET),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_gives_the_clean_graph(db, put, chunking, monkeypatch, name):
    monkeypatch.setattr(json_text, "BLOCK_BYTES", 3)
    content = VARIANTS[name]
    put(content() if callable(content) else content, name, key="id")
    assert typed(stored(db)) == typed(CLEAN)


def test_what_was_assumed_is_noted(put):
    title, encoding = put(("Staff\n" + CSV).encode("cp1252")).notes
    assert "took line 2 for the header" in title and "read as Windows-1252" in encoding


def test_options_say_how_a_file_is_written(db, put):
    content = "\n".join(["a,b", "1,2", "город" + ":n", "Москва" + ":1,5"]).encode("cp1251")
    with fails(db, "line 3: byte 0xe3 is not valid UTF-8 or Windows-1252; save the file as UTF-8,"):
        put(content)
    put(
        content,
        "t.json",
        format="csv",
        encoding="cp1251",
        header_line=3,
        delimiter=":",
        decimal=",",
    )
    assert stored(db) == [{"город": "Москва", "n": 1.5}]


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (",a\n0,x\n", {"column1": 0, "a": "x"}),
        ('"unit\nprice",b\n1,2\n', {"unit price": 1, "b": 2}),
        ("Sales\nshop,2023,2024\nA,1,2\n", {"shop": "A", "2023": 1, "2024": 2}),
        ('name\n"Doe, Jo"\n', {"name": "Doe, Jo"}),
        ("a;b\n1,5,6;x,y,z\n", {"a": "1,5,6", "b": "x,y,z"}),
        ("a,b,c\nx,,\np,q,r\n", {"a": "x"}),
    ],
)
def test_unusual_headers(db, put, content, row):
    put(content)
    assert stored(db)[0] == row


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", ": the file is empty"),
        ("t.csv", "a,b,a\n1,2,3\n", ", line 1: the header has 'a' 2 times"),
        ("t.csv", "a,b\nx,y\np,q,r,s,t\nx,y\n", ", line 3: the header has 2 fields, but this row"),
        ("t.csv", "a,b\nx,1\ny,2\nTotal,3\n", ", line 4: the last row, 'Total', looks like"),
        ("t.csv", b"\x1f\x8b\x08", ": the compressed file is cut short"),
        ("t.xls", b"\xd0\xcf\x11\xe0", ": this is an old .xls workbook"),
        ("t.xls", "<html><table>", ": this is HTML or XML"),
        ("t.ods", b"PK\x03\x04", ": OpenDocument and binary workbooks can't be read"),
        ("t.xlsx", b"PK\x03\x04 cut", ": this is not a readable .xlsx workbook"),
        ("t.parquet", "a,b\n", ": this is not readable Parquet"),
        ("t.json", '[{"a": 1},\n{"a": 2},\n]', ", line 3: this is not valid JSON: expecting value"),
        ("t.json", '[{"a": 1},\n{"a": "x', ", line 2: this is not valid JSON: unterminated"),
        ("t.json", '[{"a": 1}\n', ", line 2: this is not valid JSON: expecting ',', but the file"),
        ("t.json", '[{"a": 1},\n{"a": 1, "a": 2}]', ", line 2: an object has the key 'a' twice"),
        ("t.json", "[\n[1, 2]]", ", line 2: a row must be an object"),
        ("t.json", '{"a": [{}], "b": [{}]}', ": it has several arrays of rows, 'a', 'b'"),
        ("t.json", '{"a": {"0": 1}}', ": it is one object with no array of rows"),
        ("t.jsonl", '{}\n{"a": [{"b": 1}]}', ", line 2, column 'a': a value of type map can't"),
        ("t.jsonl", '{"a.b": 1, "a": {"b": 2}}', ", line 1, column 'a.b': two values have"),
        ("t.jsonl", '{"a": "\\ud800"}', ", line 1: attribute 'a': a string must be valid"),
        ("t.jsonl", '{"a":' + "[" * 100_000, ", line 1: the value is nested too deeply"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_file_is_refused_with_the_cause(db, put, name, content, message):
    with fails(db, name + message):
        put(content, name)


def test_json_keeps_its_own_types(db, put, chunking):
    rows = [
        {"s": "12", "big": 1, "m": 1, "o": {"x": 1, "y": {"z": [1]}}, "l": [{}], "n": 1.5},
        {"s": "", "big": 2**64, "m": "a", "o": None, "n": float("nan")},
    ]
    put(json.dumps({"a": [{}], "b": rows}), "t.json", sheet="b", types={"l": "skip"})
    assert stored(db) == [
        {"s": "12", "big": "1", "m": 1, "o.x": 1, "o.y.z": [1], "n": 1.5},
        {"s": "", "big": str(2**64), "m": "a"},
    ]


def test_sheets(db, put):
    content = workbook([["a", "b"], [1, 2]], [["a", "c"], [3, 4]])
    with fails(db, "t.xlsx: it has the sheets 'S1', 'S2'; choose one with --sheet"):
        put(content, "t.xlsx")
    with fails(db, "there is no sheet 's2'; did you mean 'S2'?"):
        put(content, "t.xlsx", sheet="s2")
    put(content, "t.xlsx", sheet="S1")
    assert "read only 'S2'" in put(content, "t.xlsx", key="c").notes[0]
    assert stored(db) == [{"a": 1, "b": 2}, {"a": 3, "c": 4}]


def test_cells_are_read_as_the_sheet_shows_them(db, put):
    def change(sheet):
        sheet["A2"].number_format = sheet["A3"].number_format = "000"
        sheet["B2"].number_format = "@"
        sheet.merge_cells("C2:C3")

    moment = datetime.datetime(2024, 1, 31, 8, 30)
    rows = [["a", "b", "c", "d", "e"], [7, "12", "x", 1.234, moment], [1234, 5, None, "n/a"]]
    put(workbook(rows, change=change), "t.xlsx")
    assert stored(db) == [
        {"a": "007", "b": "12", "c": "x", "d": "1.234", "e": LocalDateTime(2024, 1, 31, 8, 30)},
        {"a": "1234", "b": "5", "c": "x", "d": "n/a"},
    ]


def test_formulas_and_errors(db, put):
    content = workbook([["a", "b", "c"], [1, "=A2+1", "#N/A"]])
    with fails(db, "sheet 'S1', row 2, column 'b': the formula in B2 has no saved result"):
        put(content, "t.xlsx")
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            data = old.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            new.writestr(name, data.replace(b"</f><v></v>", b"</f><v>2</v>"))
    with fails(db, "row 2, column 'c': C2 holds the error #N/A"):
        put(saved.getvalue(), "t.xlsx")
    put(saved.getvalue(), "t.xlsx", types={"c": "skip"})
    assert stored(db) == [{"a": 1, "b": 2}]


FRAME_ROWS = [
    {
        "id": 1,
        "n": 2**60,
        "f": 0.5,
        "kind": "007",
        "at": DateTime.parse("2024-01-31T08:30:00.000000001[Europe/Paris]"),
        "took": Duration.parse("PT1H"),
        "price": 1.1,
        "o.x": "2024-01-31",
    },
    {"id": 2},
]


@pytest.mark.parametrize("kind", ["pandas", "polars", "arrow", "stream", "parquet", "dicts"])
def test_frames(db, chunking, kind):
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    frame = pd.DataFrame(
        {
            "n": pd.array([2**60, None], "Int64"),
            "f": [0.5, float("nan")],
            "kind": pd.Categorical(["007", None]),
            "at": pd.to_datetime(["2024-01-31 08:30:00.000000001", None]).tz_localize(
                "Europe/Paris"
            ),
            "took": pd.to_timedelta(["1h", None]),
            "price": [Decimal("1.10"), None],
            "o": [{"x": "2024-01-31"}, None],
        },
        index=pd.Index([1, 2], name="id"),
    )
    frame.to_parquet("t.parquet", index=True)
    table = pa.table(frame.reset_index())
    source = {
        "pandas": frame,
        "polars": pl.from_arrow(table),
        "arrow": table,
        "stream": table.to_reader(),
        "parquet": Path("t.parquet"),
        "dicts": iter(frame.reset_index().to_dict("records")),
    }[kind]
    seen = []
    db.import_table(source, cls="Thing", key="id", progress=lambda *now: seen.append(now))
    assert [typed(sorted(row.items())) for row in stored(db)] == [
        typed(sorted(row.items())) for row in FRAME_ROWS
    ]
    assert seen[-1][0] == seen[-1][1] > 0


def test_values_without_a_counterpart(db):
    with fails(db, "the records, row 2, column 'v': a value of type complex can't be stored"):
        db.import_table([{"v": 1}, {"v": 1j}], cls="Thing")
    db.import_table([{"v": Decimal("0.12345678901234567890")}, {"v": Decimal("1.5")}], cls="Thing")
    assert stored(db) == [{"v": "0.12345678901234567890"}, {"v": "1.5"}]


def test_a_missing_library_is_named(db, put, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with fails(db, "pip install openpyxl", graphdb.NotFoundError):
        put(b"PK\x03\x04", "t.xlsx")


def test_rows_that_were_taken_for_a_title_are_quoted(put):
    (note,) = put("name\nAnn\nSmith, Bob\nJones, Al\n").notes
    assert "above it: 'name', 'Ann';" in note


@pytest.mark.parametrize(("index", "is_noted"), [(["Oslo", "Rome"], True), ([7, 3], False)])
def test_an_unnamed_index_with_data_in_it_is_noted(db, index, is_noted):
    pytest.importorskip("pyarrow")
    frame = pytest.importorskip("pandas").DataFrame({"size": [1, 2]}, index=index)
    frame.to_parquet("t.parquet")
    for source in frame, "t.parquet":
        notes = db.import_table(source, cls="City", dry_run=True).notes
        assert ("the index has no name" in " ".join(notes)) == is_noted
