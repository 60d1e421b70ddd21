"""Graphs that are loaded from facts, so that these tests depend on no parser."""

import json

import pytest
from click.testing import CliRunner

import graphdb
from graphdb import code
from graphdb.cli import main


def lines_of(sketch):
    """`Class a.B a.py:3` is an entity, and `a.f CALLS a.g 7 regex` a relationship."""
    for text in filter(str.strip, sketch.splitlines()):
        first, second, *rest = text.split() if text.strip()[0] != "{" else (None, None)
        if first is None:
            yield json.loads(text)
        elif second == "?":
            yield {"unresolved": rest[0], "from": first, "line": int(rest[1])}
        elif second.isupper() and len(second) > 1:
            start, end = (_end(each) for each in (first, rest[0]))
            line = {"relationship": second, "from": start, "to": end}
            yield line | {"line" if w.isdigit() else "source": _word(w) for w in rest[1:]}
        else:
            file, _, line = rest[0].partition(":") if rest else (None, "", "")
            yield {"entity": first, "qualified_name": second, "file": file, "line": int(line or 0)}


def _end(name):
    if name.startswith("!"):
        return {"external": name[1:]}
    return {"file": name} if name.endswith(".py") else name


def _word(word):
    return int(word) if word.isdigit() else word


@pytest.fixture
def env(tmp_path):
    with graphdb.open(tmp_path / "db", sync=False) as environment:
        yield environment


@pytest.fixture
def supply(db, tmp_path):
    def supply(sketch, **options):
        file = tmp_path / "facts.jsonl"
        file.write_text("".join(json.dumps(each) + "\n" for each in lines_of(sketch)))
        return code.load(db, file, **{"repository": "repo"} | options)

    return supply


@pytest.fixture
def run(env, tmp_path, monkeypatch):
    """Run `graphdb code ...` on the test's database, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **options):
        words = ["code", *arguments, "--db", "db"]
        result = CliRunner(**options).invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
