"""Declaring the ontology of code, unless that would disturb what users have."""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from graphdb import Environment, Project
from graphdb.errors import ConstraintError, ValidationError

_ATTRIBUTE = re.compile(r"CREATE ATTRIBUTE (\w+) INHERIT (\w+)")
_CLASS = re.compile(r"CREATE (ABSTRACT )?CLASS (\w+)(?: EXTENDS (\w+))?(?: HAS (.*))?")
_GROUP = re.compile(r"CREATE RELATIONSHIP GROUP (\w+)")
_RELATIONSHIP = re.compile(r"CREATE RELATIONSHIP (\w+) RECIPROCAL (\w+) IN (\w+)")

# A type that a user has declared may stay if it is that of our values. The rest are strings.
_TYPES = {
    "integer": re.compile(
        r"(\w+_)?(line|count|sync_id|case_id)|_key|_producer|field_number|interval_seconds"
    ),
    "boolean": re.compile(
        "stale|dispatch|mandatory|unique|primary|interactive|scrollable|declared|view"
        "|has_statements|archived|is_entry|prunes"
    ),
    "list": re.compile(
        r"(\w+_)?lines|unresolved_calls|file_types|fields|variables_\w+|_callers"
        "|base_paths|hosts|validation|statuses"
        "|user_stories|acceptance_criteria|unresolved_mentions"
        "|events|branches|variables|decorators|chunk_hashes|symbol_(names|classes)|dependency_paths"
        "|(passed|flaky|failed|skipped)_ids|(screen|transition)_hints|named_as"
    ),
    "float": re.compile("(risk_)?score|bug_frequency|flakiness|recent_failure_rate"),
    "datetime": re.compile("started_at|(last|next)_run_at"),
    "bytes": re.compile("chunk_data"),
}


class Declarations(NamedTuple):
    statements: list[str]
    classes: set[str]


@functools.cache
def declarations() -> Declarations:
    # importlib.resources would take a tenth of the time of a small run to import.
    schemas = importlib.import_module("graphdb.schemas")
    loader: Any = schemas.__loader__
    text = loader.get_data(f"{next(iter(schemas.__path__))}/code.cypher").decode()
    statements = [" ".join(each.split()) for each in re.sub("//.*", "", text).split(";")[:-1]]
    classes = {match[2] for each in statements if (match := _CLASS.fullmatch(each))}
    return Declarations(statements, classes)


def declare(db: Project) -> None:
    """Add what is missing: all of it, or else nothing, with an error that names each conflict."""
    env = db.environment
    if not _Plan(env, db.name).statements:
        return
    with env.transaction():
        plan = _Plan(env, db.name)
        for statement in plan.statements:
            try:
                env.query(statement)
            except ValidationError as error:
                _refuse([f"{statement}: {str(error).splitlines()[0]}"])


def _refuse(conflicts: list[str]) -> None:
    raise ConstraintError(
        "the ontology of code conflicts with this database's, so nothing was written:\n"
        + "".join(f"  {conflict}\n" for conflict in conflicts)
        + "Index the code into a separate database, for example with --db code.db"
    ) from None


class _Names:
    """One namespace, as SHOW gives it."""

    def __init__(self, env: Environment, what: str, conflicts: list[str]) -> None:
        self._rows = {row["name"]: row for row in env.query(f"SHOW {what}").dicts()}
        self._renamed = {old: name for name, row in self._rows.items() for old in row["aliases"]}
        self._conflicts = conflicts

    def get(self, name: str) -> dict[str, Any] | None:
        if name in self._renamed:
            self._conflicts.append(f"{name} has been renamed to {self._renamed[name]}")
        return self._rows.get(name)


