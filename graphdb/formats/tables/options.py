"""What the caller asks of an import of tables, checked before any file is opened."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from graphdb.errors import ValidationError, did_you_mean
from graphdb.ontology.lookup import checked_name
from graphdb.values.types import brief, declared_type, flag

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx")
DATE_ORDERS = ("dmy", "mdy", "ymd")
SKIP = "skip"


@dataclass(frozen=True, slots=True)
class Reference:
    """`Team.code=team`: the instance of a class whose attributes have the columns' values."""

    cls: str
    attributes: tuple[str, ...]
    columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Dialect:
    """How the files are written. None leaves it to be found out."""

    format: str | None = None
    sheet: str | None = None
    header_line: int | None = None
    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    """What the rows become."""

    cls: str | None
    key: tuple[str, ...]
    parent: Reference | None
    class_column: str | None
    as_classes: bool
    relationship: str | None
    start: Reference | None
    end: Reference | None
    clears: bool
    types: Mapping[str, str]

    @property
    def references(self) -> list[Reference]:
        return [each for each in (self.parent, self.start, self.end) if each]

    @property
    def pointing_columns(self) -> list[str]:
        """Those that name a class or another row, and are not stored as values."""
        columns = [column for each in self.references for column in each.columns]
        return [*columns, self.class_column] if self.class_column else columns

    @property
    def needed_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.key, *self.pointing_columns]))


def checked_dialect(
    format: object,
    sheet: object,
    header_line: object,
    delimiter: object,
    encoding: object,
    decimal: object,
    date_order: object,
) -> Dialect:
    if header_line is not None and (type(header_line) is not int or not 0 < header_line < 1 << 31):
        raise ValidationError(f"the header's line is a number from 1 up, not {brief(header_line)}")
    return Dialect(
        _choice(format, "the format", FORMATS),
        _name(sheet, "sheet"),
        header_line,
        _delimiter(delimiter),
        _encoding(encoding),
        _choice(decimal, "the decimal mark", (".", ",")),
        _choice(date_order, "the date order", DATE_ORDERS),
    )


def checked_plan(
    cls: object,
    key: object,
    parent: object,
    class_column: object,
    as_classes: object,
    relationship: object,
    start: object,
    end: object,
    empty: object,
    types: object,
) -> Plan:
    as_classes = flag(as_classes, "as_classes")
    if as_classes:
        parent = [p if "=" in p else f"Class.name={p}" for p in _items(parent, "--parent")]
    plan = Plan(
        _name(cls, "class"),
        tuple(dict.fromkeys(_items(key, "the key"))),
        _reference(parent, "--parent"),
        _name(class_column, "class column"),
        as_classes,
        _name(relationship, "relationship"),
        _reference(start, "--from"),
        _reference(end, "--to"),
        _choice(empty, "what an empty cell does", ("keep", "clear")) == "clear",
        _types(types),
    )
    _check_together(plan)
    return plan


def _check_together(plan: Plan) -> None:
    if plan.relationship:
        if plan.cls or plan.class_column or plan.as_classes or plan.parent:
            raise ValidationError(
                "rows are relationships or nodes, not both: --relationship can't go with "
                "--class, --class-column, --as-classes or --parent"
            )
        if not (plan.start and plan.end):
            raise ValidationError(
                "--relationship needs both of its ends, as in --from Person.id=a --to Person.id=b "
                "(in Python, start= and end=)"
            )
    elif plan.start or plan.end:
        raise ValidationError("--from and --to need --relationship NAME")
    elif not (plan.cls or plan.class_column or plan.as_classes):
        raise ValidationError(
            "say what the rows are, with --class, --class-column, --as-classes or --relationship"
        )
    if plan.as_classes and len({*plan.key, *filter(None, [plan.class_column])}) > 1:
        raise ValidationError("a class is found by its name alone, so give just one column for it")
    if plan.as_classes and plan.parent and len(plan.parent.columns) > 1:
        raise ValidationError("a superclass is found by its name, so --parent takes one column")
    for column in plan.needed_columns:
        if plan.types.get(column) == SKIP:
            raise ValidationError(f"the column {brief(column)} is needed, so it can't be skipped")


def _name(given: object, noun: str) -> str | None:
    return None if given is None else checked_name(given, noun)


def _choice(given: object, what: str, choices: Collection[str]) -> str | None:
    if given is None or (isinstance(given, str) and given in choices):
        return given
    hint = did_you_mean(given, choices) if isinstance(given, str) else ""
    raise ValidationError(
        f"{what} must be one of {', '.join(map(repr, choices))}, not {brief(given)}{hint}"
    )


def _items(given: Any, what: str) -> list[str]:
    """One text or several, each of which may list several with commas."""
    texts: Any = given if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ValidationError(f"{what} must be text or a list of texts, not {brief(given)}")
    return [checked_name(item.strip(), "column") for text in texts for item in text.split(",")]


def _reference(given: object, option: str) -> Reference | None:
    cls, attributes, columns = "", [], []
    for item in _items(given, option):
        target, _, column = map(str.strip, item.partition("="))
        if not cls:
            cls, _, attribute = target.partition(".")
        else:
            attribute = target.removeprefix(f"{cls}.")
        if not cls or not attribute or item.endswith("="):
            raise ValidationError(
                f"{option} takes CLASS.ATTRIBUTE=COLUMN, as in Team.code=team, not {brief(item)}"
            )
        attributes.append(attribute)
        columns.append(column or attribute)
    return Reference(cls, tuple(attributes), tuple(columns)) if cls else None


def _types(given: Any) -> dict[str, str]:
    if given is not None and not isinstance(given, Mapping):
        raise ValidationError(f"types must map columns to types, not {brief(given)}")
    types = {}
    for column, type_ in (given or {}).items():
        name = SKIP if isinstance(type_, str) and type_ == SKIP else declared_type(type_)
        if name is not None:
            types[checked_name(column, "column")] = name
    return types


def _delimiter(given: object) -> str | None:
    if given is None:
        return None
    if isinstance(given, str):
        if given in ("\t", "tab", r"\t"):
            return "\t"
        if len(given) == 1 and given.isascii() and given not in '\0\r\n "':
            return given
    raise ValidationError(f"the delimiter must be one ASCII character or 'tab', not {brief(given)}")


def _encoding(given: Any) -> str | None:
    if given is None:
        return None
    try:
        "a".encode(given)  # Which refuses the codecs that are not for text.
        return codecs.lookup(given).name
    except (LookupError, TypeError, ValueError):
        raise ValidationError(f"there is no encoding {brief(given)}") from None
