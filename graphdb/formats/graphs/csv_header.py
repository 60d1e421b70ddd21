"""What the header of a node or edge file says, in Gremlin's style or in neo4j-admin's."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from graphdb.errors import ValidationError, did_you_mean
from graphdb.formats import cells
from graphdb.formats.cells import Parser
from graphdb.formats.formulas import unguard
from graphdb.formats.graphs import csv_cells
from graphdb.formats.sources import Source
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

Role = Literal["id", "label", "start", "end", "type"]

_GREMLIN_ROLES: dict[str, Role] = {"~id": "id", "~label": "label", "~from": "start", "~to": "end"}
_NEO4J_ROLES: dict[str, Role] = {
    "id": "id",
    "label": "label",
    "start_id": "start",
    "end_id": "end",
    "type": "type",
}
_TYPES: dict[str, Parser] = {
    "string": cells.string,
    "char": cells.char,
    **dict.fromkeys(("boolean", "bool"), cells.boolean),
    **dict.fromkeys(("int", "long", "short", "byte", "integer"), cells.integer),
    **dict.fromkeys(("float", "double"), cells.floating),
    "date": cells.stripped(Date.parse),
    "localtime": cells.stripped(LocalTime.parse),
    "time": cells.stripped(Time.parse),
    "localdatetime": cells.stripped(LocalDateTime.parse),
    "datetime": cells.stripped(DateTime.parse),
    "duration": cells.stripped(Duration.parse),
    "vector": cells.vector(None),
    "bytes": csv_cells.parse_base64,
    "json": csv_cells.parse_json,
}
_OPTIONS = {
    "id": ("id-type", "label", "escaped", "arraydelimiter"),
    "start_id": ("escaped", "arraydelimiter"),
    "time": ("timezone",),
    "datetime": ("timezone",),
    "vector": ("coordinatetype", "dimensions"),
}
_TITLE = re.compile(
    r"""(?P<name> .*? ) (?<!\\): \s* (?P<type> \w+ ) \s*
        (?: \( (?P<group> [^()]* ) \) )?
        (?P<array> \[\] )? (?: \{ (?P<options> [^{}]* ) \} )? (?P<late_array> \[\] )?""",
    re.VERBOSE,
)
# neo4j-admin allows a type after these, and ignores it.
_TYPED_END = re.compile(r"(:(?:START|END)_ID(?:\([^()]*\))?):\w+$", re.IGNORECASE)
_CODE_POINT = re.compile(r"U\+([0-9A-Fa-f]{4})")


@dataclass(frozen=True, slots=True)
class Column:
    """A column that has a role, holds a property, does both, or is ignored."""

    position: int
    title: str
    role: Role | None = None
    space: str = ""  # Of ids.
    name: str | None = None
    parser: Parser = cells.string
    holds_strings: bool = False  # In an array, where even a space is an item.


@dataclass(slots=True)
class Header:
    gremlin: bool
    escaped: bool = False  # As `csv_writer` does it.
    array_delimiter: str = ";"
    roles: dict[Role, Column] = field(default_factory=dict)
    properties: dict[str, Column] = field(default_factory=dict)
    untitled: list[int] = field(default_factory=list)

    @property
    def holds_edges(self) -> bool:
        return not self.roles.keys().isdisjoint(("start", "end", "type"))


def read_header(source: Source, line: int, titles: list[str]) -> Header:
    is_neo4j = any(map(_has_neo4j_role, titles))
    # Among neo4j-admin's columns, `~id:string` is a property.
    names = titles if is_neo4j else [title.partition(":")[0] for title in titles]
    header = Header(gremlin=any(name.lower() in _GREMLIN_ROLES for name in names))
    if not header.gremlin and not is_neo4j:
        raise source.error(
            line,
            "this is not the header of a node or edge file: nodes need ~id or :ID, and edges "
            "need ~from, ~to and ~label, or :START_ID, :END_ID and :TYPE; "
            f"it starts with {titles[0]!r:.60}. To import a plain table, say what its rows are "
            "with --class or --relationship",
        )
    for title in filter(_has_neo4j_role, titles):
        try:
            _read_file_options(header, title)
        except ValidationError as error:
            raise source.error(line, error, title) from None
    for position, title in enumerate(titles):
        try:
            if title:
                _add(header, _column(position, title, header))
            else:
                header.untitled.append(position)
        except ValidationError as error:
            raise source.error(line, error, title) from None
    if header.holds_edges:
        if header.gremlin and "label" in header.roles:
            header.roles["type"] = header.roles.pop("label")
        if "label" in header.roles:
            raise source.error(line, "an edge has a :TYPE, not labels", header.roles["label"].title)
        needed = ("~from", "~to", "~label") if header.gremlin else (":START_ID", ":END_ID", ":TYPE")
        for role, title in zip(("start", "end", "type"), needed, strict=True):
            if role not in header.roles:
                raise source.error(line, f"an edge file needs a {title} column")
    elif header.gremlin and "id" not in header.roles:
        raise source.error(line, "a node file needs an ~id column")
    return header


def _match(title: str) -> re.Match[str] | None:
    return _TITLE.fullmatch(_TYPED_END.sub(r"\1", title))


def _has_neo4j_role(title: str) -> bool:
    match = _match(title)
    return match is not None and match["type"].lower() in _NEO4J_ROLES


def _read_file_options(header: Header, title: str) -> None:
    """Our exports say how the whole file is written in the options of its first id."""
    options = _options(match) if (match := _match(title)) else {}
    if "escaped" in options:
        header.escaped = cells.boolean(options["escaped"])
    if (given := options.get("arraydelimiter")) is not None:
        code = _CODE_POINT.fullmatch(given)
        header.array_delimiter = chr(int(code[1], 16)) if code else cells.char(given)


def _add(header: Header, column: Column) -> None:
    if column.role is not None:
        first = header.roles.setdefault(column.role, column)
        if first is not column:
            raise ValidationError(f"the header has {first.title!r} already, and can have only one")
    if column.name is not None:
        first = header.properties.setdefault(column.name, column)
        if first is not column:
            raise ValidationError(f"the property {column.name!r} has a column already")


def _column(position: int, title: str, header: Header) -> Column:
    gremlin = header.gremlin
    if gremlin and title.startswith("~"):
        role = _GREMLIN_ROLES.get(title.lower().removesuffix(":string"))
        if role is None:
            raise ValidationError(f"the columns that start with ~ are {', '.join(_GREMLIN_ROLES)}")
        return Column(position, title, role)
    text = unguard(title) if header.escaped else title
    match = _match(text)
    if match is None:
        if ":" in title.replace("\\:", ""):
            hint = "; put quotes around a title that contains a comma" if "{" in title else ""
            raise ValidationError(f"expected a name, name:type or name:type[]{hint}")
        return Column(position, title, name=_name(text, header))

    name, kind = _name(match["name"], header), match["type"].lower()
    if kind == "ignore":
        return Column(position, title)
    if kind not in _NEO4J_ROLES:
        parser = _parser(match, header)
        if not name:
            raise ValidationError("the property's name is missing before the colon")
        strings = kind == "string" and parser is not cells.string and not gremlin
        return Column(position, title, name=name, parser=parser, holds_strings=strings)
    if gremlin:
        raise ValidationError("a header can't mix neo4j-admin's columns with Gremlin's ~ columns")
    stored = name if name and kind == "id" else None
    parser = _plain_parser(_options(match).get("id-type", "string"))
    return Column(
        position, title, _NEO4J_ROLES[kind], (match["group"] or "").strip(), stored, parser
    )


def _name(text: str, header: Header) -> str:
    name = text.strip().replace("\\:", ":")
    return csv_cells.unescape_name(name) if header.escaped else name


def _parser(match: re.Match[str], header: Header) -> Parser:
    gremlin, delimiter = header.gremlin, header.array_delimiter
    kind, parser = match["type"].lower(), _plain_parser(match["type"])
    is_array = match["array"] or match["late_array"]
    cardinality = (match["group"] or "set").lower()
    if cardinality not in ("single", "set"):
        raise ValidationError(f"a cardinality is (single) or (set), not ({match['group']})")
    if is_array and cardinality == "single":
        raise ValidationError("an array can't be (single)")
    options = _options(match)
    if kind == "vector":
        if is_array:
            raise ValidationError("a cell holds one vector; leave out the []")
        dimensions = options.get("dimensions")
        return cells.vector(None if dimensions is None else cells.integer(dimensions))
    if "timezone" in options:
        parser = cells.zoned(Time if kind == "time" else DateTime, options["timezone"])
    elif gremlin and kind == "date":
        parser = cells.date_or_datetime
    elif gremlin and kind == "string" and is_array:
        return cells.escaped_strings
    elif not gremlin and kind == "byte" and is_array:
        return lambda text: csv_cells.parse_bytes(text.split(delimiter))
    return (lambda text: list(map(parser, text.split(delimiter)))) if is_array else parser


def _plain_parser(kind: str) -> Parser:
    if kind.lower() == "point":
        raise ValidationError("points can't be stored; make the column a string, or :IGNORE it")
    if kind.lower() not in _TYPES:
        hint = did_you_mean(kind, _TYPES) or f"; the types are {', '.join(_TYPES)}"
        raise ValidationError(f"unknown type {kind!r}{hint}")
    return _TYPES[kind.lower()]


def _options(match: re.Match[str]) -> dict[str, str]:
    options = {}
    for entry in filter(str.strip, (match["options"] or "").split(",")):
        key, _, value = (part.strip(" '\"") for part in entry.partition(":"))
        if key.lower() not in _OPTIONS.get(match["type"].lower(), ()):
            raise ValidationError(f"{match['type']} has no option {key!r}")
        options[key.lower()] = value
    return options