class _Plan:
    """The statements that are still to be run. It raises if there are conflicts."""

    def __init__(self, env: Environment, project: str) -> None:
        self._env, self._project = env, project
        self._conflicts: list[str] = []
        self._classes, self._attributes, self._relationships = (
            _Names(env, what, self._conflicts)
            for what in ("CLASSES", "ATTRIBUTES", "RELATIONSHIPS")
        )
        self.statements: list[str] = []
        for text in declarations().statements:
            if match := _ATTRIBUTE.fullmatch(text):
                self.statements += self._attribute(text, match[1], match[2].lower())
            elif match := _CLASS.fullmatch(text):
                held = re.findall(r"\w+", match[4] or "")
                self.statements += self._class(text, match[2], bool(match[1]), match[3], held)
            elif match := _GROUP.fullmatch(text):
                self.statements += self._group(text, match[1])
            else:
                match = _RELATIONSHIP.fullmatch(text)
                assert match, f"code.cypher has a statement of an unknown form: {text}"
                self.statements += self._relationship(text, *match.groups())
        if self._conflicts:
            _refuse(list(dict.fromkeys(self._conflicts)))

    def _attribute(self, text: str, name: str, inherit: str) -> Iterator[str]:
        row = self._attributes.get(name)
        if row is None:
            yield text
        elif row["implicit"]:
            user = self._user(f"MATCH (n) WHERE n.`{name}` IS NOT NULL AND n._key IS NULL")
            if user and inherit == "parent":
                self._conflicts.append(
                    f"project {user!r} uses the attribute {name}, "
                    "and its parts would begin to inherit it from their wholes"
                )
            # With no INHERIT, what `resolve_value` finds in that project stays the same.
            yield f"CREATE ATTRIBUTE {name}" if user else text
        else:
            if (row["inherit"] or "class") != inherit:
                self._conflicts.append(
                    f"the attribute {name} is declared with INHERIT "
                    f"{(row['inherit'] or 'default').upper()}, not {inherit.upper()}"
                )
            ours = next((each for each in _TYPES if _TYPES[each].fullmatch(name)), "string")
            if row["type"] not in (None, ours):
                self._conflicts.append(
                    f"the attribute {name} has the type {row['type']}, but would hold {ours}s"
                )

    def _class(
        self, text: str, name: str, abstract: bool, parent: str | None, held: list[str]
    ) -> Iterator[str]:
        row = self._classes.get(name)
        if row is None or row["implicit"]:
            if row and (user := self._user(f"MATCH (n:`{name}`) WHERE n._key IS NULL")):
                self._conflicts.append(
                    f"project {user!r} has instances of the class {name}, "
                    "which would become code entities"
                )
            yield text
        elif parent and parent not in row["parents"]:
            self._conflicts.append(f"the class {name} is declared, and not as a kind of {parent}")
        elif row["abstract"] != abstract:
            self._conflicts.append(f"the class {name} is {'not ' * abstract}declared abstract")
        elif missing := [each for each in held if each not in row["attributes"]]:
            yield f"ALTER CLASS {name} ADD ATTRIBUTE {', '.join(missing)}"

    def _group(self, text: str, name: str) -> Iterator[str]:
        row = self._relationships.get(name)
        if row is None or row["implicit"]:
            yield text
        elif row["kind"] != "group":
            self._conflicts.append(f"{name} is declared as a relationship, not as a group")

    def _relationship(self, text: str, name: str, reciprocal: str, group: str) -> Iterator[str]:
        row, other = self._relationships.get(name), self._relationships.get(reciprocal)
        conflict = self._conflicts.append
        if row and row["group"] not in (None, group):
            conflict(f"the relationship {name} is in the group {row['group']}, not {group}")
        for own, partner in (row, reciprocal), (other, name):
            if own and not own["implicit"] and own["reciprocal"] != partner:
                given = (
                    f"the reciprocal {own['reciprocal']}" if own["reciprocal"] else "no reciprocal"
                )
                conflict(f"the relationship {own['name']} is declared with {given}, not {partner}")
                return
        if row is None or row["implicit"]:
            query = f"MATCH ()-[:`{reciprocal}`]->()"
            if other and name != reciprocal and (user := self._user(query, own_too=True)):
                conflict(f"project {user!r} uses {reciprocal}, which would become {name} reversed")
            yield text
        elif not row["first"]:
            conflict(f"the relationship {name} is declared as the reciprocal of {reciprocal}")
        elif {row["target_kind"], other and other["target_kind"]} != {"instance"}:
            conflict(f"the relationship {name} is declared not to join two instances")
        elif row["group"] is None:
            yield f"ALTER RELATIONSHIP {name} IN {group}"

    def _user(self, match: str, *, own_too: bool = False) -> str | None:
        """Another project in which something matches."""
        for name in self._env.projects():
            is_asked = own_too or name != self._project
            if is_asked and self._env.project(name, create=False).query(
                f"{match} RETURN 1 LIMIT 1"
            ):
                return name
        return None
