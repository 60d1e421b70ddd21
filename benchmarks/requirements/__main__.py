"""Indexes a copy of each package with its cases as a product document, and scores the links."""

from __future__ import annotations

import re
import shutil
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import click

import graphdb
from graphdb.code import index

_LINKS = """MATCH (r:Requirement)
RETURN r.name, [(s)-[i:IMPLEMENTS]->(r) | [s.qualified_name, i.via, i.score]]"""


def links_of(package: Path, cases: list[list[str]]) -> dict[str, list[tuple[str, str, float]]]:
    with tempfile.TemporaryDirectory() as root, graphdb.temporary() as env:
        shutil.copytree(package, Path(root, package.name), ignore=shutil.ignore_patterns("locale"))
        Path(root, "PRD.md").write_text("".join(f"## {name}\n{text}\n" for name, text, _ in cases))
        index(env, root)
        return {row[0]: row[1] for row in env.project().query(_LINKS)}


@click.command()
@click.argument("packages", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--verbose", is_flag=True, help="Show each link.")
def main(packages: tuple[Path, ...], verbose: bool) -> None:
    """PACKAGES are folders named flask, requests, click or django."""
    cases = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())
    right, total = Counter[str](), Counter[str]()

    def count(measure: str, is_right: bool) -> None:
        right[measure] += is_right
        total[measure] += 1

    for package in packages:
        if package.name not in cases:
            raise click.BadParameter(f"there are no cases for {package.name}")
        found = links_of(package, cases[package.name])
        for name, _, pattern in cases[package.name]:
            verdicts = [bool(pattern and re.search(pattern, link[0])) for link in found[name]]
            if pattern:
                count("implemented, and found", any(verdicts))
            else:
                count("not implemented, and left unmapped", not verdicts)
            if verbose:
                click.echo(f"{name}{'' if pattern else ' (not implemented)'}")
            for (symbol, via, score), verdict in zip(found[name], verdicts, strict=True):
                count(f"links via {via} that are right", verdict)
                if verbose:
                    click.echo(f"  {'right' if verdict else 'WRONG'} {score} {via} {symbol}")
    for measure in sorted(total):
        click.echo(f"{measure}: {right[measure]} of {total[measure]}")


if __name__ == "__main__":
    main()
