import { describe, expect, test } from "vitest";
import { graph } from "../../src/index";
import { sandbox } from "../support/sandbox";

type Files = Record<string, string | Buffer>;
const empty = (names: string): Files => Object.fromEntries(names.split(" ").map((name) => [name, "\n"]));
const importing = (...specifiers: string[]) => specifiers.map((each) => `import "${each}";\n`).join("");

/** What the first file imports: `?` marks a likeness of names, `!` a missing file and `*` an external module. */
async function importsOf(files: Files): Promise<string> {
  const box = sandbox();
  box.write(".git/HEAD", "");
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  const result = await graph({ kind: "deps", target: Object.keys(files)[0] }, box);
  if (result.kind !== "deps") throw new Error(result.kind);
  const marks = { local: "", external: "*", unresolved: "!" };
  return result.entries
    .flatMap(({ relation, name, isByNameAlone }) =>
      relation === "importer" ? [] : `${isByNameAlone ? "?" : marks[relation]}${name}`,
    )
    .join(" ");
}

const TSCONFIG = '{ // aliases\r\n"compilerOptions": { "paths": { "@/*": ["./src/*"], "@/ui/*": ["./ui/*"], }, }, }';
const ALIASED = { "src/a.ts": importing("@/b", "@/ui/c"), ...empty("src/b.ts ui/c.tsx src/ui/c.ts") };

