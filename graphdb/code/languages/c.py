"""C: includes, functions, macros and calls. The preprocessor is not run, so all branches count."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from graphdb.code.analysis import Linking, Outline, Tree
from graphdb.code.facts import Entity, Facts, file_key
from graphdb.code.languages.core.analyzer import link_with, parse_with
from graphdb.code.languages.core.model import SCRIPT, UNKNOWN, Parameter, Unit
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.resolver import Resolver
from graphdb.code.languages.core.values import Call, Outside, Ref, Space, Symbols, Value, Want
from graphdb.code.languages.core.walker import Walker, children, part, words

if TYPE_CHECKING:
    from tree_sitter import Node

_FOR_CPP = re.compile(rb"^#\s*if.*__cplusplus.*\n(?:.*\n){1,3}?#\s*endif.*", re.MULTILINE)
# Macros that stand for attributes, as in `static ALWAYS_INLINE int f(`.
_ATTRIBUTE = re.compile(rb"\b_*[A-Z][A-Z\d]*_[A-Z\d_]+(?=[ \t]+\w+[ \t*]+\w)")
_CALLED = re.compile(r"(?<![.>#\w])([A-Za-z_]\w*)\s*\(")
_KEYWORDS = words("if while for switch return sizeof do else defined void int char __attribute__")


class CWalker(Walker):
    GRAMMAR = ("tree_sitter_c", "language")
    BLOCKS = words("compound_statement for_statement")
    SKIPPED = words("preproc_call preproc_defined attribute_specifier")
    MEMBERS: ClassVar = {"field_expression": ("argument", "field")}
    CALLS: ClassVar = {"call_expression": ("function", "arguments")}
    WRAPPERS: ClassVar = {
        "parenthesized_expression": 0,
        "pointer_expression": "argument",
        "subscript_expression": "argument",
        "type_descriptor": "type",
    }
    CASTS: ClassVar = {"cast_expression": "type"}
    STRINGS = words("string_literal")
    SUMS = words("concatenated_string")

    @classmethod
    def repair(cls, source: bytes) -> bytes:
        for pattern in _FOR_CPP, _ATTRIBUTE:
            source = pattern.sub(lambda match: re.sub(rb".", b" ", match[0]), source)
        return source

    def start(self) -> None:
        self.begin(self.path.removesuffix(".c"))
        self._static: set[str] = set()

    def on_preproc_include(self, node: Node, scope: Scope) -> None:
        name = self.text(part(node, "path"))
        if name[:1] in ('"', "<"):
            self.unit.wildcards.append(self.make("module", name))
            self.site("import", self.unit.wildcards[-1], node, self.top)

    def on_preproc_if(self, node: Node, scope: Scope) -> None:
        self.visit_rest(node, scope, part(node, "condition") or part(node, "name"))

    on_preproc_ifdef = on_preproc_elif = on_preproc_elifdef = on_preproc_if

    def on_preproc_def(self, node: Node, scope: Scope) -> None:
        if part(node, "value"):  # Without one, it is a guard or a switch.
            name = self.text(part(node, "name"))
            self.declare("variable", name, node, self.top, private=True)

    def on_preproc_function_def(self, node: Node, scope: Scope) -> None:
        name, body = self.text(part(node, "name")), part(node, "value")
        inner = self.top.within(self.declare("function", name, node, self.top, body, private=True))
        parameters = {self.text(one) for one in children(part(node, "parameters"))}
        text = re.sub(r'"(?:\\.|[^"\\])*"|/\*.*?\*/|##\s*\w+', "0", self.text(body), flags=re.S)
        for called in sorted(set(_CALLED.findall(text)) - parameters - _KEYWORDS):
            self.site("call", self.calling(self.make("name", called), (), inner), node, inner)

    def _declared(self, declarator: Node | None) -> tuple[Node | None, Node | None]:
        """The name, and the parameters if it names a function and not a pointer to one."""
        parameters = None
        while declarator is not None and not declarator.type.endswith("identifier"):
            if declarator.type != "parenthesized_declarator":
                parameters = part(declarator, "parameters")
            declarator = part(declarator, "declarator") or part(declarator, -1)
        return declarator, parameters

    def _storage(self, node: Node) -> set[str]:
        return {self.text(one) for one in children(node, "storage_class_specifier")}

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        (name, parameters), body = self._declared(part(node, "declarator")), part(node, "body")
        if parameters is None or not scope.body:  # A macro with a block, such as a loop.
            self.visit(scope, body)
            return
        number = self.declare(
            "function", self.text(name), node, self.top, body,
            private="static" in self._storage(node) or self.text(name) in self._static,
            value=self.typed(part(node, "type"), scope),
        )  # fmt: skip
        inner = self.top.within(number)
        for one in children(parameters):
            named = self._declared(part(one, "declarator") or (None if one.children else one))[0]
            held = self.typed(part(one, "type"), scope)
            self.parameter(self.text(named), one, held, inner, Parameter())
        self.visit(inner, part(node, "type"), parameters, body)

    def on_parameter_declaration(self, node: Node, scope: Scope) -> None:
        self.visit(scope, part(node, "type"))

    def on_declaration(self, node: Node, scope: Scope) -> None:
        type_, storage = part(node, "type"), self._storage(node)
        self.visit(scope, type_)
        for one in node.children_by_field_name("declarator"):
            (name, parameters), value = self._declared(one), part(one, "value")
            if parameters is not None or ("extern" in storage and value is None):
                self.unit.exports[self.text(name)] = []  # A promise that it is defined somewhere.
                if "static" in storage:
                    self._static.add(self.text(name))
                self.visit(scope, parameters)
            else:
                held, private = self.typed(type_, scope), "static" in storage
                self.visit(self.variable(name, held, node, scope, value, private=private), value)

    on_field_declaration = on_declaration

    def on_type_definition(self, node: Node, scope: Scope) -> None:
        type_ = part(node, "type")
        names = [self._declared(one)[0] for one in node.children_by_field_name("declarator")]
        if (
            type_
            and part(type_, "body")
            and self.text(part(type_, "name")) in ("", self.text(names[0]))
        ):
            self.on_struct_specifier(type_, scope, self.text(names.pop(0)), node)
        else:
            self.visit(scope, type_)
        for name in names:
            if self.text(name) != self.text(part(type_, "name")):  # `typedef struct a a;`
                self.declare("alias", self.text(name), node, scope, value=self.typed(type_, scope))

    def on_struct_specifier(
        self, node: Node, scope: Scope, name: str = "", whole: Node | None = None
    ) -> None:
        name, body = name or self.text(part(node, "name")), part(node, "body")
        if body is None:
            self.visit(scope, part(node, "name"))
            return
        inner = scope
        if name:
            number = self.declare("class", name, whole or node, self.top, body, private=True)
            self.known[node.id] = self.declared(number)
            inner = Scope(None, number, body=True)
        if node.type == "enum_specifier":
            self.visit(self.top if scope.body else scope, body)
        elif name or (scope.owner and scope.body):
            self.visit(inner, body)

    on_union_specifier = on_enum_specifier = on_struct_specifier

    def term_struct_specifier(self, node: Node, scope: Scope) -> int:
        return self.term(part(node, "name"), scope)

    term_union_specifier = term_enum_specifier = term_struct_specifier

    def on_enumerator(self, node: Node, scope: Scope) -> None:
        self.variable(part(node, "name"), UNKNOWN, node, scope, None, private=True)


class CResolver(Resolver):
    IMPORT_LINK = "INCLUDES"
    BUILTINS = words("""
        malloc calloc realloc free abort exit assert printf fprintf sprintf snprintf puts fputs
        fopen fclose fread fwrite fflush memcpy memmove memset memcmp strlen strcmp strncmp strcpy
        strncpy strcat strchr strrchr strstr strdup strerror atoi strtol qsort va_start va_end
        va_arg offsetof""")

    @classmethod
    def topics(cls, path: str, unit: Unit) -> Iterator[str]:
        yield from super().topics(path, unit)
        yield f"called {posixpath.basename(path)}"

    def module(self, path: str, name: str, want: Want) -> Value:
        wanted = name[1:-1].replace("\\", "/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), wanted))
        if name[0] == '"' and self.program.has(beside):
            return Space(beside)
        ending = "/" + re.sub(r"^(\.\.?/)+", "", wanted)
        namesakes = self.program.providers(f"called {posixpath.basename(wanted)}")
        found = [one for one in namesakes if f"/{one}".endswith(ending) and one != path]
        return Space(found[0]) if len(found) == 1 else Outside(wanted)

    def files(self, space: Space) -> list[str]:
        return [space.name]

    @cached_property
    def _included(self) -> list[str]:
        """The file that is being linked, and all that it includes at any depth."""
        order = [self.path]
        for path in order:  # It grows meanwhile.
            for term in self.program.unit(path).wildcards:
                found = self.resolve(path, term)
                if isinstance(found, Space) and found.name not in order:
                    order.append(found.name)
        return order

    def in_file(self, path: str, name: str, want: Want) -> Value:
        for homes in [path], self._included:
            refs = [ref for home in homes for ref in self.own(Ref(home, SCRIPT), name)]
            if found := self.select(refs, want):
                return found
        found = self.select(self._nearest(self.in_package(path, "", name)), want)
        promised = any(name in self.program.unit(home).exports for home in self._included)
        if found is None or promised:
            return found
        # Nothing in sight declares it, so it may be a library's.
        guess = isinstance(want, Call) and name not in self.BUILTINS
        return Symbols(found.refs, certain=False) if guess else None


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    return dict.fromkeys(paths, "")


def parse(path: str, context: str, data: bytes) -> Outline:
    outline = parse_with(CWalker, path, context, data)
    if path.endswith(".h"):
        entities = outline.facts.entities
        count = sum(
            one.cls == "Variable" and one.values["signature"][:1] == "#" for one in entities
        )
        entities.append(
            Entity(file_key(path), "IncludeFile", "", "", "", {"parameter_count": count})
        )
    return outline


def link(job: Linking) -> Mapping[str, Facts]:
    return link_with(CResolver, job)
