"""From an argument (a name, an nref or a `Node`) to the node of the ontology that it means."""

from __future__ import annotations

import sys
import warnings

from graphdb import log
from graphdb.errors import ImmutableError, NotFoundError, ValidationError, did_you_mean
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology
from graphdb.values.entities import Node, number_of
from graphdb.values.languages import words_of
from graphdb.values.types import brief, check_text

NodeArgument = int | Node
Named = int | Node | str

NOUNS: dict[Namespace, str] = {
    "class": "class",
    "property": "attribute",
    "relationship": "relationship",
    "project": "project",
    "rule": "rule",
    "template": "template",
}
_TERMS: tuple[Namespace, ...] = "class", "property", "relationship"
_OTHERS: tuple[Namespace, ...] = "project", "rule", "template"
_DECLARING = {
    "class": "create_class",
    "property": "create_literal_attribute",
    "relationship": "create_relationship_attribute",
}


def checked_name(name: object, noun: str) -> str:
    if not isinstance(name, str) or not name:
        raise ValidationError(f"the {noun}'s name must be a non-empty string, not {brief(name)}")
    check_text(name)
    return str.__str__(name)


def alias_notice(ontology: Ontology, nref: int, used: str) -> str | None:
    if ontology.name(nref) == used or used in words_of(ontology.translations.get(nref, {})):
        return None
    return f"{used!r} is now {ontology.describe(nref)}"


def unknown_notice(ontology: Ontology, namespace: Namespace, name: str) -> str:
    translated = (word for space, word in ontology.translated if space == namespace)
    hint = did_you_mean(name, [*translated, *ontology.names[namespace]])
    return f"there is no {NOUNS[namespace]} {name!r}{hint}"


def find(ontology: Ontology, namespace: Namespace, name: str) -> int | None:
    """The node of that name in any language, if any. A former name works too, with a warning."""
    nref = ontology.names[namespace].get(name) or ontology.translated.get((namespace, name))
    if nref is not None and (notice := alias_notice(ontology, nref, name)):
        if logger := log.heard():
            logger.warning(notice)
        warnings.warn(notice, FutureWarning, stacklevel=_caller_level())
    return nref


def redeclared(ontology: Ontology, namespace: Namespace, name: str) -> int | None:
    """The node that a declaration repeats, if any. It goes by its default name there."""
    if holder := ontology.translated.get((namespace, name)):
        raise ValidationError(ontology.why_taken(holder, name))
    return find(ontology, namespace, name)


def named(ontology: Ontology, namespace: Namespace, given: Named) -> int:
    """The class, property or relationship that the argument means."""
    if isinstance(given, str):
        nref = find(ontology, namespace, given)
        if nref is None:
            raise NotFoundError(unknown_notice(ontology, namespace, given))
        return nref
    nref = existing(ontology, given)
    if ontology.namespace(nref) != namespace:
        wanted = "a literal attribute" if namespace == "property" else f"a {namespace}"
        raise ValidationError(f"expected {wanted}, got the {ontology.describe(nref)}")
    return nref


def declared(ontology: Ontology, namespace: Namespace, given: Named) -> int:
    """The same for a rule or a template, in which a misspelt name would go unnoticed if added."""
    try:
        return named(ontology, namespace, given)
    except NotFoundError as error:
        if isinstance(given, str) and not str(error).endswith("?"):
            raise NotFoundError(f"{error}; {_DECLARING[namespace]} declares one") from None
        raise


def label(ontology: Ontology, given: Named) -> int:
    """One name of a relationship. The labels of membership count, but have no name to go by."""
    if not isinstance(given, str):
        nref = existing(ontology, given)
        if nref in (scaffold.CLASS, scaffold.INSTANCE):
            return nref
    nref = named(ontology, "relationship", given)
    if ontology.trait(nref, "role") == "group":
        raise ValidationError(f"expected one relationship, got the {ontology.describe(nref)}")
    return nref


def attribute(ontology: Ontology, namespaces: tuple[Namespace, ...], given: Named) -> int:
    """Any attribute. The engine's own answer to their names only where no user's does."""
    if not isinstance(given, str):
        nref = existing(ontology, given)
        if ontology.records[nref].kind != "attribute":
            raise ValidationError(f"expected an attribute, got the {ontology.describe(nref)}")
        return nref
    is_users = any(given in ontology.names[namespace] for namespace in namespaces)
    if not is_users and "property" in namespaces and given in ontology.names["engine"]:
        return ontology.engine_attribute(given)
    return in_one_of(ontology, namespaces, given)


def existing(ontology: Ontology, given: NodeArgument) -> int:
    nref = number_of(given, ontology.home)
    if ontology.live(nref) is None:
        raise NotFoundError(f"the environment has no node {nref}")
    return nref


def any_node(ontology: Ontology, given: Named, *, prefer_class: bool = True) -> int:
    if not isinstance(given, str):
        return existing(ontology, given)
    if prefer_class and given in ontology.names["class"]:
        return named(ontology, "class", given)
    # A class or attribute hides a project, rule or template of its name.
    is_other = not any(ontology.holder(each, given) for each in _TERMS) and any(
        ontology.holder(each, given) for each in _OTHERS
    )
    return in_one_of(ontology, _OTHERS if is_other else _TERMS, given)


def in_one_of(ontology: Ontology, namespaces: tuple[Namespace, ...], name: str) -> int:
    holding = [namespace for namespace in namespaces if ontology.holder(namespace, name)]
    if len(holding) > 1:
        meanings = " and ".join(f"the {NOUNS[namespace]}" for namespace in holding)
        raise ValidationError(f"{name!r} is the name of both {meanings}; say which one you mean")
    if not holding:
        known = (term for namespace in namespaces for term in ontology.names[namespace])
        nouns = " or ".join(NOUNS[namespace] for namespace in namespaces)
        raise NotFoundError(f"there is no {nouns} {name!r}{did_you_mean(name, known)}")
    return named(ontology, holding[0], name)


def refuse_builtin(ontology: Ontology, nref: int, changed: str) -> None:
    if ontology.is_builtin(nref):
        raise ImmutableError(
            f"{ontology.describe(nref)} ({nref}) is built in and can't be {changed}"
        )


def _caller_level() -> int:
    """The `stacklevel` of the nearest frame outside graphdb."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("graphdb."):
        frame, level = frame.f_back, level + 1
    return level
