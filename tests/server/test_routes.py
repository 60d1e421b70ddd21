"""What each route answers."""

import re
import shutil
from types import SimpleNamespace

import pytest

import graphdb
from graphdb.code.history import records
from graphdb.server import Limits
from graphdb.values import budget
from tests.assistant.stand_in import StandIn, error
from tests.server.serving import ENDLESS, HIDDEN, PRICES, ask, client_of, got, id_of


def files(graph):
    return {
        (n["data"]["repository"], n["data"]["path"]): n["data"] for n in graph["elements"]["nodes"]
    }


def edges(graph):
    labels = {n["data"]["id"]: n["data"]["label"] for n in graph["elements"]["nodes"]}
    found = (each["data"] for each in graph["elements"]["edges"])
    return sorted((labels[e["source"]], e["label"], labels[e["target"]]) for e in found)


def test_a_query_takes_parameters_and_a_project(client):
    response = ask(
        client,
        "MATCH (d:Door {color: $c}) RETURN d.name AS n",
        params={"c": "red"},
        project="depot",
    )
    assert response.json() == {
        "columns": ["n"],
        "rows": [["door"]],
        "truncated": False,
        "truncated_by": None,
        "warnings": [],
    }
    assert response.headers["Graphdb-Revision"].isdigit()
    body = {"query": "MATCH (v:Van) RETURN v.name"}
    assert client.post("/api/query?project=depot", json=body).json()["rows"] == [["van"]]
    assert client.post("/api/query?project=a", json={**body, "project": "b"}).status_code == 400


def test_a_query_gives_elements_and_values_that_json_lacks(client):
    text = "MATCH p = ()-[:TOWED_BY]->() RETURN p, 0.0 / 0.0, date('2020-01-02')"
    answer = ask(client, text, project="depot", elements=True).json()
    assert edges(answer) == [("van", "TOWS", "trailer")]
    assert answer["rows"][0][1:] == ["NaN", "2020-01-02"]


def test_a_wrong_query_has_its_place(client):
    response = ask(client, "MATCH (n)\nRETURN m")
    assert response.status_code == 400
    assert (response.json()["line"], response.json()["column"]) == (2, 8)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("CREATE (:Van)", 403),
        ("CREATE CLASS Lorry", 403),
        ("DROP PROJECT depot", 403),
        ("LOAD CSV FROM 'file:///notes.txt' AS row RETURN row", 400),
    ],
)
def test_no_query_writes_or_reads_a_file(client, text, status):
    assert ask(client, text).status_code == status


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b'{"query": 1}',
        b'{"query": "RETURN 1", "parms": {}}',
        b'{"query": "RETURN \'\\ud800\'"}',
        b'{"query": "\xff"}',
        b'{"query": "RETURN $x", "params": {"x": NaN}}',
        b'{"query": "RETURN $x", "params": {"x": 99999999999999999999999}}',
        pytest.param(b'{"query": "RETURN $x", "params": {"x": %s}}' % (b"[" * 10**5), id="deep"),
        b'{"query": "RETURN 1", "project": "\\u0000"}',
    ],
)
def test_a_bad_body(client, body):
    response = client.post("/api/query", content=body, headers={"Content-Type": "application/json"})
    assert 400 <= response.status_code < 500
    assert isinstance(response.json()["detail"], str)


def test_a_cut_result_says_so(served_path):
    with client_of(served_path, limits=Limits(seconds=0.2, rows=3, bytes=30)) as client:
        for text, cause in [
            ("UNWIND range(1, 9) AS n RETURN n", "rows"),
            ("RETURN range(1, 99)", "size"),
            (ENDLESS, "time"),
        ]:
            answer = ask(client, text).json()
            assert (answer["truncated"], answer["truncated_by"]) == (True, cause)
        net = id_of(client, "(n:Function {name: 'net'})")
        file = got(client, f"/api/graph/nodes/{net}/file")
        assert (file["content"], file["truncated"]) == (PRICES[:30], True)


