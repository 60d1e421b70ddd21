"""A code graph that a release made still answers, and the next run builds on it."""

import pytest

import graphdb
from graphdb import code
from tests.released.code_sample import FILES, FIXTURES, write

KEPT = """MATCH (n:SourceFile|Symbol|Statement|Table|Endpoint|Screen|Requirement)
          RETURN id(n), n.qualified_name, n.note, n.risk_score"""


@pytest.mark.parametrize("dump", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_it_answers_and_is_indexed_again(dump, tmp_path):
    graphdb.restore(dump, tmp_path / "db")
    with graphdb.open(tmp_path / "db", sync=False) as env:
        db = env.project()
        before = set(db.query(KEPT))
        assert {("prices.net", "mine", 0.5), ("cart.total", None, 1.0)} <= {r[1:] for r in before}
        assert [row[0] for row in code.ask(db, "callers", "net")] == ["cart.total"]
        assert code.cat(db, "cart.py").data.decode() == FILES["cart.py"]
        assert [each.line for each in code.slice(db, "prices.py", 3).statements] == [3, 1, 2]
        assert code.search(db, "net").matches[0].qualified_name == "prices.net"
        assert [each.interval_seconds for each in code.schedules(db)] == [3600]

        report = code.index(db, write(tmp_path / "shop"), repository="shop")
        assert (report.sync_id, report.stale, report.renamed, report.problems) == (2, [], [], [])
        assert before <= set(db.query(KEPT))
        assert code.diff(db, 1, 2) == []
