"""An exported ontology founds an equal environment, which exports the same bytes."""

import math
import struct
from contextlib import closing
from importlib import resources
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb
from graphdb import UNKNOWN, GraphDBError, StorageError
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import NAMESPACES
from graphdb.ontology.terms.keys import KEYS, NAMESPACE_OF
from graphdb.ontology.terms.parser import parse_terms
from graphdb.ontology.terms.spelling import spell
from graphdb.ontology.terms.values import _convert
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, Count
from graphdb.storage.records import encode_value
from graphdb.values import temporal
from graphdb.values.special import Vector
from graphdb.values.temporal.gregorian import DAY, MAX_DAY, MIN_DAY
from tests.soak.fuzz_terms import originals

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

PACKAGED = (resources.files("graphdb.schemas") / "bootstrap.terms").read_text(encoding="utf-8")
ODD = 'a"\\\n{declare, 1, #{}}.\r\x1b\u2028é%'
CLASSES = ["Vehicle", "Truck", "Trailer", "Asset", "Boat", "Class", ODD]
PROPERTIES = ["color", "nickname", "shade", "mass", "target_kind", "name", ODD]
LABELS = ["tows", "towed_by", "near", "unused", "Haulage", "owns", "owned_by", "Instance", ODD]
PROJECTS = ["depot", "yard", ODD]
VALUES = [
    *(None, UNKNOWN, True, 3, 2.0, 1e22, -0.0, math.nan, -math.inf, "", "true", ODD, b"", b"a"),
    *([], [[], ["", b"", math.inf]], Vector([]), Vector([0.1, math.nan])),
    *(temporal.Date(2024, 2, 29), temporal.Duration(1, -2, 3, 4)),
    temporal.DateTime(2024, 10, 27, 2, 30, zone="Europe/Paris"),
]
TYPES = [None, None, "string", "float", "integer", "list"]
DEPTHS = [None, None, "none", "class", "parent", "connected"]


def change(env, random):
    """One change to the ontology, which may well be refused."""
    pick = random.choice
    cls, other, prop, label = pick(CLASSES), pick(CLASSES), pick(PROPERTIES), pick(LABELS)
    group, project, value = pick(["Haulage", "Supply", label]), pick(PROJECTS), pick(VALUES)
    anything = pick([cls, cls, prop, label, 7, 300, 302, random.randint(10000, 10020)])
    parents, flag = random.sample(CLASSES, pick([0, 0, 1, 1, 2])), random.random() < 0.3
    type_, depth, second = pick(TYPES), pick(DEPTHS), pick(LABELS)
    kind = pick(["instance", "instance", *scaffold.KINDS])

    def mention():
        # The names stay, though the data goes.
        db = env.project("scratch")
        db.query(f"CREATE (a:`{cls}` {{`{prop}`: 1}})-[:`{label}`]->(a) DETACH DELETE a")

    return pick(
        [
            *[lambda: env.create_class(cls, parents, abstract=flag), mention] * 2,
            lambda: env.create_literal_attribute(prop, type_, inherit=depth, relationship_avp=flag),
            lambda: env.create_name_attribute(prop),
            lambda: env.create_relationship_attribute(label, second, kind),
            lambda: env.create_relationship_attribute(label, second, group=group),
            lambda: env.create_relationship_type(group),
            lambda: env.add_superclass(cls, other),
            lambda: env.remove_superclass(cls, next(iter(env.ancestors(cls)), other)),
            lambda: env.add_qualifying_characteristic(cls, prop),
            *[lambda: env.set_value(anything, prop, value)] * 3,
            lambda: env.set_value(anything, "name", pick([*CLASSES, *LABELS, "x", "y"])),
            *[lambda: env.delete_node(anything, detach=True, parts=flag)] * 2,
            lambda: env.project(project, strict=flag) and None,
            lambda: env.drop_project(project),
            lambda: env.query(f"ALTER CLASS `{cls}` {'' if flag else 'NOT'} ABSTRACT").columns,
            lambda: env.query(f"ALTER ATTRIBUTE `{prop}` TYPE {type_ or 'ANY'}").columns,
            lambda: env.query(f"ALTER ATTRIBUTE `{prop}` INHERIT {depth or 'DEFAULT'}").columns,
            lambda: env.query(f"ALTER RELATIONSHIP `{label}` IN `{group}`").columns,
        ]
    )()


