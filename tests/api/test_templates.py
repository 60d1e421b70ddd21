import csv

import pytest

import graphdb
from graphdb import ConstraintError, ImmutableError, NotFoundError, Predicate, ValidationError


@pytest.fixture
def env(env):
    env.create_class("Vehicle")
    env.create_class("Car", "Vehicle")
    env.create_class("Company")
    for name in "plate", "rate", "mileage", "toll", "iban":
        env.create_literal_attribute(name)
    env.create_relationship_attribute("SERVES", "SERVED_BY")
    env.create_template("billing", "Vehicle", ["plate", "rate"])
    env.create_template("maintenance", "Car", "mileage")
    yield env
    assert env.check().damage == []


@pytest.fixture
def pair(db):
    """A car and a company, related in two contexts and in none."""
    car = db.create_instance("Van", "Car", values={"plate": "X7", "mileage": 9})
    acme = db.create_instance("Acme", "Company")
    for number, template in enumerate(["billing", "maintenance", None]):
        db.add_relationship(acme, "SERVES", car, values={"k": number}, template=template)
    return car, acme


def contexts(db):
    return [*map(tuple, db.query("MATCH ()-[r]->() RETURN r.k AS k, template(r) ORDER BY k"))]


ALL = [(0, "billing"), (1, "maintenance"), (2, None)]


def test_a_view_resolves_what_the_classes_pick(env, db):
    env.create_template("billing", "Car", ["toll", "plate"])
    env.create_template("billing", "Company", ["iban"])
    env.set_value("Vehicle", "rate", 40)
    depot = db.create_instance("depot", "Company", values={"toll": [1, 2]})
    car = db.create_instance("Van", "Car", depot, values={"plate": "X7", "mileage": 9})
    expected = {"plate": "X7", "rate": 40, "toll": [1, 2]}
    assert [*db.view(car, "billing").items()] == [*expected.items()]
    assert db.view(depot, env.get_template("billing")) == {"iban": None}
    db.view(car, "billing")["toll"].append(3)
    assert db.query("MATCH (c:Car) RETURN view(c, 'billing')").scalar() == expected
    db.set_classes(car, ["Car", "Company"])
    assert db.view(car, "billing") == expected | {"iban": None}


def test_a_view_needs_the_template(db, pair):
    with pytest.raises(ValidationError, match=r"is for Vehicle, so instance 2 \('Acme'\) doesn't"):
        db.view(pair[1], "billing")
    with pytest.raises(NotFoundError, match="did you mean 'billing'"):
        db.view(pair[0], "biling")
    assert db.query("MATCH (c:Company) RETURN view(c, 'billing')").scalar() is None
    assert "billing" in db.query("MATCH (c:Car) RETURN view(c, 'biling')").warnings[0]


def test_declaring_again(env):
    nref = env.get_template("billing").nref
    assert env.create_template("billing", "Vehicle", ["rate", "plate"]) == nref
    with pytest.raises(ValidationError, match="picks plate, rate"):
        env.create_template("billing", "Vehicle", ["toll"])
    with pytest.raises(NotFoundError, match="no attribute 'zzz'"):
        env.create_template("other", "Vehicle", ["zzz"])
    assert env.create_template("billing", "Vehicle", ["toll"], replace=True) == nref
    assert env.create_template("billing", "Company") == nref
    assert env.get_template(nref).attributes == {"Vehicle": ["toll"], "Company": []}
    assert [each.name for each in env.list_templates()] == ["billing", "maintenance"]
    assert [each.name for each in env.list_templates("Company")] == ["billing"]


def test_what_a_template_names_stays(env):
    for name in "mileage", "Car":
        with pytest.raises(ConstraintError, match="template 'maintenance' names it"):
            env.delete_node(name)
    with pytest.raises(ImmutableError, match="a part of template 'billing'"):
        env.delete_node(env.children(env.get_template("billing").nref)[0])
    env.set_value("mileage", "name", "km")
    assert env.get_template("maintenance").attributes == {"Car": ["km"]}
    env.drop_template("maintenance")
    env.delete_node("km")


