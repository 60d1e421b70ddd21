"""The demo, and the Python and Cypher in the docs, run, and say what they claim to."""

import doctest
import re
import runpy
from pathlib import Path

import pytest

from graphdb.cli.table import table_lines

ROOT = Path(__file__).parent.parent
# Statements, and perhaps the table that the last of them gives.
CYPHER = re.compile(r"```cypher\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


def pages_with(mark):
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    pages.remove(ROOT / "docs/tutorial.md")  # Its steps depend on each other: test_tutorial.py.
    return [pytest.param(p, id=p.name) for p in pages if mark in p.read_text(encoding="utf-8")]


def test_the_demo(capsys):
    runpy.run_path(str(ROOT / "examples/fleet/demo.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "Bike 2 | ['CargoBike'] | grey | 3" in printed
    assert "The latch is red at the parent level, as Van 7 is." in printed
    assert printed.count("Northfield Works | Van 7") == 2
    assert "['Harbour', 'Old Mill', 'Quarry'] | [12, 21]" in printed


@pytest.mark.parametrize("page", pages_with(">>> "))
def test_a_pages_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A closing fence would be read as more expected output.
    text = page.read_text(encoding="utf-8").replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples).failed == 0


@pytest.mark.parametrize("page", pages_with("```cypher"))
def test_a_pages_cypher(page, db):
    for statements, table in CYPHER.findall(page.read_text(encoding="utf-8")):
        for statement in filter(str.strip, re.split(r";$", statements, flags=re.MULTILINE)):
            result = db.query(statement)
        if table:
            *lines, _count = table_lines(result.columns, result, None, "utf-8")
            assert [line.rstrip() for line in lines] == table.splitlines(), statement
