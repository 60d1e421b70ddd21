"""The schema as a model reads it: a pattern for each class and relationship that is in use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from graphdb import Project
from graphdb.browsing import queries
from graphdb.browsing.schema import Class, Join, Property, Relationship, describe
from graphdb.code.retrieval import words
from graphdb.values.spelling import as_text

_MOST_ENDS = 6
_LEAST_SHARING = 6
_MOST_PROPERTIES = 40
_LONGEST_EXAMPLE = 24
_PROBE = queries.Limits(seconds=2)


class Entry(NamedTuple):
    """A line of the schema, with the stems of its name and of all its words."""

    text: str
    names: frozenset[str]
    terms: frozenset[str]
    classes: tuple[str, ...]
    is_class: bool


def quoted(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else f"`{name.replace('`', '``')}`"


def stems(text: str) -> frozenset[str]:
    return frozenset(words.terms(words.without_stop_words(text)))


class Outline:
    """`classes` and `relationships` are those in use, the commonest first."""

    def __init__(self, db: Project) -> None:
        self.db = db
        self.schema = schema = describe(db)
        pairs = [*schema.relationships, schema.part_of]
        self.classes = {c.name: c for c in sorted(schema.classes, key=_by_count) if c.count}
        self.relationships = {r.name: r for r in sorted(pairs, key=_by_count) if r.count}
        self.class_names = {each.name for each in schema.classes}
        self.relationship_names = {n for r in pairs for n in (r.name, r.reciprocal, r.group) if n}
        self.property_names = {"name", *(each.name for each in schema.attributes)}
        self._of_nodes = _shared(self.classes.values())
        self._of_pairs = _shared(self.relationships.values())

    def notes(self) -> list[str]:
        """What would otherwise be said again on most lines."""
        shared = ("nodes", self._of_nodes), ("relationships", self._of_pairs)
        notes = [f"Most {what} also have{_map(held.values())}" for what, held in shared if held]
        if "CodeEntity" in self.classes and self.has(
            "MATCH (n:CodeEntity) WHERE n.stale IS NOT NULL"
        ):
            notes.append("Leave out code that is gone, with WHERE n.stale IS NULL.")
        return notes

    def entries(self) -> list[Entry]:
        """Classes and relationships take turns, so that any first part has some of each."""
        ranked = [
            *enumerate(_class_entry(each, self._of_nodes) for each in self.classes.values()),
            *enumerate(
                relationship_entry(each, self._of_pairs) for each in self.relationships.values()
            ),
        ]
        if self.schema.unclassified:
            text = f"({_map(self.schema.unclassified).strip()}) has no label"
            ranked.append((0, Entry(text, frozenset(), stems(text), (), True)))
        return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]

    def has(self, match: str) -> bool | None:
        """Whether anything fits a MATCH clause, or None if finding out takes too long.

        The schema rests on samples, so only this can show that something is absent.
        """
        found = queries.run(self.db, f"{match} RETURN 1 LIMIT 1", limits=_PROBE)
        return bool(found.rows) or (None if found.truncated_by else False)


def relationship_entry(pair: Relationship, shared: Collection[str] = ()) -> Entry:
    starts, ends = (_ends(pair.joins, side) for side in ("source", "target"))
    values = _map(each for each in pair.properties if each.name not in shared)
    text = f"({_labels(starts)})-[:{quoted(pair.name)}{values}]->({_labels(ends)})"
    note = " leads from a whole to its part" * (pair.name == "Child")
    names = stems(f"{pair.name} {pair.reciprocal or ''}")
    return Entry(text + note, names, stems(text), (*starts, *ends), False)


def _class_entry(cls: Class, shared: Collection[str]) -> Entry:
    parents = ", ".join(map(quoted, cls.parents))
    # An abstract class's properties are on its subclasses' lines.
    values = "" if cls.abstract else _map(p for p in cls.properties if p.name not in shared)
    text = f"(:{quoted(cls.name)}{values}){parents and ' is a '}{parents}"
    return Entry(text, stems(cls.name), stems(text), (cls.name,), True)


def _shared(holders: Collection[Class | Relationship]) -> dict[str, Property]:
    """The properties that most of them have. Not the name, whose example is worth its place."""
    counts = Counter(held.name for each in holders for held in each.properties)
    least = max(_LEAST_SHARING, len(holders) // 2 + 1)
    shared: dict[str, Property] = {}
    for held in (held for each in holders for held in each.properties):
        if held.name != "name" and counts[held.name] >= least:
            shared.setdefault(held.name, held)
    return shared


def _by_count(each: Class | Relationship) -> int:
    return -each.count


def _ends(joins: Iterable[Join], side: str) -> list[str]:
    names = list(dict.fromkeys(getattr(each, side) for each in joins))
    # A few of many would read as if they were all.
    return names if len(names) <= _MOST_ENDS and None not in names else []


def _labels(names: list[str]) -> str:
    return ":" + "|".join(map(quoted, names)) if names else ""


def _map(properties: Iterable[Property]) -> str:
    entries = [f"{quoted(each.name)}: {_example(each)}" for each in properties][:_MOST_PROPERTIES]
    return f" {{{', '.join(entries)}}}" if entries else ""


def _example(held: Property) -> str:
    """A value says more than its type: whether a country is 'DE' or 'Germany', for one."""
    kind = held.types[0]
    if kind in ("string", "integer", "boolean"):
        for value in held.examples:
            text = repr(value) if isinstance(value, str) else as_text(value)
            if len(text) <= _LONGEST_EXAMPLE:
                return text
    return kind.upper()
