"""Which type a column gets, and how its text is read."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb.formats.tables import shapes
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time
from tests.formats.tables.support import fails, stored, typed

JAN_31, FEB_1 = Date(2024, 1, 31), Date(2024, 2, 1)
TEXT = [
    ["007", "12"],
    ["NA", "null"],
    ["1e5", "12"],
    ["12345678901234567890", "1"],
    ["1234567890123456", "1"],
    ["+4930123", "+4930124"],
    ["1", "x"],
    ["1", "true"],
    ["1.5", "2,5"],
    ["1.2.3", "1.2"],
    ["1234-56-78", "2024-01-31"],
    ["NaN", "NaN"],
    ["C:\\new", "a\\"],
    ["'tis", "''"],
]
READ = [
    (["1", "-2", "\u22123"], [1, -2, -3]),
    (["1", "2.5", "1e5", "1.5E-3", "-inf"], [1.0, 2.5, 1e5, 0.0015, float("-inf")]),
    (["1,5", "1.234,5", "1.234", "1\u00a0234,5"], [1.5, 1234.5, 1234.0, 1234.5]),
    (["1,234.5", "1,234"], [1234.5, 1234.0]),
    (["1,234,567", "1,234"], [1234567, 1234]),
    (["1.234.567", "1.234"], [1234567, 1234]),
    (["0.125", "1.234"], [0.125, 1.234]),
    (["TRUE", "false"], [True, False]),
    (
        ["2024-01-31", "2024/02/01", "1 Feb 2024", "January 31, 2024"],
        [JAN_31, FEB_1, FEB_1, JAN_31],
    ),
    (["01/02/2024", "31/01/2024"], [FEB_1, JAN_31]),
    (["2/1/2024", "1/31/2024"], [FEB_1, JAN_31]),
    (["01.02.2024", "31.01.2024"], [FEB_1, JAN_31]),
    (
        ["2024-01-31", "2024-01-31 08:30", "1/31/2024 12:05:09 AM"],
        [LocalDateTime(2024, 1, 31, *time) for time in [(), (8, 30), (0, 5, 9)]],
    ),
    (["2024-01-31T08:30Z", "2024-01-31 08:30:00 UTC"], [DateTime(2024, 1, 31, 8, 30)] * 2),
    (["08:30", "08:30+01:00"], [LocalTime(8, 30), Time.parse("08:30+01:00")]),
    (["'=1+1", "''-x", "'@a"], ["=1+1", "'-x", "@a"]),
    (["Zoe\u0308", "\u2126"], ["Zoë", "\u2126"]),
]


def lines(cells):
    return "k;v\n" + "".join(f"k;{cell}\n" for cell in cells)


def column(db):
    return [row.get("v") for row in stored(db)]


@pytest.mark.parametrize(
    ("cells", "values"), [(c, c) for c in TEXT] + READ, ids=lambda c: str(c[0])
)
def test_a_whole_column_has_one_type(db, put, chunking, cells, values):
    put(lines(cells))
    assert typed(column(db)) == typed(values)


def test_an_empty_cell_is_null_and_quotes_are_the_empty_string(db, put):
    put('k,v,n\n1,"",""\n2,,5\n3," a ", 6 \n')
    assert stored(db) == [{"k": 1, "v": ""}, {"k": 2, "n": 5}, {"k": 3, "v": " a ", "n": 6}]


@pytest.mark.parametrize(
    ("cell", "option", "value"),
    [
        ("01/02/2024", {"date_order": "dmy"}, FEB_1),
        ("02/01/24", {"date_order": "mdy"}, FEB_1),
        ("24/02/01", {"date_order": "ymd"}, FEB_1),
        ("1.234", {"decimal": ","}, 1234),
        ("1.234", {"decimal": "."}, 1.234),
        ("1,234", {"decimal": ","}, 1.234),
    ],
)
def test_what_is_ambiguous_needs_an_option(db, put, cell, option, value):
    with fails(db, f"t.csv, line 3, column 'v': '{cell}'"):
        put(lines(["", cell]))
    with fails(db, "--" + next(iter(option)).replace("_", "-")):
        put(lines([cell]))
    put(lines([cell]), **option)
    assert typed(column(db)) == typed([value])


def test_other_columns_settle_an_order_or_a_decimal_mark(db, put):
    notes = put("a;b;c;d\n01/02/2024;31/01/2024;1,234;0,5\n").notes
    put('a,b,c\n1.234,"1,2",0.5\n', cls="Other")
    assert stored(db) == [{"a": FEB_1, "b": JAN_31, "c": 1.234, "d": 0.5}]
    assert stored(db, "Other") == [{"a": 1.234, "b": "1,2", "c": 0.5}]
    assert "t.csv: column 'a' has dates with the day first" in notes
    assert "t.csv: column 'c' was read with a decimal comma, as in 1.234,5" in notes
    with fails(db, "'1.234' may have a decimal mark or a mark between thousands"):
        put("x;y\n1.234;0,5\n")


def test_dates_that_disagree_or_do_not_exist_are_refused(db, put):
    with fails(db, "line 3, column 'v': '01/31/2024' is not a date in the order dmy"):
        put(lines(["31/01/2024", "01/31/2024"]))
    with fails(db, "--type v=string keeps the column as text"):
        put(lines(["2023-02-29"]))


def test_the_cell_that_made_a_column_text_is_noted(put, chunking):
    assert put(lines([1, 2, "n/a", 4])).notes == [
        "t.csv: column 'v' is text, because line 4 has 'n/a'"
    ]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("(300)", -300.0), ("(1,234.5)", -1234.5), ("300-", -300.0), ("\uff11\uff0e\uff15", 1.5)],
)
def test_a_number_in_another_spelling_is_read_when_asked(db, put, cell, number):
    content = f'v\n1\n2\n"{cell}"\n'
    assert put(content, dry_run=True).notes == [
        f"t.csv: column 'v' is text, because line 4 has {cell!r}; "
        f"--type v=float reads that as {number}"
    ]
    put(content, types={"v": "float"})
    assert stored(db)[-1] == {"v": number}


@pytest.mark.parametrize("cell", ["(-3)", "-3-", "(3", "(3)-", "3\u00b2", "$3"])
def test_what_only_resembles_a_number_is_refused(db, put, cell):
    with fails(db, "line 2, column 'v': expected a number"):
        put(f"v\n{cell}\n", types={"v": "float"})


def test_a_json_column_of_numbers_and_text_is_not_called_text(db, put):
    [note] = put('[{"v": 1.5},\n{"v": "n/a"}]', "t.json").notes
    assert note == "t.json: column 'v' is partly text, because line 2 has 'n/a'"
    assert stored(db) == [{"v": 1.5}, {"v": "n/a"}]


@pytest.mark.parametrize("text", ["Ada\0", "\x1b[32mAda"])
def test_a_control_character_is_kept_and_noted(db, put, chunking, text):
    [note] = put(f"v\nBo\n{text}\n").notes
    assert note.endswith(f"on line 3 {text!r} has a control character")
    assert stored(db)[-1] == {"v": text}


def test_empty_strings_are_noted_if_the_file_has_no_empty_cell(db, put, chunking):
    [note] = put('"a","b"\n"x","y"\n"z",""\n').notes
    assert note.startswith("""t.csv: column 'b' has "" on line 3, which is the empty string""")
    assert stored(db)[-1] == {"a": "z", "b": ""}
    assert put('a,b\nx,\nz,""\n', cls="Other").notes == []


def test_day_numbers_are_noted(put):
    assert "--type due_date=date reads those" in put("due_date,n\n45322,45322\n").notes[0]


@pytest.mark.parametrize(
    ("type_", "cell", "value"),
    [
        ("string", "12", "12"),
        ("string", "Zoe\u0308", "Zoe\u0308"),
        ("integer", "007", 7),
        ("integer", "7.0", 7),
        ("integer", "1234567890123456789", 1234567890123456789),
        ("float", "1e5", 1e5),
        ("boolean", "Yes", True),
        ("date", "20240131", JAN_31),
        ("date", "45322", JAN_31),
        ("date", "2024-01-31 00:00:00", JAN_31),
        ("datetime", "2024-01-31", DateTime(2024, 1, 31)),
        ("duration", "P1DT2H", Duration.parse("P1DT2H")),
        ("list", "[1, 2]", [1, 2]),
        ("list", '"a; b"', ["a", "b"]),
        ("vector", "[1, 2]", Vector([1, 2])),
        ("bytes", "aGk=", b"hi"),
    ],
)
def test_a_declared_or_given_type_decides(env, db, put, type_, cell, value):
    env.create_literal_attribute("v", type_)
    put(f"v;w;x\n{cell};{cell};1\n", types={"w": type_, "x": "skip"})
    assert typed(stored(db)) == typed([{"v": value, "w": value}])


@pytest.mark.parametrize(
    ("type_", "cell"),
    [("integer", "7.5"), ("date", "2024-01-31 08:00"), ("date", "soon"), ("list", "[1")],
)
def test_a_cell_of_another_type_is_refused(db, put, type_, cell):
    with fails(db, "t.csv, line 2, column 'v': expected"):
        put(lines([cell]), types={"v": type_})


def test_a_type_for_no_column_is_a_mistake(db, put):
    with fails(db, "did you mean 'code'?"):
        put("code\n1\n", types={"cod": "string"})


def test_later_files_keep_a_columns_type(db, put):
    put("zip,size\n02134,1.5\n")
    assert "was read as text" in put("zip,size\n10001,2\n").notes[0]
    assert typed(stored(db)[1]) == typed({"zip": "10001", "size": 2.0})


def test_files_of_one_import_agree(db):
    Path("a.csv").write_text("zip,size\n10001,2\n")
    Path("b.csv").write_text("zip,size\n02134,1.5\n")
    db.import_table(["a.csv", "b.csv"], cls="Thing")
    assert typed(stored(db)[0]) == typed({"zip": "10001", "size": 2.0})


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"0112.,-/:e", "234", "13", "2024"]), max_size=7).map("".join))
def test_no_text_has_two_shapes(text):
    having = [s for s in shapes.SHAPES if not shapes.other_than(frozenset([s])).match(f"\n{text}")]
    assert not text or having == list(filter(None, [shapes.shape_of(text)]))


def test_an_update_that_turns_numbers_into_text_says_so(put):
    put("id,age\n1,5\n2,6\n", key="id")
    assert not put("id,age\n1,5\n2,7\n", key="id").notes
    notes = put("id,age\n1,5\n2,n/a\n", key="id").notes
    assert "stored as text, though its values so far are of type integer" in " ".join(notes)
