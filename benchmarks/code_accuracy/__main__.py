"""Compares the `compiler` calls within a package with a trace, or samples them to be checked."""

from __future__ import annotations

import json
import random
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.code_accuracy.analysis import Analysis, read_files
from graphdb.code.python.ir import path_of

Symbol = tuple[str, str]  # A path, and a name within the file. Top-level code has an empty one.
Edges = dict[tuple[Symbol, Symbol], list[int]]

_PACKAGE = click.argument("package", type=click.Path(exists=True, file_okay=False, path_type=Path))
_TRACE = click.argument("trace", type=click.Path(exists=True, dir_okay=False, path_type=Path))


def found_calls(package: Path) -> tuple[Edges, set[tuple[Symbol, Symbol]]]:
    """The calls with their lines, and those among them that are only reached by dispatch."""
    analysis = Analysis(package.resolve().name).update(read_files(package))
    modules = {p: o.facts.entities[0].qualified_name for p, o in analysis.outlines.items()}
    symbols = {
        key: (path_of(key), entity.qualified_name[len(modules[path_of(key)]) + 1 :])
        for key, entity in analysis.entities().items()
    }
    edges: Edges = defaultdict(list)
    plain = set()
    for link in analysis.links("CALLS"):
        if link.confidence == "compiler" and link.end in symbols:
            edges[edge := (symbols[link.start], symbols[link.end])] += link.lines
            if not link.values:
                plain.add(edge)
    return edges, edges.keys() - plain


def traced_calls(trace: Path) -> Edges:
    """A lambda's calls are those of the symbol around it. A call to one leads to no symbol."""
    edges: Edges = defaultdict(list)
    for path, caller, line, callee_path, callee in json.loads(trace.read_text()):
        if not callee.endswith(">"):
            edges[(path, _named(caller)), (callee_path, _named(callee))].append(line)
    return edges


def _named(qualified_name: str) -> str:
    return ".".join(part for part in qualified_name.split(".") if not part.startswith("<"))


def _show(package: Path, edge: tuple[Symbol, Symbol], line: int, note: str = "") -> None:
    (path, caller), (callee_path, callee) = edge
    source = (package / path).read_bytes().splitlines()[line - 1].decode(errors="replace")
    click.echo(f"{path}:{line} {caller} -> {callee_path} {callee}{note}\n    {source.strip()}")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@_PACKAGE
@_TRACE
@click.option("--missed", is_flag=True, help="List the calls that were not found.")
def recall(package: Path, trace: Path, missed: bool) -> None:
    """The share of the traced pairs of caller and callee that the analyzer finds."""
    (found, dispatched), traced = found_calls(package), traced_calls(trace)
    missing = sorted(traced.keys() - found.keys())
    for edge in missing if missed else ():
        _show(package, edge, traced[edge][0])
    click.echo(
        f"{package.name}: recall {1 - len(missing) / len(traced):.1%} of {len(traced)} traced; "
        f"{len(found)} found, {len(dispatched)} of them by dispatch"
    )


@main.command()
@_PACKAGE
@_TRACE
@click.option("--size", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
def sample(package: Path, trace: Path, size: int, seed: int) -> None:
    """Draw found calls at random, and print those that the trace does not confirm."""
    (found, dispatched), traced = found_calls(package), traced_calls(trace)
    drawn = random.Random(seed).sample(sorted(found), min(size, len(found)))
    unconfirmed = sorted(edge for edge in drawn if edge not in traced)
    for edge in unconfirmed:
        _show(package, edge, min(found[edge]), " (dispatch)" if edge in dispatched else "")
    click.echo(f"{len(drawn) - len(unconfirmed)} of {len(drawn)} are confirmed by the trace")


if __name__ == "__main__":
    main()
