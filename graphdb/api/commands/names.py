"""The names in one statement. An alias among them warns through its result."""

from __future__ import annotations

from graphdb.errors import NotFoundError
from graphdb.ontology import lookup
from graphdb.ontology.model import Namespace, Ontology
from graphdb.query.syntax.commands import Subject

NAMESPACES: dict[Subject, Namespace] = {
    "class": "class",
    "attribute": "property",
    "relationship": "relationship",
    "project": "project",
}


class Names:
    def __init__(self, ontology: Ontology, warnings: list[str]) -> None:
        self._ontology = ontology
        self._warnings = warnings

    def find(self, subject: Subject, name: str) -> int | None:
        nref = self._ontology.names[NAMESPACES[subject]].get(name)
        notice = None if nref is None else lookup.alias_notice(self._ontology, nref, name)
        if notice and notice not in self._warnings:
            self._warnings.append(notice)
        return nref

    def get(self, subject: Subject, name: str) -> int:
        nref = self.find(subject, name)
        if nref is None:
            raise NotFoundError(lookup.unknown_notice(self._ontology, NAMESPACES[subject], name))
        return nref

    def current(self, subject: Subject, name: str) -> str:
        """The name that it goes by now, or the given one if there is no such thing yet."""
        nref = self.find(subject, name)
        return name if nref is None else self._ontology.name(nref)
