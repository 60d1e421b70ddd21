"""What the reader notes of a document, for the linker."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field

Kind = Literal["requirements", "domain"]
Form = Literal["name", "path", "endpoint", "table", "screen"]


class Mention(Struct, array_like=True, frozen=True):
    """`table` and `screen` are for words that the text calls one. `is_code`: it is marked up."""

    form: Form
    text: str
    line: int
    is_code: bool = False


class Requirement(Struct, array_like=True):
    """`anchor` is unique in its document. `flags` have their lines."""

    name: str
    line: int
    id: str = ""
    anchor: str = ""
    paragraphs: list[str] = field(default_factory=list)
    stories: list[str] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)
    flags: dict[str, int] = field(default_factory=dict)
    mentions: list[Mention] = field(default_factory=list)
    parts: list[Requirement] = field(default_factory=list)


class Domain(Struct, array_like=True):
    name: str
    domain: str
    status: str
    line: int
    mentions: list[Mention]


class Document(Struct, array_like=True):
    requirements: list[Requirement] = field(default_factory=list)
    domain: Domain | None = None
