"""Classes, properties and their names."""

import pytest

from graphdb import ValidationError

ZOO = """
<http://example.org/> a owl:Ontology ; owl:imports <file:///missing.ttl> ; owl:versionInfo "1" .
:Animal a owl:Class ; rdfs:label "animal"@en, "Tier"@de ; rdfs:comment "It moves." .
:Pet a owl:Class . :Dog rdfs:subClassOf :Animal, :Pet, other:Friend, owl:Thing .
:age a owl:DatatypeProperty ; rdfs:domain :Animal ; rdfs:range xsd:integer .
:owns owl:inverseOf :ownedBy . :knows a owl:SymmetricProperty .
:rex a :Dog ; :age 3 ; :ownedBy :ann ; :knows :fido ; :toy [ :color "red" ] .
:ann :owns :rex . :fido :knows :rex .
"""


def parents(env, name):
    return sorted(cls.name for cls in env.ancestors(name))


def test_an_ontology_with_individuals(env, turtle, rows):
    report = turtle(ZOO)
    assert sorted(report.classes) == ["Animal", "Dog", "Pet", "other_Friend"]
    assert parents(env, "Dog") == ["Animal", "Pet", "other_Friend"]
    kept = [env.get_class("Animal")[each] for each in ("iri", "rdfs_label", "rdfs_comment")]
    assert kept == ["http://example.org/Animal", "animal", "It moves."]
    assert "age" in [each.name for each in env.inherited_attributes("Dog")]
    assert rows("MATCH (n:Pet) RETURN n.name, n.iri, n.age, n.rdfs_label") == [
        ("rex", "http://example.org/rex", 3, None)
    ]
    assert rows("MATCH ()-[r]->() RETURN type(r)") == [("knows",), ("owns",), ("toy",)]
    assert rows("MATCH (a)-[:ownedBy]->(b) RETURN a.name, b.name") == [("rex", "ann")]
    assert set(report.notes) == {
        "took http://example.org/ for the main namespace",
        "left out imported ontologies, as nothing is fetched: 1 (file:///missing.ttl)",
        "left out statements about the ontology itself: 1",
    }


def test_members_inherit_no_iri_or_label(db, turtle):
    turtle(ZOO)
    made = db.create_instance("x", "Animal")
    assert [db.resolve_value(made, a) for a in ("iri", "rdfs_label", "rdfs_comment")] == [None] * 3
    assert db.get_node(made).resolved == {"name": "x"}


def test_a_second_import_changes_nothing(db, turtle, contents):
    turtle(ZOO)
    before = contents(db)
    report = turtle(ZOO)
    assert not any(report.stats.values())
    assert report.classes == report.attributes == report.relationships == []
    assert contents(db) == before


def test_a_dry_run_and_a_failure_leave_nothing(env, turtle, rows):
    assert "Dog" in turtle(ZOO, dry_run=True).classes
    env.create_literal_attribute("color", "integer")
    with pytest.raises(ValidationError, match=r"a.ttl: a blank node: attribute 'color': expected"):
        turtle(ZOO)
    assert rows("SHOW CLASSES") == rows("MATCH (n) RETURN n") == []


def test_a_second_file_extends_the_first(env, turtle, rows):
    turtle(ZOO)
    env.set_value(env.get_class("Dog"), "name", "Hound")
    report = turtle(
        """@prefix x: <http://other.example/ns#> . @prefix farm: <http://farm.example/> .
        farm:Collie rdfs:subClassOf :Dog, x:Worker . farm:Barn a owl:Class .
        :Pet rdfs:subClassOf :Kept ; rdfs:comment "Tame." . :rex a farm:Collie ; :age 4 ."""
    )
    assert sorted(report.classes) == ["Barn", "Collie", "Kept", "other_Worker"]
    assert rows("MATCH (n:Kept) RETURN labels(n), n.age") == [(["Hound", "Collie"], 4)]
    assert "replaced values: 1 (age)" in report.notes
    assert report.stats["nodes_updated"] == 1


def test_labels_of_known_terms_make_no_individuals(env, turtle):
    turtle(ZOO)
    report = turtle(':Pet rdfs:label "pet" . :age rdfs:label "years" .')
    assert report.stats["nodes_created"] == 0
    assert env.get_class("Pet")["rdfs_label"] == "pet"
    assert env.get_attribute("age")["rdfs_label"] == "years"


def test_the_ontology_may_follow_its_data(turtle, rows):
    turtle(":rex a :Dog ; :ownedBy :ann ; :age 3 .")
    turtle(":Dog rdfs:subClassOf :Pet . :owns owl:inverseOf :ownedBy . :age rdfs:range xsd:date .")
    assert rows("MATCH (a)-[:owns]->(b:Pet) RETURN a.name, b.age") == [("ann", 3)]


def test_names_without_an_iri_are_merged(env, db, turtle, rows):
    db.query("CREATE (:Dog {name: 'old', age: 9, iri: 'mine'})")
    report = turtle(ZOO)
    assert rows("MATCH (n:Animal) RETURN n.name") == [("old",), ("rex",)]
    assert "merged with what already had the name: 2 (Dog, age)" in report.notes


def test_an_iri_attribute_that_inherits_is_refused(env, turtle):
    env.create_literal_attribute("iri", inherit="parent")
    with pytest.raises(ValidationError, match="ALTER ATTRIBUTE iri INHERIT NONE"):
        turtle(ZOO)


