"""Where imports lead, and what modules export."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator

from graphdb.code.analysis import Tree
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
from graphdb.code.languages.javascript.manifests import Package, expand, join, packages
from graphdb.code.languages.javascript.modules import STAR, WHOLE
from graphdb.code.languages.javascript.syntax import SUFFIX

_ORDER = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


class JavaScriptResolver(Resolver):
    INHERITS_CONSTRUCTORS = True
    STATICS_APART = True
    CONSTRUCTOR = "constructor"
    BUILTINS = words("""
        Object Array ReadonlyArray String Number Boolean Symbol BigInt Function Math JSON Date
        RegExp Map Set WeakMap WeakSet WeakRef Promise PromiseLike Proxy Reflect Intl Error
        TypeError RangeError SyntaxError ArrayBuffer DataView Uint8Array Int32Array Float32Array
        Buffer URL URLSearchParams TextEncoder TextDecoder AbortController console process
        document navigator require parseInt parseFloat isNaN isFinite setTimeout
        clearTimeout setInterval clearInterval setImmediate queueMicrotask structuredClone fetch
        encodeURI decodeURI encodeURIComponent decodeURIComponent eval""")

    settings: list[Package]

    @classmethod
    def configure(cls, tree: Tree) -> list[Package]:
        return packages(tree)

    @classmethod
    def topics(cls, path: str, unit: Unit) -> Iterator[str]:
        yield f"stem {SUFFIX.sub('', path)}"
        yield from (one for one in super().topics(path, unit) if one.startswith(("ext", "func")))

    def module(self, path: str, name: str, want: Want) -> Value:
        name = name.partition("?")[0]
        relative = re.match(r"\.\.?(/|$)", name)
        for candidate in self._candidates(path, name, relative=bool(relative)):
            if found := self._file(candidate):
                return Space(found)
        if relative or name.startswith(("@/", "~/", "#", "/")) or not name:
            return None  # A file of the project that is not indexed, such as a style sheet.
        return Outside(name.removeprefix("node:"))

    def _candidates(self, path: str, name: str, *, relative: bool) -> Iterator[str]:
        if relative:
            target = join(posixpath.dirname(path), name)
            yield target + "/" if re.search(r"(^|/)\.{0,2}$", name) else target
            for one in self.settings:
                if one.directory == target:
                    yield from expand(one.exports, ".")
            return
        if context := self.program.unit(path).context:
            yield from expand(json.loads(context), name)
        around = [one for one in self.settings if f"/{path}".startswith(join("/", one.directory))]
        if name.startswith("#") and around:
            yield from expand(max(around, key=lambda one: len(one.directory)).imports, name)
        named = [one for one in self.settings if one.name and f"{name}/".startswith(f"{one.name}/")]
        if len(named) == 1:
            yield from expand(named[0].exports, "." + name[len(named[0].name) :])

    def _file(self, target: str) -> str | None:
        stem, suffix = posixpath.splitext(target)
        for source in *_SOURCES.get(suffix, ()), suffix:
            if suffix in _ORDER and self.program.has(stem + source):
                return stem + source
        for one in stem if suffix in _ORDER else target, join(target, "index"):
            if found := self.program.providers(f"stem {one}"):
                return min(found, key=lambda path: _ORDER.index(path[len(one) :]))
        return None

    def files(self, space: Space) -> list[str]:
        return [space.name]

    def in_file(self, path: str, name: str, want: Want) -> Value:
        own = [ref for ref in self.own(Ref(path, SCRIPT), name) if not self.at(ref).receiver_name]
        found: Value = self.select(own, want)
        for term in self.program.unit(path).imports.get(name, ()):
            found = found or self.resolve(path, term, want)
        return found

    def undeclared(self, path: str, name: str, want: Want) -> Value:
        if name in self.program.unit(path).imports or self.own(Ref(path, SCRIPT), name):
            return None
        return super().undeclared(path, name, want)

    def owner(self, ref: Ref) -> Type | None:
        """Anything can be given methods: a function or a variable as well as a class."""
        if not self.at(ref).receiver_name:
            return super().owner(ref)
        holder = self.resolve(ref.path, self.at(ref).receiver)
        holder = self.held(holder) if isinstance(holder, Space) else holder
        return holder.refs[0] if isinstance(holder, Symbols) else None

    def as_value(self, space: Space) -> Value:
        whole = self.program.unit(space.name).exports.get(WHOLE)
        found = self.value(space.name, whole[-1]) if whole else None
        return found or space

    def reach(self, path: str, term: Term, whole: Value, want: Want) -> Value:
        module = self.resolve(path, term.of)
        if isinstance(module, Space):  # It may export more than the value that it is.
            return self.in_space(path, module, term.name, want)
        if isinstance(whole, Outside) and term.name == "default":
            return whole
        found: Value = None
        if isinstance(module, Symbols) and self.at(module.refs[0]).kind == "variable":
            found = self.in_type(path, Instance(module.refs[0]), term.name, want, static=True)
        found = found or self.member(path, whole, term.name, want)
        if found is None and isinstance(whole, Symbols) and whole.certain:
            kind = self.at(whole.refs[0]).kind
            if term.name == "prototype":
                return Instance(whole.refs[0])
            if kind == "function" and term.name in ("call", "apply"):
                return whole
            if kind == "function" and term.name == "bind":
                return Outside("bind", "builtin")
        return found

    def in_space(self, path: str, space: Space, name: str, want: Want) -> Value:
        order = [space.name]
        outside: list[Outside] = []
        for home in order:  # It grows meanwhile.
            exports = self.program.unit(home).exports
            for term in reversed(exports.get(name, ())):
                if found := self.resolve(home, term, want):
                    return found
            if name in exports:
                return None
            if name == "default":
                return self.resolve(home, exports[WHOLE][-1], want) if WHOLE in exports else space
            for term in exports.get(STAR, []) + exports.get(WHOLE, [])[-1:]:
                other = self.resolve(home, term)
                if isinstance(other, Space):
                    order += [other.name] if other.name not in order else []
                elif isinstance(other, Outside):
                    outside.append(other)
                elif found := self.member(home, self.held(other), name, want):
                    return found
        return self.member(path, outside[0], name, want) if len(outside) == 1 else None
