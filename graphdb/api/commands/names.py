"""The names in one statement. An alias among them warns through its result."""

from __future__ import annotations

from graphdb.errors import NotFoundError, ValidationError, did_you_mean
from graphdb.ontology import lookup
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology
from graphdb.query.syntax.commands import Subject

NAMESPACES: dict[Subject, Namespace] = {
    "class": "class",
    "attribute": "property",
    "relationship": "relationship",
    "project": "project",
    "rule": "rule",
    "template": "template",
}


class Names:
    def __init__(self, ontology: Ontology, warnings: list[str]) -> None:
        self._ontology = ontology
        self._warnings = warnings

    def find(self, subject: Subject, name: str) -> int | None:
        nref = self._ontology.holder(NAMESPACES[subject], name)
        notice = None if nref is None else lookup.alias_notice(self._ontology, nref, name)
        if notice and notice not in self._warnings:
            self._warnings.append(notice)
        return nref

    def get(self, subject: Subject, name: str) -> int:
        nref = self.find(subject, name)
        if nref is None:
            raise NotFoundError(lookup.unknown_notice(self._ontology, NAMESPACES[subject], name))
        return nref

    def group(self, name: str) -> int:
        nref = self.find("relationship", name)
        if nref is None:
            known = self._ontology.names["relationship"].items()
            groups = [each for each, n in known if self._ontology.trait(n, "role") == "group"]
            hint = did_you_mean(name, groups)
            raise NotFoundError(f"there is no relationship group {name!r}{hint}")
        return nref

    def current(self, subject: Subject, name: str) -> str:
        """The name that it goes by now, or the given one if there is no such thing yet.

        It is for a declaration, which a translation can't stand in.
        """
        if holder := self._ontology.translated.get((NAMESPACES[subject], name)):
            raise ValidationError(self._ontology.why_taken(holder, name))
        nref = self.find(subject, name)
        return name if nref is None else self._ontology.name(nref)
