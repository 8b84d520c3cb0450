import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pathsUnder } from "../store/support";
import { handlesIn, sandbox } from "../support/sandbox";
import { numbers, runJson, stored } from "./support";

test.each([
  "PITH=off pith run seq 9000",
  "pith run -c 'PITH=off seq 9000'",
  "pith run -c 'export PITH=off; seq 9000'",
  "pith run env PITH=off seq 9000",
  "seq 9000 | PITH=off pith digest",
])("%s passes raw and stores nothing", (line) => {
  const box = sandbox();
  expect(box.sh(line)).toMatchObject({ status: 0, stdout: numbers(9000), stderr: "" });
  expect(existsSync(box.store)).toBe(false);
});

test("an excluded command passes raw, and --json says why", () => {
  const box = sandbox();
  box.settings('exclude = ["terraform"]');
  box.write("../bin/terraform", "#!/bin/sh\nseq 9000\n", 0o755);
  const { stdout } = runJson(box, ["-c", "cd . && TF_LOG=info terraform plan"]);
  expect(stdout).toMatchObject({ text: numbers(9000), passed: "excluded" });
});

test("a project's settings do not count until they are trusted", () => {
  const box = sandbox();
  box.write(".pith/config.toml", 'exclude = ["seq"]');
  const { stdout, problems } = runJson(box, ["seq", "9000"]);
  expect(stdout.shapes).toEqual(["log"]);
  expect(problems).toEqual([expect.stringContaining("not trusted")]);
});

test("broken settings are mentioned only beside a view", () => {
  const box = sandbox();
  box.settings("budget = = [");
  expect(box.pith(["run", "-c", "echo hi; exit 3"])).toMatchObject({ status: 3, stdout: "hi\n", stderr: "" });
  const { status, stdout, stderr } = box.pith(["run", "-c", "seq 9000; exit 3"]);
  expect([status, `${stored(box, stdout)}`]).toEqual([3, numbers(9000)]);
  expect(stderr).toMatch(/^pith: .*config\.toml:1: not valid TOML.*\n$/);
});

test("a capture is owner-only, and holds nothing of the command line", () => {
  const box = sandbox();
  box.sh("umask 000; pith run -c 'DEMO_KEY=canary-5521 sh -c \"seq 9000\" canary-5521'");
  expect(readdirSync(box.cwd)).toEqual([]);
  const paths = pathsUnder(box.store);
  expect(paths).toContainEqual(expect.stringMatching(/artifacts\/\w+\/\w+/));
  for (const path of paths) {
    const stats = statSync(path);
    expect(stats.mode & 0o777, path).toBe(stats.isFile() ? 0o600 : 0o700);
    if (stats.isFile()) expect(readFileSync(path, "latin1")).not.toContain("canary");
  }
});

test("a credential is masked in a view, but not in output that passes whole", () => {
  const box = sandbox();
  const line = "echo ERROR cannot reach postgres://app:hunter2hunter2@db/shop";
  expect(box.pith(["run", "-c", line]).stdout).toContain("hunter2");
  const { stdout } = box.pith(["run", "-c", `seq 9000; ${line}`]);
  expect(stdout).toContain("ERROR cannot reach postgres://app:");
  expect(stdout).not.toContain("hunter2");
});

test("forty commands at once give forty captures", () => {
  const box = sandbox();
  expect(box.sh("for n in $(seq 3001 3040); do pith run --view --wait 99 seq $n > $n & done; wait").stderr).toBe("");
  const artifacts = pathsUnder(join(box.store, "artifacts"));
  for (let count = 3001; count <= 3040; count++) {
    const [handle] = handlesIn(readFileSync(join(box.cwd, `${count}`), "utf8"));
    const path = artifacts.find((candidate) => candidate.includes(handle.slice(2)));
    expect(readFileSync(path, "utf8")).toBe(numbers(count));
  }
});

test.each([
  ["JSON", (url) => JSON.stringify(Array.from({ length: 50 }, (_, id) => ({ id, url: id === 7 ? url : "none" })))],
  ["other text", (url) => `${numbers(900)}${url}`],
])("--lossless masks %s only when raw output is forbidden, and says so", (_name, inputWith) => {
  const box = sandbox();
  const lossless = (url) => box.pith(["digest", "--lossless"], { input: inputWith(url) });
  const exact = lossless("redis://app:hunter2@cache");
  expect([exact.stdout.includes("hunter2"), exact.stderr]).toEqual([true, ""]);
  box.settings("allow_raw = false");
  const masked = lossless("redis://app:hunter2@cache");
  expect(masked.stdout).toContain("redis://app:[redacted url-password]@cache");
  expect(masked.stdout).not.toContain("hunter2");
  expect(masked.stderr).toContain("--lossless changed values");
  expect(lossless("redis://cache").stderr).toBe("");
});
