// An edit changes what it names and nothing else: not a string, a neighbour, an annotation or a look-alike.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Edit } from "../../src/code/edit/request";
import { sandbox } from "../support/sandbox";
import { tryEdit } from "./support";

describe("a string keeps its text", () => {
  // Each row has the file around `@`, the method, its new text, and that text in its place.
  test.each([
    [
      "a.py",
      "class A:\n@\n",
      "    def f(s):\n        pass",
      'def f(s):\n    return """a\nb\n"""',
      '    def f(s):\n        return """a\nb\n"""',
    ],
    ["a.ts", "class A {\n@\n}\n", "  f() {}", "f() {\n  return `a\n b`;\n}", "  f() {\n    return `a\n b`;\n  }"],
    ["a.ts", "class A {\n@\n}\n", "  f() {}", "f() {\n    return `a\nb`;\n  }", "  f() {\n    return `a\nb`;\n  }"],
    ["a.rs", "impl A {\n@\n}\n", "  fn f() {}", 'fn f() {\n  r#"a\nb"#;\n}', '  fn f() {\n    r#"a\nb"#;\n  }'],
    ["a.rb", "class A\n@\nend\n", "  def f\n  end", "def f\n  <<E\na\nE\nend", "  def f\n    <<E\na\nE\n  end"],
    [
      "a.sh",
      "if a; then\n@\nfi\n",
      "  f() { a; }",
      "f() {\n  cat <<E\n\n a\nE\n}",
      "  f() {\n    cat <<E\n\n a\nE\n  }",
    ],
    [
      "a.php",
      "<?php\nclass A {\n@\n}\n",
      "  function f() {}",
      "function f() {\n  return <<<E\n a\nE;\n}",
      "  function f() {\n    return <<<E\n a\nE;\n  }",
    ],
    [
      "a.cs",
      "class A {\n@\n}\n",
      "  void f() {}",
      'void f() {\n  g(@"a\nb");\n}',
      '  void f() {\n    g(@"a\nb");\n  }',
    ],
    [
      "a.cpp",
      "class A {\n@\n};\n",
      "  void f() {}",
      'void f() {\n  g(R"(a\nb)");\n}',
      '  void f() {\n    g(R"(a\nb)");\n  }',
    ],
    [
      "a.java",
      "class A {\n@\n}\n",
      "  void f() {}",
      'void f() {\n  g("""\n a\n""");\n}',
      '  void f() {\n    g("""\n a\n""");\n  }',
    ],
    [
      "a.kt",
      "class A {\n@\n}\n",
      "  fun f() {}",
      'fun f() {\n  g("""a\nb""")\n}',
      '  fun f() {\n    g("""a\nb""")\n  }',
    ],
    [
      "a.swift",
      "class A {\n@\n}\n",
      "  func f() {}",
      'func f() {\n  g("""\n a\n""")\n}',
      '  func f() {\n    g("""\n a\n""")\n  }',
    ],
    [
      "a.lua",
      "do\n@\nend\n",
      "  function f() end",
      "function f()\n  g([[a\nb]])\nend",
      "  function f()\n    g([[a\nb]])\n  end",
    ],
    ["a.html", "<body>\n@\n</body>\n", '  <p id="f"></p>', '<pre id="f">a\nb</pre>', '  <pre id="f">a\nb</pre>'],
    ["a.yml", "a:\n@\n", "  f: 1", "f: |\n x\n  y", "  f: |\n   x\n    y"],
  ])("in a method of %s: case %#", async (file, around, old, sent, placed) => {
    for (const eol of ["\n", "\r\n"]) {
      const withMethod = (method: string) => around.replace("@", method).replaceAll("\n", eol);
      expect((await tryEdit(file, withMethod(old), { symbol: "f", new: sent })).after).toBe(withMethod(placed));
    }
  });

  test("and goes with the constant that it is the heredoc of", async () => {
    const { after } = await tryEdit("a.rb", "A = <<E.strip\na\nE\nB = 1\n", { symbol: "A", new: "A = 2" });
    expect(after).toBe("A = 2\nB = 1\n");
  });

  test.each<[string, string, Edit, string]>([
    [
      "a.go",
      "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n",
      { old: "if a {\n  b()\n}", new: "if a {\n  b(`x\n  y`)\n}" },
      "func f() {\n\tif a {\n\t\tb(`x\n  y`)\n\t}\n}\n",
    ],
    [
      "a.py",
      'if a:\n  if b:\n    c("""x\ny""")\n',
      { old: 'if b:\n  c("""x\ny""")', new: 'if d:\n  c("""x\nz""")' },
      'if a:\n  if d:\n    c("""x\nz""")\n',
    ],
    ["a.js", "{\n  f(a,  b);\n}\n", { old: "f(a, b);", after: "g(`x\ny`);" }, "{\n  f(a,  b);\n  g(`x\ny`);\n}\n"],
    ["a.dart", "  f(a,  b);\n", { old: "f(a, b);", new: "f('''x\ny''');\ng();" }, "  f('''x\ny''');\n  g();\n"],
  ])("with a loose old in %s", async (file, text, edit, after) => {
    expect((await tryEdit(file, text, edit)).after).toBe(after);
  });
});

