"""The grammar's tables."""

from concurrent.futures import ThreadPoolExecutor

from graphdb.query.syntax import build_tables, parser, tables

TABLES = tables.load()


def test_the_grammar_has_no_conflicts_and_the_packaged_tables_are_its_own():
    current = build_tables.build(strict=True) == TABLES
    assert current, "the grammar has changed: run `make tables`"


def test_every_rule_yields_a_value():
    assert all(rule.action or len(rule.kept) == 1 for rule in TABLES.rules)


def test_threads_share_one_parser(monkeypatch):
    loads = []
    monkeypatch.setattr(tables, "load", lambda: loads.append(1) or TABLES)
    monkeypatch.setattr(parser, "_parser", None)
    with ThreadPoolExecutor(8) as pool:
        parsed = list(pool.map(parser.parse, [f"RETURN {n}" for n in range(200)]))
    assert [each.query.clauses[0].items[0].expression.value for each in parsed] == [*range(200)]
    assert len(loads) == 1
