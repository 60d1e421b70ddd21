"""Telling which of the entities that a run lost have become which of those that it made."""

from __future__ import annotations

from contextlib import suppress

from graphdb.code import staleness, writes
from graphdb.code.discovery import FileTree
from graphdb.code.facts import STATEMENTS
from graphdb.code.history import archiving, chunks, records
from graphdb.code.history.matching import BY_TEXT, FILES, FOLDERS, Matching, Side
from graphdb.code.reports import Rename
from graphdb.code.sheets import SYMBOLS
from graphdb.code.writer import Writer
from graphdb.errors import StorageError

_APPLICATION = ("Screen", "Requirement", "Endpoint", "DataModel", "Frame", "Component")
_MEMBERS = ("Parameter", "Script", "Frame", "Component", "Field", "DeepLink")  # Not reported.
_KINDS = SYMBOLS.union(FILES, FOLDERS, STATEMENTS, _APPLICATION, _MEMBERS)


def settle(writer: Writer, tree: FileTree, sync_id: int) -> list[Rename]:
    """Find and carry out the renames. The history must still be that of the run before."""
    lost = {node.nref: node.labels[0] for node in writer.lost if node.labels}
    kinds = _KINDS.intersection(lost.values())
    if not kinds.intersection(writer.made.values(), (*BY_TEXT, *_APPLICATION)):
        return []
    kinds = kinds.union(FOLDERS)  # A module may become a directory, or the reverse.
    db, repository = writer.db, writer.numbers.repository
    old, new = (
        Side(writer, [nref for nref, cls in side.items() if cls in kinds])
        for side in (lost, writer.made)
    )
    with suppress(StorageError):  # A history that users have spoilt doesn't stop a run.
        for version in records.versions_at(db, repository, old.paths(), sync_id):
            with suppress(StorageError):
                old.contents[version.file_path] = chunks.read(db, version)
    new.contents = {path: tree.read(path) or b"" for path in new.paths()}
    matching = Matching(old, new)
    if kinds.intersection(_APPLICATION):
        from graphdb.code.history import application

        application.extend(matching, writer)
    if not matching.successors:
        return []
    callers = {
        (each.cls, each.qualified_name, each.path): each.callers
        for each in staleness.report(db, writer.producer)
    }
    renames, notes = [], {}
    for nref, successor in matching.successors.items():
        before, after = old.entities[nref], new.entities[successor]
        if before.cls in STATEMENTS:
            continue
        notes[nref] = {"path": before.path, "renamed_to": after.qualified_name, "sync_id": sync_id}
        if before.cls not in _MEMBERS:
            names = before.qualified_name, after.qualified_name
            score = round(matching.scores[nref], 3)
            left = callers.get((before.cls, before.qualified_name, before.path), [])
            renames.append(Rename(before.cls, *names, before.path, after.path, score, left))
    archiving.hand_over(writer, matching.successors, notes)
    spent = [
        n for n, each in old.entities.items() if each.cls in STATEMENTS and each.parent in notes
    ]
    writes.delete_nodes(db, spent)
    writer.stats["nodes_updated"] -= len(spent)
    writer.stats["nodes_deleted"] += len(spent)
    return sorted(renames, key=lambda each: (each.old_path, each.old_name, each.cls))
