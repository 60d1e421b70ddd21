"""The tables and fields that a query touches. This module alone imports sqlglot."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from functools import lru_cache

import sqlglot
from sqlglot import exp

from graphdb.code.sql.cursor import Unreadable
from graphdb.code.sql.dialects import DIALECTS
from graphdb.code.sql.plain import UNKNOWN, Plain
from graphdb.code.sql.summary import Access, Mention, Name, qualified

_STATEMENTS = (
    exp.Select,
    exp.SetOperation,
    exp.Insert,
    exp.Update,
    exp.Delete,
    exp.Merge,
    exp.TruncateTable,
    exp.MultitableInserts,
)
_CATALOGS = ("information_schema", "pg_catalog", "sys", "performance_schema", "mysql", "sysibm")
_NO_TABLES = ("dual", "sysobjects", "sysindexes", "syscolumns", "sysdatabases", UNKNOWN)
_NO_FIELDS = ("default", "rownum", "rowid", "sysdate", "systimestamp", "level", "user", "*")

# What a name stands for in one query. None is a CTE, a subquery or a function.
Sources = dict[str, Name | None]


@dataclass
class Touched:
    accesses: list[tuple[Access, Name]] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)  # The names of a query's columns,
    starred: list[Name] = field(default_factory=list)  # and the tables that give it all of theirs.
    into: Name | None = None
    partial: bool = False  # A clause was left out.
    idle_aliases: list[str] = field(default_factory=list)  # Written without AS, and never used.


@lru_cache(maxsize=2048)
def touched(plain: Plain, dialect: str, variables: bool) -> Touched:
    """With `variables`, a bare name need not be a field. The result is shared: don't change it."""
    walk = _Walk(plain, sure=not (variables or plain.partial))
    try:
        root = _parse(plain, dialect)
        walk.statement(root, (), frozenset(), top=True)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    return walk.found


def _silence(record: logging.LogRecord) -> bool:
    return False


def _parse(plain: Plain, dialect: str) -> exp.Expr:
    causes = []
    logger = logging.getLogger("sqlglot")
    logger.addFilter(_silence)
    try:
        for name in sorted(DIALECTS, key=lambda name: name != dialect):
            try:
                root = sqlglot.parse_one(plain.text(name), read=name).unnest()
            except sqlglot.ParseError as error:
                near = error.errors[0].get("highlight") if error.errors else ""
                causes.append(f"syntax error near {near!r}".replace(UNKNOWN, "?"))
            except RecursionError:
                raise
            except Exception:  # Its builders of functions raise all kinds on odd arguments.
                causes.append("syntax error")
            else:
                if _is_whole(root, plain.partial):
                    return root
                causes.append("it is not complete")
    finally:
        logger.removeFilter(_silence)
    raise Unreadable(causes[0])


def _is_whole(root: exp.Expr, partial: bool) -> bool:
    """sqlglot accepts `UPDATE settings` and `INSERT INTO cart`."""
    if isinstance(root, exp.Update):
        return bool(root.expressions) and all(isinstance(e, exp.EQ) for e in root.expressions)
    if isinstance(root, exp.Insert):
        return partial or any(root.args.get(part) for part in ("expression", "default", "source"))
    if isinstance(root, exp.Select):
        return bool(root.expressions)
    return isinstance(root, _STATEMENTS)


