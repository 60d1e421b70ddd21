"""Renamed requirements, endpoints, models and tests keep what users and reports gave them."""

import json

from tests.code.application.reports import load, scores


def note(repo, cls):
    repo.db.query(f"MATCH (n:{cls}) SET n.note = n.name")


def notes(repo, cls):
    return dict(repo.db.query(f"MATCH (n:{cls}) WHERE n.stale IS NULL RETURN n.name, n.note"))


PRODUCT = """# Product requirements

## Paying by card

As a shopper, I want to pay with a saved card so that I finish quickly.

### Declined cards

As a shopper, I want to be told why my bank refused, and try another way.

## Wish lists

As a visitor, I want to keep things for later.
"""


def test_a_reworded_heading_is_the_same_requirement(repo):
    note(repo.index({"prd.md": PRODUCT}), "Requirement")
    text = PRODUCT.replace("Paying by card", "Card payments").replace("Declined cards", "Refusals")
    text = text.partition("## Wish")[0] + "## Gifts\n\nAs a friend, I want to send a present.\n"
    found = notes(repo.index({"prd.md": text}), "Requirement")
    assert (found["Card payments"], found["Refusals"]) == ("Paying by card", "Declined cards")
    assert found["Gifts"] is None
    assert [each.qualified_name for each in repo.report.stale] == ["prd.md#wish-lists"]


def schema(paths, model):
    fields = {name: {"type": "string"} for name in ("id", "total", "currency", "buyer", "state")}
    document = {
        "openapi": "3.0.0",
        "paths": {route: {"get": {"responses": {}, **more}} for route, more in paths.items()},
        "components": {"schemas": {model: {"type": "object", "properties": fields}}},
    }
    return {"api.json": json.dumps(document, indent=1)}


def test_endpoints_and_models_are_followed_by_what_they_hold(repo):
    text = {"summary": "Lists all that a buyer has put in the cart, newest first, with prices."}
    before = {"/orders": {"operationId": "list"}, "/cart": text, "/ping": {}}
    note(repo.index(schema(before, "Order")), "Endpoint|DataModel|Field")
    after = {"/purchases": {"operationId": "list"}, "/v2/cart": text, "/users": {}}
    assert notes(repo.index(schema(after, "Purchase")), "Endpoint|DataModel") == {
        "GET /purchases": "GET /orders",
        "GET /v2/cart": "GET /cart",
        "GET /users": None,
        "Purchase": "Order",
    }
    assert notes(repo, "Field")["currency"] == "currency"


def test_a_renamed_test_goes_on_with_its_history(repo):
    test = "import shop\ndef {}():\n    assert shop.total(3, 'kg', rounded=True) == 12\n"
    repo.index({"shop.py": "def total(): pass", "test_a.py": test.format("test_old")})
    load(repo, {"test_a::test_old": "fp"})
    repo.index({"test_a.py": None, "test_b.py": test.format("test_new")}, prune=True)
    assert load(repo, {"test_b::test_new": "f"}).unmatched == []
    for _ in range(2):
        assert scores(repo, value="test_count") == {"total": 1}
        assert scores(repo, value="flakiness") == {"total": 0.6667}
        repo.index(wipe=True)
