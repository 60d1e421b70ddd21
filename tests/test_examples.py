"""The demo and the Python in the docs run, and say what they claim to."""

import doctest
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if ">>> " in page.read_text()
]


def test_the_demo(capsys):
    runpy.run_path(str(ROOT / "examples/fleet/demo.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "Bike 2 | ['CargoBike'] | grey | 3" in printed
    assert "The latch is red at the parent level, as Van 7 is." in printed
    assert printed.count("Northfield Works | Van 7") == 2
    assert "['Harbour', 'Old Mill', 'Quarry'] | [12, 21]" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A closing fence would be read as more expected output.
    text = page.read_text().replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples).failed == 0
