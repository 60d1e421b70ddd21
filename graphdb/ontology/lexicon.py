"""What the environment's nodes are called: now, formerly, and in each language."""

from __future__ import annotations

from typing import Literal, get_args

from graphdb.ontology import scaffold
from graphdb.storage.records import Record
from graphdb.values.languages import Translations, words_of

Namespace = Literal["class", "property", "relationship", "project", "rule", "template", "engine"]
NAMESPACES: tuple[Namespace, ...] = get_args(Namespace)
# Queries name these, so `names` has their translations too.
_QUERIED = ("class", "property", "relationship", "template")

_BY_ROLE: dict[str | None, Namespace] = {
    "property": "property",
    "label": "relationship",
    "group": "relationship",
    "rule": "rule",
    "template": "template",
}
_NOUNS = {
    "label": "relationship",
    "group": "relationship group",
    "rule": "rule",
    "template": "template",
}


class Lexicon:
    """The part of an `Ontology` that leads from nodes to words and back."""

    def __init__(self, records: dict[int, Record], names: dict[Namespace, dict[str, int]]) -> None:
        self.records = records  # By nref, tombstones included.
        self.names = names  # Aliases included.
        self.translations: dict[int, Translations] = {}  # By nref.
        # The nodes of the words that are only translations, and neither default nor former names.
        self.translated: dict[tuple[Namespace, str], int] = {}
        # Unlike a memo it outlasts other changes, or an import of labels would be quadratic.
        self.known_languages: dict[str, int] | None = None

    def name(self, nref: int) -> str:
        """The name that a node goes by. Attribute 20 is `name` to users, as a property."""
        return "name" if nref == scaffold.NAME else self.stored_name(nref)

    def stored_name(self, nref: int) -> str:
        record = self.records[nref]
        name: str = record.values[scaffold.NAME_ATTRIBUTES[record.kind]]
        return name

    def noun(self, nref: int) -> str:
        record = self.records[nref]
        if "tag" in record.traits:
            return "language"
        return _NOUNS.get(
            record.traits.get("role", ""), "project" if "token" in record.traits else record.kind
        )

    def describe(self, nref: int) -> str:
        return f"{self.noun(nref)} {self.name(nref)!r}"

    def namespace(self, nref: int) -> Namespace | None:
        record = self.records[nref]
        if record.kind == "class":
            return "class"
        return "project" if "token" in record.traits else _BY_ROLE.get(record.traits.get("role"))

    # Languages

    def languages(self) -> dict[str, int]:
        """Their nodes by tag. If a bootstrap file gave two one tag, the first counts."""
        if self.known_languages is None:
            tags = ((nref, each.traits.get("tag")) for nref, each in self.records.items())
            tagged = sorted(((nref, str(tag)) for nref, tag in tags if tag), reverse=True)
            self.known_languages = {tag: nref for nref, tag in tagged}
        return self.known_languages

    def holder(self, namespace: Namespace, word: str) -> int | None:
        """The node that goes by a word, in any language."""
        return self.names[namespace].get(word) or self.translated.get((namespace, word))

    def is_former_name(self, nref: int, word: str) -> bool:
        """Given a word that the node goes by."""
        namespace = self.namespace(nref)
        return word != self.name(nref) and (namespace, word) not in self.translated

    def why_taken(self, holder: int, word: str) -> str:
        tags = [t for t, names in self.translations.get(holder, {}).items() if word in names.words]
        where = f", in {tags[0]}" if tags and word != self.name(holder) else ""
        return f"the name {word!r} is taken by {self.describe(holder)}{where}"

    def set_translations(self, nref: int, new: Translations) -> None:
        old = self.translations.pop(nref, {})
        if new:
            self.translations[nref] = new
        if namespace := self.namespace(nref):
            terms = self.names[namespace] if namespace in _QUERIED else {}
            for word in words_of(old):
                if self.translated.get((namespace, word)) == nref:
                    del self.translated[namespace, word]
                    terms.pop(word, None)
            for word in words_of(new):
                if self.holder(namespace, word) is None:
                    terms[word] = self.translated[namespace, word] = nref
