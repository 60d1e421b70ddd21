"""Summaries: what the model is sent, the retries, and the cache."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

import graphdb
from graphdb import NotFoundError, ValidationError
from graphdb.assistant import ContextOverflowError, ModelError, NoModelError, summarise
from graphdb.assistant.summary_prompt import Neighbour, messages
from graphdb.cli import main
from graphdb.code import drop_syncs, embed, index
from tests.assistant.stand_in import OVERFLOW, completion, hang

CART = "from prices import net\ndef basket_total(cart): return net(cart)\n"
FILES = {
    "cart.py": CART,
    "prices.py": '"""Taxes."""\ndef net(gross): return gross\n' + "# more\n" * 5 + "# 8th\n# 9th\n",
    "wish.py": "def basket_size(): pass\n",
    "zoo.py": "def zebra(): pass\n",
    "big.py": "".join(f"# línea {n:05}\n" for n in range(3000)),
    **{f"other{letter}.py": f"def {letter * 3}(): pass\n" for letter in "abcdefghij"},
    "empty.py": "",
    "logo.bin": "\0\1",
    "NOTES.txt": "Remember the milk.\n",
}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    home = tmp_path_factory.mktemp("summaries")
    (home / "shop").mkdir()
    for path, text in FILES.items():
        (home / "shop" / path).write_text(text, encoding="utf-8")
    with graphdb.open(home / "db", sync=False) as env:
        index(env, home / "shop")
        env.backup(home / "copy" / ".graphdb")
    shutil.move(home / "shop", home / "copy" / "shop")  # The text must come from the history.
    return home / "copy"


@pytest.fixture(autouse=True)
def _own_directories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHDB_PATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))


@pytest.fixture
def db(indexed, tmp_path):
    shutil.copytree(indexed, tmp_path, dirs_exist_ok=True)
    with graphdb.open(".graphdb", sync=False, timeout=0.05) as env:
        yield env.project()


@pytest.fixture
def reader(db):
    with graphdb.open(".graphdb", readonly=True) as env:
        yield env.project()


def in_graph(db):
    return sorted(text for (text,) in db.query("MATCH (s:FileSummary) RETURN s.summary_text"))


def neighbours(prompt):
    return re.findall(r"^(\w+\.py): ", prompt, re.MULTILINE)


def test_what_is_sent(db, server):
    found = summarise(db, "./cart.py", model=server.will("A cart.").model())
    assert (found.path, found.repository, found.summary) == ("cart.py", "shop", "A cart.")
    assert (found.model, found.cached) == ("stand-in", False)
    (request,), (prompt,) = server.requests, server.prompts
    assert (request.body["temperature"], request.body["max_tokens"]) == (0.2, 400)
    assert f"The file cart.py:\n```\n{CART}```" in prompt
    near = neighbours(prompt)
    assert near[:2] == ["prices.py", "wish.py"]  # By a dependency, and by a word.
    assert len(set(near) - {"cart.py", "empty.py"}) == len(near) == 10
    assert "prices.py: Taxes.\n" in prompt and "wish.py: Defines basket_size.\n" in prompt
    assert "# 8th" in prompt and "# 9th" not in prompt
    summarise(db, "prices.py", model=server.will("Prices.").model())
    assert "cart.py: A cart.\n" in server.prompts[1]


def test_embeddings_choose_the_neighbours(db, server):
    def model(texts):
        return [[1.0, 0.1] if re.search("zebra|zoo|cart", t) else [0.1, 1.0] for t in texts]

    embed(db, model)
    summarise(db, "cart.py", model=server.will("A cart.").model())
    near = neighbours(server.prompts[0])
    assert (near[0], len(near)) == ("zoo.py", 10)


def test_overflows_halve_the_budget_twice(db, server):
    model = server.will(OVERFLOW, OVERFLOW, "Lines.").model()
    assert summarise(db, "big.py", model=model).summary == "Lines."
    for prompt, room in zip(server.prompts, (32_000, 16_000, 8_000), strict=True):
        text = prompt.partition("(only its beginning):\n```\n")[2].partition("```")[0]
        assert FILES["big.py"].startswith(text)
        assert 0.87 * room < len(text.encode()) <= 0.88 * room
        assert len(prompt.encode()) <= room + 1
    assert len(neighbours(server.prompts[0])) == 10
    server.reset().otherwise = OVERFLOW
    with pytest.raises(ContextOverflowError, match=r"big\.py .* 8000, 4000 or 2000 tokens"):
        summarise(db, "big.py", model=model, force=True)
    assert len(server.requests) == 3


def test_no_prompt_is_over_its_budget():
    texts = "", "a.py", "`" * 5000, "é😀" * 2000, "\x1b\udce9" * 3000, "a\n" * 3000
    for path, text, budget in product(texts[1::2], texts, (250, 1000)):
        sent = messages(path, text, [Neighbour(path, text[:600], [text] * 8)] * 3, budget)
        assert sum(len(each["content"].encode()) for each in sent) <= 4 * budget


def test_force_renews_and_a_failure_keeps_the_old_one(db, server):
    model = server.will("First.", "Second.", completion(None), completion("Th", "length")).model()
    summarise(db, "cart.py", model=model)
    again = summarise(db.environment, Path("cart.py"))
    assert (again.summary, again.cached, again.model) == ("First.", True, "stand-in")
    assert not summarise(db, "cart.py", model=model, force=True).cached
    for failing in model, model, None, server.will(hang).model(timeout=0.1):
        with pytest.raises(ModelError):
            summarise(db, "cart.py", model=failing, force=True)
    assert in_graph(db) == [summarise(db, "cart.py").summary] == ["Second."]


def test_a_summary_follows_its_content(db, server):
    summarise(db, "cart.py", model=server.will("A cart.", "Stripes.").model())
    Path("shop/cart.py").write_text(f"{CART}x = 1\n")
    index(db, "shop")
    with pytest.raises(NoModelError):
        summarise(db, "cart.py")
    summarise(db, "zoo.py", model=server.model())
    drop_syncs(db, keep=1)
    assert in_graph(db) == ["Stripes."]
    Path("shop/zoo.py").rename("shop/park.py")
    index(db, "shop", prune=True)
    assert summarise(db, "park.py").summary == "Stripes."
    assert index(db, "shop", wipe=True).undeclared == []  # It is not refused.
    assert in_graph(db) == []


def test_others_write_while_the_model_thinks(db, server):
    def meanwhile(handler):
        Path("shop/cart.py").write_text("x = 1\n")
        index(db, "shop")
        return "The old cart."

    assert summarise(db, "cart.py", model=server.will(meanwhile).model()).summary == "The old cart."
    with pytest.raises(NoModelError):
        summarise(db, "cart.py")


def test_a_reader_caches_outside_the_graph_and_the_newest_wins(db, reader, server):
    model = server.will("First.", "Second.", "Third.", "Fourth.").model()
    summarise(db, "cart.py", model=model)
    revision = db.revision
    summarise(reader, "cart.py", model=model, force=True)
    assert [summarise(each, "cart.py").summary for each in (db, reader)] == ["Second."] * 2
    with db.snapshot() as view:
        summarise(view, "cart.py", model=model, force=True)
    assert (db.revision, summarise(db, "cart.py").summary) == (revision, "Third.")
    summarise(db, "cart.py", model=model, force=True)
    assert summarise(reader, "cart.py").summary == "Fourth."
    (file,) = Path(db.cache_directory, "summaries").iterdir()
    for damage in b"", b"\xff", b"[]", b'{"text": 1}', file.read_bytes().replace(b"Z", b""):
        file.write_bytes(damage)
        assert summarise(reader, "cart.py").summary == "Fourth."


def test_a_busy_database_loses_no_summary(db, server):
    with db.transaction() as tx, ThreadPoolExecutor(1) as pool:
        tx.create_instance("held", None)
        pool.submit(summarise, db, "cart.py", model=server.will("A cart.").model()).result()
    assert (in_graph(db), summarise(db, "cart.py").summary) == ([], "A cart.")


def test_an_unwritable_directory(reader, server):
    shutil.rmtree(reader.cache_directory, ignore_errors=True)
    Path(reader.cache_directory).touch()  # This stops root too, as a mode would not.
    summarise(reader, "cart.py", model=server.will("A cart.", "Again.").model())
    assert summarise(reader, "cart.py").cached
    assert len(list(Path("user/graphdb/summaries").glob("*/*"))) == 1
    shutil.rmtree("user")
    Path("user").touch()
    assert summarise(reader, "cart.py", model=server.model()).summary == "Again."


def test_naming_the_file(db, server):
    server.otherwise = "Some text."
    model = server.model()
    nrefs = dict(map(tuple, db.query("MATCH (n) WHERE n.name IS NOT NULL RETURN n.name, id(n)")))
    for file, path in (
        (nrefs["cart.py"], "cart.py"),
        (nrefs["net"], "prices.py"),
        ("NOTES.txt",) * 2,
    ):
        assert summarise(db, file, model=model).path == path
    server.reset()
    for file in "crat.py", "../shop/cart.py", nrefs["shop"], 10**9:
        with pytest.raises(NotFoundError):
            summarise(db, file, model=model)
    for file in "empty.py", "logo.bin", None, True, b"cart.py":
        with pytest.raises(ValidationError):
            summarise(db, file, model=model)
    for options in {"model": "qwen"}, {"force": "no"}:
        with pytest.raises(ValidationError):
            summarise(db, "cart.py", **options)
    assert server.requests == []


def test_repositories_are_kept_apart(db, server):
    Path("till").mkdir()
    Path("till/cart.py").write_text("def basket_total(): pass\n")
    index(db, "till")
    with pytest.raises(ValidationError, match="in shop and till; choose one with --repository"):
        summarise(db, "cart.py")
    found = summarise(db, "cart.py", model=server.will("A till.").model(), repository="till")
    assert (found.repository, neighbours(server.prompts[0])) == ("till", [])


def test_the_command(db, server, monkeypatch):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["code", "summary", "cart.py", *arguments])
        assert result.exit_code == status, result.output
        return result

    assert "Set GRAPHDB_MODEL_URL" in run(status=1).stderr
    Path("graphdb.toml").write_text(f'model_url = "{server.url}"')
    assert "only from environment variables" in run(status=1).stderr
    Path("graphdb.toml").unlink()
    assert server.requests == []
    monkeypatch.setenv("GRAPHDB_MODEL_URL", server.will("A\x1b[2J\ncart.", "Anew.").url)
    assert run().stdout == "A\\x1b[2J\ncart.\n"
    assert "--force renews it" in run().stderr
    found = json.loads(run("--force", "--format", "json").stdout)
    assert (found["summary"], found["cached"], in_graph(db)) == ("Anew.", False, ["Anew."])
    run("--db", "missing", status=1)
    assert not Path("missing").exists()
