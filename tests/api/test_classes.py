import pytest

from graphdb import ConstraintError, NotFoundError, ValidationError
from tests.api.support import names, refused


@pytest.fixture
def fleet(env):
    env.create_class("Thing", abstract=True)
    env.create_class("Asset", "Thing")
    env.create_class("Vehicle", "Thing")
    env.create_class("Car", ["Vehicle", "Asset"])
    env.create_class("Taxi", "Car")


pytestmark = pytest.mark.usefixtures("fleet")


def test_a_class_is_named_by_its_name_its_nref_or_its_node(env):
    car = env.get_class("Car")
    assert (car.kind, car.name, car.parent) == ("class", "Car", env.get_class("Vehicle").nref)
    for given in "Car", car.nref, int(car.nref), car:
        assert env.get_class(given) == env.get_node(given) == car
    with pytest.raises(NotFoundError, match="no class 'car'; did you mean 'Car'"):
        env.get_class("car")
    with pytest.raises(ValidationError, match="expected a class, got the attribute"):
        env.get_class(7)


def test_the_hierarchy(env):
    assert env.get_class("Thing").parent == 3
    assert names(env.subclasses(3)) == names(env.children(3)) == ["Thing"]
    assert names(env.subclasses("Thing")) == ["Asset", "Vehicle"]
    assert names(env.ancestors("Taxi")) == ["Car", "Asset", "Vehicle", "Thing"]
    assert env.ancestors("Thing") == env.subclasses("Taxi") == []


def test_a_class_has_a_pair_with_each_parent_and_child(env):
    rows = [(row.type, env.get_node(row.end).name) for row in env.get_relationships("Car")]
    assert sorted(rows) == [("Child", "Taxi"), ("Parent", "Asset"), ("Parent", "Vehicle")]


def test_superclasses_come_and_go(env, db):
    db.create_instance("cab", "Taxi")
    service = env.create_class("Service")
    for _ in range(2):
        env.add_superclass("Taxi", service)
    assert names(db.instances(service)) == ["cab"]
    env.remove_superclass("Taxi", "Car")
    assert (db.instances("Car"), names(env.ancestors("Taxi"))) == ([], ["Service"])
    env.remove_superclass("Taxi", service)
    assert env.get_class("Taxi").parent == 3
    env.add_superclass("Taxi", "Car")
    assert names(env.children(3)) == ["Thing", "Service"]
    with refused(env, NotFoundError, "not a direct superclass"):
        env.remove_superclass("Taxi", "Thing")


@pytest.mark.parametrize("parent", ["Vehicle", "Car", "Taxi"])
def test_cycles_are_refused(env, parent):
    with refused(env, ValidationError, "cycle"):
        env.add_superclass("Vehicle", parent)


def test_a_repeated_declaration_gives_the_same_class(env):
    car = env.get_class("Car").nref
    assert env.create_class("Car", ["Asset", "Vehicle"]) == car
    env.remove_superclass("Car", "Asset")
    assert env.create_class("Car", ["Vehicle", "Asset"]) == car
    assert env.create_class("Thing", 3, abstract=True) == env.get_class("Thing").nref


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (("Taxi", "Asset"), ValidationError, "already declared, under 'Car'"),
        (("Taxi",), ValidationError, "already declared, under 'Car'"),
        (("Thing",), ValidationError, "abstract=True"),
        (("Bus", "Vehicel"), NotFoundError, "did you mean 'Vehicle'"),
        (("Bus", 1), ValidationError, "expected a class, got the category 'Root'"),
    ],
)
def test_a_conflicting_declaration_raises(env, arguments, error, cause):
    with refused(env, error, cause):
        env.create_class(*arguments)


def test_declaring_an_implicit_class_upgrades_it(env, db):
    db.create_instance("7", "Bus")
    bus = env.get_class("Bus").nref
    with refused(env, ConstraintError, r"abstract: instance 1 \('7'\) of project 'default'"):
        env.create_class("Bus", abstract=True)
    with refused(env, ValidationError, "cycle"):
        env.create_class("Bus", "Bus")
    assert env.create_class("Bus", "Vehicle") == bus
    assert names(db.instances("Thing")) == ["7"]
    assert not env.get_class(bus).declaration["implicit"]


def test_an_abstract_class_has_no_direct_instances(env, db):
    cab = db.create_instance("cab", "Taxi")
    for write in (
        lambda: db.create_instance("x", ["New", "Thing"]),
        lambda: db.set_classes(cab, "Thing"),
        lambda: db.add_relationship(cab, 29, "Thing"),
        lambda: db.query("CREATE (:Thing)"),
        lambda: db.query("CREATE (n) SET n:Thing"),
    ):
        with refused(env, ValidationError, "'Thing' is abstract"):
            write()


def test_qualifying_characteristics_are_inherited(env):
    for cls, name in ("Thing", "id"), ("Car", "seats"), ("Asset", "cost"), ("Car", "id"):
        for _ in range(2):
            env.add_qualifying_characteristic(cls, env.create_literal_attribute(name))
    assert names(env.inherited_attributes("Taxi")) == ["seats", "id", "cost"]
    assert names(env.inherited_attributes("Vehicle")) == ["id"]
    assert env.get_class("Asset")["qualifying_characteristic"] == [env.get_attribute("cost").nref]
    with refused(env, NotFoundError, "no attribute 'mass'"):
        env.add_qualifying_characteristic("Car", "mass")


def test_a_class_binds_values(env):
    env.create_literal_attribute("wheels", "integer")
    env.update_node_avps("Vehicle", {"wheels": 4, "moves": True})
    env.update_node_avps("Car", {"moves": False, "wheels": None})
    car = env.get_class("Car")
    assert car.properties == {"name": "Car", "moves": False}
    assert car.resolved == {"name": "Car", "moves": False, "wheels": 4}
    with refused(env, ValidationError, "expected integer"):
        env.update_node_avps("Car", {"new": 1, "wheels": "four"})
