"""From the argument of `:tree` or `:describe` to the node that it means."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from graphdb import Project
from graphdb.cli.shell import names
from graphdb.cli.shell.splitting import unquoted
from graphdb.errors import NotFoundError, ValidationError, did_you_mean
from graphdb.ontology.lexicon import Namespace

MOST_LISTED = 10


class Subject(NamedTuple):
    kind: Namespace | Literal["instance"]
    nref: int
    notice: str = ""


def instance(db: Project, argument: str) -> int:
    """As `find`, where only an instance will do."""
    return _find(db, argument, []).nref


def find(db: Project, argument: str, others: Sequence[Namespace] = ()) -> Subject:
    """A number is an instance's nref, and text in quotes its name. Backticks rule instances out.

    A bare name is first a class, then an instance, then one in the `others`.
    """
    return _find(db, argument, ["class", *others])


def _find(db: Project, argument: str, namespaces: list[Namespace]) -> Subject:
    if (digits := argument.removeprefix("#")).isascii() and digits.isdigit() and len(digits) < 20:
        return Subject("instance", int(db.get_node(int(digits)).nref))
    name = unquoted(argument)
    quote = "" if name == argument else argument[0]
    spaces = [] if quote in ("'", '"') else namespaces
    query = "CALL db.nodesNamed($name) YIELD node RETURN id(node)"
    instances = (
        [] if quote == "`" and spaces else [row[0] for row in db.query(query, {"name": name})]
    )
    with db._reading() as graph:
        ontology = graph.ontology
        found = [Subject(s, nref) for s in spaces if (nref := names.named(ontology, s, name))]
        if found and not instances:
            return found[0]
        if found and found[0].kind == "class":
            return found[0]._replace(notice=f"this is the class; for an instance write {name!r}")
        if len(instances) == 1:
            return Subject("instance", instances[0])
        if instances:
            lines = [f"{len(instances):,} instances are named {name!r}; give the nref of one:"]
            for node in instances[:MOST_LISTED]:
                whole = graph.parent(node)
                within = f", part of {names.caption(graph, whole)}" if whole else ""
                lines.append(f"  {names.caption(graph, node)}{within}")
            if len(instances) > MOST_LISTED:
                lines.append(f"  and more, which CALL db.nodesNamed({name!r}) lists")
            raise ValidationError("\n".join(lines))
        known = (each for space in spaces for each in names.current_names(ontology, space))
        hint = did_you_mean(name, known) or "; an instance also goes by its nref, id(n)"
    raise NotFoundError(f"{'nothing' if namespaces else 'no instance'} is named {name!r}{hint}")