def test_connections_are_told_apart(db, pair):
    car, acme = pair
    (row,) = db.get_relationships(car, template="billing")
    assert (row.type, row.template, row.reciprocal_properties) == ("SERVED_BY", "billing", {"k": 0})
    assert db.find_path(acme, car, template="maintenance").relationships[0]["k"] == 1
    db.remove_relationship(car, "SERVED_BY", acme, template="billing")
    assert contexts(db) == ALL[1:]
    assert db.find_path(acme, car, template="billing") is None
    with pytest.raises(NotFoundError, match="under template 'billing'"):
        db.remove_relationship(car, "SERVED_BY", acme, template="billing")


def test_a_connection_needs_an_end_with_the_template(db, pair):
    car, acme = pair
    with pytest.raises(ValidationError, match=r"neither instance 2 .* has it"):
        db.add_relationship(acme, "SERVES", acme, template="billing")
    with pytest.raises(ValidationError, match="only a connection"):
        db.add_relationship(acme, "Child", car, template="billing")
    assert contexts(db) == ALL and db.get_node(car).parent is None


def test_a_template_is_no_property(db, pair):
    db.query("MATCH ()-[r]->() SET r = {k: r.k, template: 'mine'}")
    assert contexts(db) == ALL
    assert {tuple(sorted(keys)) for (keys,) in db.query("MATCH ()-[r]->() RETURN keys(r)")} == {
        ("k", "template")
    }
    assert "billing" not in [key for (key,) in db.query("CALL db.propertyKeys()")]


def test_one_in_use_is_renamed_but_not_dropped(env, db, pair):
    billing = env.create_template("billing", "Company")
    env.drop_template("billing", "Company")
    with pytest.raises(NotFoundError, match="declared for Vehicle, not for Company"):
        env.drop_template("billing", "Company")
    for drop in env.drop_template, env.delete_node:
        with pytest.raises(ConstraintError, match="has 1 SERVES under it"):
            drop(billing)
    env.set_value(billing, "name", "invoicing")
    assert contexts(db)[0] == (0, "invoicing")
    db.delete_node(pair[0], detach=True)
    env.drop_template("invoicing", "Vehicle")
    assert [each.name for each in env.list_templates()] == ["maintenance"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("()-[r:SERVES UNDER billing]->()", [0]),
        ("()-[r:SERVED_BY UNDER `maintenance` {k: 1}]->()", [1]),
        ("()-[r UNDER $t WHERE r.k < 5]-()", [0, 0]),
        ("()-[r UNDER unheard_of]->()", []),
        ("()-[r]->()<-[UNDER billing]-()", [1, 2]),
        ("()-[r]->()<-[under]-() WHERE under.k = 0", [1, 2]),
        ("()-[r]->()<-[under UNDER billing]-()", [1, 2]),
        ("()-[r]->(c) WHERE (c)-[*2 UNDER billing]-()", []),
        (
            "p = shortestPath((:Car)-[* UNDER maintenance]-(:Company)) "
            "UNWIND relationships(p) AS r",
            [1],
        ),
        ("()-[r]->() WHERE NOT isUnder(r, $t)", [1, 2]),
    ],
)
def test_patterns(db, pair, pattern, expected):
    rows = db.query(f"MATCH {pattern} RETURN r.k AS k ORDER BY k", {"t": "billing"})
    assert [k for (k,) in rows] == expected


def test_many_connections_in_one_statement(db):
    db.query(
        "CREATE (a:Company) WITH a UNWIND range(1, 3000) AS i CREATE (c:Car) "
        "MERGE (a)-[:SERVES UNDER billing]->(c) MERGE (c)-[:SERVED_BY UNDER $t]->(a) "
        "MERGE (c)-[:SERVED_BY UNDER billing]->(a) MERGE (a)-[:SERVES]->(c)",
        {"t": "maintenance"},
    )
    for _ in range(3):  # Later runs are on arrays.
        counts = db.query("MATCH ()-[r]->() RETURN template(r) AS t, count(*) ORDER BY t")
        assert [*map(tuple, counts)] == [("billing", 3000), ("maintenance", 3000)]
        assert db.query("MATCH (:Company)-[UNDER billing]->(c) RETURN count(c)").scalar() == 3000


