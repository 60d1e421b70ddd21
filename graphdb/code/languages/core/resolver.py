"""Works out what terms stand for. A language subclasses this for its rules of import.

A resolver serves one file, and shares no answer with another. So its answers can't depend on the
order in which files are linked, and `Program` sees all that they rest on.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

from graphdb.code.analysis import Tree
from graphdb.code.languages.core.members import Members
from graphdb.code.languages.core.model import CONTAINERS, SCRIPT, UNKNOWN, Term, Unit
from graphdb.code.languages.core.program import Program
from graphdb.code.languages.core.values import (
    Call,
    Instance,
    Outside,
    Record,
    Ref,
    Space,
    Symbols,
    Type,
    Value,
    Want,
)

_DEEPEST = 48  # Terms within terms. Each takes several of Python's frames.
_SEQUENCES = frozenset(
    {"Array", "ReadonlyArray", "List", "MutableList", "ArrayList", "LinkedList", "Set", "HashSet"}
    | {"MutableSet", "Collection", "Iterable", "Sequence", "Queue", "Deque"}
)


def distinctive(name: str) -> bool:
    """Whether a name is unlikely to be a library's too: it has three words, or two long ones."""
    humps = sum(a.islower() and (b.isupper() or b == "_") for a, b in zip(name, name[1:]))  # noqa: B905, RUF007
    return humps >= 2 or (humps == 1 and len(name) >= 14)


