"""A small database with every type of value and every feature of the model."""

import math
import struct
import warnings
from pathlib import Path

import graphdb
from graphdb import UNKNOWN, Date, DateTime, Duration, LocalDateTime, LocalTime, Time, Vector
from graphdb.ontology import scaffold

BOOTSTRAP = """
{node, 100, class, 3, {19, "Asset"}, []}.
{node, 101, attribute, 7, {18, "note"}, []}.
{node, 102, instance, 4, {20, "English"}, [{101, "a language"}]}.
{node, 103, instance, 1, {20, "Head office"}, []}.
{relationship, 103, 29, [{101, "owned"}], 30, 100, []}.
{node, 104, attribute, 16, {18, "SPEAKS"}, []}.
{node, 105, attribute, 16, {18, "SPOKEN_AT"}, []}.
{relationship, 103, 104, [{101, "mostly"}], 105, 102, [{101, "by all"}]}.
"""

VALUES = {
    "true": True,
    "false": False,
    "one": 1,
    "least": -(2**63),
    "most": 2**63 - 1,
    "beyond_double": 2**53 + 1,
    "one_float": 1.0,
    "minus_zero": -0.0,
    "tenth": 0.1,
    "whole_float": 1e15,
    "tiny": 5e-324,
    "huge": 1.7976931348623157e308,
    "nan": math.nan,
    "other_nan": struct.unpack(">d", bytes.fromhex("fff8000000000123"))[0],
    "infinity": math.inf,
    "minus_infinity": -math.inf,
    "empty": "",
    "odd": ' \x00\x01"\\\r\n\t\x7f\x85\u2028\ufeff é e\u0301 漢 \U0001f600 ',
    "like_a_tag": '{"float":"NaN"}',
    "long": "long " * 100,
    "no_bytes": b"",
    "bytes": bytes(range(256)),
    "date": Date(2024, 2, 29),
    "first_date": Date(-999_999_999),
    "last_date": Date(999_999_999, 12, 31),
    "localtime": LocalTime(23, 59, 59, 999_999_999),
    "time": Time(12, 30, zone="-03:30:15"),
    "localdatetime": LocalDateTime(1969, 12, 31, 23, 59, 59, 1),
    "datetime": DateTime(2015, 7, 21, 21, 40, zone="+18:00"),
    "repeated_hour": DateTime.parse("2021-10-31T02:30+01:00[Europe/Stockholm]"),
    "duration": Duration(14, -3, -5, 7),
    "vector": Vector([1.5, -0.0, math.inf, math.nan, 1e-45]),
    "no_vector": Vector([]),
    "no_list": [],
    "list": [1, 1.0, True, "1", b"1", [[], [math.nan, Date(1, 1, 1)]], Vector([1])],
}


def build(path):
    """Create the database at a path, with its bootstrap file beside it."""
    built_in = Path(graphdb.__file__).parent.parent / "bootstrap" / "bootstrap.terms"
    terms = Path(f"{path}.terms")
    terms.write_text(built_in.read_text() + BOOTSTRAP)
    with graphdb.open(path, bootstrap_file=terms, sync=False) as env, warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        _ontology(env)
        _depot(env.project("depot"))
        _values(env.project("values"))
        env.project("gone").create_instance("lost", "Car")
        env.drop_project("gone")
        env.project("../strict é", strict=True).create_instance("bus", "Car", values={"mass": 9})
        env.project("empty")
        _languages(env)
        _rules_and_templates(env)


def _ontology(env):
    env.create_literal_attribute("color", "string", inherit="parent")
    env.create_literal_attribute("region", inherit="connected")
    env.create_literal_attribute("mass", "float", inherit="none")
    env.create_literal_attribute("since", "integer", relationship_avp=True)
    env.create_name_attribute("nickname")
    env.create_class("Vehicle", abstract=True)
    env.create_class("Automobile", ["Vehicle", "Asset"])
    env.set_value("Automobile", "name", "Car")
    env.create_class("Door")
    env.add_qualifying_characteristic("Vehicle", "mass")
    env.update_node_avps("Vehicle", {"wheels": 4, "color": "grey"})
    env.set_value("Door", "color", UNKNOWN)
    env.create_relationship_type("Supply")
    env.create_relationship_attribute("MAKES", "MADE_BY", group="Supply")
    env.create_relationship_attribute("NEAR", "NEAR")
    env.create_relationship_attribute("SERVICES", "SERVICED_BY", "class")
    env.delete_node(env.create_class("Obsolete"))
    env.delete_node(env.create_literal_attribute("unused"))
    env.delete_node(env.create_relationship_attribute("OLD", "OLDER")[0])


