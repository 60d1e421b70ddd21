import csv
import io
import json
import random

import networkx
import pytest

from graphdb import ValidationError
from graphdb.code import impact

ZOO = """
Script base base.py:1
Class base.Animal base.py:1
Method base.Animal.__init__ base.py:2
Method base.Animal.speak base.py:3
Method base.Animal.idle base.py:4
Script dog dog.py:1
Class dog.Dog dog.py:2
Method dog.Dog.__init__ dog.py:3
Method dog.Dog.speak dog.py:4
Class dog.Pup dog.py:6
Method dog.Pup.speak dog.py:7
Script app app.py:1
Function app.chorus app.py:3
Function app.guess app.py:6
Function app.make app.py:9
dog.Dog INHERITS base.Animal 2
dog.Pup INHERITS dog.Dog 6
dog.Dog.__init__ OVERRIDES base.Animal.__init__ 3
dog.Dog.speak OVERRIDES base.Animal.speak 4
dog.Pup.speak OVERRIDES dog.Dog.speak 7
dog REFERENCES base.Animal 1
dog.py IMPORTS base.py 1
app.py IMPORTS dog.py 1
top.py IMPORTS app.py 2
app.chorus CALLS base.Animal.speak 4
app.guess CALLS dog.Dog.speak 7 regex
app.make CALLS base.Animal.__init__ 10
app CALLS app.chorus 12
app.guess ? speak 7
app.guess ? other 8
"""


def reached(*arguments, **options):
    found = impact(*arguments, **options).reached
    assert len({each.nref for each in found}) == len(found)
    return {each.qualified_name: (each.depth, each.reason) for each in found}


def test_a_method_reaches_overriders_and_the_callers_of_what_it_overrides(db, supply):
    supply(ZOO)
    assert reached(db, "Dog.speak") == {
        "dog.Pup.speak": (1, "overrides"),
        "app.guess": (1, "calls"),
        "app.chorus": (1, "calls overridden"),
        "app": (2, "calls"),
        "repo:top.py": (3, "imports"),
    }
    assert reached(db, "Pup.speak", depth=1, min_confidence="compiler") == {
        "app.chorus": (1, "calls overridden")
    }
    found = impact(db, "Dog.speak")
    assert found.unresolved == 2
    assert found.unresolved_calls == [("speak", "app.guess", "app.py", 7)]


def test_a_call_of_a_constructor_runs_no_override(db, supply):
    supply(ZOO)
    assert reached(db, "Dog.__init__") == {}


def test_a_class_is_changed_with_its_members(db, supply):
    supply(ZOO)
    assert reached(db, "Animal", depth=1) == {
        "dog": (1, "references"),
        "dog.Dog": (1, "inherits"),
        "base.Animal.__init__": (0, "member"),
        "app.make": (1, "calls"),
        "dog.Dog.__init__": (1, "overrides"),
        "base.Animal.speak": (0, "member"),
        "app.chorus": (1, "calls"),
        "dog.Dog.speak": (1, "overrides"),
    }
    assert "repo:app.py" not in reached(db, "Animal")  # A module that only names it is the end.


@pytest.mark.parametrize("name", ["base.py", "base"])
def test_a_file_reaches_its_importers_and_no_roll_ups(db, supply, name):
    supply(ZOO)
    found = reached(db, name)
    assert [found[f"repo:{each}.py"] for each in ("dog", "app", "top")] == [
        (depth, "imports") for depth in (1, 2, 3)
    ]
    assert found["app.chorus"] == (1, "calls")


def test_tables_and_fields_reach_their_users(db, supply):
    supply("""
        Table db:orders
        Field db:orders.total
        Function a.save a.py:1
        Function a.sum a.py:4
        Function b.post b.py:1
        a.save WRITES db:orders 2
        a.sum REFERENCES_FIELD db:orders.total 5
        b.post CALLS a.save 2
        old.py READS db:orders 3
        older.py CALLS old.py 4
    """)
    assert reached(db, "orders") == {
        "a.save": (1, "writes"),
        "b.post": (2, "calls"),
        "db:orders.total": (0, "member"),
        "a.sum": (1, "uses field"),
        "repo:old.py": (1, "reads"),  # These have no symbols to stand for them.
        "repo:older.py": (2, "calls"),
    }
    assert reached(db, "orders.total") == {"a.sum": (1, "uses field")}


