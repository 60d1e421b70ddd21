"""The questions about screens, risk and requirements."""

import json
import random
from itertools import pairwise, permutations

import networkx
import pytest

from graphdb.code import AmbiguousNameError, ask, impact
from graphdb.errors import NotFoundError, ValidationError


def entity(cls, name, parent=None, **values):
    line = {"entity": cls, "qualified_name": name, "parent": parent, "values": values}
    return f"{json.dumps(line)}\n"


def link(start, type_, end, confidence="compiler", **values):
    line = {"relationship": type_, "from": start, "to": end, "confidence": confidence}
    source = {"source": "xref" if confidence == "compiler" else confidence}
    return f"{json.dumps(line | source | {'values': values})}\n"


def screens(steps, entry=""):
    """`ab` is a way from screen a to screen b."""
    steps = steps.split() if isinstance(steps, str) else steps
    names = sorted({name for step in steps for name in step})
    lines = [entity("Screen", name, is_entry=name == entry) for name in names]
    return "".join(lines + [link(a, "NAVIGATES_TO", b) for a, b in steps])


def routes(db, **options):
    return [(row["score"], "".join(row["route"])) for row in ask(db, "critical_paths", **options)]


def make_stale(db, name):
    db.query("MATCH (n {qualified_name: $name}) SET n.stale = true", {"name": name})


def test_all_screens_with_their_navigation(db, supply):
    supply(
        screens("ac ab ba", entry="a")
        + entity("DeepLink", "c.link", "c")
        + link("c.link", "NAVIGATES_TO", "c")
        + link("b", "NAVIGATES_TO", "c", "regex")
    )

    def found(**options):
        return [(row[0], *row[2:6]) for row in ask(db, "all_screens", **options)]

    assert found() == [
        ("a", True, ["b", "c"], ["b"], []),
        ("b", False, ["a", "c"], ["a"], []),
        ("c", False, [], ["a", "b"], ["link"]),
    ]
    assert found(min_confidence="compiler")[2] == ("c", False, [], ["a"], ["link"])
    make_stale(db, "b")
    assert found() == [("a", True, ["c"], [], []), ("c", False, [], ["a"], ["link"])]


@pytest.mark.parametrize(
    ("steps", "entry", "expected"),
    [
        pytest.param("ab bc cd", "a", [(6, "abcd")], id="no part of a route is listed"),
        pytest.param("ab bc ca", "b", [(6, "bca")], id="a cycle starts at the launch screen"),
        pytest.param("ab bc cb", "", [(6, "abc")], id="or where nothing leads"),
        pytest.param("ab ba bc cb", "", [(6, "ba"), (6, "bc")], id="or at the best connected"),
        pytest.param("aa ab bb", "a", [(2, "ab")], id="a loop is no connection"),
        pytest.param("aa", "a", [], id="one screen is no route"),
        pytest.param("ab xy yx", "a", [(4, "xy"), (2, "ab")], id="what is not reached"),
        pytest.param(
            "ab ac bd cd ce", "a", [(7, "acd"), (6, "ace"), (4, "ab")], id="the busier of two ways"
        ),
    ],
)
def test_critical_paths(db, supply, steps, entry, expected):
    supply(screens(steps, entry))
    assert routes(db) == expected
    assert routes(db, limit=1) == expected[:1]


@pytest.mark.parametrize("seed", range(3))
def test_critical_paths_are_the_best_of_all_shortest_ones(db, supply, seed):
    chance, names = random.Random(seed), "abcdefghijklmnop"
    tree = [(chance.choice(names[:at]), names[at]) for at in range(1, len(names))]
    graph = networkx.DiGraph(tree + chance.sample(list(permutations(names, 2)), 20))
    supply(screens(list(graph.edges), "a"))
    found = routes(db, limit=99)
    assert {name for _, route in found for name in route} == set(names)
    for score, route in found:
        ways = ["".join(way) for way in networkx.all_shortest_paths(graph, "a", route[-1])]
        scores = {way: sum(graph.degree[name] for name in way) for way in ways}
        assert score == scores[route] == max(scores.values())


def test_critical_paths_among_more_routes_than_could_be_listed(db, supply):
    layers = [["a"], *([f"{depth}_{at}" for at in range(3)] for depth in range(40))]
    steps = [(a, b) for near, far in pairwise(layers) for a in near for b in far]
    supply(screens(steps + [(b, a) for a, b in steps], "a"))
    assert ask(db, "critical_paths")[0]["length"] == 40


