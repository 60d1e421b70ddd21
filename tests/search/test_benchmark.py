"""The benchmark at a tiny size, where it checks its nearest vectors. No time is looked at."""

from benchmarks import search


def test_it_runs(capsys):
    search.main(200)
    assert "| Nearest vectors |" in capsys.readouterr().out
