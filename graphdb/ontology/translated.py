"""The ontology as a reader of one language sees it."""

from __future__ import annotations

from graphdb.ontology.model import Ontology
from graphdb.values.languages import name_in


class TranslatedOntology(Ontology):
    """For showing only. It shares the nodes of the original, and gives them other names."""

    def __init__(self, original: Ontology, language: str) -> None:
        super().__init__(original.home, original.records, original.names)
        self.links, self.translations = original.links, original.translations
        self.translated = original.translated
        self.language = language
        self._original = original

    def name(self, nref: int) -> str:
        return name_in(self.translations.get(nref, {}), self.language) or super().name(nref)

    def is_former_name(self, nref: int, word: str) -> bool:
        return self._original.is_former_name(nref, word)
