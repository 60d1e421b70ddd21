"""Keys, parents, relationships and classes."""

from pathlib import Path

import pytest

import graphdb
from tests.formats.tables.support import fails, state, stored, typed

pytestmark = pytest.mark.usefixtures("chunking")
KNOWS = {"relationship": "KNOWS", "start": "Thing.id=a", "end": "Thing.id=b"}
TREE = {"key": "id", "parent": "Thing.id=up"}


def counts(report):
    return {name: count for name, count in report.stats.items() if count}


def parents(db):
    return dict(db.query("MATCH (n)-[:Parent]->(p) RETURN n.id, p.id"))


def edges(db):
    query = "MATCH (a)-[r]->(b) RETURN a.id, b.id, properties(r) ORDER BY id(r)"
    return list(db.query(query))


def test_a_second_import_updates(env, db, put):
    first = put("id,a,b\n1,x,1.5\n2,y,NaN\n", key="id")
    assert (first.classes, first.attributes) == (["Thing"], ["id", "a", "b"])
    assert counts(put("id,a,b\n1,x,1.5\n2,y,NaN\n", key="id")) == {}
    assert counts(put("id,a,b\n2,z,\n1,,\n3,,\n", key="id")) == {
        "nodes_created": 1,
        "labels_added": 1,
        "nodes_updated": 1,
        "properties_set": 2,
    }
    assert stored(db)[0] == {"id": 1, "a": "x", "b": 1.5}
    put("id,b\n1,\n2,\n", key="id", empty="clear")
    assert stored(db) == [{"id": 1, "a": "x"}, {"id": 2, "a": "z"}, {"id": 3}]
    assert env.check().ok


def test_a_dry_run_reports_the_same_and_changes_nothing(db, put):
    before = state(db)
    dry = put("id,up\n1,\n2,1\n", **TREE, dry_run=True)
    assert state(db) == before and dry.dry_run
    real = put("id,up\n1,\n2,1\n", **TREE)
    assert (dry.stats, dry.classes, dry.attributes) == (real.stats, real.classes, real.attributes)


@pytest.mark.parametrize("held", [7, 7.0, "7", "7.0"])
@pytest.mark.parametrize("keys", [["7"], ["7.0"], ["7", "x"], ["7.0", "007"]])
def test_a_key_matches_whatever_type_it_has(db, put, held, keys):
    node = db.create_instance(None, "Thing", values={"id": held})
    put("id,v\n" + "".join(f"{key},{n}\n" for n, key in enumerate(keys)), key="id")
    assert typed(db.get_node(node).properties) == typed({"id": held, "v": 0})
    assert [row["id"] for row in stored(db)[1:]] == keys[1:]
    put("a,b\n" + "".join(f"{key},7\n" for key in keys), **KNOWS)
    assert [end for _, end, _ in edges(db)] == [held] * len(keys)


def test_keys_that_only_look_alike_stay_apart(db, put):
    put("id\n1.1\n1.10\n007\n7\n", key="id")
    assert counts(put("ID\n1.10\n", key="id")) == {}
    assert [row["id"] for row in stored(db)] == ["1.1", "1.10", "007", "7"]


def test_a_key_of_dates_is_not_doubled_by_a_file_that_infers_text(db, put):
    put("id\n31/01/2024\n", key="id")
    assert counts(put("id\n2024-01-31\n", key="id")) == {}
    with fails(db, "line 2, column 'id': expected a date"):
        put("id\nlater\n31/01/2024\n", key="id")