def test_names_that_are_taken_get_a_prefix(turtle, rows):
    turtle("other:Dog a owl:Class .")
    report = turtle(':Dog a owl:Class . :a :Parent :b ; :iri "x" ; :name "A" .')
    assert (report.classes, report.relationships) == (["example_Dog"], ["example_Parent"])
    assert rows("MATCH (a)-->() RETURN a.name, a.iri, a.example_iri") == [
        ("A", "http://example.org/a", "x")
    ]


@pytest.mark.parametrize(
    ("header", "namespace", "classes"),
    [
        ("", None, ["B", "C", "example_A"]),
        ("<http://example.org> a owl:Ontology .", None, ["A", "other_B", "other_C"]),
        ("", "http://example.org", ["A", "other_B", "other_C"]),
        ("<http://example.org> a owl:Ontology .", "other", ["B", "C", "example_A"]),
    ],
)
def test_the_main_namespace(turtle, header, namespace, classes):
    text = header + ":A a owl:Class . other:B a owl:Class . other:C a owl:Class ."
    assert sorted(turtle(text, namespace=namespace).classes) == classes


def test_a_mistyped_namespace_is_refused(turtle):
    with pytest.raises(ValidationError, match=r"the most used are http://example\.org/"):
        turtle(":A a owl:Class .", namespace="https://example.org/")


def test_cycles_and_equivalent_classes(env, turtle):
    text = """:A rdfs:subClassOf :A, :B . :B rdfs:subClassOf :C . :C rdfs:subClassOf :A .
        other:Same owl:equivalentClass :A ."""
    for _ in range(2):
        notes = "\n".join(turtle(text).notes)
        assert "would make a cycle: 1" in notes
        assert (parents(env, "other_Same"), parents(env, "C")) == (["A", "B", "C"], [])


def test_class_expressions(env, db, turtle, rows):
    report = turtle(
        """:Bike owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :Vehicle
            [ a owl:Restriction ; owl:onProperty :wheels ; owl:hasValue 2 ]
            [ a owl:Restriction ; owl:onProperty :has ; owl:someValuesFrom :Saddle ] ) ] .
        :Ride owl:equivalentClass [ owl:unionOf ( :Bike :Horse ) ] .
        :mass rdfs:domain [ owl:unionOf ( :Horse :Vehicle ) ] ; rdfs:range xsd:double .
        [] a owl:AllDisjointClasses ; owl:members ( :Bike :Horse ) .
        rdfs:label a owl:AnnotationProperty . xsd:date a rdfs:Datatype .
        :mine a :Bike ; :mass 9 ."""
    )
    assert parents(env, "Bike") == ["Ride", "Vehicle"]
    assert rows("MATCH (n) RETURN n.name, n.wheels, toString(n.mass)") == [("mine", 2, "9.0")]
    assert [each.name for each in env.inherited_attributes("Horse")] == ["mass"]
    assert "left out other axioms and rules: 1 (owl:AllDisjointClasses)" in report.notes
    assert "left out OWL class expressions: 2 (restriction, union)" in report.notes


def test_a_second_inverse_and_subproperties_are_noted(turtle, rows):
    report = turtle(
        ":p owl:inverseOf :q, :r . :s rdfs:subPropertyOf :p ; a owl:TransitiveProperty . :a :r :b ."
    )
    assert sorted(report.relationships) == ["p", "q", "r", "s"]
    assert rows("MATCH ()-[r]->() RETURN type(r)") == [("r",)]
    assert set(report.notes) == {
        "left out inverses, where a name has another or both hold data: 1 (p of r)",
        "left out statements about classes and properties: 1 (rdfs:subPropertyOf)",
        "left out traits of properties: 1 (TransitiveProperty)",
    }


def test_a_property_of_literals_and_things_is_both(turtle, rows):
    report = turtle(':book :author "Anon", :ann .')
    assert "author" in report.attributes and report.relationships == ["author"]
    assert rows("MATCH (a)-[:author]->(b) RETURN a.author, b.name") == [("Anon", "ann")]


def test_a_class_may_be_an_individual_too(turtle, rows):
    turtle(":Eagle a owl:Class, :Species ; :rare true . :harry a :Eagle ; :eats :Mouse .")
    assert rows("MATCH (n) RETURN n.name, labels(n), n.rare") == [
        ("Eagle", ["Species"], True),
        ("Mouse", [], None),
        ("harry", ["Eagle"], None),
    ]


def test_a_range_gives_a_type_until_data_has_more(db, turtle, rows):
    turtle(ZOO)
    with pytest.raises(ValidationError, match="expected integer"):
        db.query("CREATE ({age: 'old'})")
    report = turtle(":tom :age 1, 2 .")
    assert report.notes == ["left attributes untyped, as values don't fit their range: 1 (age)"]
    assert rows("MATCH (n {name: 'tom'}) RETURN n.age") == [([1, 2],)]


def test_a_strict_project_takes_only_what_is_declared(env, turtle, rows):
    env.project(strict=True)
    declared = ":Dog a owl:Class . :age rdfs:domain :Dog . :rex a :Dog ; :age 3 ; rdfs:label 'R' ."
    with pytest.raises(ValidationError, match=r"example.org/rex>: the project is strict.*'mass'"):
        turtle(declared + ":rex :mass 3 .")
    turtle(declared)
    assert rows("MATCH (n:Dog) RETURN n.age") == [(3,)]
