"""Literals, lists, blank nodes and reified statements."""

import pytest

from graphdb.errors import ValidationError, ViolationError


@pytest.fixture
def value(turtle, rows):
    def value(objects):
        notes = turtle(f":a :v {objects} .").notes
        ((found,),) = rows("MATCH (n {name: 'a'}) RETURN n.v")
        return found, notes

    return value


@pytest.mark.parametrize(
    ("objects", "kind", "text"),
    [
        ('"007"', "str", "007"),
        ('" +007 "^^xsd:int', "int", "7"),
        ("1.50", "float", "1.5"),
        ("1e3", "float", "1000.0"),
        ('"-INF"^^xsd:float', "float", "-inf"),
        ('"0"^^xsd:boolean', "bool", "False"),
        ('"0aFF"^^xsd:hexBinary', "bytes", "b'\\n\\xff'"),
        ('"-0044-03-15"^^xsd:date', "Date", "-0044-03-15"),
        ('"10:00:00+01:00"^^xsd:time', "Time", "10:00+01:00"),
        ('"2020-01-02T03:04:05"^^xsd:dateTime', "LocalDateTime", "2020-01-02T03:04:05"),
        ('"-P1Y2DT3S"^^xsd:duration', "Duration", "P-1Y-2DT-3S"),
        (r'"\uD83D\uDE00"', "str", "😀"),
        ('"b", "a", "b"^^xsd:string, 1', "list", "['b', 'a', 1]"),
        ('( 1 1 ( "x" ) () )', "list", "[1, 1, ['x'], []]"),
    ],
)
def test_values(value, objects, kind, text):
    found, notes = value(objects)
    assert (type(found).__name__, str(found), notes) == (kind, text, [])


@pytest.mark.parametrize(
    ("text", "datatype"),
    [
        ("yes", "boolean"),
        ("1_000", "integer"),
        ("9223372036854775808", "integer"),
        ("1e999999999999999999999", "decimal"),
        ("2021-02-30", "date"),
        ("2021", "date"),
        ("P", "duration"),
        ("!", "base64Binary"),
        ("1999", "gYear"),
    ],
)
def test_a_literal_without_a_value_stays_text(value, text, datatype):
    found, (note,) = value(f'"{text}"^^xsd:{datatype}')
    assert found == text
    assert note.endswith(f"as text: 1 ({datatype})")


@pytest.mark.parametrize(
    ("objects", "kept"),
    [
        ('"a"@de, "b"@EN-gb, "c"@fr', "b"),
        ('"a"@en, "b"', "b"),
        ('"a"@fr, "b"@de, "c"@de', ["b", "c"]),
        ('5, "five"@en, "cinq"@fr', [5, "five"]),
    ],
)
def test_one_language_is_kept(value, objects, kept):
    found, notes = value(objects)
    assert found == kept
    assert notes[0].startswith("left out translations")


def test_a_list_of_things_connects_to_each(turtle, rows):
    report = turtle(":a :p ( :b :c ) .")
    assert rows("MATCH ()-[:p]->(n) RETURN n.name") == [("b",), ("c",)]
    assert report.notes == ["connected members of lists without their order: 2"]


def test_a_list_that_never_ends_is_left_out(turtle):
    report = turtle(":a :p _:x . _:x rdf:first 1 ; rdf:rest _:x .")
    assert report.notes == ["left out links to OWL expressions, statements or broken lists: 1"]
    with pytest.raises(ValidationError, match="a list is in a list twice"):
        turtle(":a :p _:x . _:x rdf:first _:x ; rdf:rest () .")


def test_blank_nodes_belong_to_their_file(turtle, rows):
    for text in "_:x :v 1 . _:x :w 2 .", "_:x :v 3 .", "_:x :v 1 . _:x :w 2 .":
        turtle(text)
    assert rows("MATCH (n) RETURN n.name, n.v, n.w") == [(None, 1, 2), (None, 3, None)]


def test_reified_statements_are_relationships_with_values(turtle, rows):
    text = """:a :to :b, :c .
        [] rdf:subject :a ; rdf:predicate :to ; rdf:object :b ; :km 1 .
        [] rdf:subject :a ; rdf:predicate :to ; rdf:object :b ; :km 2 .
        [] a owl:Axiom ; owl:annotatedSource :a ; owl:annotatedProperty :to ;
            owl:annotatedTarget :c ; :km %d .
        [] rdf:subject :c ; rdf:predicate :to ; rdf:object :a ; :km 9 ."""
    assert turtle(text % 3).notes == [
        "left out statements about statements that are no relationships: 1"
    ]
    assert turtle(text % 4).stats["relationships_updated"] == 1
    assert rows("MATCH ()-[r]->(n) RETURN n.name, r.km") == [("b", 1), ("b", 2), ("c", 4)]


def test_constraints_hold(db, turtle):
    db.query("CREATE CLASS Dog")
    db.query("CREATE ATTRIBUTE chip")
    db.query("CREATE CONSTRAINT FOR (d:Dog) REQUIRE d.chip IS UNIQUE")
    turtle(":a a :Dog ; :chip 1 . :b a :Dog ; :chip 2 .")
    for subject in "bc":
        with pytest.raises(ViolationError, match=f"a.ttl: <http://example.org/{subject}>: "):
            turtle(f":{subject} a :Dog ; :chip 1 .")
