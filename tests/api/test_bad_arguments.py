"""Every argument of every method, given what it can't take."""

import inspect

import numpy as np
import pytest

import graphdb
from tests.api.support import refused

WRONG_ANYWHERE = [object(), 1j, {1j: 1}, [[None]], 10**5000, np.array([None, None]), "\ud800"]
WRONG = {
    "node": [None, True, 1.0, 0, -1, 99, 2**64, b"1", [1], "Nothing", ""],
    "name": [None, True, 1.5, b"a", ["a"], ""],
    "named": [True, 1.5, 0, 99, b"a", ""],
    "word": [True, 1.5, b"a", ["a"], ""],
    "words": [0, "a", [""], [1], {"a": "b"}],
    "text": [None, 1, b"a", ["a"]],
    "vector": [None, 1, "ab", b"ab", [], ["a"], [[1, 2]], [0, 0]],
    "flag": [0, 1.5, "no", []],
    "mapping": [0, "ab", [("a", 1)], {None: 1}, {"new": 1, "": 1}, {"new": object()}],
    "seconds": [-1, float("nan"), True, "1"],
    "choice": [0, "other", b"none", ["none"]],
    "value": [2**63, {}, {1}, [None], [graphdb.UNKNOWN], np.datetime64("2024"), len],
    "fields": [0, "a", ["a", "a"], [1], {"a": "other"}, {"a": None}],
    "count": [-1, True, 1.5, "1"],
    "share": [-0.1, 1.5, float("nan"), True, "1", None],
    "path": [0, "", "a\0b", ["a"]],
}
# Each argument has a good value, and what sort of thing it is.
VAN, BUS, FLAG = (1, "node"), (2, "node"), (False, "flag")
NEW, CAR, SEATS = ("New", "name"), ("Car", "named"), ("seats", "named")
VALUES = ({"new": 1}, "mapping")
RULE, NAMED = ("named", "node"), [graphdb.Required("name")]
TEMPLATE, UNDER = ("fleet", "node"), {"template": (None, "named")}
LIMITED = {"instance": (1, "named"), "limit": (9, "count")}
SEARCH = {"cls": CAR, "limit": (9, "count"), "timeout": (9, "seconds")}
LANGUAGE = {"language": ("de", "choice")}
NAMING = {"name": ("Neu", "word"), **LANGUAGE, "aliases": (["Alt"], "words")}
QUERY = {"text": ("RETURN $a", "name"), "params": ({"a": 1}, "mapping")}
QUERY_OPTIONS = {"timeout": (9, "seconds"), "readonly": FLAG}
ENVIRONMENT = {
    "project": {"name": NEW, "create": (True, "flag"), "strict": FLAG},
    "check": {"repair": FLAG},
    "backup": {"destination": ("copy.db", "path"), "progress": (None, "choice")},
    "dump": {"file": ("copy.jsonl", "path"), "progress": (None, "choice")},
    "drop_project": {"name": ("default", "name")},
    "get_node": {"nref": (1, "node")},
    "children": {"nref": (1, "node")},
    "get_relationships": {"nref": (1, "node"), "direction": ("both", "choice"), **UNDER},
    "set_value": {"node": ("Car", "node"), "attribute": ("new", "named"), "value": (1, "value")},
    "update_node_avps": {"node": ("Car", "node"), "mapping": VALUES},
    "delete_node": {"nref": ("Taxi", "node"), "detach": FLAG, "parts": FLAG},
    "set_name": {"node": ("Car", "node"), **NAMING},
    "name_of": {"node": ("Car", "node"), **LANGUAGE},
    "names_of": {"node": ("Car", "node")},
    "nodes_named": {"name": NEW, **LANGUAGE},
    "query": QUERY | QUERY_OPTIONS,
    "register_function": {"name": NEW, "function": (len, "choice")},
    "register_procedure": {
        "name": NEW,
        "procedure": (len, "choice"),
        "outputs": (["a"], "fields"),
        "inputs": ({"a": "LIST"}, "fields"),
    },
    "create_name_attribute": {"name": NEW},
    "create_literal_attribute": {
        "name": NEW,
        "type": (int, "choice"),
        "inherit": ("none", "choice"),
        "relationship_avp": FLAG,
    },
    "create_relationship_attribute": {
        "name": NEW,
        "reciprocal": ("Other", "name"),
        "target_kind": ("class", "choice"),
        "group": (None, "named"),
    },
    "create_relationship_type": {"name": NEW},
    "get_attribute": {"name": SEATS, "kind": ("literal", "choice")},
    "create_class": {"name": NEW, "parent": CAR, "abstract": FLAG},
    "add_superclass": {"cls": ("Taxi", "node"), "superclass": ("Car", "node")},
    "remove_superclass": {"cls": ("Taxi", "node"), "superclass": ("Car", "node")},
    "add_qualifying_characteristic": {"cls": ("Car", "node"), "attribute": ("seats", "node")},
    "get_class": {"name": ("Car", "node")},
    "subclasses": {"cls": ("Car", "node")},
    "ancestors": {"cls": ("Car", "node")},
    "inherited_attributes": {"cls": ("Car", "node")},
    "create_rule": {
        "name": NEW,
        "cls": ("Car", "node"),
        "pattern": (NAMED, "node"),
        "enforce": FLAG,
    },
    "store_rule": {"rule": (graphdb.Rule("New", "Car", NAMED), "node"), "enforce": FLAG},
    "enforce_rule": {"rule": RULE, "enforce": FLAG},
    "drop_rule": {"rule": RULE},
    "get_rule": {"rule": RULE},
    "list_rules": {"cls": CAR},
    "create_template": {"name": NEW, "cls": ("Car", "node"), "attributes": SEATS, "replace": FLAG},
    "drop_template": {"template": TEMPLATE, "cls": CAR},
    "get_template": {"template": TEMPLATE},
    "list_templates": {"cls": CAR},
}
PROJECT = {
    "create_instance": {
        "name": ("cab", "value"),
        "cls": ("New", "named"),
        "parent": (1, "named"),
        "values": VALUES,
    },
    "get_node": {"nref": VAN},
    "get_instance": {"nref": VAN},
    "children": {"nref": VAN},
    "compositional_ancestors": {"instance": VAN},
    "instances": {"cls": ("Car", "node")},
    "get_relationships": {"nref": VAN, "direction": ("both", "choice"), **UNDER},
    "set_value": {"node": VAN, "attribute": ("new", "named"), "value": (1, "value")},
    "update_node_avps": {"node": VAN, "mapping": VALUES},
    "set_classes": {"instance": VAN, "classes": ("New", "named")},
    "set_parent": {"instance": VAN, "parent": (2, "named")},
    "delete_node": {"nref": VAN, "detach": (True, "flag"), "parts": FLAG},
    "add_relationship": {
        "source": VAN,
        "characterization": ("new", "named"),
        "target": BUS,
        "reciprocal": ("other", "named"),
        "values": VALUES,
        "reciprocal_values": VALUES,
        **UNDER,
    },
    "remove_relationship": {
        "source": VAN,
        "characterization": ("tows", "node"),
        "target": BUS,
        **UNDER,
    },
    "find_path": {"start": VAN, "end": BUS, "via": ("tows", "named"), **UNDER},
    "view": {"instance": VAN, "template": TEMPLATE},
    "resolve_value": {"instance": VAN, "attribute": SEATS},
    "explain_value": {"instance": VAN, "attribute": SEATS},
    "query": QUERY | QUERY_OPTIONS,
    "stream": QUERY | {"timeout": QUERY_OPTIONS["timeout"]},
    "set_name": {"node": VAN, **NAMING},
    "name_of": {"node": VAN, **LANGUAGE},
    "names_of": {"node": VAN},
    "nodes_named": {"name": NEW, **LANGUAGE},
    "check_rule": {"rule": RULE, **LIMITED},
    "validate": LIMITED,
    "learn_rules": {"min_support": (1, "count"), "min_confidence": (1, "share"), "cls": CAR},
    "suggest_relationships": {
        "instance": VAN,
        "relationship": ("tows", "named"),
        "limit": (9, "count"),
    },
    "create_text_index": {"name": NEW, "attributes": ("new", "named"), "cls": CAR},
    "drop_text_index": {"name": ("names", "name")},
    "search_text": {"text": ("van", "text"), "attributes": ("name", "node"), **SEARCH},
    "search_vectors": {"vector": ([1, 2], "vector"), "attribute": ("seats", "node"), **SEARCH},
    "import_table": {
        "source": ([{"id": 1}], "path"),
        "cls": NEW,
        **dict.fromkeys(["key", "parent", "class_column"], (None, "choice")),
        "as_classes": FLAG,
        **dict.fromkeys(["relationship", "start", "end"], (None, "choice")),
        "empty": ("keep", "choice"),
        "types": (None, "mapping"),
        **dict.fromkeys(["sheet", "format", "header_line", "delimiter"], (None, "choice")),
        **dict.fromkeys(["encoding", "decimal", "date_order"], (None, "choice")),
        "dry_run": FLAG,
        "progress": (None, "choice"),
    },
    "export": {
        "destination": ("out.jsonl", "path"),
        "to": ("jsonl", "choice"),
        "values": ("local", "choice"),
        "progress": (None, "choice"),
    },
    "to_networkx": {"values": ("local", "choice")},
}


