import { expect, test } from "vitest";
import { viewOf } from "../../../../test/support/views";

const view = (text, printsFiles = true) => viewOf(text, { printsFiles });

test("long paragraphs are paged whole, and the next page starts where this one stops", () => {
  const paragraph = (n) => `Chapter ${n} tells of the harbour. ${"The boats come in with the tide. ".repeat(50)}End.`;
  const { text, lines } = view(Array.from({ length: 40 }, (_, n) => paragraph(n)).join("\n"));
  const rows = text.split("\n").slice(1, -2);
  expect(rows).toEqual(Array.from({ length: lines.shown }, (_, n) => `${n + 1}: ${paragraph(n)}`));
  expect(text).toContain(`pith get 0123456789 ${lines.shown + 1}-,`);
});

test.each([true, false])("a line that is mostly cut is not counted as shown (asked for: %s)", (printsFiles) => {
  const { text, lines } = view("the sea and the sky ".repeat(5000), printsFiles);
  expect(lines).toEqual({ total: 1, shown: 0, omitted: 1 });
  expect(text).toMatch(/^\[pith\] 97\.7 KB, 1 line\n1: the sea and the sky/);
});

test("source that quotes a tool's output is paged all the same", () => {
  const source = Array.from({ length: 900 }, (_, n) => `const case${n} = \`\ncart.c:${n + 1}:4: error: no total\n\`;`);
  expect(view(source.join("\n")).shapes).toEqual(["page"]);
});
