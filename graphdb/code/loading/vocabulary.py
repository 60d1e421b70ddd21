"""The classes, relationships and values that facts may use."""

from __future__ import annotations

import functools
from typing import Any

import graphdb
from graphdb import Project
from graphdb.code import ontology
from graphdb.code.loading.lines import Fault
from graphdb.errors import did_you_mean

_TYPES: dict[str, tuple[type, ...]] = {
    "boolean": (bool,),
    "integer": (int,),
    "float": (int, float),
    "string": (str,),
    "list": (list,),
}


class Vocabulary:
    """What the database declares, and what it will once it has the ontology of code."""

    def __init__(self, db: Project) -> None:
        self._classes, self._relationships, self._attributes = (
            ours | theirs for ours, theirs in zip(_of_code(), _declared(db), strict=True)
        )
        projects = db.query("SHOW PROJECTS").dicts()
        self._is_strict = any(row["name"] == db.name and row["strict"] for row in projects)
        self._families: dict[str, set[str]] = {}

    def family(self, cls: str) -> set[str]:
        """The class and its ancestors."""
        if cls not in self._families:
            parents = self._classes[cls]["parents"] if cls in self._classes else ()
            self._families[cls] = {cls}.union(*map(self.family, parents))
        return self._families[cls]

    def check_class(self, cls: str) -> None:
        if cls not in self._classes:
            hint = did_you_mean(cls, self._classes) or "; CREATE CLASS declares one"
            raise Fault(f"there is no declared class {cls!r:.80}{hint}")
        if self._classes[cls]["abstract"]:
            raise Fault(f"the class {cls!r} is abstract; use one of its subclasses")

    def first_name(self, name: str) -> tuple[str, bool]:
        """A relationship's first name, and whether `name` is its reciprocal."""
        if (row := self._relationships.get(name)) is None:
            hint = did_you_mean(name, self._relationships) or "; CREATE RELATIONSHIP declares one"
            raise Fault(f"there is no declared relationship {name!r:.80}{hint}")
        if row["kind"] == "group":
            members = [
                n for n, r in self._relationships.items() if r["group"] == name and r["first"]
            ]
            raise Fault(f"{name!r} is a group; use one of {', '.join(members) or 'its members'}")
        first = row if row["first"] else self._relationships[row["reciprocal"]]
        if first["target_kind"] != "instance":
            raise Fault(f"{first['name']!r} leads to a {first['target_kind']}, not to an entity")
        return first["name"], first is not row

    def check_values(self, values: dict[str, Any], cls: str | None = None) -> None:
        for name, value in values.items():
            row = self._attributes.get(name)
            if row and row["type"] and type(value) not in _TYPES.get(row["type"], ()):
                raise Fault(f"{name!r} is declared as {row['type']}, which {value!r:.60} is not")
            if self._is_strict and not (self._has(cls, name) if cls else row):
                raise Fault(f"the project is strict, and {cls or 'it'} declares no {name!r:.60}")

    def _has(self, cls: str, attribute: str) -> bool:
        known = (self._classes[each] for each in self.family(cls) if each in self._classes)
        return any(attribute in row["attributes"] for row in known)


@functools.cache
def _of_code() -> list[dict[str, Any]]:
    # Declaring it in the user's own database would be a write, and the facts may be bad.
    with graphdb.temporary() as scratch:
        ontology.declare(scratch.project())
        return _declared(scratch.project())


def _declared(db: Project) -> list[dict[str, Any]]:
    """The rows of the classes, relationships and attributes, by name."""
    return [
        {
            row["name"]: row
            for row in db.query(f"SHOW {kind}").dicts()
            if not row["implicit"] or kind == "ATTRIBUTES"
        }
        for kind in ("CLASSES", "RELATIONSHIPS", "ATTRIBUTES")
    ]