def outcomes(env, seed, count):
    random, found = Random(seed), []
    for _ in range(count):
        try:
            result = change(env, random)
            found.append(repr(int(result)) if isinstance(result, int) else "done")
        except GraphDBError as error:
            found.append(type(error))
    return found


def exact(values):
    return [(attribute, encode_value(value)) for attribute, value in values.items()]


def state(env):
    """All that is stored, but for tombstones, tokens and the ids of pairs."""
    catalog = env._catalog
    with closing(catalog.store.read()) as tx:
        ontology, nodes = catalog.as_of(tx), {}
        for nref, record in ontology.records.items():
            traits = {k: k == "token" or v for k, v in record.traits.items()}
            if not all(map(ontology.live, traits.get("declared", ()))):
                del traits["declared"]
            if "dropped" not in traits:
                values = dict(exact(record.values)), list(ontology.user_values(nref))
                nodes[nref] = record.kind, record.parents, record.classes, traits, values
        labels = {scaffold.INSTANCE, *(label for _, label in tx.counted(Count.PAIRS))}
        pairs = [
            (label, e.start, e.end, *(exact(tx.edge_values(e, r)) for r in (FIRST_ROW, SECOND_ROW)))
            for label in sorted(labels)
            for e in tx.edges(label)
        ]
        return nodes, ontology.names, pairs, tx.last_nref()


def exported(env, path):
    with graphdb.open(env._handle.database.path, readonly=True) as reader:
        reader.project().export(path, "terms")
    return path.read_bytes()


def founded(directory, text):
    directory.mkdir()
    (directory / "from.terms").write_bytes(text)
    return graphdb.open(directory / "db", bootstrap_file=directory / "from.terms", sync=False)


@pytest.mark.parametrize("seed", range(15))
def test_any_history_founds_an_equal_environment(seed, tmp_path):
    start = [PACKAGED, *map("\n".join, originals())][seed % 3]
    with founded(tmp_path / "a", start.encode()) as original:
        assert "done" in outcomes(original, seed, 20 + 10 * (seed % 11))
        text = exported(original, tmp_path / "a.terms")
        with founded(tmp_path / "b", text) as copy:
            assert state(copy) == state(original)
            assert exported(copy, tmp_path / "b.terms") == text
            assert copy.check().ok
            assert outcomes(copy, -seed, 40) == outcomes(original, -seed, 40)
            assert state(copy) == state(original)


def test_the_file_is_readable(env, tmp_path):
    color = env.create_literal_attribute("colour", "string", inherit="parent")
    env.set_value(color, "name", "color")
    env.create_relationship_attribute("fits", "fitted_by", "class")
    env.create_class("Vehicle", abstract=True)
    env.create_class("Boat")
    env.create_class("Duck\n", ["Boat", "Vehicle"])
    env.set_value("Vehicle", "color", "grey")
    env.add_qualifying_characteristic("Vehicle", "color")
    report = env.project("depot", strict=True).export(tmp_path / "out.terms", "terms")
    assert "neither their data nor their constraints" in str(report.notes)
    assert (tmp_path / "out.terms").read_text().partition("%% Properties\n\n")[2] == (
        """\
{node, 10003, attribute, 7, {18, "color"}, []}.  % under "Literals"
{declare, 10003, #{role => property, type => string, inherit => parent, aliases => ["colour"]}}.

%% Relationships and their groups

{node, 10004, attribute, 8, {18, "fits"}, []}.  % under "Relationships"
{declare, 10004, #{role => label, reciprocal => 10005, target_kind => class}}.\
  % reciprocal "fitted_by"
{node, 10005, attribute, 8, {18, "fitted_by"}, []}.  % under "Relationships"
{declare, 10005, #{role => label}}.

%% Classes

{node, 10006, class, 3, {19, "Vehicle"}, [  % under "Classes"
    {10003, "grey"}  % "color"
]}.
{declare, 10006, #{abstract => true, characteristics => [10003]}}.  % characteristics "color"
{node, 10007, class, 3, {19, "Boat"}, []}.  % under "Classes"
{node, 10008, class, 10007, {19, "Duck\\n"}, []}.  % under "Boat"
{relationship, 10008, 25, [], 26, 10006, []}.  % "Duck\\n" "Parent" "Vehicle"

%% Projects

{node, 10009, instance, 5, {20, "depot"}, []}.  % under "Projects"
{declare, 10009, #{strict => true}}.
"""
    )


