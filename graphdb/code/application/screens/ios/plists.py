"""Reads an application's Info.plist, for its main storyboard and its URL schemes."""

from __future__ import annotations

from itertools import pairwise

from msgspec import Struct, field, msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.markup import MarkupError, parse_xml
from graphdb.code.application.screens.ios.notes import is_library
from graphdb.code.facts import Facts, Problem


class Info(Struct, array_like=True):
    storyboards: list[str] = field(default_factory=list)
    schemes: list[str] = field(default_factory=list)


def parse(path: str, context: str, data: bytes) -> Outline:
    if is_library(path) or data.startswith(b"bplist"):  # A binary one is a build's product.
        return Outline(Facts())
    try:
        root = parse_xml(data)
    except MarkupError as error:
        return Outline(Facts(problems=[Problem(path, error.line, error.message)]))
    info = Info()
    for key, value in (pair for one in root.walk() for pair in pairwise(one.children)):
        name = key.text.strip() if key.tag == "key" else ""
        if name.startswith(("UIMainStoryboardFile", "UISceneStoryboardFile")):
            info.storyboards.append(value.text.strip())
        elif name == "CFBundleURLSchemes":  # `$(NAME)` is known only to the build.
            info.schemes += [one.text.strip() for one in value.children if "$" not in one.text]
    return Outline(Facts(), msgpack.encode(info) if info != Info() else b"")
