"""Who gets in. Other addresses are only ever named here: no test opens a socket to or on one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import graphdb
from graphdb import NotFoundError, StorageError, ValidationError
from graphdb.server import Limits, Token, create_app, overview
from graphdb.server.tokens import parse_tokens, read_tokens
from tests.server.serving import HIDDEN, ask, client_of, got

ALL, DEPOT, FUTURE = "a" * 16, "d" * 16, "f" * 16
TOKENS = [Token(ALL), Token(DEPOT, "depot"), Token(FUTURE, HIDDEN[:-1])]
ELSEWHERE = "192.0.2.7"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@pytest.fixture(scope="module")
def locked(served_path):
    with client_of(served_path, ELSEWHERE, tokens=TOKENS, allowed_hosts=["Graph.test"]) as client:
        yield client


def api_of(client):
    paths = got(client, "/openapi.json")["paths"]
    return [(*paths[each], each.format(id=1)) for each in paths if each != "/health"]


@pytest.mark.parametrize(
    ("host", "without_tokens", "with_tokens"),
    [
        ("localhost:8000", 200, 200),
        ("LOCALHOST.", 200, 200),
        ("127.0.0.1:1", 200, 200),
        ("[::1]:8000", 200, 200),
        (f"{ELSEWHERE}:8000", 421, 200),
        ("0.0.0.0:8000", 421, 200),
        ("graph.test:443", 421, 200),
        ("other.test", 421, 421),
        ("localhost.other.test", 421, 421),
        ("127.0.0.1.other.test", 421, 421),
        ("localhost:80@other.test", 421, 421),
        ("", 421, 421),
    ],
)
def test_the_host_header(client, locked, host, without_tokens, with_tokens):
    assert client.get("/health", headers={"Host": host}).status_code == without_tokens
    assert locked.get("/health", headers={"Host": host}).status_code == with_tokens


def test_without_tokens_another_machine_is_refused_whoever_listens(served_path):
    with client_of(served_path, ELSEWHERE) as client:
        assert client.get("/api/projects").status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Referer": "http://other.test/localhost"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"},
    ],
)
def test_another_site_can_use_no_route(client, headers):
    for method, url in [*api_of(client), ("options", "/api/query"), ("get", "/health")]:
        response = client.request(method, url, headers=headers)
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


def test_our_own_page_and_a_link_to_it_work(client):
    own = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert ask(client, "RETURN 1", own).status_code == 200
    assert ask(client, "RETURN 1", {**own, "Sec-Purpose": "prefetch;prerender"}).status_code == 200
    for destination, status in ("document", 200), ("iframe", 403):
        link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        assert client.get("/docs", headers=link).status_code == status


@pytest.mark.parametrize("kind", ["text/plain", "text/plain; application/json", None])
def test_a_form_can_send_no_query(client, kind):
    headers = {"Content-Type": kind} if kind else {}
    response = client.post("/api/query", content=b'{"query": "RETURN 1"}', headers=headers)
    assert response.status_code == 415


@pytest.mark.parametrize("url", ["/docs", "/health", "/api/syncs", "/missing"])
def test_every_response_has_the_policy(client, url):
    headers = client.get(url).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


def test_only_the_explorers_folder_is_served(served_path, tmp_path, monkeypatch):
    (folder := tmp_path / "explorer").mkdir()
    for file in folder / "index.html", folder / "main.js", tmp_path / "outside.js":
        file.write_text(file.name)
    monkeypatch.setattr("graphdb.server.app._EXPLORER", folder)
    with client_of(served_path, tokens=TOKENS) as client:
        assert [client.get(url).text for url in ("/", "/static/main.js")] == [
            "index.html",
            "main.js",
        ]
        for name in "%2e%2e/outside.js", "..%2foutside.js", "%00", "a" * 300:
            assert client.get(f"/static/{name}").status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {},
        bearer(ALL[:-1]),
        bearer(ALL + "a"),
        {"Authorization": ALL},
        {b"Authorization": b"Bearer \xe9"},
    ],
)
def test_every_route_needs_a_right_token(locked, headers):
    for method, url in api_of(locked):
        response = locked.request(method, url, headers=headers)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_each_token_opens_its_own(locked):
    for secret, names in (ALL, ["default", "depot", HIDDEN]), (DEPOT, ["depot"]), (FUTURE, []):
        assert locked.get("/api/projects", headers=bearer(secret)).json()["items"] == names
    assert ask(locked, "MATCH (v:Van) RETURN v.name", bearer(DEPOT)).json()["rows"] == [["van"]]
    unborn = ask(locked, "RETURN 1", bearer(FUTURE))
    assert unborn.status_code == 404
    assert HIDDEN not in unborn.text


def test_another_project_looks_like_none(locked):
    for method, url in api_of(locked)[1:]:
        answers = set()
        for name in HIDDEN, HIDDEN[:-1], "default", "unheard":
            response = locked.request(
                method,
                url,
                params={"project": name, **({"q": "van"} if "search" in url else {})},
                json={"query": "RETURN 1"},
                headers=bearer(DEPOT),
            )
            answers.add((response.status_code, response.text.replace(f"'{name}'", "NAME")))
        assert answers == {(404, '{"detail": "there is no project NAME"}')}


def test_no_query_or_node_names_another_project(tmp_path):
    with graphdb.open(tmp_path, sync=False) as env:
        db, _ = env.project("depot"), env.project(HIDDEN)
        hidden = next(each for each in env.children(5) if each.name == HIDDEN)
        env.set_name(hidden, "Sansibar", language="de")
        env.create_relationship_attribute("FILED_IN", "FILES", "category")
        db.add_relationship(db.create_instance("van", "Van"), "FILED_IN", env.get_node(5))
    shown = "PROJECTS NAMES LANGUAGES CLASSES ATTRIBUTES RELATIONSHIPS RULES TEMPLATES INDEXES"
    texts = [f"/* */ show {each}" for each in shown.split()] + [
        "MATCH ()-[:FILED_IN]->(c) OPTIONAL MATCH (c)-[:Child*]-(p) RETURN c, p",
        f"MATCH (n) WHERE id(n) IN [{int(hidden.nref)}, -{int(hidden.nref)}] RETURN n",
        f"DESCRIBE CLASS {HIDDEN[:-1]}",
        f"MATCH (n:{HIDDEN[:-1]}) RETURN n",
        "CALL db.nodesNamed('Sansibar')",
    ]
    urls = ["ontology", "graph", "graph/stats", "graph/search?q=ibar", "graph/nodes/c5"]
    urls += [f"graph/nodes/{prefix}{int(hidden.nref)}" for prefix in ("", "c")]
    with client_of(tmp_path, tokens=TOKENS) as client:
        responses = [ask(client, text, bearer(DEPOT), elements=True) for text in texts]
        responses += [client.get(f"/api/{url}", headers=bearer(DEPOT)) for url in urls]
    for response in responses:
        assert response.status_code < 500
        assert HIDDEN not in response.text and "Sansibar" not in response.text


def test_a_large_request_is_refused_with_or_without_its_length(served_path):
    body, kind = b'{"query": "RETURN 1"}', {"Content-Type": "application/json"}
    with client_of(served_path, max_request_bytes=len(body)) as client:
        for content, status in (body, 200), (body + b" ", 413), (iter([body, b" "]), 413):
            assert client.post("/api/query", content=content, headers=kind).status_code == status


def test_a_request_waits_its_turn_only_so_long(served_path, monkeypatch):
    entered, done = threading.Event(), threading.Event()
    monkeypatch.setattr(overview, "stats", lambda db: entered.set() or done.wait(60))
    client = client_of(served_path, concurrency=1, limits=Limits(seconds=0.1))
    with client, ThreadPoolExecutor() as pool:
        first = pool.submit(client.get, "/api/graph/stats")
        assert entered.wait(60)
        second, health = client.get("/api/syncs"), client.get("/health")
        done.set()
        assert (second.status_code, second.headers["Retry-After"]) == (429, "1")
        assert [health.status_code, first.result().status_code] == [200, 200]
        assert client.get("/api/syncs").status_code == 200


@pytest.mark.parametrize(("kind", "status"), [(StorageError, 503), (KeyError, 500)])
def test_the_servers_own_trouble_goes_only_to_its_log(client, monkeypatch, caplog, kind, status):
    def fail(db):
        raise kind("/private/place")

    monkeypatch.setattr(overview, "stats", fail)
    response = client.get("/api/graph/stats")
    assert response.status_code == status
    assert "private" in caplog.text and "private" not in response.json()["detail"]


def test_a_file_of_tokens(tmp_path):
    (file := tmp_path / "tokens").write_bytes(
        f"\ufeff# Ann\r\n{ALL}\r\n\r\n {DEPOT}\tour depot \r\n".encode()
    )
    assert read_tokens(str(file)) == [Token(ALL), Token(DEPOT, "our depot")]
    assert ALL not in repr(Token(ALL))
    for text, cause in ("#\n", "T has no token"), ("\nshh", "line 2: .* 16"), ("shh," * 5, "ASCII"):
        with pytest.raises(ValidationError, match=cause) as caught:
            parse_tokens(text, "T")
        assert "shh" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tokens": [ALL]}, "list of graphdb.server.Token"),
        ({"tokens": [Token(ALL), Token(ALL, "depot")]}, "given twice"),
        ({"allowed_hosts": ["graph.test"]}, "needs a token"),
        ({"allowed_hosts": ["*"], "tokens": TOKENS}, "not a host name"),
        ({"allowed_hosts": "graph.test"}, "list of names"),
        ({"concurrency": 0}, "above zero"),
        ({"limits": 3}, "Limits"),
    ],
)
def test_bad_arguments(served_path, options, cause):
    with pytest.raises(ValidationError, match=cause):
        create_app(served_path, **options)


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(NotFoundError):
        create_app(tmp_path / "db")
    assert not list(tmp_path.iterdir())