def test_the_ontology_and_stats_count_one_project(client):
    ontology = got(client, "/api/ontology", project="depot")
    assert {c["name"]: c["count"] for c in ontology["classes"] if c["count"]} == {
        "Door": 1,
        "Trailer": 1,
        "Van": 1,
    }
    assert got(client, "/api/graph/stats", project="depot") == {
        "nodes": 3,
        "relationships": 1,
        "classes": {"Door": 1, "Trailer": 1, "Van": 1},
        "relationship_types": {"TOWS": 1},
        "syncs": 0,
        "latest_sync_id": None,
    }
    stats = got(client, "/api/graph/stats")
    assert [[stats["relationships"]]] == ask(client, "MATCH ()-->() RETURN count(*)").json()["rows"]
    assert (stats["syncs"], stats["latest_sync_id"]) == (3, 3)


def test_search_leads_to_a_node_and_its_neighbours(client):
    (hit,) = got(client, "/api/graph/search", q="TRAILER", project="depot", limit=1)["items"]
    trailer = got(client, f"/api/graph/nodes/{hit['id']}", project="depot")
    (towed,) = trailer["neighbours"]
    assert (towed["type"], trailer["has_file"]) == ("TOWED_BY", False)
    url = f"/api/graph/nodes/{towed['node']['id']}/neighbours"
    first = got(client, url, project="depot", limit=1)
    second = got(client, url, project="depot", cursor=first["next_cursor"])
    assert [n["type"] for n in first["neighbours"] + second["neighbours"]] == ["TOWS", "Child"]
    door = got(client, f"/api/graph/nodes/{second['neighbours'][0]['node']['id']}", project="depot")
    origin = next(each["origin"] for each in door["values"] if each["name"] == "color")
    assert (origin["level"], origin["label"]) == ("parent", "van")


def test_the_graph_is_by_default_each_latest_sync(client):
    graph = got(client, "/api/graph")
    assert (graph["loaded_sync_ids"], graph["latest_sync_id"], graph["truncated"]) == (
        [2, 3],
        3,
        False,
    )
    shop = [("shop", name) for name in ("cart.py", "logo.bin", "notes.txt", "prices.py")]
    assert list(files(graph)) == [*shop, ("tool", "prices.py")]
    assert not any(each["divergent"] for each in files(graph).values())
    assert edges(graph) == [("cart.py", "DEPENDS_ON", "prices.py")]
    edge = graph["elements"]["edges"][0]["data"]
    around = got(client, f"/api/graph/nodes/{edge['source']}/neighbours", type="DEPENDS_ON")
    assert [each["edge"] for each in around["neighbours"]] == [edge]


def test_merged_syncs_give_ids_that_lead_to_each_file(client):
    graph = got(client, "/api/graph", sync_ids=[2, 1, 2])
    merged = {path: data for (_, path), data in files(graph).items()}
    facts = {
        p: (f["divergent"], f["loaded_sync_ids"], f["latest_sync_id"]) for p, f in merged.items()
    }
    assert facts["prices.py"] == (True, [1, 2], 2)
    assert facts["cart.py"] == (False, [1, 2], 2)
    assert facts["old.py"] == (False, [1], 1)
    assert ("old.py", "DEPENDS_ON", "cart.py") in edges(graph)
    for path, data in merged.items():
        assert got(client, f"/api/graph/nodes/{data['id']}")["has_file"]
        file = got(client, f"/api/graph/nodes/{data['id']}/file")
        assert (file["path"], file["content_hash"]) == (path, data["content_hash"])
        assert file["binary"] == (path == "logo.bin")


def test_syncs_may_be_listed_with_commas(client):
    assert got(client, "/api/graph", sync_ids=["1,2", 3])["loaded_sync_ids"] == [1, 2, 3]


def test_a_merge_stops_at_the_time_limit(served_path, monkeypatch):
    now, versions = [0.0], records.versions

    def slowly(*arguments):
        found = versions(*arguments)
        now[0] += 11
        return found

    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(records, "versions", slowly)
    with client_of(served_path) as client:
        response = client.get("/api/graph")
    assert response.status_code == 400
    assert response.json()["detail"].startswith("it took more than 10 s; choose fewer syncs")


