"""All that a change would reach, found breadth first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.code.answers import unresolved
from graphdb.code.answers.names import Subject, find
from graphdb.code.answers.question import UNRATED
from graphdb.code.answers.scope import Scope, reading
from graphdb.code.answers.unresolved import UnresolvedCall
from graphdb.errors import ValidationError

MEMBER = "member"
_CLASSES = ("Symbol", "SourceFile", "IncludeFile", "Table", "Field", "CodeEntity")
# Of several ways to an entity that are as short and as trusted, the first here is shown.
_REASONS = {
    "INHERITS": "inherits",
    "OVERRIDES": "overrides",
    "CALLS": "calls",
    "WRITES": "writes",
    "CREATES": "creates",
    "DELETES": "deletes",
    "READS": "reads",
    "REFERENCES_FIELD": "uses field",
    "EXPOSES": "exposes",
    "REFERENCES": "references",
    "IMPORTS": "imports",
    "INCLUDES": "includes",
    "CALLS_ENDPOINT": "calls endpoint",
    "ACCEPTS": "accepts",
    "RETURNS": "returns",
    "overridden": "calls overridden",
    "served": "served by",
    "drawn": "drawn by",
    "held": "has field",
}
_ORDER = {reason: rank for rank, reason in enumerate(_REASONS)}
_ROLLED_UP = frozenset({"CALLS", "READS", "WRITES", "CREATES", "DELETES", "REFERENCES_FIELD"})
_FILES = frozenset({"SourceFile", "IncludeFile"})
_SYMBOLS = frozenset({"Class", "Function", "Method", "Variable", "Script"})
# A call of one of these never runs a subclass's.
_CONSTRUCTORS = ["__init__", "__new__", "constructor", "init", "<init>"]
_BATCH = 1024  # So few records stay decoded from one query to the next.

_LINK = "r.confidence, r.source_file, r.source_line"
_OF_SYMBOLS = ("INHERITS", "OVERRIDES", "CALLS", "REFERENCES")
_OF_OTHERS = [name for name in _REASONS if name.isupper() and name not in _OF_SYMBOLS]
_DETAILS = """UNWIND $level AS nref MATCH (n) WHERE id(n) = nref AND n.stale IS NULL
RETURN nref, n.qualified_name, labels(n)[0]"""
_USERS, _OTHER_USERS = (
    f"""UNWIND $level AS nref MATCH (used)<-[r:{"|".join(types)}]-(user) WHERE id(used) = nref
    RETURN nref, id(user), type(r), {_LINK}"""
    for types in (_OF_SYMBOLS, _OF_OTHERS)
)
_OVERRIDING = """UNWIND $level AS nref MATCH (method)-[:OVERRIDES]->() WHERE id(method) = nref
RETURN nref"""
_OVERRIDDEN = """UNWIND $level AS nref
MATCH (method)-[r:OVERRIDES]->(base) WHERE id(method) = nref
  AND NOT method.name IN $constructors
RETURN nref, id(base), r.confidence"""
_CALLERS = f"""UNWIND $level AS nref MATCH (base)<-[r:CALLS]-(user) WHERE id(base) = nref
RETURN nref, id(user), {_LINK}"""
_IMPORTERS = f"""UNWIND $level AS nref
MATCH (script)-[:Parent]->()<-[r:IMPORTS|INCLUDES]-(user) WHERE id(script) = nref
RETURN nref, id(user), type(r), {_LINK}"""
_HAS_APPLICATION = "RETURN EXISTS { MATCH (:Endpoint) } OR EXISTS { MATCH (:Screen) }"
_MADE = f"""UNWIND $level AS nref MATCH (code)-[r:SERVES]->(made) WHERE id(code) = nref
RETURN nref, id(made) AS made, 'served' AS reason, {_LINK}
UNION ALL
UNWIND $level AS nref MATCH (code)-[:Parent*0..]->(:Symbol)-[r:DRAWS]->(made) WHERE id(code) = nref
RETURN nref, id(made) AS made, 'drawn' AS reason, {_LINK}"""
_HOLDERS = f"""UNWIND $level AS nref MATCH (field)<-[r:HAS_FIELD]-(whole:DataModel|Endpoint)
WHERE id(field) = nref RETURN nref, id(whole), 'held', {_LINK}"""
_MEMBERS = """MATCH (whole)-[:Child*]->(n) WHERE id(whole) = $nref AND NOT whole:Function
WITH n, labels(n)[0] AS kind WHERE NOT kind IN ['Parameter', 'Statement', 'Predicate']
  AND n.stale IS NULL
