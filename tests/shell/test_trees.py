"""`:tree` and `:describe`."""

import pytest

FLEET = """
CREATE ATTRIBUTE color STRING INHERIT PARENT;
CREATE ABSTRACT CLASS Vehicle HAS vin {color: 'grey'};
CREATE CLASS Car EXTENDS Vehicle; CREATE CLASS Boat EXTENDS Vehicle;
CREATE CLASS Amphibian EXTENDS Car, Boat; CREATE CLASS Duck EXTENDS Amphibian;
CREATE (van:Car {name: 'Van 7', color: 'red'})-[:Child]->(:Door {name: 'door'})
  -[:Child]->({name: '[b]\\u001b'}), (van)-[:Child]->(:Door {name: 'door'}),
  (van)-[:AT]->({name: 'Depot', city: 'Oslo'});
"""


@pytest.fixture
def fleet(script):
    script(FLEET)
    return lambda text, **options: script(text, **options).output.splitlines()


def test_the_scaffold_and_a_taxonomy(fleet):
    scaffold = fleet(":tree")
    assert (scaffold[0], scaffold[-1]) == ("Root #1", "(30 nodes)")
    assert "├─ Classes #3  2 more: :tree Classes" in scaffold
    assert fleet(":tree Classes")[1] == "├─ Door"
    assert fleet(":tree Vehicle") == [
        "Vehicle  abstract",
        "├─ Boat",
        "│  └─ Amphibian",
        "│     └─ Duck",
        "└─ Car",
        "   └─ Amphibian  see above",
        "(6 nodes)",
    ]


def test_parts(fleet):
    assert fleet(":tree Van 7") == fleet(":tree 1") == fleet(":tree 'Van 7'")
    assert fleet(":tree 1") == [
        "Van 7 (:Car) #1",
        "├─ door (:Door) #2",
        "│  └─ [b]\\x1b #3",
        "└─ door (:Door) #4",
        "(4 nodes)",
    ]
    assert fleet(":limit 2\n:tree 1")[-1] == "(first 2 nodes; :limit off shows all)"
    assert fleet(":tree door", status=1)[1:] == [
        "  door (:Door) #2, part of Van 7 (:Car) #1",
        "  door (:Door) #4, part of Van 7 (:Car) #1",
    ]


def test_a_deep_tree_says_how_to_go_on(script, other):
    with other.project().transaction() as tx:
        whole = None
        for _ in range(1500):
            whole = tx.create_instance(None, None, whole)
    assert "#17  goes deeper: :tree 17\n" in script(":tree 1").stdout


def test_describe(fleet):
    assert fleet(":format csv\n:describe Van 7")[:7] == [
        "Van 7 (:Car) #1",
        "attribute,value,level,source,status",
        "city,Oslo,connected,Depot #5,resolve() only",
        "color,red,local,#1,in effect",
        "color,grey,class,Vehicle,shadowed",
        "name,Van 7,local,#1,in effect",
        "vin,,,,no value",
    ]
    assert "color,red,parent,Van 7 (:Car) #1,in effect" in fleet(":format csv\n:describe 3")
    assert fleet(":describe Car") == fleet("DESCRIBE CLASS Car")
    assert fleet(":describe color") == fleet("DESCRIBE ATTRIBUTE color")
    assert "did you mean 'Vehicle'?" in fleet(":describe Vehicel", status=1)[0]


def test_describe_lists_what_has_a_value_first(script):
    text = "CREATE CLASS Car HAS axles; CREATE (:Car {vin: 7});\n:describe 1"
    rows = script(text, "--format", "csv").stdout.splitlines()[1:]
    assert rows == ["vin,7,local,#1,in effect", "axles,,,,no value"]
