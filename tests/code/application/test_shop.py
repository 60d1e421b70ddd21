"""The example shop from end to end. The expected rows come from reading its files."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import graphdb
from graphdb import code
from graphdb.cli import main
from graphdb.errors import NotFoundError

SHOP = Path(__file__).parents[3] / "examples/shop"
KOTLIN = "android/app/src/main/java/com/example/shop"
ORDERS, WAREHOUSE = "server/shop/orders.py", "warehouse/service.py"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("customers")


@pytest.fixture(scope="module")
def shop(folder):
    """One customer's project, indexed once. No test changes it."""
    root = shutil.copytree(SHOP, folder / "shop")
    with graphdb.open(folder / "db", sync=False) as env:
        db = env.project("acme")
        assert code.index(db, root).problems == []
        loaded = code.results(db, *sorted(root.glob("reports/*.xml")))
        assert (loaded.problems, loaded.unmatched) == ([], [])
        yield db


def short(value):
    """A name without its package or its schema. A screen keeps its platform."""
    if isinstance(value, list):
        return " ".join(str(short(each)) for each in value)
    if not isinstance(value, str):
        return value
    value = re.sub(r"^(shop|server/openapi\.json|android(?=:android/)):(?!/)", "", value)
    return re.sub(r"com\.example\.shop\.|^shop\.", "", value)


def rows(db, question, *arguments, columns):
    answer = code.ask(db, question, *arguments)
    return [tuple(short(row[column]) for column in columns.split()) for row in answer]


# For each question: its arguments, some of its columns, and all its rows.
EXPECTED = {
    "callers": (
        ["load_order"],
        "caller lines",
        [
            ("orders.place_order", "35"),
            ("orders.cancel_order", "47 51"),
            ("receipts.send_receipt", "10"),
        ],
    ),
    "callees": (["payment_method"], "callee", [("payments.Card",), ("payments.Invoice",)]),
    "call_chains": (
        ["Invoice.charge"],
        "depth callee",
        [(1, "payments.new_reference"), (2, "uuid.uuid4")],
    ),
    "subclasses_with_method": (
        ["PaymentMethod", "charge"],
        "class line",
        [("payments.Card", 13), ("payments.Invoice", 21)],
    ),
    "import_cycles": ([], "cycle line", [(f"{ORDERS} server/shop/receipts.py", 9)]),
    "unused": ([], "symbol", [("payments.legacy_surcharge",)]),
    "table_writers": (
        ["orders"],
        "file access",
        [(ORDERS, "CREATES"), (ORDERS, "WRITES"), (WAREHOUSE, "WRITES")],
    ),
    "cross_module_tables": (
        [],
        "table written_in read_in",
        [("orders", "server", "warehouse"), ("orders", "warehouse", "server")],
    ),
    "status_writers": (
        [],
        "file table fields",
        [(file, "orders", "status") for file in (ORDERS, ORDERS, WAREHOUSE)],
    ),
    "files_with_many_tables": (
        [],
        "file tables",
        [(ORDERS, "cart_items order_lines orders payments products")],
    ),
    "unrendered_screens": ([], "screen", [("ios:About",)]),
    "all_screens": (
        [],
        "screen type is_entry navigates_to deep_links",
        [
            ("android:CartActivity", "activity", False, "android:CheckoutActivity", "shop://cart"),
            ("android:CatalogFragment", "fragment", False, "android:ProductFragment", ""),
            ("android:CheckoutActivity", "activity", False, "android:CheckoutScreen", ""),
            ("android:CheckoutScreen", "composable", False, "android:ConfirmationScreen", ""),
            ("android:ConfirmationScreen", "composable", False, "", ""),
            (
                "android:MainActivity",
                "activity",
                True,
                "android:CartActivity android:CatalogFragment",
                "",
            ),
            (
                "android:ProductFragment",
                "fragment",
                False,
                "android:CartActivity",
                "https://shop.example.com/products/{productId}",
            ),
            ("ios:About", "view_controller", False, "", ""),
            (
                "ios:CatalogViewController",
                "view_controller",
                True,
                "ios:About ios:ProductViewController",
                "",
            ),
            ("ios:CheckoutView", "swiftui_view", False, "ios:OrdersView", ""),
            ("ios:OrdersView", "swiftui_view", False, "", ""),
            ("ios:ProductViewController", "view_controller", False, "ios:CheckoutView", ""),
        ],
    ),
    "critical_paths": (
        [],
        "score route",
        [
            (
                2 + 4 + 2 + 2 + 1,
                "android:MainActivity android:CartActivity android:CheckoutActivity "
                "android:CheckoutScreen android:ConfirmationScreen",
            ),
            (2 + 2 + 3, "android:MainActivity android:CatalogFragment android:ProductFragment"),
            (
                2 + 2 + 2 + 1,
                "ios:CatalogViewController ios:ProductViewController "
                "ios:CheckoutView ios:OrdersView",
            ),
            (2 + 1, "ios:CatalogViewController ios:About"),
        ],
    ),
    "screen_context": (
        ["ProductFragment"],
        "aspect name",
        [
            ("screen", "android:ProductFragment"),
            ("code", "ProductFragment"),
            ("code", f"{KOTLIN}/ProductFragment.kt"),
            ("state", "android:ProductFragment.productId"),
            ("frame", "android:ProductFragment/fragment_product"),
            *(
                ("component", f"android:ProductFragment/fragment_product/ScrollView{part}")
                for part in (
                    "",
                    "/LinearLayout",
                    "/LinearLayout/photo",
                    "/LinearLayout/title",
                    "/LinearLayout/add_to_cart",
                )
            ),
            ("handler", "ProductFragment.addToCart"),
            ("navigated_from", "android:CatalogFragment"),
            (
                "navigated_from",
                "android:ProductFragment<https://shop.example.com/products/{productId}>",
            ),
            ("navigates_to", "android:CartActivity"),
            ("endpoint", "GET /products/{product_id}"),
            ("endpoint", "POST /cart/items"),
            ("endpoint_handler", "cart.add_to_cart"),
            ("endpoint_handler", "catalog.get_product"),
            ("table", "products"),
            ("table", "cart_items"),
            ("primary_table", "cart_items"),
            ("requirement", "docs/product.md#SHOP-2"),
        ],
    ),
    # What the two tests that always fail use directly, unless tests that pass use it too.
    "high_risk_nodes": (
        [0.9],
        "name",
        [
            ("android:CheckoutScreen",),
            ("CheckoutScreen",),
            (f"{KOTLIN}/CheckoutScreen.kt",),
            ("GET /products/{product_id}",),
            ("POST /orders/{order_id}/cancel",),
            ("catalog.get_product",),
            ("orders.cancel_order",),
        ],
    ),
    "unimplemented_requirements": (
        [],
        "title",
        [("Gift wrapping",), ("Loyalty",), ("Reward points",)],
    ),
}
UNORDERED = {"high_risk_nodes", "screen_context"}


