"""Short queries that would take time or memory out of all proportion, whatever their timeout."""

import time

import pytest

import graphdb
from graphdb.query import programs
from graphdb.query.runtime.library import AGGREGATES, FUNCTIONS
from graphdb.values import sharing

# 2^60 items, in sixty small containers.
VAST = {
    "list": "WITH reduce(t = 1, i IN range(1, 60) | [t, t]) AS t",
    "map": "WITH reduce(t = 1, i IN range(1, 60) | {a: t, b: t}) AS t",
}
READERS = [
    "RETURN t",
    "RETURN t = t",
    "RETURN t < t",
    "RETURN t IN [t]",
    "RETURN CASE t WHEN t THEN 1 END",
    "RETURN count(DISTINCT t)",
    "RETURN min(t) IS NULL",
    "RETURN 1 ORDER BY t DESC",
    "RETURN valueType([t])",
    "CREATE ({x: [t]})",
    "MERGE ({x: t})",
    "DELETE {a: [t]}.a",
]
LIST_READERS = [
    "MATCH (n {x: t}) RETURN n",
    "MATCH (n) WHERE n.x IN t RETURN n",
    f"RETURN t IS :: {'LIST<' * 40}ANY{'>' * 40}",
]


def numbered(part, times):
    return "".join(part.replace("#", str(n)) for n in range(times))


@pytest.mark.parametrize(
    ("kind", "reader"),
    [(kind, reader) for kind in VAST for reader in READERS] + [("list", r) for r in LIST_READERS],
)
def test_a_value_that_repeats_its_parts_without_end_is_refused(db, kind, reader):
    db.query("UNWIND range(1, 50) AS x CREATE ({x: x})")
    with pytest.raises(graphdb.LimitError, match="so often that their repeats"):
        db.query(f"{VAST[kind]} {reader}")


def test_such_a_value_can_be_read_in_part(db):
    assert db.query(f"{VAST['list']} RETURN size(t), t{'[1]' * 60}, t = []")[0] == (2, 1, False)


def test_only_repeats_count_towards_the_limit(db, monkeypatch):
    monkeypatch.setattr(sharing, "MAX_REPEATED_ITEMS", 6)
    assert db.query("RETURN [x IN range(1, 9) | [x, x]]").scalar() == [[x, x] for x in range(1, 10)]
    text = "WITH [1, 2, 3] AS t RETURN [x IN range(1, $n) | t]"
    assert db.query(text, {"n": 3}).scalar() == [[1, 2, 3]] * 3
    with pytest.raises(graphdb.LimitError):
        db.query(text, {"n": 4})


def test_a_list_that_holds_itself_is_too_deep_to_store(db):
    loop = []
    loop += [loop, loop]
    with pytest.raises(graphdb.ValidationError, match="nested at most 32 deep"):
        db.create_instance("a", None, values={"x": loop})


@pytest.mark.parametrize(
    "call", ["date({year: t})", "duration({days: t})", "datetime({year: 1, timezone: t})"]
)
def test_an_error_shows_only_the_start_of_such_a_value(db, call):
    with pytest.raises(graphdb.QueryError, match=r"must be a.*, not \[\[\[.{,57}\n"):
        db.query(f"{VAST['list']} RETURN {call}")


@pytest.mark.parametrize("kind", VAST)
def test_no_function_reads_such_a_value_to_its_end(db, kind):
    answered = set()
    for name, function in {**FUNCTIONS, **AGGREGATES}.items():
        arguments = ", ".join(["[t, 1][0]"] * len(function.parameters))
        try:
            db.query(f"{VAST[kind]} RETURN {name}({arguments}) IS NULL")
        except graphdb.GraphDBError:
            continue
        answered.add(name)
    assert {"coalesce", "collect", "isempty"} <= answered
    assert not {"valuetype", "nullif", "min"} & answered


def test_copying_out_one_long_list_of_nodes_stops_at_the_timeout(db):
    db.query("CREATE ({x: 1})")
    with pytest.raises(graphdb.LimitError, match="timeout"):
        db.query("MATCH (n) RETURN reduce(t = [n], i IN range(1, 21) | t + t)", timeout=0.3)


