import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { word } from "../../../../test/digest/samples/words";
import { viewOf } from "../../../../test/support/views";

const hits = (count) => lines(count, (n) => `src/unit${n >> 4}/handlers.ts:${n + 1}:  // TODO: ${word(n % 4)}`);

test("leaves another command's output alone", () => {
  const { text } = viewOf(`${hits(900)}==\n1.42.7\n`);
  expect(text).toContain("900 hits in 57 files");
  expect(text).toContain("1.42.7");
});

test("that was asked for keeps every hit, also one that it cannot read", () => {
  const { text } = viewOf(`${hits(160)}my notes:7:TODO: call back\n`, { askedFor: ["search"], budget: 100 });
  expect(text).toContain(`src/unit9/handlers.ts\n145,149,153,157:  // TODO: ${word(0)}\n`);
  expect(text).toContain("my notes:7:TODO: call back\n[161 shown, 0 omitted");
});

test("reads headings, and finds the definition", () => {
  const file = (n) => `src/${word(n)}.go\n${lines(9, (line) => `${line + 1}:\t${word(n * 9 + line)} := Load(path)`)}`;
  const { text } = viewOf(`${lines(90, file)}src/z.go\n40:func Load(path string) {\n`);
  expect(text).toContain("811 hits in 91 files");
  expect(text).toContain("src/z.go (1 hit)\n40: func Load(path string) {");
});
