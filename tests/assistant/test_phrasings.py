import re
from pathlib import Path

import pytest

from graphdb import code
from graphdb.assistant.phrasings import recognise

PHRASED = [
    ("Who calls Cart.total?", "callers", {"symbol": "Cart.total"}),
    ("which functions call the method `total()`", "callers", {"symbol": "total"}),
    ("Can you show me all the callers of a/b.py:f, please?", "callers", {"symbol": "a/b.py:f"}),
    ("Where is charge called from?", "callers", {"symbol": "charge"}),
    ("who calls \u201cnothing\u201d", "callers", {"symbol": "nothing"}),
    ("who calls list?", "callers", {"symbol": "list"}),
    ("find's callers", "callers", {"symbol": "find"}),
    ("What does place_order call?", "callees", {"symbol": "place_order"}),
    ("what is called by main", "callees", {"symbol": "main"}),
    ("Which functions are called from main?", "callees", {"symbol": "main"}),
    ("call chains from main", "call_chains", {"entry": "main"}),
    ("Show the call tree of main up to depth 3", "call_chains", {"entry": "main", "depth": 3}),
    ("what is reachable from main within two calls", "call_chains", {"entry": "main", "depth": 2}),
    (
        "Which subclasses of Model override save?",
        "subclasses_with_method",
        {"base": "Model", "method": "save"},
    ),
    (
        "classes that inherit from Base and define a run method",
        "subclasses_with_method",
        {"base": "Base", "method": "run"},
    ),
    ("Are there any circular imports in this project?", "import_cycles", {}),
    ("which files import each other", "import_cycles", {}),
    ("Find dead code.", "unused", {}),
    ("Which functions are never used?", "unused", {}),
    ("Which files write to the orders table?", "table_writers", {"table": "orders"}),
    ("who modifies table shop:orders", "table_writers", {"table": "shop:orders"}),
    ("Which tables are written in one module and read in another?", "cross_module_tables", {}),
    ("tables shared between modules", "cross_module_tables", {}),
    ("Which files write tables with a status field?", "status_writers", {}),
    ("which files touch many tables", "files_with_many_tables", {}),
    ("Which files use five or more tables?", "files_with_many_tables", {"least": 5}),
    ("files that access more than 2 tables", "files_with_many_tables", {"least": 3}),
    ("Which screens are never rendered?", "unrendered_screens", {}),
    ("List all screens", "all_screens", {}),
    ("What screens are there?", "all_screens", {}),
    ("What are the critical paths?", "critical_paths", {}),
    ("top 3 critical user journeys through the app", "critical_paths", {"limit": 3}),
    ("Tell me about the CartActivity screen", "screen_context", {"screen": "CartActivity"}),
    ("what does screen About touch?", "screen_context", {"screen": "About"}),
    ("What are the riskiest parts?", "high_risk_nodes", {}),
    ("nodes with a risk score of at least 0.8", "high_risk_nodes", {"min_risk_score": 0.8}),
    ("Which requirements are not implemented yet?", "unimplemented_requirements", {}),
    ("requirements that haven't been implemented", "unimplemented_requirements", {}),
    ("What breaks if I change Cart.total?", "impact", {"name": "Cart.total"}),
    ("what would be affected by changing the orders table", "impact", {"name": "orders"}),
    ("What's the impact of cart.py within 2 steps?", "impact", {"name": "cart.py", "depth": 2}),
]


@pytest.mark.parametrize(("question", "name", "parameters"), PHRASED)
def test_a_phrasing_gives_its_question_and_parameters(question, name, parameters):
    assert recognise(question)[:2] == (name, parameters)


def test_every_built_in_question_is_phrased():
    assert {name for _, name, _ in PHRASED} == {*code.questions(), "impact"}


@pytest.mark.parametrize(
    "question",
    [
        "who calls charge and writes to orders",
        "who calls charge or refund",
        "who calls charge,refund",
        "who calls charge in payments.py",
        "who calls charge the most",
        "who calls charge indirectly",
        "who never calls charge",
        "who calls nothing",
        "which functions call themselves",
        "what calls the function",
        "which tests call charge",
        "how many functions call charge",
        "what doesn't main call",
        "which files don't write to orders",
        "which files do not write to orders",
        "which files only write to orders",
        "which files read orders",
        "which files delete from orders",
        "which functions write to orders",
        "what does cart.py write",
        "which subclasses of Model don't override save",
        "subclasses of Model",
        "which functions are used",
        "unused tables",
        "unused functions in cart.py",
        "which files touch fewer than 3 tables",
        "which files touch 3 tables",
        "which screens are rendered",
        "list all screens on ios",
        "which requirements are implemented",
        "low risk nodes",
        "tell me about Cart",
        "what does Cart depend on",
        "what doesn't break if I change Cart",
        "who calls `a` and `b`",
        "who calls " + "a " * 400,
    ],
)
def test_a_question_that_only_resembles_one_is_not_taken_for_it(question):
    assert recognise(question) is None


def test_the_phrasings_in_the_docs_are_recognised():
    page = (Path(__file__).parents[2] / "docs/models.md").read_text()
    table = page.partition("### Phrasings")[2].partition("###")[0]
    rows = re.findall(r"^\| `(\w+)` \| (.*) \|$", table, re.MULTILINE)
    assert len(rows) == len(code.questions()) + 1
    for name, phrasings in rows:
        assert {recognise(each).name for each in phrasings.split("; ")} == {name}
