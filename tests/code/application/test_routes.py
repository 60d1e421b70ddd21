"""Code that serves or calls an endpoint. A function called `none` must be linked to nothing."""

import json

import pytest

OPERATIONS = {
    "all": "GET /orders",
    "add": "POST /orders",
    "one": "GET /orders/{id}",
    "drop": "DELETE /orders/{id}",
    "recent": "GET /orders/recent",
    "item": "PUT /orders/{id}/items/{sku}",
}
NAMES = {operation: name for name, operation in OPERATIONS.items()}


def schema(server="https://api.shop.org/v1", **operation):
    paths = {}
    for each in OPERATIONS.values():
        method, route = each.split()
        paths.setdefault(route, {})[method.lower()] = {"responses": {}}
    paths["/orders"]["post"] |= operation
    servers = [{"url": server}] if server else []
    return {"openapi.json": json.dumps({"openapi": "3.1.0", "servers": servers, "paths": paths})}


def found(repo, type_, folder=""):
    """As "symbol>operation", and then the confidence unless that is `compiler`."""
    rows = repo.db.query(
        f"""MATCH (s)-[r:{type_}]->(e) WHERE e.qualified_name STARTS WITH $folder
        RETURN s.name, e.name, r.confidence""",
        {"folder": folder},
    )
    return {f"{s}>{NAMES.get(e, e)}:{c}".removesuffix(":compiler") for s, e, c in rows}


