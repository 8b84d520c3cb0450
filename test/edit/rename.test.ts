import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox";
import { editProject } from "./support";

const GO_MOD = { "go.mod": "module example.test/shop\n" };

/** The symbol, which is in the first file, its new name, and the project. */
const CASES: Record<string, [string, string, Record<string, string>]> = {
  "a type, through every kind of import": [
    "Point",
    "Spot",
    {
      "geo.ts": `/** A Point. */
export class ⟦Point⟧ { static origin = new ⟦Point⟧(); label = "Point"; }
export const shapes = { ⟦Point→Point: Spot⟧ }, keyed = { Point: 1 };`,
      "index.ts": `export * from "./geo";\nexport { ⟦Point⟧ as Place } from "./geo";\nexport type { ⟦Point⟧ } from "./geo";`,
      "a.tsx": `import { ⟦Point⟧, Place } from "./index";
import * as geo from "./geo";
const a: geo.⟦Point⟧ = new geo.⟦Point⟧(), b: import("./geo").⟦Point⟧ = new Place(), c = <⟦Point⟧>Point</⟦Point⟧>;
function f() { const { ⟦Point→Spot: Point⟧ } = geo; return Point; }`,
      "b.ts": `import { ⟦Point⟧ as P } from "./geo";\ninterface Point { x: P }\nlet p: Point;`,
      "c.ts": `import { Point } from "other-library";\nnew Point();`,
      "d.ts": `import { ⟦Point⟧ } from "./geo";
function value(Point: number): ⟦Point⟧ { return Point; }
function type<Point>(p: Point) { return new ⟦Point⟧(); }
function inner() { class Point {} return new Point(); }
function hoisted() { Point; { var Point = 1; } }
const $Point = \`Point \${⟦Point⟧}\`;`,
    },
  ],
  "a default export, and CommonJS": [
    "total",
    "sum",
    {
      "cart.js": "function ⟦total⟧() {}\nmodule.exports = { ⟦total⟧, other: ⟦total⟧ };\nexports.⟦total⟧ = ⟦total⟧;",
      "a.js": `const { ⟦total⟧ } = require("./cart");\nconst cart = require("./cart");\n⟦total⟧(cart.⟦total⟧, require("./cart").⟦total⟧);`,
      "b.js": `const { ⟦total⟧: add } = require("./cart");\nconst total = add();\nmodule.exports = { total };`,
      "c.mjs": `import { total } from "@/cart"; // LEFT\nload().then((module) => module.other);`,
      "d.vue": "<script>import { total } from './cart.js'</script> LEFT",
    },
  ],
  "a method, by the types that the source spells out": [
    "Cart.add",
    "put",
    {
      "cart.ts": `export interface Priced { ⟦add⟧(n: number): this; clear(): void }
export class Cart implements Priced {
  ⟦add⟧(n: number) { new Set().add(n); return this; }
  static make(): Promise<Cart> { return Promise.resolve(new Cart().⟦add⟧(1).⟦add⟧(2)); }
}
export class Big extends Cart { ⟦add⟧(n: number) { return super.⟦add⟧(n); } }
export class Tally { add(): void {} } // FOLLOWS
export const mock: Priced = { ⟦add⟧() { return this; } };`,
      "a.ts": `import { Cart, Tally } from "./cart";
class Shop {
  byName = new Map<string, Cart>();
  constructor(private carts: Cart[], private tally: Tally) {}
  async fill(seen: Set<Cart>, either: Cart | Tally, any) {
    for (const cart of this.carts) seen.add(cart.⟦add⟧(1));
    this.carts.filter(Boolean).forEach((cart) => cart.⟦add⟧(1));
    this.byName.get("a")!.⟦add⟧(1);
    (await Cart.make())
      // The last one.
      ?.⟦add⟧(1);
    const { ⟦add→put: add⟧ } = this.carts[0];
    this.tally.add(); // FOLLOWS
    either.add(1); // LEFT
    any.add(1); // LEFT
    this.carts[0]["add"](1); // LEFT
  }
}`,
    },
  ],
  "a method whose name nothing else has": [
    "Cart.addCoupon",
    "applyCoupon",
    {
      "cart.js": `export class Cart {\n  ⟦addCoupon⟧(inner) {\n    inner.addCoupon(); // LEFT\n  }\n}`,
      "a.js": `import { open } from "library";\nexport const use = (cart) => cart.⟦addCoupon⟧();\nopen().addCoupon(); // LEFT`,
    },
  ],
  "a one-word method, in a file that may meet a library's": [
    "Price.convert",
    "exchange",
    {
      "price.py": "class Price:\n    def ⟦convert⟧(self): pass\n",
      "own.py": "import os\nimport price\ndef f(p): return p.⟦convert⟧()\n",
      "mixed.py": "import PIL\nimport price\ndef f(image): return image.convert()  # LEFT\n",
    },
  ],
  "a field that is no symbol": [
    "Box.size",
    "length",
    {
      "box.ts": `export interface Box { ⟦size⟧: number }
const size = 1;
export const box: Box = { ⟦size→length: size⟧ }, boxes: Box[] = [{ ⟦size⟧: 2 }], other = new Set().size;
export const read = ({ ⟦size→length: size⟧ }: Box) => size + box.⟦size⟧ + read({ ⟦size⟧: 3 });`,
    },
  ],
  "a parameter, with its keywords": [
    "resize.size",
    "length",
    {
      "box.py": "size = 1\ndef resize(⟦size⟧=size):\n    return ⟦size⟧\nresize(⟦size⟧=size)\ndict(size=2)\n",
    },
  ],
  "Python's scopes, imports and quoted types": [
    "Point",
    "Spot",
    {
      "shop/geo.py": `__all__ = ["⟦Point⟧"]
class ⟦Point⟧:
    """A Point.

    >>> Point()  # LEFT
    """
    def move(self, to: "Optional[⟦Point⟧]", kind: Literal["Point"] = "Point") -> "⟦Point⟧":  # LEFT
        return ⟦Point⟧(Point=1)
class Holder:
    Point = ⟦Point⟧
    def make(self): return ⟦Point⟧(), self.Point
def hidden(items):
    for Point in items: pass
    return [Point for _ in items]
def caught():
    with open("f") as Point: return Point
def shared():
    global ⟦Point⟧
    ⟦Point⟧ = [Point for Point in ⟦Point⟧]
`,
      "shop/__init__.py": "from . import geo\nfrom .geo import ⟦Point⟧ as ⟦Point⟧\n",
      "a.py": `import shop.geo, os
from shop import geo as g
from shop.geo import *
print(f"{⟦Point⟧} Point", shop.geo.⟦Point⟧, shop.⟦Point⟧, g.⟦Point⟧, os.Point)
patch("shop.geo.Point")  # LEFT
`,
      "b.py":
        "try:\n    from shop.geo import ⟦Point→Spot as Point⟧\nexcept ImportError:\n    Point = None\nprint(Point)\n",
    },
  ],
  "a Python method, with its mixins": [
    "Cart.close",
    "finish",
    {
      "cart.py": `class Cart:
    def ⟦close⟧(self): pass
class Logged:
    def ⟦close⟧(self): super().close()  # LEFT
class Both(Logged, Cart): pass
class Door:
    def close(self): pass
class Shop:
    def __init__(self, carts: list[Cart]):
        self.door, self.carts = Door(), carts
    @property
    def first(self): return self.carts[0]
    def end(self):
        self.first.⟦close⟧()
        self.door.close()
        open("f").close()
        return [cart.⟦close⟧() for cart in self.carts]
`,
    },
  ],
  "a Go type, also where it is embedded": [
    "Point",
    "Spot",
    {
      "geo/geo.go": `package geo
// Point is a place.
type ⟦Point⟧ struct{ X int }
func (p *⟦Point⟧) Same(Point ⟦Point⟧) bool { return Point.X == p.X }
type Pin struct{ *⟦Point⟧ }
type Row struct{ Point int }
func make() (Pin, Row) {
	if Point := 1; Point > 0 { return Pin{}, Row{Point: Point} }
	Point := ⟦Point⟧{}
	pin := Pin{⟦Point⟧: &Point}
	return pin, Row{Point: pin.⟦Point⟧.X}
}`,
      "geo/geo_test.go": `package geo_test\nimport "example.test/shop/geo"\nvar p geo.⟦Point⟧\nfunc Example⟦Point⟧() {}\nfunc Example⟦Point⟧_Same() {}\nfunc ExamplePointer() {}`,
      "main.go": `package main\nimport (\n"image"\ng "example.test/shop/geo"\n)\ntype Point struct{}\nvar a, b, c = g.⟦Point⟧{}, image.Point{}, Point{}`,
      ...GO_MOD,
    },
  ],
  "a Go method, with the interface that it satisfies": [
    "Cart.Size",
    "Count",
    {
      "cart.go": `package shop
import "os"
type Sized interface { ⟦Size⟧() int; Clear() }
type Cart struct{}
func (c Cart) ⟦Size⟧() int { return 0 }
func (c Cart) Clear() {}
type Base struct{}
func (Base) ⟦Size⟧() int { return 0 }
type Box struct{ Base }
func (Box) Clear() {}
type Font struct{}
func (Font) Size() int { return 0 }
func open() (*Cart, error) { return nil, nil }
func use(all map[string][]Sized, value any, font Font) {
	cart, _ := open()
	info, _ := os.Stat("f")
	for _, each := range all["a"] { _ = each.⟦Size⟧() + cart.⟦Size⟧() + font.Size() + int(info.Size()) }
	switch it := value.(type) {
	case Font: it.Size()
	case Box: it.⟦Size⟧()
	}
}`,
      ...GO_MOD,
    },
  ],
  "a Go constant, as a key": [
    "small",
    "tiny",
    {
      "size.go":
        'package shop\nconst ⟦small⟧ = 1\ntype names map[int]string\ntype row struct{ small int }\nvar a, b = names{⟦small⟧: "s"}, []row{{small: ⟦small⟧}}',
      ...GO_MOD,
    },
  ],
  "a Java class, with its constructor": [
    "Cart",
    "Basket",
    {
      "shop/Types.java":
        "package shop;\nclass ⟦Cart⟧ {\n  ⟦Cart⟧() {}\n  static ⟦Cart⟧ make() { return new ⟦Cart⟧(); }\n}",
      "shop/App.java": "package shop;\nclass App { ⟦Cart⟧ cart = ⟦Cart⟧.make(); }",
    },
  ],
  "a Rust struct": [
    "Cart",
    "Basket",
    {
      "src/cart.rs": "pub struct ⟦Cart⟧;\nimpl ⟦Cart⟧ { pub fn new() -> ⟦Cart⟧ { ⟦Cart⟧ } }",
      "src/lib.rs": "mod cart;\nuse crate::cart::⟦Cart⟧;\nfn make() -> ⟦Cart⟧ { cart::⟦Cart⟧::new() }",
      "Cargo.toml": '[package]\nname = "shop"',
    },
  ],
  "a function of a module that is loaded late, or mocked": [
    "total",
    "sum",
    {
      "cart.ts": "export function ⟦total⟧() {}\nconst row = { total: 1 };",
      "a.ts": `import("./cart").then((cart) => cart.⟦total⟧());
import("./cart").then(({ ⟦total→sum: total⟧ }) => total());
Promise.all([import("./cart")]).then(([cart]) => cart.total()); // LEFT`,
      "a.test.ts": `vi.mock("./cart", () => ({ total: vi.fn() })); // LEFT\nvi.mock("other", () => ({ total: 1 }));`,
    },
  ],
  "an enum's member, also where another names it": [
    "Size.Small",
    "Little",
    { "a.ts": "const Small = 1;\nenum Size { ⟦Small⟧, Tiny = ⟦Small⟧ }\nenum Other { One = Small }" },
  ],
  "a component's property": [
    "Props.title",
    "heading",
    {
      "a.tsx": `interface Props { ⟦title⟧: string }
function Card(props: Props) { return <div title={props.⟦title⟧} />; }
const Tab = (props: { title: string }) => <Card ⟦title⟧={props.title} />; // LEFT
const tab = <Tab title="a" />; // FOLLOWS
const wrapped = <Wrapped title="a" />; // LEFT
const has = (props: Props) => "title" in props; // LEFT
const quoted: Props = { "title": "title" }; // LEFT`,
    },
  ],
  "a private field": ["Cart.#size", "#count", { "a.js": "class Cart { ⟦#size⟧ = 1; f() { return this.⟦#size⟧; } }" }],
  "a data class's field, where a keyword is handed on": [
    "Item.size",
    "count",
    {
      "a.py": `from dataclasses import replace
class Item:
    ⟦size⟧: int
item = Item(⟦size⟧=1)
replace(item, size=2)  # LEFT
Item(**{"size": 1})  # LEFT
print(dict(size=1), {"size": 1})`,
    },
  ],
  "a Python name that is mangled": [
    "Cart.__total",
    "__sum",
    { "a.py": "class Cart:\n    def ⟦__total⟧(self): pass\n", "b.py": "cart._Cart__total()  # LEFT" },
  ],
  "a Go field, where a struct of the same fields converts to its own": [
    "Point.X",
    "Left",
    {
      "a.go":
        "package a\ntype Point struct{ ⟦X⟧, Y int }\ntype Twin struct{ X, Y int } // LEFT\ntype Row struct{ X int }",
      ...GO_MOD,
    },
  ],
  "a Java method, but not the field of its name": [
    "Cart.size",
    "count",
    {
      "Cart.java": `class Cart {
  int size;
  int ⟦size⟧() { return this.size + size; }
  int twice(Cart other) { return other.size + other.⟦size⟧(); }
  Cart empty = new Cart() { int size() { return 0; } }; // LEFT
}`,
    },
  ],
  "a Java class that gives its file a name": ["Cart", "Basket", { "Cart.java": "public class ⟦Cart⟧ {} // LEFT" }],
  "a Rust trait's method, but not the field of its name": [
    "Sized.size",
    "count",
    {
      "lib.rs": `trait Sized { fn ⟦size⟧(&self) -> u8; }
struct Cart { size: u8 }
impl Sized for Cart { fn ⟦size⟧(&self) -> u8 { self.size } }
fn twice(cart: Cart) -> u8 { cart.size + cart.⟦size⟧() }`,
    },
  ],
  "a Rust constant that a format names": [
    "MOST",
    "LIMIT",
    {
      "lib.rs": `const ⟦MOST⟧: usize = 1;
fn a() { println!("{MOST}"); } // LEFT
fn b() { println!("{:>MOST$}", 1); } // LEFT
fn c() { println!("MOST {{MOST}} {}", ⟦MOST⟧); }`,
    },
  ],
  "a field with a name that the language's own types have too": [
    "User.name",
    "login",
    {
      "a.ts": `class User { ⟦name⟧ = ""; }
const load = () => new User(), users = [load()];
for (const [, user] of new Map<string, User>()) user.⟦name⟧;
for (const [, error] of new Map<User, Error>()) error.name;
(user: ReturnType<typeof load>) => user.name; // LEFT
Array.from(users, (user) => user.name); // LEFT
Array.from(new Set(users), (user) => user.name); // LEFT
Reflect.getPrototypeOf(Error).name;`,
    },
  ],
  "a Python field, of values that went through the standard library": [
    "User.name",
    "login",
    {
      "a.py": `class User:
    ⟦name⟧ = ""
users = [User()]
min(users).name  # LEFT
for a, b in zip(users, users): a.name  # LEFT
def first(given): return max(given).name  # LEFT
import collections
collections.deque(users).popleft().name  # LEFT
attrgetter("name")  # LEFT
"{user.name}".format(user=users[0])  # LEFT
open("f").name`,
    },
  ],
  "a field of a type whose keys are taken": [
    "Mode.fast",
    "quick",
    {
      "a.ts": `type Mode = { ⟦fast⟧: 1 };
const key: keyof Mode = "fast"; // LEFT
const labels: Record<keyof Mode, string> = { fast: "" }; // LEFT`,
    },
  ],
  "an interface that is added to, and named in a comment's type": [
    "Hooks",
    "Events",
    {
      "a.ts": "export interface ⟦Hooks⟧ {}",
      "b.ts": 'declare module "./a" { interface Hooks {} } // LEFT\ndeclare module "other" { interface Hooks {} }',
      "c.js": '/** @type {import("./a").Hooks} */ // LEFT\n/** @param {string} a Like {@link Hooks}. */',
    },
  ],
  "a Python parameter, also in the method's overrides": [
    "Kid.handle.event",
    "signal",
    {
      "a.py": `class Base:
    def handle(self, ⟦event⟧): return ⟦event⟧
class Kid(Base):
    def handle(self, ⟦event⟧): return super().handle(⟦event⟧=⟦event⟧)
class Door:
    def handle(self, event): return event`,
    },
  ],
  "files with CRLF, a byte order mark and other scripts": [
    "größe",
    "höhe",
    {
      "a.ts": '\ufeffexport const face = "😀", ⟦größe⟧ = 1;\r\n',
      "b.ts": 'import { ⟦größe⟧ } from "./a";\r\nconst übergröße = ⟦größe⟧;',
    },
  ],
};

