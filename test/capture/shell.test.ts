import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ROOT } from "../support/sandbox";
import { installed, shellSuite } from "./shell-suite";
import { numbers, stored, WAIT } from "./support";

shellSuite({});

test("hooks and MCP servers replace the process, and keep their output whole", () => {
  const host = installed();
  const { out } = host.give("echo $PPID; cat; seq 9000", { input: "{}\n" });
  expect(out).toBe(`${process.pid}\n{}\n${numbers(9000)}`);
});

test("the user's .bashrc, which the host's shell has read, is not read again", () => {
  const host = installed();
  host.write("../.bashrc", "echo again");
  expect(host.run("echo $SHLVL", { env: { SHLVL: "0" } }).out).toBe("1\n");
});

test("the model's own command gives the hints", () => {
  const host = installed();
  host.settings('exclude = ["seq 8000"]');
  host.write("it's.txt", numbers(3000));
  expect(host.run(`cat "it's.txt"`).out).toBe(numbers(3000));
  expect(host.run("cd . && A=1 seq 8000").out).toBe(numbers(8000));
  expect(host.run("PITH=off seq 9000").out).toBe(numbers(9000));
  expect(host.run("seq 9000", { env: { PITH: "off" } }).out).toBe(numbers(9000));
  expect(readdirSync(join(host.store, "artifacts"))).toEqual([]);
});

test("the ledger names the host and the command, and Node is spared the certificates", () => {
  const host = installed();
  host.run("seq 9000", { env: { NODE_EXTRA_CA_CERTS: "ca.pem", NODE_OPTIONS: "--require ./missing" } });
  const [file] = readdirSync(join(host.store, "ledger"));
  const entry = JSON.parse(readFileSync(join(host.store, "ledger", file), "utf8"));
  expect(entry).toMatchObject({ kind: "run", host: "claude", command: "seq", exit: 0 });
  expect(host.read("node-starts")).toBe("\n");
});

test("a rerun is compared with the last, as in pith run", () => {
  const [host, twin] = [installed(), installed()];
  const command = "node --test --test-reporter=tap";
  const failing = (name) =>
    `for (let n = 0; n < 60; n++) require("node:test")("t" + n, () => { if (n === ${name}) throw 1; });`;
  const comparison = (view) => view.split("\n").filter((line) => /last run/.test(line));
  for (const box of [host, twin]) box.write("a.test.js", failing(7));
  expect(comparison(host.run(command).out)).toEqual([]);
  twin.pith(["run", "-c", command]);
  const again = comparison(host.give(host.script(command).replace("b5be", "77aa")).out);
  expect(again).toHaveLength(1);
  expect(again).toEqual(comparison(twin.pith(["run", "-c", command]).stdout));
});

test.each(["", " -c"])("an earlier prefix%s runs both kinds of script", (flag) => {
  const host = installed();
  const next = host.write("my prefix", `#!/bin/sh\necho "via $#"; shift $(($# - 1)); exec bash -c "$1"`, 0o755);
  const env = { PITH_NEXT_PREFIX: next + flag };
  const via = `via ${flag ? 2 : 1}\n`;
  expect(host.give("echo hook", { env }).out).toBe(`${via}hook\n`);
  expect(`${stored(host, host.run("seq 9000", { env }).out)}`).toBe(via + numbers(9000));
});

test("output passes raw when nothing can be written", () => {
  const host = installed();
  const file = host.write("a-file", "");
  const raw = { status: 4, out: numbers(30_000), err: "" };
  expect(host.run("seq 30000; exit 4", { env: { PITH_HOME: file, TMPDIR: file } })).toEqual(raw);
  host.write(`../tmp/pith-${process.getuid()}`, "");
  expect(host.run("seq 30000; exit 4", { env: { PITH_HOME: file } })).toEqual(raw);
});

test("pipes of the same name, which another sandbox's run may have, are left alone", () => {
  const names = ["done", "err", "err.head", "events", "out", "out.head"];
  const takeNames = `for name in ${names.join(" ")}; do mkfifo "$TMPDIR/pith-$$-opencode.$name"; done`;
  const host = installed({ sh: ["/bin/sh", "-c", `${takeNames}; exec "$0" opencode "$(command -v bash)" "$1"`] });
  expect(`${stored(host, host.give("seq 9000", { isSplit: true }).out)}`).toBe(numbers(9000));
  expect(readdirSync(host.env.TMPDIR)).toHaveLength(names.length);
});

test("in the package it finds pith beside itself", () => {
  const host = installed();
  const { stdout } = spawnSync(join(ROOT, "bin/pith-shell"), [host.script("seq 9000")], { env: host.env, ...WAIT });
  expect(`${stored(host, `${stdout}`)}`).toBe(numbers(9000));
});

test("nothing stays behind when pith-shell alone is killed", async () => {
  const host = installed();
  const { child, isGone } = host.start("seq 30000; : >../ready; while [ -e ../ready ]; do sleep 0.05; done");
  await vi.waitFor(() => expect(host.read("ready")).toBe(""), WAIT);
  child.kill("SIGKILL");
  rmSync(join(host.home, "ready"));
  await vi.waitFor(() => expect(isGone()).toBe(true), WAIT);
  expect(`${stored(host, host.read("out"))}`).toBe(numbers(30_000));
});

test("the hand-over runs no command", () => {
  const host = installed();
  expect(host.pith(["handover", "1", "late", "0", "1", host.script("touch ran")], WAIT)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("pith run"),
  });
  expect(existsSync(join(host.cwd, "ran"))).toBe(false);
});
