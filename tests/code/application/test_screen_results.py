"""The test history of screens and transitions, and what renames do to it."""

import pytest

from graphdb.code import ask
from tests.code.application.reports import exercised, load, scores, transitions

MAIN, TESTS = "app/src/main/", "app/src/androidTest/"
OPENS, SHOWS = "shop.CartActivityTest::opensPay", "shop.CartActivityTest::showsCart"


def android(cart="Cart", text="Pay now"):
    return {
        f"{MAIN}java/{cart}Activity.kt": f"""package shop
import android.app.Activity
import android.content.Intent
class {cart}Activity : Activity() {{
    val tag = "{cart}Activity"
    fun onCreate() {{ setContentView(R.layout.activity_{cart.lower()}) }}
    fun pay() {{ startActivity(Intent(this@{cart}Activity, PayActivity::class.java)) }}
}}""",
        f"{MAIN}res/layout/activity_{cart.lower()}.xml": f"""
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android">
  <TextView android:text="{text}"/><TextView android:text="{text}"/>
</LinearLayout>""".strip(),
        f"{MAIN}java/PayActivity.kt": "package shop\nimport android.app.Activity\n"
        "class PayActivity : Activity() { fun charge() {} }",
        f"{TESTS}java/{cart}ActivityTest.kt": f"""package shop
class {cart}ActivityTest {{
    @get:Rule val rule = ActivityScenarioRule({cart}Activity::class.java)
    @Test fun shows{cart}() {{ onView(withId(R.id.{cart.lower()})) }}
    @Test fun opensPay() {{ intended(hasComponent(PayActivity::class.java)) }}
}}""",
    }


def test_a_screen_counts_only_if_the_test_itself_goes_there(repo):
    load(repo.index(android()), {SHOWS: "ff", OPENS: "pp"})
    assert scores(repo, "Screen", "bug_frequency") == {"CartActivity": 0.5, "PayActivity": 0}
    assert exercised(repo)["showsCart"]["pay"] == 1
    assert transitions(repo) == {("CartActivity", "PayActivity"): 0}
    load(repo, {OPENS: "f"})
    assert transitions(repo.index(wipe=True)) == {("CartActivity", "PayActivity"): 1}


def test_hints_need_no_code(repo):
    load(repo.index(android()), {"e2e::buys": "ff"}, transition="Cart -> PayActivity")
    load(repo, {"e2e::back": "f"}, transition="Pay -> Cart")
    done = load(repo, {"e2e::looks": "p"}, screen="Nowhere")
    assert done.unmatched_hints == ["Nowhere", "Pay -> Cart"]
    assert transitions(repo) == {("CartActivity", "PayActivity"): 2}
    assert scores(repo, "Screen") == {"CartActivity": 1, "PayActivity": 1}


@pytest.mark.parametrize("mode", [{}, {"prune": True}])
def test_a_renamed_screen_keeps_its_history(repo, mode):
    load(repo.index(android()), {SHOWS: "pf", OPENS: "fp"})
    load(repo, {"e2e::buys": "f"}, screen="CartActivity")
    repo.db.query("MATCH (n:Screen|Frame|Component) SET n.note = n.qualified_name")
    repo.db.query("MATCH ()-[r:NAVIGATES_TO]->() SET r.note = 'mine'")
    risk = scores(repo, "Screen")["CartActivity"]
    for old, new in ("Cart", "ShoppingBasket"), ("ShoppingBasket", "Bag"):
        repo.index(dict.fromkeys(android(old)) | android(new), **mode)
        assert scores(repo, "Screen")[f"{new}Activity"] == risk
        assert transitions(repo) == {(f"{new}Activity", "PayActivity"): 1}
        assert [each for each in repo.report.stale if each.cls != "Variable"] == []
    assert not repo.db.query("MATCH (n:Screen|Frame|Component) WHERE n.note IS NULL RETURN n")
    assert repo.db.query("MATCH ()-[r:NAVIGATES_TO]->() RETURN r.note").scalar() == "mine"

    load(repo, {"shop.BagActivityTest::showsBag": "p", "shop.BagActivityTest::opensPay": "f"})
    assert load(repo, {"e2e::other": "f"}, screen="CartActivity").unmatched_hints == []
    for _ in range(2):
        assert scores(repo, "Screen", "test_count")["BagActivity"] == 4
        assert scores(repo, "Screen", "failure_count")["BagActivity"] == 5
        assert transitions(repo) == {("BagActivity", "PayActivity"): 2}
        repo.index(wipe=True, force=True)


def test_another_screen_with_other_code_takes_nothing_over(repo):
    load(repo.index(android()), {SHOWS: "f"})
    other = "package shop\nimport android.app.Activity\nclass HelpActivity : Activity()"
    repo.index({f"{MAIN}java/CartActivity.kt": None, f"{MAIN}java/HelpActivity.kt": other})
    assert (repo.report.renamed, scores(repo, "Screen")) == ([], {})


def storyboard(name):
    return f"""<document type="com.apple.InterfaceBuilder3.CocoaTouch.Storyboard.XIB"><scenes>
<scene sceneID="s"><objects>
  <viewController id="{name}-1" storyboardIdentifier="{name}" sceneMemberID="viewController">
    <view key="view" id="v"><subviews>
      <label text="Orders ship within three working days" id="l"/>
      <button id="b"><state key="normal" title="Contact our support"/></button>
    </subviews></view>
  </viewController>
</objects></scene></scenes></document>"""


def test_ui_tests_on_ios_go_by_their_names_and_a_storyboard_by_its_contents(repo):
    repo.index(
        {
            "App/Main.storyboard": storyboard("Help"),
            "App/Order.swift": "import UIKit\nclass OrderViewController: UIViewController {}\n"
            "class OrderDetailViewController: UIViewController {}",
            "AppUITests/Help.swift": "class HelpUITests: XCTestCase { func testOrderDetail() {} }",
        }
    )
    load(repo, {"AppUITests.HelpUITests::testOrderDetail": "f"})
    assert scores(repo, "Screen") == {"Help": 1, "OrderDetailViewController": 0.5}
    repo.index({"App/Main.storyboard": storyboard("Support")}, prune=True)
    for _ in range(2):
        assert scores(repo, "Screen") == {"Support": 1, "OrderDetailViewController": 0.5}
        repo.index(wipe=True)


def test_a_ranking_by_risk_has_no_tests(repo):
    load(repo.index(android()), {SHOWS: "f"})
    ranked = repo.db.query("MATCH (n) WHERE n.risk_score > 0 RETURN DISTINCT labels(n)[0]")
    assert {"Screen", "TestCase"} & {cls for (cls,) in ranked} == {"Screen"}
    context = ask(repo.db, "screen_context", "CartActivity")
    assert [row["risk_score"] for row in context if row["aspect"] == "test"] == [1]


@pytest.mark.parametrize(
    ("classname", "screens"),
    [
        ("shop.PayActivityTest", {"PayActivity": 1}),
        ("PayActivityTests", {"PayActivity": 1}),
        ("shop.PayScreenTest", {"PayActivity": 1}),
        ("shop.PayTest", {}),
        ("ShopTests.PayActivityTests", {}),
        ("tests.test_pay.PayScreenTest", {}),
    ],
)
def test_a_test_without_source_counts_for_the_screen_that_it_is_named_for(repo, classname, screens):
    load(repo.index(android()), {f"{classname}::charges": "f"})
    assert scores(repo, "Screen") == screens
