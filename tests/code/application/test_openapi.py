"""OpenAPI documents: endpoints, data models and references."""

import enum
import json
import socket
from typing import Annotated

import pytest
import yaml

from graphdb.code import impact
from graphdb.code.application.api import openapi
from graphdb.code.application.api.tree import parse_json, parse_yaml

HEAD = "openapi: 3.0.3\ninfo: {title: Shop, version: '1'}\n"
SHOP = f"""{HEAD}\
servers: [{{url: 'https://{{host}}/{{v}}/', variables: {{v: {{default: v1}}}}}}, {{url: /}}]
security: [{{token: []}}]
paths:
  x-note: 1
  /orders/{{id}}:
    parameters:
      - {{name: id, in: path, schema: {{type: string}}}}
      - $ref: '#/components/parameters/Limit'
    get:
      operationId: getOrder
      summary: One order
      parameters: [{{name: id, in: path, schema: {{type: integer, minimum: 1}}}}]
      responses:
        200: {{content: {{application/json: {{schema: {{$ref: '#/components/schemas/Order'}}}}}}}}
        404: {{$ref: '#/components/responses/Error'}}
        default: {{$ref: '#/components/responses/Error'}}
    put:
      security: [{{oauth: [read, write], key: []}}, {{}}]
      servers: [{{url: api/v2}}]
      requestBody:
        content:
          application/json:
            schema: {{type: array, items: {{$ref: '#/components/schemas/Order'}}}}
    head: {{security: []}}
components:
  securitySchemes:
    token: {{type: http, scheme: Bearer}}
    key: {{type: apiKey, in: header, name: X-Key}}
    oauth: {{type: oauth2}}
  parameters:
    Limit: {{name: limit, in: query, schema: {{type: integer, default: 0}}}}
  responses:
    Error: {{content: {{application/json: {{schema: {{properties: {{why: {{type: string}}}}}}}}}}}}
  schemas:
    Base: {{properties: {{id: {{type: integer, format: int64}}}}}}
    Country: {{type: string, enum: [no, se]}}
    Order:
      allOf:
        - $ref: '#/components/schemas/Base'
        - required: [id, on]
          properties:
            on: {{type: string, format: date, default: 2024-01-01, nullable: true}}
            country: {{allOf: [{{$ref: '#/components/schemas/Country'}}], default: no}}
            parts: {{type: array, minItems: 1, items: {{$ref: '#/components/schemas/Order'}}}}
            tags: {{additionalProperties: {{type: string, maxLength: 9}}}}
            address: {{properties: {{zip: {{type: string, pattern: '^\\d+$'}}}}}}
            copy: {{$ref: '#/components/schemas/Base/properties/id'}}
            pair: {{prefixItems: [{{type: string}}, {{type: [number, 'null']}}]}}
            free: {{}}
    Either:
      oneOf: [{{$ref: '#/components/schemas/Base'}}, {{type: string, minLength: 2}}]
      discriminator: {{propertyName: kind}}
"""


def rows(repo, query):
    return {
        first: tuple(rest) if len(rest) > 1 else rest[0] for first, *rest in repo.db.query(query)
    }


def fields(repo, whole):
    return rows(
        repo,
        f"MATCH ({{name: '{whole}'}})-[:HAS_FIELD]->(f) "
        "RETURN f.name, f.data_type, f.mandatory, f.validation, f.initial_value",
    )


def problems(repo):
    return list(map(str, repo.report.problems))


def returning(reference):
    return f"{{responses: {{200: {{content: {{a/b: {{schema: {{$ref: '{reference}'}}}}}}}}}}}}"


