// Renames that tell a member from its namesakes only if the type before the dot is worked out.

import { expect, test } from "vitest";
import { editProject } from "./support";

const MODULE = { "go.mod": "module example.test/shop\n" };
const TS = "class Cart { ⟦add⟧(): Cart { return this; } }\nclass Bill { add(): Bill { return this; } }\n";
const PY = "class Cart:\n  def ⟦close⟧(self): pass\nclass Door:\n  def close(self): pass\n";
/** The same, for a case in which a value may be of either class. */
const [TIED_TS, TIED_PY] = [TS.replace(/\n$/, " // FOLLOWS\n"), PY.replace(/\n$/, "  # FOLLOWS\n")];

const CASES: Record<string, [string, Record<string, string>]> = {
  "a Go function behind the second of two dot imports": [
    "Check",
    {
      "check/check.go": "package check\nfunc ⟦Check⟧() {}",
      "cart/cart.go": "package cart\nfunc Total() {}",
      "a.go": `package a
import (
	. "example.test/shop/cart"
	. "example.test/shop/check"
)
func f() { Total(); ⟦Check⟧() }`,
      ...MODULE,
    },
  ],
  "a Go variable whose name a file for another system imports": [
    "json",
    {
      "fast.go": "//go:build fast\npackage a\nvar ⟦json⟧ = config()\nvar Write = ⟦json⟧.Marshal",
      "plain.go": '//go:build !fast\npackage a\nimport "encoding/json"\nvar Write = json.Marshal',
      ...MODULE,
    },
  ],
  "a Go type with the name of a package that is imported under another": [
    "context",
    {
      "a.go": "package a\ntype ⟦context⟧ struct{}",
      "b.go": 'package a\nimport std "context"\nvar a, b = ⟦context⟧{}, std.TODO()',
      ...MODULE,
    },
  ],
  "a member of a literal that is given as a base type": [
    "CartOptions.total",
    {
      "a.ts": `interface Options { id?: number }
interface CartOptions extends Options { ⟦total⟧(): number }
class Thing<O extends Options> { constructor(options: O) {} }
new Thing<CartOptions>({ total: () => 1 }); // LEFT`,
    },
  ],
  "a method of either side of a type that is only partly known": [
    "Cart.add",
    {
      "a.ts": `${TS}function f<T>(a: (T | Bill) & { id: 1 }, b: T extends 1 ? never : Cart) {
  a.add(); // LEFT
  b.⟦add⟧();
}`,
    },
  ],
  "a Go method, with the generic interface that it satisfies": [
    "Target.Set",
    {
      "a.go": `package a
type Target[Item any] interface { ⟦Set⟧(items []Item) error }
type Ints struct{}
func (Ints) ⟦Set⟧(items []int) error
type Many[S any] struct{}
func (Many[S]) ⟦Set⟧(items S) error
type Flag struct{}
func (Flag) Set(text string) error`,
      ...MODULE,
    },
  ],
  "a Go method, on counted constants and beside the standard library's results": [
    "Size.Close",
    {
      "a.go": `package a
import ("net/http/httptest"; "slices")
type Size int
type mux struct{}
func (Size) ⟦Close⟧() {}
const ( Small Size = iota; Large )
const ( A, B = iota, Size(iota); C, D )
func f(m mux) {
	Large.⟦Close⟧()
	D.⟦Close⟧()
	httptest.NewServer(m).Close()
	slices.Max([]Size{Small}).Close() // LEFT
}`,
      ...MODULE,
    },
  ],
  "a static method, and not the instance's": [
    "Clock.now",
    {
      "a.ts": `class Clock {
  static ⟦now⟧() { return this.⟦now⟧; }
  now: () => number;
  constructor() { this.now = Clock.⟦now⟧; }
}
class Fast extends Clock { now = () => 1; }
Fast.⟦now⟧();
new Fast().now();
class Faster extends Fast { static { this.⟦now⟧(); } }
const Kind = Fast;
Kind.now(); // LEFT`,
    },
  ],
  "a static method and the instance's, which one name means": [
    "Cart.total",
    { "a.js": "class Cart { static ⟦total⟧() {} ⟦total⟧() {} }\nCart.⟦total⟧(), new Cart().⟦total⟧();" },
  ],
  "a method, and not the private one": ["Cart.add", { "a.ts": `${TS}class Pad { #add() { this.#add(); } }` }],
  "a method, after a mark that the value is there": [
    "Cart.add",
    { "a.ts": `${TS}function f(a?: Cart, b?: Bill) { !a!.⟦add⟧(); b || a!.⟦add⟧(); a || b!.add(); }` },
  ],
  "a method of a variable that is given its own result": [
    "Cart.add",
    {
      "a.ts": `${TIED_TS}let a = new Cart();\na = a.⟦add⟧();\nlet b = null;\nb = new Bill();\nb.add(); // FOLLOWS
let c = JSON.parse("null");
c = new Cart();
c.add(); // LEFT
let d = new Bill();
d = new Cart();
d.add(); // LEFT`,
    },
  ],
  "a method, through type parameters": [
    "Cart.add",
    {
      "a.ts": `${TIED_TS}type Without<T, K extends keyof any> = Omit<T, K>;
type Marked<T> = Without<T, "id"> & { mark: 1 };
type Loop<T> = Loop<Loop<T>> | Pool<Loop<Pool<T>>> | Pool<Pool<Pool<T[]>>>;
type Pool<T> = Loop<Pool<Loop<T>>> | Pool<Pool<Pool<T>>> | Loop<Loop<Loop<T>>>;
import { Model } from "library";
function load<M extends Model>(): M {}
function orElse<T>(a: T | undefined, b: T): T {}
function either<T>(a: T, b: T): T {}
function first<T>(items: readonly T[]): T { return items[0]; }
function same<T>(value: T): Promise<T[]> { return value; }
async function f<U>(a: Marked<Cart>, b: Marked<Bill>, carts: Cart[], c: U & Cart, d: Loop<Cart>, e) {
  a.⟦add⟧(); b.add(); c.⟦add⟧(); // FOLLOWS
  first(carts).⟦add⟧();
  (await same(new Bill()))[0].add(); // FOLLOWS
  first(e).add(); // LEFT
  first<Cart>([e, { add: e }]).⟦add⟧();
  either(new Bill(), new Cart()).add(); // LEFT
  load().add(); // LEFT
  orElse(carts[0], { add: e }).add(); // LEFT
  d.add(); // LEFT
}`,
    },
  ],
  "a method of what brackets give": [
    "Cart.add",
    {
      "a.ts": `${TS}interface Shop { cart: Cart; [OWN]: Cart }
function f(carts: { [name: string]: Cart }, bills: { [K in "a"]: Bill }, shop: Shop, one: Shop["cart"]) {
  carts[name].⟦add⟧(); carts.mine.⟦add⟧(); bills.a.add();
  carts.add; // LEFT
  shop["cart"].⟦add⟧(); shop[OWN].⟦add⟧(); one.⟦add⟧();
  shop[name].add(); // LEFT
}
function g(some: Cart | Cart[]) { for (const each of some) each.⟦add⟧(); }`,
    },
  ],
  "a method that a guard looks for": [
    "Cart.add",
    {
      "a.ts": `${TIED_TS}const isCart = (a: any): a is Cart => a.⟦add⟧;
function isBill(a, b: any): a is Bill {
  return a.add && // FOLLOWS
    b.add; // LEFT
}
const pick = (all: (Cart | Bill)[]) => all.filter((a): a is Bill => a.add); // LEFT`,
    },
  ],
  "a method whose name Object has too": [
    "Cart.create",
    { "a.ts": "class Cart { ⟦create⟧() {} }\nObject.create(null);" },
  ],
  "the member that an assignment sets": [
    "f.job.run",
    { "a.ts": "interface Job { ⟦run⟧(): void }\nfunction f(job: Job) { job.⟦run⟧ = () => {}; job.⟦run⟧(); }" },
  ],
  "a method beside members that cannot stand for it": [
    "Cart.count",
    {
      "a.ts": `class Cart { ⟦count⟧() {} }
interface Limits { count: number }
interface Hooks { count?(): void; start?(): void; end?(): void }
interface Counted { count(): void } // LEFT`,
    },
  ],
  "a function within a function": [
    "group.match",
    {
      "a.py": `class Token:
  def match(self): pass
def group(tokens):
  def ⟦match⟧(token): return token.match(), "a.match"
  return filter(⟦match⟧, tokens)`,
    },
  ],
  "a Python class that a package offers by two ways": [
    "Bad",
    {
      "shop/error.py": "class ⟦Bad⟧: pass",
      "shop/cart.py": "from shop.error import ⟦Bad⟧",
      "shop/__init__.py": "from shop.error import *\nfrom shop.cart import *",
      "a.py": "from shop import ⟦Bad⟧\n⟦Bad⟧()",
    },
  ],
  "a Python method, by the assignments that reach it": [
    "Cart.close",
    {
      "a.py": `${TIED_PY}def f(a, many):
  a.close()  # LEFT
  a = Cart()
  a = a.⟦close⟧()
  a = Door()
  a.close()  # FOLLOWS
  if many: a = Cart()
  a.close()  # LEFT
  a = Cart()
  for each in many:
    a.close()  # LEFT
    a = Door()
  for a in [Cart()]: a.⟦close⟧()
  a.close()  # LEFT
def h(many):
  a = Door()
  a += many
  a.close()  # LEFT
  b = Door()
  b.close() if (b := Cart()) else 0  # LEFT
  c = Door()
  match many:
    case Cart() as c: c.close()  # LEFT
def g(a, many):
  if isinstance(a, Cart):
    b = a
    a = None
    for each in many: b.⟦close⟧()`,
    },
  ],
  "a Python method, on a class that is handed around": [
    "Cart.close",
    {
      "a.py": `import typing as t
${PY}C = t.TypeVar("C", bound=Cart)
class Big(Cart):
  def run(__self): __self.⟦close⟧()
M = t.TypeVar("M", bound=Exception)
def f(kind: t.Type[Cart], a: C, b: M):
  b.close()  # LEFT
  kind().⟦close⟧(), a.⟦close⟧()`,
    },
  ],
  "a Python method, on what pytest gives": [
    "Cart.close",
    {
      "a.py": TIED_PY,
      "test_a.py": `import pytest
from a import Cart, Door
@pytest.mark.parametrize("a, b", [(Cart(), Door()), pytest.param(Cart(), Door(), id="x")])
@pytest.mark.parametrize("c", [Cart(), Door()])
def test_a(a, b, c, tmp_path):
  a.⟦close⟧(), b.close(), (tmp_path / "a").open().close()  # FOLLOWS
  c.close()  # LEFT
  with pytest.raises(Cart) as caught: pass
  caught.value.⟦close⟧()
  with pytest.raises(Exception) as other: pass
  other.value.close()  # LEFT`,
    },
  ],
  "a Python method, and not a call that it cannot take": [
    "Cart.add_item",
    {
      "a.py": `class Cart:
  def ⟦add_item⟧(self): pass
def f(cart, builder):
  cart.⟦add_item⟧()
  builder.add_item(1, 2)  # LEFT`,
    },
  ],
  "a method, on the result of one that is bound to its instance": [
    "Cart.add",
    {
      "a.ts": `${TS}class Shop {
  constructor() { this.open = this.open.bind(this); }
  open(): Cart { return this.open().⟦add⟧(); }
}`,
    },
  ],
  "a Python method, on what a standard container or a pickle gives back": [
    "Cart.close",
    {
      "a.py": `import collections, pickle, queue
${PY}def f(data, key):
  a, b, c = collections.OrderedDict(), queue.Queue(), dict()
  a.pop(key).close()  # LEFT
  b.get().close()  # LEFT
  c[key].close()  # LEFT
  pickle.loads(data).close()  # LEFT
  open(key).close()`,
    },
  ],
  "a Python method that only a module which is not imported has too": [
    "Cart.as_string",
    { "a.py": "class Cart:\n  def ⟦as_string⟧(self): pass\ndef f(email, cart): cart.⟦as_string⟧()" },
  ],
  "a Python method that a base class leaves to those below it": [
    "Cart.total",
    {
      "a.py": `import abc
class Shown(abc.ABC):
  def show(self): return self.⟦total⟧()
class Cart(Shown):
  def ⟦total⟧(self): pass
class Summed:
  def ⟦total⟧(self): pass
class Bill(Shown, Summed): pass
class Tally:
  def total(self): return self.total()`,
    },
  ],
  "a Python method that a mixin may take from a library": [
    "Cart.total",
    {
      "a.py": `from web import View
class Shown:
  def show(self): return self.total()  # LEFT
class Cart(Shown, View):
  def ⟦total⟧(self): pass`,
    },
  ],
  "a Python method, on a parameter of a library's type that is given a cart": [
    "Cart.close",
    {
      "a.py": `from collections.abc import Mapping
${PY}def f(a: Mapping, b: Mapping):
  if a: a = Cart()
  a.close()  # LEFT
  b.close()`,
    },
  ],
  "a Python method, on a value that may be of any class below its type": [
    "Cart.close",
    {
      "a.py": `import pytest, unittest
class Thing: pass
class Cart(Thing):
  def ⟦close⟧(self): pass
class Door(Thing):
  def close(self): pass
def f(things: list[Thing], made, Base):
  a = things[0]
  if made: a = Door()
  a.close()  # LEFT
  if isinstance(a, Door): a.close()
  caught = pytest.raises(Cart, made)
  caught.value.⟦close⟧()
  class Made(Base):
    def close(self): pass  # LEFT`,
    },
  ],
  "a Python method that a test case leaves to those below it": [
    "CartCase.close",
    {
      "a.py": `import unittest
class Case(unittest.TestCase):
  def test(self): self.⟦close⟧()
class CartCase(Case):
  def ⟦close⟧(self): pass`,
    },
  ],
  "a method that the other side of a merge may have too": [
    "Cart.add",
    {
      "a.ts": `${TS}function merge<A, B>(a: A, make: () => B): A & B {}
merge(new Cart(), () => new Bill()).add(); // LEFT`,
    },
  ],
  "a method, and lists all that goes with one that may implement it": [
    "Cart.add",
    {
      "a.ts": `class Cart { ⟦add⟧() {} clear() {} }
interface Adder { add(): void; clear(): void } // LEFT
class Bill implements Adder { add() {} } // FOLLOWS
class Heap { add() {} clear() {} } // FOLLOWS
class Tally { add() {} }
function f(a: Adder, b: Bill, c: Tally) {
  a.add(); // FOLLOWS
  const { add } = b; // FOLLOWS
  c.add();
}`,
    },
  ],
  "a Python method, by the arguments of its calls": [
    "Field._dump",
    {
      "a.py": `class Field:
  def ⟦_dump⟧(self, value, name, *, strict=False): pass
class Schema:
  def _dump(self, value, many=False): pass
def f(a, rest, kind):
  a.⟦_dump⟧(1, 2, strict=True), a.⟦_dump⟧(1, name=2)
  a._dump(1), a._dump(1, 2, many=True)  # LEFT
  a._dump(1, 2)  # LEFT
  a._dump(*rest)  # LEFT
  kind._dump(a, 1, 2)  # LEFT
  return a._dump  # LEFT`,
    },
  ],
};

test.each(Object.entries(CASES))("renames %s", async (_, [symbol, files]) => {
  const edit = { file: Object.keys(files)[0], symbol, rename: "Anew" };
  const { result, wanted, found } = await editProject(files, [edit], { fallback: "Anew" });
  expect([result.status, result.failures]).toEqual(["applied", []]);
  expect(found).toEqual(wanted);
});
