import { expect, test } from "vitest";
import { makeExcerpt } from "../../src/code/excerpt";
import { outline, read } from "../../src/index";
import { sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";

const names = (count: number) => Array.from({ length: count }, (_, n) => `step${n}`);
const functions = (count: number) =>
  names(count)
    .map((name) => `function ${name}(first, second) {\n}\n`)
    .join("");

test("a small file gets kinds, nesting, lines and signatures", async () => {
  const box = sandbox();
  box.write("cart.ts", "export class Cart {\n  total(\n    tax: number,\n  ): number {\n    return tax;\n  }\n}\n");
  expect((await outline({ paths: ["cart.ts"] }, box)).text).toBe(
    "[cart.ts, 7 lines]\n1-7 export class Cart\n 2-6 method total(tax: number): number\n",
  );
});

test("a large file gets names, and signatures once a budget allows them", async () => {
  const box = sandbox();
  box.write("a.js", functions(200));
  expect((await outline({ paths: ["a.js"] }, box)).text).toContain("\nfunction step0:1-2 step1:3-4 ");
  expect((await outline({ paths: ["a.js"], budget: 5000 }, box)).text).toContain(
    "\n1-2 function step0(first, second)\n",
  );
});

test("the pages of a folder keep the budget, and name each symbol once", async () => {
  const box = sandbox();
  for (const file of ["a.js", "lib/b.js", "ignored.js", "c.min.js"]) box.write(file, functions(100));
  box.write(".gitignore", "ignored.js\n");
  const seen: string[] = [];
  let from: string | undefined;
  do {
    const { text, files, next } = await outline({ paths: ["."], budget: 300, from }, box);
    expect(exactTokens(text)).toBeLessThanOrEqual(300);
    seen.push(...files.flatMap(({ file, symbols }) => symbols.map(({ name }) => `${file}#${name}`)));
    from = /--from (\S+)/.exec(next ?? "")?.[1];
  } while (from);
  expect(seen).toEqual(["a.js", "lib/b.js"].flatMap((file) => names(100).map((name) => `${file}#${name}`)));
});

test("a syntax error is marked, and a file without an outline is named", () => {
  const box = sandbox();
  box.write("a.ts", "function good() {}\nfunction bad( {\n");
  box.write("b.xyz", "text\n");
  const { status, stdout } = box.pith(["outline", "a.ts", "b.xyz"]);
  expect(status).toBe(1);
  expect(stdout).toContain("[a.ts, 2 lines, partial: it has a syntax error]\n1 function good()\n");
  expect(stdout).toContain("b.xyz is in no language that pith parses; read it by range: pith read b.xyz:1-100");
});

test("a credential is masked in outlines and excerpts, and exact in a read", async () => {
  const box = sandbox();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const text = `function login(token = "${token}") {}\n`;
  box.write("a.js", text);
  expect(JSON.stringify(await outline({ paths: ["a.js"] }, box))).not.toContain(token);
  expect(makeExcerpt(text, [{ first: 1, last: 1 }]).text).not.toContain(token);
  expect((await read({ targets: ["a.js#login"] }, box)).text).toContain(text);
});
