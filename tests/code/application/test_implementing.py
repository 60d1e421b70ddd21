"""What implements a requirement, and what a domain document documents."""

from graphdb.code import ask, search
from graphdb.code.application.documents import linking, reading
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, Facts, Link, file_key, symbol_key

ORDERS = '''
def cancel_order(order):
    """Cancel an order that is not yet shipped."""
    restock_items(order)
    log(order)

def restock_items(order): ...
def log(what): ...
def list_orders(): ...
def search_path(): ...

class PriceList:
    def total(self): ...
    def net_price(self): ...
'''


def implementing(repo):
    found = {}
    for name, symbol, via, score in repo.db.query(
        "MATCH (s)-[i:IMPLEMENTS]->(r) RETURN r.name, s.qualified_name, i.via, i.score"
    ):
        found.setdefault(name, {})[symbol] = via, score
    return found


def test_explicit_mentions(repo):
    repo.index(
        {
            "shop/orders.py": ORDERS,
            "shop/tax.py": "def vat(): ...\ndef _round(): ...",
            "shop/cart.py": "def total(): ...",
            "tests/test_orders.py": "def test_it(): ...",
            "PRD.md": "## A\nSee PriceList and net_price.\n## B\n`PriceList.total()` does.\n"
            "## C\nIn [this](shop/tax.py).\n## D\n`shop/orders.py::log`\n"
            "## E\nThe `total`, a log, `test_it`, `GiftCard` and shop/gifts.py.\n"
            "```\ncancel_order()\n```",
        }
    )
    assert implementing(repo) == {
        "A": {
            "shop.orders.PriceList": ("mention", 0.9),
            "shop.orders.PriceList.net_price": ("mention", 0.9),
        },
        "B": {"shop.orders.PriceList.total": ("mention", 1.0)},
        "C": {"shop.tax.vat": ("path", 0.8)},
        "D": {"shop.orders.log": ("mention", 1.0)},
    }
    assert repo.node("PRD.md#e")["unresolved_mentions"] == ["GiftCard", "shop/gifts.py"]
    assert repo.report.problems == []


def test_ids_in_comments_and_docstrings(repo):
    code = '''
# Implements REQ-1.
@cached
def above(): ...
def inside():
    """Does it.

    See REQ-1 and REQ-12.
    """
def beside():
    return 1  # REQ-2
def data():
    return "REQ-3"
def later():
    pass  # TODO: REQ-3
'''
    files = {"a.py": code, "test_a.py": "def test(): ...  # REQ-3"}
    files["B.java"] = "class B {\n  /**\n   * REQ-2\n   */\n  @Override\n  void m() {}\n}"
    repo.index(files | {"PRD.md": "- REQ-1: One\n- REQ-2: Two\n- REQ-3: Three"})
    assert implementing(repo) == {
        "One": {"a.above": ("id", 1.0), "a.inside": ("id", 1.0)},
        "Two": {"a.beside": ("id", 1.0), "B.m": ("id", 1.0)},
    }
    assert set(implementing(repo.edit({"a.py": code.replace("TODO: ", "")}))["Three"]) == {
        "a.later"
    }


def test_an_id_that_two_documents_have_needs_a_word_to_tell_them_apart(repo):
    files = {"pay-prd.md": "- FR-1: One", "ship-prd.md": "- FR-1: Two"}
    repo.index(files | {"pay.py": "def f(): ...  # FR-1", "other.py": "def g(): ...  # FR-1"})
    assert implementing(repo) == {"One": {"pay.f": ("id", 1.0)}}


def test_search_finds_code_and_its_helpers_but_not_common_words_or_tests(repo):
    repo.index(
        {
            "orders.py": ORDERS,
            "tests/test_orders.py": "def export_orders(): ...",
            "PRD.md": "## Cancelling orders\nUntil it is shipped. The items are restocked.\n"
            "## Export orders\nList the orders, with each price and the total.\n"
            "## Search\nBy name.\n## Cancel a subscription\nNo more orders are shipped.",
        }
    )
    found = implementing(repo)
    assert list(found) == ["Cancelling orders"]
    links = found["Cancelling orders"]
    assert {name: via for name, (via, _) in links.items()} == {
        "orders.cancel_order": "search",
        "orders.restock_items": "callee",
    }
    assert 0.75 >= links["orders.cancel_order"][1] > links["orders.restock_items"][1] >= 0.3


def test_a_requirement_with_no_name_is_searched_for_by_its_story(repo):
    story = "As a shopper, I want to cancel an order, so that I am not charged."
    repo.index({"orders.py": ORDERS, "PRD.md": f"## Requirement 1\n{story}\n## Requirement 2"})
    assert {name: list(found) for name, found in implementing(repo).items()} == {
        "Requirement 1": ["orders.cancel_order"]
    }


def test_flags_are_linked_from_the_code_that_names_them(repo):
    code = """
PAY = "new-pay"
def by_string(): return on("new-pay")
def by_constant(): return on(PAY)
def by_member(): return Flags.NEW_PAY
def new_pay(): return "beta"
def by_word(): return is_enabled("beta")
"""
    repo.index({"a.py": code, "PRD.md": "## A\nFlag: `new-pay`\n## B\nFlags: beta, new-pay"})
    gates = {("new-pay", "PRD.md#a"), ("new-pay", "PRD.md#b"), ("beta", "PRD.md#b")}
    assert set(repo.links("GATES")) == gates
    users = {"a.by_string", "a.by_constant", "a.by_member"}
    query = "MATCH (s)-[:REFERENCES]->(f:FeatureFlag) RETURN s.qualified_name, f.name"
    assert set(map(tuple, repo.db.query(query))) == {
        ("a.by_word", "beta"),
        *((user, "new-pay") for user in {*users, "a.PAY"}),
    }
    assert implementing(repo)["A"] == dict.fromkeys(users, ("flag", 0.7))