@pytest.mark.parametrize("seed", range(3))
def test_each_is_at_its_least_depth_by_its_most_trusted_way(db, supply, seed):
    draw = random.Random(seed)
    calls = {(draw.randrange(30), draw.randrange(30)): draw.random() < 0.3 for _ in range(90)}
    supply(
        "".join(f"Function m.f{n} m.py:{n + 1}\n" for n in range(30))
        + "".join(f"m.f{a} CALLS m.f{b} 1 {'regex' * bad}\n" for (a, b), bad in calls.items())
    )
    depths, sure = (
        networkx.shortest_path_length(
            networkx.DiGraph([(0, 0), *((b, a) for (a, b), bad in calls.items() if bad <= most)]), 0
        )
        for most in (True, False)
    )
    found = impact(db, "f0")
    assert {each.qualified_name: (each.depth, each.confidence) for each in found.reached} == {
        f"m.f{n}": (depth, "compiler" if sure.get(n) == depth else "regex")
        for n, depth in depths.items()
        if n
    }
    above = {found.subject.nref: 0}
    for each in found.reached:
        above[each.nref] = each.depth
        assert above[each.parent] == each.depth - 1
    assert {*reached(db, "f0", min_confidence="schema")} == {f"m.f{n}" for n in sure if n}


def test_a_chain_deeper_than_pythons_stack(run, supply):
    functions = "".join(f"Function m.f{n} m.py:{n + 1}\n" for n in range(1100))
    supply(functions + "".join(f"m.f{n + 1} CALLS m.f{n}\n" for n in range(1099)))
    assert len(run("impact", "f0").stdout.splitlines()) == 1100


def test_stale_entities_are_not_reached(db, supply):
    supply(ZOO + "Function app.old app.py:20")
    db.query("MATCH (a {name: 'old'}), (b {name: 'make'}) CREATE (a)-[:CALLS]->(b)")
    assert reached(db, "make") == {"app.old": (1, "calls")}
    supply(ZOO)
    assert reached(db, "make") == {}


@pytest.mark.parametrize("depth", [0, -1, True, 1.5, "2"])
def test_a_bad_depth(db, depth):
    with pytest.raises(ValidationError, match="depth must be"):
        impact(db, "f", depth=depth)


def test_the_tree(run, supply):
    supply(ZOO)
    result = run("impact", "Dog.speak", "--depth", "2")
    assert result.stdout.splitlines() == [
        "dog.Dog.speak (Method, dog.py:4)",
        "├─ app.chorus  (calls overridden)  app.py:4",
        "│  └─ app  (calls)  app.py:12",
        "├─ app.guess  (calls, regex)  app.py:7",
        "└─ dog.Pup.speak  (overrides)  dog.py:7",
        "",
        "Unresolved calls of the same name, which may be more callers:",
        "  app.guess  (speak)  app.py:7",
    ]
    assert result.stderr.splitlines() == [
        "A change reaches 4 entities within 2 steps",
        "2 calls in scope went unresolved",
    ]
    assert "`- dog.Pup.speak" in run("impact", "Dog.speak", charset="ascii").stdout
    assert "dog.Pup.speak (Method, dog.py:7)" in run("impact", "speak", status=1).stderr


def test_rows(run, supply):
    supply(ZOO)
    rows = json.loads(run("impact", "Dog.speak", "--depth", "2", "--format", "json").stdout)
    assert [(row["depth"], row["reason"], row["qualified_name"], row["via"]) for row in rows] == [
        (0, "changed", "dog.Dog.speak", None),
        (1, "calls overridden", "app.chorus", "dog.Dog.speak"),
        (2, "calls", "app", "app.chorus"),
        (1, "calls", "app.guess", "dog.Dog.speak"),
        (1, "overrides", "dog.Pup.speak", "dog.Dog.speak"),
        (None, "unresolved", "app.guess", "speak"),
    ]
    assert rows[2]["parent"] == rows[1]["nref"]


def test_names_stay_text(run, supply):
    name = json.dumps("=[bold]\x1b[2J\nx")
    supply(f"""
        Function m.f m.py:1
        {{"entity": "Function", "qualified_name": {name}, "file": "m.py"}}
        {{"relationship": "CALLS", "from": {name}, "to": "m.f"}}
    """)
    assert r"└─ =[bold]\x1b[2J\nx  (calls)  m.py" in run("impact", "f").stdout
    rows = list(csv.DictReader(io.StringIO(run("impact", "f", "--format", "csv").stdout)))
    assert rows[1]["qualified_name"].startswith("'=[bold]")