def test_an_old_sync_alone_leads_to_its_own_version(client):
    for data in files(got(client, "/api/graph", sync_ids=1)).values():
        file = got(client, f"/api/graph/nodes/{data['id']}/file", sync_id=data["latest_sync_id"])
        assert file["content_hash"] == data["content_hash"]


def test_a_cut_graph_keeps_the_files_that_tell_most(client):
    graph = got(client, "/api/graph", sync_ids=[1, 2], limit=2)
    assert graph["truncated"]
    assert edges(graph) == [("cart.py", "DEPENDS_ON", "prices.py")]


def test_a_project_without_code_shows_its_instances(client):
    graph = got(client, "/api/graph", project="depot")
    assert edges(graph) == [("van", "Child", "door"), ("van", "TOWS", "trailer")]
    assert (graph["loaded_sync_ids"], graph["latest_sync_id"], graph["truncated"]) == (
        [],
        None,
        False,
    )
    cut = got(client, "/api/graph", project="depot", limit=2)
    assert (len(cut["elements"]["nodes"]), len(edges(cut)), cut["truncated"]) == (2, 1, True)


def test_an_instance_with_the_nref_of_a_category_gets_none_of_its_edges(tmp_path):
    with graphdb.open(tmp_path, sync=False) as env, client_of(tmp_path) as client:
        db = env.project()
        env.create_relationship_attribute("FILED_IN", "FILES", "category")
        db.query("CREATE (), ()")
        db.add_relationship(1, "FILED_IN", env.get_node(2))
        graph = got(client, "/api/graph")
        assert (len(graph["elements"]["nodes"]), edges(graph)) == (2, [])
        db.query("MATCH (a), (b), (c), (d) CREATE (a)-[:TOWS]->(b)")
        graph = got(client, "/api/graph", limit=2)
        assert (len(edges(graph)), graph["truncated"]) == (10, True)


