"""The summary of a Python file: what parsing hands to linking.

A file has an interface, which others look names up in, and units of code. The interface holds no
line numbers, so it stays the same under most edits. A unit is a flat list of operations, each of
which fills the next register with the set of values that it may have. There are no branches:
parsing has already worked out which assignments reach which uses.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any

from msgspec import Raw, Struct, field

from graphdb.code.facts import Key

Register = int
UNKNOWN: Register = 0
LITERAL: Register = 1  # A number, a string or another built-in value with nothing of ours in it.
FIRST_REGISTER = 2

# A cell is a set of values that units share, named by its sort, its owner and a name.
Cell = tuple[str, str, str]
VARIABLE = "variable"  # Of a module or class.
ADDED = "added"  # The part of a variable that comes from outside its own scope.
LOCAL = "local"  # A variable that a closure uses, or that the end of a loop hands to its start.
PARAMETER = "parameter"
DEFAULT = "default"
RETURN = "return"
DECORATED = "decorated"  # What the decorators of a function made of it.

ANY_KEY = ""  # In a container, for a key or an index that is not a literal.
GENERATED_INIT = "<init>"  # Stands for the `__init__` of a dataclass or a named tuple.
REGISTERED = "<registered>"  # An attribute of a function `f`: those decorated with `f.register`.


_tags = count()


def _tag(_: str) -> int:
    return next(_tags)  # Shorter than the class's name.


class _Reference(Struct, frozen=True, array_like=True, tag=_tag, gc=False):
    """An expression that can be looked up without following the flow of values."""


class Defined(_Reference, frozen=True):
    """A function or class."""

    key: Key


class Variable(_Reference, frozen=True):
    key: Key
    alias: Reference | None = None  # What it was set to, if that may be a type.


class Imported(_Reference, frozen=True):
    module: str  # With its leading dots.
    name: str = ""


class Global(_Reference, frozen=True):
    """A name as it is once its module has run."""

    name: str


class Starred(_Reference, frozen=True):
    """A name that the star imports from `start` up to `stop` may have replaced."""

    name: str
    start: int
    stop: int
    otherwise: tuple[Reference, ...]


class Builtin(_Reference, frozen=True):
    name: str


class Receiver(_Reference, frozen=True):
    """`self` or `cls`."""

    cls: Key
    is_class: bool


class Dotted(_Reference, frozen=True):
    base: Reference
    name: str


class Applied(_Reference, frozen=True):
    """`base[arguments]`."""

    base: Reference
    arguments: tuple[Reference, ...]


class Either(_Reference, frozen=True):
    options: tuple[Reference, ...]


class TypeVariable(_Reference, frozen=True):
    name: str
    bound: Reference


Reference = (
    Defined
    | Variable
    | Imported
    | Global
    | Starred
    | Builtin
    | Receiver
    | Dotted
    | Applied
    | Either
    | TypeVariable
)
NO_REFERENCE = Either(())


class _Operation(Struct, array_like=True, tag=_tag, gc=False):
    """Where an operation is repeated in a unit, it is kept once, with all of its `lines`."""


class Within(_Operation):
    """What follows is written in this symbol."""

    symbol: Key


class Import(_Operation):
    target: Imported
    line: int


class Load(_Operation):
    reference: Reference
    lines: list[int]  # Where it is used other than by a call.
    called: list[int]


class Mention(_Operation):
    """A use that gives no value, such as an annotation."""

    reference: Reference
    lines: list[int]


class Extend(_Operation):
    """Adds to a global variable."""

    reference: Reference
    value: Register


class Read(_Operation):
    cell: Cell


class Write(_Operation):
    cell: Cell
    value: Register


class Argument(_Operation):
    function: Key
    name: str
    annotation: Reference | None


class Declared(_Operation):
    """A value, as far as its annotation leaves anything open."""

    annotation: Reference
    value: Register


class Unless(_Operation):
    """A declared value, without its instances if `maker` is a class, which tells more."""

    value: Register
    maker: Register


class Join(_Operation):
    values: tuple[Register, ...]


class Narrow(_Operation):
    """A value for which `isinstance(value, classes)` came out as `holds`."""

    value: Register
    classes: Register
    holds: bool


class Instance(_Operation):
    """Any instance of these classes."""

    classes: Register


class Super(_Operation):
    after: Register
    receiver: Register


class Attribute(_Operation):
    of: Register
    name: str
    lines: list[int]
    called: list[int]


class Matching(_Operation):
    """`getattr(of, prefix + something + suffix)`."""

    of: Register
    prefix: str
    suffix: str
    is_upper: bool  # All that is known of the name is that it is in capitals.


class Probe(_Operation):
    """The methods that `of.name` may be, given that `hasattr(of, name)` holds."""

    of: Register
    name: str


class Assign(_Operation):
    of: Register
    name: str
    value: Register
    line: int
    in_place: bool  # The attribute is a container that gains these entries.


class Call(_Operation):
    callee: Register
    name: str
    receiver: Register | None  # What stands before the dot.
    arguments: tuple[Register, ...]
    keywords: tuple[tuple[str, Register], ...]  # Those named `*` and `**` are spread.
    key: str  # The first argument, if it is a literal and this may be a container's method.
    lines: list[int]


class Decorate(_Operation):
    decorator: Register
    name: str
    target: Register
    line: int


class Special(_Operation):
    """A call that syntax makes, such as that of `__add__`."""

    of: Register
    method: str
    arguments: tuple[Register, ...]
    lines: list[int]


class Collect(_Operation):
    """A container of these values, by their keys or indexes."""

    is_mapping: bool
    entries: tuple[tuple[str, Register], ...]
    keys: Register = UNKNOWN


class Item(_Operation):
    of: Register
    key: str
    index: Register
    lines: list[int]


class Element(_Operation):
    """What iteration gives: at the position `key`, or at any."""

    of: Register
    key: str
    lines: list[int]


class Enter(_Operation):
    of: Register
    is_async: bool
    line: int


Operation = (
    Within
    | Import
    | Load
    | Mention
    | Extend
    | Read
    | Write
    | Argument
    | Declared
    | Unless
    | Join
    | Narrow
    | Instance
    | Super
    | Attribute
    | Matching
    | Probe
    | Assign
    | Call
    | Decorate
    | Special
    | Collect
    | Item
    | Element
    | Enter
)


def operands(operation: Operation) -> tuple[Register, ...]:
    """The registers that an operation reads."""
    return _OPERANDS[type(operation)](operation)


_OPERANDS: dict[type, Callable[[Any], tuple[Register, ...]]] = {
    **dict.fromkeys((Within, Import, Load, Mention, Read, Argument), lambda _: ()),
    **dict.fromkeys((Extend, Write, Declared), lambda o: (o.value,)),
    **dict.fromkeys((Attribute, Matching, Probe, Element, Enter), lambda o: (o.of,)),
    Unless: lambda o: (o.value, o.maker),
    Join: lambda o: o.values,
    Narrow: lambda o: (o.value, o.classes),
    Instance: lambda o: (o.classes,),
    Super: lambda o: (o.after, o.receiver),
    Assign: lambda o: (o.of, o.value),
    Call: lambda o: (o.callee, o.receiver or UNKNOWN, *o.arguments, *[r for _, r in o.keywords]),
    Decorate: lambda o: (o.decorator, o.target),
    Special: lambda o: (o.of, *o.arguments),
    Collect: lambda o: (o.keys, *[register for _, register in o.entries]),
    Item: lambda o: (o.of, o.index),
}


class Function(Struct, array_like=True, gc=False):
    symbol: Key  # Empty for a lambda. A property's setter has that of its getter.
    binding: str  # "instance", "class", "static" or "property".
    positional: list[str]
    keyword_only: list[str]
    star: str
    double_star: str
    defaults: list[str]  # The parameters whose defaults are more than literals.
    decorated: bool
    optional: tuple[str, ...] = ()  # All those that have a default.


class Class(Struct, array_like=True, gc=False):
    bases: list[Reference] = field(default_factory=list)
    metaclass: Reference | None = None
    type_parameters: list[str] = field(default_factory=list)
    init_fields: list[str] = field(default_factory=list)  # What a generated `__init__` takes.
    members: dict[str, tuple[Reference, ...]] = field(default_factory=dict)
    fields: dict[str, Key] = field(default_factory=dict)  # Set on `self`.
    expects: set[str] = field(default_factory=set)  # Read on `self`.


class Star(Struct, array_like=True, gc=False):
    module: str
    certain: bool  # Not under an `if` or a `try`.


class Exports(Struct, array_like=True, gc=False):
    """`__all__`: these names, and those of these modules' `__all__`."""

    names: list[str] = field(default_factory=list)
    modules: list[Reference] = field(default_factory=list)


class Interface(Struct, array_like=True):
    names: dict[str, tuple[Reference, ...]] = field(default_factory=dict)
    stars: list[Star] = field(default_factory=list)
    exports: Exports | None = None
    classes: dict[Key, Class] = field(default_factory=dict)
    functions: dict[Key, Function] = field(default_factory=dict)


class Summary(Struct, array_like=True):
    """The parts are decoded when they are needed."""

    interface: Raw
    units: list[Raw]  # Each a list of operations.
    class_lines: dict[Key, dict[str, int]]  # Of each class, under "", and of its methods.
    orm: bytes = b""  # A `Draft`.


def path_of(key: Key) -> str:
    return key.rpartition("\0")[2]


def member_key(owner: Key, name: str, separator: str = ".") -> Key:
    """The key of the symbol `name` in the symbol `owner`."""
    return owner.replace("\0", f"{separator}{name}\0", 1)


def owner_key(member: Key) -> Key:
    name, _, path = member.partition("\0")
    return f"{name.rpartition('.')[0]}\0{path}"


def accessor_key(getter: Key, role: str) -> Key:
    """A property's `setter` or `deleter` is a function of its own, though no symbol."""
    return member_key(getter, role, "#")
