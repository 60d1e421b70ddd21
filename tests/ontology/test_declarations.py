"""`declare` terms and tagged values, as people write them."""

import math
import re
from datetime import date

import pytest

import graphdb
from graphdb import UNKNOWN, BootstrapError, ValidationError
from graphdb.ontology.terms import read_blueprint
from tests.ontology.test_terms import FIRST, LATER

NODES = """
{node, 100, attribute, 7, {18, "color"}, []}.
{node, 101, attribute, 12, {18, "nickname"}, []}.
{node, 102, attribute, 7, {18, "target_kind"}, []}.
{node, 110, attribute, 8, {18, "Supply"}, []}.
{node, 111, attribute, 8, {18, "makes"}, []}.
{node, 112, attribute, 8, {18, "made_by"}, []}.
{node, 200, class, 3, {19, "Vehicle"}, []}.
{node, 201, class, 200, {19, "Car"}, []}.
{node, 300, instance, 5, {20, "depot"}, []}.
{node, 301, instance, 4, {20, "English"}, []}.
"""


def holding(value):
    return f'{{node, 400, class, 3, {{19, "Holder"}}, [{{100, {value}}}]}}.'


@pytest.fixture
def found(tmp_path):
    def found(text):
        (tmp_path / "own.terms").write_text(text, encoding="utf-8")
        return graphdb.open(tmp_path / "db", bootstrap_file=tmp_path / "own.terms", sync=False)

    return found


def test_declarations_mean_what_the_api_does(found):
    declared = """
    {declare, 100, #{type => string, inherit => parent, aliases => ["colour"]}}.
    {declare, 101, #{type => string}}.
    {declare, 110, #{role => group}}.
    {declare, 112, #{reciprocal => 111}}.
    {declare, 111, #{reciprocal => 112, target_kind => class}}.
    {declare, 200, #{abstract => true, characteristics => [100, 20]}}.
    {declare, 300, #{strict => true}}.
    {relationship, 301, 111, [], 112, 201, []}.
    """
    with found(FIRST + NODES + declared) as env:
        assert env.create_literal_attribute("color", "string", inherit="parent") == 100
        assert env.create_literal_attribute("nickname", "string", inherit="none") == 101
        with pytest.raises(ValidationError, match="already declared with type='string'"):
            env.create_literal_attribute("color", "integer")
        with pytest.warns(FutureWarning):
            assert env.get_attribute("colour").nref == 100
        assert env.create_relationship_type("Supply") == 110
        assert env.create_relationship_attribute("makes", "made_by", "class") == (111, 112)
        assert env._catalog.current().first_label(111) == 112
        assert env.create_class("Vehicle", abstract=True) == 200
        assert [each.nref for each in env.inherited_attributes("Car")] == [100, 20]
        assert env.query("SHOW PROJECTS").dicts()[0]["strict"] is True
        assert env.check().ok


def test_atoms_stand_for_nrefs_in_the_later_dialect(found):
    text = """
    {declare, car, #{characteristics => [embedding]}}.
    {declare, embedding, #{type => vector}}.
    {node, car, class, {19, "Car"}, [{embedding, [1, 0.5]}]}.
    {node, embedding, attribute, {18, "embedding"}, []}.
    {relationship, 7, 24, [], 23, embedding, [], taxonomy}.
    """
    with found(LATER + text) as env:
        assert env.get_class("Car")["embedding"] == graphdb.Vector([1, 0.5])
        assert [each.name for each in env.inherited_attributes("Car")] == ["embedding"]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('#{date => "2024-02-29"}', date(2024, 2, 29)),
        ("[#{float => negative_infinity}]", [-math.inf]),
        ("#{vector => [1, #{float => infinity}]}", graphdb.Vector([1, math.inf])),
        ("#{unknown => true}", UNKNOWN),
    ],
)
def test_tagged_values(tmp_path, written, value):
    (tmp_path / "own.terms").write_text(FIRST + NODES + holding(written), encoding="utf-8")
    nodes = read_blueprint(tmp_path / "own.terms").nodes
    assert [each.values for each in nodes if each.nref == 400] == [{100: value}]


