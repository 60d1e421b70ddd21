import json
import random
from itertools import permutations

import networkx
import pytest
from click.testing import CliRunner

import graphdb
from graphdb import NotFoundError, ValidationError
from graphdb.cli import main
from graphdb.code import AmbiguousNameError, ask, questions

SHOP = """
Script shop.main shop/main.py:1
Function shop.main.run shop/main.py:3
Class shop.cart.Cart shop/cart.py:1
Method shop.cart.Cart.total shop/cart.py:2
Function shop.cart.tax shop/cart.py:8
Function bills.pay.total bills/pay.py:1
Function bills.pay.charge bills/pay.py:5
shop.main CALLS shop.main.run 9
shop.main.run CALLS shop.cart.Cart.total 4
shop.main.run CALLS shop.cart.Cart.total 6
bills.pay.charge CALLS shop.cart.Cart.total 6 regex
shop.cart.Cart.total CALLS shop.cart.tax 3
shop.cart.tax CALLS !math.ceil 9
bills.pay.charge ? total 6
bills.pay.charge ? send 7
shop.cart.tax ? rate 9
"""
DATA = """
Database db
Table db:orders schema.sql:1
Field db:orders.order_status schema.sql:2
Table db:notes schema.sql:5
Field db:notes.statement schema.sql:6
Function shop.a.save shop/a.py:1
Function shop.a.show shop/a.py:5
Function bills.b.show bills/b.py:1
shop.a.save CREATES db:orders 2
shop.a.save WRITES db:orders 3 regex
shop.a.save DELETES db:notes 4
shop.a.show READS db:notes 6
bills.b.show READS db:orders 2
"""


def column(answer, name):
    return [row[name] for row in answer]


def test_callers_with_their_places_and_what_may_be_missing(db, supply):
    supply(SHOP)
    answer = ask(db, "callers", "Cart.total")
    assert list(answer) == [
        ("bills.pay.charge", "bills/pay.py", 6, [6], False, "regex"),
        ("shop.main.run", "shop/main.py", 4, [4, 6], False, "compiler"),
    ]
    assert answer.unresolved == 3
    assert answer.unresolved_calls == [("total", "bills.pay.charge", "bills/pay.py", 6)]
    sure = ask(db, "callers", symbol="Cart.total", min_confidence="compiler")
    assert column(sure, "caller") == ["shop.main.run"]


def test_an_empty_answer_still_counts_unresolved_calls(db, supply):
    supply(SHOP)
    answer = ask(db, "callers", "pay.total")
    assert (len(answer), answer.unresolved, len(answer.unresolved_calls)) == (0, 3, 1)


def test_files_call_files_and_symbols_call_symbols(db, supply):
    supply(SHOP)
    assert column(ask(db, "callers", "shop/cart.py"), "file") == ["bills/pay.py", "shop/main.py"]
    assert column(ask(db, "callees", "shop/main.py"), "callee") == ["shop:shop/cart.py"]
    assert column(ask(db, "call_chains", "main.py"), "callee") == ["shop:shop/cart.py"]
    assert column(ask(db, "callees", "tax"), "callee") == ["math.ceil"]
    assert column(ask(db, "callers", "math.ceil"), "caller") == ["shop.cart.tax"]


def test_the_scope_of_callees_is_their_caller(db, supply):
    supply(SHOP)
    counts = [ask(db, "callees", name).unresolved for name in ("run", "charge", "bills/pay.py")]
    assert counts == [0, 2, 2]


def test_call_chains_have_the_weakest_confidence(db, supply):
    supply(SHOP)
    answer = ask(db, "call_chains", "charge")
    assert [(r["depth"], r["callee"], r["file"], r["line"], r["confidence"]) for r in answer] == [
        (1, "shop.cart.Cart.total", "bills/pay.py", 6, "regex"),
        (2, "shop.cart.tax", "shop/cart.py", 3, "regex"),
        (3, "math.ceil", "shop/cart.py", 9, "regex"),
    ]
    assert answer[1]["chain"] == ["bills.pay.charge", "shop.cart.Cart.total", "shop.cart.tax"]
    assert [ask(db, "call_chains", "charge", d).unresolved for d in (2, 3)] == [2, 3]
    assert not ask(db, "call_chains", "charge", min_confidence="derived")