describe("a neighbour", () => {
  test.each([
    ["a.ts", "const a = 1; --n;\n", "const a = 2;"],
    ["a.ts", "class A {\n  a() {} #bar() {}\n}\n", "a() { b; }"],
    ["a.py", "a = b = 1\n", "a = 2"],
    ["a.go", "package p\nvar a, b = 1, 2\n", "var a = 3 // b"],
    ["a.go", "package p\nconst (\n\tb, a = 1, 2\n)\n", "a = 3"],
    ["a.c", "int a = 1, b;\n", "int a = 2;"],
    ["a.c", "int b(void), a(void);\n", "int a(int);"],
    ["a.java", "class A {\n  static final int a = 1, b = 2;\n}\n", "static final int a = 3;"],
    ["a.js", "exports.b = exports.a = () => {};\n", "exports.a = 1;"],
    ["a.js", "const a = 1; /* x\n y */\n", "const a = 2;"],
    ["a.rb", "class A\n  attr_reader :a, :b\nend\n", "attr_accessor :a"],
    ["a.swift", "let a = 1, b = 2\n", "let a = 3"],
  ])("in %s %j is not taken along", async (file, text, added) => {
    for (const edit of [{ new: added }, { delete: true }]) {
      const said = expect.stringMatching(/shares a line|would also remove/);
      expect(await tryEdit(file, text, { symbol: "a", ...edit })).toEqual({ said });
    }
  });

  test("may be written again", async () => {
    const { after } = await tryEdit("a.go", "package p\nvar a, b = 1, 2\n", { symbol: "a", new: "var a, b = 3, 2" });
    expect(after).toBe("package p\nvar a, b = 3, 2\n");
  });

  test.each([
    ["const a = 2;", "const a = 2; // why\n"],
    ["const a = 2; // because", "const a = 2; // because\n"],
    ['const a = "//";', 'const a = "//"; // why\n'],
  ])("that is a comment stays, unless %j has its own", async (added, after) => {
    expect((await tryEdit("a.ts", "const a = 1; // why\n", { symbol: "a", new: added })).after).toBe(after);
  });

  test("is not taken along by a symbol that lacks a brace", async () => {
    const text = "class A {\n  void a() {\n    if (b) {\n  }\n  void c() {\n  }\n}\n";
    const { said } = await tryEdit("a.java", text, { symbol: "a", new: "void a() {}" });
    expect(said).toContain("cannot tell where a ends");
  });

  test.each([
    ["a.ts", "const b = 1,\n  a = 2;\nc = 3;\n", undefined],
    ["a.h", "class A {\n  DECLARE_TYPE\n  void a();\n};\n", "class A {\n  DECLARE_TYPE\n};\n"],
    ["a.go", "package p\nvar a, _ = f()\n", "package p\n"],
    ["a.yml", "b: 1\na: |\n  x\n", "b: 1\n"],
  ])("in %s %j survives a deletion", async (file, text, after) => {
    expect((await tryEdit(file, text, { symbol: "a", delete: true })).after).toBe(after);
  });

  test("is not searched for an old within the symbol", async () => {
    const edit = { symbol: "a", old: "1", new: "2", all: true };
    expect((await tryEdit("a.ts", "const a = 1; const b = 1;\n", edit)).after).toBe("const a = 2; const b = 1;\n");
  });

  test("does not receive what is inserted beside the symbol", async () => {
    const edit = { symbol: "a", after: "function c() {}" };
    expect((await tryEdit("a.js", "function a() {} function b() {\n}\n", edit)).after).toBeUndefined();
  });

  test.each([
    ["a.sh", "#!/bin/sh\n", "# Why.\nf() { a; }\n"],
    ["a.py", "#!/usr/bin/env python\n# -*- coding: utf-8 -*-\n", "def f():\n    pass\n"],
    ["a.rb", "# frozen_string_literal: true\n", "def f\nend\n"],
    ["a.rs", "//! The crate.\n", "fn f() {}\n"],
    ["a.ts", "// @ts-nocheck\n", "function f() {}\n"],
  ])("that heads the file %s stays first", async (file, head, symbol) => {
    expect((await tryEdit(file, head + symbol, { symbol: "f", delete: true })).after).toBe(head);
    expect((await tryEdit(file, head + symbol, { symbol: "f", before: "\n" })).after).toBe(`${head}\n${symbol}`);
  });
});

