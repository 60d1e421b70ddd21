"""Each answer comes from one snapshot, while another process indexes again and again."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import httpx2
import pytest

import graphdb
from graphdb import Project, code
from graphdb.server import create_app
from tests.server.serving import ask, client_of, got, listening

# Sync N has one function, fN, and N other files that import it.
INDEXER = """
import pathlib, sys, graphdb
folder = pathlib.Path(sys.argv[1])
(shop := folder / "shop").mkdir()
db = graphdb.open(folder / "db", sync=False).project()
for n, _ in enumerate(sys.stdin, 1):
    (shop / "core.py").write_text(f"def f{n}(): return {n}\\n")
    (shop / f"user{n}.py").write_text("import core\\n")
    graphdb.code.index(db, shop, prune=True)
    print(n, flush=True)
"""


@pytest.fixture(scope="module")
def indexer(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("indexed")
    graphdb.open(folder / "db", sync=False).close()  # A new process would parse the bootstrap.
    command, pipe = [sys.executable, "-c", INDEXER, folder], subprocess.PIPE
    with subprocess.Popen(
        command, cwd=pytestconfig.rootpath, stdin=pipe, stdout=pipe, bufsize=0
    ) as process:

        def index():
            process.stdin.write(b"\n")
            return int(process.stdout.readline())

        index()
        yield folder / "db", index


def check_stats(client):
    stats = got(client, "/api/graph/stats")
    n = stats["latest_sync_id"]
    assert (stats["classes"]["SourceFile"], stats["classes"]["Sync"]) == (n + 1, n)
    return n


def check_graph(client):
    graph = got(client, "/api/graph")
    n, elements = graph["latest_sync_id"], graph["elements"]
    assert [each["data"]["classes"] for each in elements["nodes"]] == [["SourceFile"]] * (n + 1)
    assert [each["data"]["id"][0] for each in elements["edges"]] == ["e"] * n
    return n


def check_query(client):
    text = "MATCH (f:Function) RETURN f.name, COUNT { (:SourceFile) }, COUNT { (:Sync) }"
    ((name, files, n),) = ask(client, text).json()["rows"]
    assert (name, files) == (f"f{n}", n + 1)
    return n


def check_node_and_file(client):
    ((nref,),) = ask(client, "MATCH (f:SourceFile {name: 'core.py'}) RETURN id(f)").json()["rows"]
    node = got(client, f"/api/graph/nodes/{nref}", limit=1000)
    (name,) = {n["node"]["label"] for n in node["neighbours"] if "Function" in n["node"]["classes"]}
    assert {"type": "DEPENDED_ON_BY", "count": int(name[1:])} in node["groups"]
    file = got(client, f"/api/graph/nodes/{nref}/file")
    assert file["content"].startswith(f"def f{file['sync_id']}(")
    return file["sync_id"]


def check_sources(client):
    (source,) = got(client, "/api/sources")["items"]
    assert source["sync_count"] == source["latest_sync_id"] == source["file_count"] - 1
    return source["sync_count"]


def test_concurrent_requests_beside_an_indexer(indexer):
    path, index = indexer
    checks = [check_stats, check_graph, check_query, check_node_and_file, check_sources]
    done = threading.Event()

    def keep_checking(check):
        seen = [check(client)]
        while not done.is_set():
            seen.append(check(client))
        return [*seen, check(client)]

    with (
        listening(create_app(path)) as url,
        httpx2.Client(base_url=url, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(len(checks)) as pool,
    ):
        first = check_stats(client)
        readers = [pool.submit(keep_checking, check) for check in checks]
        try:
            last = max(index() for _ in range(12))
        finally:
            done.set()
        seen = [reader.result() for reader in readers]
    assert all(each == sorted(each) and each[-1] == last for each in seen)
    assert any(first < n < last for each in seen for n in each)


def test_a_commit_in_the_middle_of_a_request_shows_only_without_the_snapshot(indexer, monkeypatch):
    path, index = indexer
    syncs = code.syncs
    # The counts are read before the syncs are, and here a run comes between them.
    monkeypatch.setattr(code, "syncs", lambda db: index() and syncs(db), raising=False)
    with client_of(path) as client:
        check_stats(client)
        monkeypatch.setattr(Project, "snapshot", lambda db: nullcontext(db))
        stats = got(client, "/api/graph/stats")
    assert stats["latest_sync_id"] == stats["classes"]["Sync"] + 1
