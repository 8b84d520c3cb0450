// Renames of members that something other than a plain reference depends on: a library, a computed name, a fixture.

import { expect, test } from "vitest";
import { editProject } from "./support";

const go = (text: string) => ({ "a.go": `package a\n${text}`, "go.mod": "module example.test/shop\n" });
const rename = (symbol: string, files: Record<string, string>) =>
  editProject(files, [{ file: Object.keys(files)[0], symbol, rename: "Anew" }], { fallback: "Anew" });

const ROWS = `type rows []int
func (r rows) Len() int { return 0 }
func (r rows) Swap(a, b int) {}
func (r rows) Less(a, b int) bool { return true }`;

test.each([
  ["traps.has", { "a.ts": "const traps: ProxyHandler<any> = { has() { return true; } };" }, "ProxyHandler"],
  [
    "traps.has",
    { "a.ts": "class Cart {}\nconst traps: ProxyHandler<Cart> = { has() { return true; } };" },
    "ProxyHandler",
  ],
  ["walk.next", { "a.ts": "function use(it: Iterator<number>) {}\nfunction walk() { use({ next() {} }); }" }, "a.ts:2"],
  ["Walk.next", { "a.ts": "class Walk implements IterableIterator<number> { next() {} }" }, "IterableIterator"],
  ["Walk.next", { "a.js": "class Walk { next() {}\n[Symbol.iterator]() { return this; } }" }, "iterator protocol"],
  ["Seen.has", { "a.ts": "interface Seen { has(a: string): boolean }\nconst seen: Seen = new Set();" }, "Set,"],
  ["Log.emit", { "a.py": "from logging import Handler as H\nclass Log(H):\n  def emit(self): pass" }, "H,"],
  ["Row.get", { "a.py": "import typing as t\nclass Row(t.Mapping[str, int]):\n  def get(self): pass" }, "t.Mapping"],
  ["rows.Less", go(`import "sort"\n${ROWS}\nfunc f(a []int) { sort.Sort(rows(a)) }`), "sort.Sort"],
  [
    "bad.Error",
    go("type bad struct{}\nfunc (b *bad) Error() string\nfunc f() (int, error) { return 0, &bad{} }"),
    "a.go:4",
  ],
  ["out.Write", go('import "io"\ntype out struct{ io.Writer }\nfunc (o out) Write() {}'), "io.Writer"],
  [
    "View.Draw",
    go(
      'import "other.test/ui"\ntype View interface{ Draw() }\nfunc show(n int, v View) {}\nfunc f() { show(1, ui.Box{}) }',
    ),
    "ui.Box",
  ],
])("refuses to rename %s, which a library fixes, in %j", async (symbol, files, cause) => {
  const { result, before, found } = await rename(symbol, files);
  expect(result.text).toContain("from outside the project, fixes the name");
  expect(result.text).toContain(cause);
  expect([result.status, found.files]).toEqual(["refused", before]);
});

test.each([
  ["function f(s: WebSocket) { s.onopen = () => {}; }", "the type of s is from outside the project"],
  ["function f(s: any) { s.onopen = () => {}; }", "the type of s is not known"],
])("refuses to rename what %s sets", async (text, cause) => {
  const { result, before, found } = await rename("f.s.onopen", { "a.ts": text });
  expect(result.text).toContain(cause);
  expect([result.status, found.files]).toEqual(["refused", before]);
});

test("refuses to rename a hook of pytest", async () => {
  const { result } = await rename("pytest_configure", { "conftest.py": "def pytest_configure(config): pass" });
  expect([result.status, result.text]).toEqual(["refused", expect.stringContaining("pytest gives pytest_configure")]);
});

test("refuses to give a fixture the name of another", async () => {
  const fixture = (name) => `import pytest\n@pytest.fixture\ndef ${name}(): pass\n`;
  const { result } = await rename("cart", { "conftest.py": fixture("cart"), "test_a.py": fixture("Anew") });
  expect([result.status, result.text]).toEqual(["refused", expect.stringContaining("the name at test_a.py:3")]);
});

test("names the other classes that a call of unknown type may reach", async () => {
  const text = "class A:\n  def run(self): pass\nclass B:\n  def run(self): pass\ndef f(each): each.run()";
  expect((await rename("A.run", { "a.py": text })).result.text).toContain("run may also be that of B\n");
});

