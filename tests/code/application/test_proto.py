"""Protocol Buffers: messages, services, imports and HTTP bindings."""

import pytest
from msgspec import msgpack

from graphdb.code.application.api import proto
from graphdb.code.application.api.proto_notes import ProtoFile

SHOP = r"""syntax = "proto3";
package shop.v1;
import "google/protobuf/timestamp.proto";

// An order,
// as placed.
message Order {
  option (buf.validate.message).cel = {id: "x", expression: "this.id != ''"};
  string id = 1 [(buf.validate.field).required = true, (buf.validate.field).string = {
    min_len: 0x10 /* inside */ pattern: "^\\d//" '+$' in: ["a"]}];  // Not its comment.
  repeated Line lines = 2 [(validate.rules).repeated.min_items = 1];  // What is bought.
  map<string, .shop.v1.Order.Line> extras = 3;
  google.protobuf.Timestamp at = 4 [(google.api.field_behavior) = REQUIRED];
  oneof payment { option (validate.required) = true; State state = 5; }
  message Line { Order order = 1; }
  enum State { NEW = 0; PAID = 1; }
}
message Change { string name = 1; Order order = 2; bool force = 3; }
service Orders {
  /* Follows them. */
  rpc Watch (stream Change) returns (stream Order);
  rpc Update (Change) returns (Order) {
    option (google.api.http) = {
      patch: "/v1/{name=shops/*/orders/*}" body: "order"
      additional_bindings { post: "/v1/{order.id}:update" body: "*" response_body: "lines" }
    };
  }
}
"""


def fields(repo, whole):
    rows = repo.db.query(
        "MATCH ({name: $name})-[:HAS_FIELD]->(f) "
        "RETURN f.name, f.data_type, f.mandatory, "
        "coalesce(f.sent_in, f.validation, f.initial_value)",
        {"name": whole},
    )
    return {name: tuple(rest) for name, *rest in rows}


def test_messages_are_models(repo):
    repo.index({"a.proto": SHOP}, wipe=True)
    assert (repo.report.problems, repo.report.undeclared) == ([], [])
    rules = ["required=true", "string.min_len=16", r"string.pattern=^\d//+$", 'string.in=["a"]']
    assert fields(repo, "Order") == {
        "id": ("string", True, rules),
        "lines": ("array<shop.v1.Order.Line>", False, ["repeated.min_items=1"]),
        "extras": ("map<string, shop.v1.Order.Line>", False, None),
        "at": ("google.protobuf.Timestamp", True, ["field_behavior=REQUIRED"]),
        "state": ("shop.v1.Order.State", False, ["oneof=payment", 'enum=["NEW", "PAID"]']),
    }
    order, lines = repo.node("a.proto:shop.v1.Order"), repo.node("a.proto:shop.v1.Order.lines")
    assert (order["line"], order["docstring"]) == (7, "An order,\nas placed.")
    assert order["validation"] == ["cel=this.id != ''", "oneof.required=payment"]
    assert (lines["line"], lines["field_number"], lines["docstring"]) == (11, 2, "What is bought.")
    nested = repo.db.query("MATCH (m:DataModel)-[:Parent]->({name: 'Order'}) RETURN m.name")
    assert {name for (name,) in nested} == {"Line", "State"}
    assert {
        ("a.proto:shop.v1.Order.Line.order", "a.proto:shop.v1.Order"),
        ("a.proto:shop.v1.Order.at", "google.protobuf.Timestamp"),
    } <= set(repo.links("REFERENCES"))


def test_methods_and_their_bindings_are_endpoints(repo):
    repo.index({"a.proto": SHOP})
    rows = repo.db.query(
        "MATCH ()<-[a:ACCEPTS]-(e)-[r:RETURNS]->() OPTIONAL MATCH (e)-[:REFERENCES]->(rpc) "
        "RETURN e.name, e.line, e.streaming, a.data_type, r.data_type, rpc.operation_id"
    )
    change, order = "shop.v1.Change", "shop.v1.Order"
    patch, post = "PATCH /v1/shops/{shops}/orders/{name}", "POST /v1/{order.id}:update"
    assert set(map(tuple, rows)) == {
        ("RPC /shop.v1.Orders/Watch", 21, "bidirectional", change, order, None),
        ("RPC /shop.v1.Orders/Update", 22, None, change, order, None),
        (patch, 22, None, order, order, "Update"),
        (post, 22, None, change, f"array<{order}.Line>", "Update"),
    }
    assert fields(repo, patch) == {
        "name": ("string", True, "path"),
        "force": ("bool", False, "query"),
    }
    assert fields(repo, post) == {"order.id": ("string", True, "path")}
    watch = repo.node("a.proto:RPC /shop.v1.Orders/Watch")
    assert (watch["docstring"], watch["authentication"]) == ("Follows them.", "unknown")


