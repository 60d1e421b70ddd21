"""What screens touch, gRPC, and how far a change to a handler reaches."""

import json

from graphdb import code

RETURNS_ORDER = {"200": {"schema": {"$ref": "#/definitions/Order"}}}
SCHEMA = {
    "swagger": "2.0",
    "host": "shop.org",
    "paths": {
        "/orders": {"get": {"responses": RETURNS_ORDER}, "post": {"responses": {}}},
        "/users": {"get": {"responses": {}}},
    },
    "definitions": {
        "Order": {"properties": {"id": {}, "line": {"$ref": "#/definitions/Line"}}},
        "Line": {"properties": {"order": {"$ref": "#/definitions/Order"}}},
        "Unused": {"properties": {"secret": {}}},
    },
}
TABLES = "CREATE TABLE orders (id int); CREATE TABLE users (id int);"
SERVER = """const app = require("express")();
function list() { db.query("SELECT id FROM orders"); }
app.get("/orders", list);
app.post("/orders", () => {
  db.query("INSERT INTO orders (id) VALUES (1)");
});
app.get("/users", () => {
  db.query("SELECT id FROM users");
});"""
ANDROID = """import androidx.appcompat.app.AppCompatActivity
import androidx.compose.runtime.Composable
interface Api {
  @GET("orders")
  fun orders()
  @POST("orders")
  fun place()
  @GET("users")
  fun users()
}
interface Store {
  fun load()
}
class RemoteStore(private val api: Api) : Store {
  override fun load() { api.orders() }
}
class Model(private val store: Store, private val api: Api) : ViewModel() {
  fun refresh() { viewModelScope.launch { store.load() } }
  fun place() { api.place() }
  fun users() { api.users() }
}
class ListActivity : AppCompatActivity() {
  private val model: Model by viewModels()
  override fun onStart() {
    model.refresh()
    UsersActivity().show()
  }
}
class UsersActivity : AppCompatActivity() {
  private val model by viewModels<Model>()
  fun show() { model.users() }
}
@Composable
fun PayScreen(model: Model = viewModel()) {
  Button(onClick = model::place) { }
  LaunchedEffect(Unit) { model.users() }
}
@Composable
fun UserScreen() {
  val model = hiltViewModel<Model>()
  Button(onClick = { model.users() }) { }
}
@Composable
fun App() {
  NavHost(controller, startDestination = "pay") {
    composable("pay") { PayScreen() }
    composable("user") { UserScreen() }
  }
}"""
IOS = """import SwiftUI
protocol Loading {
  func load() async
}
struct Loader: Loading {
  func load() async {
    try await URLSession.shared.data(from: URL(string: "https://shop.org/orders")!)
  }
}
class Feed: ObservableObject {
  let loader: any Loading = Loader()
  func refresh() { Task { [weak self] in await self?.loader.load() } }
}
struct FeedView: View {
  @StateObject private var feed = Feed()
  var body: some View { List { }.task { feed.refresh() } }
}
@main struct Shop: App {
  var body: some Scene { WindowGroup { FeedView() } }
}"""


def pairs(repo, start, type_):
    rows = repo.db.query(f"MATCH (a:{start})-[:{type_}]->(b) RETURN a.name, b.name")
    return set(map(tuple, rows))


def test_a_screen_touches_what_its_code_reaches(repo):
    files = {"api.json": json.dumps(SCHEMA), "db.sql": TABLES, "server.js": SERVER}
    repo.index(files | {"App.kt": ANDROID, "App.swift": IOS})
    assert pairs(repo, "Screen", "CALLS_ENDPOINT") == {
        ("ListActivity", "GET /orders"),
        ("UsersActivity", "GET /users"),
        ("PayScreen", "POST /orders"),
        ("PayScreen", "GET /users"),
        ("UserScreen", "GET /users"),
        ("FeedView", "GET /orders"),
    }
    assert pairs(repo, "Screen", "PRIMARY_TABLE") == {
        ("ListActivity", "orders"),
        ("UsersActivity", "users"),
        ("PayScreen", "orders"),
        ("UserScreen", "users"),
        ("FeedView", "orders"),
    }
    assert set(repo.links("CALLS_ENDPOINT").values()) == {"compiler", "derived"}
    assert set(repo.links("PRIMARY_TABLE").values()) == {"derived"}
    assert set(repo.links("EXPOSES")) == {
        ("server.js", f"api.json:{field}") for field in ("Order.id", "Order.line", "Line.order")
    }
    reached = {(e.kind, e.qualified_name) for e in code.impact(repo.db, "server.list").reached}
    assert reached >= {
        ("Endpoint", "api.json:GET /orders"),
        ("Method", "Api.orders"),
        ("Screen", "android:ListActivity"),
        ("Screen", "ios:FeedView"),
    }


