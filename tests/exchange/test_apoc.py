"""Neo4j's APOC exports, in the shapes that its manual gives."""

import json

import pytest

from graphdb import Date, ValidationError

PLACE = {"crs": "wgs-84", "latitude": 13.5, "height": None}
ADA = {"name": "Ada", "age": 36, "zip": "007", "ok": True, "kids": ["B", "A"], "place": PLACE}
NODES = [
    {"type": "node", "id": "0", "labels": ["Admin", "User"], "properties": ADA},
    {"type": "node", "id": "1", "labels": ["User"], "properties": {"zip": "12"}},
]
KNOWS = {
    "id": "0",
    "type": "relationship",
    "label": "KNOWS",
    "properties": {"name": 1.5, "since": "2020-02-03"},
    "start": {"id": "0", "labels": ["Admin", "User"]},
    "end": {"id": "1", "labels": ["User"]},
}
CSV = (
    '"_id","_labels","age","kids","name","ok","place","zip","_start","_end","_type","name","since"\n'
    '"0",":Admin:User","36","[""B"",""A""]","Ada","true",'
    '"{""crs"":""wgs-84"",""latitude"":13.5,""height"":null}","007",,,,,\n'
    '"1",":User","","","","","","12",,,,,\n'
    ',,,,,,,,"0","1","KNOWS","1.5","2020-02-03"\n'
)
FILES = {
    "lines": "\n".join(map(json.dumps, [*NODES, KNOWS])),
    "edges first": "\n".join(map(json.dumps, [KNOWS, *NODES])),
    "array": json.dumps([*NODES, KNOWS], indent=2),
    "grouped": json.dumps({"nodes": NODES, "rels": [KNOWS]}),
    "by id": json.dumps({"nodes": {n["id"]: n for n in NODES}, "rels": {"0": KNOWS}}, indent=1),
    "utf-16": json.dumps([*NODES, KNOWS]).encode("utf-16"),
    "csv": CSV,
    "csv from Excel": "sep=,\n" + CSV,
    "csv in capitals": CSV.replace('"_id","_labels"', '"_ID","_LABELS"'),
    "csv with spaces": CSV.replace('","', '", "').replace('"", ""', '"",""').replace('"12"', "12"),
    "typed csv": CSV.replace('"_id","_labels","age"', '"_id:id","_labels:label","age:long"'),
}


@pytest.mark.parametrize("layout", FILES)
def test_every_layout_gives_the_same_graph(env, db, load, layout):
    env.create_literal_attribute("since", "date")
    load("export", FILES[layout])
    ada = {k: v for k, v in ADA.items() if k != "place"}
    assert list(db.query("MATCH (a)-[r:KNOWS]->(b) RETURN labels(a), a {.*}, r {.*}, b {.*}")) == [
        (
            ["Admin", "User"],
            ada | {"place.crs": "wgs-84", "place.latitude": 13.5},
            {"name": 1.5, "since": Date.parse("2020-02-03")},
            {"zip": "12"},
        )
    ]


@pytest.mark.parametrize("cell", ["1e5", "1.50", "007", "9223372036854775808", "[sic]", "NA"])
def test_a_cell_that_java_would_not_print_is_text(db, load, cell):
    report = load("a.csv", f"_id,_labels,x\n1,,{cell}\n2,,5\n")
    assert f"column 'x' is text, because line 2 has {cell!r}" in report.notes[0]
    assert list(db.query("MATCH (n) RETURN n.x")) == [(cell,), ("5",)]


NODE = '{"type": "node", "id": 1}\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (NODE + json.dumps(KNOWS), "line 2: no node has the id '0'"),
        (NODE + NODE, "line 2: an earlier node has the id 1"),
        (NODE + '{"type": "node"}', "line 2: the node needs an id"),
        (NODE + '{"type": "node", "id": 2', "line 2: this is not valid JSON"),
        ('{"type": "node", "id": 1, "labels": "A"}', "line 1: labels must be a list of names"),
        ('[\n{"name": "Ada"}]', "line 2: .*with --class or --relationship"),
        ('{"format": "graphdb dump"}', "line 1: .*graphdb restore"),
        ('{"nodes": 3}', "line 1: .*expecting nodes or relationships"),
        (NODE[:-2] + ', "properties": {"a": {"date": "x"}}}', "line 1: 'x' is no date"),
        (NODE[:-2] + ', "properties": {"a": [null]}}', "line 1: .*can't hold null"),
        (NODE[:-2] + ', "properties": {"a": {"b": 1}, "a.b": 2}}', "line 1: two values have"),
        (CSV.replace('"0","1"', '"0","2"'), "line 4: no node has the id '2'"),
        (CSV.replace('"KNOWS"', '""'), "line 4: a row has either an _id, or"),
        ("name,_labels,_id\n", "line 1: APOC's header"),
        ("_id,_labels,_start,_end,_type,x\n1,,,,,y\n", "line 2: a node has a value in 'x', but"),
        ("_id,_labels,_start,_type\n", "line 1: APOC's header"),
    ],
)
def test_a_bad_file_changes_nothing(env, db, load, content, message):
    with pytest.raises(ValidationError, match=f"^export, {message}"):
        load("export", content)
    assert not db.query("MATCH (n) RETURN n") and not env.query("SHOW CLASSES")


@pytest.mark.parametrize("start", ["// exported\n", "```jsonl\n"])
def test_a_broken_json_file_is_not_taken_for_csv(load, start):
    with pytest.raises(ValidationError, match=r"^g.jsonl, line 1: this is not valid JSON"):
        load("g.jsonl", start + NODE)


def test_an_empty_json_file_is_an_empty_graph(load):
    assert load("g.jsonl", "").notes == ["g.jsonl is empty"]


@pytest.mark.parametrize("id_", ["~id", ":ID"])
def test_a_node_file_may_have_properties_named_like_apocs_columns(db, load, id_):
    load("a.csv", f"{id_},_id,_labels\n1,a,b\n")
    assert db.query("MATCH (n) RETURN properties(n)").scalar() == {"_id": "a", "_labels": "b"}
