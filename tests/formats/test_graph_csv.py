import math
import os
import threading

import pytest

from graphdb import Vector
from graphdb.errors import NotFoundError, ValidationError
from graphdb.formats.graphs import csv_reader
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

NODES = "~id,~label,name,age:Int\n1,Person,Ada,36\n2,Person;Author,Bo,\n"
EDGES = "~id,~from,~to,~label,since:int\n7,1,2,KNOWS,1999\n8,2,1,LIKES,\n9,2,2,KNOWS,2001\n"


def people(db):
    return [(node.labels, node.properties) for node in db.instances("Person")]


def connections(db):
    return sorted(
        (node.name, row.type, db.get_node(row.end).name, row.properties)
        for node in db.instances("Person")
        for row in db.get_relationships(node)
        if row.type in ("KNOWS", "LIKES")
    )


def assert_sample(db):
    assert people(db) == [
        (["Person"], {"name": "Ada", "age": 36}),
        (["Person", "Author"], {"name": "Bo"}),
    ]
    assert connections(db) == [
        ("Ada", "KNOWS", "Bo", {"since": 1999}),
        ("Bo", "KNOWS", "Bo", {"since": 2001}),
        ("Bo", "LIKES", "Ada", {}),
    ]


def test_gremlin_files_load_in_any_order(db, load):
    stats = load(EDGES, NODES)
    assert_sample(db)
    assert stats["nodes_created"] == 2
    assert stats["relationships_created"] == 3
    assert stats["properties_set"] == 5


def test_neo4j_files_give_the_same_graph(db, load):
    load(
        ":ID,:LABEL,name,age:long,note:IGNORE,:IGNORE\n1,Person,Ada,36,x,y\n2,Person;Author,Bo,,x,y\n",
        ":START_ID:int,to:END_ID,:TYPE,since:INT\n1,2,KNOWS,1999\n2,1,LIKES,\n2,2,KNOWS,2001\n",
    )
    assert_sample(db)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("Person;Author", '"Person;Author"').replace(",", ";"),
        lambda text: text.replace(",", "|").replace("\n", "\n\n"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("\n", ",\n"),
    ],
    ids=["windows", "utf-16 tabs", "semicolons", "pipes", "spaces", "trailing comma"],
)
def test_files_as_programs_save_them(db, load, save):
    load(save(NODES), save(EDGES))
    assert_sample(db)


def test_id_spaces_are_separate_and_a_named_id_is_stored(db, load):
    load(
        "personId:ID(P),name,:LABEL\n007,Ada,Person\n",
        "n:ID(Other-Space){id-type: int},name,:LABEL\n007,Bo,Person\n",
        ":START_ID(Other-Space),:END_ID(P),:TYPE\n007,007,KNOWS\n",
    )
    assert [values for _, values in people(db)] == [
        {"personId": "007", "name": "Ada"},
        {"n": 7, "name": "Bo"},
    ]
    assert connections(db) == [("Bo", "KNOWS", "Ada", {})]


def test_nodes_need_no_label_and_in_neo4j_style_no_id(load):
    assert load("~id\na\nb\n", "name,:LABEL\nAda,Person\n")["nodes_created"] == 3


@pytest.mark.parametrize(
    ("title", "cell", "value"),
    [
        ("v", "007", "007"),
        ("v", "NA", "NA"),
        ("v", "", None),
        ("v", '""', ""),
        ("v", " a ", " a "),
        ("v:string", '"C:\\new\\"', "C:\\new\\"),
        ("v:int", '""', None),
        ("v:int", " ", None),
        ("v:short", " +007 ", 7),
        ("v:long", "-9223372036854775808", -(2**63)),
        ("v:float", "0.1", 0.1),
        ("v:double", "3", 3.0),
        ("v:double", "-Infinity", -math.inf),
        ("v:boolean", "TRUE", True),
        ("v:Bool(single)", "false", False),
        ("v:char", "x", "x"),
        ("v:string[]", "a;;b\\;c", ["a", "", "b\\", "c"]),
        ("v:int(set)[]", "1; 2", [1, 2]),
        ("v:date", "2015-07-21", Date(2015, 7, 21)),
        ("v:date[]", "2015-07-21;2016-01-02", [Date(2015, 7, 21), Date(2016, 1, 2)]),
        ("v:localtime", "12:30", LocalTime(12, 30)),
        ("v:time", "12:30+01:00", Time(12, 30, zone="+01:00")),
        ("v:time{timezone:+02:00}[]", "01:00;01:00Z", [Time(1, zone="+02:00"), Time(1)]),
        ("v:localdatetime", "2015-07-21T12:30", LocalDateTime(2015, 7, 21, 12, 30)),
        ("v:datetime", "2015-07-21T12:30", DateTime(2015, 7, 21, 12, 30)),
        ("v:datetime{timezone:+09:00}", "2015-07-21", DateTime(2015, 7, 21, zone="+09:00")),
        ("v:datetime{timezone:+09:00}", "2015-07-21T00:00-01", DateTime(2015, 7, 21, zone=-3600)),
        ("v:duration", "P1DT2H", Duration.parse("P1DT2H")),
        ('"v:vector{coordinateType:float,dimensions:2}"', "1;0.5", Vector([1, 0.5])),
    ],
)
def test_values(db, load, title, cell, value):
    load(f":ID,:LABEL,{title}\n1,Person,{cell}\n")
    stored = people(db)[0][1].get("v")
    assert (stored, type(stored)) == (value, type(value))


