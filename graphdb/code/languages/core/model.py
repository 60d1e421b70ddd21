"""The outline of a file, in no particular language. It is all that linking knows of the file."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field

Kind = Literal[
    "script", "class", "interface", "object", "namespace", "extension", "alias",
    "function", "constructor", "variable",
]  # fmt: skip
TYPES = frozenset({"class", "interface", "object", "namespace", "alias"})
CONTAINERS = TYPES | {"extension"}

# What a term stands for, in terms of its fields.
Op = Literal[
    "unknown",
    "name",  # `name`, looked up in the frame `of`, then in the file and its imports
    "member",  # `of.name`
    "call",  # `of(args)`, with a label or "" for each argument
    "new",  # The constructor of the class or instance `of`
    "function",  # The function `of`, where the syntax says that it is one
    "instance",  # A value of the type `of`, with the type arguments `args`
    "super",  # The instance `of`, seen as its bases
    "element",  # What the collection `of` holds
    "await",  # What the promise `of` gives
    "declared",  # The declaration `number`
    "same",  # `of`, under another name
    "local",  # The value of `of`, held in a local variable
    "tested",  # The value `of`, which a test of its type may have narrowed
    "result",  # Result `number` of the call `of`
    "record",  # The values `args`, as members called `labels`
    "module",  # What the import `name` leads to
    "builtin",  # The language's own type `name`
    "frame",  # The members of `of` are in scope, then those of the frame `args[0]`
]
UNKNOWN = 0  # Terms are known by their place in `Unit.terms`.
SCRIPT = 0  # And so are declarations.
TRAILING = "{"  # The label of a closure that follows the brackets of a call.


class Term(Struct, array_like=True, frozen=True, gc=False):
    op: Op
    name: str = ""
    of: int = UNKNOWN
    args: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()
    number: int = 0


class Parameter(Struct, array_like=True, frozen=True, gc=False):
    label: str = ""  # What a caller calls it.
    type: str = ""  # As written, to tell overloads apart. Empty for a type variable.
    optional: bool = False
    variadic: bool = False


class Declaration(Struct, array_like=True, gc=False):
    kind: Kind
    name: str
    id: str  # Its qualified name, unless something of another kind in the file has that too.
    parent: int
    member: bool = True  # Whether it is found by name in its parent, unlike a local function.
    static: bool = False
    private: bool = False  # To its file.
    companion: bool = False
    value: int = UNKNOWN  # What a variable holds, a function returns or an alias means.
    receiver: int = UNKNOWN  # The type that it adds to, from outside that type's body.
    receiver_name: str = ""
    bases: list[int] = field(default_factory=list)
    parameters: list[Parameter] = field(default_factory=list)
    shape: int = UNKNOWN  # A record of all the types in its signature, for structural typing.


class Site(Struct, array_like=True, frozen=True, gc=False):
    role: Literal["call", "use", "type", "import"]
    owner: int
    term: int
    line: int


class Unit(Struct, array_like=True):
    package: str = ""  # The scope that it shares with other files.
    context: str = ""
    declarations: list[Declaration] = field(default_factory=list)
    terms: list[Term] = field(default_factory=lambda: [Term("unknown")])
    imports: dict[str, list[int]] = field(default_factory=dict)
    wildcards: list[int] = field(default_factory=list)  # Modules and types imported whole.
    exports: dict[str, list[int]] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # Of the declarations.
    fingerprint: bytes = b""  # Of all that other files can see: not of `sites` or `lines`.