class _Walk:
    def __init__(self, plain: Plain, sure: bool) -> None:
        self.found = Touched(partial=plain.partial)
        self.sure = sure
        self.words = [text.lower() for text, _ in plain.pieces if text.strip()]

    def statement(
        self, node: exp.Expr, outer: tuple[Sources, ...], ctes: frozenset[str], top: bool = False
    ) -> None:
        ctes = self._with(node, outer, ctes)
        parts, nested = _parts(node)
        tables = [part for part in parts if isinstance(part, exp.Table)]
        sources, named = self._sources(node, parts, ctes)
        targets = self._targets(node, sources, named)
        for table in tables:
            name = named.get(id(table))
            if name and not any(table is target for target in targets):
                self._access("READS", name)
        scopes = (sources, *outer)
        if not isinstance(node, exp.SetOperation):  # Its ORDER BY names columns of the result.
            self._fields(node, parts, scopes)
        if top and isinstance(node, exp.Select):
            self._outputs(node, sources)
        for query in nested:
            # What is inserted can't see the table that it goes to.
            apart = isinstance(node, exp.Insert | exp.SetOperation) or _is_derived(query)
            first = top and isinstance(node, exp.SetOperation) and query is node.this.unnest()
            self.statement(query, outer if apart else scopes, ctes, first)

    def _with(
        self, node: exp.Expr, outer: tuple[Sources, ...], ctes: frozenset[str]
    ) -> frozenset[str]:
        clause = node.args.get("with_")
        if clause and clause.args.get("recursive"):
            ctes |= {cte.alias.lower() for cte in clause.expressions}
        for cte in clause.expressions if clause else ():
            body, own = cte.this.unnest(), {cte.alias.lower()}
            # Most dialects recurse without saying so. Any other body means a table of its name.
            self.statement(body, outer, ctes | own if isinstance(body, exp.SetOperation) else ctes)
            ctes |= own
        return ctes

    def _sources(
        self, node: exp.Expr, parts: list[exp.Expr], ctes: frozenset[str]
    ) -> tuple[Sources, dict[int, Name]]:
        sources: Sources = {}
        named = {}
        aliases = {p.alias.lower() for p in parts if isinstance(p, exp.Table) and p.alias != p.name}
        for part in parts:
            if isinstance(part, exp.Table):
                # `UPDATE u ... FROM users u`, `DELETE u FROM` and `FOR UPDATE OF u` name no table.
                bare = not part.db and not part.alias
                aliased = bare and part.name.lower() in aliases and _is_target(part, node)
                if aliased or part.arg_key == "tables":
                    continue
                name = _name(part, ctes)
                if name:
                    named[id(part)] = name
                if not isinstance(part.parent, exp.Into):
                    sources[part.alias_or_name.lower()] = name
                self._note_alias(part)
            elif isinstance(part, exp.TableAlias) and not isinstance(part.parent, exp.Table):
                sources[part.name.lower()] = None
            elif isinstance(part, exp.From | exp.Join) and not isinstance(part.this, exp.Table):
                sources.setdefault(part.this.alias.lower(), None)
        return sources, named

    def _note_alias(self, table: exp.Table) -> None:
        alias = table.alias.lower()
        if self.words.count(alias) == 1 and self.words[self.words.index(alias) - 1] != "as":
            self.found.idle_aliases.append(alias)

    def _targets(self, node: exp.Expr, sources: Sources, named: dict[int, Name]) -> list[exp.Expr]:
        """Records what the statement changes, and returns the nodes that are then not read."""
        kinds: list[Access]
        tables = [node.this]
        if isinstance(node, exp.Insert):
            conflict = node.args.get("conflict")
            replaces = str(node.args.get("alternative")).lower() == "replace"
            upsert = replaces or (conflict and conflict.expressions)
            kinds = ["CREATES", "WRITES"] if upsert else ["CREATES"]
        elif isinstance(node, exp.Update):
            kinds = ["WRITES"]
            # MySQL may set fields of any table that is joined.
            owners = {getattr(e.this, "table", "").lower() for e in node.expressions if e.this}
            joined = [t for t in node.this.find_all(exp.Table) if t.alias_or_name.lower() in owners]
            tables = joined if joined and "" not in owners else tables + joined
        elif isinstance(node, exp.Delete):
            kinds, tables = ["DELETES"], node.args.get("tables") or tables
        elif isinstance(node, exp.TruncateTable):
            kinds, tables = ["DELETES"], node.expressions
        elif isinstance(node, exp.Merge):
            kinds = [kind for when in node.args["whens"].expressions if (kind := _merged(when))]
        elif into := node.args.get("into"):
            kinds, tables = ["CREATES"], [into.this]
            self.found.into = named.get(id(into.this))
        else:
            return []
        changed: list[exp.Expr] = []
        for table in tables:
            table = table.this if isinstance(table, exp.Schema) else table
            if not isinstance(table, exp.Table):
                continue
            name = named.get(id(table))
            changed.append(table)
            if not name:
                label = table.alias_or_name.lower()
                name = sources.get(label)
                changed += [t for t in node.find_all(exp.Table) if t.alias_or_name.lower() == label]
            for kind in kinds if name else ():
                assert name
                self._access(kind, name)
        return changed

    def _access(self, kind: Access, name: Name) -> None:
        if (kind, name) not in self.found.accesses:
            self.found.accesses.append((kind, name))

    def _fields(self, node: exp.Expr, parts: list[exp.Expr], scopes: tuple[Sources, ...]) -> None:
        own = scopes[0]
        target = node.this.this if isinstance(node.this, exp.Schema) else node.this
        label = target.alias_or_name.lower() if isinstance(target, exp.Table) else ""
        results = {e.alias.lower() for e in node.expressions if isinstance(e, exp.Alias)}
        for part in parts:
            if isinstance(part, exp.Identifier) and isinstance(part.parent, exp.Schema):
                self._mention(part.name, [[own.get(label)]], True)
            elif isinstance(part, exp.Identifier) and part.arg_key == "columns":
                if isinstance(node, exp.Insert):
                    self._mention(part.name, [[own.get(label)]], True)
            elif isinstance(part, exp.Identifier) and part.arg_key == "using":
                self._mention(part.name, [list(own.values())], False)
            elif not isinstance(part, exp.Column):
                continue
            elif part.table:
                holder = next((s for s in scopes if part.table.lower() in s), {})
                self._mention(part.name, [[holder.get(part.table.lower())]], True)
            elif _is_assigned(part) and not (target and target.args.get("joins")):
                self._mention(part.name, [[own.get(label)]], True)
            elif part.name.lower() in results and part.find_ancestor(
                exp.Order, exp.Group, exp.Having
            ):
                continue
            else:
                groups = [list(scope.values()) for scope in scopes if scope]
                alone = sum(map(len, groups)) == 1 and part.name.lower() not in _NO_FIELDS
                self._mention(
                    part.name, groups, self.sure and alone and part.name.lower() not in own
                )

    def _mention(self, name: str, groups: list[list[Name | None]], certain: bool) -> None:
        tables = tuple(found for group in groups if (found := tuple(filter(None, group))))
        mention = Mention(name, tables, certain)
        if tables and name not in ("*", UNKNOWN, "") and mention not in self.found.mentions:
            self.found.mentions.append(mention)

    def _outputs(self, node: exp.Select, sources: Sources) -> None:
        for item in node.expressions:
            if item.is_star:
                owner = getattr(item, "table", "").lower()
                self.found.starred += [n for a, n in sources.items() if n and owner in ("", a)]
            elif isinstance(item, exp.Alias | exp.Column) and item.alias_or_name != UNKNOWN:
                self.found.outputs.append(item.alias_or_name)


