"""Reads a Kotlin or Java file of an Android client. Its analyzer reports its syntax errors."""

from __future__ import annotations

import re

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.screens.android.java import JavaLowering
from graphdb.code.application.screens.android.kotlin import KotlinLowering
from graphdb.code.application.screens.android.modules import is_test
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import as_utf8, syntax_tree
from graphdb.code.languages.java import JavaWalker
from graphdb.code.languages.kotlin import KotlinWalker

_MINIFIED = re.compile(rb"[^\n]{20000}")


def parse(path: str, context: str, data: bytes) -> Outline:
    source = as_utf8(data)
    if is_test(path) or any(map(_MINIFIED.match, source.split(b"\n"))):
        return Outline(Facts())
    if path.lower().endswith(".java"):
        unit = JavaLowering(syntax_tree(JavaWalker, source).root_node).unit
    else:
        unit = KotlinLowering(syntax_tree(KotlinWalker, source).root_node).unit
    return Outline(Facts(), msgpack.encode(unit))