SERVERS = {
    "fastapi": (
        {
            "app/__init__.py": "",
            "app/settings.py": "class Settings:\n  ROOT: str = '/v1'\nsettings = Settings()",
            "app/main.py": """
from fastapi import FastAPI
from . import orders
from app.settings import settings
app = FastAPI()
app.include_router(orders.router, prefix=settings.ROOT)
def a(): pass
app.add_api_route("/v1/orders", a, methods=["GET"])
""",
            "app/orders.py": """
import fastapi
from .items import router as items
router = fastapi.APIRouter(prefix="/orders")
router.include_router(items, prefix="/{number}/items")
@router.post("/")
async def b(): pass
@router.get("/{number:int}")
def c(): pass
@router.get(path="/recent")
def d(): pass
@router.get("/old")
def literal_is_no_parameter(): pass
@router.patch("/")
def wrong_method(): pass
""",
            "other.py": "from fastapi import APIRouter\nclass Own(APIRouter): pass\n"
            "r = Own()\n@r.delete('/orders/{n}')\ndef unmounted(): pass\n"
            "@r.get('/v2/orders')\ndef worse(): pass",
            "app/items.py": "from fastapi import APIRouter\nrouter = APIRouter()\n"
            "@router.put('/{code}')\ndef e(): pass",
        },
        "a>all b>add c>one d>recent e>item unmounted>drop:derived",
    ),
    "flask": (
        {
            "app.py": """
from flask import Flask
from views import bp
def create():
    app = Flask(__name__)
    app.register_blueprint(bp, url_prefix="/orders")
""",
            "views.py": """
from flask import Blueprint, views
bp = Blueprint("o", __name__, url_prefix="/replaced")
@bp.route("/", methods=["GET", "POST"])
def a(): pass
@bp.route("/recent")
def b(): pass
class Order(views.MethodView):
    def delete(self, id): pass
bp.add_url_rule("/<int:id>", view_func=Order.as_view("order"))
""",
        },
        "a>all a>add b>recent delete>drop",
    ),
    "django": (
        {
            "urls.py": "from django.urls import *\n"
            "urlpatterns = [path('orders/', include('shop.urls'))]",
            "shop/urls.py": r"""
from . import views
urlpatterns = [path("", views.a), path("<int:pk>/", login_required(views.Order.as_view()))]
urlpatterns += [re_path(r"^(?P<pk>\d+)/items/(?P<sku>[^/]+)/$", views.b)]
""",
            "shop/views.py": "@require_POST\ndef a(r): pass\ndef b(r): pass\n"
            "class Order:\n  def get(self): pass",
        },
        "a>add get>one b>item",
    ),
    "rest framework": (
        {
            "urls.py": """
class Orders(viewsets.ReadOnlyModelViewSet):
    def create(self): pass
    @action(detail=False)
    def recent(self): pass
router = DefaultRouter()
router.register("orders", Orders)
urlpatterns = [path("v1/", include(router.urls))]
"""
        },
        "Orders>all Orders>one create>add recent>recent",
    ),
    "express": (
        {
            "app.js": """const express = require("express"); const app = express();
app.use("/v1/orders", auth, require("./orders"));""",
            "orders.js": """const { Router } = require("express");
const handlers = require("./handlers");
const router = Router();
function c() {}
router.get("/", auth, handlers.a);
router.route("/:id").get(wrap(handlers.b)).delete(c);
router.post("/", (request, response) => {});
cache.get("/recent", c);
module.exports = router;""",
            "handlers.js": "exports.a = function a() {};\nexports.b = () => {};",
        },
        "a>all b>one c>drop orders>add",
    ),
    "nest": (
        {
            "o.ts": """@Controller("orders")
export class O {
  @Get(":id")
  a() {}
  @Post()
  @Other("x")
  b() {}
}"""
        },
        "a>one b>add",
    ),
    "spring": (
        {
            "O.java": """@RestController @RequestMapping(Paths.ORDERS)
class O {
  @GetMapping
  void a() {}
  @RequestMapping(value = {"/{n:[0-9]{3}}"}, method = RequestMethod.DELETE)
  void b() {}
}""",
            "Paths.java": 'class Paths { static final String ORDERS = "orders"; }',
            "K.kt": """@Path("/orders")
class K {
  @GET @Path("recent")
  fun c() {}
}
@RestController
class L {
  @PostMapping(path = ["/v1/orders"])
  fun d() {}
}""",
        },
        "a>all b>drop c>recent d>add",
    ),
    "ktor": (
        {
            "App.kt": """fun Application.a() {
  routing {
    route("/orders") {
      post { }
      authenticate { b() }
    }
  }
}
fun Route.b() {
  route("{n}") {
    delete { }
    put("items/{s}") { }
  }
}
fun other() { get("/orders") { } }"""
        },
        "a>add b>drop b>item",
    ),
    "go": (
        {
            "main.go": """package main
type S struct{}
func (s *S) a() {}
func b() {}
func c() {}
func d() {}
func e() {}
func f() {}
func main() {
  s := &S{}
  http.HandleFunc("GET /orders/{n}", s.a)
  mux := http.NewServeMux()
  mux.Handle("/orders/{n}", http.HandlerFunc(b))
  g := gin.Default()
  register(g.Group("/v1/orders"))
  r := chi.NewRouter()
  r.Route("/orders", func(r chi.Router) {
    r.With(auth).Post("/", d)
    r.Mount("/{n}/items", items())
  })
}
func register(g *gin.RouterGroup) { g.GET("", auth, c) }
func items() http.Handler {
  r := chi.NewRouter()
  r.Put("/{s}", e)
  return r
}"""
        },
        "a>one b>drop c>all d>add e>item",
    ),
}