describe("an annotation", () => {
  test.each([
    [
      "a.h",
      "class A {\n  GENERATED_BODY()\n",
      "  /** Why. */\n  UFUNCTION(Server)\n  void f();\n",
      "  void g();\n};\n",
      "UFUNCTION(Server)",
    ],
    [
      "a.h",
      "class A {\n",
      '  UFUNCTION(A,\n    meta=(B="c"))\n  int f() { return 1; }\n',
      "  void g();\n};\n",
      'UFUNCTION(A, meta=(B="c"))',
    ],
    ["a.h", "class A {\n", "  Q_INVOKABLE\n  void f();\n", "  void g();\n};\n", "Q_INVOKABLE"],
    ["a.c", "", 'LIB_DEPRECATED("no")\nint f(void);\n', "int g(void);\n", 'LIB_DEPRECATED("no")'],
    ["a.h", "class A {\n", "  MY_CALL\n  void f();\n", "};\n", "MY_CALL"],
    ["a.kt", "", "@A\n@B(1)\nfun f() {}\n", "fun g() {}\n", "@A, @B"],
    ["a.rs", "", "#[test] // why\nfn f() {}\n", "fn g() {}\n", "#[test]"],
    ["a.ts", "class A {\n", "  @Get() // why\n  f() {}\n", "  g() {}\n}\n", "@Get()"],
    ["a.rb", "class A\n", "  sig { void }\n  def f\n  end\n", "  def g\n  end\nend\n", "sig { void }"],
  ])("in %s goes with its symbol: case %#", async (file, head, symbol, tail, name) => {
    const text = head + symbol + tail;
    const said = expect.stringContaining(`also removed ${name}`);
    expect(await tryEdit(file, text, { symbol: "f", delete: true })).toEqual({ after: head + tail, said });
    expect((await tryEdit(file, text, { symbol: "f", before: "\n" })).after).toBe(`${head}\n${symbol}${tail}`);
  });

  test.each(["RPC_CALL(x)", "RPC_CALL(x,\n    y)", "RPC_CALL(x)\n  // Why."])(
    "that may be none, as %j, stops a deletion",
    async (macro) => {
      const text = `class A {\n  ${macro}\n  void f();\n  void g();\n};\n`;
      expect((await tryEdit("a.h", text, { symbol: "f", delete: true })).said).toContain("RPC_CALL may belong to f");
    },
  );

  test.each([
    [
      "a.py",
      '@route("/a")\n@login_required\ndef f():\n    pass\n',
      '@route("/b")\ndef f():\n    pass',
      "@login_required",
    ],
    ["a.java", "class A {\n  @B @Secured(1)\n  void f() {}\n}\n", "@B\nvoid f() {}", "@Secured(1)"],
    ["a.cs", "class A {\n  [B]\n  [Authorize]\n  void f() {}\n}\n", "[B]\nvoid f() {}", "[Authorize]"],
    ["a.swift", "@objc\n@MainActor\nfunc f() {}\n", "@objc\nfunc f() {}", "@MainActor"],
    ["a.php", "<?php\n#[B]\n#[Auth]\nfunction f() {}\n", "#[B]\nfunction f() {}", "#[Auth]"],
    ["a.kt", "class A {\n  @B\n  @Auth\n  fun f() {}\n}\n", "@B\nfun f() {}", "@Auth"],
  ])("that new text in %s leaves out is named", async (file, text, added, name) => {
    expect((await tryEdit(file, text, { symbol: "f", new: added })).said).toContain(`also removed ${name}\n`);
  });
});

test.each(["old", "symbol", "at"])("an empty %s deletes no file", (field) => {
  const { pith, write } = sandbox();
  const path = write("z.py", "a = 1\n");
  const input = JSON.stringify({ edits: [{ file: "z.py", [field]: "", delete: true }] });
  expect(pith(["edit"], { input })).toMatchObject({ status: 2, stderr: expect.stringContaining(`${field} is empty`) });
  expect(readFileSync(path, "utf8")).toBe("a = 1\n");
});

