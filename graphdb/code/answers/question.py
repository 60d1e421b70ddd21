"""What a question is, and the clauses that their texts share.

Each text runs by itself. Beside its own parameters it may read three that narrow it: `$repository`
and `$path`, which are null for any, and `$confidences`, a list with the most trusted first.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

# A relationship that a user made by hand has no provenance.
UNRATED = "derived"
CHANGES = "WRITES|CREATES|DELETES"


class Parameter(Struct, frozen=True):
    """It is required unless it has a `default`, whose type it then takes. A float is a score.

    One with `classes` names an entity of one of those, and the text gets its qualified name.
    """

    name: str
    description: str
    default: str | int | float | bool | None = None
    classes: tuple[str, ...] = ()


class Question(Struct, frozen=True):
    """`scope` says whose unresolved calls bound the answer.

    They are those of the `repository`, of the entity that is the `subject`, or of all that the
    subject's chains have `reached`. With `namesakes`, those of the subject's name are listed.
    """

    name: str
    description: str
    parameters: tuple[Parameter, ...]
    text: str
    scope: Literal["repository", "subject", "reached"] = "repository"
    namesakes: bool = False


def within(node: str) -> str:
    return (
        "($repository IS NULL"
        f" OR EXISTS {{ ({node})-[:Parent*]->(:Repository {{name: $repository}}) }})"
    )


def subject(node: str, parameter: str) -> str:
    return f"""MATCH ({node}:CodeEntity {{qualified_name: ${parameter}}})
WHERE {node}.stale IS NULL AND ($path IS NULL OR {node}.path = $path)
  AND {within(node)}"""


def rated(relationship: str) -> str:
    return f"coalesce({relationship}.confidence, '{UNRATED}')"


def trusted(relationship: str) -> str:
    return f"{rated(relationship)} IN $confidences"


def weakest(relationships: str) -> str:
    ratings = f"[r IN {relationships} | {rated('r')}]"
    return f"[rated IN [{ratings}] | last([c IN $confidences WHERE c IN rated])][0]"


def sound(path: str, far: str = "endNode") -> str:
    """The node that the search starts from is not tested."""
    return f"""all(r IN relationships({path}) WHERE {trusted("r")}
    AND {far}(r).stale IS NULL)"""
