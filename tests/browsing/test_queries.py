import json
import threading

import pytest

from graphdb import ImmutableError, LimitError, QueryError, ValidationError
from graphdb.browsing import nodes
from graphdb.browsing.queries import Limits, run
from graphdb.query import programs
from graphdb.values import budget

ENDLESS = "UNWIND range(1, 9999) AS a UNWIND range(1, 9999) AS b UNWIND range(1, 9999) AS c "
TEXT = "WITH reduce(s = 'x', i IN range(1, 22) | s + s) AS s "  # Four million characters.


def test_rows_are_json(fleet):
    result = run(fleet, "RETURN $a AS a, date('2020-01-02') AS d, 0.0 / 0.0 AS n", {"a": [1, None]})
    assert (result.columns, result.rows) == (["a", "d", "n"], [[[1, None], "2020-01-02", "NaN"]])
    assert (result.truncated_by, result.elements) == (None, None)
    assert "Car" in run(fleet, "MATCH (n:Cra) RETURN n").warnings[0]


@pytest.mark.parametrize(("count", "cut"), [(2, None), (3, None), (4, "rows")])
def test_a_result_is_cut_only_past_the_limit(fleet, count, cut):
    result = run(fleet, f"UNWIND range(1, {count}) AS n RETURN n", limits=Limits(rows=3))
    assert (result.rows, result.truncated_by) == ([[1], [2], [3]][:count], cut)


def test_an_endless_result_costs_only_its_limit(fleet):
    assert run(fleet, ENDLESS + "RETURN c").truncated_by == "rows"


def test_the_size_is_that_of_the_json(fleet):
    query = "MATCH (n)-[r]->() RETURN n, r, {a: [], b: {}, c: 'é\\n'}"
    whole = run(fleet, query).rows
    size = len(json.dumps(whole, separators=(",", ":"), ensure_ascii=False).encode()) - 1
    assert run(fleet, query, limits=Limits(bytes=size)).truncated_by is None
    result = run(fleet, query, limits=Limits(bytes=size - 1))
    assert (result.rows, result.truncated_by) == (whole[:-1], "size")


def test_one_huge_value_gives_no_row(fleet):
    result = run(fleet, TEXT + "RETURN s + s")
    assert (result.rows, result.truncated_by) == ([], "size")


@pytest.mark.parametrize(
    "query",
    [
        ENDLESS + "RETURN sum(a + b + c)",
        ENDLESS + "RETURN c ORDER BY c",
        TEXT + "RETURN " + " + ".join(["size(toUpper(s))"] * 200),
        "RETURN 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!' =~ '(a|aa)+(a|aa)+\\\\1b'",
    ],
    ids=["sum", "sort", "no loop", "pattern"],
)
def test_time_cuts_a_result(fleet, query):
    assert run(fleet, query, limits=Limits(seconds=0.05)).truncated_by == "time"


def test_rows_found_in_time_are_kept(fleet):
    query = ENDLESS + "WITH * WHERE a + b + c = 3 RETURN c"
    run(fleet, query + " LIMIT 1")  # Imports would count towards the limit.
    result = run(fleet, query, limits=Limits(0.5))
    assert (result.rows, result.truncated_by) == ([[1]], "time")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("RETURN size(range(0, 1000000))", "limit of 1,000,000"),
        (TEXT + "RETURN size(s + s + s)", "limit of 10,000,000"),
        (TEXT + "RETURN size(replace(s, 'x', 'xxx'))", "limit of 10,000,000"),
        (TEXT + "RETURN size(split(s, ''))", "limit of 1,000,000"),
        (TEXT + "RETURN split(s, [i IN range(1, 9999) | 'y' + i])", "too much long text"),
        (TEXT + "RETURN s IN [i IN range(1, 9999) | s]", "too much long text"),
        (TEXT + "UNWIND range(1, 999) AS i RETURN i ORDER BY s", "too much long text"),
        (TEXT + "WITH [i IN range(1, 99) | s] AS l RETURN l = l", "repeats"),
        ("RETURN reduce(l = [1], i IN range(1, 22) | [l, l])", "repeats"),
        (TEXT + "RETURN toFloatList([i IN range(1, 99) | s])", "repeats"),
        (TEXT + "CALL db.searchText(s, 'name') YIELD node RETURN node", "than 10,000 characters"),
        (TEXT + "RETURN 'x' =~ '[' + s + ']'", "than 10,000 characters"),
        ("RETURN 'x' =~ 'x{2001}'", "limit of 2,000 items"),
        ("RETURN 1" + " " * 20_000, "more than 20,000 characters"),
    ],
    ids=lambda value: value[-30:].strip(),
)
def test_large_values_are_refused(fleet, query, message):
    with pytest.raises(LimitError, match=message):
        run(fleet, query)


