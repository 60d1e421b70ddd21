"""Small programs whose comments say what each line must resolve to.

After `//>` come the ends of the line's calls, all of them. `?name` is an unresolved call, and
`~end` a guess. After `//:` come other links of the line, as `TYPE end`.
"""
# ruff: noqa: E501

TYPESCRIPT = {
    "tsconfig.json": '{ // shared\n "extends": "./config/base", }',
    "config/base.json": '{"compilerOptions": {"baseUrl": "..", "paths": {"@/*": ["src/*"],}}}',
    "packages/ui/package.json": '{"name": "@acme/ui", "main": "dist/index.js"}',
    "packages/ui/src/index.tsx": """
import { memo } from "react"; //: IMPORTS react
export const Button = memo(() => <b onClick={() => track()} />); //> packages/ui/src/index.track
function track() {}
""",
    "src/db/index.ts": """
export * from "./store.js"; //: IMPORTS src/db/store.ts
export { default as open } from "./open";
export * as all from "./store";
""",
    "src/db/open.ts": """
import { Store } from "./store";
export default async function (): Promise<Store> { return Store.make(); } //> src/db/store.Store.make
""",
    "src/db/store.ts": """
export interface Saver { save(): void }
export class Base { constructor() {} close() {} }
/** Keeps things. */
export class Store extends Base implements Saver { //: INHERITS src/db/store.Base, INHERITS src/db/store.Saver
  constructor(private next?: Store | null) { super(); } //> src/db/store.Base.constructor
  static make() { return new Store(); } //> src/db/store.Store src/db/store.Store.constructor
  save() { this.next?.close(); } //> src/db/store.Store.close //: OVERRIDES src/db/store.Saver.save
  close() { super.close(); } //> src/db/store.Base.close //: OVERRIDES src/db/store.Base.close
  later() { setTimeout(function () { this.save(); }); } //> ?save
}
export const api = { get: () => 1, put() { this.get(); } }; //> src/db/store.api.get
export function save() {}
""",
    "src/app.tsx": """
import { open, api, all, save as keep, Store } from "@/db";
import { Button } from "@acme/ui";
import fs from "node:fs";
namespace N { export function f() { g(); } function g() {} } //> src/app.N.g
async function main(stores: Store[], thing) { //: REFERENCES src/db/store.Store
  const store = await open(); //> src/db/open.default
  store.save(); //> src/db/store.Store.save
  for (const one of stores) one.close(); //> src/db/store.Store.close
  api.put(); all.save(); //> src/db/store.api.put src/db/store.save
  thing.save(); //> ?save
  stores.map(keep); //: REFERENCES src/db/store.save
  [1].map((keep) => keep()); //> ?keep
  { keep(); const keep = thing; } //> ?keep
  let changing = store; changing = thing; changing.save(); //> ?save
  fs.readFileSync("a"); console.log(1); //> fs.readFileSync
  N.f(); //> src/app.N.f
  (await open<Store>()).save(); //> src/db/open.default src/db/store.Store.save
  await all.save<Store>(); //> src/db/store.save
  if (!keep<Store>()) store["close"](); //> src/db/store.save src/db/store.Store.close
  const late = await import("./db/store"); //: IMPORTS src/db/store.ts
  late.save(); //> src/db/store.save
  window.store.save(); //> ?save
  [].map((e: Error) => e instanceof Store && e.save()); //> ?save
  return <Button><div /></Button>; //> packages/ui/src/index.Button
}
""",
}

JAVASCRIPT = {
    "lib/queue.js": """
function Queue() {}
Queue.prototype.push = function () { this.grow(); }; //> lib/queue.Queue.grow
Queue.prototype.grow = function () {};
module.exports = Queue;
module.exports.empty = () => 1;
var app = {};
app.init = function () { this.use(); }; //> lib/queue.app.use
app.use = function () {};
class Stack extends Queue { put() { this.push(); } } //> lib/queue.Queue.push
""",
    "lib/index.js": """
const Queue = require("./queue"); //: IMPORTS lib/queue.js
function stop() {}
class Pool {
  constructor() { this.queue = new Queue(); this.run = this.run.bind(this); } //> lib/queue.Queue
  run() { this.queue.push(); } //> lib/queue.Queue.push
  drainAllWorkers() {}
}
module.exports = { Pool, halt: stop, start() { stop(); } }; //> lib/index.stop
""",
    "main.mjs": """
import lib from "./lib/index.js";
const { Pool, halt } = require("./lib");
new Pool().run(); //> lib/index.Pool lib/index.Pool.constructor lib/index.Pool.run
halt(); lib.start(); //> lib/index.stop lib/index.start
require("./lib/queue").empty(); //> lib/queue.empty
function f(x) { if (x) { var halt = x; } halt(); } //> ?halt
function g(x) { x.drainAllWorkers(); } //> ?drainAllWorkers ~lib/index.Pool.drainAllWorkers
""",
}

