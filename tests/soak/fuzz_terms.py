"""Bootstrap files to fuzz with: one in each dialect, mutated as terms, tokens and bytes."""

import functools
import re
from importlib import resources

from graphdb.ontology.terms.keys import KEYS, ROLES
from graphdb.values.types import TYPE_NAMES
from tests.soak.fuzz_mutation import mutated

# Every role of node and every kind of pair, in the first dialect.
_ADDED = """
{node, 90, category, 1, {17, "Extras"}, []}.
{node, 100, attribute, 7, {18, "color"}, []}.
{node, 101, attribute, 12, {18, "nickname"}, [{100, red}]}.
{node, 102, attribute, 100, {18, "shade"}, []}.
{node, 109, attribute, 8, {18, "Haulage"}, []}.
{node, 110, attribute, 109, {18, "tows"}, []}.
{node, 111, attribute, 109, {18, "towed_by"}, []}.
{node, 112, attribute, 16, {18, "near"}, []}.
{node, 113, attribute, 16, {18, "unused"}, []}.
{node, 200, class, 3, {19, "Vehicle"}, [{100, "grey"}, {102, [1, {2.5, true}]}]}.
{node, 201, class, 200, {19, "Truck"}, [#{attribute => 100, value => <<1, 2>>}]}.
{node, 202, class, 200, {19, "Trailer"}, []}.
{node, 203, class, 90, {19, "Asset"}, []}.
{node, 300, instance, 4, {20, "English"}, [{101, <<"en"/utf8>>}]}.
{node, 301, instance, 300, {20, "Scots"}, []}.
{node, 302, instance, 5, {20, "depot"}, [{100, 16#ff}]}.
{relationship, 203, 26, [{100, 1}], 25, 201, [{102, $a}]}.
{relationship, 201, 110, [{100, -1.0e3}], 111, 202, []}.
{relationship, 300, 112, [], 112, 301, [{100, 'x'}]}.
{relationship, 300, 29, [{102, 1}], 30, 203, []}.
{relationship, 301, 27, [], 28, 300, [{100, 2}]}.
{node, 103, attribute, 7, {18, "since"}, [{102, #{vector => [0.5, #{float => nan}]}}]}.
{node, 104, attribute, 7, {18, "relationship_avp"}, [{103, #{date => "2024-02-29"}}]}.
{node, 114, attribute, 8, {18, "fits"}, [{103, #{unknown => true}}]}.
{node, 115, attribute, 8, {18, "fitted_by"}, []}.
{declare, 103, #{type => date, inherit => parent, relationship_avp => true, aliases => ["from"]}}.
{declare, 104, #{role => engine}}.
{declare, 114, #{role => label, reciprocal => 115, target_kind => class}}.
{declare, 200, #{abstract => true, characteristics => [100, 20], declared_parents => [203]}}.
{declare, 202, #{implicit => true}}.
{declare, 302, #{strict => false}}.
{relationship, 203, 115, [{103, #{date => "0001-01-01"}}], 114, 300, []}.
"""
_TOKEN = re.compile(r'"[^"]*"|<<|>>|=>|#\{|[\w#$]+(?:\.\d\w*)?|\S')
_LABELS = {"category": (22, 21), "attribute": (24, 23), "class": (26, 25), "instance": (28, 27)}
_UNDECLARED = [90, 100, 101, 109, 111, 112, 113, 115, 203, 300]
_NUMBERS = [0, -1, *range(1, 31), 9999, 10000, 2**32, 2**63 - 2**32, 2**63 - 1, 2**63, 10**400]
_ATOMS = [*_LABELS, "undefined", "true", "node", "taxonomy", "composition", "instantiation"]
_ATOMS += ["connection", "relationship", "nref_start", "''", "'dark red'"]
_ATOMS += [*KEYS, *ROLES, *TYPE_NAMES.values(), "false", "declare", "none", "connected"]
_TEXTS = ["", " ", "name", "Name", "Parent", "Child", "Class", "Instance", "target_kind", "color"]
_TEXTS += ["Truck", "tows", "default", "depot", "../x", "é" * 300, "qualifying_characteristic"]
_TEXTS += [r"\0", r"\x{D800}", r"\x{110000}", r"\x{" + "f" * 40 + "}", r"\777", r"\^é", r"\xg"]
_OTHERS = ["1.0e999", "-0.0", "9" * 5000, "37#1", "1#0", "36#" + "z" * 5000, "2#2", "1_0", "$\\^"]
_OTHERS += ["$\\x{d800}", "<<>>", "<<256>>", "<<-1>>", '<<"\\x{100}">>', "<<55296/utf8>>", "#{}"]
_OTHERS += ["<<1/float>>", "[undefined]", "#{[] => {}}", "#{attribute => 1, attribute => 2}", "{}"]
_OTHERS += ["[" * depth + "]" * depth for depth in (1, 32, 33, 2000)]
_ENCODINGS = ["utf-8-sig", "utf-16", "utf-32", "utf-16-be", "latin-1"]
_BYTES = b"{}[]<>#=,.%$'\"\\/_-+ \r\n019aexZ^\0\x1c\x80\xa0\xc3\xed\xef\xfe\xff"