CONNECTION = "{relationship, 201, 111, [], 112, 200, []}."
FAULTS = {
    "{declare, 100}.": "expected {declare, Nref, #{Key => Value}}",
    "{declare, 100, []}.": "expected a map",
    "{declare, 999, #{}}.": "can't declare 999: no node",
    "{declare, 20, #{type => string}}.": "the scaffold's attribute 20 ('Name') can't be declared",
    "{declare, 100, #{}}.\n{declare, 100, #{}}.": "is declared on line",
    "{declare, 100, #{typ => string}}.": "unknown key 'typ'; did you mean 'type'?",
    "{declare, 100, #{type => string, type => float}}.": "the key type is repeated",
    "{declare, 100, #{type => unknown}}.": "unknown type 'unknown'",
    "{declare, 200, #{abstract => 1}}.": "expected the atom true or false",
    "{declare, 100, #{role => undefined}}.": "unknown role",
    "{declare, 100, #{implicit => true, type => date}}.": "is implicit, so it can't have type",
    "{declare, 200, #{type => string}}.": "type is for a property, but class 200",
    "{declare, 111, #{type => string}}.": "is a label; role => property would make it one",
    "{declare, 200, #{role => label}}.": "the role label is for an attribute",
    "{declare, 301, #{strict => true}}.": "strict is for a project",
    '{declare, 300, #{aliases => ["x"]}}.': "aliases is for a class or",
    '{declare, 200, #{aliases => ["Car"]}}.': "duplicate class name 'Car'",
    '{declare, 200, #{aliases => ["x", x]}}.': "aliases has 'x' twice",
    '{declare, 100, #{aliases => ["name"]}}.': "the property name 'name' is reserved",
    '{declare, 100, #{aliases => [""]}}.': "expected a name",
    "{declare, 200, #{characteristics => 100}}.": "expected a list",
    "{declare, 200, #{characteristics => [999]}}.": "characteristics has the unknown node 999",
    "{declare, 200, #{characteristics => [111]}}.": "expected a property in characteristics",
    "{declare, 200, #{declared_parents => [100]}}.": "expected a class or a category in",
    "{declare, 111, #{reciprocal => 27}}.": "expected a label in reciprocal",
    "{declare, 111, #{reciprocal => 200}}.": "expected a label in reciprocal",
    "{declare, 111, #{target_kind => class}}.": "target_kind is for a label with a reciprocal",
    "{declare, 111, #{reciprocal => 112}}.\n{declare, 110, #{reciprocal => 112}}.": "two different",
    "{declare, 111, #{reciprocal => 111}}.\n" + CONNECTION: "two different reciprocals",
    "{declare, 112, #{target_kind => instance}}.\n" + CONNECTION: "can't lead to class 201",
    "{declare, 111, #{role => group}}.\n" + CONNECTION: "gives it the role group",
    "{declare, 100, #{role => group}}.\n" + holding(1): "so it can't hold a value",
    "{declare, 100, #{role => engine}}.": "the engine has no attribute 'color'",
    '{declare, 102, #{role => engine}}.\n{node, 400, class, 3, {19, "A"}, [{102, 1}]}.': "engine's",
    '{node, 400, attribute, 6, {18, "target_kind"}, []}.\n{declare, 400, #{role => engine}}.': (
        "must have the parent 7"
    ),
    "{declare, 200, #{abstract => true}}.\n{relationship, 301, 29, [], 30, 200, []}.": "abstract",
    "{declare, 100, #{type => date}}.\n" + holding(1): "expected date, got the integer 1",
    "{declare, 100, #{type => date}}.\n{relationship, 201, 25, [], 26, 200, [{100, 1}]}.": "date",
    holding('#{dat => "2024-02-29"}'): "did you mean 'date'?",
    holding('#{date => "2023-02-29"}'): "2023-02-29",
    holding("#{date => 2024}"): "expected a string",
    holding('#{datetime => "2024-01-01T00:00[Nowhere]"}'): "unknown time zone",
    holding("#{float => inf}"): "unknown float 'inf'",
    holding("#{vector => [a]}"): "expected a number",
    holding("#{vector => [1.0e39]}"): "out of range",
    holding("#{unknown => false}"): "expected true",
    holding("[#{unknown => true}]"): "can't store unknown inside a list",
}


@pytest.mark.parametrize(("terms", "cause"), FAULTS.items())
def test_a_fault_gets_its_line_and_cause(found, terms, cause):
    text = FIRST + NODES + terms
    line = text.count("\n") + 1
    with pytest.raises(BootstrapError, match=rf"own\.terms, line {line}: .*{re.escape(cause)}"):
        found(text)