test.each(Object.entries(CASES))("renames %s", async (_, [symbol, rename, files]) => {
  const edits = [{ file: Object.keys(files)[0], symbol, rename }];
  const { result, wanted, found, before, readAll, undo } = await editProject(files, edits, { fallback: rename });
  expect([result.status, result.failures]).toEqual(["applied", []]);
  expect(found).toEqual(wanted);
  await undo();
  expect(readAll()).toEqual(before);
});

const TOTAL = "export function total() {}\n";
const importing = (rest) => ({ "a.ts": TOTAL, "b.ts": `import { total } from "./a";\n${rest}` });

test.each([
  ["total", "sum", { "a.ts": `${TOTAL}const sum = 1;` }, "sum clashes with the name at a.ts:2"],
  ["total", "sum", importing("function sum() {}"), "sum clashes with the name at b.ts:2"],
  ["total", "sum", importing("(sum) => total(sum);"), "sum clashes with the name at b.ts:2"],
  ["total", "fetch", importing("total(fetch());"), "fetch clashes with the name at b.ts:2"],
  [
    "total",
    "sum",
    { "a.ts": TOTAL, "b.ts": "export const sum = 1;", "c.ts": 'export * from "./a";\nexport * from "./b";' },
    "at b.ts:1",
  ],
  ["A.total", "sum", { "a.ts": "class A { total() {} }\nclass B extends A { sum = 1; }" }, "at a.ts:2"],
  ["A.total", "sum", { "a.py": "class A:\n  def total(self):\n    self.sum = 1" }, "at a.py:3"],
  ["total", "len", { "a.py": "def total(): pass\nlen([])" }, "at a.py:2"],
  ["total", "sum", { "a.go": "package a\nfunc total() {}", "b.go": "package a\nvar sum = 1" }, "at b.go:2"],
  [
    "total",
    "fmt",
    { "a.go": "package a\nfunc total() {}", "b.go": 'package a\nimport "fmt"\nvar b = fmt.Sprint()' },
    "at b.go:3",
  ],
  [
    "Total",
    "sum",
    {
      "a/a.go": "package a\nfunc Total() {}",
      "b.go": 'package b\nimport "example.test/shop/a"\nvar b = a.Total',
      ...GO_MOD,
    },
    "would not be exported",
  ],
  ["total", "sum", { "a.py": "from b import *\ndef total(): pass", "b.py": "def sum(): pass" }, "at b.py:1"],
  ["A.most", "property", { "a.py": "class A:\n  most = 1\n  @property\n  def b(self): pass" }, "at a.py:3"],
  ["Point", "Size", { "a.go": "package a\ntype Point struct{}\ntype Pin struct {\nPoint\nSize int\n}" }, "at a.go:5"],
  ["total", "fn", { "a.rs": "fn total() {}" }, "fn is a keyword"],
  ["Row", "row", { "a.tsx": "const Row = () => <Row />;" }, "would be an HTML tag"],
  ["total", "class", { "a.py": "def total(): pass" }, "class is a keyword"],
  ["total", "a; b()", { "a.ts": TOTAL }, "is not a valid name"],
  ["A.__init__", "start", { "a.py": "class A:\n  def __init__(self): pass" }, "its meaning by that name"],
  ["total", "sum", { "a.ts": "class A { total() {} }\nclass B { total() {} }" }, "may be A.total or B.total"],
  ["totl", "sum", { "a.ts": TOTAL }, "did you mean total?"],
  ["total", "sum", { "b.ts": 'import { total } from "./a";', "a.ts": TOTAL }, "it is defined in a.ts"],
  ["total", "sum", { "a.md": "# total" }, "it is no code"],
])("refuses to rename %s to %s in %j", async (symbol, rename, files, cause) => {
  const { result, before, found } = await editProject(files, [{ file: Object.keys(files)[0], symbol, rename }]);
  expect(result.text).toContain(cause);
  expect([result.status, found.files]).toEqual(["refused", before]);
});

