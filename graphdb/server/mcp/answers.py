"""What the tools answer, and how an answer is cut to size."""

from __future__ import annotations

from typing import Any, TypeVar

from msgspec import Struct, json

from graphdb.browsing.search import Item
from graphdb.errors import LimitError


class Answer(Struct, kw_only=True):
    """`truncated` says that there is more, and `notes` then say how to get it."""

    truncated: bool = False
    notes: list[str] = []

    def cut(self, note: str) -> None:
        self.truncated = True
        self.notes.append(note)


class Class(Struct, omit_defaults=True):
    """`count` and `properties` take in its subclasses. Each property is given with its types."""

    name: str
    count: int
    parents: list[str] = []
    properties: dict[str, str] = {}
    examples: dict[str, list[Any]] = {}


class Relationship(Struct, omit_defaults=True):
    """`joins` are the classes seen at its start and end, the commonest first."""

    name: str
    count: int
    reciprocal: str | None = None
    group: str | None = None
    joins: list[str] = []
    properties: dict[str, str] = {}


class SchemaAnswer(Answer):
    """`unused` names what is declared but has no instances. `unclassified` has the properties of
    the nodes that have no class."""

    project: str
    instances: int
    classes: list[Class]
    relationships: list[Relationship]
    unclassified: dict[str, str]
    unused: list[str]


class QueryAnswer(Answer):
    """Each row has one value for each column."""

    columns: list[str]
    rows: list[list[Any]]


class SearchAnswer(Answer):
    """The best match is first."""

    items: list[Item]


class Entity(Struct):
    qualified_name: str
    kind: str
    file: str | None
    line: int | None


class Reached(Entity):
    """It depends on `via` as `reason` says, at `file` and `line`."""

    depth: int
    reason: str
    via: str
    confidence: str


class UnresolvedCall(Struct):
    name: str
    caller: str
    file: str | None
    line: int


class ImpactAnswer(Answer):
    """`reached` has the nearest of `total` entities. `unresolved_calls` have the subject's name
    but no known target, so they may depend on it too."""

    subject: Entity
    total: int
    reached: list[Reached]
    unresolved_calls: list[UnresolvedCall]


class Statement(Struct):
    """`distance` is in dependences from the line that was asked about."""

    file: str
    line: int
    end_line: int
    text: str
    distance: int
    why: str


class SliceAnswer(Answer):
    """`statements` has the nearest of `total`."""

    total: int
    statements: list[Statement]


class ContextAnswer(Answer):
    """`markdown` has the code of the `entities`, and why each is there. `tokens` is its size."""

    markdown: str
    tokens: int
    entities: list[Entity]


A = TypeVar("A", bound=Answer)


def size(answer: object) -> int:
    return len(json.encode(answer))


def fitted(answer: A, most: int, remedy: str, *lists: list[Any]) -> A:
    """Drop the last items of the answer's `lists`, always of the largest, until it fits."""
    if size(answer) <= most:
        return answer
    answer.cut(f"Cut to fit {most:,} bytes; {remedy}.")
    excess, sizes = size(answer) - most, [size(each) for each in lists]
    while excess > 0 and any(lists):
        at = max(range(len(lists)), key=lambda n: (bool(lists[n]), sizes[n]))
        freed = size(lists[at].pop()) + bool(lists[at])
        sizes[at] -= freed
        excess -= freed
    if excess > 0:
        raise LimitError(f"even an empty answer would take over {most:,} bytes")
    return answer


def json_schema(kind: type[Answer]) -> dict[str, Any]:
    """The protocol wants an object at the top, not a reference to one."""
    definitions = json.schema(kind)["$defs"]
    top: dict[str, Any] = definitions.pop(kind.__name__)
    return top | {"$defs": definitions} if definitions else top
