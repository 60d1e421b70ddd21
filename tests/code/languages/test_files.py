import random
import sys

import pytest

from graphdb.code.analysis import HOLE
from graphdb.code.languages.core import analyzer as core
from graphdb.errors import NotFoundError
from tests.code.languages.programs import PROGRAMS
from tests.code.languages.runner import Run

ANALYZERS = {"ts": "javascript", "js": "javascript", "java": "jvm", "kt": "jvm"}
FUNCTIONS = {
    "a.ts": "/**\n * Adds.\n */\nexport function add(a: number): number {\n BODY\n}",
    "a.js": "// Adds.\nconst add = (a) => {\n BODY\n}",
    "a.java": "class A {\n /** Adds. */\n int add(int a) {\n BODY;\n}}",
    "a.kt": "package p\n/** Adds. */\nfun add(a: Int): Int {\n BODY\n}",
    "a.go": "package p\n// Adds.\nfunc add(a int) int {\n BODY\n}",
    "a.swift": "/// Adds.\nfunc add(_ a: Int) -> Int {\n BODY\n}",
    "a.c": "/* Adds. */\nint add(int a) {\n BODY;\n}",
}
each_language = pytest.mark.parametrize("path", FUNCTIONS)


def run(path, content):
    suffix = path.rpartition(".")[2]
    return Run(ANALYZERS.get(suffix, suffix)).update({path: content})


def source(path, body="add(a)"):
    return FUNCTIONS[path].replace("BODY", body)


@each_language
def test_a_function_has_its_signature_comment_and_parameters(path):
    entities = {one.name: one for one in run(path, source(path)).entities.values()}
    add = entities["add"]
    assert add.values["docstring"] == "Adds."
    assert "add" in add.values["signature"] and "{" not in add.values["signature"]
    assert add.values["end_line"] == add.values["line"] + 2
    assert [e.name for e in entities.values() if e.parent == add.key] == ["a"]


@each_language
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_newlines_change_nothing(path, encoding, newline):
    text = source(path) + "\n// café"
    plain, other = run(path, text), run(path, text.replace("\n", newline).encode(encoding))
    assert (other.entities, other.facts, other.problems) == (plain.entities, plain.facts, [])


@each_language
def test_a_syntax_error_has_its_line_and_spares_the_rest(path):
    text = source(path) + "\n\n) ) )\n"
    found = run(path, text)
    assert [problem.line for problem in found.problems] == [text.count("\n")]
    assert [link.type for link in found.facts[path].links] == ["CALLS"]


@each_language
@pytest.mark.parametrize(
    "body",
    [
        "add(\n" * 1200 + "a" + ")" * 1200,
        "add(a)" + ".\nnext()" * 1200,
        "add(a" + " +\n a" * 1200 + ")",
    ],
    ids=["nested", "chained", "summed"],
)
def test_deep_trees_are_no_trouble(path, body):
    found = run(path, source(path, body))
    assert any(link.type == "CALLS" for link in found.facts[path].links)


def test_long_and_circular_chains_end():
    chain = "".join(
        f"const v{n + 1} = v{n};\nclass C{n + 1} extends C{n} {{}}\n" for n in range(600)
    )
    circles = "type T = U; type U = T; class C0 extends C600 {}; const o = {...o}; let t: T;\n"
    found = run("a.ts", f"export * from './a';\n{chain}{circles}v600(); t.f(); o.g(); new C9().h()")
    assert {one.name for one in found.facts["a.ts"].unresolved} == {"v600", "f", "g", "h"}


def test_a_minified_bundle_is_reported_and_left_empty():
    found = run("a.js", "function f(){g()};" * 2000)
    assert "minified" in found.problems[0].message
    assert [one.cls for one in found.entities.values()] == ["Script"]


@pytest.mark.parametrize(("analyzer", "files"), PROGRAMS.values(), ids=PROGRAMS)
def test_damaged_files_give_sound_facts(analyzer, files):
    chance = random.Random(1)
    for _ in range(25):
        damaged = {}
        for path, text in files.items():
            start = chance.randrange(len(text) + 1)
            damaged[path] = text[:start] + text[start + chance.randrange(40) :]
        found = Run(analyzer).update(damaged)
        found.by_line()
        parents = {one.parent for one in found.entities.values() if one.parent[:7] == "symbol:"}
        assert parents <= set(found.entities)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("a.ts", "q(`SELECT x\\nFROM t WHERE a = ${a}`)"),
        ("a.js", "q('SELECT x\\n' + \"FROM t WHERE a = \" + a)"),
        ("a.java", 'q("SELECT x\\n" + "FROM t WHERE a = " + a)'),
        ("a.kt", 'q("SELECT x\\nFROM t WHERE a = $a")'),
        ("a.go", 'q("SELECT x\\n" + `FROM t WHERE a = ` + a)'),
        ("a.swift", 'q("SELECT x\\nFROM t WHERE a = \\(a)")'),
        ("a.c", 'q("SELECT x\\n" "FROM t WHERE a = " VALUE)'),
    ],
)
def test_sql_is_gathered_with_holes(path, body):
    found = run(path, source(path, body + '; q("no query")'))
    (text,) = found.outlines[path].texts
    assert text.text == f"SELECT x\nFROM t WHERE a = {HOLE}"
    assert found.entities[text.owner].name == "add"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.java", 'interface Dao { @Query(value = "SELECT x FROM t") int all(); }'),
        ("a.kt", 'interface Dao {\n @Query("SELECT x FROM t")\n fun all(): Int\n}'),
        ("a.go", 'package p\nconst q = "SELECT x FROM t"\nfunc all() { run(q) }'),
    ],
)
def test_sql_in_annotations_and_constants_belongs_to_the_function(path, content):
    found = run(path, content)
    assert [found.entities[one.owner].name for one in found.outlines[path].texts] == ["all"]


def test_a_missing_grammar_says_what_to_install(monkeypatch):
    core._language.cache_clear()
    monkeypatch.setitem(sys.modules, "tree_sitter_go", None)
    with pytest.raises(NotFoundError, match=r"Indexing Go needs tree_sitter_go.*\[code\]"):
        run("a.go", "package p")
