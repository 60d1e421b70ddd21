"""Java and Kotlin, whose packages are shared, so that each can call the other."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from graphdb.code.analysis import Linking, Outline, Tree
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import link_with, parse_with
from graphdb.code.languages.core.model import SCRIPT, TRAILING, Term
from graphdb.code.languages.core.resolver import Resolver
from graphdb.code.languages.core.values import (
    Call,
    Instance,
    Outside,
    Ref,
    Space,
    Symbols,
    Value,
    Want,
)
from graphdb.code.languages.core.walker import words
from graphdb.code.languages.java import CONSTRUCTOR, JavaWalker
from graphdb.code.languages.kotlin import KotlinWalker

_OF_ANY = words("""toString equals hashCode getClass notify notifyAll wait ordinal values valueOf
    let also apply run takeIf takeUnless use to""")
_UNSURE = 1000  # As the rank of an extension: it may or may not fit.
_GETTER = re.compile(r"[gs]et([A-Z])")


class JvmResolver(Resolver):
    OVERLOADS = True
    CONSTRUCTOR = CONSTRUCTOR
    BUILTINS = _OF_ANY | words("""
        Object String StringBuilder StringBuffer CharSequence Integer Long Short Byte Double Float
        Boolean Character Number Void Math System Thread ThreadLocal Runtime Runnable Class Enum
        Record Iterable Comparable AutoCloseable Cloneable ClassLoader Throwable Error Exception
        RuntimeException IllegalArgumentException IllegalStateException NullPointerException
        UnsupportedOperationException IndexOutOfBoundsException ClassCastException AssertionError
        NumberFormatException InterruptedException SecurityException ArithmeticException""")
    KOTLIN = words("""
        Any Unit Nothing Int Char Array IntArray ByteArray LongArray FloatArray DoubleArray List
        MutableList ArrayList Map MutableMap HashMap LinkedHashMap Set MutableSet HashSet Collection
        Sequence Pair Triple Regex Result println print listOf mutableListOf arrayListOf arrayOf
        listOfNotNull setOf mutableSetOf mapOf mutableMapOf hashMapOf emptyList emptyMap emptySet
        emptyArray buildList buildMap buildString sequenceOf lazy with repeat require requireNotNull
        check checkNotNull error assert TODO runCatching synchronized maxOf minOf""")

    def module(self, path: str, name: str, want: Want) -> Value:
        parts = name.split(".")
        for size in range(len(parts) - 1, 0, -1):
            package, (first, *rest) = ".".join(parts[:size]), parts[size:]
            found: Value = self.in_space(path, Space(package), first, "type" if rest else want)
            if found is not None:
                for place, one in enumerate(rest, 1):
                    wanted = want if place == len(rest) else "type"
                    found = self.member(path, found, one, wanted)
                return found
            if not rest and self.in_package(path, package, first):
                return None
        return super().module(path, name, want)

    def qualifier(self, path: str, term: int) -> Value:
        terms = self.program.unit(path).terms
        names: list[str] = []
        while terms[term].op in ("member", "name") and len(names) < 20:
            names.append(terms[term].name)
            if terms[term].op == "name":
                space = Space(".".join(reversed(names)))
                return space if self.files(space) else None
            term = terms[term].of
        return None

    def undeclared(self, path: str, name: str, want: Want) -> Value:
        if name in self.KOTLIN and not _is_java(path):
            return Outside(name, "builtin")
        return super().undeclared(path, name, want)

    def in_file(self, path: str, name: str, want: Want) -> Value:
        if name.endswith("Kt"):  # How Java sees the functions of a Kotlin file.
            unit = self.program.unit(path)
            named = [unit.terms[one].name.rpartition(".")[0] for one in unit.imports.get(name, ())]
            package = Space(named[0] if named else unit.package)
            if any(f"/{one}".endswith(f"/{name[:-2]}.kt") for one in self.files(package)):
                return package
        found = super().in_file(path, name, want)
        if isinstance(found, Symbols) and any(self.at(ref).receiver for ref in found.refs):
            # No receiver that is known takes the extension, but a lambda's might.
            plain = tuple(ref for ref in found.refs if not self.at(ref).receiver)
            return Symbols(plain or found.refs, bool(plain) or _is_java(path))
        return found

    def companions(self, type_: Ref) -> list[Ref]:
        if _is_java(type_.path):
            return []
        return [ref for ref in self.own(type_, "") if self.at(ref).companion]

    def callable(self, variables: list[Ref]) -> list[Ref]:
        return [ref for ref in variables if not _is_java(ref.path) and not _is_java(self.path)]

    def as_values(self, functions: list[Ref]) -> list[Ref]:
        return []

    def reach(self, path: str, term: Term, whole: Value, want: Want) -> Value:
        name = term.name
        if name == "INSTANCE" and isinstance(whole, Symbols) and not _is_java(whole.refs[0].path):
            return whole
        found = self.member(path, whole, name, want)
        if isinstance(found, Symbols) or want == "type":
            return found
        if _is_java(path):
            found = self._property(path, whole, name, want) or found
        if not isinstance(found, Symbols) and not _is_java(path) and not isinstance(whole, Space):
            found = self._extension(path, name, whole, want) or found
        if isinstance(want, Call) and name in _OF_ANY and not isinstance(found, Symbols):
            # Without a type, it may be the repository's own `run` or `toString`.
            labels = self.term_at(want.term).labels
            return Outside(name, "builtin") if whole or labels == (TRAILING,) else None
        return found

    def implicit(self, path: str, term: Term, receiver: Instance, want: Want) -> Value:
        found: Value = self.in_type(path, receiver, term.name, want)
        if found is None and isinstance(want, Call) and term.name in _OF_ANY and _is_java(path):
            return Outside(term.name, "builtin")  # The nearest class has it from Object.
        if found is None and want != "type" and not _is_java(path):
            extension = self._extension(path, term.name, receiver, want)
            return extension if isinstance(extension, Symbols) and extension.certain else None
        return found

    def _property(self, path: str, whole: Value, name: str, want: Want) -> Value:
        """Java calls a Kotlin property by its getter or setter."""
        if isinstance(want, Call) and (match := _GETTER.match(name)):
            found = self.member(path, whole, match[1].lower() + name[4:], "value")
            if isinstance(found, Symbols) and not _is_java(found.refs[0].path):
                return found
        return None

    def _extension(self, path: str, name: str, whole: Value, want: Want) -> Value:
        """Those in scope whose receiver fits: the file's, the imported ones, the package's."""
        unit = self.program.unit(path)
        refs = [
            Ref(path, number)
            for number, one in enumerate(unit.declarations)
            if one.name == name and one.receiver and one.parent != SCRIPT
        ]
        packages = [(unit.package, name)]
        packages += [(unit.terms[term].name, name) for term in unit.wildcards]
        outside = None
        for term in unit.imports.get(name, ()):
            package, _, original = unit.terms[term].name.rpartition(".")
            packages.append((package, original))
            if isinstance(imported := self.resolve(path, term, "function"), Outside):
                outside = imported
        for package, original in dict.fromkeys(packages):
            refs += self.in_package(path, package, original)
        ranks = {
            ref: rank
            for ref in refs
            if self.at(ref).receiver
            and self.select([ref], want)
            and (rank := self._rank(ref, whole)) is not None
        }
        best = min(ranks.values(), default=_UNSURE)
        found = self.select([ref for ref in ranks if ranks[ref] == best], want)
        if found is None:
            return outside
        return Symbols(found.refs, best < _UNSURE)

    def _rank(self, ref: Ref, whole: Value) -> int | None:
        """How far an extension's receiver is from the type of `whole`. None if it can't fit."""
        wanted = self.value(ref.path, self.at(ref).receiver)
        given = self.as_type(whole)
        if not isinstance(wanted, Instance) or wanted.type == Outside("Any", "builtin"):
            return _UNSURE - 1
        if given is None:
            return _UNSURE
        ancestors = self.ancestors(given)
        if isinstance(whole, Symbols) and isinstance(given, Ref):
            ancestors = ancestors + list(self.companions(given))
        if wanted.type in ancestors:
            return ancestors.index(wanted.type)
        if isinstance(wanted.type, Outside) and any(isinstance(one, Outside) for one in ancestors):
            return _UNSURE  # One library's type may extend another.
        return None


def _is_java(path: str) -> bool:
    return path.endswith(".java")


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    return dict.fromkeys(paths, "")


def parse(path: str, context: str, data: bytes) -> Outline:
    return parse_with(JavaWalker if _is_java(path) else KotlinWalker, path, context, data)


def link(job: Linking) -> Mapping[str, Facts]:
    return link_with(JvmResolver, job)
