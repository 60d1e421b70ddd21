"""Finds members: through bases, extensions and companions, and among overloads."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import ClassVar

from graphdb.code.languages.core.model import SCRIPT, TYPES, Declaration, Term
from graphdb.code.languages.core.program import Program
from graphdb.code.languages.core.values import (
    Call,
    Instance,
    Outside,
    Ref,
    Symbols,
    Type,
    Value,
    Want,
)

_MOST_ANCESTORS = 200


class Members:
    OVERLOADS: ClassVar[bool] = False  # Whether arguments choose between functions of one name.
    INHERITS_CONSTRUCTORS: ClassVar[bool] = False
    CONSTRUCTOR: ClassVar[str] = ""  # Empty where to call a type is to convert to it.
    STATICS_APART: ClassVar[bool] = False  # Whether an instance doesn't have its class's members.
    VARIANTS: ClassVar[bool] = False  # Whether namesakes in a package are for different builds.

    def __init__(self, program: Program, path: str) -> None:
        self.program = program
        self.path = path
        self._bases: dict[Type, list[Type]] = {}
        self._ancestors: dict[Type, list[Type]] = {}

    def resolve(self, path: str, term: int, want: Want = "value") -> Value:
        raise NotImplementedError

    def held(self, found: Value) -> Value:
        raise NotImplementedError

    def value(self, path: str, term: int) -> Value:
        return self.held(self.resolve(path, term))

    def at(self, ref: Ref) -> Declaration:
        return self.program.unit(ref.path).declarations[ref.number]

    def term_at(self, ref: Ref) -> Term:
        return self.program.unit(ref.path).terms[ref.number]

    def own(self, whole: Ref, name: str) -> list[Ref]:
        return [Ref(whole.path, one) for one in self.program.members(*whole, name)]

    def sees(self, path: str, ref: Ref) -> bool:
        """Whether a member that was added to a type from outside is visible in a file."""
        return ref.path == path or not self.at(ref).private

    # Types.

    def as_type(self, found: Value) -> Type | None:
        found = self.held(found)
        if isinstance(found, Instance):
            return found.type
        if isinstance(found, Symbols) and found.certain:
            ref = found.refs[0]
            if self.at(ref).kind != "alias":
                return ref
            found = self.value(ref.path, self.at(ref).value)
            return found.type if isinstance(found, Instance) else None
        return found if isinstance(found, Outside) else None

    def owner(self, ref: Ref) -> Type | None:
        """The type that a member belongs to, wherever it is written."""
        one = self.at(ref)
        if one.receiver_name:
            return self.as_type(self.resolve(ref.path, one.receiver, "type")) or self.as_type(
                self.resolve(ref.path, one.receiver)
            )
        if one.parent == SCRIPT or not one.member:
            return None
        parent = Ref(ref.path, one.parent)
        return self.owner(parent) if self.at(parent).kind == "extension" else parent

    def is_interface(self, type_: Type) -> bool:
        return isinstance(type_, Ref) and self.at(type_).kind == "interface"

    def is_known(self, value: Value) -> bool:
        """Whether all of its members are declared in the repository."""
        return isinstance(value, Instance) and all(
            isinstance(one, Ref) for one in self.ancestors(value.type)
        )

    def simple_name(self, type_: Type) -> str:
        return self.at(type_).name if isinstance(type_, Ref) else type_.name.rpartition(".")[2]

    def written_bases(self, ref: Ref) -> list[Type]:
        found = (
            self.as_type(self.resolve(ref.path, term, "type") or self.resolve(ref.path, term))
            for term in self.at(ref).bases
        )
        return [one or Outside("", "unknown") for one in found if one != ref]

    def bases(self, type_: Type) -> list[Type]:
        if type_ not in self._bases:
            self._bases[type_] = []
            found = self.written_bases(type_) if isinstance(type_, Ref) else []
            for extension in self.added(type_, ""):
                found += self.written_bases(extension)
            self._bases[type_] = found
            self._ancestors.clear()  # Those found meanwhile may lack these.
        return self._bases[type_]

    def ancestors(self, type_: Type) -> list[Type]:
        """The type, then its bases, each before its own, and classes before interfaces."""
        if type_ not in self._ancestors:
            order: list[Type] = []
            seen = {type_}
            stack = [(type_, list(self.bases(type_)))]
            while stack:
                current, left = stack[-1]
                if not left or len(seen) > _MOST_ANCESTORS:
                    order.append(current)
                    stack.pop()
                elif (base := left.pop()) not in seen:
                    seen.add(base)
                    stack.append((base, list(self.bases(base))))
            self._ancestors[type_] = [type_, *sorted(order[-2::-1], key=self.is_interface)]
        return self._ancestors[type_]

    # Members.

    def added(self, type_: Type, name: str) -> list[Ref]:
        """Members that are declared outside the type's body. For "", its extensions."""
        simple = self.simple_name(type_)
        found = []
        for path in self.program.providers(f"extends {simple} {name}".rstrip()):
            top = Ref(path, SCRIPT)
            outer = [one for one in self.own(top, "") if self.at(one).receiver_name == simple]
            for ref in outer:
                if self.at(ref).kind == "extension":
                    members = self.own(ref, name) if name else [ref]
                else:
                    members = [ref] if self.at(ref).name == name else []
                if members and self.owner(ref) == type_:
                    found += members
        return found

    def declared_in(self, path: str, type_: Type, name: str) -> list[Ref]:
        own = self.own(type_, name) if isinstance(type_, Ref) else []
        return own + [ref for ref in self.added(type_, name) if self.sees(path, ref)]

    def in_type(
        self, path: str, whole: Instance, name: str, want: Want, *, static: bool = False
    ) -> Symbols | None:
        if not name:
            return None
        ancestors = self.ancestors(whole.type)[whole.inherited :]
        found: list[Ref] = []
        for type_ in ancestors:
            refs = self.declared_in(path, type_, name)
            if self.STATICS_APART and isinstance(type_, Ref) and self.at(type_).kind != "namespace":
                refs = [ref for ref in refs if self.at(ref).static == static]
            elif static and any(self.at(ref).static for ref in refs):
                refs = [ref for ref in refs if self.at(ref).static]
            if not refs and isinstance(type_, Ref):
                for companion in self.companions(type_):
                    refs += self.own(companion, name)
            if self.OVERLOADS and isinstance(want, Call):
                found += [ref for ref in refs if not any(self.overrides(one, ref) for one in found)]
            elif chosen := self.select(refs, want):
                return chosen
        return self.select(found, want)

    def companions(self, type_: Ref) -> list[Ref]:
        return []

    def constructors(self, type_: Ref, call: Call) -> Symbols | None:
        for one in self.ancestors(type_) if self.INHERITS_CONSTRUCTORS else [type_]:
            if isinstance(one, Outside) and one.origin != "builtin":
                break
            refs = self.declared_in(self.path, one, self.CONSTRUCTOR)
            if found := self.select([r for r in refs if self.at(r).kind == "constructor"], call):
                return found
        return None

    def overrides(self, ref: Ref, other: Ref) -> bool:
        """Of two members with one name, in a type and its base."""
        ours, theirs = self.at(ref), self.at(other)
        if ours.kind != theirs.kind or not self.OVERLOADS:
            return ours.kind == theirs.kind
        return len(ours.parameters) == len(theirs.parameters) and all(
            a.type == b.type or not b.type
            for a, b in zip(ours.parameters, theirs.parameters, strict=True)
        )

    # Choosing.

    def select(self, refs: Sequence[Ref], want: Want) -> Symbols | None:
        """Of the declarations of a name, those that the place where it is used can mean."""
        if not refs:
            return None
        kinds: dict[str, list[Ref]] = {"type": [], "function": [], "variable": []}
        for ref in refs:
            kind = self.at(ref).kind
            group = "type" if kind in TYPES else "variable" if kind == "variable" else "function"
            kinds[group].append(ref)
        types, functions, variables = kinds.values()
        types = self._nearest(types)
        classes = [ref for ref in types if self.at(ref).kind not in ("interface", "alias")]
        if want == "type":
            chosen = classes or types
        elif want == "function":
            chosen = functions or variables or types
        elif isinstance(want, Call):
            if self.OVERLOADS:
                functions = self._best([ref for ref in functions if self.fits(ref, want)], want)
            chosen = functions or classes or self.callable(variables) or types
        else:
            chosen = variables or self.as_values(functions) or classes or types
        if not chosen:
            return None
        if chosen[0] in types:
            return Symbols(tuple(chosen), len({ref.path for ref in chosen}) == 1 or self.VARIANTS)
        return Symbols(tuple(self._nearest(chosen) if self._alike(chosen) else chosen))

    def callable(self, variables: list[Ref]) -> list[Ref]:
        return variables

    def as_values(self, functions: list[Ref]) -> list[Ref]:
        return functions

    def fits(self, ref: Ref, call: Call) -> bool:
        parameters = self.at(ref).parameters
        labels = self.term_at(call.term).labels
        names = {one.label for one in parameters}
        if any(label[:1].isalpha() and label not in names for label in labels):
            return False
        needed = sum(not (one.optional or one.variadic) for one in parameters)
        return needed <= len(labels) and (
            len(labels) <= len(parameters) or any(one.variadic for one in parameters)
        )

    def _best(self, refs: list[Ref], call: Call) -> list[Ref]:
        """Those overloads whose parameters are of the very types of the arguments, if any are."""
        if len(refs) < 2:
            return refs
        path = call.term.path
        given = []
        for argument in self.term_at(call.term).args:
            value = self.value(path, argument)
            given.append(self.simple_name(value.type) if isinstance(value, Instance) else None)
        exact = [ref for ref in refs if given == [one.type for one in self.at(ref).parameters]]
        return exact or refs

    def _alike(self, refs: list[Ref]) -> bool:
        first = self.at(refs[0])
        return all(
            (one.id, one.parameters) == (first.id, first.parameters) for one in map(self.at, refs)
        )

    def _nearest(self, refs: list[Ref]) -> list[Ref]:
        """A repository may hold several programs that declare the same name: take this one's."""
        if len(refs) < 2:
            return refs
        shared = [len(posixpath.commonpath([self.path, ref.path])) for ref in refs]
        best = max(shared)
        return [ref for ref, length in zip(refs, shared, strict=True) if length == best]
