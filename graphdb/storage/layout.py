"""Where a database's files are.

environment/      the ontology
projects/NREF/    each project's instances; its name is data, and never part of a path
"""

from __future__ import annotations

import os

DATA_FILE = "data.mdb"


def environment_path(path: str) -> str:
    return os.path.join(path, "environment")


def project_path(path: str, project: int) -> str:
    return os.path.join(path, "projects", str(project))


def sync_directory(path: str) -> None:
    """Make the names in a directory as lasting as the files that they lead to."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
