"""Facts from a producer other than the indexer."""

from graphdb.code.facts import Entity, Facts, Link, external_key, file_key, symbol_key
from graphdb.code.runs import apply


def function(path, name, *calls):
    key = symbol_key(path, name)
    entity = Entity(key, "Function", name, name, file_key(path), {"line": 1})
    return Facts([entity], [Link("CALLS", key, each, [2], "xref") for each in calls])


def load(repo, facts, producer="xref", **options):
    return apply(repo.db, facts, repository="repo", producer=producer, **options)


def test_facts_make_their_layout_and_roll_up(repo):
    f = function("ar/f.p", "f", symbol_key("gl/x/g.p", "g"), external_key("os.exit"))
    report = load(repo, {"ar/f.p": f, "gl/x/g.p": function("gl/x/g.p", "g")})
    assert (report.files, report.symbols, report.problems) == (2, 2, [])
    assert repo.links("CALLS") == {("f", "g"): "compiler", ("f", "os.exit"): "compiler"}
    assert repo.links("CALLS", files=True) == {("ar/f.p", "gl/x/g.p"): "compiler"}
    assert (repo.node("g")["module"], repo.node("g")["path"]) == ("gl", "gl/x/g.p")

    nref = repo.node("f").nref
    report = load(repo, {"ar/f.p": function("ar/f.p", "f")})
    assert repo.node("f").nref == nref
    assert repo.node("g")["stale"] is True
    assert repo.links("CALLS") == {}
    load(repo, {"ar/f.p": function("ar/f.p", "f")}, prune=True)
    assert repo.names("Module") == {"ar"}
