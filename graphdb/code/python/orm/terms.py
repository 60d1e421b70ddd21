"""Expressions as terms: from syntax for declarations, and from operations for calls."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Raw, Struct

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.sql.orm.sketch import Site, Term

if TYPE_CHECKING:
    from graphdb.code.python.parsing.scopes import Unit

_DEEPEST = 40


class Draft(Struct, array_like=True):
    """A sketch whose names are yet to be resolved."""

    body: Raw
    references: list[ir.Reference]
    classes: list[Key]  # These matter only if their ancestors do.
    certain: list[Key]


class Terms:
    """Each method returns the number of a term, and 0 where nothing is known."""

    def __init__(self) -> None:
        self.all = [Term("unknown")]
        self.references: dict[ir.Reference, int] = {}
        self.fields: dict[tuple[Key, str], list[tuple[Unit, ir.Register]]] = defaultdict(list)
        self.texts: dict[tuple[int, ir.Register], list[str]] = {}  # Operations keep no strings.
        self._numbers = {self.all[0]: 0}
        self._named: dict[int, ir.Reference] = {}
        self._computed: dict[tuple[int, ir.Register], int] = {}

    def _add(self, term: Term) -> int:
        number = self._numbers.setdefault(term, len(self.all))
        if number == len(self.all):
            self.all.append(term)
        return number

    def _name(self, reference: ir.Reference) -> int:
        if isinstance(reference, ir.Receiver):
            cls = self._name(ir.Defined(reference.cls))
            return cls if reference.is_class else self._add(Term("instance", of=cls))
        at = self.references.setdefault(reference, len(self.references))
        number = self._add(Term("name", _last_name(reference), at))
        self._named[number] = reference
        return number

    def _any(self, numbers: Iterable[int]) -> int:
        known = tuple(dict.fromkeys(filter(None, numbers)))
        return self._add(Term("any", arguments=known)) if len(known) > 1 else sum(known)

    def written(
        self, node: ast.expr | None, refer: Callable[..., ir.Reference], depth: int = 0
    ) -> int:
        def inner(part: ast.expr) -> int:
            return self.written(part, refer, depth + 1)

        match node if depth < _DEEPEST else None:
            case ast.Constant(value):
                return self._add(Term("text" if type(value) is str else "constant", shown(value)))
            case ast.UnaryOp(ast.USub(), ast.Constant(value)):
                return self._add(Term("constant", f"-{shown(value)}"))
            case ast.Name() | ast.Attribute() as named if (
                found := refer(named)
            ) != ir.NO_REFERENCE:
                return self._name(found)
            case ast.Attribute(owner, name):
                return self._add(Term("attribute", name, inner(owner)))
            case ast.Call(function, arguments, keywords):
                given = tuple((each.arg, inner(each.value)) for each in keywords if each.arg)
                return self._add(
                    Term("call", "", inner(function), tuple(map(inner, arguments)), given)
                )
            case ast.Tuple(elements) | ast.List(elements):
                return self._add(Term("any", arguments=tuple(map(inner, elements))))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                given = tuple(
                    (shown(k.value), inner(v)) for k, v in pairs if isinstance(k, ast.Constant)
                )
                return self._add(Term("any", keywords=given))
            case ast.Lambda(_, body):
                return inner(body)
        return 0

    def classes(self, annotation: ir.Reference) -> int:
        """All that an annotation names, in whatever containers."""
        if isinstance(annotation, ir.Applied):
            return self._any(map(self.classes, annotation.arguments))
        if isinstance(annotation, ir.Either):
            return self._any(map(self.classes, annotation.options))
        return 0 if isinstance(annotation, ir.Builtin | ir.TypeVariable) else self._name(annotation)

    def _annotated(self, annotation: ir.Reference | None) -> int:
        if isinstance(annotation, ir.Receiver):
            return self._name(annotation)
        if not annotation or not (classes := self.classes(annotation)):
            return 0
        container = _last_name(annotation.base) if isinstance(annotation, ir.Applied) else ""
        if container in ("type", "Type"):
            return classes
        is_query = container.endswith(("QuerySet", "Query", "Manager"))
        return self._add(Term("instance", container if is_query else "", classes))

    def computed(self, unit: Unit, register: ir.Register, depth: int = 0) -> int:
        if register < ir.FIRST_REGISTER or depth > _DEEPEST:
            return 0
        key = unit.number, register
        if key not in self._computed:
            self._computed[key] = 0  # A loop may bring it back to itself.
            self._computed[key] = self._compute(unit, register, depth + 1)
        return self._computed[key]

    def _compute(self, unit: Unit, register: ir.Register, depth: int) -> int:
        operation = unit.operations[register - ir.FIRST_REGISTER]
        if type(operation) is ir.Attribute:
            return self._attribute(self.computed(unit, operation.of, depth), operation.name, depth)
        if type(operation) is ir.Load:
            return self._name(operation.reference)
        if type(operation) is ir.Call:
            arguments = [self.computed(unit, each, depth) for each in operation.arguments]
            if texts := self.texts.get((unit.number, register)):
                arguments = [self._add(Term("text", text)) for text in texts]
            callee = self.computed(unit, operation.callee, depth)
            if not callee and (any(arguments) or operation.name == "get_model"):
                callee = self._add(Term("attribute", operation.name))
            return callee and self._add(Term("call", "", callee, tuple(arguments)))
        match operation:
            case ir.Argument(_, _, annotation):
                return self._annotated(annotation)
            case ir.Declared(annotation, value):
                return self._any((self._annotated(annotation), self.computed(unit, value, depth)))
            case ir.Join(values):
                return self._any([self.computed(unit, each, depth) for each in values])
            case ir.Collect(_, entries):
                return self._any([self.computed(unit, each, depth) for _, each in entries])
            case ir.Element(of) | ir.Item(of):
                whole = self.computed(unit, of, depth)
                return whole and self._add(Term("element", of=whole))
            case ir.Special(of) | ir.Enter(of) | ir.Narrow(of):
                return self.computed(unit, of, depth)
            case ir.Read((ir.ADDED, key, _)):  # A module's own variable.
                return self._name(ir.Variable(key))
            case ir.Super(_, receiver):
                return self.computed(unit, receiver, depth)
        return 0

    def _attribute(self, of: int, name: str, depth: int) -> int:
        if not of:
            return 0
        term = self.all[of]
        # A module may be on the way to a model, and only resolving can tell.
        if of in self._named and (name[0].isupper() or name == "models" or term.name.islower()):
            dotted = self._name(ir.Dotted(self._named[of], name))
            if name[0].isupper():
                return dotted
            return self._add(Term("attribute", name, of, (dotted,)))
        found = [self._add(Term("attribute", name, of))]
        owner = self._named.get(term.of) if term.operation == "instance" else None
        if isinstance(owner, ir.Defined):
            found += [
                self.computed(*each, depth) for each in self.fields.get((owner.key, name), ())
            ]
        return self._any(found)

    def attributes(self, unit: Unit) -> Iterator[Site]:
        """Those that may be columns, as in `User.name` and `users.c.name`."""
        owner = unit.symbol
        for register, operation in enumerate(unit.operations, ir.FIRST_REGISTER):
            if type(operation) is ir.Within:
                owner = operation.symbol
            elif (
                type(operation) is ir.Attribute and operation.lines and operation.name != "objects"
            ):
                of = unit.operations[operation.of - ir.FIRST_REGISTER]
                name = _last_name(of.reference) if type(of) is ir.Load else getattr(of, "name", "")
                if (name[:1].isupper() or name == "c") and (term := self.computed(unit, register)):
                    yield from (Site(owner, line, term) for line in operation.lines)


def shown(value: object) -> str:
    """A literal as text that can be stored, which a lone surrogate and a vast number can't."""
    text = hex(value) if isinstance(value, int) and value.bit_length() > 1000 else str(value)
    return text.encode(errors="replace").decode()


def _last_name(reference: ir.Reference) -> str:
    if isinstance(reference, ir.Defined | ir.Variable):
        return reference.key.partition("\0")[0].rpartition(".")[2]
    name: str = getattr(reference, "name", "") or getattr(reference, "module", "")
    return name