CLIENTS = {
    "python": (
        {
            "config.py": "PATH = 'orders'",
            "c.py": """
import os, httpx, requests
from config import PATH
BASE = "https://api.shop.org/v1"
def a(n): requests.get(f"{BASE}/{PATH}/{n}?full=1")
def b(): requests.get(BASE + "/orders/recent/")
def c(n): requests.request("DELETE", "%s/orders/%d" % (BASE, n))
def d(n):
    with httpx.Client(base_url=BASE) as http:
        http.put("/orders/{}/items/{s}".format(n, s=1))
def e(): requests.post(os.environ["API"] + "/orders")
def f(client): client.get("/orders")
def listed(client, path): client.get(path)
def h(client): listed(client, "orders")
class Api:
    def send(self, method, path): return requests.request(method, BASE + path)
    def post(self, path): return self.send("POST", path)
def g(): Api().post("/orders")
def none(cache):
    requests.patch(BASE + "/orders")
    requests.post(BASE + "/orders/recent")
    requests.get("https://api.github.com/v1/orders")
    requests.get("https://api.shop.org/v2/orders")
    requests.get(BASE).json().get("orders")
    cache.get("/orders")
""",
            "cached.py": "def none(client): client.get('orders')",
            "foreign.py": """
import requests
class Other:
    def get(self, path): requests.get("https://other.org" + path)
client = Other()
def none(): client.get("/orders")
""",
        },
        "a>one b>recent c>drop d>item e>add:derived f>all:regex g>add h>all:regex",
    ),
    "typescript": (
        {
            "http.ts": """import axios from "axios";
export default axios.create({ baseURL: "/v1" });
export function send(path: string, options?: object) {
  return fetch(`/v1${path}`, { headers: {}, ...options });
}""",
            "c.ts": """import http, { send } from "./http";
function a(n) { return http.get<Order>(`/orders/${n}`); }
async function b() { await fetch("/v1/orders", { method: "POST" }); }
const c = (n) => http({ url: "/orders/" + n, method: "delete" });
function d() { send("/orders/recent"); }
function e(n) { send(`/orders/${n}/items/1`, { method: "PUT" }); }
function f(query) { fetch(`/v1/orders${query}`); }
function none(options) { fetch("/v1/orders", options); fetch("/v1/orders", x ? y : z);
  new Map().get("/orders"); }""",
        },
        "a>one b>add c>drop d>recent e>item f>all:regex",
    ),
    "kotlin": (
        {
            "C.kt": """const val BASE = "https://api.shop.org/v1"
interface Api {
  @GET("orders/{number}")
  suspend fun a(@Path("number") n: Int): Order
  @HTTP(method = "DELETE", path = "orders/{n}")
  fun b()
}
interface Foreign {
  @GET("orders")
  fun none()
}
val api = Retrofit.Builder().baseUrl("$BASE/").build().create(Api::class.java)
val other = Retrofit.Builder().baseUrl("https://other.org/").build().create(Foreign::class.java)
fun c() { Request.Builder().url("$BASE/orders").post(body).build() }
class K(private val http: HttpClient) {
  suspend fun d(n: Int) = http.put("$BASE/orders/$n/items/${n + 1}") { setBody(n) }
  suspend fun e() = http.request("$BASE/orders") { method = HttpMethod.Post }
}""",
            "J.java": """class J {
  void f() {
    Request.Builder builder = new Request.Builder();
    builder.url(String.format("%s/orders/%d", base, 1));
    builder.delete();
  }
  Request.Builder start(String path) { return new Request.Builder().url(path); }
  void g() { start("/orders").post(body).build(); }
}""",
        },
        "a>one b>drop c>add d>item e>add f>drop:derived g>add",
    ),
    "swift": (
        {
            "C.swift": r"""class Api {
  let base = URL(string: "https://api.shop.org/v1")!
  func a(n: Int) async throws {
    let url = base.appendingPathComponent("orders").appendingPathComponent("\(n)")
    let (data, _) = try await URLSession.shared.data(from: url)
  }
  func b() {
    guard let url = URL(string: "\(base)/orders") else { return }
    var request = URLRequest(url: url)
    request.httpMethod = "POST"
    URLSession.shared.dataTask(with: request) { _, _, _ in }
  }
  func c(n: Int) { AF.request("\(base)/orders/\(n)", method: .delete).response { _ in } }
  func send(_ path: String, method: String = "GET") {
    var request = URLRequest(url: base.appending(path: path))
    request.httpMethod = method
  }
  func d() { send("orders/recent") }
  func e() { send("orders/1/items/2", method: "PUT") }
  func make(_ path: String) -> URLRequest {
    let request = URLRequest(url: base.appendingPathComponent(path))
    return request
  }
  func f() {
    var request = make("orders")
    request.httpMethod = "POST"
  }
}"""
        },
        "a>one b>add c>drop d>recent e>item f>add",
    ),
    "go": (
        {
            "c.go": """package c
const base = "http://localhost:8080/v1"
func a() { http.Get(base + "/orders") }
func b(n int) {
  url := fmt.Sprintf("%s/orders/%d", base, n)
  request, err := http.NewRequestWithContext(c, http.MethodDelete, url, nil)
}
func send(method, path string) { http.NewRequest(method, base+path, nil) }
func c() { send("POST", "/orders") }"""
        },
        "a>all b>drop c>add",
    ),
}


