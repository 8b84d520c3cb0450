import { expect, test } from "vitest";
import { parseFile } from "../../src/code/parse/parse";

const namesIn = async (path, text) => (await parseFile(path, text))?.symbols.map(({ name }) => name);

test.each([
  ["a.c", "void run(void) {\n  #define STEP 2\n  go();\n}\n", ["run", "STEP"]],
  ["a.c", "void run(void) {\n  struct pair { int a; } p;\n}\n", ["run", "pair"]],
  ["a.cpp", "void run() {\n  using Id = int;\n}\n", ["run", "Id"]],
  ["a.cpp", "struct Box : decltype(base) {\n  int size();\n};\n", ["Box", "size"]],
  ["a.cpp", "class Box {\n  // void old() {\n  int size();\n};\n", ["Box", "size"]],
  ["a.cpp", 'void run() {\n  go(R"(\n})");\n}\nvoid next() {}\n', ["run", "next"]],
  ["a.cpp", "void run() {\n  go(); /* was\n  } */\n}\nvoid next() {}\n", ["run", "next"]],
  ["a.cs", "class A {\n  void Run() {\n    int Twice(int n) => n * 2;\n  }\n}\n", ["A", "Run", "Twice"]],
  ["a.cs", "class A {\n  void Run() {\n    void Log(\n      int n\n    ) {\n    }\n  }\n}\n", ["A", "Run", "Log"]],
  ["a.cs", "class A {\n  void Run() {\n    void Log(int n = 1) { }\n  }\n}\n", ["A", "Run", "Log"]],
  ["a.cs", "record Point(int X) {\n  int Y { get; }\n}\n", ["Point", "Y"]],
  ["a.cs", "record Point(\n  int X\n) {\n  int Y { get; }\n}\n", ["Point", "Y"]],
  ["a.cs", "struct Pair<A, B>(A a, B b)\n{\n  int Count { get; set; }\n}\n", ["Pair", "Count"]],
  ["a.cs", "struct Box<T> where T : new()\n{\n  int Size { get; }\n}\n", ["Box", "Size"]],
  ["a.cs", "struct Box<T> : IBox\n  where T : new()\n{\n  int Size { get; }\n}\n", ["Box", "Size"]],
  ["a.cs", "struct Pair\n  (int a)\n{\n  int Count { get; set; }\n}\n", ["Pair", "Count"]],
  ["a.cs", "class Box(int n)\n  : Base(n)\n{\n  const int Max = 1;\n}\n", ["Box", "Max"]],
])("a symbol inside a block is found: %s %j", async (path, text, names) => {
  expect(await namesIn(path, text)).toEqual(names);
});

test.each(["\n", "\r\n"])("what follows a body, or a macro's blank line, keeps its line: %j", async (ending) => {
  const lines = [
    "void a() {",
    "  first(1);",
    "  second(2);",
    "}",
    "#define B 1 \\",
    " ".repeat(9),
    "#include <c.h>",
    "int d() {}",
  ];
  const { symbols, imports } = await parseFile("a.c", lines.join(ending));
  expect(symbols.map(({ name, firstLine }) => `${name}:${firstLine}`)).toEqual(["a:1", "B:5", "d:8"]);
  expect(imports.map(({ line }) => line)).toEqual([7]);
});