@pytest.mark.parametrize(
    "text",
    [
        "MATCH (n)" + numbered("-[:R*0..]-(n)", 2000),
        "MATCH (n)" + numbered("-->(m#)", 4000),
        "MATCH (n)" + numbered(", (m#:A)", 4000),
        "MATCH (n {x: 1" + numbered(", k#: #", 6000) + "})",
    ],
    ids=["loops", "chain", "patterns", "properties"],
)
def test_planning_stops_at_the_timeout(db, text):
    query = graphdb.parse_query(f"{text} RETURN n")
    start = time.process_time()
    with pytest.raises(graphdb.LimitError, match="timeout"):
        db.query(query, timeout=0.01)
    assert time.process_time() - start < 2


def test_a_plan_that_is_soon_made_is_kept_despite_the_timeout(db, monkeypatch):
    monkeypatch.setattr(programs, "_GRACE", 60)
    text = "UNWIND [1] AS x RETURN x"
    with pytest.raises(graphdb.LimitError):
        db.query(text, timeout=0)
    monkeypatch.delattr(programs, "Planner")
    assert db.query(text).scalar() == 1


@pytest.mark.usefixtures("every_way")
def test_a_long_run_of_projections_does_not_exhaust_the_stack(db):
    db.query("CREATE ({x: 1})")
    text = "MATCH (n) WITH n.x AS t" + " WITH t + 1 AS t" * 1100 + " RETURN t"
    assert db.query(text).scalar() == 1101


def test_stars_that_stand_for_too_many_variables_are_refused(monkeypatch):
    monkeypatch.setattr("graphdb.query.syntax.limits.MAX_STARRED", 55)
    assert len(graphdb.parse_query(numbered("WITH *, 1 AS x# ", 10) + "RETURN *").columns) == 10
    with pytest.raises(graphdb.LimitError, match="over 55 variables in all"):
        graphdb.parse_query(numbered("WITH *, 1 AS x# ", 11) + "RETURN *")


@pytest.mark.parametrize("use", ["CREATE ({x: t})", "MATCH (n {x: t}) RETURN n"])
def test_a_list_of_one_long_string_many_times_is_not_encoded(db, use):
    db.query("UNWIND range(1, 50) AS x CREATE ({x: x})")
    text = "WITH [i IN range(1, 600) | $s] AS t "
    with pytest.raises(graphdb.LimitError, match="so often that their repeats"):
        db.query(text + use, {"s": "a" * 10**6})
    assert len(db.query(text + "RETURN t", {"s": "a" * 10**6}).scalar()) == 600


def test_a_type_nested_without_end_is_refused(db):
    with pytest.raises(graphdb.QueryError, match="nested at most 500 deep"):
        db.query("RETURN cypher.isTyped(1, $t)", {"t": "LIST<" * 10**5 + "ANY" + ">" * 10**5})


@pytest.mark.parametrize(
    "pattern",
    [
        "(?x)(a{3000}) {3000}",
        "(?x)#[\n(a{3000}){3000}",
        "(?x)(a{3000}#(\n){3000}",
        "((?x))#(a{3000}){3000}",
        "(a{3000})(?i){3000}",
        r"(a{3000})\Q\E{3000}",
        "(" * 30 + "a" + "+)" * 30,
        "(" * 24 + "a" + "{1,2}b)" * 24,
        "(" * 14 + "a" + "{2,}b)" * 14,
    ],
)
def test_a_pattern_is_too_large_however_its_repeats_are_written(db, pattern):
    with pytest.raises(graphdb.LimitError, match="100,000 items"):
        db.query("RETURN 'a' =~ $p", {"p": pattern})


@pytest.mark.parametrize("pattern", ["((?1))", "(?<n>(?&n))", "(a{3000})(?#){3000}", "(*SKIP)"])
def test_groups_that_java_lacks_are_refused(db, pattern):
    with pytest.raises(graphdb.QueryError, match="unknown kind of group"):
        db.query("RETURN 'a' =~ $p", {"p": pattern})


def test_comments_end_with_their_line_and_their_flag_with_its_group(db):
    assert db.query("RETURN 'ab# c' =~ $p", {"p": "(?x: a # [(\n b)# c"}).scalar() is True


@pytest.mark.parametrize("pattern", ["9" * 5000, r"\u0039" * 5000, r".*?\Q" + "9" * 5000], ids=len)
def test_a_long_literal_is_matched_at_once(db, pattern):
    start = time.process_time()
    rows = db.query("UNWIND [$s, $s + '8'] AS s RETURN s =~ $p", {"s": "9" * 5000, "p": pattern})
    assert list(rows) == [(True,), (False,)]
    assert time.process_time() - start < 5
