"""From statements to the tables and fields that they mean, declared or not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from graphdb.code.facts import Confidence, Link
from graphdb.code.sql.migrations import is_migration
from graphdb.code.sql.schema import Namesakes, Part, Relation, matching
from graphdb.code.sql.summary import Mention, Name, Use


class Claim(Struct, array_like=True):
    """That a table must exist, as must these fields of it, each with its first line."""

    name: Name
    line: int
    fields: dict[str, int] = field(default_factory=dict)


def claims_of(uses: list[Use]) -> dict[str, list[Claim]]:
    """By folded name. The list is empty for a name that only doubtful statements use."""
    found: dict[str, dict[Name, Claim]] = {}
    for use in uses:
        for _, name in use.accesses:
            claims = found.setdefault(name.folded, {})
            if not use.doubtful and name not in claims:
                claims[name] = Claim(name, use.line)
        for mention in use.mentions:
            for group in mention.tables:
                for name in group:
                    claim = found.setdefault(name.folded, {}).get(name)
                    if claim and mention.certain and not use.doubtful:
                        claim.fields.setdefault(mention.name.lower(), use.line)
    return {name: list(claims.values()) for name, claims in found.items()}


def add_undeclared(
    namesakes: Namesakes,
    users: Mapping[str, list[Claim]],
    default: str,
    databases: Mapping[str, str],
) -> None:
    """Adds what is used but not declared. It belongs to the first file that uses it."""
    known = list(namesakes.tables)
    added: dict[Name, Relation] = {}
    for path in sorted(users):
        if namesakes.former and is_migration(path):
            continue  # It was there when the migration ran.
        for claim in users[path]:
            if not (tables := matching(known, claim.name, default)):
                database, schema = claim.name.database.lower(), claim.name.schema.lower()
                if schema in databases and not database:
                    database, schema = schema, ""
                name = Name(claim.name.folded, schema, databases.get(database, database or default))
                tables = [added.setdefault(name, Relation(name, path, claim.line, declared=False))]
            for name_, line in claim.fields.items() if not tables[0].declared else ():
                tables[0].fields.setdefault(name_, Part(name_, path, line))
    namesakes.tables += added.values()


class Resolver:
    def __init__(self, lookup: Callable[[str], Namesakes], default: str) -> None:
        self._lookup = lookup
        self._default = default
        self._found: dict[tuple[Name, bool], list[Relation]] = {}

    def links(self, path: str, uses: list[Use]) -> Iterator[Link]:
        past = is_migration(path)
        for use in uses:
            if use.doubtful and not self._agrees(use, past):
                continue
            for kind, name in use.accesses:
                tables = self._tables(name, past)
                for table in tables:
                    trust = _confidence(tables, table)
                    yield Link(kind, use.owner, table.key, [use.line], "ast", trust)
            for mention in use.mentions:
                for key, trust in self._fields(mention, past):
                    yield Link("REFERENCES_FIELD", use.owner, key, [use.line], "ast", trust)

    def _tables(self, name: Name, past: bool) -> list[Relation]:
        if (found := self._found.get((name, past))) is None:
            namesakes = self._lookup(name.folded)
            found = matching([t for t in namesakes.tables if t.declared], name, self._default)
            if not found and not (past and namesakes.former):
                placed = (
                    name if name.database or name.schema else replace(name, database=self._default)
                )
                found = matching(namesakes.tables, placed, self._default)
            self._found[name, past] = found
        return found

    def _fields(self, mention: Mention, past: bool) -> list[tuple[str, Confidence]]:
        for group in mention.tables:
            found = [
                (table.key_of(part), _confidence(tables, table))
                for name in group
                for tables in [self._tables(name, past)]
                for table in tables
                if (part := table.fields.get(mention.name.lower()))
            ]
            if found:
                return found
        return []

    def _agrees(self, use: Use, past: bool) -> bool:
        tables = all(self._tables(name, past) for _, name in use.accesses)
        return tables and all(self._fields(mention, past) for mention in use.mentions)


def _confidence(candidates: list[Relation], table: Relation) -> Confidence:
    return "compiler" if table.declared and len(candidates) == 1 else "regex"
