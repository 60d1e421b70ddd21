"""The checks at a commit agree with a full `validate()`, on random histories.

`RULE_SEEDS` sets how many histories each test gets.
"""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest
from msgspec.structs import replace

import graphdb
from graphdb import ConstraintError, GraphDBError, Implied, Predicate, Related, Required, Step
from graphdb.rules.enforcement import Enforcement
from graphdb.storage.journal import Journal

SEEDS = int(os.environ.get("RULE_SEEDS", 1))
ONTOLOGY = [
    *("CREATE CLASS A", "CREATE CLASS B", "CREATE CLASS C", "CREATE CLASS D EXTENDS A"),
    *("CREATE CLASS E EXTENDS B {x: 1, p: 1, c: 1}", "CREATE ATTRIBUTE p INHERIT PARENT"),
    *("CREATE ATTRIBUTE c INHERIT CONNECTED", "CREATE RELATIONSHIP GROUP G"),
    *("CREATE RELATIONSHIP GROUP H", "CREATE RELATIONSHIP R RECIPROCAL Q IN G"),
    *("CREATE RELATIONSHIP S RECIPROCAL S", "CREATE RELATIONSHIP T RECIPROCAL U TARGET CLASS"),
]
CONSTRAINTS = [
    Related("R", "B"),
    Related("Q", "B", max=0),
    Related("S", max=1),
    Related("G", "B", max=0, incoming=True),
    Related("Child", "B", max=0),
    Related("Parent", "B"),
    Related("T", "B", max=0),
    *map(Required, "xpc"),
    Implied("R", [Step("R", incoming=True)]),
    Implied("S", [Step("R", "B"), Step("G", incoming=True)]),
    Implied("R", ["Parent", "S"]),
    Implied("S", [Step("G"), "Q"], 2),
    *map(
        Predicate,
        [
            *(f"coalesce(n.{key}, 0) <> 1" for key in "xpc"),
            "coalesce(resolve(n, 'x'), 0) <> 1",
            "size(origin(n, 'p').shadowed) = 0",
            "NOT 'B' IN labels(n)",
            "NOT any(key IN keys(n) WHERE n[key] = 2)",
            "NOT any(key IN ['p', 'c'] WHERE n[key] = 1)",
            "n {.*}.p IS NULL",
            "NOT (n)-->(:B)",
            "NOT (n)<-[:G]-({p: 1})",
            "NOT (:B)-[:R]->()-[:S]-(n)",
            "NOT (n)-[*2..3]-({x: 1})",
            "NOT (n)-[:Child*]->(:B)",
            "NOT EXISTS { (n)-[:T]->(m) WHERE m.x = 1 OR m.p = 1 }",
            "NOT EXISTS { (n)-[r]-() WHERE r.x = 1 }",
            "NOT EXISTS { (n)-[r]-() WHERE startNode(r).x = 1 }",
            "NOT EXISTS { MATCH (m {c: 1}), (n)--(m) WHERE NOT m:A }",
            "NOT EXISTS { MATCH (m:B) WHERE m.x = n.x }",
            "NOT EXISTS { MATCH (m:B) WHERE NOT (m)--(n) }",
            "COUNT { (m) } < 7",
            "all(m IN [(n)--(k) | k] WHERE coalesce(m.p, 0) <> 1 AND NOT m:E)",
            "none(w IN [w = (n)-[*..3]->() | w] WHERE any(m IN nodes(w) WHERE m:B))",
            "NOT EXISTS { MATCH (n)--(k) WITH k AS m MATCH (m)-[:S]-(j) WHERE j.x = 1 }",
            "NOT EXISTS { MATCH (n)--(k) CALL (k) { MATCH (k)--(j:B) RETURN j } }",
            "NOT EXISTS { (n)--(:!A) }",
            "NOT EXISTS { MATCH (n)--(k) UNWIND [k] AS m WITH m WHERE NOT (n)-[:S]-(m) AND m:B }",
        ],
    ),
]


def write(pick):
    """One change to a project, as a function of it. `pick` chooses among existing instances."""
    cls, key = pick("AABBCDE"), pick("xpc")
    label, seed = pick(["R", "Q", "S"]), pick(range(1000))
    given = {"one": seed, "other": pick(range(1000)), "value": pick([1, 1, 2, None])}
    a = "MATCH (a) WITH a ORDER BY (id(a) * $one) % 11, id(a) LIMIT 1"
    b = f"{a} MATCH (b) WITH a, b ORDER BY (id(b) * $other) % 13, id(b) LIMIT 1"
    r = "MATCH ()-[r]->() WITH r ORDER BY (id(r) * $one) % 11, id(r) LIMIT 1"
    text = pick(
        [
            f"CREATE (:{cls} {{{key}: $value}})",
            f"{a} CREATE (a)-[:{pick([label, 'Child'])}]->(:{cls} {{{key}: $value}})",
            *[f"{a} SET a.{key} = $value", f"{b} CREATE (a)-[:{label}]->(b)"] * 2,
            *(f"{a} SET a:{cls}", f"{a} REMOVE a:{cls}", f"{a} DETACH DELETE a"),
            *(f"{r} DELETE r", f"{r} SET r.x = $value", f"{b} CREATE (a)-[:Child]->(b)"),
            f"{a} MATCH (a)-[r:Parent]->() DELETE r",
            *("table", "pairs", "class"),
        ]
    )
    ends = {"start": "A.x=a", "end": "B.x=b"}
    return {
        "table": lambda db: db.import_table([{key: seed % 3}], cls=cls),
        "pairs": lambda db: db.import_table([{"a": seed % 3, "b": 1}], relationship=label, **ends),
        "class": lambda db: db.add_relationship(
            db.query(f"{a} RETURN a", given).scalar(), "T", cls
        ),
    }.get(text, lambda db: db.query(text, given))


