"""Declaring a project's constraints, and holding each statement to them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

from graphdb.errors import NotFoundError, ValidationError, ViolationError, did_you_mean
from graphdb.instances.graph import Graph
from graphdb.ontology import usage
from graphdb.ontology.model import Depth, Ontology
from graphdb.ontology.violations import Holder, Inspector, has_null
from graphdb.storage import constraints
from graphdb.storage.constraints import Constraint, Kind
from graphdb.storage.writing import WriteTransaction
from graphdb.values.refs import EdgeRef

# What lacks a required value for now, in a transaction that has until its commit to supply it.
Incomplete = dict[Holder, None]


def declare(
    tx: WriteTransaction,
    ontology: Ontology,
    name: str | None,
    kind: Kind,
    subject: int,
    attributes: Sequence[int],
) -> Constraint:
    """The new constraint, or the one that says the same already."""
    on_relationship = ontology.namespace(subject) == "relationship"
    subject = ontology.first_label(subject)
    attributes = tuple(dict.fromkeys(attributes))
    taken = {each.name: each for each in tx.constraints}
    for each in [taken[name]] if name in taken else tx.constraints:
        if (each.kind, each.subject, set(each.attributes)) == (kind, subject, set(attributes)):
            return each
    if name in taken:
        raise ValidationError(
            f"the name {name!r} is taken by another constraint: {summary(ontology, taken[name])}"
        )
    if name is None:
        stem = "_".join([*map(ontology.name, (subject, *attributes)), *kind.split()])
        names = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
        name = next(each for each in names if each not in taken)
    number = 1 + max((each.number for each in tx.constraints), default=0)
    constraint = Constraint(number, name, kind, on_relationship, subject, attributes)
    for attribute in attributes:
        if constraint.unique and (ontology.declared_depth(attribute) or 0) > Depth.CLASS:
            raise ValidationError(
                f"{ontology.describe(attribute)} can't be unique: it declares "
                f"inherit={ontology.trait(attribute, 'inherit')!r}, so instances share its values"
            )
    examples = (each for each in Inspector(tx, ontology, constraint).all_violations())
    usage.refuse_if_any(examples, f"create constraint {name!r}")
    constraints.add(tx, constraint)
    return constraint


def drop(tx: WriteTransaction, name: str) -> None:
    by_name = {each.name: each for each in tx.constraints}
    if name not in by_name:
        raise NotFoundError(f"there is no constraint {name!r}{did_you_mean(name, by_name)}")
    constraints.remove(tx, by_name[name])


def summary(ontology: Ontology, constraint: Constraint) -> str:
    names = ", ".join(map(ontology.name, constraint.attributes))
    return f"{constraint.kind} {names} of {ontology.name(constraint.subject)}"


class Breach(ViolationError):
    """`holder` is the one at fault: of two that clash, the newer."""

    holder: Holder


def enforce(graph: Graph, holders: Iterable[Holder], incomplete: Incomplete | None) -> None:
    """Check instances, and pairs that exist. With `incomplete`, a lack is only noted there."""
    inspectors = [
        Inspector(graph.tx, graph.ontology, each) for each in constraints.read(graph.tx.txn)
    ]
    for holder in holders:
        for inspector in inspectors:
            values, constraint = inspector.values(holder), inspector.constraint
            if values is None:
                continue
            if not has_null(values):
                if constraint.unique and (twin := inspector.twin(holder, values)) is not None:
                    older, newer = sorted((holder, twin), key=_age)
                    cause = inspector.clash(older, newer, values)
                    raise _breach(graph.ontology, constraint, cause, newer)
            elif constraint.required:
                if incomplete is None:
                    cause = inspector.lack(holder, values)
                    raise _breach(graph.ontology, constraint, cause, holder)
                incomplete[holder] = None


def surviving(graph: Graph, holders: Iterable[Holder]) -> Iterable[Holder]:
    """Without the pairs that have been removed. A deleted instance is no class's member."""
    return (each for each in holders if not isinstance(each, EdgeRef) or graph.tx.has_pair(each))


def _age(holder: Holder) -> int:
    return holder.id if isinstance(holder, EdgeRef) else holder


def _breach(ontology: Ontology, constraint: Constraint, cause: str, holder: Holder) -> Breach:
    breach = Breach(
        f"constraint {constraint.name!r} ({summary(ontology, constraint)}) is violated: {cause}"
    )
    breach.holder = holder
    return breach
