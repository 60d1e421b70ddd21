"""Declaring the ontology of code, unless that would disturb what users have."""

from __future__ import annotations

import functools
import re
from importlib import resources
from typing import NamedTuple

from graphdb import Project


class Declarations(NamedTuple):
    statements: list[str]
    classes: set[str]


@functools.cache
def declarations() -> Declarations:
    text = resources.files("graphdb.schemas").joinpath("code.cypher").read_text()
    statements = [" ".join(each.split()) for each in re.sub("//.*", "", text).split(";")[:-1]]
    return Declarations(statements, set(re.findall(r"CLASS (\w+) ?(?:EXT|\n)", text)))


def declare(db: Project) -> None:
    with db.environment.transaction() as env:
        for statement in declarations().statements:
            env.query(statement)