@pytest.mark.parametrize("question", code.questions())
def test_every_question_has_the_expected_rows(shop, question):
    assert question in EXPECTED, "work out its rows from the example's files"
    arguments, columns, expected = EXPECTED[question]
    found = rows(shop, question, *arguments, columns=columns)
    order = sorted if question in UNORDERED else list
    assert order(found) == order(expected) != []


def test_from_a_requirement_to_the_tables_that_it_writes(shop):
    found = shop.query(
        """MATCH (:Requirement {name: $title})<-[:IMPLEMENTS]-(screen:Screen)
          -[:CALLS_ENDPOINT]->(endpoint:Endpoint)<-[:SERVES]-(handler)
          -[:CALLS*0..3]->()-[:WRITES|CREATES|DELETES]->(table:Table)
        RETURN DISTINCT screen.name, endpoint.name, handler.name, table.name""",
        {"title": "Checkout"},
    )
    assert set(map(tuple, found)) == {
        (screen, "POST /orders", "place_order", table)
        for screen in ("CheckoutScreen", "CheckoutView")
        for table in ("cart_items", "order_lines", "orders", "payments", "products")
    }


def test_each_endpoint_that_fastapi_and_the_proto_declare_has_its_handler(shop):
    found = shop.query(
        """MATCH (e:Endpoint) OPTIONAL MATCH (e)<-[:SERVES]-(handler)
        RETURN e.method, e.route, e.authentication CONTAINS 'bearer', handler.name"""
    )
    assert sorted(found) == [
        ("GET", "/cart", True, "get_cart"),
        ("GET", "/orders", True, "list_orders"),
        ("GET", "/products", False, "list_products"),
        ("GET", "/products/{product_id}", False, "get_product"),
        ("POST", "/cart/items", True, "add_to_cart"),
        ("POST", "/orders", True, "place_order"),
        ("POST", "/orders/{order_id}/cancel", True, "cancel_order"),
        ("RPC", "/shop.warehouse.Warehouse/ListWaiting", False, "ListWaiting"),
        ("RPC", "/shop.warehouse.Warehouse/Ship", False, "Ship"),
    ]


def test_the_endpoints_that_each_screen_calls(shop):
    found = shop.query(
        "MATCH (s:Screen)-[:CALLS_ENDPOINT]->(e) RETURN s.name, e.name ORDER BY s.name, e.name"
    )
    assert list(found) == [
        ("CartActivity", "GET /cart"),
        ("CatalogFragment", "GET /products"),
        ("CatalogViewController", "GET /products"),
        ("CheckoutScreen", "POST /orders"),
        ("CheckoutView", "POST /orders"),
        ("OrdersView", "GET /orders"),
        ("OrdersView", "POST /orders/{order_id}/cancel"),
        ("ProductFragment", "GET /products/{product_id}"),
        ("ProductFragment", "POST /cart/items"),
        ("ProductViewController", "POST /cart/items"),
    ]