def test_a_key_of_several_columns_with_common_values(db, put):
    grid = "x,y\n" + "".join(f"{n // 34},{n % 34}\n" for n in range(34 * 34))
    db.import_table([{"x": n // 34, "y": n % 34} for n in range(34 * 33)], cls="Thing")
    assert put(grid[:200].rpartition("\n")[0], key="x,y").stats["nodes_created"] == 0
    assert put("x,y\n33,0\n32,33\n", key=["x", "y"]).stats["nodes_created"] == 1


def test_keys_are_local_values_of_the_class_and_its_subclasses(env, db, put):
    env.create_class("Sub", env.create_class("Thing"))
    env.set_value("Sub", "id", 3)
    db.query("CREATE (:Sub {id: 1}), (:Other {id: 2}), (:Sub)")
    assert put("id,v\n1,a\n2,b\n3,c\n", key="id").stats["nodes_created"] == 2
    assert stored(db, "Sub") == [{"id": 1, "v": "a"}, {}]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("5,a\n,b\n", "line 3, column 'id': the key is empty"),
        ("5,a\n6,b\n5,c\n", "line 4: the key, id '5', is on line 2 too"),
        ("1,a\n6,b\n1.0,c\n", "line 4: the key, id '1', is on line 2 too"),
        ("2,a\n", "line 2: the key is ambiguous: instance 2 and instance 3 both have id '2'"),
    ],
)
def test_bad_keys(db, put, rows, message):
    db.query("CREATE (:Thing {id: 1}), (:Thing {id: 2}), (:Thing {id: '2'})")
    with fails(db, f"t.csv, {message}"):
        put("id,v\n" + rows, key="id")


def test_a_key_must_be_a_column_and_not_be_borrowed(env, db, put):
    with fails(db, "t.csv: there is no column 'idd'; did you mean 'id'?"):
        put("id\n1\n", key="idd")
    env.create_literal_attribute("id", inherit="parent")
    with fails(db, "can't be a key: it declares inherit='parent'"):
        put("id\n1\n", key="id")


def test_a_repeat_without_a_key_adds_and_says_so(db, put):
    assert put("id\n1\n").notes == []
    assert "with --key, a second import updates" in put("id\n2\n").notes[0]
    assert put("a,b\n1,2\n", **KNOWS).notes == []
    assert "with --key a,b," in put("a,b\n1,2\n", **KNOWS).notes[0]
    assert len(edges(db)) == 2


def test_several_files_are_one_transaction(db):
    Path("a.csv").write_text("id,v,up\n1,a,2\n")
    Path("b.jsonl").write_text('{"id": 2, "up": null}\n{"id": 1, "v": "b", "up": 2}\n')
    Path("c.csv").write_text("id,up\n3,9\n")
    with fails(db, "c.csv, line 2"):
        db.import_table(["a.csv", "b.jsonl", "c.csv"], cls="Thing", **TREE)
    db.import_table(["a.csv", "b.jsonl"], cls="Thing", **TREE)
    assert (stored(db), parents(db)) == ([{"id": 1, "v": "b"}, {"id": 2}], {1: 2})


def test_parts_may_come_before_their_wholes_and_can_move(env, db, put):
    put("id,up\n3,2\n2,1\n1,\n", **TREE)
    assert parents(db) == {3: 2, 2: 1} and stored(db)[0] == {"id": 3}
    assert counts(put("id,up\n3,2\n2,\n", **TREE)) == {}
    assert put("id,up\n2,4\n4,3\n3,1\n", **TREE).stats["nodes_updated"] == 2
    assert parents(db) == {2: 4, 4: 3, 3: 1}
    put("id,up\n4,\n", **TREE, empty="clear")
    assert parents(db) == {2: 4, 3: 1} and env.check().ok


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("5,6\n6,5\n", "line 3: instance 4 can't be a part of instance 3: that would make a cycle"),
        ("5,5\n", "line 2: instance 3 can't be a part of instance 3"),
        ("5,2\n1,5\n", "line 3: instance 1 can't be a part of instance 3"),
        ("5,1\n6,9\n", "line 3, column 'up': the parent is dangling: no Thing has id '9'"),
    ],
)
def test_bad_parents(db, put, rows, message):
    put("id,up\n1,\n2,1\n", **TREE)
    with fails(db, f"t.csv, {message}"):
        put("id,up\n" + rows, **TREE)


def test_a_parent_of_another_class_by_two_columns(env, db, put):
    put("id,site,code\nA,x,1\nB,y,1\n", cls="Team")
    put("id,s,team\n1,y,1\n2,,\n", parent="Team.site=s,code=team")
    put("id,site,team\n3,x,1\n", parent=["Team.site", "Team.code=team"])
    assert parents(db) == {1: "B", 3: "A"} and env.check().ok
    with fails(db, "line 2, column 's': a part of the parent is empty"):
        put("id,s,team\n1,,1\n", parent="Team.site=s,code=team")
    with fails(db, "no class 'Teams'; did you mean 'Team'?", graphdb.NotFoundError):
        put("id,team\n1,1\n", parent="Teams.code=team")


def test_a_column_of_classes(env, db, put):
    labels = "MATCH (n) RETURN labels(n) ORDER BY n.id"
    options = {"cls": "Vehicle", "class_column": "is", "key": "id"}
    assert put("id,is\n1,Car\n2,\n3,Car;Van\n", **options).classes == ["Vehicle", "Car", "Van"]
    db.query("MATCH (n {id: 1}) SET n:Sold")
    assert put("id,is\n1,Van\n3,\n", **options).stats["nodes_updated"] == 1
    assert list(db.query(labels)) == [(["Sold", "Van"],), (["Vehicle"],), (["Car", "Van"],)]
    assert stored(db, "Vehicle") == [{"id": 1}, {"id": 2}, {"id": 3}]
    assert "instance 2 has its key" in put("id,is\n2,Boat\n", class_column="is", key="id").notes[0]
    with fails(db, "line 2, column 'is': the class is empty"):
        put("id,is\n9,\n", class_column="is")


