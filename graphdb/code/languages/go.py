"""Go: packages across files and modules, embedding, and interfaces that are satisfied."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

from graphdb.code.analysis import Linking, Outline, Tree
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import as_utf8, link_with, parse_with
from graphdb.code.languages.core.model import SCRIPT, Term, Unit
from graphdb.code.languages.core.resolver import Resolver
from graphdb.code.languages.core.values import (
    Instance,
    Outside,
    Ref,
    Space,
    Symbols,
    Type,
    Value,
    Want,
)
from graphdb.code.languages.core.walker import words
from graphdb.code.languages.go_syntax import PACKAGE, GoWalker

_MODULE = re.compile(r'^\s*module\s+(?:\(\s*)?"?([^\s"]+)', re.MULTILINE)
_DECORATION = re.compile(r"^go[-.]|[-.]go$|\.v\d+$")
_SYNONYMS = {"byte": "uint8", "rune": "int32"}


class GoResolver(Resolver):
    VARIANTS = True
    BUILTINS = words("""
        append cap clear close complex copy delete imag len make max min new panic print println
        real recover any bool byte comparable complex64 complex128 error float32 float64 int int8
        int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr""")

    @classmethod
    def topics(cls, path: str, unit: Unit) -> Iterator[str]:
        yield from super().topics(path, unit)
        for one in unit.declarations:
            if unit.declarations[one.parent].kind == "interface":
                yield f"requires {one.name}"
            elif one.receiver_name:
                yield f"methods {unit.package} {one.receiver_name}"

    def files(self, space: Space) -> list[str]:
        return [one for one in super().files(space) if not one.endswith("_test.go")]

    def in_file(self, path: str, name: str, want: Want) -> Value:
        unit = self.program.unit(path)
        imported = [self.resolve(path, term) for term in unit.imports.get("", ())]
        for package in imported:
            if isinstance(package, Outside) and _usual_name(package.name) == name:
                return super().in_file(path, name, want) or package
        if found := super().in_file(path, name, want):
            return found
        for package in imported:
            homes = self.files(package) if isinstance(package, Space) else []
            if any(PACKAGE + name in self.program.unit(home).exports for home in homes[:3]):
                return package
        return None

    def ancestors(self, type_: Type) -> list[Type]:
        """What is embedded less deeply comes first."""
        order = [type_]
        for one in order:  # It grows meanwhile.
            order += [base for base in self.bases(one) if base not in order]
        return order

    def _within(self, term: Term, whole: Value) -> Value:
        if term.op == "element" and isinstance(whole, Instance) and isinstance(whole.type, Ref):
            whole = self.value(whole.type.path, self.at(whole.type).value)  # `type Ts []T`
        return super()._within(term, whole)

    def implied(self, ref: Ref) -> Iterator[tuple[str, Ref, Ref]]:
        """A type inherits each interface whose methods it, or a pointer to it, has exactly."""
        one = self.at(ref)
        if one.kind == "class":
            for interface in self._satisfied(ref, self._method_names(ref)):
                yield "INHERITS", ref, interface
        elif one.kind == "function" and isinstance(owner := self.owner(ref), Ref):
            if self.at(owner).kind != "class":
                return
            for interface in self._satisfied(owner, [one.name]):
                yield "OVERRIDES", ref, self.own(interface, one.name)[0]

    def _method_names(self, type_: Ref) -> list[str]:
        names = set()
        for one in self.ancestors(type_):
            if isinstance(one, Ref):
                name, package = self.at(one).name, self.program.unit(one.path).package
                refs = self.own(one, "")
                for home in self.program.providers(f"methods {package} {name}"):
                    top = self.own(Ref(home, SCRIPT), "")
                    refs += [ref for ref in top if self.at(ref).receiver_name == name]
                names |= {self.at(ref).name for ref in refs if self.at(ref).kind == "function"}
        return sorted(names)

    def _satisfied(self, type_: Ref, names: list[str]) -> Iterator[Ref]:
        """Of the interfaces that themselves declare one of the names."""
        candidates = {
            interface
            for name in names
            for home in self.program.providers(f"requires {name}")
            for interface in self.own(Ref(home, SCRIPT), "")
            if self.is_interface(interface) and self.own(interface, name)
        }
        for interface in sorted(candidates):
            if all(self._has_all(type_, one) for one in self.ancestors(interface)):
                yield interface

    def _has_all(self, type_: Ref, interface: Type) -> bool:
        if not isinstance(interface, Ref) or not self.is_interface(interface):
            return False  # Its methods are not known.
        for wanted in self.own(interface, ""):
            name = self.at(wanted).name
            found = self.in_type(self.path, Instance(type_), name, "function")
            if found is None or (shape := self._shape(wanted)) is None:
                return False
            homes = {self.program.unit(one.path).package for one in (wanted, found.refs[0])}
            if shape != self._shape(found.refs[0]) or (len(homes) > 1 and not name[0].isupper()):
                return False
        return True

    def _shape(self, method: Ref) -> list[object] | None:
        record = self.term_at(Ref(method.path, self.at(method).shape))
        shape: list[object] = []
        for label, term in zip(record.labels, record.args, strict=True):
            found = self.resolve(method.path, term, "type")
            type_ = self.as_type(found) if isinstance(found, Symbols | Outside) else None
            if isinstance(type_, Outside) and type_.origin != "unknown":
                shape.append(_SYNONYMS.get(type_.name, type_.name))
            elif term and not isinstance(type_, Ref):
                return None
            else:
                shape.append(type_ or label)
        return shape or None


def _usual_name(path: str) -> str:
    """Of a package that is not there to be read."""
    return _DECORATION.sub("", posixpath.basename(re.sub(r"/v\d+$", "", path)))


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    """The import path of each file's directory."""
    known: dict[str, str] = {}

    def import_path(directory: str) -> str:
        if directory not in known:
            manifest = posixpath.join(directory, "go.mod")
            data = tree.read(manifest) if manifest in tree.paths else None
            parent, name = posixpath.split(directory)
            if match := _MODULE.search(as_utf8(data or b"").decode()):
                known[directory] = match[1]
            elif posixpath.basename(parent) == "vendor":
                known[directory] = name
            else:
                known[directory] = f"{import_path(parent)}/{name}" if directory else tree.name
        return known[directory]

    return {path: import_path(posixpath.dirname(path)) for path in paths}


def parse(path: str, context: str, data: bytes) -> Outline:
    return parse_with(GoWalker, path, context, data)


def link(job: Linking) -> Mapping[str, Facts]:
    return link_with(GoResolver, job)