def test_what_only_gremlin_files_do(db, load):
    load(
        "~id,~label,dc\\:title:String,tags:String[],day:Date,moment:Date,nan:Double\n"
        "1,Person, a\\tb ,x\\;y;z,2015-07-21,2015-07-21T12:30:00Z,NaN\n"
    )
    values = people(db)[0][1]
    assert math.isnan(values.pop("nan"))
    assert values == {
        "dc:title": "a\\tb",
        "tags": ["x;y", "z"],
        "day": Date(2015, 7, 21),
        "moment": DateTime(2015, 7, 21, 12, 30),
    }


@pytest.mark.parametrize(
    ("kind", "cell", "cause"),
    [
        ("int", "1_000", "expected an integer"),
        ("int", "١٢", "expected an integer"),
        ("int", "1.0", "expected an integer"),
        ("int", "NA", "expected an integer"),
        ("long", "9223372036854775808", "does not fit in a 64-bit integer"),
        pytest.param("long", "9" * 5000, "does not fit in a 64-bit integer", id="5000 digits"),
        ("double", "1_0.5", "expected a number"),
        ("double", "inf", "expected a number"),
        ("double", '"1,5"', "expected a number"),
        ("double", "1e999", "does not fit in a 64-bit float"),
        ("boolean", "yes", "expected true or false"),
        ("char", "ab", "expected one character"),
        ("int[]", "1;;2", "expected an integer"),
        ("date", "01/02/2024", "expected a form like"),
        ("vector{dimensions:3}", "1;2", "expected 3 coordinates"),
        ("vector", "1e300", "must be finite"),
    ],
)
def test_a_bad_cell_is_named_with_its_true_line(load, kind, cell, cause):
    with pytest.raises(ValidationError) as caught:
        load(f':ID,note,v:{kind}\n1,"two\nlines",\n\n2,,{cell}\n')
    assert str(caught.value).startswith(f"a.csv, line 5, column 'v:{kind}': ")
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("id,name", ": this is not the header of a node or edge file"),
        ("~label,name", ": a node file needs an ~id column"),
        ("~id,~from,~label", ": an edge file needs a ~to column"),
        ("~from,~to", ": an edge file needs a ~label column"),
        (":START_ID,:END_ID", ": an edge file needs a :TYPE column"),
        (":START_ID,:END_ID,:TYPE,:LABEL", ", column ':LABEL': an edge has a :TYPE"),
        ("~id,age:itn", ", column 'age:itn': unknown type 'itn'; did you mean 'int'?"),
        ("~id,age:", ", column 'age:': expected a name, name:type or name:type[]"),
        ("~id,:int", ", column ':int': the property's name is missing"),
        ("~id,~lable", ", column '~lable': the columns that start with ~ are"),
        ("~id,:LABEL", ", column ':LABEL': a header can't mix"),
        ("~id,~id", ", column '~id': the header has '~id' already"),
        ("~id,a,a:int", ", column 'a:int': the property 'a' has a column already"),
        ("a:ID,a", ", column 'a': the property 'a' has a column already"),
        ("~id,a:int(single)[]", ", column 'a:int(single)[]': an array can't be (single)"),
        ("~id,a:int(list)", ", column 'a:int(list)': a cardinality is (single) or (set)"),
        (":ID,a:point{crs:WGS-84}", ", column 'a:point{crs:WGS-84}': points can't be stored"),
        (":ID,a:date{timezone:Z}", ", column 'a:date{timezone:Z}': date has no option"),
        (":ID,a:time{timezone:+25}", ", column 'a:time{timezone:+25}': the offset +25 is"),
    ],
)
def test_a_bad_header_is_refused(load, header, message):
    with pytest.raises(ValidationError) as caught:
        load(f"\n{header}\n")
    assert str(caught.value).startswith(f"a.csv, line 2{message}")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("~id\n3\n1\n", "line 3, column '~id': an earlier node has the id '1' too"),
        ("~id\n3\n3\n", "line 3, column '~id': an earlier node has the id '3' too"),
        ("~id,a\n,x\n", "line 2, column '~id': the id is empty"),
        ("~id,\n3,x\n", "line 2: field 2 holds 'x', but has no name in the header"),
        ("~from,~to,~label\n1,,K\n", "line 2, column '~to': the id is empty"),
        ("~from,~to,~label\n1,2,K\n1,2,\n", "line 3, column '~label': the edge has no type"),
        ("~from,~to,~label\n1,2,K;L\n", "line 2, column '~label': an edge has one label"),
        (
            "~from,~to,~label\n1,2,K\n01,2,K\n",
            "line 3, column '~from': no node has the id '01'; "
            "ids last for one import, so name the node files in the same command",
        ),
        (
            ":START_ID,:END_ID,:TYPE\n1, 2,K\n",
            "line 2, column ':END_ID': no node has the id ' 2'; remove the spaces around it",
        ),
        (
            ":START_ID(P),:END_ID,:TYPE\n1,2,K\n",
            "line 2, column ':START_ID(P)': no node has the id '1' in the id space 'P', "
            "but one in a file without an id space has",
        ),
    ],
)
def test_a_bad_row_changes_nothing(env, db, load, second, message):
    attributes = len(env.list_attributes())
    with pytest.raises(ValidationError) as caught:
        load(NODES, second)
    assert str(caught.value).startswith(f"b.csv, {message}")
    assert len(env.list_attributes()) == attributes
    with pytest.raises(NotFoundError):
        env.get_class("Person")
    with pytest.raises(NotFoundError):
        db.get_node(1)


