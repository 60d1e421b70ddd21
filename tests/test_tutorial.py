"""The tutorial, from top to bottom in one directory, prints what it says it does."""

import doctest
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from graphdb.cli import main

PAGE = Path(__file__).parent.parent / "docs" / "tutorial.md"
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)
PROMPT = re.compile(r"^(?:default.*?>| +\.\.\.) (.*\n)", re.MULTILINE)
TIME = re.compile(r",? (?:in )?[\d.]+ m?s\b")


def printed(arguments, script=None):
    return CliRunner().invoke(main, arguments, input=script, catch_exceptions=False).output


def comparable(text):
    """Without times, and with the plain rules that a table has when it goes to a pipe."""
    lines = TIME.sub("", text).translate(str.maketrans("│┼─", "|+-")).splitlines()
    return [line.rstrip() for line in lines]


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHDB_PATH", raising=False)
    blocks = BLOCK.findall(PAGE.read_text(encoding="utf-8"))
    assert {language for language, _, _ in blocks} == {"csv", "console", "text", "python"}
    for language, title, text in blocks:
        if language == "csv":
            Path(title).write_text(text)
        elif language == "console":
            for entry in text.split("$ graphdb ")[1:]:
                command, _, expected = entry.partition("\n")
                assert comparable(printed(shlex.split(command))) == comparable(expected), command
        elif language == "text":
            found = printed(["shell"], "".join(PROMPT.findall(text)))
            assert comparable(found) == comparable(PROMPT.sub("", text)), text
        else:
            examples = doctest.DocTestParser().get_doctest(text, {}, PAGE.name, str(PAGE), 0)
            assert doctest.DocTestRunner().run(examples).failed == 0