def test_screens_and_endpoints():
    def symbol(name):
        values = {"line": 1, "end_line": 1}
        return Entity(symbol_key("a.kt", name), "Function", name, name, file_key("a.kt"), values)

    draw, save, serve = map(symbol, ("drawIt", "saveIt", "serveIt"))
    route = {"method": "POST", "route": "/orders/{id}", "base_paths": ["/v1"]}
    entities = [
        *(draw, save, serve),
        Entity("cart", "Screen", "CartActivity", "cart", file_key("a.kt")),
        Entity("other", "Screen", "WishListView", "other", file_key("a.kt")),
        Entity("button", "Component", "b", "b", "other", {"label": "Share with friends"}),
        Entity("post", "Endpoint", "POST /orders/{id}", "post", file_key("a.kt"), route),
    ]
    ends = [("DRAWS", draw.key, "cart"), ("CALLS", draw.key, save.key)]
    ends += [("SERVES", serve.key, "post"), ("CALLS_ENDPOINT", "other", "post")]
    facts = Facts(entities, [Link(*each, [1]) for each in ends])
    text = (
        "## A\n`drawIt`\n## B\n`saveIt`\n## C\nOn the cart screen.\n## D\nPOST /v1/orders/:n.\n"
        "## E\n`GET /orders/{id}`\n## Share a wish list\nWith friends."
    )
    notes = {"PRD.md": reading.parse("PRD.md", "", text.encode()).summary}
    application = Application(
        "app",
        ["a.kt"],
        facts=lambda _: facts,
        notes=lambda _: notes,
        referenced=None,
        read=lambda _: b"",
    )
    links = linking.link(application)["PRD.md"].links
    found = {(x.end.partition("#")[2], x.start): tuple(x.values.values()) for x in links}
    assert found.pop(("share-a-wish-list", "other"))[1] == "search"
    assert found == {
        ("a", draw.key): (0.9, "mention"),
        ("a", "cart"): (0.81, "screen"),
        ("b", save.key): (0.9, "mention"),
        ("b", "cart"): (0.63, "screen"),
        ("c", "cart"): (0.9, "mention"),
        ("d", serve.key): (1.0, "endpoint"),
        ("d", "other"): (0.8, "endpoint"),
    }


def test_a_domain_documents_what_it_names(repo):
    tables = "orders users notes order_lines refunds carts items events coupons stock"
    text = """# Billing domain
**Status:** approved

Our users leave notes on `orders`, with order_lines, in the refunds and carts tables.
`items.id` is unique. PriceList and [tax](../tax.py) do sums, and everything in `jobs/`.
Gone are `old_total()`, old/billing.py and the `invoices` table. `order_placed` is sent to PayPal.

```sql
SELECT * FROM events
```
## Tables
- coupons: what users redeem
- Some more
"""
    repo.edit(
        {
            "schema.sql": "".join(f"CREATE TABLE {each} (id INT);" for each in tables.split()),
            "orders.py": ORDERS,
            "tax.py": "EVENT = 'order_placed'",
            "jobs/nightly.py": "",
            "docs/billing.md": text,
        }
    )
    package = repo.node("docs/billing.md", "ValidationPackage")
    values = [package[each] for each in ("name", "domain", "status", "program_count")]
    assert values == ["Billing domain", "Billing", "approved", 3]
    covered = {f"repo:{t}" for t in tables.split() if t not in ("users", "notes", "stock")}
    assert {end for _, end in repo.links("COVERS_TABLE")} == covered
    files = {"tax.py", "jobs/nightly.py"}
    assert {end for _, end in repo.links("VP_REFERENCES")} == {*files, "orders.py"}
    documented = {*covered, *files, "repo:items.id", "orders.PriceList"}
    assert {end for _, end in repo.links("DOCUMENTS")} == documented
    missing = ["old_total()", "old/billing.py", "invoices"]
    assert package["unresolved_mentions"] == missing
    assert sorted(map(str, repo.report.problems)) == [
        f"docs/billing.md, line 6: {each!r} names nothing in the repository"
        for each in sorted(missing)
    ]
    repo.edit(
        {"old/billing.py": "def old_total(): ...", "b.sql": "CREATE TABLE invoices (id INT);"}
    )
    assert repo.report.problems == []


def test_requirements_and_questions_agree_on_what_is_test_code(repo):
    paths = "e2e/a.py", "testFixtures/b.py", "AppTests/c.py", "shop/d.py"
    repo.index(
        dict.fromkeys(paths, "def cancel_order(): ...") | {"PRD.md": "# Shop\n## Cancel an order"}
    )
    assert [row["file"] for row in ask(repo.db, "unused")] == ["shop/d.py"]
    assert list(implementing(repo)["Cancel an order"]) == ["shop.d.cancel_order"]


def test_code_search_finds_a_requirement_by_any_of_its_text(repo):
    text = "## Pay\nBy voucher.\n\nAs a tourist, I want to pay.\n\n- [ ] A receipt.\n## Browse"
    repo.index({"PRD.md": text})
    for word in "voucher", "tourist", "receipts":
        found = [each for each in search(repo.db, word).matches if each.kind == "Requirement"]
        assert [each.qualified_name for each in found] == ["PRD.md#pay"]
