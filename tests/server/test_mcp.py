"""The official client, which also checks each answer against the tool's output schema."""

import json
import re
import shutil
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

import graphdb
from graphdb.browsing.queries import Limits
from graphdb.cli import main
from graphdb.server.database import Database
from graphdb.server.mcp.serving import Server

ROOT = Path(graphdb.__file__).parent.parent
FILES = {
    "prices.py": '''\
def net(gross, rate):
    """The price without tax."""
    unused = 1
    divisor = 1 + rate
    return gross / divisor
''',
    "cart.py": "from prices import net\ndef total(cart): return net(cart, 0.2)\n",
    "till.py": "from cart import total\ndef pay(cart): return total(cart)\n",
    "many.py": "def hub(): pass\ndef pay(): pass\n"
    + "".join(f"def caller_{n}(): return hub()\n" for n in range(60)),
}


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def __call__(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        (content,) = result.content
        assert not result.is_error, content.text
        assert json.loads(content.text) == result.structured_content
        assert result.structured_content["notes"] or not result.structured_content["truncated"]
        self.size = len(content.text.encode())
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(server):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, read_timeout_seconds=60)) as client,
    ):
        yield Agent(portal, client)


@contextmanager
def in_process(path, project="default", **limits):
    with (
        closing(Database(path)) as database,
        connected(Server(database, project, Limits(**limits))) as agent,
    ):
        yield agent


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    place = tmp_path_factory.mktemp("mcp")
    (place / "shop").mkdir()
    for name, text in FILES.items():
        (place / "shop" / name).write_text(text)
    (place / "rows.csv").write_text("a,b\n")
    (place / "graphdb.toml").write_text('import_dir = "."\nlog_path = "log"\n')
    with graphdb.open(place / "db", sync=False) as env:
        graphdb.code.index(env, place / "shop", statements=True)
        env.project("people").query(
            "CREATE (:Person {name: 'Ada Lovelace', born: date('1815-12-10')})"
            "-[:KNOWS {since: 1833}]->(:Person {name: 'Charles'})"
        )
    return place


@pytest.fixture(scope="module")
def agent(place):
    """Of the real command, with the arguments that the docs give."""
    configuration = re.search(r"```json\n(.*?)```", (ROOT / "docs/mcp.md").read_text(), re.DOTALL)
    given = json.loads(configuration[1])["mcpServers"]["graphdb"]["args"]
    arguments = [str(place / "db") if each.startswith("/") else each for each in given]
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "graphdb", *arguments],
        env={"PYTHONPATH": str(ROOT)},
        cwd=place,
    )
    with connected(command) as agent:
        yield agent


def test_the_tools_describe_themselves(agent):
    tools, page = agent.tools(), (ROOT / "docs/mcp.md").read_text()
    assert [t.name for t in tools] == ["schema", "query", "search", "impact", "slice", "context"]
    for tool in tools:
        assert tool.annotations.read_only_hint and not tool.annotations.open_world_hint
        assert tool.description and "truncated" in tool.output_schema["properties"]
        for name, argument in tool.input_schema["properties"].items():
            assert argument["description"] and f"`{name}" in page


def test_schema(agent):
    answer = agent("schema")
    functions = next(each for each in answer["classes"] if each["name"] == "Function")
    assert (functions["count"], functions["properties"]["line"]) == (65, "integer")
    assert "Screen" in answer["unused"] and not answer["truncated"]
    answer = agent("schema", names=["Repository", "CALLED_BY"])
    assert answer["classes"][0]["examples"]["name"] == ["shop"]
    assert answer["relationships"][0]["joins"][0] == "(Function)->(Function)"
    assert "did you mean 'Function'" in agent.error("schema", names=["function"])


def test_query(agent):
    text = "MATCH (:Function {name: $name})-[:CALLED_BY]->(c) RETURN c.qualified_name AS caller"
    assert agent("query", query=text, params={"name": "net"}) == {
        "columns": ["caller"],
        "rows": [["cart.total"]],
        "truncated": False,
        "notes": [],
    }
    answer = agent("query", query="UNWIND range(1, 5000) AS n RETURN n", limit=3)
    assert (answer["rows"], answer["truncated"]) == ([[1], [2], [3]], True)
    assert (
        len(agent("query", query="UNWIND range(1, 5000) AS n RETURN n", limit=9999)["rows"]) == 1000
    )
    assert "Function" in agent("query", query="MATCH (f:Fuction) RETURN f")["notes"][0]
    assert "line 2, column 8" in agent.error("query", query="MATCH (n)\nRETURN m")
    assert agent("query", query="RETURN 0.0 / 0.0, duration('P1D')")["rows"][0][1] == "P1D"


def test_writes_and_files_are_refused(agent):
    before = agent("schema")
    for text in "CREATE (:Thing)", "MATCH (n) DETACH DELETE n", "CREATE CLASS Thing":
        assert "only reading" in agent.error("query", query=text)
    refusal = agent.error("query", query="LOAD CSV FROM 'rows.csv' AS row RETURN row")
    assert "line 1, column 1: LOAD CSV is not allowed" in refusal
    assert agent("schema") == before


