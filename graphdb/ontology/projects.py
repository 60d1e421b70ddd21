"""The node that each project has in the environment."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from typing import Any

from graphdb.ontology import lookup, scaffold
from graphdb.ontology.editor import Editor
from graphdb.storage.keys import FIRST_ROW


def new_traits() -> dict[str, Any]:
    return {"token": uuid.uuid4().hex}


def declare(
    editor: Editor, name: str, strict: bool | None, create_files: Callable[[int], None]
) -> None:
    nref = editor.ontology.holder("project", name)
    if nref is None:
        nref = editor.create("instance", name, [scaffold.PROJECTS], traits=new_traits())
        create_files(nref)
    if strict is not None:
        editor.set_traits(nref, strict=strict)


def drop(editor: Editor, nref: int) -> None:
    ontology = editor.ontology
    lookup.existing(ontology, nref)  # Another process may have been quicker.
    for part, _ in list(editor.tx.rows(scaffold.CHILD, FIRST_ROW, nref)):
        editor.set_parents(part, [])
    editor.disconnect(nref)
    editor.remove(nref)
