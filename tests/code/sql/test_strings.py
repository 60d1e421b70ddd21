import subprocess
import sys
from types import SimpleNamespace

import pytest

from graphdb.code import sql
from graphdb.code.analysis import Linking, Text, may_be_sql

SCHEMA = b"""
CREATE TABLE users (id int, name text, team_id int);
CREATE TABLE teams (id int, title text);
CREATE TABLE cart (id int, item text);
"""
LETTERS = {"READS": "R", "WRITES": "W", "CREATES": "C", "DELETES": "D", "REFERENCES_FIELD": ""}


def facts(*texts, schema=SCHEMA):
    kept = [Text("f", 7, text) for text in texts if may_be_sql(text)]
    summaries = {
        "a.py": sql.summarise("a.py", kept),
        "s.sql": sql.parse("s.sql", "", schema).summary,
    }
    tree = SimpleNamespace(name="db", paths=summaries)
    return sql.link(Linking(tree, summaries, summaries, (), {}))["a.py"]


def touched(*texts, **options):
    """`W:users users.name`, with a question mark after a guess."""
    return {
        f"{LETTERS[link.type]}:{link.end.split(':')[2]}".lstrip(":")
        + "?" * (link.confidence == "regex")
        for link in facts(*texts, **options).links
        if link.type in LETTERS
    }


QUERIES = {
    "SELECT name, title FROM users u JOIN teams t ON t.id = u.team_id": "R:users R:teams "
    "users.name teams.title teams.id users.team_id",
    "select * from users join teams using (id)": "R:users R:teams users.id teams.id",
    "SELECT 1 FROM users WHERE EXISTS (SELECT 1 FROM teams WHERE id = team_id)": "R:users R:teams "
    "teams.id users.team_id",
    "SELECT s.name FROM (SELECT title AS name FROM teams) s": "R:teams teams.title",
    "(SELECT name FROM users) UNION ALL (SELECT title FROM teams) ORDER BY id": "R:users R:teams "
    "users.name teams.title",
    "INSERT INTO cart (item) SELECT id FROM users": "C:cart R:users cart.item users.id",
    "INSERT INTO cart (item) VALUES (1), ((SELECT 1 FROM users))": "C:cart R:users cart.item",
    "INSERT INTO cart SELECT * FROM cart": "C:cart R:cart",
    "BEGIN; DELETE FROM cart; COMMIT": "D:cart",
    "PRAGMA foreign_keys = ON;\nDELETE FROM cart": "D:cart",
    "SET NAMES utf8; SELECT * FROM cart": "R:cart",
    "Start again; select a file from the list": "",
    "Use the menu; delete from cart failed": "",
    "INSERT INTO cart SET item = ?": "C:cart cart.item",
    "INSERT INTO cart DEFAULT VALUES RETURNING id": "C:cart cart.id",
    "UPDATE users SET name = title FROM teams WHERE teams.id = team_id": "W:users R:teams "
    "users.name teams.title teams.id users.team_id",
    "UPDATE u SET u.name = '' FROM users u, teams": "W:users R:teams users.name",
    "UPDATE users u JOIN teams t ON 1 = 1 SET t.title = ''": "R:users W:teams teams.title",
    "UPDATE cart SET item = (SELECT max(id) FROM cart)": "W:cart R:cart cart.item cart.id",
    "DELETE FROM users USING teams WHERE title = ''": "D:users R:teams teams.title",
    "DELETE u FROM users u JOIN teams ON 1 = 1": "D:users R:teams",
    "TRUNCATE TABLE users, cart": "D:users D:cart",
    "INSERT INTO cart VALUES (1) ON CONFLICT DO NOTHING": "C:cart",
    "INSERT INTO cart VALUES (1) ON CONFLICT (id) DO UPDATE SET item = excluded.item": "C:cart "
    "W:cart cart.id cart.item",
    "INSERT INTO `cart` VALUES (1) ON DUPLICATE KEY UPDATE item = VALUES(item)": "C:cart W:cart "
    "cart.item",
    "INSERT OR REPLACE INTO cart VALUES (1)": "C:cart W:cart",
    "REPLACE INTO cart VALUES (1)": "C:cart W:cart",
    "MERGE INTO cart c USING users u ON c.id = u.id WHEN MATCHED AND 1 = 0 THEN DELETE "
    "WHEN MATCHED THEN UPDATE SET item = name WHEN NOT MATCHED THEN INSERT (id) VALUES (1)": ""
    "R:users D:cart W:cart C:cart cart.id users.id cart.item users.name",
    "-- first\nDELETE FROM cart; /* then */ UPDATE users SET name = ';';": "D:cart W:users "
    "users.name",
    "SELECT TOP 5 [name] FROM [dbo].[Users] WITH (NOLOCK)": "R:users users.name",
    "SELECT * FROM users u FOR UPDATE OF u": "R:users",
    "SELECT lock, id FROM cart GROUP BY lock": "R:cart cart.id",
    "SELECT * FROM users people \0": "R:users",
    # What is not a table
    "WITH recent AS (SELECT id FROM cart) SELECT * FROM recent": "R:cart cart.id",
    "WITH users AS (SELECT id FROM cart) SELECT name FROM users": "R:cart cart.id",
    "WITH users AS (SELECT * FROM users) SELECT * FROM users": "R:users",
    "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n": "",
    "WITH d AS (DELETE FROM cart RETURNING *) INSERT INTO teams SELECT * FROM d": "D:cart C:teams",
    "SELECT * FROM generate_series(1, 3) g, unnest(?) u, json_each(x)": "",
    "SELECT extract(year FROM now()) FROM dual": "",
    "SELECT * FROM information_schema.tables, sqlite_master": "",
    # Pieces that are filled in later
    "SELECT \0 FROM users \0": "R:users",
    'SELECT * FROM \0 JOIN users_\0 ON 1 = 1 JOIN "%s" ON 1 = 1': "",
    "SELECT * FROM \0.users WHERE id IN \0 AND name IN (\0) \0 ORDER BY \0 \0": "R:users users.id "
    "users.name",
    "UPDATE users SET \0 WHERE id \0 ?": "W:users users.id",
    "INSERT INTO cart (\0) VALUES \0": "C:cart",
    "INSERT INTO cart \0": "C:cart",
    "INSERT INTO cart (id) VALUES ": "C:cart cart.id",
    "UPDATE users SET ": "W:users",
    "SELECT name FROM users WHERE id = 1 AND ": "R:users users.name users.id",
    "SELECT name FROM users WHERE id IN (": "R:users users.name",
    "SELECT name FROM users WHERE name = '": "R:users users.name",
    "select * from users where name like '%s%%' and id %% 2 = 0": "R:users users.name users.id",
    "select name from users": "R:users users.name",
    "delete from cart": "D:cart",
    # Undeclared
    'SELECT a FROM Logs WHERE b = "text"': "R:logs? logs.a? logs.b?",
    "SELECT a, l.b, name FROM logs l, users": "R:logs? R:users logs.b? users.name",
    "SELECT count(*) AS n FROM logs ORDER BY n": "R:logs?",
    "SELECT missing FROM users": "R:users",
}