def test_a_route_has_its_worst_risk_its_failures_and_its_weakest_step(db, supply):
    supply(
        entity("Screen", "a", risk_score=0.2)
        + entity("Screen", "b")
        + entity("Screen", "c", risk_score=0.4)
        + link("a", "NAVIGATES_TO", "b", failure_count=2, risk_score=0.7)
        + link("b", "NAVIGATES_TO", "c", "regex", failure_count=1, risk_score=0.1)
    )
    assert list(ask(db, "critical_paths")) == [(4, 2, ["a", "b", "c"], 0.7, 3, "regex")]
    surer = [(2, 1, ["a", "b"], 0.7, 2, "compiler")]
    assert list(ask(db, "critical_paths", min_confidence="compiler")) == surer
    supply(link("b", "NAVIGATES_TO", "c"), producer="other")
    assert ask(db, "critical_paths")[0]["confidence"] == "compiler"
    make_stale(db, "c")
    assert list(ask(db, "critical_paths")) == surer


RISKS = "".join(
    entity(cls, name, risk_score=score)
    for cls, name, score in [
        *(("Function", "pay", 0.5), ("Screen", "till", 0.9)),
        *(("Endpoint", "POST", 0.49), ("Function", "odd", "high")),
    ]
)


def test_high_risk_nodes(db, supply):
    supply(RISKS)
    db.query("CREATE (:Loan {risk_score: 1.0})")
    assert [row[:3] for row in ask(db, "high_risk_nodes")] == [
        ("till", "Screen", 0.9),
        ("pay", "Function", 0.5),
    ]
    assert [len(ask(db, "high_risk_nodes", least)) for least in (0, 0.6, 1)] == [3, 1, 0]
    make_stale(db, "till")
    assert not ask(db, "high_risk_nodes", min_risk_score=0.6)


@pytest.mark.parametrize("score", [-0.1, 50, float("nan"), True, "0.5"])
def test_a_score_is_from_0_to_1(db, score):
    with pytest.raises(ValidationError, match="min_risk_score must be a number from 0 to 1"):
        ask(db, "high_risk_nodes", score)


def test_a_score_on_the_command_line(run, supply):
    supply(RISKS)
    for words in [".6"], ["min_risk_score=6e-1"], ["--param", "min_risk_score=0.6"]:
        assert "(1 row)" in run("ask", "high_risk_nodes", *words).stdout
    assert "(3 rows)" in run("ask", "high_risk_nodes", "0").stdout
    assert "from 0 to 1, not '60%'" in run("ask", "high_risk_nodes", "60%", status=1).stderr


WANTED = (
    "Function f f.py:1\nFunction g f.py:2\n"
    + "".join(
        entity("Requirement", name)
        for name in ("buy", "buy.pay", "buy.pay.card", "buy.wrap", "club", "club.points", "help")
    )
    + link("f", "IMPLEMENTS", "buy.pay", "derived", score=0.9)
    + link("f", "IMPLEMENTS", "club.points", "regex", score=0.2)
    + link("g", "IMPLEMENTS", "club.points", "regex", score=0.3)
    + link("g", "IMPLEMENTS", "help")
)


def test_unimplemented_requirements(db, supply):
    supply(WANTED)

    def found(**options):
        return {row[0]: row[4:] for row in ask(db, "unimplemented_requirements", **options)}

    bare = dict.fromkeys(["buy.pay.card", "buy.wrap"], (None, None))
    assert found() == bare | {"club": (None, None), "club.points": ("g", 0.3)}
    assert found(min_score=0.3) == bare
    assert found(min_score=0.3, min_confidence="derived") == found()
    assert found(min_score=1).keys() == found().keys() | {"buy", "buy.pay"}
    make_stale(db, "g")
    make_stale(db, "buy.wrap")
    assert found().keys() == {"buy.pay.card", "club", "club.points", "help"}
    assert found()["club.points"] == ("f", 0.2)


TILL = """
    Class app.Till app.py:1
    Method app.Till.pay app.py:2
    Function app.remember app.py:5
    Function app.Done app.py:7
    Function api.pay api.py:1
    Function api.book api.py:5
    Screen ui:app.Till app.py:1
    Screen ui:app.Done app.py:7
    Field ui:app.Till.total
    Frame ui:app.Till/main
    Component ui:app.Till/main/column
    Component ui:app.Till/main/column/ok
    Endpoint api:pay
    DataModel api:Till
    Table db:sales
    Table db:drafts
    Table db:tips
    Requirement prd:pay
    app.Till DRAWS ui:app.Till
    app.Done DRAWS ui:app.Done
    app.Till.pay HANDLES ui:app.Till/main/column/ok
    ui:app.Till NAVIGATES_TO ui:app.Done
    app.Till.pay CALLS app.remember
    app.Till.pay CALLS app.Done
    app.remember CREATES db:drafts
    app.Done READS db:tips
    app.Till.pay CALLS_ENDPOINT api:pay
    ui:app.Till CALLS_ENDPOINT api:pay
    api.pay SERVES api:pay
    api:pay ACCEPTS api:Till
    api.pay CALLS api.book regex
    api.book CALLS api.pay
    api.book WRITES db:sales
"""
TILL += link("app.Till.pay", "IMPLEMENTS", "prd:pay", "derived", score=0.9)
TILL += link("ui:app.Till", "IMPLEMENTS", "prd:pay", "regex", score=0.4)