def test_search(agent):
    best = agent("search", text="price without tax")["items"][0]
    text = "MATCH (n) WHERE id(n) = toInteger($id) RETURN n.qualified_name"
    assert agent("query", query=text, params={"id": best["id"]})["rows"] == [["prices.net"]]
    answer = agent("search", text="caller", limit=5)
    assert (len(answer["items"]), answer["truncated"]) == (5, True)


def test_impact(agent):
    answer = agent("impact", name="net")
    calls = [(r["qualified_name"], r["via"]) for r in answer["reached"] if r["reason"] == "calls"]
    assert calls == [("cart.total", "prices.net"), ("till.pay", "cart.total")]
    assert (answer["subject"]["file"], answer["truncated"]) == ("prices.py", False)
    assert {each["depth"] for each in agent("impact", name="net", depth=1)["reached"]} == {1}
    answer = agent("impact", name="hub", limit=7)
    assert (len(answer["reached"]), answer["total"], answer["truncated"]) == (7, 60, True)
    assert re.search(r"many\.pay.*till\.pay", agent.error("impact", name="pay"), re.DOTALL)


def test_slice(agent):
    answer = agent("slice", file="prices.py", line=5)
    assert {each["line"] for each in answer["statements"]} == {1, 4, 5}
    answer = agent("slice", file="prices.py", line=5, limit=1)
    assert [each["text"] for each in answer["statements"]] == ["return gross / divisor"]
    assert answer["truncated"]
    assert "99" in agent.error("slice", file="prices.py", line=99)


def test_context(agent):
    answer = agent("context", task="round the price without tax")
    assert "return gross / divisor" in answer["markdown"] and not answer["truncated"]
    assert answer["entities"][0]["qualified_name"] == "prices.net"
    answer = agent("context", task="round the price without tax", budget=40)
    assert answer["tokens"] <= 40 and answer["truncated"]


def test_bad_arguments(agent):
    assert "did you mean 'depth'" in agent.error("impact", name="net", max_depth=1)
    assert "line" in agent.error("slice", file="prices.py", line=0)
    assert "text" in agent.error("search")
    assert "'shop'" in agent.error("context", task="tax", repository="other")
    assert "Unknown tool" in agent.error("write", text="")


def test_new_commits_are_seen(agent, place):
    with graphdb.open(place / "db", sync=False) as env, env.project().transaction() as tx:
        tx.query("CREATE (:Note {name: 'fresh'})")
        assert agent("query", query="MATCH (n:Note) RETURN n.name")["rows"] == []
    assert agent("query", query="MATCH (n:Note) RETURN n.name")["rows"] == [["fresh"]]


def test_a_graph_that_is_not_code(place):
    with in_process(place / "db", "people") as agent:
        answer = agent("schema")
        assert answer["classes"] == [
            {"name": "Person", "count": 2, "properties": {"born": "date", "name": "string"}}
        ]
        assert answer["relationships"][0]["properties"] == {"since": "integer"}
        assert agent("search", text="lovelace")["items"][0]["label"] == "Ada Lovelace"
        assert "graphdb code index" in agent.error("impact", name="Ada")


def test_no_answer_is_over_the_size(place):
    with in_process(place / "db", bytes=2000) as agent:
        for tool, arguments, kept in [
            ("schema", {}, "classes"),
            ("query", {"query": "MATCH (f:Function) RETURN f"}, "rows"),
            ("search", {"text": "caller", "limit": 100}, "items"),
            ("impact", {"name": "hub"}, "reached"),
            ("context", {"task": "hub", "budget": 10**30}, "entities"),
        ]:
            answer = agent(tool, **arguments)
            assert answer["truncated"] and answer[kept] and agent.size <= 2000, tool


def test_time_limits(place):
    with in_process(place / "db", seconds=1e-6) as agent:
        text = "MATCH (a), (b), (c), (d) WHERE a.line + b.line + c.line = -d.line RETURN a"
        assert "Stopped after" in agent("query", query=text)["notes"][0]
        assert "lower `depth`" in agent.error("impact", name="hub")


def test_a_database_that_is_made_again(tmp_path):
    def make(name):
        with graphdb.open(tmp_path / "db", sync=False) as env:
            env.project().create_instance(name, None)

    make("old")
    with in_process(tmp_path / "db") as agent:
        assert agent("query", query="MATCH (n) RETURN n.name")["rows"] == [["old"]]
        shutil.rmtree(tmp_path / "db")
        assert "no database" in agent.error("schema")
        make("new")
        assert agent("query", query="MATCH (n) RETURN n.name")["rows"] == [["new"]]


def test_what_is_missing_is_told_at_the_start(place, tmp_path):
    for arguments, status, cause in [
        (["--db", str(tmp_path / "none")], 1, "no database"),
        (["--db", str(place / "db"), "--project", "peple"], 1, "peple"),
        (["--db", str(place / "db"), "--timeout", "nan"], 2, "seconds"),
    ]:
        result = CliRunner().invoke(main, ["mcp", *arguments])
        assert (result.exit_code, result.stdout) == (status, "") and cause in result.stderr
    assert not (tmp_path / "none").exists()