class Resolver(Members):
    BUILTINS: ClassVar[frozenset[str]] = frozenset()
    IMPORT_LINK: ClassVar[str] = "IMPORTS"

    def __init__(self, program: Program, path: str, settings: Any) -> None:
        super().__init__(program, path)
        self.settings = settings
        self._answers: dict[tuple[str, int, Want], Value] = {}
        self._depth = 0

    # A language's rules.

    @classmethod
    def configure(cls, tree: Tree) -> Any:
        """The `settings`. If they change, every file is linked again."""
        return None

    @classmethod
    def topics(cls, path: str, unit: Unit) -> Iterator[str]:
        yield f"package {unit.package}"
        for one in unit.declarations:
            if not one.member:
                continue
            parent = unit.declarations[one.parent]
            if one.kind == "extension":
                yield f"extends {one.receiver_name}"
            elif one.receiver_name or parent.kind == "extension":
                yield f"extends {one.receiver_name or parent.receiver_name} {one.name}"
            elif one.parent == SCRIPT and not one.private:
                yield f"name {unit.package} {one.name}"
            if one.kind == "function" and distinctive(one.name):
                yield f"function {one.name}"

    def module(self, path: str, name: str, want: Want) -> Value:
        """What an import leads to."""
        return Space(name) if self.files(Space(name)) else Outside(name)

    def files(self, space: Space) -> list[str]:
        return self.program.providers(f"package {space.name}")

    def in_space(self, path: str, space: Space, name: str, want: Want) -> Value:
        return self.select(self.in_package(path, space.name, name), want)

    def as_value(self, space: Space) -> Value:
        """What a module is when it is called or extended."""
        return space

    def in_file(self, path: str, name: str, want: Want) -> Value:
        """A name that no function or class around it declares."""
        unit = self.program.unit(path)
        for term in unit.imports.get(name, ()):
            if found := self.resolve(path, term, want):
                return found
        if found := self.in_space(path, Space(unit.package), name, want):
            return found
        for term in unit.wildcards:
            whole = self.resolve(path, term, "type")
            found = self.member(path, whole, name, want)
            if isinstance(found, Symbols):
                return found
        return None

    def undeclared(self, path: str, name: str, want: Want) -> Value:
        return Outside(name, "builtin" if name in self.BUILTINS else "unknown")

    def implied(self, ref: Ref) -> Iterator[tuple[str, Ref, Ref]]:
        """Links of a declaration that the code doesn't spell out."""
        return iter(())

    # The same for all.

    def in_package(self, path: str, package: str, name: str) -> list[Ref]:
        homes = self.program.providers(f"name {package} {name}")
        if package == self.program.unit(path).package:
            homes = [path, *(home for home in homes if home != path)]
        return [
            ref
            for home in homes
            for ref in self.own(Ref(home, SCRIPT), name)
            if not self.at(ref).receiver_name and (home == path or not self.at(ref).private)
        ]

    def resolve(self, path: str, term: int, want: Want = "value") -> Value:
        if term == UNKNOWN or self._depth > _DEEPEST:
            return None
        key = (path, term, want)
        if key not in self._answers:
            self._answers[key] = None  # What is defined by itself is unknown.
            self._depth += 1
            node = self.program.unit(path).terms[term]
            self._answers[key] = self._resolve(path, term, node, want)
            self._depth -= 1
        return self._answers[key]

    def _resolve(self, path: str, number: int, term: Term, want: Want) -> Value:
        match term.op:
            case "name":
                return self._name(path, term, want)
            case "member":
                whole = self.resolve(path, term.of, "type" if want == "type" else "value")
                if whole is None or (isinstance(whole, Outside) and whole.origin == "unknown"):
                    whole = self.qualifier(path, term.of) or whole
                return self.reach(path, term, self.held(whole), want)
            case "call":
                return self._result(
                    self.resolve(path, term.of, Call(Ref(path, number))), path, term
                )
            case "new":
                return self._constructor(path, term, want)
            case "function":
                return self.resolve(path, term.of, "function")
            case "instance":
                return self._instance(path, term)
            case "declared":
                return Symbols((Ref(path, term.number),))
            case "same":
                return self.resolve(path, term.of, want)
            case "local":
                return self.held(self.resolve(path, term.of, "type" if want == "type" else "value"))
            case "tested":  # A call is no longer sure to be one of a library's methods.
                held = self.value(path, term.of)
                return None if isinstance(held, Instance) and type(held.type) is Outside else held
            case "record":
                return Record(Ref(path, number))
            case "module":
                return self.module(path, term.name, want)
            case "builtin":
                return Outside(term.name, "builtin")
        return self._within(term, self.value(path, term.of))

    def qualifier(self, path: str, term: int) -> Value:
        """The package that a dotted name spells, in a language that needs no import for it."""
        return None

    def reach(self, path: str, term: Term, whole: Value, want: Want) -> Value:
        """What a member term leads to, given what is before the dot."""
        return self.member(path, whole, term.name, want)

    def _name(self, path: str, term: Term, want: Want) -> Value:
        terms = self.program.unit(path).terms
        frame, certain = term.of, True
        found: Value = None
        while frame and found is None:
            receiver = self.value(path, terms[frame].of)
            if isinstance(receiver, Instance):
                found = self.implicit(path, term, receiver, want)
            if found is None and terms[frame].number and not self.is_known(receiver):
                certain = False
            frame = terms[frame].args[0]
        found = found or self.in_file(path, term.name, want)
        if isinstance(found, Symbols) and not certain and isinstance(want, Call):
            member = self.at(found.refs[0]).parent != SCRIPT
            return Symbols(found.refs, not member or distinctive(term.name))
        return found or self.undeclared(path, term.name, want)

    def implicit(self, path: str, term: Term, receiver: Instance, want: Want) -> Value:
        """A name as a member of a receiver that is not written."""
        return self.in_type(path, receiver, term.name, want)

    def _instance(self, path: str, term: Term) -> Value:
        type_ = self.resolve(path, term.of, "type")
        arguments = tuple(self.value(path, one) for one in term.args)
        if isinstance(type_, Instance | Record):
            return type_
        if isinstance(type_, Symbols) and self.at(type_.refs[0]).kind == "alias":
            alias = type_.refs[0]
            return self.value(alias.path, self.at(alias).value)
        found = self.as_type(type_)
        return None if found is None else Instance(found, arguments)

    def _within(self, term: Term, whole: Value) -> Value:
        if term.op == "result" and isinstance(whole, Record):
            results = self.term_at(whole.term).args[term.number :]
            return self.value(whole.term.path, results[0]) if results else None
        if not isinstance(whole, Instance):
            return whole if term.op == "await" else None
        outside = whole.type.name.rpartition(".")[2] if isinstance(whole.type, Outside) else ""
        first = whole.arguments[0] if whole.arguments else None
        match term.op:
            case "super":
                return Instance(whole.type, inherited=True)
            case "element":
                return first if outside in _SEQUENCES else None
            case "await":
                return first if outside in ("Promise", "PromiseLike") else whole
            case "result":
                return None if term.number else whole
        return None

    def _constructor(self, path: str, term: Term, want: Want) -> Value:
        """`new A`, or `this` and `super` as callees."""
        named = self.program.unit(path).terms[term.of].op in ("name", "member", "same")
        made = self.held(
            self.resolve(path, term.of, "type" if named and self.OVERLOADS else "value")
        )
        if not isinstance(made, Instance):
            return made
        type_: Type | None = made.type
        if made.inherited:
            bases = self.bases(made.type)
            type_ = next((one for one in bases if not self.is_interface(one)), None)
            if type_ is None:
                return Outside("Object", "builtin")
        return Symbols((type_,)) if isinstance(type_, Ref) else type_

    def _result(self, callee: Value, path: str, term: Term) -> Value:
        callee = self.held(callee)
        if isinstance(callee, Outside):
            made = self.program.unit(path).terms[term.of].op == "new"
            if made or (self.OVERLOADS and callee.name.rpartition(".")[2][:1].isupper()):
                return Instance(callee)
        if not isinstance(callee, Symbols) or not callee.certain:
            return None
        results: set[Value] = set()
        for ref in callee.refs:
            one = self.at(ref)
            if one.kind in CONTAINERS:
                type_ = self.as_type(Symbols((ref,)))
                results.add(type_ and Instance(type_))
            elif one.kind == "constructor":
                type_ = self.owner(ref)
                results.add(type_ and Instance(type_))
            elif self.program.unit(path).terms[term.of].op == "new":
                results.add(Instance(ref))  # A function that serves as a class.
            else:
                results.add(self.value(ref.path, one.value))
        return results.pop() if len(results) == 1 else None

    def member(self, path: str, whole: Value, name: str, want: Want) -> Value:
        match whole:
            case Space():
                return self.in_space(path, whole, name, want)
            case Outside(origin="unknown"):
                return self.in_type(path, Instance(whole), name, want)
            case Outside():
                added = self.in_type(path, Instance(whole), name, want)
                return added or Outside(f"{whole.name}.{name}", whole.origin)
            case Record():
                term = self.term_at(whole.term)
                for label, value in zip(term.labels[::-1], term.args[::-1], strict=True):
                    if label == name:
                        return self.resolve(whole.term.path, value, want)
                    if not label:  # A spread, which may hold anything.
                        spread = self.value(whole.term.path, value)
                        if spread is None or self._depth > _DEEPEST:
                            return None
                        self._depth += 1
                        found = self.member(path, spread, name, want)
                        self._depth -= 1
                        if found:
                            return found
            case Symbols(certain=True):
                type_ = self.as_type(whole) or whole.refs[0]
                return self.in_type(path, Instance(type_), name, want, static=True)
            case Instance():
                return self.in_type(path, whole, name, want) or self._foreign(whole, name, want)
        return None

    def _foreign(self, whole: Instance, name: str, want: Want) -> Value:
        """A member of a library's type. A field could be anything, but a method has a name."""
        type_ = whole.type
        if not isinstance(want, Call):
            return None
        if whole.inherited:
            outside = [one for one in self.ancestors(type_) if isinstance(one, Outside)]
            type_ = outside[0] if len(outside) == 1 else type_
        if isinstance(type_, Outside) and type_.origin != "unknown":
            return Outside(f"{type_.name}.{name}", type_.origin)
        return None

    def held(self, found: Value) -> Value:
        """The value of a variable, and anything else as it is."""
        if isinstance(found, Space):
            return self.as_value(found)
        if not isinstance(found, Symbols) or self.at(found.refs[0]).kind != "variable":
            return found
        if not found.certain or self._depth > _DEEPEST:
            return None
        self._depth += 1
        values = {self.value(ref.path, self.at(ref).value) for ref in found.refs}
        self._depth -= 1
        values.discard(Instance(Outside("null", "builtin")))
        return values.pop() if len(values) == 1 else None
