// The contract that every folder of languages/ keeps. `vitest -u` writes a new language's outline.txt.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Node } from "web-tree-sitter";
import { parseFile, withTree } from "../../src/code/parse/parse";
import { type ParsedFile, qualifiedName } from "../../src/code/parse/symbol";

const LANGUAGES = join(__dirname, "../../languages");

const nodesOf = (node: Node): Node[] => [node, ...node.children.flatMap(nodesOf)];

function outline({ symbols, imports }: ParsedFile, text: string): string {
  const lines = [
    ...imports.map(({ line, specifier, names }) => `${line} import ${specifier} ${names.join(" ")}`),
    ...symbols.map((symbol) => {
      const signature = text.slice(...symbol.signature).replace(/\s+/g, " ");
      const range = `${symbol.firstLine}-${symbol.lastLine}`;
      return `${"  ".repeat(symbol.depth)}${range} ${symbol.kind} ${qualifiedName(symbol)} | ${signature}`;
    }),
  ];
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

describe.each(readdirSync(LANGUAGES))("%s", (language) => {
  const folder = join(LANGUAGES, language);
  const fixture = readdirSync(folder).find((name) => name.startsWith("fixture.")) as string;
  const text = readFileSync(join(folder, fixture), "utf8");
  const parse = async (variant: string) => (await parseFile(fixture, variant)) as ParsedFile;

  test("the fixture has the expected outline", async () => {
    const parsed = await parse(text);
    expect(parsed).toMatchObject({ language, isPartial: false });
    await expect(outline(parsed, text)).toMatchFileSnapshot(join(folder, "outline.txt"));
  });

  test("CRLF and a missing final newline change nothing", async () => {
    const variant = text.trimEnd().replaceAll("\n", "\r\n");
    expect(outline(await parse(variant), variant)).toBe(outline(await parse(text), text));
  });

  test("characters of several bytes move no offset", async () => {
    // Every language has a comment or a string, and a space in either can hold anything.
    const at = await withTree(fixture, text, ({ rootNode }) => {
      const holders = nodesOf(rootNode).filter(({ type }) => /comment|string|^inline$|^text$/.test(type));
      return holders
        .map((node) => node.startIndex + node.text.search(/(?<=\w)\w/))
        .find((at, i) => at > holders[i].startIndex);
    });
    expect(at).toBeDefined();
    const variant = `${text.slice(0, at)}🧾é${text.slice(at)}`;
    expect(outline(await parse(variant), variant).replaceAll("🧾é", "")).toBe(outline(await parse(text), text));
  });

  test("a syntax error is reported, and what stands before it is still found", async () => {
    const [whole, broken] = [await parse(text), await parse(`${text}\n)]} <<" = (\n`)];
    expect(broken.isPartial).toBe(language !== "markdown");
    expect(broken.symbols.map(qualifiedName)).toContain(qualifiedName(whole.symbols[0]));
  });

  test("wherever the file is cut, each symbol's parts lie in order within it", async () => {
    for (let length = text.length; length >= 0; length -= 37) {
      for (const { span, signature, body = [span[1], span[1]], ...symbol } of (await parse(text.slice(0, length)))
        .symbols) {
        for (const order of [
          [0, span[0], ...signature, ...body, span[1], length],
          [symbol.firstLine, symbol.nameLine, symbol.lastLine],
        ]) {
          expect(order, `${symbol.name}, cut at ${length}`).toEqual(order.toSorted((a, b) => a - b));
        }
      }
    }
  });
});
