"""Searching code by its words."""

import json

import pytest
from click.testing import CliRunner

import graphdb
from graphdb.cli import main
from graphdb.code import context, embed, index, search


def names(db, text, **options):
    return [each.qualified_name for each in search(db, text, **options).matches]


def test_the_best_match(db, shop):
    for text, best in [
        ("sending letters", "shop.mail.send_letter"),
        ("check_out", "shop.cart.Cart.checkOut"),
        ("what are the taxes", "shop.prices.net"),
        ("address", "shop.mail.send_letter"),
        ("Cart.total", "shop.cart.Cart.total"),
        ("Cart", "shop.cart.Cart"),
        ("money", "shop.prices"),
        ("mail.py", "shop:shop/mail.py"),
        ("RATE \ud800", "shop.prices.RATE"),
    ]:
        assert names(db, text)[0] == best


FORMS = [
    "parse parses parsed parsing parser parsers",
    "entry entries",
    "class classes",
    "map maps mapped mapping",
    "cookie cookies",
    "array arrays",
    "copy copies copied",
    "release releases released releasing",
    "apply applies applied",
    "status statuses",
    "create creates created creation",
    "validate validating validation validator",
    "serialize serializer serialization",
    "format formats formatted formatting",
    "form forms",
    "call calls called caller",
    "add adds added",
]


def test_each_form_of_a_word_finds_the_others(db, repo):
    repo.index({"a.py": "".join(f"def x_{form}(): 0\n" for form in " ".join(FORMS).split())})
    for forms in map(str.split, FORMS):
        for form in forms:
            assert sorted(names(db, form)) == sorted(f"a.x_{each}" for each in forms), form


def test_a_word_that_is_only_in_code(db, repo):
    text = """import os
class Store:
    def load(self):
        def retry():
            raise OSError(errno.ENOENT)
        return URLSafeSigner(ERR_BAD_KEY)
def bad_key(): pass
print("\u6771\u4eac", os.sep)
"""
    repo.index({"a.py": text, "b.py": "def gone(): return ENOENT\n"})
    repo.index({"b.py": ""})
    for _ in "from the working tree", "from the history":
        assert names(db, "enoent") == ["a.Store.load.retry"]
        assert names(db, "urlsafe") == names(db, "signer") == ["a.Store.load"]
        assert names(db, "ERR_BAD_KEY")[:2] == ["a.Store.load", "a.bad_key"]
        assert names(db, "\u6771\u4eac") == ["a"]
        assert names(db, "noent") == names(db, "sign") == names(db, "_") == []
        repo.write({"a.py": "def other(): return ENOENT\n"})


def test_a_match_says_where_it_is(db, shop):
    (match,) = search(db, "tax", limit=1).matches
    assert match[:4] == (1, "shop.prices.net", "Function", "shop/prices.py")
    assert match[4:8] == (7, "net(gross)", "Take the tax off a price.", "repo")
    assert search(db, "orders").matches[0].kind == "Table"
    assert names(db, "zebra") == names(db, "?!") == []
    assert "Parameter" not in {each.kind for each in search(db, "gross").matches}


def test_the_code_tells_namesakes_apart(db, repo):
    repo.index({"a.py": "def load(): return 'xml'\n", "b.py": "def load(): return 'yaml'\n"})
    assert (names(db, "load yaml"), names(db, "load xml")[0]) == (["b.load", "a.load"], "a.load")


def test_other_scripts(db, repo):
    repo.index({"a.py": "def f():\n    '東京都の天気'\ndef g():\n    'Le café'\n"})
    assert (names(db, "東京"), names(db, "cafe")) == (["a.f"], ["a.g"])


def test_it_follows_edits_and_passes_over_the_stale(db, shop):
    shop.index({"shop/mail.py": "class Parcel: pass\n"})
    assert (names(db, "letter"), names(db, "parcel")) == ([], ["shop.mail.Parcel"])
    assert [row["name"] for row in db.query("SHOW INDEXES")] == ["code_search"]
    before = search(db, "price of a cart")
    db.drop_text_index("code_search")
    assert search(db, "price of a cart") == before


def test_a_repository_is_not_crowded_out(db, shop, tmp_path):
    (tmp_path / "big").mkdir()
    (tmp_path / "big/a.py").write_text("".join(f"def letter{n}(letter): 0\n" for n in range(150)))
    index(db, tmp_path / "big")
    assert names(db, "letter", repository="repo") == ["shop.mail.send_letter"]
    assert len(names(db, "letter", limit=10**30)) == 151
    assert {each.repository for each in context(db, "letter", repository="big").pieces} == {"big"}
    assert names(db, "stamp", repository="big") == []
    assert "`repo:shop/mail.py:1-2`" in context(db, "stamp").markdown
    assert "`shop/mail.py:1-2`" in context(db, "stamp", repository="repo").markdown
    assert all(context(db, "letter", budget=n).tokens <= n for n in (20, 100, 300))


def test_values_of_other_types_do_no_harm(db, shop):
    db.query("MATCH (n {name: 'net'}) SET n.docstring = 3, n.line = 'x', n.signature = [1]")
    db.query("CREATE (:Function {name: 'net'})")
    assert len(search(db, "net", limit=2).matches) == 2
    assert "shop.prices.net" in [each.qualified_name for each in context(db, "net").pieces]


def test_bad_arguments(db, shop):
    for function, text, options, message in [
        (search, " ", {}, "some text"),
        (search, None, {}, "some text"),
        (search, "a", {"mode": "hybird"}, "hybrid"),
        (search, "a", {"limit": 0}, "limit"),
        (search, "a", {"model": len}, "only in the modes"),
        (search, "a", {"mode": "semantic"}, "graphdb code embed"),
        (search, "a", {"repository": "x"}, "no repository"),
        (context, "a", {"budget": True}, "budget"),
        (context, "a", {"hops": 4}, "from 0 to 3"),
        (context, "a", {"limit": 101}, "from 1 to 100"),
        (context, "a", {"relationships": "CALLS"}, "list of types"),
        (context, "a", {"relationships": ["calls"]}, "CALLS"),
        (context, "a", {"relationships": [[]]}, "can't follow"),
        (embed, 3, {}, "model must be"),
        (embed, len, {"replace": 1}, "True or False"),
        (embed, len, {"progress": 1}, "progress"),
    ]:
        with pytest.raises(graphdb.GraphDBError, match=message):
            function(db, text, **options)


def test_the_commands(shop, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, ["code", *arguments, "--db", str(tmp_path / "cli")])
        assert result.exit_code == 0, result.output
        return result.stdout

    run("index", str(shop.root))
    assert "Take the tax off a price." in run("search", "tax")
    (match,) = json.loads(run("search", "tax", "--limit", "1", "--format", "json"))
    assert (match["qualified_name"], match["line"]) == ("shop.prices.net", 7)
    assert run("context", "tax").startswith("## `shop.prices.net`\n`shop/prices.py:7-9`, matches")
    options = "--relationship", "CALLS", "--hops", "1", "--format", "json"
    pieces = {each["qualified_name"]: each for each in json.loads(run("context", "tax", *options))}
    assert pieces["shop.prices.rounded"]["via"] == "net"
    assert "shop.prices.RATE" not in pieces