describe("a loose old", () => {
  test.each<[string, string, Edit, string]>([
    ["a.js", 's.split("");\n', { old: 's.split(" ")', new: "t" }, "a string differs"],
    ["a.ex", 'split("a  b")\n', { old: 'split("a b")', new: "t" }, "a string differs"],
    ["a.py", 'x = """a\n  b"""\n', { old: 'x = """a\nb"""', new: "t" }, "a string differs"],
    ["a.js", "s.match(/a, b/);\n", { old: "/a,b/", new: "t" }, "a string differs"],
    ["a.js", 'f("it’s");\n', { old: 'f("it\'s")', new: "t" }, "a string differs"],
    ["a.sh", "echo '$a'\n", { old: 'echo "$a"', new: "t" }, "a string differs"],
    ["a.yml", "a: b, c\n", { old: "a: b,c", new: "a: d" }, "a string differs"],
    ["a.sh", "rm /a /b\n", { old: "rm /a/b", new: "t" }, "a space that matters"],
    ["Makefile", "clean:\n\trm /tmp/x /y\n", { old: "rm /tmp/x/y", new: "t" }, "a space that matters"],
    ["a.js", "function f() {\n  return\n  g();\n}\n", { old: "return g();", new: "t();" }, "a line break that matters"],
    ["a.js", "// note\nfoo()\n", { old: "note foo()", new: "note bar()" }, "a comment ends elsewhere"],
    ["a.py", "# note foo()\n", { old: "note\nfoo()", new: "note\nbar()" }, "a comment ends elsewhere"],
    ["a.js", "f(a,  b); g();\n", { old: "f(a, b);", new: "f(a); // why" }, "edge of a comment"],
    ["a.js", "x = a + b + tax;\n", { old: "a+b", new: "a + b + tax" }, "there already"],
    ["a.js", "x = round(a + b);\n", { old: "a+b", new: "round(a + b)", all: true }, "there already"],
  ])("does not match in %s %j", async (file, text, edit, cause) => {
    expect(await tryEdit(file, text, edit)).toEqual({ said: expect.stringContaining(cause) });
  });

  test.each<[string, Edit]>([
    ["f(a+b);\nf(a + b);\n", { old: "f(a+b);", new: "g();" }],
    ["f(a+b);\r\nf(a + b);\r\n", { old: "f(a+b);\n", delete: true }],
    ["{\n  f();\n}\nf();\n", { old: "  f();", new: "  g();", all: true }],
  ])("that is sent again leaves the look-alike in %j, unless it names the place", (text, edit) => {
    const { pith, write } = sandbox();
    const path = write("a.js", text);
    const send = (more = {}) => pith(["edit"], { input: JSON.stringify([{ file: "a.js", ...edit, ...more }]) });
    expect(send().status).toBe(0);
    const once = readFileSync(path, "utf8");
    const { status, stdout } = send();
    expect([status, readFileSync(path, "utf8")]).toEqual([1, once]);
    const [, anchor] = /only looks like it.*anchor (\d+)/.exec(stdout);
    expect(send({ at: `${anchor}:${once.trimEnd().split("\n").length}` }).status).toBe(0);
  });

  test("matches the one place whose string is the same", async () => {
    const { after } = await tryEdit("a.js", 'f(a,  "");\nf(a,  " ");\n', { old: 'f(a, " ")', new: "g()" });
    expect(after).toBe('f(a,  "");\ng();\n');
  });
});

test.each([
  ["a.c", "#pragma omp declare simd\nint b(void) { return 1; }\nint c;\n", "int c;\n"],
  ["a.c", "#pragma once\nint b(void) { return 1; }\nint c;\n", "#pragma once\nint c;\n"],
  [
    "a.rb",
    'class A\n  desc "b", "Does"\n  method_option :x\n  def b; end\n  def c; end\nend\n',
    "class A\n  def c; end\nend\n",
  ],
  ["a.rb", 'class A\n  desc "All"\n  def b; end\n  def c; end\nend\n', 'class A\n  desc "All"\n  def c; end\nend\n'],
])("a line above a deleted symbol goes with it only if it describes that symbol: %s %j", async (file, text, after) => {
  expect((await tryEdit(file, text, { symbol: "b", delete: true })).after).toBe(after);
});

