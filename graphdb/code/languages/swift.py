"""Swift: one scope for each module, extensions, and overloads by argument labels."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from graphdb.code.analysis import Linking, Outline, Tree
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import link_with, parse_with
from graphdb.code.languages.core.model import TRAILING
from graphdb.code.languages.core.resolver import Resolver
from graphdb.code.languages.core.values import Call, Ref, Space, Value, Want
from graphdb.code.languages.core.walker import words
from graphdb.code.languages.swift_syntax import SwiftWalker


class SwiftResolver(Resolver):
    OVERLOADS = True
    INHERITS_CONSTRUCTORS = True
    CONSTRUCTOR = "init"
    BUILTINS = words("""
        Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64 Double Float Bool String
        Character Substring Array Dictionary Set Optional Result Range Error Task Any AnyObject
        ObjectIdentifier Mirror print debugPrint fatalError precondition preconditionFailure assert
        assertionFailure min max abs zip stride swap type withUnsafePointer""")

    def in_file(self, path: str, name: str, want: Want) -> Value:
        found = super().in_file(path, name, want)
        return found or (
            Space(name) if name in self._modules(path) and self.files(Space(name)) else None
        )

    def _modules(self, path: str) -> set[str]:
        unit = self.program.unit(path)
        return {unit.package, *(unit.terms[term].name for term in unit.wildcards)}

    def sees(self, path: str, ref: Ref) -> bool:
        unit = self.program.unit(ref.path)
        hidden = unit.declarations[self.at(ref).parent].private and ref.path != path
        return super().sees(path, ref) and not hidden and unit.package in self._modules(path)

    def fits(self, ref: Ref, call: Call) -> bool:
        labels = list(self.term_at(call.term).labels)
        for one in self.at(ref).parameters:
            if one.label == "*":  # A case of an enum.
                return True
            closure = labels[:1] == [TRAILING] and (one.type == "->" or not one.optional)
            if closure or labels[:1] == [one.label]:
                del labels[0]
                while one.variadic and labels[:1] == [""]:
                    del labels[0]
            elif not (one.optional or one.variadic):
                return False
        return not labels

    def overrides(self, ref: Ref, other: Ref) -> bool:
        ours, theirs = ([one.label for one in self.at(each).parameters] for each in (ref, other))
        return ours == theirs and super().overrides(ref, other)


def _module(path: str, default: str) -> str:
    directories = path.split("/")[:-1]
    for place, name in enumerate(directories[:-1]):
        if name in ("Sources", "Tests"):
            return directories[place + 1]
    return default


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    """A file's module: its target in a package's layout, or else the repository."""
    packages = tuple(
        path.removesuffix("Package.swift")
        for path in paths
        if f"/{path}".endswith("/Package.swift")
    )
    found = {}
    for path in paths:
        # An Xcode project may have folders under `Sources` too, but they are no modules.
        root = max((one for one in packages if path.startswith(one)), key=len, default=None)
        if root is None and path.startswith(("Sources/", "Tests/")):
            root = ""
        found[path] = tree.name if root is None else _module(path[len(root) :], tree.name)
    return found


def parse(path: str, context: str, data: bytes) -> Outline:
    return parse_with(SwiftWalker, path, context, data)


def link(job: Linking) -> Mapping[str, Facts]:
    return link_with(SwiftResolver, job)
