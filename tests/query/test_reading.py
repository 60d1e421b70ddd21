"""The reading clauses, on one small graph, every way that they can run."""

import pytest

pytestmark = pytest.mark.usefixtures("every_way")


@pytest.fixture
def harbours(db):
    db.query(
        """
        CREATE (a:Port {name: 'Aven', berths: 4, desc: 'north'}),
               (b:Port {name: 'Brig', berths: 2}),
               (c:Port:Yard {name: 'Cove', berths: 2.0}), (d:Port {name: 'Dune'}), (:Buoy),
               (a)-[:FERRY {hours: 3}]->(b), (a)-[:FERRY {hours: 5}]->(b),
               (b)-[:FERRY {hours: 1}]->(c), (c)-[:FERRY {hours: 2}]->(a),
               (c)-[:FERRY {hours: 9}]->(c), (a)-[:contains]->(d)
        """
    )
    return db


CASES = {
    "MATCH (p:Port {berths: 2}) RETURN p.name ORDER BY p.name": [("Brig",), ("Cove",)],
    "MATCH (p:Port:Yard) RETURN p.name": [("Cove",)],
    "MATCH (p) WHERE p.berths > 2 AND p.berths <= 4 RETURN p.desc": [("north",)],
    "MATCH (p) WHERE p.name STARTS WITH 'D' OR p.name IN ['Aven'] RETURN count(*)": [(2,)],
    "MATCH (p) WHERE NOT p.berths = 2 RETURN p.name": [("Aven",)],
    "MATCH (p) WHERE id(p) = 2 RETURN p.name": [("Brig",)],
    "MATCH (a)-[:contains]->(b) RETURN a.desc, b.name": [("north", "Dune")],
    "MATCH ()-[r]->() RETURN count(r)": [(6,)],
    "MATCH ()-[r:FERRY]-() RETURN count(r)": [(9,)],
    "MATCH (p)-[r]-(p) RETURN p.name, r.hours": [("Cove", 9)],
    "MATCH ()-[:FERRY]->()-[:FERRY]->() RETURN count(*)": [(7,)],
    "MATCH ()-[:FERRY]->(p)<-[:FERRY]-() RETURN p.name, count(*) ORDER BY p.name": [
        ("Brig", 2),
        ("Cove", 2),
    ],
    "MATCH (a)-[:FERRY]->(b)-[:FERRY]->(c)-[:FERRY]->(a) RETURN count(*)": [(6,)],
    "MATCH ()-[r:FERRY]->() WHERE r.hours > 2 RETURN sum(r.hours), avg(r.hours) > 5": [(17, True)],
    "MATCH ()-[r {hours: 1}]->() WITH r MATCH (a)<-[r]-(b) RETURN a.name, b.name": [
        ("Cove", "Brig")
    ],
    "MATCH (a:Port), (b:Port) WHERE a.berths = b.berths AND a <> b RETURN count(*)": [(2,)],
    "MATCH (p:Port) OPTIONAL MATCH (p)-[:contains]->(q) RETURN p.name, q.name "
    "ORDER BY p.name LIMIT 2": [("Aven", "Dune"), ("Brig", None)],
    "OPTIONAL MATCH (n:Nothing) OPTIONAL MATCH (n)-->(m) RETURN n, m": [(None, None)],
    "MATCH (p:Port) RETURN count(p.berths), count(DISTINCT p.berths), min(p.name), max(p.berths)": [
        (3, 2, "Aven", 4)
    ],
    "MATCH (n:Nothing) RETURN count(*), sum(n.x), avg(n.x), collect(n)": [(0, 0, None, [])],
    "MATCH (n:Nothing) RETURN n.x, count(*)": [],
    "MATCH (p:Port)-->() WITH p, count(*) AS n WHERE n > 1 RETURN n * 10 + count(*), n "
    "ORDER BY n": [(21, 2), (31, 3)],
    "MATCH (p:Port) RETURN p.name ORDER BY p.berths DESC, p.name DESC SKIP 1 LIMIT 2": [
        ("Aven",),
        ("Cove",),
    ],
    "MATCH (:Port {name: 'Aven'})-->(p) RETURN DISTINCT p.name ORDER BY p.name": [
        ("Brig",),
        ("Dune",),
    ],
    "UNWIND [[1, 2], [], null, 3] AS xs UNWIND xs AS x RETURN collect(x)": [([1, 2, 3],)],
    "MATCH (p:Yard) WITH collect(p) AS ps UNWIND ps AS q MATCH (q)-->(n {berths: 4}) "
    "RETURN q.name, n.name": [("Cove", "Aven")],
    "MATCH (p:Port) WHERE NOT (p)-[:FERRY]-() RETURN p.name": [("Dune",)],
    "MATCH (p {name: 'Brig'}) RETURN [(p)-[r]->(q) | q.name + r.hours], COUNT { (p)<--() }": [
        (["Cove1"], 2)
    ],
    "MATCH (p:Yard) RETURN p {.name, twice: p.berths * 2}": [({"name": "Cove", "twice": 4.0},)],
    "RETURN 1 AS x UNION RETURN 1.0 AS x UNION MATCH (:Buoy) RETURN 2 AS x": [(1,), (2,)],
    "UNWIND [0, 2] AS x RETURN x <> 0 AND 4 / x = 2": [(False,), (True,)],
    "UNWIND [1, 2] AS x RETURN CASE x WHEN 1 THEN 'one' ELSE 'more' END": [("one",), ("more",)],
    "RETURN reduce(sum = 0, x IN [y IN range(1, 4) WHERE y % 2 = 0 | y * y] | sum + x)": [(20,)],
}