@functools.cache
def originals():
    """The lines of a file in each dialect, without comments."""
    packaged = (resources.files("graphdb.schemas") / "bootstrap.terms").read_text()
    first = re.findall(r"^\{.*", packaged + _ADDED, re.M)
    return first, [line for each in first for line in _in_later_dialect(each)]


def _in_later_dialect(line):
    line = re.sub(r"\b(102|110|201|301)\b", r"n\1", line)
    if node := re.match(r"\{node, (\w+), (\w+), (\w+), (.*)", line):
        nref, kind, parent, rest = node.groups()
        yield f"{{node, {nref}, {kind}, {rest}"
        if not nref.isdigit() or int(nref) > 30:
            down, up = _LABELS[kind]
            if nref != "n301":  # Its pair is written out.
                yield f"{{relationship, {parent}, {down}, [], {up}, {nref}, [], taxonomy}}."
    elif line.startswith("{relationship"):
        yield line.removesuffix("}.") + ", connection}."
    elif line.startswith("{declare"):
        yield line


def document(random):
    lines = list(random.choice(originals()))
    if random.random() < 0.25:
        return _edit_bytes("\n".join(lines), random)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        # Nearly any change to the scaffold is refused, so most go to the terms after it.
        at = random.randrange(random.choice([0, 60, 60, 60, 60]), len(lines))
        edit = random.choices([_swap_alike, _swap_any, _vary, _edit_tokens, _move], [6, 3, 5, 1, 1])
        edit[0](lines, at, random)
    return "\n".join(lines).encode()


def _edit_bytes(text, random):
    if random.random() < 0.3:
        encoding = random.choice(_ENCODINGS)
        data = f"%% coding: {encoding} é\r\n{text}".encode(encoding)
    else:
        data = text.encode()
    return bytes(mutated(data, _BYTES, random))


def _swap(lines, at, pattern, new, random):
    if found := list(re.finditer(pattern, lines[at])):
        start, end = random.choice(found).span()
        lines[at] = f"{lines[at][:start]}{new}{lines[at][end:]}"


def _swap_alike(lines, at, random):
    """Put an nref for an nref, a name for a name, or an atom for an atom."""
    nrefs = re.findall(r"\{node, (\w+)", "".join(lines))
    pattern, choices = random.choice(
        [
            *[(r"\bn?\d+\b", nrefs[30:] or nrefs)] * 2,
            (r"\bn?\d+\b", _NUMBERS),
            (r'"[^"]*"', [f'"{text}"' for text in _TEXTS]),
            (r"\b[a-z]{4,}\b", _ATOMS),
        ]
    )
    _swap(lines, at, pattern, random.choice(choices), random)


def _swap_any(lines, at, random):
    value = random.choice([*_OTHERS, *_ATOMS, *(f'"{text}"' for text in _TEXTS)])
    if random.random() < 0.6:
        attribute = random.choice([100, 100, 101, 109, 110, 113, random.randint(1, 30)])
        _swap(lines, at, r"\[\]", f"[{{{attribute}, {value}}}]", random)
    else:
        _swap(lines, at, _TOKEN, value, random)


def _vary(lines, at, random):
    """Add a term that is like another."""
    line = re.sub(r"^\{node, \w+", f"{{node, {400 + len(lines)}", lines[at])
    line = re.sub(r"^\{declare, \w+", f"{{declare, {random.choice(_UNDECLARED)}", line)
    lines.append(re.sub(r'(?<=\d, ")', "new ", line, count=1))
    for _ in range(random.randint(0, 2)):
        _swap_alike(lines, -1, random)


def _edit_tokens(lines, at, random):
    lines[at] = " ".join(mutated(_TOKEN.findall(lines[at]), _TOKEN.findall(_ADDED), random))


def _move(lines, at, random):
    line = lines.pop(at)
    for _ in range(random.choice([0, 1, 2])):
        lines.insert(random.randrange(len(lines)), line)