def test_chains_stop_at_five_calls(db, supply):
    functions = "".join(f"Function m.f{n} m.py:{n + 1}\n" for n in range(8))
    supply(functions + "".join(f"m.f{n} CALLS m.f{(n + 1) % 8}\n" for n in range(8)))
    assert column(ask(db, "call_chains", "f0"), "depth") == [1, 2, 3, 4, 5]
    assert len(ask(db, "call_chains", "f0", depth=100)) == 7


def test_chains_and_cycles_in_a_complete_graph_are_few(db, supply):
    functions = "".join(f"Function m{n}.f m{n}.py:1\n" for n in range(25))
    pairs = permutations(range(25), 2)
    supply(functions + "".join(f"m{a}.f CALLS m{b}.f\nm{a}.py IMPORTS m{b}.py\n" for a, b in pairs))
    assert len(ask(db, "call_chains", "m0.f")) == 24
    assert len(ask(db, "import_cycles")) == 25 * 24 // 2


@pytest.mark.parametrize("seed", range(4))
def test_every_import_in_a_cycle_is_shown_in_a_shortest_one(db, supply, seed):
    draw = random.Random(seed)
    edges = {(f"m{draw.randrange(12)}.py", f"m{draw.randrange(12)}.py") for _ in range(24)}
    guessed = set(draw.sample(sorted(edges), 3))
    supply("\n".join(f"{a} IMPORTS {b} 1 {'regex' * ((a, b) in guessed)}" for a, b in edges))
    for least, kept in ("regex", edges), ("compiler", edges - guessed):
        graph = networkx.DiGraph((a, b) for a, b in kept if a != b)
        expected = {
            (a, b): networkx.shortest_path_length(graph, b, a) + 1
            for a, b in graph.edges
            if networkx.has_path(graph, b, a)
        }
        answer, found = ask(db, "import_cycles", min_confidence=least), {}
        for length, cycle, file, _, confidence in answer:
            steps = set(zip(cycle, cycle[1:] + cycle[:1], strict=True))
            assert (file, confidence) == (min(cycle), "regex" if steps & guessed else "compiler")
            found = dict.fromkeys(steps, length) | found
        assert found == expected
        assert len({tuple(cycle) for cycle in column(answer, "cycle")}) == len(answer)


def test_subclasses_with_a_method(db, supply):
    supply("""
        Class m.Base m.py:1
        Method m.Base.save m.py:2
        Class m.Left m.py:4
        Class m.Right m.py:5
        Method m.Right.load m.py:6
        Class m.Both m.py:8
        Method m.Both.save m.py:9
        m.Base INHERITS !lib.Model
        m.Left INHERITS m.Base
        m.Right INHERITS m.Base
        m.Both INHERITS m.Left
        m.Both INHERITS m.Right
    """)
    found = ask(db, "subclasses_with_method", "Base", "save")
    assert list(found) == [("m.Both", 2, "m.py", 9, "compiler")]
    found = ask(db, "subclasses_with_method", method="save", base="lib.Model")
    assert column(found, "class") == ["m.Base", "m.Both"]


def test_questions_about_tables(db, supply):
    supply(DATA)
    assert list(ask(db, "table_writers", "orders")) == [
        ("shop/a.py", 2, [2], "CREATES", "compiler"),
        ("shop/a.py", 3, [3], "WRITES", "regex"),
    ]
    assert list(ask(db, "cross_module_tables")) == [
        ("db:orders", "shop", "shop/a.py", 2, "bills", "bills/b.py", 2, "compiler")
    ]
    assert list(ask(db, "status_writers", min_confidence="schema")) == [
        ("shop/a.py", 2, "CREATES", "db:orders", ["order_status"], "compiler")
    ]
    assert not ask(db, "files_with_many_tables")
    assert list(ask(db, "files_with_many_tables", 2)) == [
        ("shop/a.py", 2, 2, ["db:notes", "db:orders"], "regex")
    ]


def test_screens_that_nothing_renders(db, supply):
    supply("""
        Screen ui:home ui/home.w:1
        Screen ui:lost ui/lost.w:4
        Screen ui:maybe
        main.py RENDERS_SCREEN ui:home
        main.py RENDERS_SCREEN ui:maybe regex
    """)
    assert list(ask(db, "unrendered_screens")) == [("ui:lost", "ui/lost.w", 4)]
    assert len(ask(db, "unrendered_screens", min_confidence="compiler")) == 2


