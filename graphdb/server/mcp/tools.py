"""The tools. Their docstrings and arguments' descriptions are all that an agent has to go by."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated, Any, Literal

from msgspec import structs
from pydantic import Field

from graphdb import Project, code
from graphdb.browsing import queries
from graphdb.browsing.queries import Limits
from graphdb.browsing.search import search
from graphdb.server.mcp import answers
from graphdb.server.mcp.answers import (
    ContextAnswer,
    Entity,
    ImpactAnswer,
    QueryAnswer,
    SchemaAnswer,
    SearchAnswer,
    SliceAnswer,
    fitted,
)
from graphdb.server.mcp.overview import overview

Repository = Annotated[
    str | None, Field(description="Only this repository, if the project has several.")
]
Limit = Annotated[int, Field(ge=1, le=1000, description="The most results to return.")]


class Tools:
    """`snapshot` gives the project as it is now, for one call."""

    NAMES = ("schema", "query", "search", "impact", "slice", "context")

    def __init__(
        self, snapshot: Callable[[], AbstractContextManager[Project]], limits: Limits
    ) -> None:
        self._snapshot, self._limits = snapshot, limits

    def schema(
        self,
        names: Annotated[
            list[str] | None,
            Field(description="Classes or relationships to show in full, with example values."),
        ] = None,
    ) -> SchemaAnswer:
        """List the graph's classes (node labels) and relationships, with counts and properties.

        Call this before writing a query. Counts are exact; properties and joins come from samples.
        A class `Repository` means that the graph holds source code.
        """
        with self._snapshot() as db:
            return overview(db, names, self._limits.bytes)

    def query(
        self,
        query: Annotated[str, Field(description="One openCypher statement that only reads.")],
        params: Annotated[
            dict[str, Any] | None,
            Field(description='The values of its $parameters, such as {"name": "Ada"}.'),
        ] = None,
        limit: Annotated[int, Field(ge=1, description="The most rows to return.")] = 100,
    ) -> QueryAnswer:
        """Run a read-only openCypher query, and return its columns and rows.

        Example: MATCH (f:Function {name: $name})<-[:CALLS]-(c) RETURN c.qualified_name, c.path
        A label also matches its subclasses. A relationship may be followed backwards under its
        reciprocal name, and a group's name matches all its members. (part)-[:Parent]->(whole) and
        (whole)-[:Child*]->(part) follow the part-of tree. n.x includes inherited values. In code,
        add `n.stale IS NULL` to leave out what has been deleted. Return properties rather than
        whole nodes, and read `notes`: a misspelt name gives no rows and a note, not an error.
        Writes and LOAD CSV are refused.
        """
        limits = structs.replace(self._limits, rows=min(limit, self._limits.rows))
        with self._snapshot() as db:
            found = queries.run(db, query, params, limits)
        answer = QueryAnswer(found.columns, found.rows, notes=list(found.warnings))
        smaller = "return fewer or smaller values, or page with ORDER BY and SKIP"
        if found.truncated_by == "rows":
            more = "raise `limit`, " if limits.rows < self._limits.rows else ""
            answer.cut(f"Cut at {limits.rows:,} rows; {more}aggregate, or page with SKIP.")
        elif found.truncated_by == "size":
            answer.cut(f"The rows would take over {limits.bytes:,} bytes; {smaller}.")
        elif found.truncated_by == "time":
            answer.cut(f"Stopped after {limits.seconds:g} s, so rows may be missing; narrow it.")
        return fitted(answer, limits.bytes, smaller, answer.rows)

    def search(
        self,
        text: Annotated[str, Field(description="A name, a part of one, or a few words.")],
        limit: Limit = 20,
    ) -> SearchAnswer:
        """Find nodes by name or other text, in any case, when you don't know the exact value.

        In source code it also reads identifiers and docstrings, and `detail` has the qualified
        name and the place. To go on from a node, query `MATCH (n) WHERE id(n) = toInteger($id)`.
        An item whose `detail` is "class" is a label to match.
        """
        with self._snapshot() as db:
            found = search(db, text, limit, seconds=self._limits.seconds)
        answer, remedy = SearchAnswer(list(found.items)), "search for something more specific"
        if found.truncated:
            answer.cut(f"There may be more matches; raise `limit`, or {remedy}.")
        return fitted(answer, self._limits.bytes, remedy, answer.items)

    def impact(
        self,
        name: Annotated[
            str,
            Field(
                description="A function, class, file, table or field: its qualified name or an "
                "ending of that, such as `Cart.total` or `shop/cart.py`."
            ),
        ],
        depth: Annotated[
            int | None, Field(ge=1, description="The most steps to follow; 1 is its direct users.")
        ] = None,
        limit: Limit = 100,
        min_confidence: Annotated[
            Literal["compiler", "schema", "derived", "regex"],
            Field(description="The weakest links to follow. `regex` takes in matches by name."),
        ] = "regex",
        repository: Repository = None,
    ) -> ImpactAnswer:
        """Show what a change to a piece of code could break, the nearest first.

        It follows callers, subclasses, importers, users of tables and clients of endpoints, and
        then theirs. Use it before you edit or delete something. It needs indexed source code.
        """
        with self._timed("give a lower `depth`") as db:
            found = code.impact(
                db, name, depth=depth, repository=repository, min_confidence=min_confidence
            )
        subject = found.subject
        names = {each.nref: each.qualified_name for each in found.reached}
        names[subject.nref] = subject.qualified_name
        reached = [
            answers.Reached(
                *_place(each), each.depth, each.reason, names[each.parent], each.confidence
            )
            for each in sorted(found.reached, key=_nearest_first)[:limit]
        ]
        calls = [answers.UnresolvedCall(*each) for each in found.unresolved_calls[:limit]]
        total, remedy = len(found.reached), "give a lower `depth`, or ask about one of those shown"
        answer = ImpactAnswer(Entity(*_place(subject)), total, reached, calls, notes=found.warnings)
        if total > limit:
            answer.cut(f"These are the nearest {limit:,} of {total:,}; raise `limit`, or {remedy}.")
        if (count := len(found.unresolved_calls)) > limit:
            answer.cut(f"These are {limit:,} of {count:,} unresolved calls; raise `limit`.")
        return fitted(answer, self._limits.bytes, remedy, reached, calls)

    def slice(
        self,
        file: Annotated[
            str, Field(description="A Python file's path in its repository, or an ending of that.")
        ],
        line: Annotated[int, Field(ge=1, description="A line inside a function, counted from 1.")],
        hops: Annotated[int, Field(ge=0, description="The most dependences to follow back.")] = 3,
        limit: Limit = 50,
        repository: Repository = None,
    ) -> SliceAnswer:
        """Show the statements that decide the values on a line, and whether it runs.

        This is a backward slice within a Python function, the nearest statements first. Use it on
        the line of a failure. It needs source code that was indexed with --statements.
        """
        with self._timed("give fewer `hops`") as db:
            found = code.slice(db, file, line, hops=hops, limit=limit, repository=repository)
        statements = [
            answers.Statement(s.file, s.line, s.end_line, s.text, s.distance, s.why)
            for s in found.statements
        ]
        answer = SliceAnswer(len(statements) + found.omitted, statements, notes=found.warnings)
        if found.omitted:
            answer.cut(f"These are the nearest {limit:,} of {answer.total:,}; raise `limit`.")
        return fitted(answer, self._limits.bytes, "give fewer `hops`", statements)

    def context(
        self,
        task: Annotated[
            str, Field(description="What you are to do, in words. Name any symbols that you know.")
        ],
        budget: Annotated[
            int, Field(ge=1, description="The most tokens of Markdown, at 4 bytes each.")
        ] = 4000,
        hops: Annotated[
            int, Field(ge=0, le=3, description="How far to follow calls and the like from a match.")
        ] = 3,
        repository: Repository = None,
    ) -> ContextAnswer:
        """Get the source code that matters for a task, as Markdown, within a budget of tokens.

        It searches for the task, adds what the matches call, use and are used by, and puts the
        best first. Use it at the start of a coding task. It needs indexed source code.
        """
        most, granted = self._limits.bytes, min(budget, self._limits.bytes // 4)
        with self._timed("give fewer `hops`") as db:
            while True:
                found = code.context(db, task, budget=granted, hops=hops, repository=repository)
                entities = [Entity(*_place(each)) for each in found.pieces]
                answer = ContextAnswer(found.markdown, found.tokens, entities, notes=found.warnings)
                if found.truncated:
                    more = "raise `budget`, or " if granted == budget else ""
                    answer.cut(f"Cut to {granted:,} tokens; {more}narrow the task.")
                if (size := answers.size(answer)) <= most or granted == 1:
                    return fitted(answer, most, "narrow the task")
                granted = max(1, int(0.9 * min(granted, found.tokens) * most / size))

    @contextmanager
    def _timed(self, remedy: str) -> Iterator[Project]:
        with self._snapshot() as db, queries.within(self._limits, remedy):
            yield db


def _place(entity: Any) -> tuple[str, str, str | None, int | None]:
    return entity.qualified_name, entity.kind, entity.file, entity.line


def _nearest_first(reached: Any) -> tuple[int, bool]:
    """A class's own members are no news, so they don't crowd out its users."""
    is_member = reached.reason == "member"
    return max(reached.depth, 1), is_member
