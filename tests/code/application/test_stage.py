"""The stage that runs readers and linkers, with a small format made for the purpose."""

import sys
from types import SimpleNamespace

import pytest

from graphdb.code import workers
from graphdb.code.analysis import Outline
from graphdb.code.application import registry
from graphdb.code.application.markup import MarkupError, parse_xml
from graphdb.code.facts import Entity, Facts, Link, Omission, Problem, file_key


def parse_flags(path, context, data):
    if b"?" in data:
        return Outline(Facts(problems=[Problem(path, 2, "a question")]))
    return Outline(Facts(), b" ".join(word for word in data.split() if word != b"flags"))


def parse_uses(path, context, data):
    return Outline(Facts(), data)


def link(application):
    """Each word is a flag, but `@path` stands for that file's words."""
    found = {}
    for path, notes in application.notes("flags").items():
        facts = found[path] = Facts()
        words = notes.decode().split()
        for word in words:
            if word == "fail":
                raise ImportError("no flags", name="flaglib")
            if word == "odd":
                facts.problems.append(Omission(path, 1, "odd"))
            elif word.startswith("@"):
                words += (application.referenced("flags", word[1:]) or b"").decode().split()
            else:
                facts.entities.append(Entity(word, "FeatureFlag", word, word, file_key(path)))
    flags = {each.key for facts in found.values() for each in facts.entities}
    for path, notes in application.notes("uses").items():
        facts = found[path] = Facts()
        for line, text in enumerate(notes.decode().splitlines(), 1):
            for flag in flags.intersection(text.split()):
                user = application.symbol_at(path, line).key
                facts.links.append(Link("REFERENCES", user, flag, [line]))
    return found


@pytest.fixture(autouse=True)
def _flags(monkeypatch):
    modules = {"flags": SimpleNamespace(parse=parse_flags, link=link)}
    modules["uses"] = SimpleNamespace(parse=parse_uses)
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, f"graphdb.code.application.{name}", module)
    readers = (
        registry.Reader("flags", (".txt",), "flags", "flags"),
        registry.Reader("uses", (".py",), "#", needs=("flags",)),
    )
    monkeypatch.setattr(registry, "READERS", readers)
    monkeypatch.setattr(registry, "LINKERS", (registry.Linker("flags", ("flags",)),))
    monkeypatch.setattr(workers, "IN_PROCESS", {"python", "application.flags", "application.uses"})


def files(repo):
    return dict(repo.db.query("MATCH (f:SourceFile) RETURN f.path, f.language"))


def test_only_a_document_that_is_marked_and_taken_is_a_file(repo):
    repo.edit({"a.txt": "flags dark", "unmarked.txt": "light", "declined.txt": "flags"})
    assert files(repo) == {"a.txt": "flags"}
    assert repo.names("FeatureFlag") == {"dark"}
    assert (repo.report.files, repo.report.parsed, repo.index().report.parsed) == (1, 1, 0)
    repo.edit({"a.txt": "dark", "unmarked.txt": "flags light"})
    assert files(repo) == {"unmarked.txt": "flags"}
    assert repo.names("FeatureFlag") == {"light"}


def test_code_is_linked_for_as_long_as_there_is_a_document(repo):
    repo.edit({"a.py": "class A:\n  def f(self):\n    pass  # dark\nx = 1\n"})
    assert repo.edit({"a.txt": "flags dark"}).links("REFERENCES") == {("a.A.f", "dark"): "compiler"}
    assert set(repo.edit({"a.py": "def g(): pass  # dark"}).links("REFERENCES")) == {
        ("a.g", "dark")
    }
    assert repo.edit({"a.txt": None}).links("REFERENCES") == {}


def test_a_referenced_file_is_followed_as_it_comes_changes_and_goes(repo):
    assert repo.edit({"a.txt": "flags one @b.more"}).names("FeatureFlag") == {"one"}
    assert repo.edit({"b.more": "two"}).names("FeatureFlag") == {"one", "two"}
    assert repo.edit({"b.more": "three"}).names("FeatureFlag") == {"one", "three"}
    assert set(files(repo.edit({}))) == {"a.txt", "b.more"}
    assert repo.edit({"b.more": None}).names("FeatureFlag") == {"one"}
    assert repo.edit({"b.more": "four"}).names("FeatureFlag") == {"one", "four"}
    assert set(files(repo.edit({"a.txt": "flags one"}))) == {"a.txt"}


def test_a_bad_or_huge_document_is_reported_and_costs_only_itself(repo):
    huge = "flags " + "x" * (5 << 20)
    repo.edit({"a.txt": "flags one", "bad.txt": "flags\n?", "huge.txt": huge}).index()
    assert list(map(str, repo.report.problems)) == [
        "bad.txt, line 2: a question",
        "huge.txt: not parsed: it is larger than 4 MiB",
    ]
    assert repo.names("FeatureFlag") == {"one"}


def test_a_linker_that_fails_is_reported_until_it_is_mended(repo):
    repo.edit({"a.txt": "flags fail", "a.py": "def f(): pass"}).index()
    assert ["no flags" in each.message for each in repo.report.problems] == [True]
    assert repo.names("Function") == {"a.f"}
    assert repo.edit({"a.txt": "flags one"}).report.problems == []


def test_what_a_linker_omits_is_reported_alike_by_every_run(repo):
    first = repo.index({"a.txt": "flags odd"}).report.problems
    assert first == repo.index().report.problems == [Problem("a.txt", 1, "odd")]


def test_xml_knows_its_lines_and_namespaces():
    root = parse_xml(b'<a xmlns:x="urn:x">\n<b x:id="1">t &amp; u</b></a>', {"urn:x": "own"})
    assert [(e.tag, e.line, e.get("own:id"), e.text) for e in root.walk()] == [
        ("a", 1, "", "\n"),
        ("b", 2, "1", "t & u"),
    ]


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"<a>\n<b></a>", 2, "mismatched tag"),
        (b'<!DOCTYPE a [\n<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', 2, "never expanded"),
        (b'<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', 1, "never expanded"),
        (b'<?xml version="1.0" encoding="none"?><a/>', 1, "encoding"),
        (b"<a>" * 500, 1, "nested"),
    ],
)
def test_bad_xml_is_refused_with_its_line(data, line, cause):
    with pytest.raises(MarkupError, match=cause) as caught:
        parse_xml(data)
    assert caught.value.line == line