describe("a Go directive", () => {
  test("goes with its symbol across a blank line", async () => {
    const text = "package a\n\n//go:embed a.txt\n\nvar b string\nvar c string\n";
    expect((await tryEdit("a.go", text, { symbol: "b", delete: true })).after).toBe("package a\n\nvar c string\n");
  });

  test("is named only if it went", async () => {
    const said = async (fresh: string) =>
      (await tryEdit("a.go", "package a\n\n//go:noinline\nfunc F() {}\n", { symbol: "F", new: fresh })).said;
    expect(await said("// F does.\nfunc F() { g() }")).toContain("also removed //go:noinline");
    expect(await said("//go:noinline\nfunc F() { g() }")).not.toContain("also");
  });
});

describe("new text", () => {
  test.each([
    ["a.tsx", 'x = <a href="?b=1&c=2">Q&A & more</a>;'],
    ["a.jsx", "x = <p>R&D</p>;"],
    ["a.ts", 'f<typeof import("./m")>();'],
    ["a.ts", 'export type * from "./m";'],
    ["a.py", "def f[T = int](a: T): pass"],
    ["a.rs", 'unsafe extern "C" { pub safe fn a(); }'],
    ["a.css", "@media (width >= 48rem) { a { color: red } }"],
    ["a.css", "@container card (min-width: 400px) { a { color: red } }"],
    ["a.html", '<a href="?b=1&c=2">Q & A < B</a>'],
    ["a.h", "class A {\n  Q_OBJECT\nprivate slots:\n  void f();\nsignals:\n  void g();\n};"],
    ["a.c", "void f() {\n  list_for_each(a, b) {\n    g(va_arg(a, struct b *));\n  }\n}"],
    ["a.yaml", "{{- if .Values.a }}\nb: {{ .Values.b | quote }}\n{{- end }}"],
    ["a.yaml", 'image: "{{ .Values.tag | default "latest" }}"'],
    ["a.yaml", "version: @project.version@"],
    ["a.toml", "{% if docs %}\nb = 1\n{% endif %}"],
    ["a.json", '{ "port": {{ port }} }'],
    ["a.ts", "const rows = sql<Row[]>`select 1`;"],
    ["a.ts", "abstract class A { abstract override readonly b: 2; }"],
    ["a.py", "class A[\n    T = int,\n]: pass"],
    ["a.py", "def f():\n    x = (a +\n  b)\n    return x"],
    ["a.go", "const ( a = iota; b )"],
    ["a.rs", "fn f() { let S { #[allow(unused)] a } = b; S { a, .. } = c; A::<-1>::new(); }"],
    ["a.rs", "type A = Box<dyn 'static + B>;"],
    ["a.php", "<?php class A { function __construct(public private(set) int $a) {} }"],
    ["a.php", "<?php use A\\{B, C,}; $a = clone($b, ['c' => 1]);"],
    ["a.rb", "f = ->(a; b) { a }"],
    ["a.c", "void f() {\n#ifdef A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}"],
    ["a.c", "void f() { ASSIGN(a, +=); M(a,,b); }"],
    ["a.cs", "static class E { extension(int[,,] a) { public int B => 1; } }"],
    ["a.sh", "f() if a; then b; fi; exec 3<>a"],
  ])("that is valid is applied to %s: %j", async (file, code) => {
    expect((await tryEdit(file, "\n", { after: code })).after).toBe(`\n${code}\n`);
  });

  test("that a grammar doubts is named", async () => {
    const { said } = await tryEdit("a.yaml", "a: 1\n", { after: "{{- if .Values.a }}\nb: 2\n{{- end }}" });
    expect(said).toMatch(/a.yaml:\d may have a syntax error/);
  });

  test.each([
    ["a.tsx", "x = <a>b & c</a"],
    ["a.ts", "f(a b);"],
    ["a.css", "a { color: red;"],
    ["a.c", "int f() { return 1;"],
    ["a.c", "int f() {\n  int a = 1\n  return a;\n}"],
    ["a.cs", "class A { int a = ; }"],
    ["a.sh", "if a; then b"],
    ["a.sh", 'echo "a'],
    ["a.yaml", `a: \${{ b }}\n c: [`],
    ["a.yaml", 'a: "{{ b | default("c") }}"'],
    ["a.json", '{{"a": 1}}'],
    ["a.toml", 'a = "{{ b }}"\nc ='],
    ["a.py", "x = a +\ny = 1"],
    ["a.py", "x = a +\nf(y)"],
    ["a.rs", "fn f() { g(a b); }"],
  ])("that is surely broken is refused in %s: %j", async (file, code) => {
    expect(await tryEdit(file, "\n", { after: code })).toEqual({ said: expect.stringContaining("new syntax error") });
  });
});