def alteration(pick):
    cls, other, key = pick("ABCDE"), pick("ABCDE"), pick("xpc")
    return pick(
        [
            f"ALTER CLASS {cls} SET {key} = {pick('12')}",
            f"ALTER CLASS {cls} REMOVE {key}",
            f"ALTER CLASS {cls} {pick(['ADD', 'DROP'])} SUPERCLASS {other}",
            f"ALTER ATTRIBUTE {key} INHERIT {pick(['NONE', 'CLASS', 'PARENT', 'CONNECTED'])}",
            f"ALTER RELATIONSHIP {pick('RS')} IN {pick('GH')}",
        ]
    )


def commit(env, changes, is_enforcing):
    """Whether the changes were kept. One that the model itself refuses is left out."""
    db, is_alteration = env.project(), isinstance(changes, str)
    try:
        with env.transaction() if is_alteration else db.transaction():
            for change in [lambda db: env.query(changes)] if is_alteration else changes:
                with suppress(GraphDBError):
                    change(db)
            if not is_enforcing and db.validate():
                raise ConstraintError
    except ConstraintError:
        return False
    return True


def founded(env, constraints, enforce=False):
    with env.transaction():
        for statement in ONTOLOGY:
            env.query(statement)
        for constraint in constraints:
            env.create_rule(repr(constraint), "A", constraint, enforce=enforce)
    return env.project()


@pytest.mark.parametrize("seed", range(4 * SEEDS))
def test_a_commit_is_refused_exactly_when_validate_finds_something(seed):
    """One twin enforces some rules. The other is validated, and rolled back if it is wrong."""
    chance, outcomes = random.Random(seed), Counter()
    constraints, pick = chance.sample(CONSTRAINTS, 6), chance.choice
    with graphdb.temporary() as enforcing, graphdb.temporary() as twin:
        db = founded(enforcing, constraints, enforce=True)
        founded(twin, constraints)
        for step in range(120):
            changes = [write(pick) for _ in range(pick([1, 1, 1, 2, 5]))]
            if not pick(range(8)):
                changes = alteration(pick)
            is_kept = commit(enforcing, changes, True)
            assert is_kept == commit(twin, changes, False), step
            outcomes[is_kept] += 1
        assert db.validate() == []
    assert outcomes[True] and outcomes[False]


def test_every_instance_whose_verdict_changes_is_checked():
    """Data that keeps a rule is tame. This may break any, so far more verdicts change."""
    flipped = set()
    for seed in range(3 * SEEDS):
        with graphdb.temporary() as env:
            flipped |= history(env, founded(env, CONSTRAINTS), random.Random(seed).choice)
    assert flipped == set(map(repr, CONSTRAINTS))


def history(env, db, pick):
    def verdicts():
        return {(each.rule, each.instance.nref) for each in db.validate()}

    def watching():
        """As if every rule were enforced."""
        ontology = env._catalog.committed().copy()
        for nref in ontology.names["rule"].values():
            record = ontology.records[nref]
            ontology.records[nref] = replace(record, traits=record.traits | {"enforced": True})
        return Enforcement(ontology), ontology

    db.query("CREATE (a:A)-[:R]->(:B)<-[:R]-(c:C), (a)-[:R]->(:C)<-[:R]-(c)")
    db.add_relationship(1, "T", "C")
    flipped, before, (enforcement, ontology) = set(), verdicts(), watching()
    for step in range(130):
        if pick(range(8)):
            with db.transaction(), db._reading() as graph:
                journal = graph.tx.journal = Journal()
                for _ in range(pick([1, 1, 1, 3])):
                    with suppress(GraphDBError):
                        write(pick)(db)
                due = enforcement.affected(graph, journal)
        else:
            with suppress(GraphDBError):
                env.query(alteration(pick))
            old, (enforcement, ontology) = ontology, watching()
            due = dict.fromkeys(enforcement.changed_since(old))
        checked, after = {each.rule.name: nodes for each, nodes in due.items()}, verdicts()
        for rule, node in before ^ after:
            nodes = checked.get(rule, ())
            assert nodes is None or node in nodes, (step, rule, node)
            flipped.add(rule)
        before = after
    return flipped