@pytest.mark.parametrize("text", QUERIES)
def test_queries(text):
    assert touched(text) == set(QUERIES[text].split())


@pytest.mark.parametrize(
    "mark",
    [
        "?",
        "?1",
        "%s",
        "%d",
        "%(id)s",
        ":id",
        ":1",
        "$1",
        "$id",
        "@id",
        "{}",
        "{id}",
        "${id}",
        "#{id}",
        "\0",
    ],
)
def test_placeholders(mark):
    text = f"update users set name={mark} where id = {mark} and team_id in ({mark}) limit {mark}"
    assert touched(text) == {"W:users", "users.name", "users.id", "users.team_id"}


@pytest.mark.parametrize(
    "text",
    [
        "Select a file from the list",
        "select a file from the list",
        "SELECT A FILE FROM THE LIST",
        "Select name from users",
        "Select users from teams, then save.",
        "select one from list",
        "select items from cart",
        "select \0 from menu",
        "Update settings",
        "UPDATE settings",
        "update users set to inactive",
        "delete from cart failed",
        "DELETE FROM cart failed",
        "delete from cart failed: %s",
        "delete from cart failed (%s)",
        "delete from cart failed, retrying",
        "delete from cart failed for id=%s",
        "Delete from cart",
        "Delete from cart?",
        "delete users",
        "DELETE /users/1",
        "delete from disk",
        "insert into cart",
        "INSERT INTO cart failed",
        "Insert item into cart",
        "truncate long names",
        "truncate text",
        "with users from teams",
        "merge users into teams using force",
        "Create table first (see docs)",
        "create table failed (%s)",
        "create view for users",
        "Create index on users",
        "create sequence diagram",
        "drop table users",
        "alter table users failed",
    ],
)
def test_prose_gives_nothing(text, caplog):
    found = facts(text)
    assert (found.entities, found.links, caplog.records) == ([], [], [])


def test_a_cte_that_another_string_begins_is_no_table():
    assert touched("WITH RECURSIVE r(n) AS (SELECT 1 UNION", "SELECT * FROM r, cart") == {"R:cart"}


def test_a_string_can_declare_a_table_but_not_drop_one():
    texts = (
        "create table if not exists notes (id integer primary key, body text not null)",
        "CREATE INDEX by_body ON notes (body); DROP TABLE notes",
        "ALTER TABLE notes ADD COLUMN seen",
        "select body from notes",
    )
    assert touched(*texts) == {"R:notes", "notes.body"}
    assert {(each.cls, each.name, each.values["line"]) for each in facts(*texts).entities[1:]} == {
        ("Table", "notes", 7),
        *(("Field", name, 7) for name in ("id", "body", "seen")),
        *(("Index", name, 7) for name in ("notes_pkey", "by_body")),
    }


def test_an_undeclared_table_keeps_its_node_when_it_is_declared(repo):
    repo.index({"q.sql": "\nUPDATE jobs SET status = 1;"})
    before = repo.node("repo:jobs")
    assert before["declared"] is False
    assert repo.links("HAS_FIELD") == {("repo:jobs", "repo:jobs.status"): "regex"}
    repo.edit({"s.sql": "CREATE TABLE jobs (status int);"})
    assert (repo.node("repo:jobs").nref, repo.node("repo:jobs")["declared"]) == (before.nref, True)
    assert repo.links("WRITES") == {("q.sql", "repo:jobs"): "compiler"}


def test_sqlglot_is_imported_only_for_a_query():
    program = """
import sys, types
from graphdb.code import sql
from graphdb.code.analysis import Linking, Text
assert not sql.summarise("a.py", [Text("f", 1, "Select a file from the list")])
all = {"s.sql": sql.parse("s.sql", "", b"CREATE TABLE t (a int)").summary}
assert sql.link(Linking(types.SimpleNamespace(name="r", paths=all), all, all, (), {}))
assert "sqlglot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