def test_a_screen_has_a_primary_table_without_any_api(repo):
    activity = """import android.app.Activity
class Main : Activity() {
  fun show() { db.rawQuery("SELECT id FROM users", null) }
}"""
    repo.index({"db.sql": TABLES, "Main.kt": activity})
    assert pairs(repo, "Screen", "PRIMARY_TABLE") == {("Main", "users")}


def test_grpc_servicers_and_stubs(repo):
    files = {
        "s.proto": 'syntax = "proto3"; package p; message M {}\n'
        "service Stock { rpc GetLevel(M) returns (M); }\n"
        "service Other { rpc GetLevel(M) returns (M); }",
        "s.py": """import s_pb2_grpc
class S(s_pb2_grpc.StockServicer):
    def GetLevel(self, request, context): pass
class C:
    def __init__(self, channel): self.stub = s_pb2_grpc.StockStub(channel)
    def python(self): self.stub.GetLevel(1)
def none(thing): thing.GetLevel(1)""",
        "S.java": """class J extends StockGrpc.StockImplBase {
  public void getLevel(M m) {}
  void java() { StockGrpc.newBlockingStub(channel).withDeadlineAfter(1).getLevel(m); }
}""",
        "s.go": """package s
type G struct {
  pb.UnimplementedStockServer
  next pb.StockClient
}
func (g *G) GetLevel() {}
func (g *G) golang() { g.next.GetLevel(c, m) }""",
        "s.js": """const grpc = require("@grpc/grpc-js");
function level() {}
server.addService(p.Stock.service, { getLevel: level });
function node() { new p.Stock(address, grpc.credentials.createInsecure()).getLevel(m); }""",
    }
    repo.index(files)
    serving, calling = repo.links("SERVES"), repo.links("CALLS_ENDPOINT")
    assert {end for _, end in serving | calling} == {"s.proto:RPC /p.Stock/GetLevel"}
    assert {start for start, _ in serving} == {
        "s.S.GetLevel",
        "J.getLevel",
        "repo.G.GetLevel",
        "s.level",
    }
    assert {start.split(".")[-1] for start, _ in calling} == {"python", "java", "golang", "node"}


def test_a_screen_calls_through_what_retrofit_or_a_provider_makes(repo):
    uses = {
        "Field": "Net.api.orders()",
        "Lazy": "Net.late.orders()",
        "Local": "val api = retrofit.create(Api::class.java)\n api.orders()",
        "Reified": "retrofit.create<Api>().orders()",
        "Got": "ViewModelProvider(this).get(Model::class.java).load()",
        "Indexed": "val model = ViewModelProvider(this)[Model::class.java]\n model.load()",
        "Other": "Key.create(Api::class.java).orders()",
    }
    files = {
        f"{name}.kt": f"class {name} : Activity() {{\n fun show() {{\n {use}\n }}\n}}"
        for name, use in uses.items()
    }
    files["Net.kt"] = """interface Api {
  @GET("/orders") fun orders()
}
object Net {
  val api = Retrofit.Builder().build().create(Api::class.java)
  val late by lazy { retrofit.create(Api::class.java) }
}
class Model {
  fun load() = Net.api.orders()
}"""
    files["J.java"] = "class J extends Activity { void a() { client.create(Api.class).orders(); } }"
    files["K.java"] = """class K extends Activity {
  void a() { new ViewModelProvider(this).get(Model.class).load(); } }"""
    files["api.yaml"] = "openapi: 3.1.0\npaths: {/orders: {get: {}}}"
    rows = repo.index(files).db.query("MATCH (s:Screen)-[:CALLS_ENDPOINT]->() RETURN s.name")
    assert {name for (name,) in rows} == {*uses, "J", "K"} - {"Other"}