def test_the_domain_document_covers_what_it_names(shop):
    found = shop.query(
        """MATCH (:ValidationPackage {domain: 'Ordering'})-[:VP_REFERENCES|COVERS_TABLE]->(n)
        RETURN n.name ORDER BY n.name"""
    )
    names = ["order_lines", "orders", "orders.py", "payments", "payments.py", "service.py"]
    assert [name for (name,) in found] == names


def test_pytests_reports_tell_the_broken_test_from_the_flaky_one(shop):
    found = shop.query(
        """MATCH (t:TestCase)-[:RUNS]->(test {language: 'python'})
        RETURN t.name, t.bug_frequency, t.flakiness ORDER BY t.name"""
    )
    assert list(found) == [
        ("test_an_empty_cart_is_refused", 0, 0),
        ("test_cancelling_restocks", 1, 0),
        ("test_card", 2 / 5, 2 / 5),
        ("test_invoice[1]", 0, 0),
        ("test_invoice[2400]", 0, 0),
        ("test_sold_out_products_are_hidden", 0, 0),
    ]


def test_a_class_and_its_screen_share_a_name(shop):
    assert code.ask(shop, "callers", "CheckoutScreen").subject.kind == "Function"
    assert code.ask(shop, "screen_context", "CheckoutScreen").subject.kind == "Screen"
    assert code.impact(shop, "CartActivity").subject.kind == "Class"
    assert code.impact(shop, "POST /orders").subject.kind == "Endpoint"


def test_a_change_to_a_table_reaches_both_clients(shop):
    reached = code.impact(shop, "order_lines").reached
    screens = {short(each.qualified_name) for each in reached if each.kind == "Screen"}
    assert {"android:CheckoutScreen", "ios:CheckoutView"} <= screens
    assert screens.isdisjoint({"android:CatalogFragment", "ios:OrdersView"})


def test_search_and_context_cross_the_application(shop):
    found = {
        (each.kind, short(each.qualified_name)) for each in code.search(shop, "cancel").matches
    }
    assert {
        ("Function", "orders.cancel_order"),
        ("Endpoint", "POST /orders/{order_id}/cancel"),
        ("Requirement", "docs/product.md#SHOP-4"),
    } <= found
    shown = code.context(shop, "OrdersView.cancel").markdown
    assert "private func cancel(" in shown
    assert "cancel_order" in shown


def copy_of(*patterns):
    files = (file for pattern in patterns for file in SHOP.glob(pattern) if file.is_file())
    return {str(file.relative_to(SHOP)): file.read_text(encoding="utf-8") for file in files}


def test_a_renamed_screen_keeps_its_risk_history(db, repo):
    def history(name):
        return db.query(
            """MATCH (s:Screen {name: $name})-[r:NAVIGATES_TO]->({name: 'CheckoutActivity'})
            RETURN s.bug_frequency, s.risk_score, r.failure_count""",
            {"name": name},
        )[:]

    files = copy_of("android/**/*")
    repo.index(files)
    code.results(db, *sorted(SHOP.glob("reports/android-*.xml")))
    before = history("CartActivity")
    assert before == [(pytest.approx(1 / 3, abs=1e-4), pytest.approx(1 / 3, abs=0.01), 1)]
    # As an IDE does it, with the files and the test's class.
    renamed = {
        path.replace("CartActivity", "BasketActivity"): text.replace(
            "CartActivity", "BasketActivity"
        )
        for path, text in files.items()
    }
    repo.index(dict.fromkeys(files) | renamed)
    assert history("BasketActivity") == before
    with pytest.raises(NotFoundError):
        code.ask(db, "screen_context", "CartActivity")


def test_two_customers_are_two_projects(shop, repo):
    before = list(code.ask(shop, "all_screens"))
    repo.write(copy_of("ios/Shop/*View.swift"))
    other = shop.environment.project("globex")
    code.index(other, repo.root, repository="shop")
    assert rows(other, "critical_paths", columns="route") == [("ios:CheckoutView ios:OrdersView",)]
    assert not code.ask(other, "high_risk_nodes", 0)
    assert list(code.ask(shop, "all_screens")) == before


def test_the_walk_through_prints_what_it_says(shop, folder):
    text = (SHOP / "README.md").read_text(encoding="utf-8")
    sessions = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    steps = re.findall(r"^\$ graphdb ((?:[^'\n]|'[^']*')*)\n([^$]*)", sessions, re.MULTILINE)
    assert len(steps) == text.count("$ graphdb") > 3
    where = "--db", str(folder / "db"), "--project", shop.name
    for command, expected in steps:
        result = CliRunner().invoke(main, [*shlex.split(command), *where])
        assert result.exit_code == 0, result.output
        pattern = ".*".join(map(re.escape, expected.split("...\n")))
        assert re.fullmatch(pattern, result.stdout, re.DOTALL), result.stdout
