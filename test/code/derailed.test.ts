import { expect, test } from "vitest";
import { parseFile } from "../../src/code/parse/parse";
import { qualifiedName } from "../../src/code/parse/symbol";

async function listed(path: string, text: string) {
  const { symbols = [] } = (await parseFile(path, text)) ?? {};
  return symbols.map((symbol) => `${symbol.firstLine}-${symbol.lastLine} ${qualifiedName(symbol)}`);
}

test.each([
  ["a.py", "limits = max(1,\n\ndef open():\n    pass\n\ndef close():\n    pass\n"],
  ["a.ts", "const limits = max([1,\n\nfunction open() {\n}\n\nfunction close() {\n}\n"],
  ["a.go", "func limits() { if x {\n\nfunc open() {\n}\n\nfunc close() {\n}\n"],
  ["a.c", "int limits(void) { if (x) {\n\nvoid open(void) {\n}\n\nvoid close(void) {\n}\n"],
])("%s: what follows an unclosed bracket is found, with its own lines", async (path, text) => {
  for (const variant of [text, text.replaceAll("\n", "\r\n")]) {
    expect((await listed(path, variant)).slice(-2)).toEqual(["3-4 open", "6-7 close"]);
  }
});

test("a string that looks like code stays a string beside an error", async () => {
  const text = "function f( {\n\nconst code = `\n\nfunction inside() {}\n`;\n\nfunction after() {}\n";
  const symbols = (await listed("a.ts", text)).join();
  expect(symbols).toContain("8-8 after");
  expect(symbols).not.toContain("inside");
});

test("a header's macros leave its outline whole", async () => {
  const guard = (code: string) => `#ifdef __cplusplus\n${code}\n#endif\n`;
  const text = `${guard('extern "C" {')}BEGIN_DECLS\n\nSHELF_API shelf_id shelf_open(void);\n${guard("}")}`;
  expect(await listed("a.h", text)).toEqual(["6-6 shelf_open"]);
  expect((await parseFile("a.h", text))?.isPartial).toBe(false);
});

test("an unindented directive or comment does not split a function that has an error", async () => {
  const text = "int open(void) {\n  if (a) b();\n\n#ifdef OLD\n  else\n#endif\n  c();\n\n// d();\n  return 0;\n}\n";
  expect(await listed("a.c", text)).toEqual(["1-11 open"]);
});
