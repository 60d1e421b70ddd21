import json

import pytest

import graphdb
from graphdb import GraphDBError, ValidationError
from graphdb.code import FactsError, ask, load

BILLING = """
Function billing.total billing/sums/total.p:3
Function orders.ship orders/ship.p:1
orders.ship CALLS billing.total 9
orders.ship CALLS billing.total 4
"""
F = '{"entity": "Function", "qualified_name": "f", "file": "a.p"}\n'


def edges(db, type_):
    query = f"MATCH (a)-[r:{type_}]->(b) RETURN a.qualified_name, b.qualified_name"
    return sorted(map(tuple, db.query(query)))


def wholes(db, name):
    nref = db.query("MATCH (n {qualified_name: $n}) RETURN id(n)", {"n": name}).scalar()
    return [each.name for each in db.compositional_ancestors(nref)]


def test_files_directories_provenance_and_roll_ups_follow(db, supply):
    report = supply(BILLING)
    assert (report.files, report.symbols, report.problems) == (2, 2, [])
    assert wholes(db, "billing.total") == ["total.p", "sums", "billing", "repo"]
    rows = db.query(
        "MATCH (a)-[r:CALLS]->() RETURN a.name, r.source_file, r.source_line, r.lines, r.source, "
        "r.confidence ORDER BY a.name"
    )
    assert list(rows) == [
        (name, "orders/ship.p", 4, [4, 9], "xref", "compiler") for name in ("ship", "ship.p")
    ]
    assert edges(db, "DEPENDS_ON") == [("orders:orders/ship.p", "billing:billing/sums/total.p")]
    assert db.query("MATCH ()-[r:DEFINES]->() RETURN collect(r.source)").scalar() == ["xref"] * 2


def test_wholes_follow_from_names_in_any_order(db, supply):
    supply("""
        Method a.Cart.total a.p:2
        Class a.Cart a.p:1
        Field db:orders.total
        Table db:orders schema.df:4
        Database db
        {"entity": "Frame", "qualified_name": "header", "parent": "ui:home"}
        Screen ui:home
    """)
    assert wholes(db, "a.Cart.total") == ["Cart", "a.p", "repo"]
    assert wholes(db, "db:orders.total") == ["orders", "db", "repo"]
    assert edges(db, "HAS_METHOD") == [("a.Cart", "a.Cart.total")]
    assert edges(db, "Schema") == [("db", "db:orders"), ("db:orders", "db:orders.total")]
    assert edges(db, "HAS_FRAME") == [("ui:home", "header")]
    assert db.query("MATCH (f:Field) RETURN f.path").scalar() == "schema.df"


def test_the_layout_takes_values(db, supply):
    supply("""
        {"entity": "Directory", "file": "a/b/empty", "values": {"owner": "Ada"}}
        {"entity": "Module", "file": "a", "values": {"owner": "Bo"}}
        {"entity": "SourceFile", "file": ".\\\\a\\\\x.p", "values": {"language": "abl"}}
        {"entity": "IncludeFile", "file": "a/y.i", "values": {"parameter_count": 2}}
        {"entity": "Repository", "values": {"owner": "Cy"}}
        {"relationship": "INCLUDES", "from": "a/x.p", "to": "a:a/y.i"}
    """)
    rows = db.query(
        "MATCH (n) RETURN n.name, n.owner, n.language, n.program_count, n.parameter_count, "
        "n.usage_count ORDER BY n.name"
    )
    assert list(rows) == [
        ("a", "Bo", None, 2, None, None),
        ("b", "Bo", None, None, None, None),
        ("empty", "Ada", None, None, None, None),
        ("repo", "Cy", None, None, None, None),
        ("x.p", "Bo", "abl", None, None, None),
        ("y.i", "Bo", None, None, 2, 1),
    ]
    assert len(edges(db, "CONTAINS")) == 5


def test_a_users_own_kinds_and_reciprocal_names(db, supply):
    supply(BILLING)
    db.query("CREATE CLASS Job EXTENDS Function")
    db.query("CREATE CLASS Team")
    db.query("CREATE RELATIONSHIP RUNS RECIPROCAL RUN_BY")
    supply(
        BILLING + "Job jobs.night jobs.p:1\nTeam ops\njobs.night RUN_BY ops derived\n"
        "billing.total CALLED_BY jobs.night 2"
    )
    assert edges(db, "RUNS") == [("ops", "jobs.night")]
    assert ("repo:jobs.p", "jobs.night") in edges(db, "DEFINES")
    assert ask(db, "callers", "total")[0][:3] == ("jobs.night", "jobs.p", 2)