@pytest.mark.parametrize("text", CASES)
def test_rows(harbours, text):
    assert list(harbours.query(text)) == CASES[text]


def test_sums_and_counts_are_python_numbers(harbours):
    (row,) = harbours.query("MATCH ()-[r:FERRY]->(p) RETURN count(*), sum(r.hours), max(id(p))")
    assert [type(value) for value in row] == [int, int, int]


def test_columns_keep_each_values_own_type(harbours):
    rows = harbours.query("MATCH (p:Port) WHERE p.berths < 3 RETURN p.berths ORDER BY p.name")
    assert [repr(row[0]) for row in rows] == ["2", "2.0"]


def test_a_pattern_longer_than_pythons_block_limit(db):
    db.query("CREATE (:Start)" + "-[:NEXT]->()" * 40)
    assert db.query("MATCH (:Start)" + "-->()" * 40 + " RETURN count(*)").scalar() == 1


def test_long_chains_of_operators(db):
    whens = " ".join(f"WHEN {n} THEN {-n}" for n in range(500))
    text = f"RETURN {' + '.join(['1'] * 3000)}, CASE 499 {whens} END, {'false OR ' * 3000} true"
    assert list(db.query(text)) == [(3000, -499, True)]


HOSTILE = ["it's", 'a"b', "{x}", "line\nbreak", "\\", "__import__('os').abort()", "x`y", "#1", "$p"]


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(db, text):
    name = "`" + text.replace("`", "``") + "`"
    literal = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    db.query(f"CREATE (:{name} {{{name}: {literal}}})-[:{name} {{{name}: $p}}]->()", {"p": text})
    result = db.query(
        f"MATCH ({name}:{name} {{{name}: ${name}}})-[r:{name}]->() "
        f"RETURN {name}.{name} AS {name}, labels({name})[0], type(r), r.{name}, keys(r)[0]",
        {text: text},
    )
    assert list(result) == [(text,) * 5]
    assert result.columns[0] == text


def test_an_empty_key_is_a_key_that_nothing_has(db):
    db.query("CREATE ({x: 1})")
    assert list(db.query("MATCH (n {``: 1}) RETURN n")) == []