def test_operations_are_endpoints(repo):
    repo.index({"a.yaml": SHOP}, wipe=True)
    assert (problems(repo), repo.report.undeclared) == ([], [])
    assert rows(
        repo, "MATCH (e:Endpoint) RETURN e.name, e.authentication, e.base_paths, e.line"
    ) == {
        "GET /orders/{id}": ("token (bearer)", ["/v1"], 11),
        "PUT /orders/{id}": (
            "key (apiKey in header X-Key) and oauth (oauth2: read write) or none",
            ["/api/v2"],
            19,
        ),
        "HEAD /orders/{id}": ("none", ["/v1"], 26),
    }
    get = repo.node("a.yaml:GET /orders/{id}")
    assert [get[key] for key in ("method", "route", "operation_id", "docstring")] == [
        *("GET", "/orders/{id}", "getOrder", "One order")
    ]
    assert fields(repo, "GET /orders/{id}") == {
        "id": ("integer", True, ["minimum=1"], None),
        "limit": ("integer", False, None, "0"),
    }
    assert rows(
        repo,
        "MATCH (e)-[r:ACCEPTS|RETURNS]->(m) "
        "RETURN e.method + ' ' + type(r) + ' ' + m.name, r.data_type, r.statuses, r.lines",
    ) == {
        "GET RETURNS Order": ("Order", ["200"], [16]),
        "GET RETURNS Error": ("Error", ["404", "default"], [17, 18]),
        "PUT ACCEPTS Order": ("array<Order>", None, [22]),
    }


def test_schemas_are_models_with_types_and_rules(repo):
    repo.index({"a.yaml": SHOP})
    assert fields(repo, "Order") == {
        "on": ("string | null", True, None, "2024-01-01"),
        "country": ("Country", False, ['enum=["no", "se"]'], "no"),
        "parts": ("array<Order>", False, ["minItems=1"], None),
        "tags": ("map<string, string>", False, ["values.maxLength=9"], None),
        "address": ("Order.address", False, None, None),
        "copy": ("integer", False, None, None),
        "pair": ("tuple<string, number | null>", False, None, None),
        "free": ("any", False, None, None),
    }
    assert fields(repo, "Order.address") == {"zip": ("string", False, ["pattern=^\\d+$"], None)}
    assert rows(repo, "MATCH (m:DataModel) RETURN m.name, m.data_type, m.validation, m.line") == {
        "Base": ("object", None, 37),
        "Country": ("string", ['enum=["no", "se"]'], 38),
        "Order": ("object", ['required=["id"]'], 39),
        "Order.address": ("object", None, 48),
        "Either": ("Base | string", ["discriminator=kind", "string.minLength=2"], 52),
        "Error": ("object", None, 35),
    }
    assert repo.links("INHERITS") == {("a.yaml:Order", "a.yaml:Base"): "schema"}
    assert {(a[7:], b[7:]) for a, b in repo.links("REFERENCES")} == {
        ("Order.country", "Country"),
        ("Order.parts", "Order"),
        ("Order.address", "Order.address"),
        ("Either", "Base"),
    }


def test_openapi_2_as_json_with_tabs(repo):
    parameters = [
        {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}},
        {"name": "tag", "in": "formData", "type": "array", "items": {"type": "string"}},
    ]
    post = {"parameters": parameters, "responses": {"201": parameters[0]}, "summary": "🐕"}
    document = {
        "swagger": "2.0",
        "basePath": "/v2",
        "paths": {"/pets": {"post": post | {"security": [{"login": []}]}}},
        "securityDefinitions": {"login": {"type": "basic"}},
        "definitions": {"Pet": {"properties": {"age": {"type": "integer", "x-nullable": True}}}},
    }
    repo.index({"a.json": json.dumps(document, indent="\t").encode("utf-16")})
    query = "MATCH (e:Endpoint) RETURN e.name, e.authentication, e.base_paths, e.docstring, e.line"
    assert rows(repo, query) == {"POST /pets": ("login (basic)", ["/v2"], "🐕", 6)}
    assert fields(repo, "POST /pets") == {"tag": ("array<string>", False, None, None)}
    assert fields(repo, "Pet") == {"age": ("integer | null", False, None, None)}
    assert (
        {*repo.links("ACCEPTS")}
        == {*repo.links("RETURNS")}
        == {("a.json:POST /pets", "a.json:Pet")}
    )


