"""Declaring full-text indexes, and what becomes of them."""

import subprocess
import sys
import time
from functools import partial

import pytest

import graphdb
from graphdb.storage import postings
from tests.api.support import rolled_back


@pytest.fixture(autouse=True)
def notes(db):
    db.query(
        "CREATE (:Note {name: 'a', body: 'readFile reads a file'}), "
        "(:Note {name: 'b', body: ['write', 'file']}), (:Page {name: 'c', body: 'read on'})"
    )


def names(hits):
    return "".join(hit.node.name for hit in hits)


def shown(db):
    return list(db.query("SHOW INDEXES"))


def test_an_index_is_read_and_changes_no_score(db, monkeypatch):
    scanned = db.search_text("read_file", "body")
    db.create_text_index("notes", "body", cls="Note")
    monkeypatch.delattr(postings, "measured")
    assert db.search_text("read_file", "body") == scanned
    assert names(scanned) == "abc"


def test_statements(db):
    db.query("CREATE FULLTEXT INDEX notes FOR (n:Note) ON EACH [n.body, n.name]")
    db.query("CREATE FULLTEXT INDEX FOR (n:Note) ON EACH [n.name, n.body]")
    db.query("CREATE FULLTEXT INDEX notes IF NOT EXISTS FOR (n:Page) ON EACH [n.x]")
    made = db.query("create fulltext index for (each) on each [each.body] options {a: 1}")
    assert "ignored" in made.warnings[0]
    assert shown(db) == [
        ("body_text", "class", None, ["body"]),
        ("notes", "class", "Note", ["body", "name"]),
    ]
    with pytest.raises(graphdb.ValidationError, match="taken by a full-text index on body, name"):
        db.create_text_index("notes", "body")
    assert db.query("DROP INDEX notes").warnings == []
    assert names(db.search_text("write", "body")) == "b"
    assert db.environment.check().damage == []
    with pytest.raises(graphdb.NotFoundError, match="did you mean 'body_text'"):
        db.drop_text_index("body_txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CREATE FULLTEXT INDEX i FOR ()-[r:A]-() ON EACH [r.a]", "is on nodes"),
        ("CREATE FULLTEXT INDEX i FOR (n:A:B) ON EACH [n.a]", "of one label"),
        ("CREATE FULLTEXT INDEX i FOR (n:A|B) ON EACH [n.a]", "of one label"),
        ("CREATE FULLTEXT INDEX i FOR (n:A) ON EACH [m.a]", "'m' is not defined"),
        ("CALL db.searchText('a', [1])", "names of properties, not 1"),
        ("CALL db.searchText('a', null)", "names of properties"),
        ("CALL db.searchText('a', 'body', {limt: 1})", "did you mean 'limit'"),
        ("CALL db.index.fulltext.queryNodes('i', 'a')", "no full-text index 'i'"),
    ],
)
def test_refusals(db, text, message):
    with pytest.raises(graphdb.QueryError, match=message) as caught:
        db.query(text)
    assert caught.value.line == 1


def test_the_environment_has_no_indexes(env):
    with pytest.raises(graphdb.ValidationError, match="belong to a project"):
        env.query("CREATE FULLTEXT INDEX i FOR (n) ON EACH [n.body]")


def test_procedures(db):
    db.create_text_index("notes", "body", cls="Note")
    hits = [(hit.node, hit.score) for hit in db.search_text("read file", "body", cls="Note")]
    assert len(hits) == 2
    assert list(db.query("CALL db.index.fulltext.queryNodes('notes', 'read file')")) == hits
    assert list(db.query("CALL db.searchText('read file', ['body'], {label: 'Note'})")) == hits
    assert list(db.query("CALL db.searchText('read file', 'body', {limit: 1})")) == hits[:1]
    assert not db.query("CALL db.searchText(null, 'body')")
    for call in "'read', 'bdy'", "'read', 'body', {label: 'Nte'}":
        result = db.query(f"CALL db.searchText({call})")
        assert (len(result), "did you mean" in result.warnings[0]) == (0, True)


def test_a_statement_finds_what_it_has_written(db):
    db.create_text_index("notes", "body")
    found = db.query(
        "UNWIND range(1, 100) AS i CREATE ({body: 'fresh'}) WITH count(*) AS made "
        "CALL db.index.fulltext.queryNodes('notes', 'fresh') YIELD node RETURN count(node)"
    )
    assert found.scalar() == 100


def test_a_rollback_undoes_a_declaration_or_a_drop(env, db):
    db.create_text_index("kept", "body")
    with db.transaction():
        with rolled_back(db):
            db.drop_text_index("kept")
            db.create_text_index("undone", "name")
        db.create_instance("d", "Note", values={"body": "later"})
    assert [row[0] for row in shown(db)] == ["kept"]
    assert names(db.search_text("later", "body")) == "d"
    assert env.check().damage == []


def test_an_import_and_a_snapshot(db):
    db.create_text_index("notes", "body")
    with db.snapshot() as before:
        rows = [{"name": name, "body": "imported"} for name in "ad"]
        db.import_table(rows, cls="Note", key="name")
        assert names(db.search_text("imported", "body")) == "ad"
        assert names(before.search_text("imported reads", "body")) == "a"


def test_what_an_index_names_can_be_renamed_but_not_dropped(db):
    db.create_text_index("empty", "title", cls="Book")
    for subject in "ATTRIBUTE title", "CLASS Book":
        with pytest.raises(graphdb.ConstraintError, match="full-text index 'empty'"):
            db.query(f"DROP {subject}")
    db.query("ALTER ATTRIBUTE title RENAME TO heading")
    assert shown(db) == [("empty", "class", "Book", ["heading"])]


def test_copies_and_read_only_handles(env, db, tmp_path):
    db.create_text_index("notes", "body", cls="Note")
    scores = [hit.score for hit in db.search_text("read b", ["body", "name"])]
    env.backup(tmp_path / "backup")
    env.dump(tmp_path / "dump.jsonl")
    graphdb.restore(tmp_path / "dump.jsonl", tmp_path / "restored")
    for name in "backup", "restored":
        with graphdb.open(tmp_path / name, readonly=True) as copy:
            other = copy.project()
            assert shown(other) == shown(db)
            assert [hit.score for hit in other.search_text("read b", ["body", "name"])] == scores
            with pytest.raises(graphdb.ImmutableError):
                other.create_text_index("more", "name")


def test_an_index_that_another_process_declares_is_kept_up(tmp_path):
    with graphdb.open(tmp_path / "db", sync=False) as env:
        db = env.project()
        db.create_instance("early", "Note")
        script = "import graphdb, sys; graphdb.open(sys.argv[1]).project().query(sys.argv[2])"
        statement = "CREATE FULLTEXT INDEX i FOR (n) ON EACH [n.name]"
        subprocess.run([sys.executable, "-c", script, tmp_path / "db", statement], check=True)
        db.create_instance("late", "Note")
        assert len(db.query("CALL db.index.fulltext.queryNodes('i', 'early late')")) == 2


@pytest.mark.parametrize("in_cypher", [False, True])
def test_a_timeout_stops_a_scan(db, monkeypatch, in_cypher):
    read, measured = [], postings.measured
    monkeypatch.setattr(time, "monotonic", lambda: 100.0 * len(read))
    monkeypatch.setattr(postings, "measured", lambda value: read.append(value) or measured(value))
    search = partial(db.search_text, "read", "body")
    if in_cypher:
        search = partial(db.query, "CALL db.searchText('read', 'body')")
    with pytest.raises(graphdb.LimitError, match="timeout of 150 s"):
        search(timeout=150)
    assert len(read) == 2
