"""The database that fuzzed queries run on, its names, and awkward values of every type."""

import datetime
import decimal
import math

import numpy as np

import graphdb
from graphdb.query.runtime.signatures import Type

_SETUP = """
CREATE ATTRIBUTE color STRING INHERIT PARENT;
CREATE ATTRIBUTE zone INHERIT CONNECTED;
CREATE ATTRIBUTE kg INTEGER;
CREATE ATTRIBUTE since FOR RELATIONSHIPS;
CREATE ABSTRACT CLASS Vehicle HAS color, kg {color: 'grey', wheels: 4};
CREATE CLASS Asset {x: 1.5};
CREATE CLASS Lorry EXTENDS Vehicle, Asset;
ALTER CLASS Lorry RENAME TO Van;
CREATE CLASS Bike EXTENDS Vehicle {wheels: 2};
CREATE RELATIONSHIP GROUP Supply;
CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY IN Supply;
CREATE RELATIONSHIP KNOWS RECIPROCAL KNOWS IN Supply;
CREATE RELATIONSHIP SELLS RECIPROCAL SOLD_BY TARGET CLASS;
CREATE (a:Firm {name: 'Acme', x: 9223372036854775807, y: 0.5, zone: 1, v: $vector}),
       (b:Firm {name: 'Bolt', x: 'a', y: 1e308, v: [1, 2]}),
       (c:Van {name: 'Van 7', color: 'red', kg: 9223372036854775807, y: NaN, v: $bytes}),
       (d:Bike {name: 'Bike 2', kg: 24, x: date('2020-02-29'), color: $unknown, y: -Inf}),
       (e:Door {name: 'rear door', kg: -9223372036854775808, x: [1, [2.5]], v: true}),
       (f:Door:Asset {kg: 0, v: duration('P1M')}), ({x: -1, y: 0.0}),
       (e)-[:Parent]->(c), (e)-[:Child]->(f), (a)-[:MAKES {since: 2019, y: 1e308}]->(c),
       (d)-[:MADE_BY {since: 2023}]->(a), (a)-[:KNOWS {x: 'a'}]->(b), (b)-[:KNOWS]->(b),
       (c)-[:ROAD {kg: 1, y: 1e308}]->(d), (d)-[:ROAD {kg: 9223372036854775807, y: 1e308}]->(e),
       (e)-[:ROAD {kg: 0, y: 5e-324}]->(c);
CREATE CONSTRAINT firm FOR (f:Firm) REQUIRE f.name IS UNIQUE;
CREATE CONSTRAINT FOR (v:Vehicle) REQUIRE v.wheels IS NOT NULL;
CREATE CONSTRAINT FOR ()-[m:MAKES]-() REQUIRE m.since IS UNIQUE
"""

CLASSES = ["Vehicle", "Van", "Van", "Bike", "Firm", "Firm", "Door", "Asset", "Lorry", "New"]
KEYS = ["x", "x", "y", "v", "kg", "kg", "name", "color", "zone", "wheels", "since", "fresh"]
TYPES = ["MAKES", "MADE_BY", "KNOWS", "ROAD", "ROAD", "Parent", "Child", "Supply", "SELLS"]
TYPES += ["SOLD_BY", "NEW"]
ODD_NAMES = ["``", "`a b`", "`\0`", "`\ud800`", "`'\"\\\n{}`", "é", "n" * 600, "Name", "Class"]
ODD_NAMES += ["Instance", "target_kind", "Root", "default", "other", "firm", "match", "__class__"]

ZONES = ["UTC", "Europe/Oslo", "Pacific/Apia", "+18:00", "-18:00", "+25:00", "../x", "Europe"]
UNITS = ["millennium", "century", "decade", "year", "weekYear", "quarter", "month", "week", "day"]
UNITS += ["hour", "minute", "second", "millisecond", "microsecond", "nanosecond"]
FIELDS = [*UNITS[3:], "dayOfWeek", "ordinalDay", "dayOfQuarter", "epochSeconds", "epochMillis"]
FIELDS += ["timezone", "offset", "offsetSeconds", "date", "time", "datetime"]
SPANS = [f"{unit}s" for unit in UNITS[3:] if unit != "weekYear"]
_TEXTS = ["", "a", "Acme", " a,b ", "ß\u0130ﬃ", "\\u0000", "\\uD83D\\uDE00", "\ud800", "a" * 300]
_TEXTS += ["1", "-1e999", "9" * 5000, "0x1F", "1_0", "²", "٣", "NaN", "true", "NFKD", "HALF_EVEN"]
_TEXTS += ["(a*)*b", "[", "(?i)\\\\p{Lu}+", "a{99999999999}", "[a&&[^b]]", "(?<n>a)\\\\k<n>"]
_TEXTS += ["2020-02-30", "2020-W53-7", "+999999999-12-31T23:59:59.999999999", "24:00", "12:00Z"]
_TEXTS += ["P1Y2M3.5DT4S", "P" + "9" * 30 + "Y", "PT0.0000000001S", "LIST<INTEGER>", "both"]