def test_what_fastapi_generates(repo):
    from fastapi import Depends, FastAPI, Query
    from fastapi.security import HTTPBearer
    from pydantic import BaseModel, Field

    class Size(enum.StrEnum):
        SMALL = "s"
        LARGE = "l"

    class Item(BaseModel):
        name: str = Field(min_length=1, max_length=40)
        price: float = Field(gt=0)
        note: str | None = Field(None, max_length=5)
        size: Size = Size.SMALL
        parts: list["Item"] | None = None
        stock: dict[str, int] = Field(default_factory=dict)

    app = FastAPI(servers=[{"url": "/api"}])

    @app.get("/items")
    def search(limit: Annotated[int, Query(le=100)] = 10) -> list[Item]: ...

    @app.put("/items/{id}", dependencies=[Depends(HTTPBearer())])
    def store(id: int, item: Item) -> None: ...

    repo.index({"openapi.json": json.dumps(app.openapi())})
    assert problems(repo) == []
    assert rows(repo, "MATCH (e:Endpoint) RETURN e.name, e.authentication, e.base_paths") == {
        "GET /items": ("none", ["/api"]),
        "PUT /items/{id}": ("HTTPBearer (bearer)", ["/api"]),
    }
    assert fields(repo, "GET /items") == {"limit": ("integer", False, ["maximum=100"], "10")}
    ((model,),) = repo.db.query("MATCH ()-[:ACCEPTS]->(m) RETURN m.name")
    assert fields(repo, model) == {
        "name": ("string", True, ["minLength=1", "maxLength=40"], None),
        "price": ("number", True, ["exclusiveMinimum=0"], None),
        "note": ("string | null", False, ["maxLength=5"], None),
        "size": ("Size", False, ['enum=["s", "l"]'], "s"),
        "parts": (f"array<{model}> | null", False, None, None),
        "stock": ("map<string, integer>", False, None, None),
    }
    returned = rows(
        repo, "MATCH ({method: 'GET'})-[r:RETURNS]->() RETURN r.statuses[0], r.data_type"
    )
    assert returned["200"].startswith("array<Item")
    assert returned["422"] == "HTTPValidationError"


def test_references_to_other_files_are_followed_as_they_change(repo):
    repo.index(
        {
            "api/a.yaml": HEAD + "paths: {/pets: {$ref: 'paths/all%20of.yaml#/~1pets~0'}}\n"
            "components: {schemas: {$ref: index.yaml}}",
            "api/index.yaml": "Pet: {$ref: ../models/pet.json}",
            "api/paths/all of.yaml": "/pets~:\n  parameters: [{$ref: ../q.yml}]\n"
            f"  get: {returning('../a.yaml#/components/schemas/Pet')}",
            "api/q.yml": "\n\n{name: q, in: query}",
            "models/pet.json": '{"properties": {"owner": {"$ref": "owner.yaml"}}}',
        }
    )
    assert problems(repo) == [
        "models/pet.json, line 1: $ref 'owner.yaml' leads to models/owner.yaml, "
        "which is missing or ignored"
    ]
    repo.edit({"models/owner.yaml": "properties: {pet: {$ref: '#it'}}\n$defs: {P: {$anchor: it}}"})
    assert problems(repo) == []
    assert rows(repo, "MATCH (n:Endpoint|Field) RETURN n.qualified_name, n.path, n.line") == {
        "api/a.yaml:GET /pets": ("api/paths/all of.yaml", 3),
        "api/a.yaml:GET /pets.query.q": ("api/q.yml", 3),
        "models/pet.json:Pet.owner": ("models/pet.json", 1),
        "models/owner.yaml:owner.pet": ("models/owner.yaml", 1),
    }
    assert set(repo.links("RETURNS")) == {("api/a.yaml:GET /pets", "models/pet.json:Pet")}
    assert ("models/owner.yaml:owner.pet", "models/owner.yaml:P") in repo.links("REFERENCES")
    repo.edit({"models/owner.yaml": "a: b\n c: d"})
    assert [(each.path, each.line) for each in repo.report.problems] == [
        ("models/owner.yaml", 2),
        ("models/pet.json", 1),
    ]