def test_the_rules_of_create_hold(env, db, put):
    env.create_class("Idea", abstract=True)
    with fails(db, "t.csv, line 2: class 'Idea' is abstract"):
        put("id\n1\n", cls="Idea")
    put("id,mail\n1,a\n2,b\n", key="id")
    db.query("CREATE CONSTRAINT FOR (n:Thing) REQUIRE n.mail IS UNIQUE")
    for rows in "3,c\n4,a\n", "1,a\n2,a\n":
        with fails(db, "t.csv, line 3: constraint", graphdb.ConstraintError):
            put("id,mail\n" + rows, key="id")
    assert put("id,mail\n1,b\n2,a\n", key="id").stats["nodes_updated"] == 2
    env.project(strict=True)
    for rows in "1,x\n", "9,x\n":
        with fails(db, "t.csv, line 2: the project is strict"):
            put("id,new\n" + rows, key="id")


def test_with_a_key_relationships_are_updated(env, db, put):
    put("id\n1\n2\n")
    keyed = KNOWS | {"key": "year"}
    assert put("a,b,year,w\n1,2,2001,5\n1,2,2002,6\n", **keyed).relationships == ["KNOWS"]
    assert counts(put("a,b,year,w\n1,2,2002,6\n", **keyed)) == {}
    report = put("a,b,year,w\n1,2,2001,\n2,1,2001,7\n", **keyed, empty="clear")
    assert report.stats["relationships_updated"] == report.stats["relationships_created"] == 1
    assert edges(db) == [
        (1, 2, {"year": 2001}),
        (1, 2, {"year": 2002, "w": 6}),
        (2, 1, {"year": 2001, "w": 7}),
    ]
    with fails(db, "line 2: the key is ambiguous: 2 KNOWS relationships"):
        put("a,b\n1,2\n", **KNOWS, key="a,b")
    with fails(db, "line 4: line 2 has the same key"):
        put("a,b\n1,1\n2,2\n1,1\n", **KNOWS, key="a,b")
    assert env.check().ok


@pytest.mark.parametrize("other", ["KNOWS", "KNOWN_BY"])
def test_either_name_of_a_pair_finds_the_relationship(env, db, put, other):
    env.create_relationship_attribute("KNOWS", other)
    put("id\n1\n2\n")
    put("a,b,w\n2,1,5\n", **KNOWS, key="a,b")
    put("a,b,w\n1,2,6\n", **KNOWS | {"relationship": other}, key="a,b")
    assert edges(db) == [(2, 1, {"w": 6})]


def test_parent_as_a_relationship(db, put):
    put("id\n1\n2\n3\n")
    options = KNOWS | {"relationship": "Parent", "key": "a,b"}
    put("a,b\n1,2\n", **options)
    assert counts(put("a,b\n1,2\n", **options)) == {} and parents(db) == {1: 2}
    with fails(db, "line 2: instance 1 is already a part of instance 2"):
        put("a,b\n1,3\n", **options)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("", "is empty"),
        ("7", "is dangling: no Thing has id '7', but one has id '007'"),
        ("t", "is dangling: no Thing has id 't'; instance 4 has, but is of Team"),
        ("x", "is ambiguous: instance 2 and instance 3 both have id 'x'"),
    ],
)
def test_bad_ends(db, put, cell, cause):
    db.query(
        "CREATE (:Thing {id: '007'}), (:Thing {id: 'x'}), (:Thing {id: 'x'}), (:Team {id: 't'})"
    )
    with fails(db, f"t.csv, line 3, column 'b': the edge's end {cause}"):
        put(f"a,b\n007,007\n007,{cell}\n", **KNOWS)


def test_rows_as_classes(env, db, put):
    options = {"cls": "Vehicle", "as_classes": True, "parent": "under"}
    rows = "name,under,wheels,fuel\nTaxi,Car,,\nCar,,4,petrol\nBike,,2,\n"
    assert sorted(put(rows, **options).classes) == ["Bike", "Car", "Taxi", "Vehicle"]
    assert counts(put(rows, **options)) == {}
    db.query("CREATE (:Taxi)")
    read = "MATCH (n:Vehicle) RETURN n.wheels, n.fuel, n:Car"
    assert list(db.query(read)) == [(4, "petrol", True)]
    report = put("name,under,wheels\nTaxi,Bike,\nBike,,3\n", **options)
    assert report.stats["nodes_updated"] == 2 and list(db.query(read)) == [(3, None, False)]
    put("name,under,wheels\nTaxi,,\n", **options, empty="clear")
    assert [each.name for each in env.ancestors("Taxi")] == ["Vehicle"]
    put("code,mass\n007,1\n", as_classes=True, key="code")
    assert env.get_class("007").properties.items() >= {"code": "007", "mass": 1}.items()
    assert env.check().ok


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,B\nB,A\n", "line 2: the superclasses make a cycle"),
        ("A,\nB,Nope\n", "line 3: there is no class 'Nope'"),
        ("A,\nA,\n", "line 3: the class 'A' is on line 2 too"),
        ("A,\n,A\n", "line 3, column 'name': the name of the class is empty"),
    ],
)
def test_bad_classes(db, put, rows, message):
    with fails(db, f"t.csv, {message}"):
        put("name,under\n" + rows, as_classes=True, parent="under")
