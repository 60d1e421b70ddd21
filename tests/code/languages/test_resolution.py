import random
import re
import types
from pathlib import Path

import pytest

from tests.code.languages.programs import PROGRAMS
from tests.code.languages.runner import Run

each_program = pytest.mark.parametrize(("analyzer", "files"), PROGRAMS.values(), ids=PROGRAMS)


@each_program
def test_every_line_resolves_as_its_comment_says(analyzer, files):
    run = Run(analyzer).update(files)
    run.check_comments()
    assert run.problems == []


def test_a_go_method_with_other_types_satisfies_no_interface():
    run = Run("go").update(PROGRAMS["go"][1])
    links = [link for facts in run.facts.values() for link in facts.links]
    heirs = {run.label(link.start) for link in links if link.type in ("INHERITS", "OVERRIDES")}
    assert heirs == {"x.io/app/db.Store", "x.io/app/db.Store.Save"}


def _mutate(chance, files, originals):
    path = chance.choice(sorted(originals if chance.random() < 0.3 else files or originals))
    lines = files.get(path, "").split("\n")
    match chance.randrange(7):
        case 0:
            files.pop(path, None)
        case 1 if path in files:
            folder = chance.choice(sorted(originals)).rpartition("/")[0]
            move = files.pop if chance.random() < 0.5 else files.get
            files[f"{folder}/{path.rpartition('/')[2]}".lstrip("/")] = move(path)
        case 2:
            del lines[chance.randrange(len(lines))]
            files[path] = "\n".join(lines)
        case 3:
            names = re.findall(r"\w{3,}", re.sub("//.*", "", files.get(path, ""))) or ["a"]
            files[path] = "\n".join(lines).replace(chance.choice(names), chance.choice(names))
        case 4:
            files[path] = "\n" + "\n".join(lines)
        case _ if path in originals:
            files[path] = originals[path]


@each_program
@pytest.mark.parametrize("seed", range(2))
def test_linking_in_steps_equals_linking_afresh(analyzer, files, seed):
    chance, current = random.Random(seed), dict(files)
    run = Run(analyzer).update(current)
    for _ in range(25):
        for _ in range(chance.randint(1, 2)):
            _mutate(chance, current, files)
        assert run.update(current).facts == Run(analyzer).update(current).facts
        run.by_line()


def test_only_files_that_can_see_a_change_are_linked_again():
    files = {f"p/A{n}.java": f"package p; class A{n} {{ void f() {{ }} }}" for n in range(20)}
    files["p/User.java"] = "package p; class User { void g(A1 a) { a.f(); new B(); } }"
    run = Run("jvm").update(files)

    files["p/A1.java"] = "\npackage p; class A1 { void f() { new A2().f(); } }"
    assert set(run.update(files).linked) == {"p/A1.java"}
    files["p/A1.java"] = "package p; class A1 { }"
    assert set(run.update(files).linked) == {"p/A1.java", "p/User.java"}
    files["p/B.java"] = "package p; class B { }"
    assert set(run.update(files).linked) == {"p/B.java", "p/User.java"}


def test_all_languages_reach_the_graph_and_follow_edits(repo):
    files = {path: text for _, one in PROGRAMS.values() for path, text in one.items()}
    repo.index(files)
    assert repo.links("CALLS")["shop.Till.price", "shop.Cart.price"] == "compiler"
    assert ("x.io/app/db.Store", "x.io/app/db.Store.Save") in repo.links("HAS_METHOD")
    assert ("Kit.Square", "Kit.Drawn") in repo.links("INHERITS")
    assert ("src/list.c", "include/lib/list.h") in repo.links("INCLUDES")
    counts = "MATCH (h:IncludeFile {name: 'list.h'}) RETURN h.parameter_count, h.usage_count"
    assert [tuple(row) for row in repo.db.query(counts)] == [(1, 3)]
    repo.edit({"db/db.go": None, "Sources/Kit/Square.swift": None, "config/base.json": "{}"})
    assert ("src/app.main", "src/db/store.Store.save") not in repo.links("CALLS")
    repo.edit(files)
    assert ("src/app.main", "src/db/store.Store.save") in repo.links("CALLS")


def test_the_manual_adds_a_language():
    pytest.importorskip("tree_sitter_lua")
    page = (Path(__file__).parents[3] / "docs" / "code-languages.md").read_text()
    lua = types.ModuleType("lua")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], vars(lua))
    files = {
        "a.lua": "function greet(name) print(name) end\nlocal function own() end",
        "b.lua": "function main(run)\n greet('a')\n own()\n run()\nend\nfunction run() end",
    }
    calls, _ = Run(lua, [".lua"]).update(files).by_line()
    assert calls == {("b.lua", 2): {"a.greet"}, ("b.lua", 3): {"?own"}, ("b.lua", 4): {"?run"}}