test("a name that only an unrelated scope or type has is free", async () => {
  const files = {
    "a.ts": "export function ⟦total⟧() {}\n⟦total⟧();\nconst f = (sum) => sum + g.sum;\nclass A { sum() {} }",
  };
  const { wanted, found } = await editProject(files, [{ file: "a.ts", symbol: "total", rename: "sum" }], {
    fallback: "sum",
  });
  expect(found).toEqual(wanted);
});

test("two symbols cannot take one name in one request", async () => {
  const edits = ["a", "b"].map((symbol) => ({ file: "a.ts", symbol, rename: "c" }));
  const { result, before, found } = await editProject({ "a.ts": "function a() {}\nfunction b() {}" }, edits);
  expect(result.text).toContain("edits[0] gives the name c too");
  expect(found.files).toEqual(before);
});

test("the receipt counts what stays, and lists what is left by its new line", () => {
  const box = sandbox();
  box.write("cart.py", "class Cart:\n    def add(self): pass  # add one\n");
  box.write("use.py", "def fill(cart):\n    cart.add()\n");
  const edits = [
    { file: "cart.py", symbol: "add", rename: "put" },
    { file: "use.py", before: "import cart" },
  ];
  const { stdout, status } = box.pith(["edit"], { input: JSON.stringify({ edits }) });
  expect([status, stdout.split("\n").slice(3)]).toEqual([
    0,
    [
      "edits[0] renamed add to put in 1 place; comments and text keep it in 1 place: pith find -w add",
      "left 1 line that may need the change too:",
      "use.py:3 (type not known): cart.add()",
      "",
    ],
  ]);
});

