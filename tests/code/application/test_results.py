"""Loading test reports, and keeping their scores right."""

import json
import os
import random
import subprocess
import sys
from datetime import datetime

import pytest
from click.testing import CliRunner

from graphdb.cli.code import code
from graphdb.code import drop_results, results
from graphdb.code.application.markup import MarkupError
from graphdb.code.outcomes import formulas, junit
from graphdb.errors import ConstraintError, NotFoundError, ValidationError
from tests.code.application.reports import exercised, load, scores, write

SHOP = {
    "shop.py": "def rate(): return 2\ndef tax(n): return n * rate()\n"
    "def total(n): return n + tax(n)\ndef empty(): return []\ndef idle(): pass\n",
    "tests/test_shop.py": "import shop\ndef check(n): assert shop.total(n)\n"
    "def test_total(): check(1)\ndef test_empty(): assert shop.empty() == []\n",
}
TOTAL, EMPTY = "tests.test_shop::test_total", "tests.test_shop::test_empty"
RISKS = {"total": 1.0, "tax": 0.5, "rate": 0.25, "empty": 0.0}

REAL = """import os, pytest, shop
class TestTax:
    @pytest.mark.parametrize("n", [1, "a.b/c[0]"])
    def test_tax(self, n): assert shop.tax(n) == 2
class TestAgain(TestTax): pass
def test_error(broken): pass
@pytest.mark.skip
def test_skip(): shop.idle()
@pytest.mark.xfail
def test_xfail(): assert shop.idle()
def test_hint(record_property): record_property("screen", "Cart")
"""


@pytest.mark.parametrize("family", ["xunit1", "xunit2"])
def test_reports_that_pytest_writes(repo, family):
    conftest = "import pytest, shop\n@pytest.fixture\ndef broken(): return shop.empty()[0]\n"
    files = {"conftest.py": conftest, "tests/test_real.py": REAL, "tests/test_bad.py": "import no"}
    repo.index(SHOP | files)
    options = f"-o junit_family={family} --junitxml=../out.xml --continue-on-collection-errors"
    subprocess.run(
        [sys.executable, "-m", "pytest", "--assert=plain", "--tb=line", *options.split()],
        cwd=repo.root,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        check=False,
    )
    done = results(repo.db, repo.root.parent / "out.xml")
    assert done.outcomes == {"passed": 5, "failed": 4, "flaky": 0, "skipped": 2}
    assert (done.problems, done.unmatched, done.unmatched_hints) == ([], [], ["Cart"])
    assert exercised(repo)["test_error"] == {"empty": 1}
    assert scores(repo, value="test_count") == {"total": 1, "tax": 5, "rate": 5, "empty": 2}
    assert scores(repo, value="bug_frequency")["tax"] == round(2 / 4.5, 4)


def read(*cases, suite="s"):
    report = junit.read(f'<testsuite name="{suite}">{"".join(cases)}</testsuite>'.encode())
    return [case.outcome for case in report.cases.values()]


def case(body="", more=""):
    return f'<testcase classname="C" name="t" {more}>{body}</testcase>'


@pytest.mark.parametrize(
    ("cases", "outcome"),
    [
        ([case("<error/>")], "failed"),
        ([case("<failure/><rerunFailure/>")], "failed"),
        ([case("<flakyFailure/><flakyError/>")], "flaky"),
        ([case("<failure/>"), case()], "flaky"),
        ([case("<failure/>"), case("<skipped/>")], "failed"),
        ([case(), case("<error/>")], "failed"),
        ([case(), case()], "passed"),
        ([case(more='status="notrun"')], "skipped"),
        ([case("<system-err>failure</system-err>"), '<testcase time="0"/>'], "passed"),
        ([f"<testsuite>{case(body)}</testsuite>" for body in ("<failure/>", "")], "failed"),
    ],
)
def test_outcomes(cases, outcome):
    assert read(*cases) == [outcome]


def test_pytest_writes_a_rerun_as_a_pass():
    assert read(case(), case(), suite="pytest") == ["flaky"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<testsuite>\n<testcase></testsuite>", "mismatched tag"),
        ("\n<html/>", "not a JUnit report"),
        ('<testsuites>\n<testsuite timestamp="1/2/25"/></testsuites>', "timestamp '1/2/25'"),
        ('<testsuite>\n<testcase classname=""><error/></testcase></testsuite>', "no name"),
        ('<!DOCTYPE a [\n<!ENTITY e SYSTEM "x.txt">]><testsuite>&e;</testsuite>', "never expanded"),
    ],
)
def test_a_bad_report_is_refused_with_its_line(text, cause):
    with pytest.raises(MarkupError, match=cause) as caught:
        junit.read(text.encode())
    assert caught.value.line == 2


