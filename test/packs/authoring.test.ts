import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox";
import { labels, OUTPUT, PACK, PROJECT_PACK, withTool } from "./support";

const many = (line) => Array.from({ length: 120 }, (_, index) => `${line(index)}\n`).join("");

test.each([
  [
    "tests",
    `${many((n) => `fine cart/${n} (${n}ms)`)}BROKEN cart/it's sums\n  wanted 4, saw 5\n120 checks fine, 1 broken\n`,
  ],
  ["diagnostics", `${many((n) => `reading unit${n}.acme now`)}!! error at lib/a.acme:4:2 no such name\n1 problem\n`],
  ["progress", `${many((n) => `[${n}/120] pushing part${n}`)}DENIED bucket is full\nsent 120 parts\n`],
])("new writes a pack for %s that passes its own test", (shape, output) => {
  const box = withTool(`acme tool 4.2\n${output}`);
  expect(box.json("pack", "new", "acme", box.run().stdout.handle).shape).toBe(shape);
  expect(box.states()).toEqual(["active"]);
  expect(box.pith(["pack", "test"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/2 of 2 facts/) });
});

test("new masks credentials, and overwrites nothing", () => {
  const box = withTool(`${OUTPUT}using postgres://app:hunter2hunter2@db/shop\n`);
  const { handle } = box.run().stdout;
  const { fixture, masked } = box.json("pack", "new", "acme", handle, "--project");
  expect([fixture, masked, box.states()]).toEqual([join(box.cwd, ".pith/packs/acme/example"), 1, ["active"]]);
  for (const file of ["stdout", "case.json", "../pack.toml"]) {
    expect(readFileSync(join(fixture, file), "utf8")).not.toContain("hunter2");
  }
  expect(box.pith(["pack", "new", "acme", handle, "--project"]).stderr).toContain("exists");
  expect(box.pith(["pack", "new", "../acme", handle]).status).toBe(2);
});

function tested(pack, answer, output = OUTPUT) {
  const box = withTool();
  box.write(PROJECT_PACK, pack);
  box.write(".pith/packs/acme/one/stdout", output);
  box.write(".pith/packs/acme/one/case.json", labels([answer]));
  return box.pith(["pack", "test", "acme"]);
}

test("test needs no trust, and counts the lines of each role", () => {
  const { status, stdout } = tested(PACK, "cart.acme@14");
  expect(stdout).toContain("lines matched: problem 1, summary 1, noise 151\n");
  expect(status).toBe(0);
});

test.each([
  ['missing "unit77 " (What?)', PACK, "unit77 ", OUTPUT],
  ["did not apply: no text in detect", PACK.replace('"acme inspector"', '"other"'), "verdict", OUTPUT],
  ["did not apply: no pattern matches", PACK.replaceAll("'^", "'^x"), "verdict", OUTPUT],
  ["did not apply: output of up to 2 KB", PACK, "acme", OUTPUT.slice(0, 900)],
  ["a pattern for summary is too slow", PACK.replace("^verdict: ", "^quoted (a+)+$"), "verdict", OUTPUT],
])("test fails with: %s", (message, pack, answer, output) => {
  expect(tested(pack, answer, output)).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
});

test("every built-in pack passes on its fixtures, and on the cases that name it", () => {
  const box = withTool();
  const names = readdirSync(join(ROOT, "packs"));

  const { packs } = box.json("pack", "test", ...names.map((name) => join(ROOT, "packs", name)));
  expect(packs.map(({ name, ok }) => [name, ok])).toEqual(names.map((name) => [name, true]));
}, 60_000);
