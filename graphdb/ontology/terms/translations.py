"""The `names` of a `declare` term: a map from a language's tag to a name, or to a list."""

from __future__ import annotations

from graphdb.ontology.terms.nodes import read_name
from graphdb.ontology.terms.spelling import quoted
from graphdb.ontology.terms.term import LineError, Term
from graphdb.values.languages import Names, Translations, canonical_tag, checked_names


def read_tag(term: Term) -> str:
    if term.type in ("string", "atom") and (tag := canonical_tag(term.value)):
        return tag
    raise term.mismatch('a language tag, such as de or "pt-BR"')


def read_translations(term: Term) -> Translations:
    """A list has the name, or `undefined`, and then the aliases."""
    if term.type != "map":
        raise term.mismatch('a map, such as #{de => "Fahrzeug"}')
    found: dict[str, Names] = {}
    for key, value in term.value:
        if (tag := read_tag(key)) in found:
            raise LineError(key.line, f"the language {tag} is repeated")
        first, *rest = value.value if value.type == "list" and value.value else [value]
        name = None if rest and first.is_atom("undefined") else read_name(first)
        found[tag] = checked_names(name, list(map(read_name, rest)))
    return dict(sorted(found.items()))


def spell_translations(translations: Translations) -> str:
    def spell(names: Names) -> str:
        name = "undefined" if names.name is None else quoted(names.name)
        return f"[{', '.join([name, *map(quoted, names.aliases)])}]" if names.aliases else name

    entries = (f"{quoted(tag)} => {spell(names)}" for tag, names in translations.items())
    return f"#{{{', '.join(entries)}}}"