def _parts(node: exp.Expr) -> tuple[list[exp.Expr], list[exp.Expr]]:
    """All that is a statement's own, and the statements directly within it."""
    parts: list[exp.Expr] = []
    nested: list[exp.Expr] = []
    stack = list(node.iter_expressions(reverse=True))
    while stack:
        part = stack.pop()
        if isinstance(part, _STATEMENTS) and not isinstance(part.parent, exp.When):
            nested.append(part)
        elif not isinstance(part, exp.With | exp.Lock):
            parts.append(part)
            stack += part.iter_expressions(reverse=True)
    return parts, nested


def _name(table: exp.Table, ctes: frozenset[str]) -> Name | None:
    if not isinstance(table.this, exp.Identifier):
        return None
    folded, schema = table.name.lower(), table.db.lower()
    if (not schema and folded in ctes) or folded in _NO_TABLES or schema in _CATALOGS:
        return None
    if folded.startswith(("pg_", "sqlite_")):
        return None
    parts = ["" if part == UNKNOWN else part for part in (table.catalog, table.db, table.name)]
    return qualified(parts, bool(table.this.quoted))


def _is_target(table: exp.Table, node: exp.Expr) -> bool:
    return table is node.this and isinstance(node, exp.Update | exp.Delete)


def _is_derived(query: exp.Expr) -> bool:
    """A subquery in FROM doesn't see the tables beside it."""
    return isinstance(query.parent, exp.Subquery) and isinstance(
        query.parent.parent, exp.From | exp.Join | exp.Merge
    )


def _is_assigned(column: exp.Column) -> bool:
    node: exp.Expr = column.parent if isinstance(column.parent, exp.Tuple) else column
    if node.arg_key != "this" or node.parent is None:
        return False
    if isinstance(node.parent, exp.EQ) and node.parent.arg_key == "expressions":
        return isinstance(node.parent.parent, exp.Update | exp.OnConflict)
    return isinstance(node.parent, exp.Insert)


def _merged(when: exp.Expr) -> Access | None:
    action = when.args["then"]
    if isinstance(action, exp.Insert | exp.Update):
        return "CREATES" if isinstance(action, exp.Insert) else "WRITES"
    return "DELETES" if action.name.upper() == "DELETE" else None