def touched(db, **options):
    rows = ask(db, "screen_context", "Till", **options)
    return [(row["aspect"], row["name"], row["detail"], row["confidence"]) for row in rows]


def test_all_that_a_screen_touches(db, supply):
    supply(TILL)
    found = touched(db)
    assert found == [
        ("screen", "ui:app.Till", None, None),
        ("code", "app.Till", None, "compiler"),
        ("state", "ui:app.Till.total", None, "compiler"),
        ("frame", "ui:app.Till/main", None, "compiler"),
        ("component", "ui:app.Till/main/column", None, "compiler"),
        ("component", "ui:app.Till/main/column/ok", None, "compiler"),
        ("handler", "app.Till.pay", "ok", "compiler"),
        ("navigates_to", "ui:app.Done", None, "compiler"),
        ("endpoint", "api:pay", None, "compiler"),
        ("endpoint_handler", "api.pay", "pay", "compiler"),
        ("table", "db:drafts", "CREATES", "compiler"),
        ("table", "db:sales", "WRITES", "regex"),
        ("requirement", "prd:pay", "0.9", "derived"),
    ]
    assert touched(db, min_confidence="derived") == found[:11] + found[12:]
    make_stale(db, "api:pay")
    assert touched(db) == found[:8] + found[10:11] + found[12:]


def test_a_name_that_a_class_shares_with_its_screen(db, supply):
    supply(TILL.replace("DataModel api:Till", "DataModel api:Sale").replace("api:Till", "api:Sale"))
    for name in "Till", "app.Till", "app.py:Till":
        assert ask(db, "callers", name).subject.kind == "Class"
        assert ask(db, "screen_context", name).subject.kind == "Screen"
        assert (impact(db, name).subject.kind, impact(db, name).warnings) == ("Class", [])
    assert impact(db, "ui:app.Till").subject.kind == "Screen"
    with pytest.raises(NotFoundError, match="expected a screen, but 'book' is api"):
        ask(db, "screen_context", "book")
    supply(TILL)
    assert "also fits api:Till" in impact(db, "Till").warnings[0]
    supply(TILL + "Screen web:Till")
    with pytest.raises(AmbiguousNameError):
        ask(db, "screen_context", "Till")


def test_a_change_reaches_endpoints_their_clients_and_screens(db, supply):
    supply(TILL)

    def reached(name):
        return {each.qualified_name: each.reason for each in impact(db, name).reached}

    clients = dict.fromkeys(["app.Till.pay", "ui:app.Till"], "calls endpoint")
    server = {"api.book": "writes", "api.pay": "calls", "api:pay": "served by"}
    assert reached("sales") == server | clients
    assert reached("api:Till") == {"api:pay": "accepts"} | clients
    assert reached("remember") == {"app.Till.pay": "calls", "ui:app.Till": "drawn by"}


def test_repositories_are_kept_apart(db, supply):
    for repository in "repo", "fork":
        supply(TILL + RISKS + WANTED, repository=repository)
    for name in "all_screens", "critical_paths", "high_risk_nodes", "unimplemented_requirements":
        assert len(ask(db, name)) == 2 * len(ask(db, name, repository="fork")) > 0
    assert len(touched(db, repository="fork")) == 13


def test_a_loaded_screen_may_have_its_classs_qualified_name(db, supply):
    supply("Class app.Till app.py:1\nScreen app.Till app.py:1")
    assert [row["kind"] for row in ask(db, "screen_context", "app.Till")] == ["Screen"]
    assert impact(db, "app.Till").subject.kind == "Class"


def test_what_a_framework_calls_is_not_unused(db, supply):
    rpc = "Class api.Rpc api.py:9\nMethod api.Rpc.pay api.py:10\napi.Rpc.pay SERVES api:pay"
    supply(f"{TILL}{rpc}\nFunction api.old api.py:12")
    assert [row["symbol"] for row in ask(db, "unused")] == ["api.old"]