def wrong_calls(arguments):
    good = {name: value for name, (value, _) in arguments.items()}
    for name, (_, sort) in arguments.items():
        for wrong in WRONG_ANYWHERE + WRONG[sort]:
            # A very long wait is still a wait, and an unknown attribute has no value.
            if sort in ("seconds", "count") and type(wrong) is int and wrong > 0:
                continue
            yield name, good | {name: wrong}


def check(env, method, arguments):
    assert list(inspect.signature(method).parameters) == list(arguments)
    for name, call in wrong_calls(arguments):
        if method.__name__.endswith(("resolve_value", "explain_value")) and (
            name == "attribute" and isinstance(call[name], str)
        ):
            continue
        with refused(env, graphdb.GraphDBError) as caught:
            method(**call)
            pytest.fail(f"{name} was accepted: {call}")
        assert not isinstance(caught.value, graphdb.StorageError)
        assert 10 < len(str(caught.value)) < 300
    method(**{name: value for name, (value, _) in arguments.items()})


@pytest.fixture(autouse=True)
def fleet(env, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    van = db.create_instance("van", "Car", values={"seats": 2})
    db.add_relationship(van, "tows", db.create_instance("bus", "Car"))
    env.create_class("Taxi", "Car")
    env.create_rule("named", "Car", NAMED)
    env.create_template("fleet", "Car", "seats")
    db.create_text_index("names", "name")


@pytest.mark.parametrize("method", ENVIRONMENT)
def test_the_environment(env, method):
    check(env, getattr(env, method), ENVIRONMENT[method])


@pytest.mark.parametrize("method", PROJECT)
def test_a_project(env, db, method):
    check(env, getattr(db, method), PROJECT[method])


@pytest.mark.parametrize("method", ["create_instance", "add_relationship", "update_node_avps"])
def test_inside_a_transaction(env, db, method):
    with db.transaction() as tx:
        tx.set_value(1, "seats", 3)
        check(env, getattr(tx, method), PROJECT[method])


def test_open(path):
    arguments = {
        "path": (path, "path"),
        "bootstrap_file": (None, "path"),
        "readonly": FLAG,
        "sync": FLAG,
        "timeout": (1, "seconds"),
    }
    for _, call in wrong_calls(arguments):
        with pytest.raises(graphdb.GraphDBError):
            graphdb.open(**call)
    assert not path.exists()
    with graphdb.open(path, sync=False, timeout=10**400) as env:
        assert env.create_class("Car") and env.query("RETURN 1", timeout=10**400).scalar() == 1


def test_import_csv(env, db, tmp_path):
    file = tmp_path / "nodes.csv"
    file.write_text("~id,~label\n1,New\n")
    with refused(env, graphdb.ValidationError, "progress must be a function"):
        db.import_csv(file, progress=True)


def test_no_method_is_left_out():
    for cls, covered in (graphdb.Environment, ENVIRONMENT), (graphdb.Project, PROJECT):
        public = {
            name: getattr(cls, name)
            for name in dir(cls)
            if not name.startswith("_") and callable(getattr(cls, name))
        }
        taking = {name for name, f in public.items() if len(inspect.signature(f).parameters) > 1}
        assert taking - {"import_csv", "import_graph"} == set(covered)
