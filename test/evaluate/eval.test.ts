import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluate } from "../../src/index";
import { labels, OUTPUT, PACK, USER_PACK, withTool } from "../packs/support";

function withCases(cases) {
  const box = withTool();
  for (const [name, [json, output = OUTPUT]] of Object.entries(cases)) {
    box.write(`cases/${name}/case.json`, json);
    box.write(`cases/${name}/stdout`, output);
  }
  return box;
}

test("the view is the one that run gives, and nothing is stored", async () => {
  const box = withCases({ one: [labels(["cart.acme@14", "1  grumble"])] });
  box.write(USER_PACK, PACK);
  const { all, cases } = await evaluate({ dir: "cases", show: true }, box);
  expect(all).toMatchObject({ cases: 1, facts: 2, shown: 2 });
  expect(existsSync(box.store)).toBe(false);
  expect(cases[0].view).toBe(box.run().stdout.text);
});

test("text that was asked for and excluded commands pass whole", () => {
  const box = withCases({ a: [labels(["unit77"], { argv: ["cat", "notes"] })], b: [labels(["unit77"])] });
  box.settings('exclude = ["acme"]');
  const { all, cases } = box.json("eval", "cases");
  expect(cases.map(({ passed }) => passed)).toEqual(["asked-for", "excluded"]);
  expect([all.shown, all.tokens]).toEqual([2, all.rawTokens]);
});

test("each missing fact is named, under totals by family", () => {
  const box = withCases({
    good: [labels(["verdict"], { family: "lint" })],
    "deep/bad": [labels(["verdict", "unit77 for", "never said"], { family: "build" })],
  });
  const { status, stdout } = box.pith(["eval", "cases"]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/\nbuild +1 +1\/3 +33\.3% .*\nlint +1 +1\/1 +100\.0% .*\nall +2 +2\/4 +50\.0% /);
  expect(stdout).toContain('deep/bad: missing "unit77 for" (What?)\n');
  expect(stdout).toContain('deep/bad: missing "never said" (What?); the raw output lacks it too\n');
  expect(box.pith(["eval", "cases", "--only", "^lint/"]).status).toBe(0);
  expect(box.pith(["eval", "cases", "--only", "("]).status).toBe(2);
  expect(box.pith(["eval", "cases", "--only", "zzz"]).stderr).toContain("matches zzz");
});

test("files saved by PowerShell are read", () => {
  const saved = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const box = withCases({ one: [saved(labels(["cart.acme@14"])), saved(OUTPUT)] });
  expect(box.json("eval", "cases/one").all).toMatchObject({ facts: 1, shown: 1 });
});

test.each([
  ['{\n"argv": [],\n}', "case.json:3: not valid JSON"],
  [labels("text"), 'case.json: needles[0].answer must be a list of texts such as ["3 failed"], not "text"'],
  [labels([" "]), "case.json: needles[0].answer must hold no blank text"],
  [labels(["a"], { exit: undefined }), "case.json: exit is missing"],
  [labels(["a"], { argv: "make test" }), "case.json: argv must be a list of words"],
])("a bad case is named, and the rest are scored: %s", (json, message) => {
  const box = withCases({ bad: [json], good: [labels(["verdict"])] });
  const { status, stdout } = box.pith(["eval", "cases"]);
  expect(stdout).toContain(`/cases/bad/${message}`);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/\nall +1 +1\/1/)]);
});
