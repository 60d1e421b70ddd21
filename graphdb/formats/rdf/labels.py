"""Labels with a language tag, as names in languages and back."""

from __future__ import annotations

from collections.abc import Container

from graphdb.formats.rdf.literals import Literal, by_language
from graphdb.formats.rdf.notation import reference, term
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.triples import Description, Term
from graphdb.formats.rdf.vocabulary import (
    ALT_LABEL,
    ANNOTATIONS,
    LABEL,
    LABELS,
    MADE_UP,
    PREF_LABEL,
)
from graphdb.instances import naming
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import languages
from graphdb.values.languages import Names, Translations, canonical_tag, checked_names

_RANKED = (PREF_LABEL, LABEL, ALT_LABEL)


def is_name(predicate: str, each: Term) -> bool:
    """Whether the object is kept as a name in its language."""
    return (
        predicate in LABELS
        and isinstance(each, Literal)
        and bool(each.text and each.language and canonical_tag(each.language))
    )


def read(about: Description) -> dict[str, Names]:
    """In each language the preferred label is the name, or else the first. The rest are aliases."""
    found: dict[str, list[str | None]] = {}
    for predicate in _RANKED:
        for each in about.get(predicate, ()):
            if isinstance(each, Literal) and is_name(predicate, each):
                nameless: list[str | None] = [None] if predicate == ALT_LABEL else []
                found.setdefault(str(canonical_tag(each.language)), nameless).append(each.text)
    return {tag: checked_names(words[0], words[1:]) for tag, words in found.items()}


def as_values(subject: str, predicate: str, objects: list[Term]) -> list[Term]:
    """The objects that are still to be values.

    Without an untagged label, `rdfs_label` gets one language's, unless an export wrote the subject.
    """
    if predicate not in LABELS:
        return objects
    rest = [each for each in objects if not is_name(predicate, each)]
    if (
        predicate != LABEL
        or subject.startswith(MADE_UP)
        or any(isinstance(each, Literal) for each in rest)
    ):
        return rest
    kept, _ = by_language([each for each in objects if isinstance(each, Literal)])
    return [*(Literal(each.text) for each in kept), *rest]


def name_instance(writer: GraphWriter, node: int, given: Translations, tally: Tally) -> bool:
    """Say whether that changed anything."""
    old, changed = naming.translations_of(writer, node), False
    for tag, names in given.items():
        changed |= naming.set_names(writer, node, tag, _merged(old.get(tag), names, tag, tally))
    return changed


def name_term(writer: GraphWriter, nref: int, given: Translations, tally: Tally) -> None:
    """A label that another term goes by is left out alone."""
    for tag, names in given.items():
        ontology = writer.ontology
        taken = {
            word: rival for word in names.words if (rival := languages.rival(ontology, nref, word))
        }
        for word, rival in taken.items():
            clash = f"{word}@{tag} of {ontology.name(nref)} by {ontology.name(rival)}"
            tally.add("left out labels that are taken", clash)
        free = Names(
            None if names.name in taken else names.name,
            tuple(alias for alias in names.aliases if alias not in taken),
        )
        old = ontology.translations.get(nref, {}).get(tag)
        if free.words and (new := _merged(old, free, tag, tally)) != old:
            languages.set_names(writer.editor(), nref, tag, new)


def statements(translations: Translations, subject: str, values: Container[str]) -> list[str]:
    """A name is an `rdfs:label`, unless an import would make a new `rdfs_label` of that."""
    is_label = subject.startswith(MADE_UP) or ANNOTATIONS[LABEL] in values
    predicate, said = reference(LABEL if is_label else PREF_LABEL), []
    for tag, names in translations.items():
        if names.name is not None:
            said.append(f"{predicate} {term(names.name)}@{tag}")
        said += (f"{reference(ALT_LABEL)} {term(alias)}@{tag}" for alias in names.aliases)
    return said


def _merged(old: Names | None, new: Names, tag: str, tally: Tally) -> Names:
    """A name that is replaced stays as an alias, since queries may use it."""
    if old is None:
        return new
    if old.name and new.name and old.name != new.name:
        tally.add("replaced names, which stay as aliases", tag)
    return checked_names(new.name or old.name, old.words + new.aliases)