JVM = {
    "src/shop/Cart.java": """
package shop;
import java.util.List; //: IMPORTS java.util.List
import static shop.util.Text.*;
import shop.util.*;
public class Cart extends Base implements Priced { //: INHERITS shop.Base, INHERITS shop.Priced
  private Item item;
  Cart() { super(1); } //> shop.Base.<init>
  public int price() { return item.price(); } //> shop.Cart.Item.price //: OVERRIDES shop.Priced.price
  void add(int count) {}
  static class Item { int price() { return 0; } }
  void run(List<shop.Item> items, int price) {
    price(); //> shop.Cart.price
    add("a"); //> shop.Base.add
    add(1); //> shop.Cart.add
    pad("a"); //> shop.util.Text.pad
    for (var one : items) one.price(); //> shop.Item.price
    items.size(); //> java.util.List.size
    items.forEach(item -> item.price()); //> java.util.List.forEach ?price
    new Priced() { public int price() { return price(); } }; //> shop.Priced shop.Cart.run.<Priced>.price
    shop.util.Text.pad("".trim()); //> shop.util.Text.pad
    Till.Companion.open().ring(); //> shop.Till.Companion.open shop.Till.ring
    TillKt.greet(); //> shop.greet
    Runnable r = this::price; //: REFERENCES shop.Cart.price
  }
}
""",
    "src/shop/Base.java": """
package shop;
class Base { Base(int size) {} void add(String name) {} }
interface Priced { int price(); }
record Item(int price) {}
""",
    "src/shop/util/Text.java": """
package shop.util;
public class Text { public static String pad(String text) { return text; } }
""",
    "src/other/Cart.java": "package other; public class Cart { public int price() { return 1; } }",
    "src/shop/Till.kt": """
package shop
import shop.util.Text as T
import other.shout
class Till(private val cart: Cart, size: Int = 1) : Base(size), Priced { //> shop.Base.<init>
  val spare by lazy { Cart() } //> shop.Cart shop.Cart.<init>
  override fun price() = cart.price() //> shop.Cart.price //: OVERRIDES shop.Priced.price
  fun ring() {
    spare.twice() //> shop.twice
    T.pad("a").shout() //> shop.util.Text.pad other.shout
    cart.apply { price() } //> shop.Cart.price
    cart.let { it.price() } //> shop.Cart.price
    unknown().apply { price() } //> ?unknown ?price ~shop.Till.price
    if (!Log.on()) greet() //> shop.Log.on shop.greet
    twice() //> ?twice ~shop.twice
    with(cart) { twice() } //> shop.twice
    val greet = { 1 }
    greet() //> ?greet
  }
  companion object {
    fun open() = Till(cart = Cart()) //> shop.Till shop.Till.<init> shop.Cart shop.Cart.<init>
  }
}
object Log { fun on() = true }
fun Cart.twice() = price() * 2 //> shop.Cart.price
fun greet() {
  Till.open().ring() //> shop.Till.Companion.open shop.Till.ring
}
""",
    "src/shop/More.kt": """
package shop
fun price() = 0
fun Cart.thrice() = price() //> shop.Cart.price
fun <T : Cart> T.half() = price() //> shop.Cart.price
fun narrow(a: Any, b: Exception, c: String) {
  if (a is Cart) a.price() //> ?price
  when (b) {
    is Priced -> b.price() //> ?price
  }
  c.trim()
}
""",
    "src/other/Shout.kt": "package other\nfun String.shout() = this\nfun greet() {}\n",
}