def test_proto2_and_editions(repo):
    repo.index(
        {
            "a.proto": "message A { required int32 n = 1;"
            'optional string s = 2 [default = "\\303\\251"];'
            "repeated group Part = 3 { optional bool b = 4; } extensions 9 to max; }",
            "b.proto": 'edition = "2024"; package p; import "a.proto";'
            'import option "google/o.proto";'
            "export message B { reserved old, older; local enum E { Z = 0; }"
            "A local = 1 [features.field_presence = LEGACY_REQUIRED]; } extend A { B b = 9; }",
        }
    )
    assert repo.report.problems == []
    assert fields(repo, "A") == {
        "n": ("int32", True, None),
        "s": ("string", False, "é"),
        "part": ("array<A.Part>", False, None),
        "[p.b]": ("p.B", False, None),
    }
    assert fields(repo, "B") == {"local": ("A", True, None)}


def test_an_import_is_the_nearest_file_and_shows_only_what_is_public(repo):
    user = 'import "x/all.proto";\nmessage U { M m = 1;\nHidden h = 2; }'
    repo.index(
        {
            "one/api/u.proto": user,
            "one/x/all.proto": 'import public "x/m.proto"; import "x/h.proto";',
            "one/x/m.proto": "message M { int32 one = 1; }",
            "one/x/h.proto": "message Hidden {}",
            "two/u.proto": 'import "x/m.proto";\nimport "gone.proto";'
            "message V { M m = 1; G g = 2; }",
            "two/x/m.proto": "message M { int32 two = 1; }",
            "z/u.proto": 'import "x/m.proto";',
        }
    )
    assert {pair for pair in repo.links("REFERENCES") if pair[0].endswith(".m")} == {
        ("one/api/u.proto:U.m", "one/x/m.proto:M"),
        ("two/u.proto:V.m", "two/x/m.proto:M"),
    }
    assert list(map(str, repo.report.problems)) == [
        "one/api/u.proto, line 3: the type Hidden is neither declared nor imported",
        "two/u.proto, line 2: the import gone.proto is not in the repository",
        "z/u.proto, line 1: the import x/m.proto may be one/x/m.proto or two/x/m.proto",
    ]
    repo.edit({"two/x/m.proto": None})
    assert ("two/u.proto:V.m", "one/x/m.proto:M") in repo.links("REFERENCES")


def test_a_copy_counts_once(repo):
    text = "message M {} service S { rpc F (M) returns (M); }"
    repo.index({"android/s.proto": text, "ios/s.proto": text})
    assert set(repo.links("ACCEPTS")) == {("android/s.proto:RPC /S/F", "android/s.proto:M")}
    assert ("ios/s.proto", "android/s.proto") in repo.links("SIMILAR_TO")


@pytest.mark.parametrize(
    ("text", "cause", "kept"),
    [
        ("message B { int32 n = 1 }", "unexpected '}'", "AZ"),
        ("message B { int32 n = 0; }", "out of range", "AZ"),
        ("message B { int32 n = 1; } }", "unexpected '}'", "ABZ"),
        ("message B { " * 2000 + "}" * 2000, "nested too deeply", "AZ"),
        ("message B { int32 n = 1; ", "never closed", "A"),
        ("/* message B {}", "never closed", ""),
        ("message B { int32 § = 1; }", "§", ""),
    ],
    ids=range(7),
)
def test_a_mistake_is_reported_with_its_line(text, cause, kept):
    outline = proto.parse("a.proto", "", f"message A {{}}\n{text}\nmessage Z {{}}\n".encode())
    (problem,) = outline.facts.problems
    assert (problem.line, cause in problem.message) == (2, True), problem
    file = msgpack.decode(outline.summary, type=ProtoFile) if outline.summary else ProtoFile()
    assert "".join(each.name for each in file.messages) == kept
