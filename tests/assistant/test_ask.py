import json

import pytest
from click.testing import CliRunner

import graphdb
from benchmarks.ask import questions
from benchmarks.ask.__main__ import is_right
from graphdb import code
from graphdb.assistant import ask, drafting
from graphdb.assistant.checking import problems
from graphdb.assistant.extraction import query_in
from graphdb.assistant.outline import Outline
from graphdb.assistant.phrasings import recognise
from graphdb.assistant.prompts import EXAMPLES, Prompter
from graphdb.browsing.queries import Limits
from graphdb.cli import main
from tests.assistant.stand_in import OVERFLOW, error
from tests.assistant.test_phrasings import PHRASED

MAKERS = "MATCH (m:Maker)-[:MAKES]->(v:Van) RETURN m.name AS maker"
PRICES = """def net(gross):
    "Takes the tax off."
    return gross / 1.2
def total(prices): return sum(net(each) for each in prices)
def bill(): return total([1])
def twin(): pass
def orders(): pass
class Spare:
    def twin(self): pass
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("ask")
    (home / "shop").mkdir()
    (home / "shop/prices.py").write_text(PRICES)
    (home / "shop/schema.sql").write_text("CREATE TABLE orders (id INT);")
    with graphdb.open(home / "db", sync=False) as env:
        db = env.project()
        db.query("CREATE ABSTRACT CLASS Vehicle {wheels: 4}")
        db.query("CREATE CLASS Van EXTENDS Vehicle")
        db.query("CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY")
        db.query(
            "CREATE (:Maker {name: 'Northfield Works'})-[:MAKES {lot: 3}]->"
            "(v:Van {name: 'Van 7', color: 'red'})<-[:Parent]-(:`Rear door` {name: 'left'}), "
            "(v)-[:BASED_AT]->(:Depot {name: 'Harbour'})-[:ROAD]->(:Depot {name: 'Old Mill'})"
        )
        code.index(env.project("code"), home / "shop")
        env.project("empty")
    return home


@pytest.fixture(scope="module")
def env(home):
    with graphdb.open(home / "db") as env:
        yield env


@pytest.fixture(scope="module")
def fleet(env):
    return env.project()


@pytest.fixture(scope="module")
def shop(env):
    return env.project("code")


@pytest.fixture(scope="module")
def outline(fleet):
    return Outline(fleet)


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.delenv("GRAPHDB_MODEL_URL", raising=False)


def test_a_built_in_question_asks_no_model(shop, server):
    answer = ask(shop, "Who calls net?", model=server.model())
    assert (answer.source, answer.built_in) == ("built-in", "callers")
    assert answer.parameters == {"symbol": "prices.net"}
    assert [row["caller"] for row in answer.dicts()] == ["prices.total"]
    assert not server.requests


def test_impact_keeps_to_its_depth(shop):
    def reached(question):
        return [row["qualified_name"] for row in ask(shop, question).dicts()]

    assert reached("what breaks if I change net") == ["prices.total", "prices.bill"]
    assert reached("what breaks if I change net, within one step") == ["prices.total"]


def test_unused_classes_are_only_classes(shop):
    assert [row[0] for row in ask(shop, "unused classes").rows] == ["prices.Spare"]
    assert "prices.bill" in [row[0] for row in ask(shop, "unused code").rows]


def test_phrasings_give_only_parameters_that_their_questions_take():
    known = code.questions()
    for _, name, given in PHRASED:
        if name != "impact":
            taken = known[name].parameters
            assert (
                {p.name for p in taken if p.default is None} <= {*given} <= {p.name for p in taken}
            )


def test_an_ambiguous_name_is_left_to_the_user(shop):
    with pytest.raises(code.AmbiguousNameError):
        ask(shop, "who calls twin")


def test_a_noun_says_what_is_meant(shop):
    assert ask(shop, "impact of the orders table").parameters == {"name": "shop:orders"}
    assert ask(shop, "impact of function orders").parameters == {"name": "prices.orders"}
    answer = ask(shop, "impact of the net table")
    assert answer.source == "search"
    assert "expected a table, but found prices.net" in answer.warnings[0]


def test_an_unknown_name_goes_on_with_a_hint(shop):
    answer = ask(shop, "who calls totl")
    assert answer.source == "search"
    assert "did you mean 'prices.total'" in answer.warnings[0]


def test_built_in_questions_are_only_for_code(fleet, server):
    assert ask(fleet, "who calls Ann", model=server.will(MAKERS).model()).source == "model"


def test_the_model_gets_the_live_schema_and_its_query_runs(fleet, server):
    answer = ask(fleet, "Who makes vans?", model=server.will(f"```cypher\n{MAKERS};\n```").model())
    assert (answer.query, answer.rows, answer.warnings) == (MAKERS, [["Northfield Works"]], [])
    (prompt,) = server.prompts
    assert "(:Van {color: 'red', name: 'Van 7', wheels: 4}) is a Vehicle" in prompt
    assert "(:Maker)-[:MAKES {lot: INTEGER}]->(:Van)" in prompt
    assert "(:`Rear door` {name: 'left'})" in prompt
    assert "SourceFile" not in prompt


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("MATCH (m:maker) RETURN m", "no label 'maker'; did you mean 'Maker'?"),
        ("MATCH (m:Maker RETURN m", "line 1, column 16"),
        ("MATCH (m:Maker) RETURN 1 / 0", "zero"),
        ("MATCH (m:Maker) DETACH DELETE m", "must only read"),
        ("MATCH (m:Maker)\ndetach delete m", "must only read"),
        ("DROP CLASS Depot", "must only read"),
        ("SHOW PROJECTS", "not allowed"),
        ("LOAD CSV FROM 'a.csv' AS row RETURN row", "can't read files"),
        ("MATCH (m:Maker {name: $name}) RETURN m", "in place of $name"),
        ("RETURN 'Acme'", "reads nothing"),
        ("I am sorry, I do not know.", "no Cypher"),
    ],
)
def test_a_bad_query_is_repaired_from_its_error(fleet, server, reply, problem):
    before = fleet.revision
    answer = ask(fleet, "Who makes vans?", model=server.will(reply, MAKERS).model())
    assert problem in answer.attempts[0].problem
    assert problem in server.prompts[1]
    assert server.prompts[1].startswith(server.prompts[0])
    assert answer.rows == [["Northfield Works"]]
    assert fleet.revision == before


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("MATCH ()-[:MAKE]->(v) RETURN v", "no relationship 'MAKE'; did you mean 'MAKES'?"),
        ("MATCH (v) WHERE v:Vans RETURN v", "did you mean 'Van'?"),
        ("MATCH (v:Van|Depots) RETURN v", "did you mean 'Depot'?"),
        ("MATCH (v:Van)-[:MAKES]->(m:Maker) RETURN m", "has (:Maker)-[:MAKES]->(:Van)"),
        ("MATCH (v:Van)<-[:MADE_BY]-(m) RETURN m", "wrong way"),
        ("MATCH (v:Van) WITH v AS w WHERE NOT (w)-[:MAKES]->() RETURN w", "wrong way"),
        ("MATCH (v:Van)-[:Parent*]->(p) RETURN p", "wrong way"),
        ("MATCH (v:Van)-[:ROAD]-(d) RETURN d", "it has (:Depot)-[:ROAD]->(:Depot)"),
        ("MATCH (v:Van) RETURN v.colour", "no property 'colour'; did you mean 'color'?"),
        ("MATCH (v:Van {colour: 'red'}) RETURN v", "did you mean 'color'?"),
        ("MATCH (d:Depot) RETURN d.color", "(:Depot) has no property 'color'; use one of name"),
        ("MATCH ()-[r:MAKES]->() RETURN r.lots", "[:MAKES] has no property 'lots'"),
    ],
)
def test_a_query_is_checked_against_the_schema(outline, query, problem):
    (found,) = problems(outline, query)
    assert problem in found.text


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (v:Vehicle)-[r:MADE_BY]->(m:Maker) RETURN v.wheels, m.name",
        "MATCH (v:Van)-[:MAKES]-(m) RETURN m {.name}",
        "MATCH (v:Van)-[:BASED_AT|ROAD*1..3]->(d:Depot) RETURN d",
        "MATCH (:`Rear door`)-[:Parent]->(v:Van)-[:Child]->() RETURN v",
        "MATCH (n:Van) WITH n.color AS c MATCH (n:Maker)-[:MAKES]->() WITH {k: c} AS m RETURN m.k",
        "MATCH ()-[r]->() WHERE r:MAKES RETURN r.lot, date().year",
        "SHOW CLASSES",
    ],
)
def test_a_sound_query_passes(outline, query):
    assert problems(outline, query) == []


def test_nothing_may_be_the_true_answer(fleet, server):
    query = "MATCH (m:Maker)-[:MAKES]->(:Depot) RETURN m"
    answer = ask(fleet, "Who makes depots?", model=server.will(query, query).model())
    assert (answer.source, answer.rows) == ("model", [])
    assert "the graph has no (:Maker)-[:MAKES]->(:Depot)" in answer.warnings[0]


@pytest.mark.parametrize(
    ("reply", "query"),
    [
        ("Sure:\n```\nMATCH (n)\nRETURN n\n```\nIt will MATCH all.", "MATCH (n)\nRETURN n"),
        ("```cypher MATCH (n) RETURN n```", "MATCH (n) RETURN n"),
        ("```json\n{}\n```\n```sql\nMATCH (n) RETURN n", "MATCH (n) RETURN n"),
        ("Use `MATCH (n) RETURN n` for that.", "MATCH (n) RETURN n"),
        ("Query: match (n) return n\nThis lists them.", "match (n) return n"),
        ("MATCH (n) RETURN n\n\nWith this you get all.", "MATCH (n) RETURN n"),
        ("MATCH (n {a: ';'}) RETURN n; MATCH (m) DELETE m", "MATCH (n {a: ';'}) RETURN n"),
        ("MATCH (n) RETURN n\nORDER BY n.a DESCC", "MATCH (n) RETURN n\nORDER BY n.a DESCC"),
        ("MATCH (n) RETURN n\nGROUP BY n.a", "MATCH (n) RETURN n\nGROUP BY n.a"),
        ("MATCH (n) RETURN n\nHAVING n.a > 1", "MATCH (n) RETURN n\nHAVING n.a > 1"),
        ("MATCH (n) RETURN n.a,\nn.b", "MATCH (n) RETURN n.a,\nn.b"),
        ("Nothing would match that.", None),
    ],
)
def test_the_query_is_taken_from_the_reply(reply, query):
    assert query_in(reply) == query


def test_two_bad_queries_end_in_a_search(fleet, server):
    server.will("MATCH (a:Nope) RETURN a", "MATCH (a:Nix) RETURN a")
    answer = ask(fleet, "Where is the old mill?", model=server.model())
    assert (answer.source, answer.query, answer.rows[0][0]) == ("search", None, "Old Mill")
    assert len(server.requests) == len(answer.attempts) == 2


def test_a_failing_model_ends_in_a_search(fleet, server):
    answer = ask(fleet, "Where is Harbour?", model=server.will(error(500, "oh no")).model())
    assert (answer.source, answer.rows[0][0]) == ("search", "Harbour")
    assert "oh no" in answer.warnings[0]


@pytest.mark.parametrize("question", ["what takes off tax?", "who calls net and takes off tax"])
def test_with_no_model_it_says_what_to_set_and_searches(shop, question):
    answer = ask(shop, question, explain=True)
    assert (answer.source, answer.rows[0][0], answer.explanation) == ("search", "net", None)
    (warning,) = answer.warnings
    assert "GRAPHDB_MODEL_URL" in warning


def test_an_empty_project_and_a_wordless_question(env, fleet, server):
    assert ask(env.project("empty"), "Who?", model=server.model()).rows == []
    assert ask(fleet, "???").rows == []
    assert not server.requests


def test_a_query_is_bounded(fleet, server, monkeypatch):
    monkeypatch.setattr(drafting, "LIMITS", Limits(seconds=0.2, rows=2))
    endless = "MATCH (v:Van) UNWIND range(1, 99999) AS a UNWIND range(1, a) AS b RETURN sum(a % b)"
    answer = ask(fleet, "Names?", model=server.will(endless, "MATCH (n) RETURN n.name").model())
    assert "less work" in answer.attempts[0].problem
    assert (len(answer.rows), answer.truncated_by) == (2, "rows")


@pytest.fixture(scope="module")
def wide():
    with graphdb.temporary() as env:
        db = env.project()
        many = ", ".join(f"(:Common{n} {{weight{n}: 1}})" for n in range(120))
        db.query(f"UNWIND [1, 2] AS twice CREATE {many}")
        db.query("CREATE (:Zebra {stripes: 9})-[:GRAZES_ON]->(:Meadow), (:Yak {horns: 2})")
        yield db


def test_a_large_schema_is_trimmed_by_relevance_after_a_stable_prefix(wide):
    outline = Outline(wide)
    zebras, yaks = (
        "".join(each["content"] for each in Prompter(outline, question).messages(1000))
        for question in ("Where do zebras graze?", "How many yaks have more than one horn, if any?")
    )
    assert all(word in zebras for word in ("stripes", "GRAZES_ON", "(:Meadow)\n"))
    assert "(:Yak {horns" in yaks
    assert "stripes" not in yaks
    assert 20 < zebras.count("(:Common") < 120
    shared = next(at for at, (a, b) in enumerate(zip(zebras, yaks, strict=False)) if a != b)
    assert zebras[:shared].count("(:Common") > 10
    repair = Prompter(outline, "Zebras?").messages(1000, ("x" * 9000, "y" * 9000))
    assert sum(len(each["content"]) for each in repair) <= 4000


def test_an_overflow_is_tried_again_with_less(wide, server):
    server.will(OVERFLOW, OVERFLOW, "MATCH (z:Zebra) RETURN z.stripes")
    assert ask(wide, "Stripes of zebras?", model=server.model(budget=1800)).rows == [[9]]
    first, second, third = map(len, server.prompts)
    assert first > second > third
    assert "stripes" in server.prompts[2]


def test_an_explanation_is_made_from_the_rows_that_fit(fleet, server):
    query = "MATCH (v:Van) UNWIND range(1, 900) AS n RETURN v.name AS van, n"
    model = server.will(query, "Van 7.").model(budget=1000)
    assert ask(fleet, "Which van?", model=model, explain=True).explanation == "Van 7."
    assert '{"van": "Van 7", "n": 1}' in server.prompts[1]
    assert "Rows: 900. Shown: 1" in server.prompts[1]
    assert len(server.prompts[1]) <= 4000


def test_an_explanation_of_a_search_is_made_from_code(shop, server):
    model = server.will("No idea.", "None.", "It divides.").model()
    assert ask(shop, "how is tax taken off", model=model, explain=True).explanation == "It divides."
    assert "return gross / 1.2" in server.prompts[2]


def test_rows_outlast_a_failed_explanation_and_no_rows_get_none(shop, server):
    answer = ask(shop, "who calls net", model=server.model(), explain=True)
    assert (len(answer.rows), answer.explanation) == (1, None)
    assert "no explanation" in answer.warnings[-1]
    assert "no rows" in ask(shop, "who calls bill", model=server.model(), explain=True).warnings[-1]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "given",
    [
        {"db": "path"},
        {"question": " "},
        {"question": None},
        {"question": "a" * 1001},
        {"question": "\udc80"},
        {"model": "gpt"},
        {"explain": "no"},
    ],
)
def test_bad_arguments(fleet, given):
    with pytest.raises(graphdb.ValidationError):
        ask(**{"db": fleet, "question": "Who?", **given})


@pytest.fixture
def command(home, env):
    def run(*arguments, url=None):
        words = ["ask", *arguments, "--db", str(home / "db")]
        result = CliRunner().invoke(main, words, env={"GRAPHDB_MODEL_URL": url})
        assert result.exit_code == 0, result.output
        return result

    return run


def test_the_command_says_how_it_answered(command):
    result = command("who calls net", "--project", "code", "--format", "json")
    assert json.loads(result.stdout)[0]["caller"] == "prices.total"
    assert "Built-in question: callers symbol=prices.net" in result.stderr
    result = command("Where is Harbour?")
    assert "Harbour" in result.stdout
    assert "Set GRAPHDB_MODEL_URL" in result.stderr
    assert "this is a search" in result.stderr


@pytest.mark.parametrize("format_", ["table", "json"])
def test_the_terminal_does_not_act_on_a_models_text(command, server, format_):
    odd = "\x1b[2J\r\u202e"
    good = f"MATCH (v:Van) RETURN '{odd}' AS `{odd}`"
    server.will(f"MATCH (v:`{odd}`) RETURN v", good, f"Red.{odd}\nWarning: fake")
    result = command("Color?", "--explain", "--format", format_, url=server.url)
    assert "The model repaired it to:\n  MATCH (v:Van)" in result.stderr
    assert not set(odd) - set("[2J") & set(result.output)
    assert "\n  Warning: fake" in (result.stdout if format_ == "table" else result.stderr)
    if format_ == "json":
        assert json.loads(result.stdout) == [{odd: odd}]


def test_a_table_shows_nodes_and_relationships_as_patterns(tmp_path, server):
    with graphdb.open(tmp_path / "db") as env:
        env.project().query("CREATE (:Van {name: 'v'})-[:TOWS {km: 3}]->(:Trailer)")
    server.will(*["MATCH (v:Van)-[r:TOWS]->(t) RETURN v, r, [t] AS ts"] * 2)
    line = ["ask", "What tows what?", "--db", str(tmp_path / "db")]
    runner = CliRunner(env={"GRAPHDB_MODEL_URL": server.model().url})
    table = runner.invoke(main, line).stdout
    assert "(:Van {name: 'v'}) │ [:TOWS {km: 3}] │ [(:Trailer)]" in table
    (row,) = json.loads(runner.invoke(main, [*line, "--format", "json"]).stdout)
    assert row["v"]["properties"] == {"name": "v"}


def test_the_benchmark_is_fair():
    asked = [question for question, _ in (*questions.AIR_ROUTES, *questions.SHOP)]
    assert not any(map(recognise, asked))
    assert not set(asked) & set(dict(EXAMPLES))
    assert is_right([["b", 2], ["a", 1.0]], [[1, "a"], [2, "b"]])
    assert not is_right([["a", 2], ["b", 1]], [[1, "a"], [2, "b"]])
    assert not is_right([], [[0]])
