import random
from types import SimpleNamespace

import pytest

from graphdb.code import sql
from graphdb.code.analysis import Linking, Text
from graphdb.code.facts import REPOSITORY, Facts
from graphdb.code.sql.linking import Linker

STATEMENTS = [
    "CREATE TABLE {t} ({f} int PRIMARY KEY, {g} int REFERENCES {u})",
    "CREATE TABLE {t} ({f} int, {g} text UNIQUE)",
    "CREATE VIEW {t} AS SELECT * FROM {u}",
    "CREATE INDEX i{f} ON {t} ({g})",
    "CREATE SEQUENCE {t}",
    "ALTER TABLE {t} ADD {f} int",
    "ALTER TABLE {t} DROP {f}",
    "ALTER TABLE {t} RENAME {f} TO {g}",
    "ALTER TABLE {t} RENAME TO {u}",
    "DROP TABLE {t}",
    "DROP INDEX i{f}",
    "SELECT {f} FROM {t}, {u}",
    "UPDATE {t} SET {f} = 1",
    "select {f} from {t}",
    "USE {d}",
]
TABLES = ["t", "T", "u", "v", "s.t", "one.u", "Two.dbo.t"]
PATHS = ["a.sql", "b.sql", "m/1.sql", "m/2.sql", "m/10.sql", "a.py", "b.py", "m/3.py"]


class Project:
    """Runs `link` as the indexer does, and keeps the latest facts of each file."""

    def __init__(self):
        self.summaries, self.models, self.state, self.facts = {}, {}, {}, {}

    def run(self, summaries, models):
        paths = {*summaries, *models}
        changed = [path for path in summaries if summaries[path] != self.summaries.get(path)]
        removed = self.summaries.keys() - summaries.keys()
        derived = dict.fromkeys(self.models, b"") | models
        tree = SimpleNamespace(name="repo", paths=paths)
        linked = Linker(Linking(tree, summaries, changed, removed, self.state)).link(derived)
        facts = self.facts | linked
        self.facts = {
            path: facts[path] for path in facts if path in paths and facts[path] != Facts()
        }
        self.summaries, self.models = dict(summaries), dict(models)
        return set(linked)


def summary(path, statements):
    if path.endswith(".sql"):
        return sql.parse(path, "", ";\n".join(statements).encode()).summary
    return sql.summarise(path, [Text("f", line, text) for line, text in enumerate(statements)])


def statement(rng):
    t, u, f, g = *rng.choices(TABLES, k=2), *rng.choices("abcC", k=2)
    return rng.choice(STATEMENTS).format(t=t, u=u, f=f, g=g, d=rng.choice(["one", "One", "two"]))


@pytest.mark.parametrize("seed", range(25))
def test_any_series_of_changes_gives_the_facts_of_a_fresh_run(seed):
    rng, project, summaries, models = random.Random(seed), Project(), {}, {}
    for _ in range(40):
        for path in rng.sample(PATHS, rng.randint(1, 2)):
            files = models if path.endswith(".py") and rng.random() < 0.4 else summaries
            files[path] = summary(path, [statement(rng) for _ in range(rng.randrange(5))])
            if not files[path]:
                del files[path]
        project.run(summaries, models)
        fresh = Project()
        fresh.run(summaries, models)
        assert project.facts == fresh.facts
        assert project.state.keys() - {"index"} == fresh.state.keys() - {"index"}

        entities = [each for facts in fresh.facts.values() for each in facts.entities]
        keys = {each.key for each in entities}
        assert len(keys) == len(entities)
        assert {each.parent for each in entities} <= keys | {REPOSITORY}
        assert {link.end for facts in fresh.facts.values() for link in facts.links} <= keys


def test_a_small_change_links_few_files():
    files = {f"t{n}.sql": [f"CREATE TABLE t{n} (a int)"] for n in range(50)}
    files |= {f"q{n}.py": [f"SELECT b FROM t{n}"] for n in range(50)}
    summaries = {path: summary(path, statements) for path, statements in files.items()}
    project = Project()
    project.run(summaries, {})

    def change(path, text):
        summaries[path] = summary(path, [text])
        return project.run(summaries, {})

    assert change("q7.py", "DELETE FROM t8") == {"q7.py"}
    assert change("t9.sql", "\nCREATE TABLE t9 (a text)") == {"t9.sql"}
    # The first file holds the database, with its count of fields.
    assert change("t9.sql", "CREATE TABLE t9 (a text, b int)") == {"t9.sql", "q9.py", "t0.sql"}
