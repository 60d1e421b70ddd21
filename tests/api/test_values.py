import datetime
import math
from zoneinfo import ZoneInfo

import numpy as np

import graphdb
from graphdb import Date, DateTime, Duration, LocalDateTime, LocalTime, Time, Vector
from tests.api.support import refused

STORED = [
    *(False, True, 0, -(2**63), 2**63 - 1, 1.0, -0.0, math.inf, math.nan),
    *("", "a\0\x01\x02é😀", "long" * 2000, b"", b"\0\xff" * 300),
    Date.parse("-0044-03-15"),
    LocalTime.parse("12:00:00.000000001"),
    Time.parse("12:00-03:30"),
    LocalDateTime.parse("2024-02-29T23:59:59.5"),
    DateTime.parse("2024-10-27T02:30+01:00[Europe/Stockholm]"),
    Duration.parse("P1Y2M3DT4.000000005S"),
    *(Vector([]), Vector([0.5, -2]), [], [1, 1.0, True, "a", [Date.parse("2024-01-01"), []]]),
]
CONVERTED = [
    (datetime.date(2024, 1, 2), Date.parse("2024-01-02")),
    (datetime.time(1, 2), LocalTime.parse("01:02")),
    (datetime.time(1, 2, tzinfo=datetime.UTC), Time.parse("01:02Z")),
    (datetime.datetime(2024, 1, 2, 3, 4), LocalDateTime.parse("2024-01-02T03:04")),
    (
        datetime.datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Paris")),
        DateTime.parse("2024-07-01T00:00+02:00[Europe/Paris]"),
    ),
    (datetime.timedelta(seconds=90), Duration.parse("PT1M30S")),
    (np.int32(7), 7),
    (np.array([0.5], np.float32), Vector([0.5])),
    ((np.bool_(True), np.float64(2), np.str_("a")), [True, 2.0, "a"]),
]


def test_every_type_comes_back_from_every_place_after_reopening(path):
    cases = [*zip(STORED, STORED, strict=True), *CONVERTED]
    given = {f"v{number}": value for number, (value, _) in enumerate(cases)}
    expected = {f"v{number}": repr(value) for number, (_, value) in enumerate(cases)}
    with graphdb.open(path, sync=False) as env:
        db = env.project()
        own = db.create_instance(None, None, values=given)
        heir = db.create_instance(None, "Holder")
        env.update_node_avps("Holder", given)
        db.add_relationship(own, "to", own, values=given, reciprocal_values=given)
    with graphdb.open(path, sync=False) as env:
        db = env.project()
        row = db.get_relationships(own)[0]
        for values in (
            db.get_node(own).properties,
            db.get_node(heir).resolved,
            {name: db.resolve_value(heir, name) for name in given},
            row.properties,
            row.reciprocal_properties,
            db.query("MATCH (n)-->() RETURN properties(n)").scalar(),
        ):
            assert {name: repr(value) for name, value in values.items()} == expected


def test_every_value_is_found_by_itself(db):
    for value in STORED:
        db.create_instance(repr(value), None, values={"x": value})
    for value in STORED:
        found = db.query("MATCH (n {x: $x}) RETURN n.name", {"x": value})
        assert ((repr(value),) in found) == (value is not math.nan)


def test_no_list_is_shared_with_the_caller(env, db):
    given = [[1]]
    with db.transaction():
        one = db.create_instance(given, "Holder", values={"own": given})
        env.set_value("Holder", "bound", given)
        row = db.add_relationship(one, "to", one, values={"own": given})
        node = db.get_node(one)
        for value in (
            *(given, row["own"], node.name, node.properties["own"], node["bound"]),
            db.resolve_value(one, "bound"),
            db.explain_value(one, "own").value,
            env.get_class("Holder").properties["bound"],
            *db.query("MATCH (n)-[r]->() RETURN n.own, n.bound, r.own")[0],
        ):
            value[0].append(2)
        assert db.get_node(one).resolved == {"name": [[1]], "own": [[1]], "bound": [[1]]}
        assert db.get_relationships(one)[1]["own"] == [[1]]


def test_a_declared_type_holds_everywhere(env, db):
    env.create_literal_attribute("mass", "float")
    van = db.create_instance("van", "Car", values={"mass": 2})
    assert repr(db.get_node(van)["mass"]) == "2.0"
    for write in (
        lambda: db.create_instance("bus", "Bus", values={"mass": "heavy"}),
        lambda: db.set_value(van, "mass", True),
        lambda: db.add_relationship(van, "tows", van, reciprocal_values={"mass": "heavy"}),
        lambda: db.query("MATCH (n) SET n.mass = 'heavy'"),
        lambda: env.set_value("Car", "mass", "heavy"),
    ):
        with refused(env, graphdb.ValidationError, "attribute 'mass': expected float, got the"):
            write()
