import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RunRecord } from "../../src/store/runs";
import { OUTPUT, PACK, USER_PACK } from "../packs/support";
import { expectError, linesOf, MASK, stored, TOKEN } from "./stored";

function running(streams) {
  const box = stored("");
  const run = new RunRecord({ root: box.store }, "job");
  for (const [name, text] of Object.entries(streams)) writeFileSync(run.latePath(name), text);
  return { run, write: box.write, get: (suffix, ...args) => box.pith(["get", run.id + suffix, ...args]) };
}

test("a run id shows the view so far", () => {
  const log = linesOf(5000, (n) => (n === 4321 ? "ERROR disk quota hit" : `INFO order ${n} routed`));
  const { run, get } = running({ stdout: log, stderr: `using ${TOKEN}\n` });
  const { stdout } = get("");
  for (const fact of ["still running", "ERROR disk quota hit", `pith get ${run.id}`, `using ${MASK}\n`]) {
    expect(stdout).toContain(fact);
  }
  expect(stdout.length).toBeLessThan(1000);
});

test("the view so far uses the user's packs, and names a broken one", () => {
  const { get, write } = running({ stdout: OUTPUT });
  expect(get("").stdout).toContain("peeked at");
  write(USER_PACK, PACK);
  expect(get("").stdout).not.toContain("peeked at");
  write(USER_PACK, "name = ");
  expect(get("")).toMatchObject({ status: 0, stderr: expect.stringContaining("the pack is skipped") });
});

test("small output is shown whole, under the status", () => {
  const { run, get } = running({ stdout: "listening\n" });
  run.finish({ exit: 1, handles: {} });
  expect(get("").stdout).toBe("[pith] exit 1\nlistening\n");
  expectError(get(".err"), 1, "no separate stderr");
  expect(running({}).get("").stdout).toBe("[pith] still running, no output\n");
});

test("ranges and flags address stdout, and .err addresses stderr", () => {
  const { get } = running({ stdout: "a\nb\n", stderr: "oops\n" });
  expect(get("", "2").stdout).toBe("2: b\n");
  expect(get("", "--raw").stdout).toBe("a\nb\n");
  expect(get(".err").stdout).toBe("1: oops\n");
});