test("a file that the host's rules keep from being written stops the whole rename, and a hidden one is counted", () => {
  const box = sandbox({ CLAUDECODE: "1" });
  for (const [file, text] of Object.entries(importing(""))) box.write(file, text);
  const rename = (rule) => {
    box.write(".claude/settings.json", JSON.stringify({ permissions: { deny: [rule] } }));
    return box.pith(["edit"], { input: '[{"file":"a.ts","symbol":"total","rename":"sum"}]' }).stdout;
  };
  expect(rename("Edit(b.ts)")).toContain("refused, and no file was changed");
  expect(readFileSync(join(box.cwd, "a.ts"), "utf8")).toBe(TOTAL);
  expect(rename("Read(b.ts)")).toContain("the host's rules hide 1 file that may use it");
});

test("a language server that fails costs only a note", () => {
  const box = sandbox();
  box.settings('[language_servers]\nts = ["no-such-server"]');
  box.write("a.ts", TOTAL);
  const { stdout } = box.pith(["edit"], { input: '[{"file":"a.ts","symbol":"total","rename":"sum"}]' });
  expect(stdout).toContain("renamed by the index alone: no-such-server cannot be started");
  expect(readFileSync(join(box.cwd, "a.ts"), "utf8")).toBe("export function sum() {}\n");
});