@pytest.mark.parametrize("runtime", ["", "CYPHER runtime=slotted "])
@pytest.mark.parametrize("aggregate", ["size(collect(a))", "percentileDisc(a, 0.5)"])
def test_large_aggregates_are_refused(fleet, monkeypatch, runtime, aggregate):
    monkeypatch.setattr(budget, "MAX_LIST_LENGTH", 2000)
    query = f"{runtime}UNWIND range(1, 1500) AS a UNWIND [1, 2] AS b RETURN {aggregate}"
    with pytest.raises(LimitError, match="3,000 items"):
        run(fleet, query)
    assert fleet.query(query).scalar() in (3000, 750)


def test_the_limits_hold_on_arrays(db, monkeypatch):
    with db.bulk() as bulk:
        bulk.create_instances(["N"] * 3000, {"n": list(range(3000))})
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays="always"))
    # Each of the column's values is looked for in the whole list.
    query, lists = "MATCH (n:N) WHERE n.n IN $l OR n.n < 0 RETURN count(*)", {"l": [[]] * 100_000}
    assert run(db, query, lists, Limits(seconds=0.3)).truncated_by == "time"
    monkeypatch.setattr(budget, "MAX_LIST_LENGTH", 2000)
    with pytest.raises(LimitError, match="3,000 items"):
        run(db, "MATCH (n:N) RETURN size(collect(n.n))")


def test_a_long_sort_keeps_its_order(fleet):
    query = "UNWIND range(1, 25000) AS n WITH n ORDER BY n % 7 DESC RETURN collect(n)"
    assert run(fleet, query).rows == [[sorted(range(1, 25001), key=lambda n: -(n % 7))]]


def test_memory_stops_a_query(fleet):
    query = TEXT + "RETURN size([i IN range(1, 200) | s + i])"
    with pytest.raises(LimitError, match="memory limit of 16 MiB"):
        run(fleet, query, limits=Limits(memory=16 << 20))


@pytest.mark.parametrize("value", [[0] * 200_001, "x" * 10_000_001], ids=["list", "text"])
def test_large_parameters_are_refused(fleet, value):
    with pytest.raises(LimitError, match="the parameters have more than"):
        run(fleet, "RETURN size($p.q)", {"p": {"q": value}})


def test_the_tight_limits_reach_no_other_query(fleet):
    query, sizes = "RETURN size(range(0, 1000000))", []
    with budget.Budget(60, 1 << 30).applied():
        other = threading.Thread(target=lambda: sizes.append(fleet.query(query).scalar()))
        other.start()
        other.join()
    with pytest.raises(LimitError):
        run(fleet, query)
    assert [*sizes, fleet.query(query).scalar()] == [1_000_001] * 2


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:New)",
        "MATCH (n) DETACH DELETE n",
        "MATCH (n) CALL (n) { SET n.x = 1 } RETURN n",
        "FOREACH (i IN [1] | MERGE (:New))",
        "PROFILE CREATE (:New)",
        "CREATE CLASS New",
        "ALTER CLASS Car SET wheels = 3",
        "CREATE PROJECT new",
        "DROP PROJECT `hidden-tenant`",
        "DROP PROJECT `hidden-tenan`",
        "CREATE INDEX FOR (n:Car) ON (n.x)",
        "CREATE CONSTRAINT FOR (n:Car) REQUIRE n.x IS UNIQUE",
    ],
)
def test_writes_are_refused(fleet, query):
    before = fleet.revision, fleet.environment.projects()
    with pytest.raises(ImmutableError, match="only reading is allowed") as caught:
        run(fleet, query)
    assert caught.value.line == 1
    assert (fleet.revision, fleet.environment.projects()) == before