def of(*tests):
    return formulas.scores((formulas.rates(runs.encode()), weight) for runs, weight in tests)


def test_formulas():
    assert set(of(("pppp", 1)).values()) == {0, 1}
    assert of(("ppffpp", 1))["flakiness"] == 0
    assert of(("pfpfpf", 1))["flakiness"] == 0.6667
    assert of(("prpp", 1))["flakiness"] == of(("pfpp", 1))["bug_frequency"] == 0.25
    assert 0 < of(("f" + "p" * 500, 1))["risk_score"] < of(("pppf", 1))["risk_score"]
    assert of(("f", 1), *[("p", 1)] * 99)["risk_score"] == 0.505


def test_more_failures_never_lower_the_risk():
    chance = random.Random(1)
    for _ in range(500):
        (runs, weight), *rest = tests = [
            ("".join(chance.choices("ppfr", k=chance.randint(1, 12))), 0.5 ** chance.randrange(4))
            for _ in range(chance.randint(1, 4))
        ]
        at = chance.randrange(len(runs))
        for worse in (
            [(f"{runs[:at]}f{runs[at + 1 :]}", weight), *rest],
            [(f"{runs[:at]}f{runs[at:]}", weight), *rest],
            [*tests, ("f", 0.125)],
        ):
            for score in "risk_score", "bug_frequency":
                assert 0 <= of(*tests)[score] <= of(*worse)[score] <= 1


def test_a_failure_weighs_most_on_what_is_nearest(repo):
    done = load(repo.index(SHOP), {TOTAL: "ff", EMPTY: "ps", "gone::test": "pp"})
    assert scores(repo) == RISKS
    assert scores(repo, "SourceFile", "bug_frequency") == {"shop.py": 0.5}
    assert (done.reports, done.tests, done.unmatched, done.scored) == (2, 3, ["gone::test"], 5)
    failures = "MATCH (t:TestCase)-[f:FAILED_IN]->() RETURN t.name, t.run_count, f.failure"
    assert list(repo.db.query(failures)) == [("test_total", 2, "no")] * 2


def test_the_same_report_counts_once_and_time_gives_the_order(repo, tmp_path):
    paths = [write(tmp_path, {TOTAL: each}, minute) for minute, each in enumerate("ffpp")]
    copy = tmp_path / "copy.xml"
    copy.write_bytes(paths[0].read_text().replace("\n", "\r\n").encode("utf-16"))
    results(repo.index(SHOP).db, paths[2], paths[0])
    done = results(repo.db, copy, paths[3], paths[1], paths[1])
    assert (done.repeated, done.reports) == ([str(copy), str(paths[1])], 4)
    assert scores(repo, value="flakiness")["total"] == 0
    assert scores(repo)["total"] == of(("ffpp", 1))["risk_score"] < 0.5


def test_dropping_reports(repo, tmp_path):
    before = repo.index(SHOP).facts()
    paths = [write(tmp_path, {TOTAL: each}, minute) for minute, each in enumerate("fpp")]
    results(repo.db, *paths)
    assert drop_results(repo.db, before=datetime(2025, 1, 1, 0, 1)).dropped == ["run0.xml"]
    assert scores(repo)["total"] == 0
    with pytest.raises(NotFoundError, match="has not been loaded"):
        drop_results(repo.db, paths[1], paths[0])
    assert drop_results(repo.db, paths[1], "run2.xml").tests == 0
    assert repo.facts() == before


def test_scores_follow_the_code_through_every_kind_of_run(env, repo):
    env.project(repo.db.name, strict=True)
    assert load(repo, {TOTAL: "f", EMPTY: "p"}).repository is None
    assert scores(repo.index(SHOP)) == RISKS
    assert scores(repo.index(prune=True)) == scores(repo.index(wipe=True)) == RISKS
    assert repo.report.undeclared == repo.report.problems == []
    repo.index({"shop.py": SHOP["shop.py"].replace("n + tax(n)", "idle()")}, prune=True)
    assert scores(repo) == {"total": 1, "idle": 0.5, "empty": 0}
    repo.db.query("MATCH (f:Function {name: 'total'}) SET f.owner = 'me'")
    with pytest.raises(ConstraintError, match="1 value of your own"):
        repo.index(wipe=True)
    assert scores(repo)["total"] == 1


