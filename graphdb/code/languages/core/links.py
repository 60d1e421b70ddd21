"""Turns one file's sites and declarations into links."""

from __future__ import annotations

from graphdb.code.facts import (
    Confidence,
    Facts,
    Key,
    Link,
    Unresolved,
    external_key,
    file_key,
    symbol_key,
)
from graphdb.code.languages.core.model import CONTAINERS, SCRIPT, Site
from graphdb.code.languages.core.resolver import Resolver, distinctive
from graphdb.code.languages.core.values import Call, Outside, Ref, Space, Symbols, Value, Want

_CERTAIN: Confidence = "compiler"
_MOST_GUESSES = 3


class FileLinker:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._path = resolver.path
        self._unit = resolver.program.unit(self._path)
        self._lines: dict[tuple[str, Key, Key, Confidence], set[int]] = {}
        self._unresolved: list[Unresolved] = []
        self._used: set[str] = set()  # The files that links lead into.

    def facts(self) -> Facts:
        for number, line in enumerate(self._unit.lines):
            if number != SCRIPT:
                self._declaration(Ref(self._path, number), line)
        for site in self._unit.sites:
            if site.role == "call":
                self._call(site)
            elif site.role != "import":
                term = self._unit.terms[site.term]
                named = term.of if term.op == "instance" else site.term  # Without its arguments.
                want: Want = "type" if site.role == "type" else "value"
                self._refer(site, self._resolver.resolve(self._path, named, want))
        for site in self._unit.sites:
            if site.role == "import":
                self._import(site)
        links = [
            Link(type_, start, end, sorted(lines), confidence=confidence)
            for (type_, start, end, confidence), lines in self._lines.items()
        ]
        return Facts(links=links, unresolved=self._unresolved)

    def _key(self, end: Ref | Outside) -> Key:
        if isinstance(end, Outside):
            return external_key(end.name)
        return symbol_key(end.path, self._resolver.at(end).id)

    def _link(
        self, type_: str, start: Ref, end: Ref | Outside, line: int, *, certain: bool = True
    ) -> None:
        if isinstance(end, Ref):
            self._used.add(end.path)
        elif end.origin != "imported":
            return
        ends = self._key(start), self._key(end)
        if type_ == "CALLS" or ends[0] != ends[1]:
            confidence: Confidence = "compiler" if certain else "regex"
            self._lines.setdefault((type_, *ends, confidence), set()).add(line)

    def _declaration(self, ref: Ref, line: int) -> None:
        resolver = self._resolver
        one = resolver.at(ref)
        owner = resolver.owner(ref)
        heir = ref
        if one.kind == "extension" and owner is not None:
            self._link("REFERENCES", ref, owner, line)
            heir = owner if isinstance(owner, Ref) else ref
        for base in resolver.written_bases(ref):
            self._link("INHERITS", heir, base, line)
        for type_, start, end in resolver.implied(ref):
            self._link(type_, start, end, line)
        if one.kind not in ("function", "constructor") or owner is None:
            return
        apart = one.receiver_name or self._unit.declarations[one.parent].kind == "extension"
        if apart and isinstance(owner, Ref) and resolver.at(owner).kind in CONTAINERS:
            self._link("HAS_METHOD", owner, ref, line)
        if one.kind == "function" and (resolver.INHERITS_CONSTRUCTORS or not one.static):
            for base in resolver.bases(owner):
                if (overridden := self._overridden(ref, base)) is not None:
                    self._link("OVERRIDES", ref, overridden, line)

    def _overridden(self, ref: Ref, base: Ref | Outside) -> Ref | None:
        resolver = self._resolver
        one = resolver.at(ref)
        for type_ in resolver.ancestors(base):
            for other in resolver.declared_in(self._path, type_, one.name):
                theirs = resolver.at(other)
                open_ = not theirs.private and theirs.static == one.static
                if open_ and resolver.overrides(ref, other):
                    return other
        return None

    def _refer(self, site: Site, found: Value) -> None:
        owner = Ref(self._path, site.owner)
        if isinstance(found, Outside):
            self._link("REFERENCES", owner, found, site.line)
        elif isinstance(found, Symbols) and self._is_certain(found):
            for ref in found.refs:
                self._link("REFERENCES", owner, ref, site.line)

    def _is_certain(self, found: Symbols) -> bool:
        one = len({self._key(ref) for ref in found.refs}) == 1
        return found.certain and (one or self._resolver.VARIANTS)

    def _call(self, site: Site) -> None:
        resolver = self._resolver
        term = self._unit.terms[site.term]
        if term.op != "call":
            return
        owner = Ref(self._path, site.owner)
        call = Call(Ref(self._path, site.term))
        named = resolver.resolve(self._path, term.of, call)
        found = resolver.held(named)
        if isinstance(named, Symbols) and found is not named:
            self._refer(site, named)
        if isinstance(found, Outside) and found.origin != "unknown":
            self._link("CALLS", owner, found, site.line)
        elif not isinstance(found, Symbols):
            name = self._callee(site)
            self._unresolved.append(Unresolved(self._key(owner), name, site.line))
            receiver = self._unit.terms[term.of]
            if receiver.op == "member" and resolver.value(self._path, receiver.of) is None:
                self._guess(owner, name, site.line)
        elif resolver.at(found.refs[0]).kind in CONTAINERS and not resolver.CONSTRUCTOR:
            self._refer(site, found)
        elif self._calls(site, found) and resolver.at(found.refs[0]).kind in CONTAINERS:
            type_ = resolver.as_type(found)
            if isinstance(type_, Ref) and (made := resolver.constructors(type_, call)):
                self._calls(site, made)

    def _calls(self, site: Site, found: Symbols) -> bool:
        owner = Ref(self._path, site.owner)
        certain = self._is_certain(found)
        callee = self._unit.terms[self._unit.terms[site.term].of]
        if not certain:
            self._unresolved.append(Unresolved(self._key(owner), self._callee(site), site.line))
        # One constructor that calls another makes no new instance of the class.
        delegates = callee.op == "new" and callee.number
        for ref in found.refs if certain or len(found.refs) <= _MOST_GUESSES else ():
            if not (delegates and self._resolver.at(ref).kind in CONTAINERS):
                self._link("CALLS", owner, ref, site.line, certain=certain)
        return certain

    def _callee(self, site: Site) -> str:
        term = self._unit.terms[site.term]
        name = term.name
        for _ in range(4):
            term = self._unit.terms[term.of]
            name = name or term.name
            if term.op not in ("same", "new"):
                break
        return name or "<expression>"

    def _guess(self, owner: Ref, name: str, line: int) -> None:
        """By name alone: the repository's only function of a name that no library is apt to use."""
        program = self._resolver.program
        homes = program.providers(f"function {name}") if distinctive(name) else []
        if len(homes) == 1:
            found = {
                one.id: Ref(homes[0], number)
                for number, one in enumerate(program.unit(homes[0]).declarations)
                if one.name == name and one.kind == "function" and one.member
            }
            if len(found) == 1 and self._resolver.owner(ref := found.popitem()[1]) is not None:
                self._link("CALLS", owner, ref, line, certain=False)

    def _import(self, site: Site) -> None:
        resolver = self._resolver
        found = resolver.resolve(self._path, site.term)
        ends: list[Key] = []
        if isinstance(found, Outside) and found.origin == "imported":
            ends = [external_key(found.name)]
        elif isinstance(found, Space):
            files = resolver.files(found)
            ends = [file_key(one) for one in [f for f in files if f in self._used] or files]
        elif isinstance(found, Symbols) and found.certain:
            ends = [file_key(ref.path) for ref in found.refs]
            self._refer(site, found)
        start = file_key(self._path)
        for end in ends:
            if end != start:
                key = (resolver.IMPORT_LINK, start, end, _CERTAIN)
                self._lines.setdefault(key, set()).add(site.line)