GO = {
    "go.mod": "// The app.\nmodule x.io/app\n",
    "kit/go.mod": "module x.io/kit/v2\n",
    "kit/kit.go": "package toolkit\nfunc Help() {}\nfunc Same[T any](t T) {}\n",
    "generic.go": """
package main
import "x.io/kit/v2"
type Box[T any] []T
func (Box[T]) Get() {}
func Make[T any](...T) Box[T] { return nil }
func use(all []func(int), i int) {
\tMake[int]().Get() //> x.io/app.Make x.io/app.Box.Get
\tMake[int](1).Get() //> x.io/app.Make x.io/app.Box.Get
\ttoolkit.Same[int](1) //> x.io/kit/v2.Same
\tBox[int](nil).Get() //> x.io/app.Box.Get
\tall[i](1) //> ?all
}
""",
    "db/db.go": """
package db
import "io"
type Saver interface { Save(key string, to io.Writer) (int, error) }
type Base struct{}
func (b *Base) Close() {}
// Store keeps things.
type Store struct { *Base; next *Store } //: INHERITS x.io/app/db.Base, INHERITS x.io/app/db.Saver
type Near struct{}
func (Near) Save(key []byte, to io.Writer) (int, error) { return 0, nil }
func Open() (*Store, error) { return &Store{}, nil }
""",
    "db/save.go": """
package db
import out "io"
func (s *Store) Save(k string, w out.Writer) (n int, err error) { //: OVERRIDES x.io/app/db.Saver.Save
\ts.next.Close() //> x.io/app/db.Base.Close
\tw.Write(nil) //> io.Writer.Write
\treturn len(k), nil
}
""",
    "main.go": """
package main
import (
\t"fmt"
\t"x.io/app/db" //: IMPORTS db/db.go
\t"x.io/kit/v2"
\t. "x.io/app/db"
)
func main() {
\ttoolkit.Help() //> x.io/kit/v2.Help
\tfmt.Println(Open()) //> fmt.Println x.io/app/db.Open
\tdb, err := db.Open() //> x.io/app/db.Open
\tdb.Save("a", nil) //> x.io/app/db.Store.Save
\tfor _, one := range []Saver{db} { one.Save("a", nil) } //> x.io/app/db.Saver.Save
\tfunc(main func()) { main() }(nil) //> ?main ?<expression>
}
""",
}

SWIFT = {
    "Package.swift": "",
    "Sources/Kit/Shape.swift": """
public protocol Drawn { func draw(in size: Int) }
extension Drawn { func twice() { draw(in: 1) } } //> Kit.Drawn.draw
open class Shape {
  public init(sides: Int = 3) {}
  convenience init(named: String) { self.init(sides: 1) } //> Kit.Shape.init
  func move(to: Int) {}
  func area() -> Int { 1 }
}
private func hidden() {}
""",
    "Sources/Kit/Square.swift": """
class Square: Shape { //: INHERITS Kit.Shape
  var twin: Square?
  func move(by: Int) {}
  override func area() -> Int { 1 + super.area() } //> Kit.Shape.area //: OVERRIDES Kit.Shape.area
  static func unit() -> Square { Square(sides: 4) } //> Kit.Square Kit.Shape.init
}
""",
    "Sources/Kit/Square+Drawn.swift": """
extension Square: Drawn { //: INHERITS Kit.Drawn
  func draw(in size: Int) { //: OVERRIDES Kit.Drawn.draw
    move(to: 1) //> Kit.Shape.move
    move(by: 1) //> Kit.Square.move
    guard let other = twin else { return }
    other.twice() //> Kit.Drawn.twice
    hidden() //> ?hidden
    [1].forEach { area in area() } //> ?forEach ?area
  }
}
extension String { func shout() {} }
""",
    "Sources/App/main.swift": """
import Kit //: IMPORTS Sources/Kit/Square.swift
let square = Square.unit() //> Kit.Square.unit
square.draw(in: 2) //> Kit.Square.draw
"a".shout(); print(1) //> Kit.String.shout
""",
    "Sources/Other/Other.swift": "func f() { Square.unit() } //> ?unit\n",
}

C = {
    "include/lib/list.h": """
#ifndef LIST_H
#define LIST_H
#ifdef __cplusplus
extern "C" {
#endif
#define LIMIT 8
#define PUSH(l) list_push(l, LIMIT) //> src/list.list_push
typedef struct { int size; void (*drop)(void); } List;
void list_push(List *list, int value), list_pop(void);
static inline int list_size(List *list) { return list->size; } //: REFERENCES include/lib/list.h.List.size
#ifdef __cplusplus
}
#endif
#endif
""",
    "src/list.c": """
#include "lib/list.h" //: INCLUDES include/lib/list.h
#include <stdio.h> //: INCLUDES stdio.h
static void grow(void);
void grow(void) {}
void list_push(List *list, int value) { grow(); printf("a"); } //> src/list.grow
void list_pop(void) {}
int open(void) { return 0; }
""",
    "src/main.c": """
#include "../include/lib/list.h"
#include "util.h" //: INCLUDES util.h
int main(List *list, void (*list_push)(void)) {
  PUSH(list); list_size(list); //> include/lib/list.h.PUSH include/lib/list.h.list_size
  grow(); //> ?grow
  list_push(); list->drop(); //> ?list_push ?drop
  open(); //> ?open ~src/list.open
}
""",
    "vendor/old/list.c": "void list_pop(void) {}",
    "src/user.c": '#include "lib/list.h"\nvoid f(void) { list_pop(); } //> src/list.list_pop',
    "a/util.h": "",
    "b/util.h": "",
}

PROGRAMS = {
    "typescript": ("javascript", TYPESCRIPT),
    "javascript": ("javascript", JAVASCRIPT),
    "jvm": ("jvm", JVM),
    "go": ("go", GO),
    "swift": ("swift", SWIFT),
    "c": ("c", C),
}