def test_projects_start_empty_with_tokens_of_their_own(env, db, tmp_path):
    db.query("CREATE (:Car)")
    with founded(tmp_path / "b", exported(env, tmp_path / "a.terms")) as copy:
        assert copy.project(create=False).query("MATCH (n) RETURN count(n)").scalar() == 0
        ontologies = [each._catalog.current() for each in (env, copy)]
        assert len({o.trait(o.names["project"]["default"], "token") for o in ontologies}) == 2


days, times = st.integers(MIN_DAY, MAX_DAY), st.integers(0, DAY - 1)
offsets, int64 = st.integers(-18 * 3600, 18 * 3600), st.integers(-(2**63), 2**63 - 1)
spans = st.integers(-(10**12), 10**12)
zones = st.sampled_from([None, "Europe/Paris", "Nowhere/Known"])
scalars = st.one_of(
    st.booleans(),
    int64,
    st.floats(),
    st.binary(min_size=8, max_size=8).map(lambda bits: struct.unpack("d", bits)[0]),
    st.text(),
    st.binary(),
    st.lists(st.floats(width=32)).map(Vector),
    st.tuples(days).map(temporal.Date.from_fields),
    st.tuples(times).map(temporal.LocalTime.from_fields),
    st.tuples(times, offsets).map(temporal.Time.from_fields),
    st.tuples(days, times).map(temporal.LocalDateTime.from_fields),
    st.tuples(days, times, offsets, zones).map(temporal.DateTime.from_fields),
    st.tuples(spans, spans, st.integers(-(2**62), 2**62), times).map(temporal.Duration.from_fields),
)


@settings(max_examples=150)
@given(st.recursive(scalars, st.lists, max_leaves=4))
def test_every_value_reads_back_to_the_bit(value):
    text = spell(value)
    [term] = parse_terms(f"{text}.")
    assert text.isprintable()
    assert encode_value(_convert(term)) == encode_value(value)


def test_the_format_knows_every_namespace_and_engine_attribute():
    assert set(NAMESPACE_OF.values()) == set(NAMESPACES)
    assert {key.engine_attribute for key in KEYS.values()} == {None, *scaffold.ENGINE_ATTRIBUTES}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda e, car: e.set_traits(car, sealed=True), "no key for sealed on class 'Car'"),
        (lambda e, car: e.set_traits(20, sealed=True), "no key for sealed on attribute 'name'"),
        (lambda e, car: e.set_traits(car, role="future"), "no place for class 'Car'"),
        (lambda e, car: e.set_engine_value(car, "target_kind", "class"), "no key for target_kind"),
        (lambda e, car: e.tx.vocabulary("future").create("r", car) or e.tx.wrote(), "doesn't know"),
        (lambda e, car: e.set_value(car, 99, 1), "node 99 is in use, but missing"),
        (lambda e, car: e.set_traits(car, implicit=True, abstract=True), "would not load"),
    ],
)
def test_what_the_format_lacks_is_refused_not_dropped(env, db, tmp_path, spoil, cause):
    car = int(env.create_class("Car"))
    env._change(lambda editor: spoil(editor, car))
    with pytest.raises(StorageError, match=cause):
        db.export(tmp_path / "out.terms", "terms")
    assert not list(tmp_path.iterdir())
