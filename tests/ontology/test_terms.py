import codecs
import contextlib
import re
from importlib import resources

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb.errors import BootstrapError
from graphdb.ontology.terms import LabelSpec, NodeSpec, PairSpec, read_blueprint
from graphdb.ontology.terms.parser import build_parser

FIRST = resources.files("graphdb.schemas").joinpath("bootstrap.terms").read_text(encoding="utf-8")
LATER = re.sub(r"(?m)^(\{node, \d+, \w+), \w+,", r"\1,", FIRST)
LATER = re.sub(r"(?m)^(\{relationship, .*)\}\.", r"\1, taxonomy}.", LATER)
LATER = LATER.replace("{nref_start, 10000}.", "")

FLEET = """
{node, 301, instance, 300, {20, "door"}, []}.
{node, 300, instance, undefined, {20, "van"}, [{100, "réd"}]}.
{node, 302, instance, 5, {20, "depot"}, []}.
{node, 200, class, 201, {19, "Car"}, []}.
{node, 201, class, 3, {19, "Vehicle"}, [#{value => grey, attribute => 100}]}.
{node, 202, class, 3, {19, "Asset"}, []}.
{node, 100, attribute, 7, {18, "color"}, []}.
{node, 110, attribute, 16, {18, "Supply"}, []}.
{node, 111, attribute, 110, {18, "makes"}, []}.
{node, 112, attribute, 110, {18, "made_by"}, []}.
{node, 113, attribute, 16, {18, "near"}, []}.
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "own.terms"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_blueprint(path)

    return read


def node(blueprint, nref):
    return next(spec for spec in blueprint.nodes if spec.nref == nref)


def assert_refused(read, text, marker, cause):
    """The error must name the file, the last line that holds `marker`, and `cause`."""
    line = text.count("\n", 0, text.rindex(marker)) + 1
    with pytest.raises(BootstrapError, match=rf"own\.terms, line {line}: .*{re.escape(cause)}"):
        read(text)


def test_the_grammar_has_no_conflicts():
    assert build_parser(strict=True).parse("") == []


def test_the_packaged_scaffold():
    blueprint = read_blueprint(None)
    assert (blueprint.floor, blueprint.relationships, blueprint.labels) == (10000, (), ())
    assert [spec.nref for spec in blueprint.nodes] == list(range(1, 31))
    assert node(blueprint, 1) == NodeSpec(1, "category", "Root", (), (), {}, None)
    assert node(blueprint, 29) == NodeSpec(29, "attribute", "Class", (16,), (), {}, None)
    assert len(re.findall(r"(?m)^\{relationship, ", FIRST)) == 29


def test_the_packaged_pairs_alone_give_the_same_hierarchy(read):
    assert read(LATER) == read_blueprint(None)


def test_nodes_are_sorted_and_given_roles(read):
    nodes = read(FLEET + FIRST).nodes[30:]
    assert [spec.nref for spec in nodes] == [100, 110, 111, 112, 113, 200, 201, 202, 300, 301, 302]
    assert [spec.role for spec in nodes[:6]] == ["property", "group", *["label"] * 3, None]
    assert nodes[6].values == {100: "grey"}
    assert nodes[8] == NodeSpec(300, "instance", "van", (), (), {100: "réd"}, None)


def test_hierarchy_and_membership_in_either_direction(read):
    pairs = """
    {relationship, 200, 25, [{100, up}], 26, 202, [{100, down}]}.
    {relationship, 201, 22, [], 21, 200, []}.
    {relationship, 300, 29, [{100, up}], 30, 200, []}.
    {relationship, 202, 30, [], 29, 300, []}.
    {relationship, 202, 30, [], 29, 300, []}.
    """
    blueprint = read(FIRST + FLEET + pairs)
    assert (node(blueprint, 200).parents, node(blueprint, 300).classes) == ((201, 202), (200, 202))
    assert blueprint.relationships == ()
    assert blueprint.structure_values == {
        (202, 200): ({100: "down"}, {100: "up"}),
        (200, 300): ({}, {100: "up"}),
    }


def test_connections_follow_the_first_use_of_their_labels(read):
    pairs = """
    {relationship, 300, 112, [], 111, 200, []}.
    {relationship, 201, 111, [{100, 1}], 112, 301, [{20, "x"}]}.
    {relationship, 301, 113, [], 113, 300, []}.
    {relationship, 300, 113, [], 113, 301, []}.
    """
    blueprint = read(FIRST + FLEET + pairs)
    assert blueprint.labels == (
        LabelSpec(112, 111, "class", "instance"),
        LabelSpec(113, 113, "instance", "instance"),
    )
    assert blueprint.relationships == (
        PairSpec(300, 112, {}, 111, 200, {}),
        PairSpec(301, 112, {20: "x"}, 111, 201, {100: 1}),
        PairSpec(301, 113, {}, 113, 300, {}),
        PairSpec(300, 113, {}, 113, 301, {}),
    )


def test_a_leaf_under_relationships_that_holds_values_is_a_property(read):
    pair = "{relationship, 300, 111, [{113, true}], 112, 301, []}."
    assert node(read(FIRST + FLEET + pair), 113).role == "property"


def test_the_later_dialect_gives_atoms_fresh_nrefs(read):
    additions = """
    {node, 31, category, {17, "Human Languages"}, []}.
    {node, 20000, instance, {20, "English"}, [{code, en}]}.
    {node, language, class, {19, "Language"}, []}.
    {node, code, attribute, {18, "code"}, []}.
    {relationship, 4, 22, [], 21, 31, [], composition}.
    {relationship, 31, 22, [], 21, 20000, [], composition}.
    {relationship, 7, 24, [], 23, 'code', [], taxonomy}.
    {relationship, 20000, 29, [], 30, language, [], instantiation}.
    """
    blueprint = read(LATER + additions)
    assert blueprint.floor == 20003
    assert blueprint.nodes[5] == NodeSpec(31, "category", "Human Languages", (4,), (), {}, None)
    assert blueprint.nodes[-2:] == (
        NodeSpec(20001, "class", "Language", (3,), (), {}, None),
        NodeSpec(20000, "instance", "English", (31,), (20001,), {20002: "en"}, None),
    )


def test_names_clash_only_within_a_namespace(read):
    additions = """
    {node, 400, class, 3, {19, "Class"}, [{19, "Class"}]}.
    {node, 401, attribute, 7, {18, "makes"}, []}.
    {node, 402, attribute, 16, {18, "Instance"}, []}.
    {node, 403, attribute, 7, {18, "Name"}, []}.
    {node, 404, instance, 4, {20, "depot"}, []}.
    """
    blueprint = read(FIRST + FLEET + additions)
    assert (len(blueprint.nodes), node(blueprint, 400).values) == (46, {})


def test_a_hierarchy_deeper_than_the_stack(read):
    chain = [f'{{node, {n + 1}, instance, {n}, {{20, "x"}}, []}}.' for n in range(302, 1500)]
    assert node(read(FIRST + FLEET + "\n".join(chain)), 1500).parents == (1499,)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("[true, 'false', plain, 'two words']", [True, False, "plain", "two words"]),
        ("undefined", None),
        ('"a" % between\n "% b"', "a% b"),
        (r'"\b\d\e\f\n\r\s\t\v\"\\\q"', '\b\x7f\x1b\f\n\r \t\v"\\q'),
        (r'"\0\101\1011\x41\x{1F600}\^a\^Z\^?\^\"', "\0AA1A😀\x01\x1a\x7f\x1c"),
        ('[<<"é">>, <<"é"/utf8>>, <<"a", "b">>, <<"">>]', ["é", "é", "ab", ""]),
        ('[<<1,2,255>>, <<>>, <<"é", 0, $é/utf8>>]', [b"\x01\x02\xff", b"", b"\xe9\0\xc3\xa9"]),
        (r"[16#fF, -2#1_01, 1_000, +007, $a, $\n, $%, $ ]", [255, -5, 1000, 7, 97, 10, 37, 32]),
        ("{-9223372036854775808, 9223372036854775807}", [-(2**63), 2**63 - 1]),
        ("[1.0, -2.5e-3, 1_0.0E2]", [1.0, -0.0025, 1000.0]),
        ("[{}, {a, [1]}]", [[], ["a", [1]]]),
    ],
)
def test_values(read, source, value):
    blueprint = read(f'{FIRST}{FLEET}{{node, 400, class, 3, {{19, "C"}}, [{{100, {source}}}]}}.')
    assert repr(node(blueprint, 400).values) == repr({} if value is None else {100: value})


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("#{a => 1}", "can't store a map"),
        ("[undefined]", "can't store undefined"),
        ("9223372036854775808", "out of range"),
        pytest.param("9" * 5000, "out of range", id="5000 digits"),
        ("1.0e999", "out of range"),
        ("16#0xff", "not a number in base 16"),
        ("37#1", "base is from 2 to 36"),
        (r'"\x{D800}"', "does not name a character"),
        (r'"C:\xyz"', "does not name a character"),
        ("<<256>>", "bytes from 0 to 255"),
        ('<<"a"/utf16>>', "only /utf8"),
        ('"""\ntext\n"""', "triple-quoted"),
        ("Red", "unexpected Red; put text in double quotes"),
        ("“red”", "use straight quotes"),
        ('"red', "never closed"),
        ("[1 2]", "expected ',' or ']', found '2'"),
        ("[[]}", "expected ',' or ']', found '}'"),
        ("[1,]", "expected a term, found ']'"),
        ("[" * 33 + "]" * 33, "nested more than 32 deep"),
        pytest.param("[" * 5000 + "]" * 5000, "nested more than 64 deep", id="5000 lists"),
    ],
)
def test_bad_values(read, source, cause):
    text = f'{FIRST}{FLEET}{{node, 400, class, 3, {{19, "C"}},\n [{{100, {source}}}]}}.'
    assert_refused(read, text, " [{100, ", cause)


BAD_TERMS = """
oops.  ==> expected {node, ...}
{nodes, 1}.  ==> unknown term 'nodes'; did you mean 'node'?
{node, 400, class, 3, {19, "C"}}.  ==> expected {node, Nref, Kind, Parent,
{node, 400, class, 3, {19, "C"}, []}  ==> expected a full stop, found the end of the file
{node, 200, class, 3, {19, "C"}, []}.  ==> duplicate nref 200
{node, 400, thing, 3, {19, "C"}, []}.  ==> unknown kind 'thing'
{node, 400, class, 999, {19, "C"}, []}.  ==> missing parent 999
{node, 400, class, undefined, {19, "C"}, []}.  ==> missing parent: class 400 ('C') has none
{node, 0, class, 3, {19, "C"}, []}.  ==> nref 0 is out of range
{node, car, class, 3, {19, "C"}, []}.  ==> expected an nref
{node, 400, class, {19, "C"}, []}.  ==> mixed dialects
{node, 400, class, 3, {20, "C"}, []}.  ==> wrong name attribute
{node, 400, class, 3, {19, ""}, []}.  ==> expected a name
{node, 400, class, 7, {19, "C"}, []}.  ==> must be of kind class or category
{node, 400, instance, 200, {20, "i"}, []}.  ==> must be of kind instance or category
{node, 400, instance, 400, {20, "i"}, []}.  ==> cycle
{node, 400, class, 3, {19, "C"}, [{999, 1}]}.  ==> unknown attribute 999
{node, 400, class, 3, {19, "C"}, [{200, 1}]}.  ==> is not an attribute
{node, 400, class, 3, {19, "C"}, [{20, "D"}]}.  ==> can't hold a value here
{node, 400, class, 3, {19, "C"}, [{19, "D"}]}.  ==> a different name
{node, 400, class, 3, {19, "C"}, [{110, 1}]}.  ==> is a relationship group
{node, 400, class, 3, {19, "C"}, [{100, 1}, {100, 2}]}.  ==> two values
{node, 400, class, 3, {19, "C"}, [100]}.  ==> expected {Attr, Value}
{node, 400, class, 3, {19, "Car"}, []}.  ==> duplicate class name 'Car'
{node, 400, attribute, 6, {18, "color"}, []}.  ==> duplicate property name
{node, 400, attribute, 15, {18, "Supply"}, []}.  ==> duplicate relationship name
{node, 400, instance, 5, {20, "depot"}, []}.  ==> duplicate project name
{node, 400, attribute, 7, {18, "name"}, []}.  ==> 'name' is reserved
{node, 400, attribute, 16, {18, "Child"}, []}.  ==> 'Child' is reserved
{nref_start, 20000}.  ==> nref_start is repeated
{relationship, 300, 111, [], 112, 301, [], connection}.  ==> mixed dialects
{relationship, 300, 999, [], 112, 301, []}.  ==> unknown label 999
{relationship, 300, 111, [], 112, 999, []}.  ==> unknown end 999
{relationship, 300, 8, [], 112, 301, []}.  ==> can't label a relationship
{relationship, 300, 28, [], 112, 301, []}.  ==> are not reciprocals
{relationship, 300, 30, [], 29, 200, []}.  ==> from an instance to a class
{relationship, 200, 26, [], 25, 201, []}.  ==> cycle of parents
{relationship, 302, 28, [], 27, 301, []}.  ==> contradicts the node's parent element
{relationship, 2, 22, [], 21, 1, []}.  ==> scaffold node 1 must have no parent
{relationship, 300, 111, [], 113, 301, []}.  ==> two different reciprocals
{relationship, 300, 111, [], 112, 200, []}.  ==> targets of different kinds
{relationship, 300, 113, [], 113, 200, []}.  ==> targets of different kinds
{relationship, 300, 113, [{111, 1}], 113, 301, []}.  ==> is a relationship label
{relationship, 300, 28, [{100, 2}], 27, 301, []}.  ==> repeated with other values
"""


@pytest.mark.parametrize("case", BAD_TERMS.strip().splitlines())
def test_bad_terms(read, case):
    term, cause = case.split("  ==> ")
    pairs = """
    {relationship, 300, 111, [], 112, 301, []}.
    {relationship, 300, 28, [{100, 1}], 27, 301, []}.
    """
    assert_refused(read, FIRST + FLEET + pairs + term, term, cause)


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("{relationship, 5, 28, [], 27, van, [], composition}.", "two parents"),
        ("{relationship, 4, 28, [], 27, vann, [], composition}.", "did you mean 'van'?"),
        ("{relationship, 4, 28, [], 27, van, [], part}.", "unknown relationship kind"),
        ('{node, van, class, {19, "Van"}, []}.', "duplicate nref van"),
        ('{node, color, attribute, {18, "color"}, []}.', "missing parent"),
        ('{node, 9223372036854775807, class, {19, "Last"}, []}.', "out of range"),
    ],
)
def test_bad_terms_in_the_later_dialect(read, term, cause):
    van = """
    {node, van, instance, {20, "van"}, []}.
    {relationship, 4, 28, [], 27, van, [], composition}.
    """
    assert_refused(read, LATER + van + term, term, cause)


@pytest.mark.parametrize(
    ("old", "new", "marker", "cause"),
    [
        (
            "{node, 30,",
            "% {node, 30,",
            "{node, 16,",
            "node 30 (the attribute 'Instance') is absent",
        ),
        ('"Literals"', '"Values"', '"Values"', "must be the attribute 'Literals'"),
        ("attribute, 2, {18", "category, 2, {17", "{node, 6,", "must be the attribute 'Names'"),
        ("7, attribute, 2", "7, attribute, 6", "{node, 7,", "must have the parent 2"),
        ("{nref_start, 10000}.", "", "{node, 1,", "nref_start is missing"),
        ("10000", "30", "{nref_start", "not above every nref"),
        ('"Root"}, []}.', '"Root"}, []}', "{node, 2,", "a full stop, found '{' (after '}' on line"),
        ('"Root"', '"Root', "{node, 2,", "is a closing quote missing on line"),
    ],
)
def test_a_damaged_scaffold(read, old, new, marker, cause):
    assert_refused(read, FIRST.replace(old, new, 1), marker, cause)


@pytest.mark.parametrize(
    ("start", "encoding", "newline"),
    [
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
        (codecs.BOM_UTF32_LE, "utf-32-le", "\r"),
        (b"%% -*- coding: latin-1 -*-\n", "latin-1", "\n"),
    ],
)
def test_encodings_and_line_ends(read, start, encoding, newline):
    text = FIRST + FLEET.replace("réd", "r\néd")
    assert read(start + text.replace("\n", newline).encode(encoding)) == read(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: scaffold node 1"),
        (b"%\r\n% r\xe9d", "line 2: bad encoding: byte 0xe9"),
        ("% x".encode("utf-16-le"), "line 1: bad encoding"),
    ],
)
def test_files_that_hold_no_terms(read, content, message):
    with pytest.raises(BootstrapError, match=message):
        read(content)


def test_unreadable_files(tmp_path):
    for path in [tmp_path / "absent.terms", tmp_path]:
        with pytest.raises(BootstrapError, match=re.escape(f"{path}: can't read")):
            read_blueprint(path)


PIECES = re.findall(r'"[^"]*"|\w+|\S', FLEET + "{relationship, 300, 111, [], 112, 301, []}.")
SPARE = [*sorted(set(PIECES)), "", "[]", "{}", "#{}", "<<>>", "1.5", "-1", "22", "29", "\\", "$"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, len(PIECES) - 1), st.sampled_from(SPARE))
def test_a_typo_gives_a_sound_blueprint_or_a_bootstrap_error(read, position, piece):
    pieces = [*PIECES[:position], piece, *PIECES[position + 1 :]]
    with contextlib.suppress(BootstrapError):
        blueprint = read(FIRST + " ".join(pieces))
        nrefs = {spec.nref for spec in blueprint.nodes}
        assert len(nrefs) == len(blueprint.nodes)
        assert all({*spec.parents, *spec.values} <= nrefs for spec in blueprint.nodes)