def test_a_file_comes_from_history(client):
    url = "/api/graph/nodes/{}/file".format(id_of(client, "(n:Function {name: 'net'})"))
    now, before = got(client, url), got(client, url, sync_id=1)
    assert (now["content"], now["sync_id"], now["line"]) == (PRICES.format(1.25), 2, 3)
    assert (before["content"], before["line"]) == (PRICES.format(1.2), None)
    assert client.get(url, params={"sync_id": 3}).status_code == 404  # Another repository's.


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("/api/graph?sync_ids=99", 404, "no sync 99"),
        ("/api/graph?sync_ids=x", 422, "sync_ids: "),
        ("/api/graph?sync_ids=1,", 422, "sync_ids: "),
        pytest.param("/api/graph?sync_ids=1" + ",1" * 100, 422, "at most 100", id="many syncs"),
        ("/api/graph?sync_id=1", 422, "no parameter 'sync_id'; did you mean 'sync_ids'?"),
        ("/api/syncs?page=2", 422, "it takes cursor, limit, project, repository"),
        ("/api/graph?limit=0", 422, "limit: "),
        ("/api/graph?project=depo", 404, "did you mean 'depot'"),
        ("/api/graph/search", 422, "q: "),
        ("/api/graph/nodes/99999", 404, "no node"),
        ("/api/graph/nodes/1/file?project=depot", 404, "neither a file"),
        ("/api/graph/nodes/1/summary?project=depot", 404, "neither a file"),
        ("/api/syncs?cursor=é", 400, "cursor"),
        ("/api/syncs?repository=shp", 404, "did you mean 'shop'"),
        ("/api/nothing", 404, "Not Found"),
        ("/api/query", 405, "Not Allowed"),
    ],
)
def test_failures(client, url, status, cause):
    response = client.get(url)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_summary(served_path, tmp_path, monkeypatch):
    monkeypatch.delenv("GRAPHDB_MODEL_URL", raising=False)
    path = shutil.copytree(served_path, tmp_path / "db", ignore=shutil.ignore_patterns("lock.mdb"))
    with client_of(path) as client:
        url = "/api/graph/nodes/{}/summary".format(id_of(client, "(n:Function {name: 'net'})"))
        refused = client.get(url)
        assert refused.status_code == 409
        assert "GRAPHDB_MODEL_URL" in refused.json()["detail"]
    with StandIn() as server, client_of(path, model=server.model()) as client:
        server.will("First.", "Second.", error(401, "no"))
        assert client.get(url, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert not server.requests
        answers = [got(client, url), got(client, url), got(client, url, force=True)]
        assert [(each["summary"], each["cached"]) for each in answers] == [
            ("First.", False),
            ("First.", True),
            ("Second.", False),
        ]
        assert "gross / 1.25" in server.prompts[0]
        assert client.get(url, params={"force": True}).status_code == 502
        old = id_of(client, "(n:FileVersion {file_path: 'prices.py', last_sync_id: 1})")
        assert client.get(f"/api/graph/nodes/{old}/summary").status_code == 404


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("projects", None, ["default", "depot", HIDDEN]),
        ("sources", "latest_sync_id", [2, 3]),
        ("syncs", "sync_id", [1, 2, 3]),
        ("schedules", "interval_seconds", [900, 3600]),
    ],
)
def test_lists_come_in_pages(client, name, field, expected):
    pages = [got(client, f"/api/{name}", limit=1)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(got(client, f"/api/{name}", limit=1, cursor=cursor))
    items = [item for page in pages for item in page["items"]]
    assert [item[field] if field else item for item in items] == expected
    assert len(pages) == len(expected)
    other = "/api/sources" if name == "syncs" else "/api/syncs"
    assert client.get(other, params={"cursor": pages[0]["next_cursor"]}).status_code == 400


def test_it_follows_a_writer_and_creates_nothing(tmp_path):
    with graphdb.open(tmp_path, sync=False) as env, client_of(tmp_path) as client:
        assert ask(client, "MATCH (n) RETURN n").json()["rows"] == []
        assert got(client, "/api/graph")["elements"] == {"nodes": [], "edges": []}
        assert got(client, "/api/graph/stats")["nodes"] == 0
        for name in "sources", "syncs", "schedules":
            assert got(client, f"/api/{name}") == {"items": [], "next_cursor": None}
        assert ask(client, "RETURN 1", project="b").status_code == 404
        assert env.projects() == []
        for name in "abc":
            env.project(name).query("CREATE (:Fresh {name: $name})", {"name": name})
        assert ask(client, "MATCH (n:Fresh) RETURN n.name", project="b").json()["rows"] == [["b"]]
        cursor = got(client, "/api/projects", limit=2)["next_cursor"]
        env.drop_project("a")
        env.drop_project("b")
        assert got(client, "/api/projects", cursor=cursor)["items"] == ["c"]
        assert ask(client, "RETURN 1", project="b").status_code == 404


def test_a_database_that_is_made_again(tmp_path):
    def make(name):
        with graphdb.open(tmp_path / "db", sync=False) as env:
            env.project().create_instance(name, None)

    make("old")
    with client_of(tmp_path / "db") as client:
        assert ask(client, "MATCH (n) RETURN n.name").json()["rows"] == [["old"]]
        with client.app.state.service.database.opened() as env, env.project().snapshot() as db:
            shutil.rmtree(tmp_path / "db")
            assert ask(client, "RETURN 1").status_code == 429
            assert db.query("MATCH (n) RETURN n.name").scalar() == "old"
        gone = ask(client, "RETURN 1")
        assert gone.status_code == 503 and str(tmp_path) not in gone.text
        make("new")
        assert ask(client, "MATCH (n) RETURN n.name").json()["rows"] == [["new"]]


def test_health(client):
    assert (got(client, "/health"), client.head("/health").status_code) == ({"status": "ok"}, 200)


def test_every_route_is_typed_and_on_the_docs_page(client):
    document, page = got(client, "/openapi.json"), client.get("/docs").text
    assert len(document["paths"]) == 14
    for path, methods in document["paths"].items():
        (operation,) = methods.values()
        assert "$ref" in operation["responses"]["200"]["content"]["application/json"]["schema"]
        assert f" {path}</code></h2>" in page
    assert "<script" not in page
    for link in set(re.findall(r'(?:href|src)="([^"]*)"', page)) - {"data:,", "./"}:
        assert "//" not in link
        assert f'id="{link[1:]}"' in page if link[0] == "#" else client.get(link).is_success
