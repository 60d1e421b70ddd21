"""Reads code that has no mark of Android, but may hold a client's routes or state."""

from __future__ import annotations

import re

from graphdb.code.analysis import Outline
from graphdb.code.application.registry import ANDROID_CODE
from graphdb.code.application.screens.android import code
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import as_utf8


def parse(path: str, context: str, data: bytes) -> Outline:
    if re.search(ANDROID_CODE, as_utf8(data).decode()):
        return Outline(Facts())  # The other reader has it.
    return code.parse(path, context, data)