def test_a_deleted_test_still_speaks_for_what_it_exercised(repo):
    load(repo.index(SHOP), {TOTAL: "f", EMPTY: "p"})
    assert scores(repo.index({"tests/test_shop.py": None}, prune=True)) == RISKS
    assert scores(repo.index(wipe=True)) == RISKS
    assert len(results(repo.db).unmatched) == 2


def test_repositories_keep_their_own_results(repo, tmp_path):
    repo.index(SHOP, repository="a").index(repository="b")
    path = write(tmp_path, {TOTAL: "f"})
    with pytest.raises(ValidationError, match="a, b"):
        results(repo.db, path)
    results(repo.db, path, repository="b")
    query = "MATCH (r:Repository)-[:Child*]->({risk_score: 1.0}) RETURN DISTINCT r.name"
    assert list(repo.db.query(query)) == [("b",)]


@pytest.mark.parametrize(
    "call",
    [
        lambda db: results(db, ["a.xml"]),
        lambda db: results(db, repository=""),
        lambda db: results(None),
        lambda db: drop_results(db),
        lambda db: drop_results(db, before="2025"),
    ],
)
def test_bad_arguments(db, call):
    with pytest.raises(ValidationError):
        call(db)


def test_each_runner_s_names_are_matched(repo):
    jest = """import {add, sub, reset} from './sums';
describe('sums', () => {
  beforeEach(() => reset());
  it('adds', () => {
    add();
  });
  test.each([1, 2])('takes %i away', (n) => { sub(n) });
});
it("adds", () => sub());
"""
    repo.index(
        {
            "web/sums.js": "export function add() {}\nexport function sub() {}\n"
            "export function reset() {}",
            "web/sums.test.js": jest,
            "go.mod": "module x.org/m",
            "sum/a_test.go": "package sum\nfunc TestAdd(t *testing.T) {}",
            "CartTest.kt": "package a\nclass CartTest { @Test fun `adds (one)`() {} }",
            "PayTest.java": 'package a; class PayTest { @DisplayName("Pays") void pay() {}\n'
            "class Card { @ParameterizedTest void each(int n) {} } }",
            "AppTests/Sum.swift": "class SumTests: XCTestCase { func testSum() {} }",
        }
    )
    expected = {
        "sums adds::sums adds": ("sums.test", 4),
        "sums takes 2 away::sums takes 2 away": ("sums.test", 7),
        "x.org/m/sum::TestAdd/small_numbers": ("TestAdd", 2),
        "sum::TestAdd": ("TestAdd", 2),
        "a.CartTest::adds (one)": ("adds (one)", 2),
        "a.PayTest::Pays": ("pay", 1),
        "a.PayTest::pay[Pixel_6 - 14]": ("pay", 1),
        "a.PayTest::initializationError": ("PayTest", 1),
        "a.PayTest$Card::each(int)[1]": ("each", 2),
        "a.PayTest$Card::[2] 7": ("each", 2),
        "AppTests.SumTests::testSum()": ("testSum", 1),
    }
    done = load(repo, dict.fromkeys([*expected, "b.PayTest::pay", "a.PayTest::other"], "p"))
    assert done.unmatched == ["a.PayTest::other", "b.PayTest::pay"]
    rows = repo.db.query(
        "MATCH (t)-[r:RUNS]->(s) RETURN t.classname, t.name, s.name, r.source_line"
    )
    assert {f"{owner}::{name}": tuple(place) for owner, name, *place in rows} == expected
    assert exercised(repo)["sums adds"] == {"add": 0, "reset": 1}


def test_the_command_loads_the_good_reports_and_fails_for_the_bad(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(code, [*map(str, arguments), "--db", str(tmp_path / "db")])

    (bad := tmp_path / "bad.xml").write_text("<testsuite>\n<testcase")
    good = write(tmp_path, {TOTAL: "f"})
    done = run("results", bad, good, tmp_path / "none.xml", "--format", "json")
    (row,) = json.loads(done.stdout)
    assert (done.exit_code, row["loaded"]) == (1, [str(good)])
    assert [each["line"] for each in row["problems"]] == [2, 0]
    assert "bad.xml, line 2: not well-formed" in done.stderr
    assert "Dropped 1 report" in run("drop-results", "--before", "2026-01-01").stderr
