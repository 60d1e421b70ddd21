import shutil
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import graphdb
from graphdb.cli.settings import Settings
from graphdb.cli.shell.completion import ShellCompleter
from graphdb.cli.shell.display import Display
from graphdb.cli.shell.highlighting import Highlighter
from graphdb.cli.shell.interpreter import Interpreter
from graphdb.cli.shell.session import Session

OFFERS = {
    "MATCH (n:": ["Car", "`Cargo bike`"],
    "MATCH (n:Car|`cargo b": ["`Cargo bike`"],
    "RETURN 1; MATCH (n) WHERE n\n:carg": ["`Cargo bike`"],
    "MATCH ()-[r:MAKES|MADE": ["MADE_BY"],
    "MATCH ()-[:S": ["Supply"],
    "MATCH (n {co": ["color"],
    "MATCH (n {color: toUp": ["toUpper"],
    "RETURN EXISTS { (n:Carg": ["`Cargo bike`"],
    "MATCH (n) RETURN n.c": ["color"],
    "MATCH (vehicle) RETURN veh": ["vehicle"],
    "RETURN $": ["code"],
    "RETURN date.tru": ["date.truncate"],
    "CALL db.la": ["db.labels"],
    "CALL db.labels() YIELD ": ["label"],
    "UNW": ["UNWIND"],
    "MATCH (n) whe": ["when", "where"],
    "CREATE CLASS Van EXTENDS Car, Carg": ["`Cargo bike`"],
    "CREATE RUL": ["RULE", "RULES"],
    "CREATE RULE r FOR (n:Car) REQUIRE (n)-[:MADE": ["MADE_BY"],
    "CREATE RULE r FOR (n:Car) REQUIRE n.color IS NOT NULL ENF": ["ENFORCED"],
    "ALTER RULE ": ["`has color`"],
    "DROP RULE `has c": ["`has color`"],
    "CALL rules.v": ["rules.validate"],
    "RETURN 'n.": [],
    "RETURN 1 // n.": [],
    ":ro": [":rollback"],
    ":use d": ["depot"],
    ":format js": ["json", "jsonl"],
    ":tree Carg": ["`Cargo bike`"],
    ":source se": ["tup.cypher"],
}


@pytest.fixture
def offers():
    with Session(Settings(), "default", readonly=False) as session:
        shell = Interpreter(session, Display("table", interactive=False), {"code": 1})
        completer, tab = ShellCompleter(shell), CompleteEvent(completion_requested=True)
        yield lambda text: [each.text for each in completer.get_completions(Document(text), tab)]


def test_by_context(offers, other):
    other.project("depot").query("CREATE (:Car {color: 1}), (:`Cargo bike`)")
    other.query("CREATE RELATIONSHIP GROUP Supply")
    other.query("CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY IN Supply")
    other.query("CREATE RULE `has color` FOR (n:Car) REQUIRE n.color IS NOT NULL")
    Path("setup.cypher").touch()
    assert {text: offers(text) for text in OFFERS} == OFFERS
    for text in OFFERS:  # No half of one is an error either.
        for end in range(len(text)):
            assert isinstance(offers(text[:end]), list)


def test_a_database_that_appears_or_is_replaced_is_seen(offers):
    assert offers("MATCH (n:") == []
    for name in ("Car", "Boat"):
        with graphdb.open(".graphdb") as env:
            env.create_class(name)
        assert offers("MATCH (n:") == [name]
        shutil.rmtree(".graphdb")


def test_a_rule_is_highlighted():
    text = "CREATE RULE 'r' FOR (n:Car) REQUIRE n.support > 0 ENFORCED SUPPORT 3"
    styled = Highlighter().lex_document(Document(text))(0)
    keywords = [part for style, part in styled if style == "class:keyword"]
    assert keywords == ["CREATE", "RULE", "FOR", "REQUIRE", "ENFORCED", "SUPPORT"]
