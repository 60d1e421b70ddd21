import json
import os

import pytest

SETUP = """
UNWIND range(1, 3) AS m CREATE (c:Company {name: 'maker ' + m}) WITH c
UNWIND range(1, 10) AS i CREATE (:Car {name: 'van', seats: 4})-[:MADE_BY]->(c);
CREATE (:Car {name: 'Car'}), (:Car {name: '747'});
"""
RULES = """
CREATE RULE 'one maker' FOR (n:Car) REQUIRE COUNT { (n)-[:MADE_BY]->(:Company) } = 1;
CREATE RULE seats FOR (n:Car) REQUIRE n.seats > 0;
CREATE RULE named FOR (n:Car) REQUIRE n.name IS NOT NULL ENFORCED;
"""


@pytest.fixture
def rules(run):
    """Run a `rules` command on a fleet, for its rows and its last word."""
    run("shell", input=SETUP)

    def rules(*arguments, status=0):
        result = run("rules", *arguments, "--format", "json", status=status)
        return json.loads(result.stdout or "null"), result.stderr.strip()

    return rules


@pytest.fixture
def ruled(run, rules):
    run("shell", input=RULES)
    return rules


@pytest.mark.parametrize("command", ["list", "check", "learn", "learn --store", "suggest 1"])
def test_no_command_creates_a_database_or_a_project(run, command):
    assert "no database" in run("rules", *command.split(), status=1).stderr
    assert os.listdir() == []
    run("init")
    assert "depot" in run("rules", *command.split(), "--project", "depot", status=1).stderr
    run("rules", *command.split(), status=int("suggest" in command))
    assert run("query", "SHOW PROJECTS", "--format", "json").stdout == "[]\n"


def test_list(ruled):
    rows, _ = ruled("list")
    assert [(row["name"], row["enforced"]) for row in rows] == [
        ("named", True),
        ("one maker", False),
        ("seats", False),
    ]


def test_check_fails_on_a_violation(ruled):
    rows, summary = ruled("check", status=1)
    assert summary == "4 violations of 2 rules, out of 3 checked"
    assert rows[0] == {"rule": "one maker", "nref": 34, "instance.name": "Car"} | {
        "expected": "exactly 1 MADE_BY to a Company",
        "found": "none",
    }
    assert ruled("check", "seats", "seats", status=1)[0] == rows[2:]
    assert ruled("check", "named") == ([], "No violations of 1 rule")


@pytest.mark.parametrize("limit", [1, 2, 3, 4, 5, 10**30])
def test_check_says_whether_its_limit_hid_any(ruled, limit):
    rows, summary = ruled("check", "--limit", str(limit), status=1)
    assert (len(rows), "there are more" in summary) == (min(limit, 4), limit < 4)


def test_another_property_can_stand_for_an_instance(run, ruled):
    run("shell", input="MATCH (n) SET n.code = -id(n); ALTER ATTRIBUTE code RENAME TO tag")
    assert ruled("check", "--show", "code", status=1)[0][0]["instance.tag"] == -34
    assert all(r["target.tag"] == -r["nref"] for r in ruled("suggest", "34", "--show", "tag")[0])
    assert "did you mean 'seats'" in ruled("check", "--show", "seat", status=1)[1]


def test_check_refuses_an_unknown_rule_even_past_its_limit(ruled):
    rows, message = ruled("check", "one maker", "seat", "--limit", "1", status=1)
    assert (rows, message) == (None, "Error: there is no rule 'seat'; did you mean 'seats'?")


@pytest.mark.parametrize("command", ["check", "suggest Car"])
def test_having_no_rules_is_said(rules, command):
    assert "There are no rules" in rules(*command.split())[1]


def test_learn_stores_only_when_told_to(run, rules):
    proposed, summary = rules("learn")
    assert proposed and "--store" in summary
    assert rules("list")[0] == []
    assert rules("learn", "--store")[0] == proposed
    stored, _ = rules("list")
    assert {row["name"]: row["confidence"] for row in stored} == {
        row["name"]: row["confidence"] for row in proposed
    }
    assert "Stored 0 new rules" in rules("learn", "--store")[1]
    run("shell", "--db", "twin", input=SETUP + ";".join(row["statement"] for row in proposed))
    assert rules("list", "--db", "twin")[0] == stored


def test_a_table_is_short(run, rules):
    header, _, *lines = run("rules", "learn").stdout.splitlines()
    assert header.split()[::2] == ["name", "class", "pattern", "support", "confidence"]
    assert {line.split()[-1] for line in lines if "MADE_BY" in line} == {"0.937"}  # 30 of 32


def test_learn_takes_its_thresholds_and_a_class(rules):
    assert rules("learn", "--min-support", "99")[0] == []
    rows, _ = rules("learn", "--min-support", "2", "--min-confidence", "1", "--class", "Company")
    assert {(row["class"], row["confidence"]) for row in rows} == {("Company", 1)}
    assert "did you mean 'Car'" in rules("learn", "--class", "Cat", status=1)[1]


@pytest.mark.parametrize(
    "command",
    [
        "learn --min-confidence 90",
        "learn --min-confidence nan",
        "learn --min-support 0",
        "check --limit 0",
        "suggest 1 --limit -1",
        "suggest",
    ],
)
def test_a_wrong_command_line(run, command):
    run("rules", *command.split(), status=2)


def test_suggest_takes_an_nref_or_a_name(ruled):
    rows, _ = ruled("suggest", "34")
    assert {(row["relationship"], row["target.name"], row["rule"]) for row in rows} == {
        ("MADE_BY", f"maker {number}", "one maker") for number in (1, 2, 3)
    }
    assert ruled("suggest", "Car")[0] == rows  # The class of that name is not meant.
    assert ruled("suggest", "'747'", "--limit", "2", "--relationship", "MADE_BY")[0] == rows[:2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["van"], "30 instances are named 'van'; give the nref of one:\n  van (:Car) #"),
        (["Company"], "no instance is named 'Company'"),
        (["747"], "there is no instance 747"),
        (["Car", "--relationship", "MADE_BI"], "did you mean 'MADE_BY'"),
    ],
)
def test_suggest_says_what_it_can_not_find(ruled, arguments, message):
    assert message in ruled("suggest", *arguments, status=1)[1]
