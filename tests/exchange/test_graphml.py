import math

import networkx
import pytest

from graphdb import ValidationError


def document(body, keys="", default="directed"):
    return (
        '<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns" '
        f'xmlns:y="http://www.yworks.com/xml/graphml">{keys}\n'
        f'<graph edgedefault="{default}">\n{body}\n</graph></graphml>'
    )


def key(name, type_="string", domain="node", more=""):
    return f'<key id="{name}" for="{domain}" attr.name="{name}" attr.type="{type_}" {more}/>'


def test_networkx_reads_our_file(db, tmp_path):
    db.query(
        "CREATE (:A:B {s: $s, n: 1, f: 0.0/0, ok: true, tags: ['x']})-[:R {w: 2.5}]->(:A {n: 'x'})",
        {"s": " <a&b>\r\n"},
    )
    report = db.export(tmp_path / "g.graphml", "graphml")
    assert (report.nodes, report.relationships) == (2, 1)
    assert report.notes == ["other programs will see JSON text in: tags"]
    graph = networkx.read_graphml(tmp_path / "g.graphml")
    assert math.isnan(graph.nodes["n1"].pop("f"))
    assert dict(graph.nodes) == {
        "n1": {"labels": ":A:B", "s": " <a&b>\r\n", "n": 1, "ok": True, "tags": '["x"]'},
        "n2": {"labels": ":A", "n": "x"},
    }
    assert graph.edges["n1", "n2"].items() >= {"label": "R", "w": 2.5}.items()


def test_we_read_the_file_of_networkx(db, tmp_path):
    graph = networkx.Graph()
    graph.add_node("007", size=3, far=math.inf, on=False, note="")
    graph.add_edge("007", "Ann", weight=0.5)
    networkx.write_graphml(graph, tmp_path / "g.xml")
    report = db.import_graph(tmp_path / "g.xml")
    assert list(db.query("MATCH (a)-[r]->(b) RETURN a {.*}, type(r), r.weight, b.id")) == [
        ({"id": "007", "size": 3, "far": math.inf, "on": False, "note": ""}, "RELATED", 0.5, "Ann")
    ]
    assert len(report.notes) == 3 and "undirected" in report.notes[-1]


@pytest.mark.parametrize(
    ("keys", "body"),
    [
        (
            key("labelV") + key("labelE", domain="edge"),
            '<edge source="1" target="1"><data key="labelE">R</data></edge>'
            '<node id="1"><data key="labelV">A</data></node>',
        ),
        (
            "",
            '<node id="1" labels=":A"><data key="labels">:A</data></node>'
            '<edge source="1" target="1" label="R"><data key="label">R</data></edge>',
        ),
    ],
    ids=["tinkerpop", "apoc"],
)
def test_labels_as_other_programs_write_them(db, load, keys, body):
    load("g.graphml", document(body, keys))
    rows = db.query("MATCH (a)-[r]->() RETURN labels(a), keys(a), type(r), keys(r)")
    assert list(rows) == [(["A"], ["id"], "R", [])]


def test_defaults_lists_nesting_and_drawings(db, load):
    keys = (
        '<key id="c" for="node" attr.name="color"><default>red</default></key>'
        '<key id="g" for="node" yfiles.type="nodegraphics"/>' + key("t", more='attr.list="long"')
    )
    body = """<node id="a"><data key="c">blue</data><data key="t">[1, 2]</data>
      <graph><node id="b"><data key="g">
        <y:ShapeNode><y:Fill/> <y:NodeLabel>Bee<y:LabelModel/></y:NodeLabel></y:ShapeNode>
      </data></node></graph></node><hyperedge><endpoint node="a"/></hyperedge>"""
    report = load("g.graphml", document(body, keys))
    assert list(db.query("MATCH (a)-[:Child]->(b) RETURN a {.*}, b {.*}")) == [
        ({"id": "a", "color": "blue", "t": [1, 2]}, {"id": "b", "color": "red", "label": "Bee"})
    ]
    assert "g.graphml: left out hyperedges: 1" in report.notes


def test_each_file_has_its_own_ids(db, tmp_path):
    for name in "ab":
        body = '<node id="n0"/><edge source="n0" target="n0"/>'
        (tmp_path / f"{name}.graphml").write_text(document(body))
    db.import_graph(tmp_path)
    assert db.query("MATCH (n)-->(n) RETURN count(DISTINCT n)").scalar() == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            document('<node id="a"/>\n<edge source="a" target="b"/>'),
            "line 5: no node has the id 'b'",
        ),
        (document('<node id="a"/>\n<node id="a"/>'), "line 5: an earlier node has the id 'a'"),
        (document("<node/>"), "line 4: the node has no id"),
        (document('<node id="a">'), "line 5: this is not well-formed XML: mismatched tag"),
        (
            document('<node id="a"><data key="n">1,5</data></node>', key("n", "int")),
            "line 4: the value of 'n': expected an integer",
        ),
        ("<html/>", "line 1: expected GraphML"),
        ("", "line 1: this is not well-formed XML"),
        ('<?xml version="1.0" encoding="x"?><graphml/>', "line 1: .*save the file as UTF-8"),
        ('<!DOCTYPE g [<!ENTITY a "aa">]>\n<graphml>&a;</graphml>', "line 1: the XML entity 'a'"),
        ('<!DOCTYPE g [<!ENTITY a SYSTEM "x">]><graphml>&a;</graphml>', "line 1: the XML entity"),
        ('<!DOCTYPE g SYSTEM "g.dtd">\n<graphml>&a;</graphml>', "line 2: the XML entity 'a'"),
    ],
)
def test_a_bad_file_changes_nothing(db, load, content, message):
    with pytest.raises(ValidationError, match=f"^g.graphml, {message}"):
        load("g.graphml", content)
    assert not db.query("MATCH (n) RETURN n")


def test_a_name_that_xml_cannot_hold_leaves_no_file(db, tmp_path):
    db.create_instance(None, None, values={"a\x01": 1})
    with pytest.raises(ValidationError, match="XML can't hold the attribute name"):
        db.export(tmp_path / "g.graphml", "graphml")
    assert not list(tmp_path.iterdir())
