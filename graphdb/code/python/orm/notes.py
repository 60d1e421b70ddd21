"""Takes notes while a file is parsed: its declarations, and calls that are named like an ORM's."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Raw, msgpack

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.orm.terms import Draft, Terms, shown
from graphdb.code.python.parsing.syntax import last_name
from graphdb.code.sql.orm.sketch import Assignment, Body, Declaration, Site
from graphdb.code.sql.orm.verbs import LAZY

if TYPE_CHECKING:
    from graphdb.code.python.parsing.scopes import Unit

Refer = Callable[..., ir.Reference]

_MAKERS = frozenset({"Table", "SQLAlchemy", "declarative_base", "generate_base"})
_COLUMNS = frozenset({"Column", "mapped_column"})
_OPTIONS = frozenset({"__tablename__", "__table__", "__table_args__", "__abstract__", "label"})
_CHANGING = frozenset({"update", "delete", "aupdate", "adelete"})
_NAMING = (
    "values values_list order_by only defer distinct select_related prefetch_related latest"
    " earliest dates datetimes bulk_update F Count Sum Avg Min Max"
)
_WITH_FIELDS = frozenset(_NAMING.split())


class Notes:
    def __init__(self) -> None:
        self._terms = Terms()
        self._declarations: list[Declaration] = []
        self._classes: list[Key] = []
        self._certain: list[Key] = []
        self._calls: dict[ast.expr, tuple[Unit, ir.Register, Key, ast.Call]] = {}
        self._refined: set[ast.expr] = set()
        self.fields = self._terms.fields

    def variable(self, key: Key, value: ast.expr, refer: Refer) -> None:
        if isinstance(value, ast.Call) and last_name(value.func) in _MAKERS:
            made = Assignment(value.lineno, self._terms.written(value, refer))
            self._declarations.append(Declaration(key, value.lineno, {"": made}))
            self._certain.append(key)

    def cls(self, key: Key, node: ast.ClassDef, refer: Refer) -> None:
        if node.name == "Meta":
            return
        is_table = any(keyword.arg == "table" for keyword in node.keywords)
        declaration = Declaration(key, node.lineno, {}, is_table=is_table)
        is_certain = False
        for statement in node.body:
            if isinstance(statement, ast.ClassDef) and statement.name == "Meta":
                for name, value, _ in filter(None, map(_assigned, statement.body)):
                    declaration.meta[name] = Assignment(0, self._terms.written(value, refer))
            elif assigned := _assigned(statement):
                name, value, annotation = assigned
                is_none = isinstance(value, ast.Constant) and value.value is None
                if isinstance(value, ast.Call) or annotation or is_none or name in _OPTIONS:
                    made = Assignment(statement.lineno, self._terms.written(value, refer))
                    if annotation:
                        made.annotation = ast.unparse(annotation)
                        made.annotated = self._terms.classes(refer(annotation, is_annotation=True))
                    declaration.attributes[name] = made
                    is_certain |= (
                        (isinstance(value, ast.Call) and last_name(value.func) in _COLUMNS)
                        or "Mapped[" in made.annotation
                        or name == "__tablename__"
                        or (name == "label" and node.name.endswith("Config"))
                    )
        if node.bases or is_certain:
            self._declarations.append(declaration)
            (self._certain if is_certain else self._classes).append(key)

    def call(self, node: ast.Call, unit: Unit, register: ir.Register, owner: Key) -> None:
        self._calls[node] = unit, register, owner, node
        name, inner = last_name(node.func), node.func
        if name == "get_model":
            self._terms.texts[unit.number, register] = _texts(node.args)
        while name in _CHANGING and isinstance(inner, ast.Attribute):
            if not isinstance(call := inner.value, ast.Call):
                break
            if last_name(call.func) not in LAZY and last_name(call.func) != "query":
                break
            self._refined.add(call)
            inner = call.func

    def finish(self) -> bytes:
        """An encoded `Draft`. It is empty if there is nothing to say."""
        terms, sites = self._terms, []
        units: dict[Unit, None] = {}
        for unit, register, owner, node in self._calls.values():
            if term := terms.computed(unit, register):
                function = node.func
                receiver = last_name(function.value) if isinstance(function, ast.Attribute) else ""
                line = function.end_lineno or node.lineno
                sites.append(Site(owner, line, term, _names(node), receiver, node in self._refined))
                units[unit] = None
        for unit in units:
            sites += terms.attributes(unit)
        if not sites and not self._declarations:
            return b""
        body = Raw(msgpack.encode(Body(terms.all, self._declarations, sites)))
        return msgpack.encode(Draft(body, list(terms.references), self._classes, self._certain))


def _assigned(node: ast.stmt) -> tuple[str, ast.expr | None, ast.expr | None] | None:
    """A name, its value and its annotation."""
    match node:
        case ast.Assign([ast.Name(name), *_], value):
            return name, value, None
        case ast.AnnAssign(ast.Name(name), annotation, given):
            return name, given, annotation
        case ast.FunctionDef(name, _, [*_, ast.Return(result)], [decorator, *_]):
            if "declared_attr" in (
                last_name(decorator),
                last_name(getattr(decorator, "value", decorator)),
            ):
                return name, result, None
    return None


def _texts(nodes: list[ast.expr]) -> list[str]:
    flat = [each for node in nodes for each in getattr(node, "elts", [node])]
    return [
        shown(each.value)
        for each in flat
        if isinstance(each, ast.Constant) and type(each.value) is str
    ]


def _names(call: ast.Call) -> list[str]:
    """Its keywords and strings, with those of the `Q` and `F` objects in it."""
    name, names = last_name(call.func), []
    if name in _WITH_FIELDS:
        names += _texts(call.args)
    inner = list(call.args)
    for keyword in call.keywords:
        if keyword.arg == "update_fields":
            names += _texts([keyword.value])
        elif keyword.arg == "defaults":
            inner.append(keyword.value)
        elif keyword.arg and name not in ("save", "asave"):
            names.append(keyword.arg)
            inner += [] if isinstance(keyword.value, ast.Dict) else [keyword.value]
    while inner:
        match inner.pop():
            case ast.Call(function) as part if last_name(function)[:1].isupper():
                if last_name(function) == "Q" or last_name(function) in _WITH_FIELDS:
                    names += _names(part)
            case ast.BinOp(left, _, right):
                inner += left, right
            case ast.UnaryOp(_, operand):
                inner.append(operand)
            case ast.Dict(keys):
                names += _texts([key for key in keys if key])
    return names
