import { expect, test } from "vitest";
import { findReferences } from "../../src/code/graph/references/references";
import { openIndex } from "../../src/code/index";
import { sandbox } from "../support/sandbox";

/** `@def` marks the definition, `@call` and `@ref` what refers to it, and a `?` those found by name alone. */
const CASES: Record<string, Record<string, string>> = {
  "aliases, re-exports and namespaces": {
    "cart.ts": "export function total() {} // @def",
    "index.ts": `export { total as sum } from "./cart"; // @ref\nexport * from "./cart";`,
    "a.ts": `import { sum as add } from "./index"; // @ref\nadd(); // @call\n[1].map(add); // @ref`,
    "b.ts": `import * as shop from "./index";\nshop.total(); // @call`,
    "c.ts": `import { total } from "elsewhere";\ntotal();`,
    "d.ts": "export function total() {}\ntotal();\nconst sum = 1;\nsum;",
  },
  "a default export under other names": {
    "cart.tsx": "export default function total() {} // @def",
    "a.tsx": `import Sum, { // @ref\n other } from "./cart";\nconst a = <Sum />; // @call`,
    "index.ts": `export { default as add } from "./cart"; // @ref`,
    "b.ts": `import { add } from "./index"; // @ref\nadd(); // @call`,
  },
  CommonJS: {
    "cart.js": "function total() {} // @def\nmodule.exports = { total }; // @ref",
    "a.js": `const { total: sum } = require("./cart"); // @ref\nsum(); // @call`,
    "b.js": `const cart = require("./cart");\ncart.total(); // @call`,
  },
  "comments, strings, keys and shadowing": {
    "cart.ts": `export function total() {} // @def
      // total()
      const text = "total()", keyed = { total: 1 };
      const filled = \`😀 total \${total()}\`; // @call
      function byParameter(total) { return total(); }
      function byPattern({ total }) { return total; }
      const byArrow = total => total;
      function byBlock() {
        { const total = 1; total; }
        for (const total of []) total;
        try {} catch (total) { total; }
        return total(); // @call
      }`,
  },
  receivers: {
    "cart.ts": `export class Cart {
        total() {} // @def
        own() { this.total(); } // @call
      }
      export class Big extends Cart { inherited() { this.total(); } } // @call
      export class Bill { total() {} own() { this.total(); } }`,
    "a.ts": `import { Cart, Bill } from "./cart";
      function typed(cart: Cart | null) { cart?.total(); } // @call
      function other(bill: Bill, map: Map<string, string>) { bill.total(); map.total(); }
      const made = new Cart();
      made.total(); // @call
      class Shop { private cart: Cart; sum() { this.cart.total(); } } // @call
      function untyped(x) { x.total(); } // @call?`,
  },
  "overrides of one base method": {
    "cart.ts": `class Priced { total() {} } // @ref?
      class Cart extends Priced {
        total() {} // @def
      }
      class Bill extends Priced { total() {} } // @ref?
      class Score { total() {} }`,
  },
  Python: {
    "shop/__init__.py": "from .cart import total # @ref",
    "shop/cart.py": "def total(): # @def\n  pass",
    "a.py": `from shop import total as add # @ref
from shop import cart
import shop.cart as c
add() # @call
cart.total() # @call
c.total() # @call`,
    "b.py": `from shop.cart import * 
def hidden():
  if True:
    total = 1
  return total
def seen():
  """total"""
  print(total=1)
  return total() # @call`,
  },
  Go: {
    "go.mod": "module example.test/shop",
    "cart/cart.go": "package cart\nfunc total() {} // @def",
    "cart/more.go": "package cart\nfunc a() { total() } // @call\nfunc b() { total := 1; _ = total }",
    "bill/bill.go": "package bill\nfunc total() {}\nfunc a() { total() }",
    "main.go": `package main\nimport "example.test/shop/cart"\nfunc main() { cart.total() } // @call`,
  },
  Rust: {
    "Cargo.toml": `[package]\nname = "shop"`,
    "src/cart.rs": `pub struct Cart;\nimpl Cart {\n pub fn total(&self) {} // @def\n fn own(&self) { self.total() } // @call\n}
      pub struct Bill;\nimpl Bill { pub fn total(&self) {} }`,
    "src/other.rs": "pub struct Cart;\nimpl Cart { pub fn total(&self) {} }",
    "src/lib.rs": `mod cart;\nuse crate::cart::{Bill, Cart};\nuse crate::other;
      fn a(cart: &Cart) { cart.total() } // @call
      fn b(bill: &Bill) { bill.total() }
      mod other;
      fn e(cart: other::Cart) { cart.total(); other::Cart::total(&cart) }
      fn c() { Cart::total(&x) } // @call
      fn d(cart: Box<Cart>) { println!("{}", cart.total()) } // @call`,
  },
  Java: {
    "shop/Cart.java": `package shop;\npublic class Cart {\n int total() { return 0; } // @def
      int own() { int total = total(); // @call\n return total; }\n}`,
    "shop/Bill.java": "package shop;\nclass Bill { int total() { return total(); } }",
    "app/App.java": `package app;\nimport shop.Cart;\nclass App {\n Cart cart;\n int a() { return cart.total(); } // @call\n}`,
  },
  "C#": {
    "Cart.cs": "class Cart {\n public int total() => 0; // @def\n int Own() => total(); // @call\n}",
    "App.cs":
      "class App {\n int A(Cart cart) => cart.total(); // @call\n void B() { var c = new Cart(); c.total(); } // @call\n}",
  },
  C: {
    "cart.c": "int total(void) { return 0; } // @def",
    "cart.h": "int total(void);",
    "a.c": `#include "cart.h"\nint a(void) { return total(); } // @call\nint b(int total) { return total; }`,
    "b.c": "static int total(void) { return 1; }\nint c(void) { return total(); }",
  },
  "C++": {
    "cart.hpp": "class Cart {\n int total() { return 0; } // @def\n};",
    "a.cpp": `#include "cart.hpp"\nint a(Cart *cart) { return cart->total(); } // @call`,
  },
  Ruby: {
    "cart.rb": "class Cart\n def total # @def\n end\n def own\n  total() # @call\n end\nend\nthing.total # @call?",
  },
  PHP: {
    "Cart.php": `<?php\nclass Cart {\n function total() {} // @def\n function own($total) { $this->total(); // @call\n return $total; }\n}`,
  },
  Kotlin: { "cart.kt": "fun total(): Int = 0 // @def\nfun a() = total() // @call\nfun b(total: Int) = total" },
  Swift: {
    "cart.swift": "class Cart {\n func total() {} // @def\n func own() { self.total() } // @call\n}",
  },
  Lua: { "cart.lua": "local M = {}\nfunction M.total() end -- @def\nM.total() -- @call\nthing:total() -- @call?" },
  Bash: { "cart.sh": "total() { :; } # @def\ntotal 1 # @call\ntrap total EXIT # @ref\necho 'total'" },
};

test.each(Object.entries(CASES))("references: %s", async (_, files) => {
  const box = sandbox();
  const marks = Object.entries(files).flatMap(([file, text]) => {
    box.write(file, text);
    return text
      .split("\n")
      .flatMap((line, at) => line.match(/@\w+\??$/)?.map((mark) => `${file}:${at + 1} ${mark}`) ?? []);
  });
  const index = await openIndex({ ...box, warn() {} });
  const definition = index
    .definitions("total")
    .find(({ file, symbol }) => marks.includes(`${file}:${symbol.nameLine} @def`));
  if (!definition) throw new Error("the definition is not in the index");
  const found = (await findReferences(index, definition)).map(
    ({ file, line, isCall, isByNameAlone }) => `${file}:${line} @${isCall ? "call" : "ref"}${isByNameAlone ? "?" : ""}`,
  );
  expect(found.sort()).toEqual(marks.filter((mark) => !mark.endsWith("@def")).sort());
});
