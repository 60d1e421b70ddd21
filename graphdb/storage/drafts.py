"""A new database directory that appears whole and on disk, or not at all."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from graphdb.errors import StorageError, ValidationError
from graphdb.storage.layout import DATA_FILE, environment_path, remove_tree, sync_directory

# What a mount point starts with, and what a killed process leaves behind.
_NO_DATA = re.compile(r"lost\+found|\.graphdb-draft-[0-9a-f]{32}")


def draft_name() -> str:
    return f".graphdb-draft-{uuid.uuid4().hex}"


@contextmanager
def new_database(path: str) -> Iterator[str]:
    """A directory to build in. If the block succeeds, its contents become the database at `path`.

    `path` is missing, or an empty directory. Such a directory is filled and not replaced: it may
    be a mount point, and its owner and mode are the user's choice.
    """
    target = os.path.realpath(path)
    with writing_to(path):
        _refuse_data(path, target)
        in_place = os.path.isdir(target)
        home = target if in_place else os.path.dirname(target)
    draft, made = os.path.join(home, draft_name()), _missing_directories(home)
    try:
        with writing_to(path):
            os.makedirs(draft)
        yield draft
        with writing_to(path):
            _sync_tree(draft)
            _refuse_data(path, target)
            if in_place:
                _move_contents(draft, target)
            else:
                os.rename(draft, target)  # This fails rather than replace anything with data.
            for directory in home, *map(os.path.dirname, made):
                sync_directory(directory)
    except BaseException:
        remove_tree(draft, ignore_errors=True)
        with suppress(OSError):  # Only an empty directory goes.
            for directory in made:
                os.rmdir(directory)
        raise


@contextmanager
def writing_to(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # Not a fault: the reader has had enough.
        raise
    except OSError as error:
        raise StorageError(f"can't write {path}: {error.strerror or error}") from None


def _refuse_data(path: str, target: str) -> None:
    if not os.path.lexists(target):
        return
    if not os.path.isdir(target):
        found = "a file"
    elif os.path.lexists(environment_path(target)):
        found = "a database"
    elif not all(map(_NO_DATA.fullmatch, os.listdir(target))):
        found = "a directory that is not empty"
    else:
        return
    raise ValidationError(f"{path} is {found}; name a new directory, as nothing is overwritten")


def _missing_directories(path: str) -> list[str]:
    """Innermost first."""
    missing = []
    while not os.path.lexists(path):
        missing.append(path)
        path = os.path.dirname(path)
    return missing


def _sync_tree(top: str) -> None:
    for directory, _, files in os.walk(top, topdown=False):
        if DATA_FILE in files:
            with open(os.path.join(directory, DATA_FILE), "rb") as file:
                os.fsync(file.fileno())
        sync_directory(directory)


def _move_contents(draft: str, target: str) -> None:
    """The environment goes last, because it is what makes a directory a database."""
    last, moved = os.path.basename(environment_path(draft)), []
    try:
        for name in set(os.listdir(draft)) - {last}:
            os.rename(os.path.join(draft, name), os.path.join(target, name))
            moved.append(name)
        sync_directory(target)
        os.rename(os.path.join(draft, last), os.path.join(target, last))
    except BaseException:
        if os.path.lexists(environment_path(draft)):
            for name in moved:
                os.rename(os.path.join(target, name), os.path.join(draft, name))
        raise
    os.rmdir(draft)