@pytest.mark.parametrize(
    ("cases", "type_"), [(SERVERS, "SERVES"), (CLIENTS, "CALLS_ENDPOINT")], ids=["serve", "call"]
)
def test_code_is_linked_to_the_nearest_schema(repo, cases, type_):
    """Each case has a folder, with a schema of its own."""
    for case, (files, _) in cases.items():
        own = schema(summary=case) | files
        repo.write({f"{case}/{path}": text for path, text in own.items()})
    repo.index()
    assert {case: found(repo, type_, f"{case}/") for case in cases} == {
        case: set(expected.split()) for case, (_, expected) in cases.items()
    }
    assert found(repo, "CALLS_ENDPOINT" if type_ == "SERVES" else "SERVES") == set()


def test_a_constant_is_followed_as_its_file_changes(repo):
    client = "import requests\nfrom names import LAST\ndef a(): requests.get('/orders/' + LAST)"
    repo.index(schema() | {"c.py": client, "names.py": "LAST = 'recent'"})
    assert found(repo, "CALLS_ENDPOINT") == {"a>recent"}
    assert found(repo.edit({"names.py": "LAST = '7'"}), "CALLS_ENDPOINT") == {"a>one"}
    assert found(repo.edit({"openapi.json": None}), "CALLS_ENDPOINT") == set()


def test_without_servers_a_host_must_fit_the_schema(repo):
    client = """import requests
def a(): requests.get("https://mine.org/orders")
def b(): requests.post("https://mine.org/orders")
def none(): requests.get("https://other.org/orders")"""
    repo.index(schema(None) | {"c.py": client})
    assert found(repo, "CALLS_ENDPOINT") == {"a>all:derived", "b>add:derived"}


def test_an_operation_id_names_a_handler_but_no_client(repo):
    code = "def add_order(): pass"
    repo.index(schema(operationId="addOrder") | {"handlers.py": code, "client.py": code})
    assert repo.links("SERVES") == {("handlers.add_order", "openapi.json:POST /orders"): "regex"}


def test_code_that_loops_doubles_or_is_broken_costs_only_itself(repo):
    doubling = "".join(f"u{n + 1} = u{n} + u{n}\n" for n in range(60))
    code = f"""import requests, fastapi
u0 = x = y
y = x
{doubling}
def loop(path): return loop(path) or requests.get(loop(path))
requests.get(u60)
r = fastapi.APIRouter()
r.include_router(r, prefix="/x")
@r.get("/y")
def f(): requests.get("/orders")"""
    repo.index(schema() | {"c.py": code, "bad.py": "requests.get('/", "bad.kt": '@GET("/o'})
    assert found(repo, "CALLS_ENDPOINT") == {"f>all"}


def test_less_common_spellings(repo):
    files = {
        "p.py": """import aiohttp, urllib.request
from fastapi.testclient import TestClient
def urllib_(): urllib.request.urlopen(urllib.request.Request("http://localhost/orders", data=b""))
async def aio():
    async with aiohttp.ClientSession() as s: s.get("http://127.0.0.1:80/orders")
def starlette(): TestClient(app).delete("/orders/1")
@mock.patch("/orders")
def none(): pass""",
        "t.js": """const request = require("supertest");
function supertest() { request(app).get("/orders"); }
function url() { fetch(new URL("/v1/orders/recent", "https://www.shop.org/x")); }
function none(api) { fetch("//cdn.other.org/v1/orders"); api.get("/orders", () => {}); }""",
        "J.java": """@FeignClient(name = "o", path = "/v1")
interface F {
  @GetMapping("/orders")
  void feign();
}
@FeignClient(url = "https://other.org")
interface G {
  @GetMapping("/v1/orders")
  void none();
}
interface Generated {
  @PostMapping("/orders")
  void declared();
}
class J implements Generated {
  RestTemplate rest;
  public void declared() {}
  void template() { rest.getForObject("/orders/{id}", O.class, 1); }
  void mvc() { mvc.perform(post("/orders")); }
  void web() { web.get().uri("/orders").retrieve(); }
  void jdk() { HttpRequest.newBuilder().uri(URI.create("http://shop/orders/1")).DELETE().build(); }
}""",
        "K.kt": """fun applied() = Request.Builder().apply {
  url("http://10.0.2.2/orders")
  post(body)
}
val http = HttpClient(CIO) { defaultRequest { url("https://other.org") } }
fun none() { http.get("/v1/orders") }""",
        "S.swift": """func components() {
  var parts = URLComponents(string: "https://api.shop.org")!
  parts.path = "/v1/orders"
  URLSession.shared.dataTask(with: parts.url!)
}""",
        "g.go": """package g
func gorilla() {}
func main() {
  r := mux.NewRouter().PathPrefix("/v1").Subrouter()
  r.HandleFunc("/orders/{id:[0-9]+}", gorilla).Methods("DELETE")
}""",
    }
    repo.index(schema() | files)
    assert found(repo, "CALLS_ENDPOINT") == {
        *("urllib_>add", "aio>all", "starlette>drop", "supertest>all", "url>recent:derived"),
        *("feign>all:derived", "template>one", "mvc>add", "web>all:derived", "jdk>drop"),
        *("applied>add", "components>all"),
    }
    assert {start for start, _ in repo.links("SERVES")} == {
        "Generated.declared",
        "J.declared",
        "repo.gorilla",
    }


