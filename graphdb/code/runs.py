"""The run modes, which are the same whoever supplies the facts."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Mapping

from graphdb import Environment, Project
from graphdb.code import ontology, stored, writes
from graphdb.code.facts import Facts, Key, Problem
from graphdb.code.layout import layout
from graphdb.code.reports import IndexReport, Stale
from graphdb.code.sheets import SYMBOLS, Sheet, merged, sheet_of
from graphdb.code.writer import Writer


def apply(
    db: Project | Environment,
    facts: Mapping[str, Facts],
    *,
    repository: str,
    producer: str,
    wipe: bool = False,
    prune: bool = False,
    force: bool = False,
) -> IndexReport:
    """Replace all that a producer has said of a repository, in one transaction.

    `facts` are by path, with "" for those of no file. The repository is made if it is missing, and
    so is each file whose key the facts use, with its directories. A link may use the key of any
    entity of the repository, and must give a relationship's first name. An entity that another
    producer has declared is left as it is. A link whose end is nowhere is reported as a problem.
    """
    db = db.project() if isinstance(db, Environment) else db
    sheets = [sheet_of(path, facts[path]) for path in sorted(facts)]
    used = {key for sheet in sheets for ends in sheet.edges for key in ends[1:]}
    used.update(k for sheet in sheets for e in sheet.nodes.values() for k in (e.key, e.parent))
    paths = {key.removeprefix("file:") for key in used if key.startswith("file:")}
    usage = Counter(key for sheet in sheets for key in included(sheet))
    total = merged([*sheets, sheet_of("", layout(repository, paths, usage))])
    ontology.declare(db)
    with db.transaction() as tx:
        writer, run = Writer(tx, repository, producer), new_token()
        if wipe:
            writes.delete_nodes(tx, [n.nref for n in stored.nodes_of(tx, writer.producer).values()])
        writer.write(total)
        stale = stored.stale_nodes_of(tx, writer.producer).values()
        if prune:
            writes.delete_nodes(tx, [node.nref for node in stale])
    problems: list[Problem] = [*writer.problems, *(p for each in sheets for p in each.problems)]
    return IndexReport(
        repository,
        run,
        len(paths),
        len(facts),
        sum(each.cls in SYMBOLS for each in total.nodes.values()),
        len(total.edges),
        sum(len(each.values.get("unresolved_calls", ())) for each in total.nodes.values()),
        writer.stats,
        [Stale(n.labels[0], n.values["qualified_name"], None, []) for n in stale],
        prune,
        problems,
    )


def included(sheet: Sheet) -> list[Key]:
    return sorted({end for type_, _, end in sheet.edges if type_ == "INCLUDES"})


def new_token() -> str:
    """Unique, and in the order of time."""
    seconds, rest = divmod(time.time_ns(), 10**9)
    moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{moment}.{rest // 1000:06}Z-{os.urandom(4).hex()}"