def test_unused_sets_aside_what_may_be_used_unseen(db, supply):
    supply("""
        Function m.dead m.py:1
        Function m.loops m.py:2
        m.loops CALLS m.loops
        Function m.used m.py:3
        Function m.main m.py:4
        m.main REFERENCES m.used
        Function m.sent m.py:5
        m.main ? sent 4
        Class m.Base m.py:7
        Method m.Base.__len__ m.py:8
        Method m.Base.step m.py:9
        Variable m.Base.size m.py:10
        Class m.Sub m.py:11
        Method m.Sub.step m.py:12
        Parameter m.Sub.step.self m.py:12
        m.Sub INHERITS m.Base
        m.Sub.step OVERRIDES m.Base.step
        Class m.View m.py:14
        Method m.View.get m.py:15
        Method m.View._helper m.py:16
        m.View INHERITS !web.View
        m.main CALLS m.View
        Function tests.test_m.test_it tests/test_m.py:1
        Function m.latest contest/latest.py:1
        {"entity": "Function", "qualified_name": "n.home", "values": {"decorators": ["route"]}}
    """)
    assert column(ask(db, "unused"), "symbol") == [
        *("m.latest", "m.dead", "m.loops", "m.Base.step", "m.Sub", "m.View._helper")
    ]
    doubts = {row["symbol"]: row["doubt"] for row in ask(db, "unused", all=True) if row["doubt"]}
    assert doubts == {
        "m.main": "entry point",
        "n.home": "decorated",
        "m.sent": "unresolved call",
        "m.Base.__len__": "special name",
        "m.Base.size": "field or inner class",
        "m.Sub.step": "overrides",
        "m.View.get": "outside base class",
        "tests.test_m.test_it": "test",
    }


def test_stale_entities_are_passed_over_even_along_a_users_relationships(db, supply):
    supply(SHOP + "Function shop.cart.old shop/cart.py:20\nScreen ui:old\nshop.cart.old ? x 1")
    db.query(
        "MATCH (old {name: 'old'}), (tax {name: 'tax'}), (run {name: 'run'}) "
        "CREATE (old)-[:CALLS]->(tax), (run)-[:CALLS]->(old), (run)-[:CALLS]->(tax)"
    )
    supply(SHOP)
    answer = ask(db, "callers", "tax")
    assert sorted(column(answer, "caller")) == ["shop.cart.Cart.total", "shop.main.run"]
    assert answer.unresolved == 3
    for question in ("callees", "run"), ("call_chains", "run"), ("unused", True):
        assert "old" not in str(list(ask(db, *question)))
    assert not ask(db, "unrendered_screens")
    with pytest.raises(NotFoundError, match=r"shop\.cart\.old .* is stale"):
        ask(db, "callers", "old")


@pytest.mark.parametrize(
    "name",
    [
        *("shop.cart.Cart.total", "cart.Cart.total", "Cart.total()", "shop.Cart.total"),
        *("shop/cart.py:total", "cart.py::Cart::total"),
    ],
)
def test_the_ways_to_name_a_symbol(db, supply, name):
    supply(SHOP)
    assert ask(db, "callers", name).subject.qualified_name == "shop.cart.Cart.total"


@pytest.mark.parametrize(
    "name", ["shop/cart.py", "./shop/cart.py", "cart.py", "shop:shop/cart.py", "/a/shop/cart.py"]
)
def test_the_ways_to_name_a_file(db, supply, name):
    supply(SHOP)
    assert ask(db, "callers", name).subject.qualified_name == "shop:shop/cart.py"


def test_an_ambiguous_name_lists_the_candidates(db, supply):
    supply(SHOP)
    with pytest.raises(
        AmbiguousNameError, match=r"bills.pay.total \(Function, bills/pay.py:1"
    ) as e:
        ask(db, "callers", "total")
    assert [each.file for each in e.value.candidates] == ["bills/pay.py", "shop/cart.py"]


def test_files_tell_apart_symbols_of_one_qualified_name(db, supply):
    supply("""
        Function main.go a/main.py:1
        Function main.go b/main.py:1
        Function main.one a/main.py:4
        Function main.two b/main.py:4
        main.one CALLS main.go
        main.two CALLS main.go
    """)
    with pytest.raises(AmbiguousNameError, match="FILE:NAME"):
        ask(db, "callers", "main.go")
    assert column(ask(db, "callers", "b/main.py:go"), "caller") == ["main.two"]