@pytest.mark.parametrize(
    "query",
    [
        "LOAD CSV FROM 'a.csv' AS r RETURN r",
        "CALL { LOAD CSV FROM 'a.csv' AS r RETURN r } RETURN r",
        "RETURN COLLECT { LOAD CSV FROM 'a.csv' AS r RETURN r }",
        "RETURN 1 AS r UNION LOAD CSV FROM 'a.csv' AS r RETURN r",
    ],
)
def test_no_file_is_read(fleet, query):
    assert "secret" in str(list(fleet.query(query)))
    with pytest.raises(QueryError, match="LOAD CSV is not allowed"):
        run(fleet, query)


@pytest.mark.parametrize("query", ["SHOW PROJECTS", "USE other MATCH (n) RETURN n"])
def test_other_projects_are_refused(fleet, query):
    with pytest.raises(QueryError, match=r"(SHOW PROJECTS|USE) is not"):
        run(fleet, query)


def test_nothing_shows_another_project(env, db):
    env.project("hidden-tenant")
    (other,) = (n.nref for n in env.children(5) if n.name == "hidden-tenant")
    env.set_name(other, "hidden-mieter", language="de")
    db.query("CREATE RELATIONSHIP FILED RECIPROCAL FILES TARGET CATEGORY")
    db.add_relationship(db.create_instance("a", None), "FILED", env.get_node(5))
    shows = "CLASSES ATTRIBUTES RELATIONSHIPS RULES CONSTRAINTS TEMPLATES LANGUAGES NAMES INDEXES"
    for query in [
        *(f"SHOW {what}" for what in shows.split()),
        f"MATCH (n) WHERE id(n) IN [{other}, -{other}] RETURN n",
        "MATCH ()-[:FILED]->()-[:Child|Parent*0..]-(n) RETURN n",
        "CALL db.nodesNamed('hidden-mieter')",
        "DESCRIBE CLASS `hidden-tenan`",
        "MATCH (n:`hidden-tenan`) RETURN n.`hidden-tenan`",
    ]:
        try:
            answer = repr(run(db, query, elements=True))
        except QueryError as error:
            answer = str(error)
        assert "hidden-tenant" not in answer and "mieter" not in answer, query
    assert "hidden" not in repr(nodes.details(db, "c5"))


def test_elements_have_each_thing_once_and_every_end(fleet, ids):
    query = "MATCH (:Truck)-[r:MADE_BY]->() MATCH p = (:Door)-[:Parent]->() RETURN {r: [r, r]}, p"
    found = run(fleet, query, elements=True).elements
    assert [n["data"]["label"] for n in found["nodes"]] == ["Volta Works", "Van 7", "rear door"]
    edges = [each.edge for each in nodes.details(fleet, ids["Van 7"]).neighbours]
    assert [e["data"] for e in found["edges"]] == [
        {"id": e.id, "source": e.source, "target": e.target, "label": e.label}
        for e in edges
        if e.label != "TOWS"
    ]


def test_a_class_in_a_row_has_a_class_id(fleet):
    (_, car) = run(fleet, "MATCH ()-[r:SELLS]->() RETURN r", elements=True).elements["nodes"]
    assert car["data"]["id"] == f"c{fleet.environment.get_class('Car').nref}"


def test_a_snapshot_stays_open_and_unchanged(db):
    with db.snapshot() as view:
        db.query("CREATE ()")
        assert [run(view, "MATCH (n) RETURN count(n)").rows for _ in "ab"] == [[[0]]] * 2


@pytest.mark.parametrize(
    "call",
    [
        lambda db: Limits(seconds=-1),
        lambda db: Limits(rows=0),
        lambda db: run(db, None),
        lambda db: run(db, "RETURN '\ud800'"),
        lambda db: run(db, "RETURN $a", {"a": "\ud800"}),
        lambda db: run(db, "RETURN 1", [1]),
        lambda db: run(db.environment, "RETURN 1"),
    ],
)
def test_bad_arguments(fleet, call):
    with pytest.raises(ValidationError):
        call(fleet)


def test_a_stream_stops_at_its_timeout(fleet):
    with pytest.raises(LimitError, match="timeout"):
        next(fleet.stream(ENDLESS + "RETURN sum(a + b + c)", timeout=0.01))