def test_a_bad_part_is_reported_and_nothing_is_fetched(repo):
    (repo.root.parent / "outside.yaml").write_text("properties: {secret: {}}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/pet.yaml"
        lines = {
            f"/a: {{get: {returning(url)}}}": "is remote, and is never fetched",
            f"/b: {{get: {returning('../outside.yaml')}}}": "leads out of the repository",
            f"/c: {{get: {returning('#/none')}}}": "leads to nothing",
            "/d: {$ref: '#/paths/~1d'}": "leads only to more $refs",
            "/e: {get: 3, put: {}}": "GET /e is not a mapping",
            "/f: {get: {parameters: [{name: x}]}}": "needs `name` and `in`",
            "/g: {get: {security: [login]}}": "security is not a list of mappings",
            "/h: {get: {security: [{login: []}]}}": "'login' is not defined",
            "/i: {get: {}, get: {}}": "the key 'get' hides an earlier one",
            "/j: {$ref: '#/paths/~1j/x'}": "leads to nothing",
            "/k: {gett: {}}": "is no HTTP method",
            "/l: {get: {parameters: [{name: x, in: url}]}}": "can't be in 'url'",
        }
        repo.index({"a.yaml": HEAD + "paths:\n" + "".join(f"  {line}\n" for line in lines)})
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [each.line for each in repo.report.problems] == list(range(4, 16))
    assert all(map(str.endswith, problems(repo), lines.values()))
    found = rows(repo, "MATCH (e:Endpoint) RETURN e.route, e.authentication")
    assert found == {f"/{name}": "none" for name in "abcefil"} | {"/g": "unknown", "/h": "login"}
    assert repo.names("DataModel") == set()


def test_two_apis_stay_apart_and_copies_count_once(repo):
    def api(title, *routes):
        paths = {route: {"get": yaml.safe_load(returning("#/definitions/M"))} for route in routes}
        return {
            "openapi": "3.1.0",
            "info": {"title": title},
            "paths": paths,
            "definitions": {"M": {}},
        }

    repo.index(
        {
            "a/api.yaml": yaml.dump(api("A", "/x")),
            "a/api.json": json.dumps(api("A", "/x", "/new")),
            "app/copy.json": json.dumps(api("A", "/x")),
            "b/api.yaml": yaml.dump(api("B", "/x")),
        }
    )
    assert set(repo.links("RETURNS")) == {
        ("a/api.yaml:GET /x", "a/api.yaml:M"),
        ("a/api.json:GET /new", "a/api.yaml:M"),
        ("b/api.yaml:GET /x", "b/api.yaml:M"),
    }
    assert len(repo.names("DataModel")) == 2
    assert {("a/api.json", "a/api.yaml"), ("app/copy.json", "a/api.yaml")} <= {
        *repo.links("SIMILAR_TO")
    }
    assert "a/api.json:GET /x" in repo.edit({"a/api.yaml": None}).names("Endpoint")


def test_references_that_double_at_each_step_stay_small(repo):
    def step(n):
        inner = {"$ref": f"#/x/steps/{n + 1}"}
        return {"oneOf": [{"items": inner, "minItems": 1}, {"additionalProperties": inner}]}

    document = {
        "swagger": "2.0",
        "definitions": {"M": step(-1)},
        "x": {"steps": [*map(step, range(80))]},
    }
    repo.index({"a.json": json.dumps(document)})
    assert problems(repo) == ["a.json, line 1: schemas are nested more than 100 deep"]
    assert [len(repo.node("a.json:M")[each]) for each in ("data_type", "validation")] == [2000, 100]


def test_yaml_is_read_as_1_2_with_merge_keys():
    text = "a: &a {on: no, 200: 1e3, t: 1:30}\nb:\n  t: ~\n  <<: [*a]\nc: !x 'p\u2028\x85'\nd: true"
    (tree,) = parse_yaml(text, repeats := [])
    merged = {"on": "no", "200": 1000.0, "t": "1:30"}
    assert tree.plain() == {"a": merged, "b": merged | {"t": None}, "c": "p\u2028\x85", "d": True}
    assert ([each.line for each in tree.value.values()], repeats) == ([1, 2, 5, 6], [])


def test_json_knows_its_lines():
    tree = parse_json('{"a": "\\": ",\n"b"\n: [\n{"c": "\\ud800"}], "d": ' + "9" * 5000 + "}", [])
    assert tree.plain() == {"a": '": ', "b": [{"c": "\ufffd"}], "d": "9" * 5000}
    assert [tree.value["b"].line, tree.value["b"].value[0].line] == [2, 4]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("path", "text", "line", "cause"),
    [
        ("a.yaml", HEAD + "paths:\n\t/a: {}", 4, "not valid YAML"),
        ("a.yaml", HEAD + "é: é\na: \x01", 4, "not valid YAML"),
        ("a.yaml", HEAD + 'a: "\\U99999999"', 3, "not valid YAML"),
        ("a.json", '// generated\n{"openapi": "3.0.0"}', 1, "not valid JSON"),
        ("a.yaml", HEAD + BOMB, 19, "aliases stand for more"),
        ("a.yaml", HEAD + "a: &a [*a]", 3, "inside its own anchor"),
        ("a.yaml", HEAD + "a: " + "[" * 5000, 3, "nested"),
        ("a.yaml", "info: {}\nopenapi: 4.0.0", 2, "OpenAPI 4.0.0 is not read"),
        ("a.json", '{"openapi": "3.0.0",\r\n"paths": {,}}', 2, "not valid JSON"),
    ],
    ids=range(9),
)
def test_a_malformed_document_is_refused_with_its_line(path, text, line, cause):
    outline = openapi.parse(path, "", text.encode())
    assert [(each.line, cause in each.message) for each in outline.facts.problems] == [(line, True)]
    assert not outline.summary