def test_the_run_modes(db, supply):
    supply(BILLING)
    nref = db.query("MATCH (n {name: 'ship'}) SET n.note = 'mine' RETURN id(n)").scalar()
    assert not any(supply(BILLING).stats.values())
    less = "Function orders.ship orders/ship.p:2"
    assert "billing.total" in [each.qualified_name for each in supply(less).stale]
    assert (edges(db, "CALLS"), db.get_node(nref)["note"], db.get_node(nref)["line"]) == (
        *([], "mine", 2),
    )
    assert db.query("MATCH (n {name: 'total'}) RETURN n.stale").scalar() is True
    supply(less, prune=True)
    assert not db.query("MATCH (n {name: 'total'}) RETURN n")
    supply(less, wipe=True, force=True)
    assert db.query("MATCH (n {name: 'ship'}) RETURN n.note, n.line")[0] == (None, 2)


def test_producers_refer_to_each_other_and_keep_their_facts(db, supply):
    supply(BILLING)
    more = "Function night.run night.p:1\nnight.run CALLS billing.total 2"
    for options in {}, {"prune": True}:
        assert not supply(more, producer="other", **options).stale
        assert not supply(BILLING, **options).stale
        assert [row["caller"] for row in ask(db, "callers", "total")] == [
            *("night.run", "orders.ship")
        ]
    assert ("repo:night.p", "billing:billing/sums/total.p") in edges(db, "CALLS")


def test_facts_cannot_lean_on_what_they_are_replacing(supply):
    supply(BILLING)
    with pytest.raises(FactsError, match=r"line 2: there is no entity 'billing\.total'"):
        supply("Function orders.ship orders/ship.p:1\norders.ship CALLS billing.total")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"entity": "Function",', "one JSON object: Expecting .* at column 23"),
        ("[1]", "one JSON object, not"),
        ("[" * 100_000, "nested"),
        ("{}", "exactly one of the keys"),
        ('{"entity": "Table", "entity": "Field"}', "'entity' is given twice"),
        ('{"entity": "Function", "qualifiedname": "g"}', "did you mean 'qualified_name'"),
        ('{"entity": "Function"}', "'qualified_name' is missing"),
        ('{"entity": "Funtion", "qualified_name": "g"}', "did you mean 'Function'"),
        ('{"entity": "Symbol", "qualified_name": "g"}', "abstract"),
        ('{"entity": "Implicit", "qualified_name": "g"}', "no declared class"),
        ('{"entity": "Table", "qualified_name": 7}', "must be a name, not 7"),
        ('{"entity": "Table", "qualified_name": "\\ud800"}', "must be a name"),
        ('{"entity": "Table", "qualified_name": "t", "line": "3"}', "whole number"),
        ('{"entity": "Table", "qualified_name": "t", "line": NaN}', "whole number"),
        ('{"entity": "Table", "qualified_name": "t", "file": "a/../../x"}', "within the repo"),
        ('{"entity": "Table", "qualified_name": "t", "file": "C:\\\\x"}', "within the repo"),
        ('{"entity": "Table", "qualified_name": "t", "parent": "t"}', "a part of itself"),
        ('{"entity": "Table", "qualified_name": "t", "values": {"a": {}}}', "must be a boolean"),
        ('{"entity": "Table", "qualified_name": "t", "values": {"a": 1e999}}', "64-bit"),
        ('{"entity": "Table", "qualified_name": "t", "values": {"_key": 1}}', "can't hold"),
        ('{"entity": "Table", "qualified_name": "t", "values": {"kg": "x"}}', "as integer"),
        ('{"entity": "Class", "qualified_name": "f", "file": "a.p"}', "otherwise on line 1"),
        ('{"entity": "SourceFile", "qualified_name": "x"}', "'file' is needed"),
        ('{"entity": "Module", "file": "a/b"}', "top-level folder"),
        ('{"relationship": "CALLS", "from": "f"}', "'to' is missing"),
        ('{"relationship": "CALL", "from": "f", "to": "f"}', "did you mean 'CALLS'"),
        ('{"relationship": "Flow", "from": "f", "to": "f"}', "group; use one of CONTROL_DEP"),
        ('{"relationship": "Child", "from": "f", "to": "f"}', "no declared relationship"),
        ('{"relationship": "CALLS", "from": "f", "to": "g"}', "no entity 'g'"),
        ('{"relationship": "CALLS", "from": "f", "to": {}}', "needs a 'qualified_name'"),
        ('{"relationship": "CALLS", "from": "a.p", "to": "f"}', "a file calls only files"),
        ('{"relationship": "READS", "from": "f", "to": "f"}', "READS leads to a Table"),
        ('{"relationship": "CALLS", "from": "f", "to": "f", "lines": 3}', "must be a list"),
        ('{"relationship": "CALLS", "from": "f", "to": "f", "source": "llm"}', "one of xref"),
        (
            '{"relationship": "CALLS", "from": "f", "to": "f", "source": "regex", '
            '"confidence": "compiler"}',
            "with source 'regex', 'confidence' must be regex",
        ),
        ('{"unresolved": "g", "from": "a.p"}', "from a symbol that these facts declare"),
    ],
    ids=lambda each: each[:70],
)
def test_a_bad_line_has_its_number_and_cause_and_nothing_is_written(db, tmp_path, line, cause):
    db.query("CREATE ATTRIBUTE kg INTEGER")
    db.query("CREATE (:Implicit)")
    (tmp_path / "x.jsonl").write_text(f"{F}\n{line}\n")
    with pytest.raises(FactsError, match=rf"1 line is bad:\n.*x\.jsonl, line 3: .*{cause}"):
        load(db, tmp_path / "x.jsonl")
    assert len(db.query("MATCH (n) RETURN n")) == len(db.query("SHOW CLASSES")) == 1


