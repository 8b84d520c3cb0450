import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { viewOf } from "../../../../test/support/views";

const fetching = lines(400, (n) => `Fetching gem${n} 1.${n}`);

test("counts an unknown installer's steps, and keeps the odd ones", () => {
  const { text, shapes } = viewOf(`${fetching}Fetching gem7 failed\nFetching from the spare mirror instead\n`);
  expect(shapes).toContain("progress");
  for (const fact of ["400x Fetching", "gem7 failed", "spare mirror"]) expect(text).toContain(fact);
});

test("says where a silent failure stopped", () => {
  expect(viewOf(fetching, { failed: true }).text).toContain("400: Fetching gem399 1.399");
});