RETURN id(n), n.name, n.qualified_name, kind, resolve(n, 'path'), n.line"""

_Link = tuple[int, int, str, str | None, str | None, int | None]  # A row of _USERS.
_Way = tuple[int, int, int, str | None, int | None]  # Two ranks, what it is from, and where.


class Reached(NamedTuple):
    """An entity that a change would reach, through its `parent`, which is an nref.

    `file` and `line` are where it uses that. `confidence` is the weakest on the way to it.
    """

    nref: int
    parent: int
    depth: int
    reason: str
    qualified_name: str
    kind: str
    file: str | None
    line: int | None
    confidence: str


class Impact(Struct):
    """`reached` is the tree below the `subject`, with each entity before those that it leads to.

    `unresolved` counts the repository's calls whose target is not known, and `unresolved_calls`
    lists those that have the name of the subject or of a member.
    """

    subject: Subject
    reached: list[Reached]
    unresolved: int
    unresolved_calls: list[UnresolvedCall]
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Impact of {self.subject.qualified_name}: reached={len(self.reached)}>"


def impact(
    db: Project | Environment,
    name: str,
    *,
    depth: int | None = None,
    repository: str | None = None,
    min_confidence: str = "regex",
) -> Impact:
    """All that a change to a symbol, file, table or field would reach, within `depth` steps.

    Raises `NotFoundError` for an unknown name, and `AmbiguousNameError` for one that fits several.
    """
    if depth is not None and (type(depth) is not int or depth < 1):
        raise ValidationError(f"depth must be a positive integer or None, not {depth!r:.60}")
    with reading(db, repository, min_confidence) as scope:
        subject, warnings = find(scope, name, _CLASSES)
        scope = scope.only(subject.repository)
        search = _Search(scope, subject)
        search.run(depth)
        count, calls = unresolved.in_repository(scope, search.names)
        warnings += unresolved.unparsed(scope)
        return Impact(subject, search.tree(), count, calls, warnings)


class _Search:
    def __init__(self, scope: Scope, subject: Subject) -> None:
        self._scope = scope
        self._root = subject.nref
        self._trust: dict[str | None, int] = {c: rank for rank, c in enumerate(scope.confidences)}
        if UNRATED in self._trust:
            self._trust[None] = self._trust[UNRATED]
        self._ranks = {subject.nref: 0}  # Of the weakest confidence on the way to each.
        self._kinds = {subject.nref: subject.kind}
        self._below: defaultdict[int, list[Reached]] = defaultdict(list)
        self._bases: set[int] = set()  # Methods whose callers are in already.
        self._scripts: set[int] = set()  # Those that are known to run what has changed.
        self.names = {subject.name} if subject.kind in (*_SYMBOLS, "External") else set()
        self._has_application = scope.query(_HAS_APPLICATION).scalar()
        self._add_members(subject)

    def run(self, most: int | None) -> None:
        scripts = [self._root] if self._kinds[self._root] == "Script" else []
        links, depth = self._visit(list(self._ranks), {}, 0), 0
        while links or scripts:
            depth += 1
            if scripts:
                links += self._scope.query(_IMPORTERS, level=scripts)
            ways = self._ways(links)
            if depth == most:
                self._place(self._scope.query(_DETAILS, level=sorted(ways)), ways, depth)
                return
            further = self._visit(sorted(ways), ways, depth)
            links, scripts = further, self._running(links)

    def _visit(self, level: list[int], ways: dict[int, _Way], depth: int) -> list[_Link]:
        """Place the entities that there are ways to, and give the links to the whole level."""
        links: list[Any] = []
        found: list[Any] = []
        overriding: set[int] = set()
        for at in range(0, len(level), _BATCH):
            rows = self._scope.query(_DETAILS, level=level[at : at + _BATCH])
            links += self._scope.query(_USERS, level=[nref for nref, _, _ in rows])
            if self._has_application:
                code = [nref for nref, _, kind in rows if kind in _SYMBOLS]
                links += self._scope.query(_MADE, level=code)
            if fields := [nref for nref, _, kind in rows if kind == "Field"]:
                links += self._scope.query(_HOLDERS, level=fields)
            if methods := [nref for nref, _, kind in rows if kind == "Method"]:
                overriding.update(nref for (nref,) in self._scope.query(_OVERRIDING, level=methods))
            found += rows
        if ways:
            self._place(found, ways, depth)
        if others := [nref for nref, _, kind in found if kind not in _SYMBOLS]:
            links += self._scope.query(_OTHER_USERS, level=others)
            links = self._without_roll_ups(links)
        return [*links, *self._through_overridden(overriding)] if overriding else links

    def tree(self) -> list[Reached]:
        found, stack = [], [iter(self._children(self._root))]
        while stack:
            for each in stack[-1]:
                if each.nref in self._below:
                    found.append(each)
                    stack.append(iter(self._children(each.nref)))
                    break
                if each.reason != MEMBER:
                    found.append(each)
            else:
                stack.pop()
        return found

    def _children(self, nref: int) -> list[Reached]:
        below = self._below.get(nref, [])
        if len(below) < 2:
            return below
        return sorted(
            below,
            key=lambda each: (
                each.depth == 0,
                each.file or "",
                each.line or 0,
                each.qualified_name,
            ),
        )

    def _add_members(self, subject: Subject) -> None:
        whole = subject.nref
        if subject.kind == "Script":  # A module's name stands for all that is in it.
            whole = self._scope.db.get_node(whole).parent or whole
        best = self._scope.confidences[0]
        for nref, name, qualified_name, kind, *place in self._scope.query(_MEMBERS, nref=whole):
            if nref != subject.nref:
                self._ranks[nref], self._kinds[nref] = 0, kind
                member = Reached(
                    nref, self._root, 0, MEMBER, qualified_name, kind, place[0], place[1], best
                )
                self._below[self._root].append(member)
                if kind in ("Function", "Method", "Class") and name not in _CONSTRUCTORS:
                    self.names.add(name)

    def _without_roll_ups(self, links: list[Any]) -> list[_Link]:
        """A file's calls and data access count only if it has no symbols to account for them."""
        kinds = self._kinds
        doubtful = {
            user
            for used, user, kind, _, _, _ in links
            if kind in _ROLLED_UP and (kind != "CALLS" or kinds[used] in _FILES)
        }
        if not doubtful:
            return links
        rows = self._scope.query(
            """UNWIND $files AS nref MATCH (f) WHERE id(f) = nref
            AND EXISTS { (f)-[:DEFINES]->(s WHERE s.stale IS NULL) } RETURN nref""",
            files=list(doubtful),
        )
        summed = {nref for (nref,) in rows}
        plain: Iterable[Any] = map(tuple, links)  # A `Row` is slow to index.
        return [link for link in plain if link[1] not in summed or link[2] not in _ROLLED_UP]

    def _through_overridden(self, overriding: Iterable[int]) -> Iterator[_Link]:
        """A call of a method may run any that overrides it."""
        methods = {nref: (self._ranks[nref], nref) for nref in overriding}
        bases: dict[int, tuple[int, int]] = {}
        while methods:
            above: dict[int, tuple[int, int]] = {}
            rows = self._scope.query(_OVERRIDDEN, level=list(methods), constructors=_CONSTRUCTORS)
            for method, base, confidence in rows:
                if confidence in self._trust and base not in self._bases:
                    rank, origin = methods[method]
                    way = max(rank, self._trust[confidence]), origin
                    above[base] = min(way, above.get(base, way))
            self._bases.update(above)
            bases |= above
            methods = above
        for base, user, confidence, file, line in self._scope.query(_CALLERS, level=list(bases)):
            if confidence in self._trust:
                rank, origin = bases[base]
                weakest = self._scope.confidences[max(rank, self._trust[confidence])]
                yield origin, user, "overridden", weakest, file, line

    def _ways(self, links: list[_Link]) -> dict[int, _Way]:
        """The most trusted of the links to each new entity."""
        ranks, trust = self._ranks, self._trust
        ways: dict[int, _Way] = {}
        for used, user, kind, confidence, file, line in links:
            if user not in ranks and confidence in trust:
                way = max(ranks[used], trust[confidence]), _ORDER[kind], used, file, line
                known = ways.setdefault(user, way)
                if known is not way and way[:3] < known[:3]:
                    ways[user] = way
        return ways

    def _place(self, found: Iterable[Sequence[Any]], ways: dict[int, _Way], depth: int) -> None:
        reasons, confidences = list(_REASONS.values()), self._scope.confidences
        for nref, name, kind in found:
            rank, reason, used, file, line = ways[nref]
            self._ranks[nref], self._kinds[nref] = rank, kind
            self._below[used].append(
                Reached(
                    nref, used, depth, reasons[reason], name, kind, file, line, confidences[rank]
                )
            )

    def _running(self, links: list[_Link]) -> list[int]:
        """Top-level code that does more than name what changed passes that on to its importers."""
        kinds = self._kinds
        scripts = {
            user
            for _, user, kind, confidence, _, _ in links
            if kind != "REFERENCES" and kinds.get(user) == "Script" and confidence in self._trust
        }
        scripts -= self._scripts
        self._scripts |= scripts
        return list(scripts)