def test_a_url_that_is_opened_or_read(repo):
    java = """class J {
  void a() { URL u = new URL("http://localhost/orders");
    HttpURLConnection c = (HttpURLConnection) u.openConnection(); c.setRequestMethod("POST"); }
  void b() { URI.create("http://localhost/orders").toURL().openStream(); }
  void c() { URLConnection c = new URL("http://localhost/orders").openConnection();
    c.setDoOutput(true); }
  void none(String m) { new URL("http://localhost/orders").openConnection().setRequestMethod(m); }
}"""
    kotlin = """
fun d() = URL("http://localhost/orders/recent").readText()
fun e(id: Int) {
  val first = URL("http://localhost/orders").openConnection() as HttpURLConnection
  val second = URL("http://localhost/orders/$id").openConnection() as HttpURLConnection
  second.requestMethod = "DELETE"
}
fun f() {
  val url = URL("http://localhost/orders")
  (url.openConnection() as HttpURLConnection).apply { requestMethod = "POST" }
}
fun send(path: String, verb: String) {
  with(URL("http://localhost" + path).openConnection() as HttpURLConnection) {
    requestMethod = verb
  }
}
fun g() = send("/orders/1", "DELETE")
fun none() = File("/orders").readText()"""
    repo.index(schema() | {"J.java": java, "k.kt": kotlin})
    expected = "a>add b>all c>add d>recent e>all e>drop f>add g>drop"
    assert found(repo, "CALLS_ENDPOINT") == set(expected.split())


def test_a_servicer_serves_its_methods_http_bindings(repo):
    proto = """syntax = "proto3"; message M {}
service Stock { rpc Get (M) returns (M) { option (google.api.http) = { get: "/stock" }; } }"""
    code = "import s_grpc\nclass Impl(s_grpc.StockServicer):\n  def Get(self, request): pass"
    repo.index({"s.proto": proto, "impl.py": code})
    assert found(repo, "SERVES") == {"Get>RPC /Stock/Get", "Get>GET /stock"}


def test_older_clients_and_singletons(repo):
    files = {
        "x.js": """function a() { const r = new XMLHttpRequest(); r.open("POST", "/orders"); }
function none() { window.open("/orders", "GET"); }""",
        "v.kt": """
fun b() = StringRequest(Request.Method.DELETE, "http://localhost/orders/1", ok, no)
fun c() = ApiClient.getInstance().get("/orders")""",
        "s.swift": """func d() { APIClient.shared.post("/orders") }
func e() { try? Data(contentsOf: URL(string: "http://localhost/orders")!) }
func none() { Cache.shared.get("/orders"); Data(contentsOf: URL(fileURLWithPath: "/orders")) }""",
    }
    expected = {"a>add", "b>drop", "c>all:regex", "d>add:regex", "e>all"}
    assert found(repo.index(schema() | files), "CALLS_ENDPOINT") == expected
