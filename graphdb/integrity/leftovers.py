"""Directories that a crash left behind. They waste space, and harm nothing."""

from __future__ import annotations

import fcntl
import os
import re
import time
from typing import NamedTuple

from graphdb.ontology.model import Ontology
from graphdb.storage import layout
from graphdb.storage.pages import may_hold_data

_DRAFT = re.compile(r"\.(environment|graphdb-draft|[0-9]+)-[0-9a-f]{32}")
_PROJECT = re.compile(r"[1-9][0-9]{0,17}")
_FILE = re.compile(r"data\.mdb|lock\.mdb(\.[0-9a-f]+)?|\w+\.lock")
# An environment's draft is written under no lock, so only its age shows that it is abandoned.
_ABANDONED_AFTER = 60


class Directory(NamedTuple):
    path: str
    project: int | None  # None for a draft.


def directories(path: str) -> list[Directory]:
    """A database's drafts and project directories. Anything else there is not ours."""
    found = []
    projects = os.path.dirname(layout.project_path(path, 0))
    for parent in path, projects:
        try:
            names = sorted(os.listdir(parent))
        except OSError:
            continue  # Each project that needs it is reported.
        for name in names:
            draft = _DRAFT.fullmatch(name)
            if draft and draft[1].isdigit() == (parent == projects):
                found.append(Directory(os.path.join(parent, name), None))
            elif parent == projects and _PROJECT.fullmatch(name):
                found.append(Directory(os.path.join(parent, name), int(name)))
    return found


def classify(directory: Directory, ontology: Ontology, last_nref: int) -> tuple[str, bool]:
    """What a directory that no project has is, and whether nothing in it is needed."""
    path, project = directory
    if os.path.basename(path).startswith(".graphdb-draft"):
        return "is an unfinished backup or restore", False
    try:
        if os.path.islink(path) or not all(map(_FILE.fullmatch, os.listdir(path))):
            return "belongs to no project, and holds files that are not graphdb's", False
        if os.path.basename(path).startswith(".environment"):
            touched = max(os.path.getmtime(os.path.join(path, n)) for n in ["", *os.listdir(path)])
            return "is a draft of the environment", time.time() - touched > _ABANDONED_AFTER
    except OSError as error:
        return f"belongs to no project, and can't be read ({error.strerror})", False
    if not may_hold_data(path):
        return "is an empty project whose creation has not finished", True
    # Nrefs are never reused, and only an instance of the environment leaves no tombstone.
    floor = min(ontology.names["engine"].values(), default=last_nref)
    if project is not None and floor < project <= last_nref and project not in ontology.records:
        return "is what remains of a dropped project", True
    return "holds data, but belongs to no project", False


def is_open_elsewhere(path: str) -> bool:
    """Whether another process has the database open. This one must not: it would lose its lock."""
    try:
        with open(os.path.join(path, "lock.mdb"), "r+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1)  # LMDB shares the first byte.
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False
