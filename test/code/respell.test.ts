import { expect, test } from "vitest";
import { parseFile, withTree } from "../../src/code/parse/parse";

test.each([
  [
    "overloads without semicolons",
    "interface Map {\n  (a: A): Box<A>\n  /** Curried. */\n  <B>(b: B): B\n  size(): 1\n}\n",
  ],
  ["a generic arrow below a comment", "const same =\n  // as it is\n  <A>(a: A) => a\n"],
  ["a generic arrow that is returned", "const same = () =>\n  <A>(a: A) => a\n"],
  ["a generic function type after extends", "type Same<X> = X extends\n  <T>() => T ? 1 : 2\n"],
])("TypeScript with %s parses whole, with either line ending", async (_, text) => {
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    expect((await parseFile("a.ts", saved))?.isPartial).toBe(false);
  }
});

test("a C macro is hidden from the outline's parse, and stays in the tree that references read", async () => {
  const text = "EXPORT int open(void) { return 0; }\n";
  expect(await parseFile("a.c", text)).toMatchObject({ isPartial: false, symbols: [{ name: "open" }] });
  expect(await withTree("a.c", text, ({ rootNode }) => rootNode.text)).toContain("EXPORT");
});

test.each([
  ["an escaped backtick", "type Hint = `use \\`class Self<Self>()({ ... })\\``"],
  ["an escaped placeholder", "type Open = `\\${`"],
  ["a backslash that ends a template", "const slash = `\\\\`"],
  ["a variance annotation", "interface Box<in out T> {}"],
])("TypeScript and TSX keep what follows %s", async (_, line) => {
  for (const path of ["a.ts", "a.tsx"]) {
    const parsed = await parseFile(path, `${line}\n\nfunction next() {}\n\nconst last = () => \`a\`\n`);
    expect(parsed).toMatchObject({ isPartial: false, symbols: [{ firstLine: 1 }, { name: "next" }, { name: "last" }] });
  }
});