def test_files_that_only_mention_openapi_are_passed_over(repo):
    repo.index(
        {
            "package.json": '{"dependencies": {"swagger": "2.0.1"}}',
            "chart.yaml": "data:\n  openapi: 3.0.0\n{{- end }}: [",
            "tool.yml": "swagger: 2\nport: 80",
        }
    )
    assert (repo.report.files, problems(repo)) == (0, [])


def test_a_schema_that_has_lost_its_version_is_still_reported(repo):
    reported = {
        "a/openapi.yaml": ("", 1, "it is empty"),
        "b/openapi.json": ('{"info":\n{,', 2, "JSON"),
        "c/shop.swagger.yml": ("x: 1\n y: 2", 2, "YAML"),
        "d/openapi.json": ("[1]", 1, "not a mapping"),
        "e/openapi.yaml": ("openapi: 3.0.0", 1, "no `paths`"),
        "f.yaml": ("info: {}\npaths:\n  /a: {}", 1, "no `openapi`"),
        "g.yaml": ("paths:\n  /a:\n\tget: {}", 3, "YAML"),
        "h.json": ('{"openapi": ', 1, "JSON"),
        "i.yaml": ("openapi: three\npaths: {}", 1, "only 2 and 3"),
        "j.proto": ("\nmesage A {}", 2, ""),
    }
    others = {
        ".github/workflows/openapi.yml": "on: push\njobs: {}",
        "application.yml": "swagger:\n  version: @project.version@",
        "tsconfig.json": '{// A comment\n"paths": {"@/*": ["src/*"]}}',
        "fragment.yaml": "paths:\n  /a: {}",
        "empty.proto": "",
    }
    good = {"good.yaml": HEAD + "paths: {/a: {get: {}}}"}
    repo.index({path: text for path, (text, _, _) in reported.items()} | others | good)
    assert [(each.path, each.line) for each in repo.report.problems] == [
        (path, line) for path, (_, line, _) in reported.items()
    ]
    for each in repo.report.problems:
        assert reported[each.path][2] in each.message
    assert repo.names("Endpoint") == {"good.yaml:GET /a"}


def test_impact_goes_from_a_field_through_its_models_to_endpoints_and_callers(repo):
    schema = f"""{HEAD}
paths:
  /orders:
    get:
      responses:
        200: {{content: {{application/json: {{schema: {{$ref: '#/components/schemas/Order'}}}}}}}}
components:
  schemas:
    Order: {{properties: {{note: {{}}, item: {{$ref: '#/components/schemas/Item'}}}}}}
    Item: {{properties: {{price: {{}}, name: {{}}}}}}"""
    repo.index({"api.yaml": schema, "c.js": "function show() { fetch('/orders'); }"})
    reached = impact(repo.db, "api.yaml:Item.price").reached
    assert [(each.depth, each.reason, each.qualified_name) for each in reached] == [
        (1, "has field", "api.yaml:Item"),
        (2, "references", "api.yaml:Order.item"),
        (3, "has field", "api.yaml:Order"),
        (4, "returns", "api.yaml:GET /orders"),
        (5, "calls endpoint", "c.show"),
    ]
