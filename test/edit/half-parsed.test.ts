// Anchored edits in a file that the grammar never read whole, where the ends of symbols are guesses.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox";

const UNREADABLE = "int = = ;\n";

function editAfter(before, line, after) {
  const { pith, write } = sandbox();
  write("a.c", before + UNREADABLE);
  const [{ anchor }] = JSON.parse(pith(["read", "a.c", "--json"]).stdout).slices;
  const path = write("a.c", after + UNREADABLE);
  const { status } = pith(["edit", "--force"], { input: JSON.stringify([{ at: `${anchor}:${line}`, new: "EDITED" }]) });
  return status === 0 ? readFileSync(path, "utf8").replace(UNREADABLE, "") : "refused";
}

test("a line that keeps its neighbour and its heads is edited, whatever symbol seems to hold it", () => {
  const lines = "#define ONE 1\n#define TWO 2\n";
  expect(editAfter(lines, 2, `void f(void) {\n${lines}}\n`)).toBe("void f(void) {\n#define ONE 1\nEDITED\n}\n");
});

test("lines that have passed to another function are refused", () => {
  const body = "  charge(card);\n  notify(user);\n";
  const file = (pay, refund) => `void pay(void) {\n${pay}}\nvoid refund(void) {\n${refund}}\n`;
  expect(editAfter(file(body, "  wait();\n"), 2, file("  wait();\n", body))).toBe("refused");
});