def test_a_modules_name_wins_with_a_warning(db, supply):
    supply("Script main main.py:1\nFunction main.main main.py:2\nmain CALLS main.main 5")
    answer = ask(db, "callees", "main")
    assert (answer.subject.kind, len(answer)) == ("Script", 1)
    assert "also fits main.main" in answer.warnings[0]
    assert column(ask(db, "callers", "main"), "caller") == ["main"]


def test_repositories_are_kept_apart(db, supply):
    cycle = "a.py IMPORTS b.py\nb.py IMPORTS a.py\nScreen ui:s\n"
    supply(SHOP + DATA + cycle)
    supply(SHOP + DATA + cycle + "shop.main ? more 1", repository="fork")
    with pytest.raises(AmbiguousNameError, match=r"in fork(.|\n)*or the repository"):
        ask(db, "callers", "tax")
    for repository, unresolved in ("repo", 3), ("fork", 4):
        answer = ask(db, "callers", "Cart.total", repository=repository)
        assert (len(answer), answer.unresolved, len(answer.unresolved_calls)) == (2, unresolved, 1)
    for question in (
        *([name] for name in ("import_cycles", "unused", "cross_module_tables")),
        *(["status_writers"], ["unrendered_screens"], ["files_with_many_tables", 1]),
    ):
        assert len(ask(db, *question)) == 2 * len(ask(db, *question, repository="fork")) > 0


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["caller", "tax"], {}, "no question 'caller'; did you mean 'callers'"),
        (["zzz"], {}, "there are callers, callees"),
        (["callers", "chrage"], {}, "did you mean 'bills.pay.charge'"),
        (["callers", "Basket.total"], {}, "did you mean '.*total'"),
        (["callers", "shop/crat.py"], {}, "did you mean 'shop/cart.py'"),
        (["callers", "') RETURN 1 //"], {}, "there is no symbol or file"),
        (["table_writers", "tax"], {}, "expected a table, but 'tax' is shop.cart.tax"),
        (["callers"], {}, "callers needs symbol"),
        (["callers", " "], {}, "expected a name"),
        (["callers", 7], {}, "symbol must be a string"),
        (["callers", "a", "b"], {}, "'b' is one too many"),
        (["callers", "a"], {"symbol": "b"}, "given twice"),
        (["callers"], {"symbl": "b"}, "did you mean 'symbol'"),
        (["call_chains", "run", 0], {}, "positive integer"),
        (["unused"], {"repository": "x"}, "no repository 'x'; the project has 'repo'"),
        (["unused"], {"min_confidence": "compiled"}, "did you mean 'compiler'"),
        ([None], {}, "expected a question"),
    ],
)
def test_mistakes(db, supply, arguments, options, message):
    supply(SHOP)
    with pytest.raises((NotFoundError, ValidationError), match=message):
        ask(db, *arguments, **options)


def test_a_project_without_code(db):
    with pytest.raises(NotFoundError, match="holds no code"):
        graphdb.code.ask(db, "unused")


def test_the_command(run, supply):
    supply(SHOP)
    result = run("ask", "callers", "Cart.total", "--format", "json")
    assert [row["caller"] for row in json.loads(result.stdout)] == [
        *("bills.pay.charge", "shop.main.run")
    ]
    assert result.stderr.splitlines() == [
        "About shop.cart.Cart.total (Method, shop/cart.py:2)",
        "3 calls in scope went unresolved",
        "1 of them has the name 'total':",
        "  bills.pay.charge  (total)  bills/pay.py:6",
    ]
    for words in (
        ["run", "2"],
        ["depth=2", "run"],
        ["entry=run", "--param", "depth=2", "--repository", "repo"],
    ):
        assert "(2 rows)" in run("ask", "call_chains", *words).stdout
    assert "entry point" not in run("ask", "unused", "all=true").stderr
    assert "fits 2 entities" in run("ask", "callers", "total", status=1).stderr
    assert "positive integer" in run("ask", "call_chains", "run", "x", status=1).stderr
    assert "callers, callees" in run("ask", status=2).stderr


def test_the_list_is_a_script_that_the_shell_runs(run, supply):
    supply(SHOP + DATA)
    listed = json.loads(run("ask", "--list", "--format", "json").stdout)
    assert [each["text"] for each in listed] == [each.text for each in questions().values()]
    script = run("ask", "--list").stdout.replace("qualified.name", "shop.cart.tax")
    result = CliRunner().invoke(main, ["shell", "--db", "db"], input=script)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.count(" row") == len(listed)
    assert "shop.cart.Cart.total" in result.stdout