def test_the_ontology_refuses_a_row_at_its_line(env, load):
    env.create_literal_attribute("since", "string")
    with pytest.raises(ValidationError, match=r"^b\.csv, line 4: .*since"):
        load(NODES, "~from,~to,~label,since:int\n1,2,A,\n1,2,B,\n1,2,A,5\n")
    env.create_class("Author", abstract=True)
    with pytest.raises(ValidationError, match=r"^a\.csv, line 3: .*abstract"):
        load(NODES)


def test_many_batches_with_progress(db, load, monkeypatch):
    monkeypatch.setattr(csv_reader, "NODE_BATCH_BYTES", 4000)
    monkeypatch.setattr(csv_reader, "EDGE_BATCH_BYTES", 4000)
    count = 3000
    nodes = "~id,~label,name\n" + "".join(f"n{i},Person,{i}\n" for i in range(count))
    edges = "~from,~to,~label,i:int\n"
    edges += "".join(f"n{i},n{i * 7 % count},KNOWS,{i}\n" for i in range(count))
    calls = []
    load(nodes, edges, progress=lambda *call: calls.append(call))
    expected = [(str(i), "KNOWS", str(i * 7 % count), {"i": i}) for i in range(count)]
    assert connections(db) == sorted(expected)
    total = len(nodes) + len(edges)
    assert calls == sorted(calls)
    assert (calls[0], calls[-1]) == ((0, total), (total, total))
    assert len(set(calls)) > 10
    with pytest.raises(ValidationError, match=f"line {count + 2}, column '~to'"):
        load(nodes, edges + "n0,lost,KNOWS,\n")


def test_pipes_that_one_writer_fills_in_turn(db, tmp_path):
    pipes = {tmp_path / "edges": EDGES, tmp_path / "nodes": NODES}
    for pipe in pipes:
        os.mkfifo(pipe)
    writer = threading.Thread(
        target=lambda: [pipe.write_text(text) for pipe, text in pipes.items()], daemon=True
    )
    writer.start()
    db.import_csv(*pipes)
    writer.join()
    assert_sample(db)


def test_paths_that_are_not_files(db, tmp_path):
    with pytest.raises(NotFoundError, match=r"lost\.csv: there is no such file"):
        db.import_csv(tmp_path / "lost.csv")
    with pytest.raises(ValidationError, match="this directory has no file"):
        db.import_csv(tmp_path)
    with pytest.raises(ValidationError, match="expected the path of a file"):
        db.import_csv(["a.csv"])
    with pytest.raises(ValidationError, match="at least one file"):
        db.import_csv()


@pytest.mark.parametrize(("header", "name"), [(":ID, name", "Ada"), (":ID,name", " Ada")])
def test_a_space_after_the_delimiter_is_layout_if_the_header_has_it(db, load, header, name):
    load(f"{header}\n1, Ada\n")
    assert db.query("MATCH (n) RETURN n.name").scalar() == name
