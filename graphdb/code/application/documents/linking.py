"""The documents' entities, and their links to the code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import msgpack

from graphdb.code.application.documents import implementing, ranking
from graphdb.code.application.documents.citing import Citation, Code
from graphdb.code.application.documents.implementing import Mapper, Match
from graphdb.code.application.documents.names import Names
from graphdb.code.application.documents.notes import Document, Domain, Mention, Requirement
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, Facts, Key, Link, Omission, file_key, shared_key
from graphdb.code.retrieval import words


class _Placed(NamedTuple):
    path: str
    requirement: Requirement
    entity: Entity


def link(application: Application) -> dict[str, Facts]:
    linker = _Linker(application)
    placed: list[_Placed] = []
    for path, notes in application.notes("documents.reading").items():
        document = msgpack.decode(notes, type=Document)
        placed += _placed(path, document.requirements, file_key(path))
        if document.domain:
            linker.domain(path, document.domain)
    linker.requirements(placed)
    linker.report_unresolved()
    return linker.facts


def _placed(path: str, requirements: list[Requirement], whole: Key) -> Iterator[_Placed]:
    for each in requirements:
        values = {
            "line": each.line,
            "requirement_id": each.id,
            "description": "\n".join(each.paragraphs),
            "user_stories": each.stories,
            "acceptance_criteria": each.criteria,
        }
        values = {name: value for name, value in values.items() if value != ""}
        name = f"{path}#{each.anchor}"
        key = shared_key("Requirement", name)
        yield _Placed(path, each, Entity(key, "Requirement", each.name, name, whole, values))
        yield from _placed(path, each.parts, key)


class _Linker:
    def __init__(self, application: Application) -> None:
        self._graph = application.graph
        self._names, self._code = Names(application), Code(application)
        self._flags: dict[str, Key] = {}
        self._unresolved: list[tuple[str, Entity, Mention]] = []
        self.facts: dict[str, Facts] = defaultdict(Facts)

    def domain(self, path: str, domain: Domain) -> None:
        key = shared_key("ValidationPackage", path)
        values: dict[str, Any] = {"domain": domain.domain, "status": domain.status}
        package = Entity(key, "ValidationPackage", domain.name, path, file_key(path), values)
        self.facts[path].entities.append(package)
        files = set()
        for mention, entity in self._named(path, package, domain.mentions):
            self._link(path, "DOCUMENTS", key, entity.key, mention.line)
            if entity.cls == "Table":
                self._link(path, "COVERS_TABLE", key, entity.key, mention.line)
            elif entity.key.startswith(("file:", "symbol:")) or entity.cls == "Screen":
                files.add(file := file_key(self._graph.paths[entity.key]))
                self._link(path, "VP_REFERENCES", key, file, mention.line)
        values |= {"line": domain.line, "program_count": len(files)}

    def requirements(self, placed: list[_Placed]) -> None:
        by_id: dict[str, list[_Placed]] = defaultdict(list)
        for each in placed:
            self.facts[each.path].entities.append(each.entity)
            if each.requirement.id:
                by_id[each.requirement.id].append(each)
            for flag, line in each.requirement.flags.items():
                gate = self._flag(each.path, flag, line)
                self._link(each.path, "GATES", gate, each.entity.key, line)
        of_ids, of_flags = self._code.citations(by_id.keys(), self._flags.keys())
        cited: dict[Key, list[tuple[Key, Match]]] = defaultdict(list)
        for citation in of_ids:
            if meant := _cited(citation, by_id[citation.name]):
                match = Match(implementing.ID, "id", citation.line, citation.path)
                cited[meant.entity.key].append((citation.symbol.key, match))
        gated, mapper = self._flag_users(of_flags), Mapper(self._graph)
        for path, requirement, entity in placed:
            mentions = [each for each in requirement.mentions if each.text not in self._flags]
            named = self._named(path, entity, mentions)
            evidence = cited[entity.key] + [x for flag in requirement.flags for x in gated[flag]]
            for key, match in mapper.matches(requirement, named, evidence).items():
                values = {"score": round(match.score, 2), "via": match.via}
                self._link(match.path or path, "IMPLEMENTS", key, entity.key, match.line, **values)

    def _flag(self, path: str, name: str, line: int) -> Key:
        """It is a part of the first document that has it."""
        if name not in self._flags:
            self._flags[name] = key = shared_key("FeatureFlag", name)
            flag = Entity(key, "FeatureFlag", name, name, file_key(path), {"line": line})
            self.facts[path].entities.append(flag)
        return self._flags[name]

    def _flag_users(self, citations: list[Citation]) -> dict[str, list[tuple[Key, Match]]]:
        """Link the code that names each flag. Return the functions that test it."""
        graph = self._graph
        sites = [(each.name, each.symbol.key, each.path, each.line) for each in citations]
        for each in citations:
            values = each.symbol.values
            if each.symbol.cls == "Variable" and values["line"] == values.get("end_line"):
                for use in graph.incoming(each.symbol.key, "REFERENCES"):
                    if use.start in graph.paths and use.lines:
                        sites.append((each.name, use.start, graph.paths[use.start], use.lines[0]))
        flags_of: dict[Key, set[str]] = defaultdict(set)
        for flag, key, path, line in sites:
            flags_of[key].add(flag)
            reference = Link("REFERENCES", key, self._flags[flag], [line], "regex", "regex")
            self.facts[path].links.append(reference)
        users: dict[str, list[tuple[Key, Match]]] = defaultdict(list)
        for flag, key, path, line in sites:
            # One that names many flags is where they are kept.
            if graph.entities[key].cls in ("Function", "Method") and len(flags_of[key]) <= 2:
                users[flag].append((key, Match(implementing.FLAG, "flag", line, path)))
        return users

    def _named(
        self, path: str, owner: Entity, mentions: list[Mention]
    ) -> list[tuple[Mention, Entity]]:
        named = []
        for mention in dict.fromkeys(mentions):
            found = self._names.find(mention, path)
            named += [(mention, entity) for entity in found]
            if not found and self._names.is_checkable(mention):
                self._unresolved.append((path, owner, mention))
        return named

    def report_unresolved(self) -> None:
        """A requirement may name what is yet to be built, so only a domain's are problems."""
        names = {word for *_, each in self._unresolved for word in words.identifiers(each.text)}
        names.difference_update(self._flags, (each.name for each in self._graph.entities.values()))
        absent = self._code.absent(names)
        for path, owner, mention in self._unresolved:
            is_name = mention.form == "name" and not self._names.is_file(mention)
            if is_name and absent.isdisjoint(words.identifiers(mention.text)):
                continue
            listed = owner.values.setdefault("unresolved_mentions", [])
            if mention.text not in listed:
                listed.append(mention.text)
                if owner.cls == "ValidationPackage":
                    message = f"{mention.text!r} names nothing in the repository"
                    self.facts[path].problems.append(Omission(path, mention.line, message))

    def _link(self, path: str, type_: str, start: Key, end: Key, line: int, **values: Any) -> None:
        self.facts[path].links.append(Link(type_, start, end, [line], "derived", "derived", values))


def _cited(citation: Citation, namesakes: list[_Placed]) -> _Placed | None:
    """Documents may each have an FR-1. Then it is the one that has most words of the place."""
    if len(namesakes) == 1:
        return namesakes[0]
    here = set(ranking.terms(f"{citation.text} {citation.symbol.qualified_name}"))
    shared = [
        len(here.intersection(ranking.terms(f"{each.path} {each.requirement.name}")))
        for each in namesakes
    ]
    return namesakes[shared.index(max(shared))] if shared.count(max(shared)) == 1 else None
