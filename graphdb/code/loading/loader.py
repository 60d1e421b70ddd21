"""Loading facts files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from graphdb import Environment, Project
from graphdb.code import runs
from graphdb.code.facts import Problem
from graphdb.code.loading.assembly import Assembly, names_in
from graphdb.code.loading.lines import read
from graphdb.code.loading.vocabulary import Vocabulary
from graphdb.code.reports import IndexReport
from graphdb.errors import ConstraintError, QueryError, ValidationError, ViolationError

_MOST_LISTED = 100

File = str | os.PathLike[str]


class FactsError(ValidationError):
    """Facts that can't be loaded. `problems` has each bad line, with its file and cause."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


def load(
    db: Project | Environment,
    files: File | Sequence[File],
    *,
    repository: str | None = None,
    producer: str = "facts",
    wipe: bool = False,
    prune: bool = False,
    force: bool = False,
) -> IndexReport:
    """Replace what a producer has said of a repository with the facts in JSON-lines files.

    `repository` defaults to the project's only one, or without any to the first file's name. The
    run modes are those of `index`. Raises `FactsError`, and writes nothing, if any line is bad.
    """
    db = runs.project_of(db)
    paths = _paths(files)
    repository = _only_repository(db, paths[0]) if repository is None else repository
    runs.checked_name(repository, "repository")
    runs.checked_name(producer, "producer")
    problems: list[Problem] = []
    broken: set[str] = set()
    lines = [line for path in paths for line in read(path, problems, broken)]
    if not (lines or problems or wipe or prune):
        raise FactsError(
            f"there are no facts in {', '.join(paths)}; prune if the earlier ones should all go"
        )
    assembly = Assembly(repository, Vocabulary(db), broken, problems)
    assembly.declare(lines)
    assembly.directory.add_stored(db, repository, producer, names_in(lines))
    assembly.connect(lines)
    if problems:
        raise _refusal(sorted(problems, key=lambda each: (paths.index(each.path), each.line)))
    modes = {"wipe": wipe, "prune": prune, "force": force}
    try:
        return runs.apply(db, assembly.facts, repository=repository, producer=producer, **modes)
    except QueryError as error:  # Its place is in the writer's own Cypher, which is of no help.
        if isinstance(error, ConstraintError):
            raise ViolationError(f"nothing was loaded, as {error.message}") from None
        raise


def _paths(files: File | Sequence[File]) -> list[str]:
    given: Sequence[Any] = files if isinstance(files, list | tuple) else [files]
    if not given or not all(isinstance(each, str | os.PathLike) for each in given):
        raise ValidationError(f"expected the path of a file, or a list of those, got {files!r:.60}")
    return list(dict.fromkeys(map(os.fsdecode, given)))


def _only_repository(db: Project, path: str) -> str:
    rows = db.query("MATCH (r:Repository) WHERE r._key IS NOT NULL RETURN r.name ORDER BY r.name")
    names = [str(name) for (name,) in rows]
    if len(names) > 1:
        raise ValidationError(f"name the repository to load into: {', '.join(names)}, or a new one")
    return names[0] if names else os.path.splitext(os.path.basename(path))[0]


def _refusal(problems: list[Problem]) -> FactsError:
    count = len(problems)
    lines = [f"nothing was loaded, as {count:,} {'line is' if count == 1 else 'lines are'} bad:"]
    lines += [f"  {each}" for each in problems[:_MOST_LISTED]]
    if count > _MOST_LISTED:
        lines.append(f"  and {count - _MOST_LISTED:,} more")
    return FactsError("\n".join(lines), problems)
