"""LOAD CSV: its rows, its place in a query, and the directory that confines it."""

import os
import tracemalloc

import pytest

import graphdb
from graphdb import LimitError, NotFoundError, QueryError, ValidationError
from graphdb.formats.formulas import guard

PEOPLE = 'id,name,team\n1,Ann,red\n\n2,"B, ""b""\nb",\n3,"",red\n'
ROWS = "LOAD CSV WITH HEADERS FROM 'file:///people.csv' AS row"


@pytest.fixture
def home(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "people.csv").write_text(PEOPLE)
    return (tmp_path / "in").resolve()


@pytest.fixture
def env(home):
    with graphdb.temporary(import_dir=home) as environment:
        yield environment


@pytest.fixture
def read(db, home):
    def read(content, headers="", options=""):
        (home / "x.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return db.query(f"LOAD CSV {headers} FROM 'x.csv' AS row {options} RETURN row")

    return read


def column(result):
    return [value for (value,) in result]


def test_rows_are_maps_with_their_line_and_file(db, home):
    path = str(home / "people.csv")
    assert list(db.query(f"{ROWS} RETURN row, linenumber(), file()")) == [
        ({"id": "1", "name": "Ann", "team": "red"}, 2, path),
        ({"id": "2", "name": 'B, "b"\nb', "team": None}, 4, path),
        ({"id": "3", "name": "", "team": "red"}, 6, path),
    ]
    assert list(db.query("RETURN linenumber(), file()")) == [(None, None)]


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("", "", []),
        ('007, a \n""\n,,\nx,,y\\', "", [["007", " a "], [""], ["x", None, "y\\"]]),
        ("sep=;\r\né;1,5\r\n".encode("utf-16"), "FIELDTERMINATOR ';'", [["é", "1,5"]]),
        ("é\tb".encode("cp1252"), r"FIELDTERMINATOR '\t'", [["é", "b"]]),
        ('"a"  "b c"', "FIELDTERMINATOR ' '", [["a", None, "b c"]]),
        ('a]"b]"', "FIELDTERMINATOR ']'", [["a", "b]"]]),
        (f"{guard('=1+1')},'tis", "", [["=1+1", "'tis"]]),
    ],
)
def test_rows_are_lists_without_headers(read, content, options, rows):
    assert column(read(content, options=options)) == rows


def test_headers(read):
    result = read('\ufeff,"a\nb", c\n0,1\n0,1,2,,\n', "WITH HEADERS")
    assert column(result) == [{"a\nb": "1", "c": None}, {"a\nb": "1", "c": "2"}]
    assert "a column without a name" in result.warnings[0]
    assert "FIELDTERMINATOR ';'" in read("a;b\n1;2", "WITH HEADERS").warnings[0]
    assert column(read("", "WITH HEADERS")) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,a\n", "line 1: the header has two columns named 'a'"),
        ("a,b\n1,2\n1,2,3\n", "line 3: the header has 2 fields, but this row has 3"),
        ("a;b\n1,5;2\n", "line 2: .*; does it need FIELDTERMINATOR ';'"),
        ('a,b\n1,2\n"1,2\n', "line 3: a quote opens here"),
        (b"\x1f\x8b\x08\0", "line 1: the file is compressed"),
    ],
)
def test_a_bad_file_is_reported_with_its_line(read, content, cause):
    with pytest.raises(QueryError, match=f"'x.csv', {cause}"):
        read(content, "WITH HEADERS")


def test_a_row_that_fails_is_named_and_nothing_is_written(db):
    with pytest.raises(QueryError, match=r"\(in the row on line 4 of 'file:///people.csv'\)"):
        db.query(f"{ROWS} MERGE (:Team {{code: row.team}})")
    assert db.query("MATCH (n) RETURN count(n)").scalar() == 0
    for rest in "WITH count(*) AS n", "WITH row LIMIT 1 WITH count(*) AS n":
        with pytest.raises(QueryError) as caught:
            db.query(f"{ROWS} {rest} RETURN n / 0")
        assert "in the row" not in str(caught.value)


