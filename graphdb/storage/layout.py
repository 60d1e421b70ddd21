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


def project_directories(path: str) -> list[str]:
    home = os.path.join(path, "projects")
    try:
        return [os.path.join(home, name) for name in os.listdir(home) if name.isdigit()]
    except OSError:
        return []


def remove_tree(path: str, *, ignore_errors: bool = False) -> None:
    import shutil  # It loads three compression libraries, and a reader removes nothing.

    shutil.rmtree(path, ignore_errors=ignore_errors)


def sync_directory(path: str) -> None:
    """Make the names in a directory as lasting as the files that they lead to."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