const CASES: Record<string, [string, Record<string, string>]> = {
  "a method that no library is given": ["rows.Less", go(ROWS.replace("Less", "⟦Less⟧"))],
  "a method of what a pool only holds": [
    "rows.Reset",
    go(`import "sync"\ntype rows []int\nfunc (rows) ⟦Reset⟧() {}\nfunc f(pool *sync.Pool, r rows) { pool.Put(r) }`),
  ],
  "a method that a library may ask for": [
    "id.String",
    go(`import "fmt"
type id int
func (id) ⟦String⟧() string
func f(a id) {
	fmt.Println(a) // LEFT
	_ = append([]id{}, a)
}`),
  ],
  "a key of a map": ["table.get", { "a.ts": "const table: Record<string, () => void> = { ⟦get⟧() {} };" }],
  "a key of an object that is only frozen": ["f.get", { "a.ts": "function f() { Object.freeze({ ⟦get⟧() {} }); }" }],
  "a key that a library is given": [
    "f.onDone",
    { "a.ts": 'import { run } from "library";\nfunction f() { run({ ⟦onDone⟧() {} }); } // LEFT' },
  ],
  "a method that its standard base lacks": [
    "Bad.format",
    { "a.py": "class Bad(Exception):\n  def ⟦format⟧(self): pass" },
  ],
  "a method that only a library can call": [
    "Page.get_context",
    { "a.py": "from web import View\nclass Page(View):  # LEFT\n  def ⟦get_context⟧(self): pass" },
  ],
  "a Python method that is looked up by a computed name": [
    "Parser.parse_for",
    {
      "a.py": "class Parser:\n  def ⟦parse_for⟧(self): pass",
      "b.py": `from a import Parser
class Other: pass
def f(parser: Parser, kind, table):
  getattr(parser, f"parse_{kind}")  # LEFT
  getattr(parser, "parse_%s" % kind)  # LEFT
  name = "{}_for".format(kind)
  getattr(parser, name)  # LEFT
  getattr(parser, f"visit_{kind}")
  getattr(Other(), f"parse_{kind}")
  table[f"parse_{kind}"]`,
    },
  ],
  "a JavaScript method that is looked up by a computed name": [
    "View.onClick",
    {
      "a.js": `class View {
  ⟦onClick⟧() {}
  a(name) { this["on" + name](); } // LEFT
  b(name) { this[\`on\${name}\`](); } // LEFT
  c(name) { this[\`on\${name}End\`](); }
}`,
    },
  ],
  "a method whose computed name is put in lower case": [
    "Out.show_cart",
    {
      "a.py": `class Out:
  def ⟦show_cart⟧(self): pass
  def show(self, kind):
    name = "show_{}".format(kind)
    getattr(self, name.lower())()  # LEFT`,
    },
  ],
  "a method that is found by any name": [
    "Html.link",
    {
      "a.py": `class Renderer:
  def render(self, token): return getattr(self, token["type"])(token)  # LEFT
  def __repr__(self): return [getattr(self, name) for name in self.fields]
class Html(Renderer):
  def ⟦link⟧(self, token): pass`,
      "b.py": `token = {"type": "link"}  # LEFT`,
    },
  ],
  "a method that is called as usual, beside a lookup by any name": [
    "View.draw",
    { "a.js": "class View { ⟦draw⟧() {}\nrun(name) { this[name](); this.⟦draw⟧(); } }" },
  ],
  "a function that its module lists": [
    "same",
    { "a.py": 'def ⟦same⟧(): pass\noffered = ["other", "same"]  # LEFT', "b.py": 'words = ["same"]' },
  ],
  "a parameter that pytest fills": [
    "test_a.cart",
    { "test_a.py": '@pytest.mark.parametrize("cart, n", [(1, 2)])  # LEFT\ndef test_a(⟦cart⟧, n): assert ⟦cart⟧' },
  ],
  "a variable that a format takes from all names": [
    "digit",
    {
      "a.py": `⟦digit⟧ = "[0-9]"
a = "{digit}+".format(**globals())  # LEFT
b = "%(digit)s" % globals()  # LEFT
c = "one digit"`,
      "b.py": 'a = "{digit}".format(digit=1)',
    },
  ],
  "a key of a library's generic type": [
    "plugin.onLoad",
    {
      "a.ts":
        'import { Plugin } from "library";\nclass Cart {}\nconst plugin: Plugin<Cart> = { ⟦onLoad⟧() {} }; // LEFT',
    },
  ],
  "a member with the name of what pytest caught": [
    "Bad.value",
    {
      "test_a.py":
        "import pytest\nclass Bad:\n  def ⟦value⟧(self): pass\nwith pytest.raises(Bad) as e: pass\ne.value.⟦value⟧()",
    },
  ],
  "a type variable": ["T", { "a.py": 'import typing\n⟦T⟧ = typing.TypeVar("⟦T⟧")\nU = typing.TypeVar("T")' }],
  "a function that takes the place of a parameter": [
    "run.done",
    { "a.py": "def run(⟦done⟧=None):\n  if not ⟦done⟧:\n    def ⟦done⟧(): pass\ndef f(a): a(done=1)  # LEFT" },
  ],
  "a Python method of a class that stands in for a file": [
    "Sink.write",
    {
      "a.py": `import csv, sys, typing
class Sink:
  def ⟦write⟧(self, text): pass
def f(keep):
  sink = Sink()
  keep(sink), repr(sink), csv.writer(keep)
  csv.writer(sink)  # LEFT
  print(1, file=sink)  # LEFT
  sys.stdout = sink  # LEFT
  return typing.cast(typing.IO, sink)  # LEFT`,
    },
  ],
  "a Python method of a class that is given as a standard type": [
    "Cache.get",
    {
      "a.py": `import typing as t
class Cache:
  def ⟦get⟧(self, key): pass
a: t.Mapping[str, int] = Cache()  # LEFT
b: t.Optional[Cache] = Cache()
def f() -> t.Optional[t.Mapping]: return Cache()  # LEFT`,
    },
  ],
  "a Python method, beside a class that has all of an abstract one's": [
    "Store.load",
    {
      "a.py": `import abc
class Store(abc.ABC):
  @abc.abstractmethod
  def ⟦load⟧(self): pass
  @abc.abstractmethod
  def save(self): pass
class Fake:
  def load(self): pass  # LEFT
  def save(self): pass
class Gun:
  def load(self): pass`,
    },
  ],
  "a Python class in a document whose examples are tests": [
    "Cart",
    { "a.py": "class ⟦Cart⟧: pass", "a.md": "A Cart:\n>>> Cart()  # LEFT", "tox.ini": "addopts = --doctest-glob=*.md" },
  ],
  "a Python class in a document that nothing runs": ["Cart", { "a.py": "class ⟦Cart⟧: pass", "a.md": ">>> Cart()" }],
  "a method that titles and messages name": [
    "Cart.addItem",
    {
      "a.ts": `class Cart { ⟦addItem⟧() {} }
test("addItem", () => { throw new Error("do not call " + "cart.addItem() twice"); });
run("addItem"); // LEFT`,
    },
  ],
  "a Go method of a value that is only printed": [
    "size.Set",
    go(`import "testing"
type size int
func (s size) ⟦Set⟧(string) error
func (s size) String() string
func f(t *testing.T, s size) { s.⟦Set⟧(""); t.Fatalf("s.Set(1) %v", s) }`),
  ],
  "a method that strings of code call": [
    "Page.draw",
    {
      "a.py": 'class Page:\n  def ⟦draw⟧(self): pass\nhelp = "or use pen.draw() instead"',
      "b.py": 'write(f"{name}.draw(")  # LEFT',
      "test_a.py": 'expect_trace(r"  page\\.draw\\(1\\)")  # LEFT',
    },
  ],
  "a Python class, whose name shows in text": [
    "Cart",
    {
      "a.py": `class ⟦Cart⟧:
  """Cart(items) is a Cart."""
  def __repr__(self): return "Cart(%r)" % self.items  # LEFT
owner = relation("Cart")  # LEFT
shown = "<shop.Cart at 7>"  # LEFT
label = "Your Cart is empty"`,
      "test_a.py": `assert dump(tree) == "0 Cart 'a'"  # LEFT`,
    },
  ],
  "a member that a type takes by its name": [
    "Cart.add",
    {
      "a.ts": `class Cart<T> { ⟦add⟧() {} }
class Bill { add() {} }
type A = Cart<
  number
>["add"]; // LEFT
type B = Bill["add"];`,
    },
  ],
  "a class that only repeats its name": [
    "CartError",
    { "a.js": `class ⟦CartError⟧ { constructor() { this.name = "CartError"; } }\nis("CartError"); // LEFT` },
  ],
  "a Go type whose name the program can ask for": [
    "BigCart",
    go(`import "reflect"\ntype ⟦BigCart⟧ int\nvar ok = reflect.TypeOf(a).Name() == "BigCart" // LEFT`),
  ],
  "a Go constant, which no string can reach": ["MaxSize", go(`const ⟦MaxSize⟧ = 1\nvar label = "MaxSize"`)],
  "a member that templates and written code use": [
    "Loop.is_last",
    {
      "a.py": `class Loop:
  def ⟦is_last⟧(self):
    """Call loop.is_last() to know."""
a = "{% if not loop.is_last %}"  # LEFT
b = """{{ 1 +
  loop.is_last }}"""  # LEFT
c = "x = loop.is_last()"  # LEFT
f = "check = loop.is_last"  # LEFT
g = "return any(loop.is_last)"  # LEFT
d = "{% if a %} see loop.is_last"
e = "Loop.is_last must be called first"`,
      "page.html": "{{ loop.is_last }} LEFT\nis_last",
    },
  ],
  "a method, with the interface that its object is handed over as": [
    "make.request",
    {
      "a.ts": `import { provider } from "./b";
function make() { const delegate = { ⟦request⟧() {} }; return { delegate }; }
provider.delegate = make().delegate;`,
      "b.ts": "export const provider: { delegate?: { ⟦request⟧(): void } } = {};\nprovider.delegate?.⟦request⟧();",
    },
  ],
  "a fixture, with its overrides and the parameters that ask for it": [
    "cart",
    {
      "shop/conftest.py": "import pytest\n@pytest.fixture\ndef ⟦cart⟧(): pass",
      "shop/test_a.py": `import pytest
def test_a(⟦cart⟧: list):
  ⟦cart⟧ = ⟦cart⟧.copy()
class TestBig:
  @pytest.fixture
  def ⟦cart⟧(self, ⟦cart⟧): return ⟦cart⟧
  def test_b(self, ⟦cart⟧): pass
@pytest.mark.usefixtures("cart")  # LEFT
def test_c(): return "cart"
@pytest.mark.parametrize("cart, n", [(1, 2)], indirect=["n"])  # LEFT
def test_d(cart, n): pass  # LEFT
@then("it is paid")
def step(cart): pass  # LEFT
@pytest.fixture(name="order")
def make_order(⟦cart⟧): pass
def helper(cart): return cart`,
      "shop/views.py": "def test_email(cart): pass",
      "conftest.py": "import pytest as pt\n@pt.fixture\ndef bill(cart): pass  # LEFT",
      "pytest.ini": "[pytest]\nusefixtures = cart  # LEFT",
      "other/test_b.py": "import pytest\n@pytest.fixture\ndef cart(): pass\ndef test_a(cart): pass",
    },
  ],
  "a Go method, with its examples and beside a mock": [
    "Cart.Save",
    {
      ...go(`type Cart struct{}\nfunc (Cart) ⟦Save⟧() {}\nvar files = Library{"a": {Save: true}}`),
      "a_test.go": `package a
func ExampleCart_⟦Save⟧_twice() {}
func ExampleBill_Save() {}
type Big struct{ Cart }
func ExampleBig_⟦Save⟧() { ExampleCart_⟦Save⟧_twice() }
func ExampleCart_Save() {} // LEFT
func ExampleCart_Anew() {}
func f(m Mock) { m.On("Save") } // LEFT`,
    },
  ],
  "a method of what a fixture gives": [
    "Cart.close",
    {
      "cart.py": "class Cart:\n  def ⟦close⟧(self): pass\nclass Door:\n  def close(self): pass",
      "conftest.py": `import pytest
from cart import Cart
@pytest.fixture
def cart(): yield Cart()
@pytest.fixture()
def thing(cart): return cart`,
      "tests/test_a.py": `import pytest
from cart import Door
def test_a(cart, thing): cart.⟦close⟧(), thing.⟦close⟧()
class TestDoor:
  @pytest.fixture
  def thing(self): return Door()
  def test_b(self, thing): thing.close()
@pytest.mark.parametrize("cart", [Door()])
def test_c(cart): cart.close()
@pytest.mark.parametrize("cart", [Door()], indirect=True)
def test_d(cart): cart.close()  # LEFT
def helper(cart): cart.close()  # LEFT`,
    },
  ],
  "a Python method, after a check of the class": [
    "Cart.close",
    {
      "a.py": `class Cart:
  def ⟦close⟧(self): pass
class Door:
  def close(self): pass
def f(a, b):
  if isinstance(a, Cart): a.⟦close⟧()
  elif isinstance(a, Door) and a.close(): pass
  else: a.close()  # LEFT
  if isinstance(a, Cart) or b: a.close()  # LEFT
  if not isinstance(a, Cart): return
  a.⟦close⟧()
  for each in b:
    a.close()  # LEFT
    a = each`,
    },
  ],
  "a Python method, on a value whose type from a library says nothing or means its own class": [
    "Cart.count",
    {
      "a.py": `import typing as t
import typing_extensions as te
class Cart:
  def ⟦count⟧(self): pass
  def join(self, a: t.Any, b: te.Any, c: te.Self):
    a.count()  # LEFT
    b.count()  # LEFT
    c.⟦count⟧()`,
    },
  ],
  "a class whose name a visitor looks up": [
    "Cart",
    {
      "a.py": "class ⟦Cart⟧: pass\ndef make_Cart(): pass",
      "b.py": `class Visitor:
  def visit(self, node): return getattr(self, f"visit_{type(node).__name__}", None)
  def visit_Cart(self): pass  # LEFT
  def show(self, node): return getattr(self, ("show_%s" % type(node).__name__).lower())
  def show_cart(self): pass  # LEFT
class Other(Visitor):
  visit_Cart = make("cart")  # LEFT
  def valueCart(self): return "value", self.__name__`,
    },
  ],
  "a class that written code calls": [
    "LoopState",
    {
      "a.py": `class ⟦LoopState⟧:
  """Make one with LoopState(items)."""
def write(out, name):
  out(f"for {name} in LoopState(")  # LEFT
  out("state = LoopState([])")  # LEFT
  out("call LoopState() first")
  out("LoopState(%s) = %s")`,
    },
  ],
  "a method, after a check that picks one type of a union": [
    "Cart.add",
    {
      "a.ts": `class Cart { ⟦add⟧() {} }
class Bill { add() {} } // FOLLOWS
class Marked {}
function f(a: Cart | Bill) {
  if (a instanceof Cart) a.⟦add⟧();
  if (a instanceof Bill) a.add(); // FOLLOWS
  if (a instanceof Marked) a.add(); // LEFT
}`,
    },
  ],
  "a method of the this that a callback is given": [
    "Cart.add",
    {
      "a.ts": `class Cart { ⟦add⟧() {} }
class Bill { add() {} }
function withCart(work: (this: Cart) => void) {}
function withBill(work: (this: Bill) => void) {}
function later(work: () => void) {}
withCart(function () { this.⟦add⟧(); });
withBill(function () { this.add(); });
later(function () { this.add(); }); // LEFT`,
    },
  ],
  "a TypeScript method, after a guard or by a default": [
    "Cart.add",
    {
      "a.ts": `class Cart { ⟦add⟧() {} }
function isCart(a): a is Cart {}
function areCarts(a): a is Cart[] {}
function f(a, seen = new Set()) {
  if (a instanceof Cart) a.⟦add⟧();
  isCart(a) && a.⟦add⟧();
  if (areCarts(a)) a.add(); // LEFT
  seen.add(1);
}`,
    },
  ],
};

test.each(Object.entries(CASES))("renames %s", async (_, [symbol, files]) => {
  const { result, wanted, found } = await rename(symbol, files);
  expect([result.status, result.failures]).toEqual(["applied", []]);
  expect(found).toEqual(wanted);
});