@pytest.mark.usefixtures("every_way")
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"UNWIND [1, 2] AS i {ROWS} RETURN count(*)", [6]),
        ("WITH 'people' AS n LOAD CSV FROM n + '.csv' AS r SKIP 1 LIMIT 1 RETURN r[1]", ["Ann"]),
        (f"CALL {{ {ROWS} RETURN row.id AS id }} RETURN id", ["1", "2", "3"]),
        (f"RETURN COUNT {{ {ROWS} WITH row WHERE row.team = 'red' }}", [2]),
        (f"{ROWS} WITH row.id AS id ORDER BY id DESC RETURN linenumber()", [6, 4, 2]),
        (f"{ROWS} CALL {{ WITH row RETURN linenumber() AS n }} RETURN n", [2, 4, 6]),
        (f"{ROWS} CALL (row) {{ RETURN linenumber() AS n }} RETURN n", [2, 4, 6]),
        (f"{ROWS} RETURN COLLECT {{ RETURN linenumber() }}", [[2], [4], [6]]),
        (f"{ROWS} RETURN max(linenumber())", [6]),
        (f"{ROWS} WITH count(*) AS n RETURN linenumber()", [None]),
        (f"{ROWS} CREATE (n {{line: linenumber()}}) RETURN n.line + linenumber()", [4, 8, 12]),
        (f"CREATE (:A) {ROWS} MATCH (a:A) RETURN count(a)", [3]),
        (
            f"{ROWS} WITH row WHERE row.team IS NOT NULL MERGE (t {{c: row.team}}) RETURN t.c",
            ["red"] * 2,
        ),
        ("WITH 'people.csv' AS from LOAD CSV FROM from AS load RETURN count(load) AS csv", [4]),
        (
            "WITH 1 AS load, 2 AS csv, 3 AS headers RETURN load + csv + headers AS fieldterminator",
            [6],
        ),
        ("RETURN COUNT { load = () }", [0]),
    ],
)
def test_in_a_query(db, query, expected):
    assert column(db.query(query)) == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("LOAD CSV FROM 1 AS r RETURN r", "LOAD CSV needs a string"),
        ("LOAD CSV FROM null AS r RETURN r", "LOAD CSV needs a String"),
        (f"{ROWS} FIELDTERMINATOR ';;' RETURN row", "must be one character"),
        (f"{ROWS} FIELDTERMINATOR '\"' RETURN row", "must be one character"),
        (f"{ROWS} {ROWS} RETURN row", "already bound"),
        (f"{ROWS} RETURN row LIMIT linenumber()", "can't depend on variables"),
        (f"USING PERIODIC COMMIT 500 {ROWS} CREATE ()", "one transaction, so leave it out"),
        (f"{ROWS} CALL (row) {{ CREATE () }} IN TRANSACTIONS", "one transaction, so leave it out"),
    ],
)
def test_a_wrong_query(db, query, cause):
    with pytest.raises(QueryError, match=cause):
        db.query(query)


def test_explain_opens_no_file_and_rows_stream_into_a_write(db):
    query = (
        "LOAD CSV FROM 'none.csv' AS r WITH toInteger(r[0]) AS id WHERE id > 0 CREATE ({id: id})"
    )
    plan = column(db.query(f"EXPLAIN {query}"))
    assert plan[0].startswith("LoadCsv FROM 'none.csv' AS r")
    assert not any("Eager" in line for line in plan)


def test_a_long_file_takes_little_memory_and_heeds_the_timeout(db, home):
    (home / "long.csv").write_text(f"{'x' * 200},y\n" * 20_000)
    query = "LOAD CSV FROM 'long.csv' AS r RETURN count(r)"
    with pytest.raises(LimitError, match="timeout"):
        db.query(query, timeout=0)
    tracemalloc.start()
    try:
        assert db.query(query).scalar() == 20_000
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_it_is_allowed_for_one_handle_at_a_time(tmp_path, home):
    query = graphdb.parse_query(f"{ROWS} RETURN count(*)")
    with (
        graphdb.open(tmp_path / "db", import_dir=home) as env,
        graphdb.open(tmp_path / "db") as other,
    ):
        env.register_function("my.f", len)
        env.register_procedure("my.p", lambda: None)
        assert list(env.project().stream(query)) == [(3,)]
        with pytest.raises(ValidationError, match=r"--import-dir DIR.*import_dir=DIR"):
            other.project().query(query)
    with pytest.raises(ValidationError, match="is not a directory"):
        graphdb.open(tmp_path / "new", import_dir=home / "people.csv")
    assert not (tmp_path / "new").exists()


def count(db, url):
    return db.query("LOAD CSV FROM $url AS r RETURN count(r)", {"url": url}).scalar()


def test_names_of_files_inside(db, home):
    (home / "a b").mkdir()
    (home / "a b" / "100%.csv").symlink_to("../people.csv")
    for url in "FILE:/people.csv", "./people.csv", "a b/100%.csv", "file:///a%20b/100%25.csv":
        assert count(db, url) == 4
    with pytest.raises(NotFoundError, match=r"no file 'nobody\.csv' in the import directory"):
        count(db, "nobody.csv")


@pytest.mark.parametrize(
    "url",
    [
        *("../in2/x.csv", "file:///../in2/x.csv", "file:///%2e%2e%2fin2/x.csv", "{outside}/x.csv"),
        *("folder/x.csv", "link.csv", "file://{outside}/x.csv", "file://host.invalid/people.csv"),
        *("https://host.invalid/people.csv", "file:///%00", "file:///%ff", "", "pipe", "loop"),
        *("lock.mdb", "x" * 300),
    ],
)
def test_nothing_outside_is_read_or_shown_to_exist(db, home, url):
    outside = home.parent / "in2"
    (home / "folder").symlink_to(outside)
    (home / "link.csv").symlink_to(outside / "x.csv")
    (home / "loop").symlink_to("loop")
    (home / "lock.mdb").write_text("x")
    os.mkfifo(home / "pipe")

    def refusal():
        with pytest.raises((ValidationError, NotFoundError)) as caught:
            count(db, url.format(outside=outside))
        return str(caught.value)

    missing = refusal()
    outside.mkdir()
    (outside / "x.csv").write_text("secret\n")
    assert refusal() == missing


def test_a_line_of_spaces_under_a_header_is_no_row(read):
    assert column(read("a,b\n1,2\n  \n", "WITH HEADERS")) == [{"a": "1", "b": "2"}]