def _depot(db):
    maker = db.create_instance("Acme", "Maker", values={"region": "north", "code": "A"})
    van = db.create_instance("Van 7", ["Car", "Asset"], values={"color": "red", "mass": 1200})
    db.delete_node(db.create_instance("scrapped", "Car"))
    hatch = db.create_instance("hatch", "Part", van, values={"nickname": "boot"})
    db.create_instance("handle", "Part", hatch)
    db.create_instance("rear door", "Door", van)
    db.create_instance("trike", "Car", values={"wheels": UNKNOWN})
    db.add_relationship(maker, "MAKES", van, values={"since": 1999}, reciprocal_values={"lot": 7})
    db.add_relationship(van, "MADE_BY", maker, reciprocal_values={"since": 2005})
    db.add_relationship(van, "NEAR", maker, values={"side": "van"})
    db.add_relationship(van, "NEAR", van, values={"side": "out"}, reciprocal_values={"side": "in"})
    db.add_relationship(maker, "SERVICES", "Car", values={"since": 2010})
    db.add_relationship(db.create_instance("wheel", "Part"), "Parent", van, values={"slot": 2})
    db.add_relationship(maker, scaffold.CLASS, "Asset", values={"since": 1980})
    db.query("CREATE (:Tag)-[:IMPLICIT]->()")
    db.query("CREATE CONSTRAINT codes FOR (m:Maker) REQUIRE m.code IS NODE KEY")
    db.query("CREATE CONSTRAINT named FOR (p:Part) REQUIRE p.name IS NOT NULL")
    db.query("CREATE CONSTRAINT years FOR ()-[r:MAKES]-() REQUIRE r.since IS UNIQUE")
    db.create_text_index("parts", ["name", "nickname"], cls="Part")
    # The allocators stand above the highest numbers in use.
    db.delete_node(db.create_instance("last", "Car"))


def _languages(env):
    env.set_name("Car", "Auto", language="de", aliases=["Wagen"])
    env.set_name(4, "Sprachen", language="de")
    env.project("depot").set_name(1, None, language="de-AT", aliases=["Kastenwagen"])


def _rules_and_templates(env):
    db = env.project("rules")
    db.query("CREATE (:Cart {load: 1})-[:PULLED_BY]->(:Horse)")
    env.create_class("Axle")
    env.create_template("hauling", "Cart", ["load", "color"])
    db.add_relationship(1, "PULLED_BY", 2, template="hauling")
    pattern = [graphdb.Related("PULLED_BY", "Horse", max=2), graphdb.Predicate("n.load < 9")]
    env.create_rule("light", "Cart", [*pattern, graphdb.Required("load")], enforce=True)
    env.create_rule("axles", "Cart", graphdb.Related("Child", "Axle", min=2, create=True))
    implied = graphdb.Implied("NEAR", [graphdb.Step("PULLED_BY", "Horse")], min_paths=2)
    env.store_rule(graphdb.Rule("near", "Cart", [implied], support=20, confidence=0.9))


def _values(db):
    holder = db.create_instance("all", "Holder", values=VALUES)
    db.add_relationship(holder, "HOLDS", holder, values=VALUES)


def add_crowd(path):
    """A further project, whose lists take several blocks and whose values several chunks."""
    with graphdb.open(path, sync=False) as env:
        env.project("crowd").query(
            "CREATE (hub:Hub) WITH hub UNWIND range(1, 600) AS i "
            "CREATE (hub)-[:SPOKE {rank: i}]->(:Rim {same: 0})"
        )
