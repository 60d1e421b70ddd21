"""What a context holds, and that it keeps to its budget."""

import json

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from benchmarks.code import context as benchmark
from graphdb.code import context


def pieces(db, task, **options):
    return {each.qualified_name: each for each in context(db, task, **options).pieces}


def test_each_piece_says_why_it_is_there(db, shop):
    found = pieces(db, "tax")
    assert {name: (each.hops, each.reason, each.via) for name, each in found.items()}.items() >= {
        "shop.prices.net": (0, "matches the task", None),
        "shop.prices.rounded": (1, "called by", "net"),
        "shop.prices.RATE": (1, "used by", "net"),
    }.items()
    assert found["shop.prices.rounded"].code == "def rounded(amount):\n    return round(amount, 2)"
    assert "shop.mail.send_letter" not in found


def test_inheritance_containment_and_tables(db, shop):
    found = pieces(db, "customer")
    assert found["shop.cart.Cart"].code.endswith('about to buy."""')
    assert found["shop.cart.Holder"].reason == "base of"
    assert found["shop.cart.Cart.total"].code.startswith("    @functools.cache\n")
    assert [each.reason for each in found.values() if each.kind == "Table"] == ["written by"]
    assert set(pieces(db, "customer", relationships=["INHERITS"])) <= {
        *("shop.cart.Cart", "shop.cart.Holder", "shop.cart.Cart.total", "shop.cart.Cart.checkOut")
    }
    assert pieces(db, "mail.py")["shop.mail.send_letter"].reason == "defined in"


def test_a_score_halves_with_each_hop(db, repo):
    calls = "def zebra(): b()\ndef b(): c()\ndef c(): d()\ndef d(): e()\ndef e(): pass\n"
    repo.index({"m.py": calls})
    found = context(db, "zebra").pieces
    assert [(each.qualified_name, each.hops) for each in found] == [
        *(("m.zebra", 0), ("m.b", 1), ("m.c", 2), ("m.d", 3))
    ]
    assert found[-1].score == 0.125
    assert [each.score for each in context(db, "zebra", hops=1).pieces] == [1, 0.5]
    assert list(pieces(db, "zebra", limit=2)) == ["m.zebra", "m.b"]
    assert list(pieces(db, "zebra", relationships=[])) == ["m.zebra"]


def test_a_hub_brings_no_crowd(db, repo):
    crowd = "".join(f"def f{n}(): log()\n" for n in range(60))
    repo.index(
        {"m.py": f"def log(): pass\ndef zebra(): log(); b()\ndef b(): c()\ndef c(): 0\n{crowd}"}
    )
    assert set(pieces(db, "zebra")) == {"m.zebra", "m.log", "m.b", "m.c"}


def test_a_great_hub_is_not_followed_back(db, repo):
    crowd = "".join(f"def f{n}(): zebra()\n" for n in range(201))
    repo.index({"m.py": f"def zebra(): b()\ndef b(): pass\n{crowd}"})
    assert set(pieces(db, "zebra")) == {"m.zebra", "m.b"}


def test_every_budget_is_kept_and_no_line_is_shown_twice(db, shop):
    shop.index(
        {"one.py": "class Price: net = 1; tax = 2\n", "long.py": "def tax():\n" + " é = 1\n" * 200}
    )
    kinds = set()
    for budget in [*range(1, 500, 23), 10**30]:
        found = context(db, "each total of the cart: price, net, tax", budget=budget)
        assert len(found.markdown.encode()) <= found.tokens * 4 <= budget * 4
        assert bool(found.pieces) != bool(found.warnings)
        shown = []
        for each in found.pieces:
            kinds.add((each.code is None, each.truncated))
            if each.code is not None:
                lines = (shop.root / each.file).read_text().split("\n")
                assert each.code.split("\n") == lines[each.line - 1 : each.end_line]
                shown += [(each.file, line) for line in range(each.line, each.end_line + 1)]
        assert len(shown) == len(set(shown))
    assert len(kinds) == 3


def test_text_stays_text(db, repo):
    body = 'def zebra(a="`<b>"):\n    """\n````\n# Heading\n\x1b[2J\n    """'
    repo.index({"`a\n# <i>.py": body + "\n"})
    found = context(db, "zebra")
    assert (found.pieces[0].code, "\x1b" in found.markdown) == (body, False)
    tokens = MarkdownIt().parse(found.markdown)
    assert [each.content for each in tokens if each.type == "fence"] == [
        body.replace("\x1b", r"\x1b") + "\n"
    ]
    for text in found.markdown, context(db, "zebra", budget=22).markdown:
        html = MarkdownIt().render(text)
        assert "zebra" in html and not any(tag in html for tag in ("<h1", "<b>", "<i>"))


@pytest.mark.parametrize(
    ("path", "content", "code"),
    [
        ("a.py", b"# coding: latin-1\r\n\x0c\r\ndef zebra(): '\xe9'\r\n", "def zebra(): 'é'"),
        ("a.py", b"x = 1\rdef zebra(): 0\r", "def zebra(): 0"),
        ("a.py", b"\xef\xbb\xbfdef zebra(): 0", "def zebra(): 0"),
        ("a.go", b"package a\nfunc zebra() {\n}\n", "func zebra() {\n}"),
    ],
)
def test_encodings_and_line_ends(db, repo, path, content, code):
    repo.index({path: content})
    assert context(db, "zebra").pieces[0].code == code


def test_a_file_is_shown_as_it_was_indexed_or_not_at_all(db, shop):
    before = context(db, "tax")
    shop.write({"shop/prices.py": "\n" * 20, "shop/cart.py": None})
    assert context(db, "tax") == before
    db.query("MATCH (c:FileChunk) DETACH DELETE c")
    found = context(db, "tax")
    assert "- `net(gross)` `shop/prices.py:7`, matches the task\n" in found.markdown
    assert "shop/prices.py" in found.warnings[0]


def test_the_stale_are_not_reached(db, shop):
    shop.index({"shop/mail.py": ""})
    db.query("MATCH (a {name: 'net'}), (b {name: 'send_letter'}) CREATE (a)-[:CALLS]->(b)")
    assert "shop.mail.send_letter" not in pieces(db, "tax")


def test_the_benchmark_at_a_tiny_size(repo, tmp_path):
    text = "".join(
        f'def feed_{name}():\n    """Give the {name} all that it wants to eat."""\n    h{n}()\n'
        f"def h{n}(): pass\n"
        for n, name in enumerate(["zebra", "yak", "gnu"])
    )
    repo.write({"zoo.py": text, "__init__.py": ""})
    trace = tmp_path / "trace.json"
    # The trace alone says what is right: no edge leads to `unseen`.
    calls = [
        ["zoo.py", f"feed_{name}", 0, "zoo.py", callee]
        for n, name in enumerate(["zebra", "yak", "gnu"])
        for callee in (f"h{n}", "unseen", f"feed_{name}.<locals>.inner")
    ]
    trace.write_text(json.dumps(calls))
    (task,) = benchmark.prepare(repo.root, trace, tmp_path / "copy", 5, 0)
    assert task.text in text
    assert task.text not in (tmp_path / "copy/repo/zoo.py").read_text()
    arguments = ["--package", str(repo.root), str(trace)]
    result = CliRunner().invoke(benchmark.main, arguments, catch_exceptions=False)
    assert "| All | 1 | 2000 | BM25 | 100.0% | 0.0% |" in result.stdout
    assert "| All | 1 | 2000 | context | 100.0% | 50.0% | 50.0% |" in result.stdout
    assert (repo.root / "zoo.py").read_text() == text