def test_every_bad_line_is_listed_but_not_what_follows_from_one(run, tmp_path):
    link = '{"relationship": "CALLS", "from": "g", "to": "g"}\n'
    (tmp_path / "x.jsonl").write_text(
        '{"entity": "Func", "qualified_name": "g"}\n' + link + "oops\n" * 150
    )
    lines = run("load", "x.jsonl", status=1).stderr.splitlines()
    assert [each.split(":")[0] for each in lines[:-1]] == [
        f"x.jsonl, line {n}" for n in (1, *range(3, 153))
    ]
    assert lines[-1] == "Error: nothing was loaded, as 151 lines are bad"


def test_namesakes_are_told_apart_by_class_or_file(db, supply):
    both = "Function x.f a.p\nFunction x.f b.p\nTable x.f\nFunction g c.p\n"
    with pytest.raises(FactsError, match=r"ambiguous \(Function in a.p, Function in b.p, Table\)"):
        supply(both + "g CALLS x.f")
    supply(
        both
        + '{"relationship": "CALLS", "from": "g", "to": {"qualified_name": "x.f", "file": "b.p"}}\n'
        '{"relationship": "READS", "from": "g", "to": {"qualified_name": "x.f", "class": "Table"}}'
    )
    assert edges(db, "DEPENDS_ON") == [("repo:c.p", "repo:b.p")]


def test_a_strict_project_names_the_line(env, tmp_path):
    db = env.project("strict", strict=True)
    (tmp_path / "x.jsonl").write_text(F.replace("}", ', "values": {"route": "/"}}'))
    with pytest.raises(FactsError, match=r"line 1: .* Function declares no 'route'"):
        load(db, tmp_path / "x.jsonl")
    (tmp_path / "x.jsonl").write_text(F)
    assert load(db, tmp_path / "x.jsonl").symbols == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_encodings_and_line_ends(db, tmp_path, encoding, end):
    text = (F + F.replace('"f"', '"é\u2028x"')).replace("\n", end)
    (tmp_path / "x.jsonl").write_bytes(text.encode(encoding))
    load(db, tmp_path / "x.jsonl")
    assert {each.name for each in db.instances("Function")} == {"f", "é\u2028x"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no facts"),
        (F.encode() + b'"\xe9"', "line 2: byte 0xe9"),
        (None, "no file"),
        (b'[\n{"a": 1}\n]', "1 line is bad:\n.* a JSON list"),
    ],
)
def test_files_that_cannot_be_read(db, tmp_path, content, message):
    if content is not None:
        (tmp_path / "x.jsonl").write_bytes(content)
    with pytest.raises(GraphDBError, match=message):
        load(db, tmp_path / "x.jsonl")


@pytest.mark.parametrize(
    "options", [{"files": 3}, {"files": []}, {"repository": ""}, {"producer": None}, {"db": 1}]
)
def test_bad_arguments(db, options):
    with pytest.raises(ValidationError):
        graphdb.code.load(**{"db": db, "files": "x.jsonl"} | options)


def test_the_command_and_its_default_repository(run, tmp_path):
    (tmp_path / "xref.jsonl").write_text(F)
    (tmp_path / "more.jsonl").write_text('{"relationship": "CALLS", "from": "f", "to": "f"}')
    assert "Loaded xref in" in run("load", "xref.jsonl").stderr
    report = json.loads(run("load", "more.jsonl", "xref.jsonl", "--format", "jsonl").stdout)
    assert (report["repository"], report["stats"]["relationships_created"]) == ("xref", 1)
    run("load", "xref.jsonl", "--repository", "other")
    assert "other, xref" in run("load", "xref.jsonl", status=1).stderr


def test_a_broken_constraint_names_the_entities_and_no_cypher(db, tmp_path):
    def screens(*ids):
        facts = [
            {"entity": "Screen", "qualified_name": f"s{place}", "values": {"scr_id": id_}}
            for place, id_ in enumerate(ids)
        ]
        (tmp_path / "x.jsonl").write_text("\n".join(map(json.dumps, facts)))
        load(db, tmp_path / "x.jsonl")

    screens(1, 2)
    db.query("CREATE CONSTRAINT FOR (s:Screen) REQUIRE s.scr_id IS UNIQUE")
    for ids in (1, 1), (1, 2, 1):
        with pytest.raises(graphdb.ConstraintError, match=r"'s0'.*both have scr_id = 1") as caught:
            screens(*ids)
        assert "line 1" not in str(caught.value)
    assert db.query("MATCH (s:Screen) RETURN sum(s.scr_id)").scalar() == 3
