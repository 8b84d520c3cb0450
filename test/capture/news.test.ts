// What is passed on while a command runs, when its lines come one at a time.

import { expect, test } from "vitest";
import { News } from "../../src/output/run/news";
import { bufferSource } from "../../src/text/bytes";

function told(...lines: string[]) {
  const news = new News(0, 1);
  return lines.map((_, at) => news.take(bufferSource(Buffer.from(`${lines.slice(0, at + 1).join("\n")}\n`)))).join("");
}

test("an error that only names a private key silences nothing", () => {
  const lines = ["Error: Expecting: ANY PRIVATE KEY", "Listening on :5173"];
  expect(told(...lines)).toBe(`1: ${lines[0]}\n2: ${lines[1]}\n`);
});

test("a key's body is kept back, whatever else its first line says", () => {
  const [begin, end] = ["BEGIN", "END"].map((edge) => `BACKEND -----${edge} PRIVATE KEY-----`);
  const shown = told(begin, "Bgkq".repeat(16), end, "Listening on :5173");
  expect(shown).toBe(`3: ${end}\n4: Listening on :5173\n`);
});