const CASES: [title: string, files: Files, expected: string][] = [
  [
    "relative paths, index files and .js for .ts",
    {
      "src/a.ts": importing("./b.js", "./c", "..", "./d.json", "./é f.service", "./gone", "react", "constructor"),
      ...empty("src/b.ts src/b.js src/c/index.tsx index.mjs src/d.json"),
      "src/é f.service.ts": "\n",
    },
    "src/b.ts src/c/index.tsx index.mjs src/d.json src/é f.service.ts *react *constructor !./gone",
  ],
  [
    "a folder beside a file of its name",
    { "a/b/c.ts": importing(".", "../b"), ...empty("a/b.ts a/b/index.ts") },
    "a/b/index.ts a/b.ts",
  ],
  [
    "tsconfig paths, with comments and a BOM",
    { ...ALIASED, "tsconfig.json": `\ufeff${TSCONFIG}` },
    "src/b.ts ui/c.tsx",
  ],
  [
    "a UTF-16 tsconfig",
    { ...ALIASED, "tsconfig.json": Buffer.from(`\ufeff${TSCONFIG}`, "utf16le") },
    "src/b.ts ui/c.tsx",
  ],
  [
    "an extended tsconfig",
    { ...ALIASED, "src/tsconfig.json": '{"extends":"../base"}', "base.json": TSCONFIG },
    "src/b.ts ui/c.tsx",
  ],
  ["a tsconfig that extends itself", { ...ALIASED, "tsconfig.json": '{"extends":"./tsconfig"}' }, "*@/b *@/ui/c"],
  [
    "broken manifests",
    { ...ALIASED, "tsconfig.json": '{"compilerOptions":{"paths":7', "package.json": "null" },
    "*@/b *@/ui/c",
  ],
  [
    "workspaces, through their sources",
    {
      "app/a.ts": importing("@shop/core", "@shop/core/tax", "#db"),
      "app/package.json": '{"imports":{"#db":"./db.js"}}',
      "core/package.json":
        '{"name":"@shop/core","exports":{".":{"import":"./dist/main.js"},"./*":"./dist/parts/*.js"}}',
      ...empty("app/db.ts core/src/main.ts core/src/parts/tax.ts"),
    },
    "core/src/main.ts core/src/parts/tax.ts app/db.ts",
  ],
  [
    "a tsconfig whose base is not installed",
    { ...ALIASED, "tsconfig.json": '{"extends":"@tsconfig/node20","compilerOptions":{"paths":{"@/*":["src/*"]}}}' },
    "src/b.ts src/ui/c.ts",
  ],
  [
    "an export under a condition of the project's own",
    {
      "a.ts": importing("core"),
      "core/package.json": '{"name":"core","exports":{"types":"./x.d.ts","dev":"./main.ts","default":"./x.js"}}',
      ...empty("core/main.ts"),
    },
    "core/main.ts",
  ],
  [
    "Python modules and packages",
    {
      "src/shop/web/a.py":
        "import json\nimport shop.tax\nfrom . import b\nfrom .. import VERSION\nfrom ..db import open\n",
      ...empty("src/shop/__init__.py src/shop/web/__init__.py src/shop/web/b.py src/shop/tax.py src/shop/db.py"),
      ...empty("src/shop/json.py tools/json.py"),
    },
    "src/shop/tax.py src/shop/web/b.py src/shop/__init__.py src/shop/db.py *json",
  ],
  [
    "Go packages",
    {
      "main.go": 'package main\nimport (\n"fmt"\n"example.com/shop/cart"\n"example.com/shopping"\n)\n',
      "go.mod": "module example.com/shop\r\n",
      ...empty("cart/a.go cart/b.go cart/a_test.go"),
    },
    "cart/ *fmt *example.com/shopping",
  ],
  [
    "Rust modules and crates",
    {
      "app/src/a.rs":
        "mod b;\nuse super::c::C;\nuse crate::{d::{self, e::E as F}, Top};\nuse shop_core::tax;\nuse std::fmt;\n",
      "core/Cargo.toml": '[package]\nname = "shop-core"\n',
      ...empty(
        "app/src/main.rs app/src/a/b.rs app/src/c.rs app/src/d/mod.rs app/src/d/e.rs core/src/lib.rs core/src/tax.rs",
      ),
    },
    "app/src/a/b.rs app/src/c.rs app/src/d/mod.rs app/src/d/e.rs app/src/main.rs core/src/tax.rs *std::fmt",
  ],
  [
    "Java classes, members and packages",
    {
      "src/main/java/shop/A.java":
        "import shop.cart.Cart;\nimport static shop.Tax.RATE;\nimport shop.db.*;\nimport java.util.List;\n",
      "src/main/java/shop/cart/Cart.java": "package shop.cart;\nclass Cart {}\n",
      "src/main/java/shop/Tax.java": "package shop;\nclass Tax {}\n",
      "src/main/java/shop/db/Row.java": "package shop.db;\nclass Row {}\n",
    },
    "src/main/java/shop/cart/Cart.java src/main/java/shop/Tax.java src/main/java/shop/db/Row.java *java.util.List",
  ],
  [
    "C# namespaces",
    {
      "A.cs": "using System;\nusing Shop.Carts;\n",
      "x/B.cs": "namespace Shop.Carts { class Cart {} }\n",
      "System/C.cs": "namespace Shop.System;\nclass C {}\n",
    },
    "x/B.cs *System",
  ],
  [
    "Kotlin functions",
    {
      "A.kt": "import shop.tax.rate\n",
      "shop/tax/Rates.kt": "package shop.tax\nfun rate() = 1\n",
      "shop/tax/Other.kt": "package shop.tax\nfun other() = 1\n",
    },
    "shop/tax/Rates.kt",
  ],
  [
    "PHP namespaces and requires",
    {
      "a.php": "<?php\nuse App\\Models\\Cart;\nrequire 'b.php';\n",
      "src/Cart.php": "<?php\nnamespace App\\Models;\nclass Cart {}\n",
      ...empty("b.php"),
    },
    "src/Cart.php b.php",
  ],
  [
    "includes",
    {
      "src/a.c": '#include "b.h"\n#include <shop/c.h>\n#include <stdio.h>\n',
      ...empty("src/b.h other/b.h include/shop/c.h"),
    },
    "src/b.h ?include/shop/c.h *<stdio.h>",
  ],
  [
    "Ruby",
    {
      "lib/shop/a.rb": 'require "shop/b"\nrequire_relative "c"\nrequire "json"\n',
      ...empty("lib/shop/b.rb lib/shop/c.rb"),
    },
    "lib/shop/b.rb lib/shop/c.rb *json",
  ],
  [
    "Lua",
    { "a.lua": 'require("shop.b")\nrequire("c")\n', ...empty("lua/shop/b.lua c/init.lua") },
    "lua/shop/b.lua c/init.lua",
  ],
  [
    "a Swift module",
    { "App.swift": "import Cart\nimport UIKit\n", ...empty("Sources/Cart/A.swift Sources/Cart/B.swift") },
    "Sources/Cart/ *UIKit",
  ],
  ["a sourced script", { "a.sh": 'source "$HERE/lib/b.sh"\n', ...empty("tools/lib/b.sh") }, "?tools/lib/b.sh"],
  [
    "a Terraform module",
    { "main.tf": 'module "net" {\n  source = "./net"\n}\n', ...empty("net/a.tf net/b.tf") },
    "net/",
  ],
];

describe("imports are resolved for", () => {
  test.each(CASES)("%s", async (_, files, expected) => expect(await importsOf(files)).toBe(expected));
});