@pytest.mark.parametrize(("name", "message"), [("biling", "'billing'"), (None, "Null"), (3, "Int")])
def test_creating_under_what_is_no_template(db, name, message):
    with pytest.raises(graphdb.QueryError, match=message):
        db.query("CREATE (:Company)-[:SERVES UNDER $t]->(:Car)", {"t": name})
    assert db.instances("Car") == []


def test_statements(env, db):
    db.query("CREATE TEMPLATE `toll roads` FOR Car HAS toll, plate")
    db.query("CREATE TEMPLATE `toll roads` IF NOT EXISTS FOR Car HAS iban")
    db.query("CREATE TEMPLATE IF NOT EXISTS `toll roads` FOR Company")
    db.query("ALTER TEMPLATE `toll roads` RENAME TO tolls")
    db.query("ALTER TEMPLATE maintenance FOR Car HAS plate")
    db.query("DROP TEMPLATE billing FOR Company IF EXISTS")
    assert ("billing", "template") in [row[:2] for row in db.query("DESCRIBE CLASS Car")]
    db.query("DROP TEMPLATE billing")
    db.query("DROP TEMPLATE billing IF EXISTS")
    assert [*map(tuple, db.query("SHOW TEMPLATES"))] == [
        ("maintenance", "Car", ["plate"]),
        ("tolls", "Car", ["toll", "plate"]),
        ("tolls", "Company", []),
    ]
    for wrong in "DROP TEMPLATE billing", "ALTER TEMPLATE billing FOR Car HAS plate":
        with pytest.raises(NotFoundError, match="no template 'billing'"):
            db.query(wrong)


def test_a_rule_on_one_context(env, db, pair):
    billed = Predicate("COUNT { (n)-[:SERVED_BY UNDER billing]->() } = 1")
    env.create_rule("one payer", "Car", billed, enforce=True)
    car, acme = pair
    db.add_relationship(acme, "SERVES", car, template="maintenance")
    with pytest.raises(ConstraintError, match="one payer"):
        db.add_relationship(acme, "SERVES", car, template="billing")
    with pytest.raises(ValidationError, match="one payer"):
        env.set_value(env.get_template("billing").nref, "name", "other")
    with pytest.raises(ValidationError, match=r"view\(\)"):
        env.create_rule("v", "Car", Predicate("view(n, 'billing').rate > 0"), enforce=True)


def test_dumps_keep_templates(env, db, pair, tmp_path):
    env.dump(tmp_path / "all.jsonl")
    graphdb.restore(tmp_path / "all.jsonl", tmp_path / "copy")
    with graphdb.open(tmp_path / "copy") as copy:
        assert contexts(copy.project(db.name)) == ALL
        assert copy.project(db.name).view(1, "maintenance") == {"mileage": 9}


def test_terms_and_json_lines_keep_templates(env, db, pair, tmp_path):
    db.export(tmp_path / "o.terms", "terms")
    db.export(tmp_path / "g.jsonl", "jsonl")
    with graphdb.open(tmp_path / "copy", bootstrap_file=tmp_path / "o.terms") as copy:
        assert [(t.name, t.attributes) for t in copy.list_templates()] == [
            (t.name, t.attributes) for t in env.list_templates()
        ]
        copy.project().import_graph(tmp_path / "g.jsonl")
        assert contexts(copy.project()) == ALL
    with graphdb.temporary() as bare, pytest.raises(graphdb.GraphDBError, match=r"line 3.*billing"):
        bare.project().import_graph(tmp_path / "g.jsonl")


def test_other_exports_write_it_as_a_value(db, pair, tmp_path):
    report = db.export(tmp_path / "out", "csv")
    assert "its value 'template'" in " ".join(report.notes)
    with (tmp_path / "out" / "edges.csv").open() as file:
        header, *rows = csv.reader(file)
    (column,) = (place for place, name in enumerate(header) if name.startswith("template"))
    assert [row[column] for row in rows] == ["billing", "maintenance", ""]


def test_an_unsound_template_in_a_bootstrap_file(db, tmp_path):
    db.export(path := tmp_path / "o.terms", "terms")
    path.write_text(path.read_text().replace("role => template", "role => selection", 1))
    with pytest.raises(graphdb.BootstrapError, match=r"line \d+: .* must have the role template"):
        graphdb.open(tmp_path / "copy", bootstrap_file=path)