LITERALS = {
    Type.BOOLEAN: ["true", "false"],
    Type.INTEGER: [
        *map(str, [0, 0, 1, 1, 2, 3, -1, 7, 12, 31, 60, 400, -400, 2020, 999_999_999]),
        *map(str, [-999_999_999, 2**31, 2**32, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]),
    ],
    Type.FLOAT: [
        *["0.0", "-0.0", "0.5", "1.0", "-2.5", "1e18", "9.223372036854775807e18", "1e155"],
        *["1.7976931348623157e308", "-1e308", "5e-324", "NaN", "Inf", "-Inf"],
    ],
    Type.STRING: [f"'{text}'" for text in [*_TEXTS, *UNITS, *KEYS[2:8], *ZONES]],
    Type.BYTES: ["$bytes", "$empty"],
    Type.LIST: [
        *["[]", "[null]", "[1, 2]", "[0, 0]", "[1e308, -1e308]", "[NaN, 1]", "['a', '']"],
        *["[[1], [1.0, null]]", "[1, 'a', true, {}]", "$vector", "$deep", "range(1, 40)"],
    ],
    Type.MAP: ["{}", "{x: 1}", "{x: null, name: 'Acme'}", "{x: {y: []}}", "$map"],
    Type.TEMPORAL: [
        *["date('2020-02-29')", "date('+999999999-12-31')", "date('-999999999-01-01')"],
        *["localtime('23:59:59.999999999')", "time('00:00+18:00')", "time('12:00-18:00')"],
        *["localdatetime('0000-01-01T00:00')", "localdatetime('+999999999-12-31T23:59:59')"],
        *["datetime('2024-03-31T02:30[Europe/Oslo]')", "datetime('9999-12-31T23:59[Asia/Tokyo]')"],
        *["datetime('-999999999-01-01T00:00+18:00')", "datetime('0001-01-01T00:00[Europe/Oslo]')"],
        *["datetime('+999999999-12-31T23:59[America/Adak]')", "$moment", "$span"],
        *["duration('P1M1DT1.5S')", "duration('PT0S')", "duration({days: -100000000000000})"],
        *["duration({months: 3000000000000})", "duration({seconds: 9223372036854775807})"],
    ],
}


def _nested(depth):
    return [_nested(depth - 1)] if depth else 1


PARAMETERS = {
    "bytes": b"\0\xff",
    "empty": b"",
    "vector": graphdb.Vector([1.0, 3e38]),
    "deep": _nested(31),
    "deeper": _nested(63),
    "deepest": _nested(500),
    "map": {"x": 1, "": [None], "\0": b""},
    "moment": datetime.datetime.max.replace(tzinfo=datetime.UTC),
    "span": datetime.timedelta.min,
    "unknown": graphdb.UNKNOWN,
    "unknowns": [graphdb.UNKNOWN],
    "nothing": None,
    "one": 1,
    "minus": -1,
    "huge": 2**64,
    "nan": math.nan,
    "surrogate": "\udc80",
    "keyed": {1: 2},
    "tuple": (1, "a"),
    "set": {1},
    "decimal": decimal.Decimal("1.5"),
    "scalar": np.uint64(2**64 - 1),
    "array": np.array([1e300, math.nan]),
    "matrix": np.zeros((2, 2)),
}
ENTITIES = {Type.NODE: ["$node", "$class"], Type.RELATIONSHIP: ["$link"], Type.PATH: ["$path"]}


def populate(env):
    """A project to run on, and the parameters, some of which are its own entities."""
    db = env.project()
    for statement in _SETUP.split(";"):
        db.query(statement, PARAMETERS)
    ((node, link, path),) = db.query("MATCH p = (n)-[r:MAKES]->(:Van) RETURN n, r, p")
    db.add_relationship(node, "SELLS", env.get_class("Van"))
    entities = {"node": node, "link": link, "path": path, "class": env.get_class("Van")}
    return db, PARAMETERS | entities
