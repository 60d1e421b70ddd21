"""What one `.proto` file declares, before its names are resolved."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, field

Options = dict[str, list[Any]]
"""Each name's values, which are scalars or options. `(a).b = 1` and `(a) = {b: 1}` are alike."""


class Declared(Struct, array_like=True):
    name: str
    line: int
    comment: str
    options: Options


class Member(Declared):
    """A field. `key` is the type of a map's keys."""

    type: str
    number: int
    cardinality: str = ""
    key: str = ""
    oneof: str = ""


class Message(Declared):
    """Or an enumeration, which has `values`. Its `name` starts with those of the ones around it."""

    members: list[Member] = field(default_factory=list)
    oneofs: list[Declared] = field(default_factory=list)
    values: list[str] | None = None


class Extension(Struct, array_like=True):
    extended: str
    scope: str  # The message that it is written in.
    member: Member


class Method(Declared):
    request: str
    response: str
    streaming: str


class Service(Declared):
    methods: list[Method]


class Import(Struct, array_like=True):
    name: str
    line: int
    is_public: bool


class ProtoFile(Struct, array_like=True):
    package: str = ""
    imports: list[Import] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)  # Each after the one around it.
    extensions: list[Extension] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    is_whole: bool = True  # Every declaration could be parsed.

    def extend(self, more: ProtoFile) -> None:
        self.package = self.package or more.package
        self.imports += more.imports
        self.messages += more.messages
        self.extensions += more.extensions
        self.services += more.services


def dotted(*names: str) -> str:
    return ".".join(filter(None, names))


def option(options: Options, *names: str) -> list[Any]:
    """The values at the end of a path of names."""
    found: list[Any] = [options]
    for name in names:
        found = [value for each in found if isinstance(each, dict) for value in each.get(name, ())]
    return found
