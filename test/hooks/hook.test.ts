import { once } from "node:events";
import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hookServices } from "../../src/commands/hook";
import { HOSTS } from "../../src/hosts/all";
import { hookLastFired } from "../../src/store/hook-marks";
import { readLedger } from "../../src/store/ledger-reader";
import { routineLog, stored } from "../capture/support";
import { handlesIn, PITH, sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";

const FLOOD = routineLog(4000, { 2000: "ERROR pool exhausted" }).trimEnd();
const SILENCE = { status: 0, stdout: "", stderr: "" };
/** One event with the marks by which each host tells the start of a session. */
const startsOf = (id) =>
  ["SessionStart", "sessionStart"].map((name) => ({
    hook_event_name: name,
    type: "start",
    source: "startup",
    session_id: id,
    cwd: `/work/${id}`,
  }));
const hooked = HOSTS.filter(({ hook }) => hook);
const pi = HOSTS.find(({ name }) => name === "pi");
const eventOf = (text, host = pi) => JSON.stringify(host.hook.sample(text, sandbox().home));
const send = (box, input, options = {}) => box.pith(["hook", "pi"], { input, ...options });

describe.each(hooked)("the hook of $name", (host) => {
  test("does not throw, whatever JSON it is given", () => {
    const box = sandbox();
    for (const event of [null, 7, "text", [], {}, { hook_event_name: "Unheard", tool_response: 3 }]) {
      expect(host.hook.answer(event, hookServices(box))).toBeUndefined();
    }
  });

  test("starts each session with the same note, of at most 200 tokens, and then the profiles", () => {
    const told = (id, env = {}) => {
      const services = hookServices(sandbox(env));
      return JSON.stringify(startsOf(id).flatMap((event) => host.hook.answer(event, services) ?? [])[0] ?? "");
    };
    expect(told("one")).toBe(told("two"));
    expect(exactTokens(told("one"))).toBeLessThanOrEqual(200);
    expect(told("one")).not.toContain("profile");
    expect(told("one", { PITH_WORK: "minimal:low" })).toContain("pith work profile, minimal:low.");
  });

  test.runIf(host.hook.sample)("stores a large result under the host's name", () => {
    const box = sandbox();
    expect(box.pith(["hook", host.name], { input: eventOf(FLOOD, host) }).stdout).toMatch(/^\{.*\}\n$/);
    const [entry, ...more] = readLedger({ root: box.store });
    expect([entry.host, more]).toEqual([host.name, []]);
    expect(box.pith(["get", entry.handles[0], "--raw"]).stdout).toBe(FLOOD);
  });
});

test.each([
  ["nothing", ""],
  ["broken JSON", '{"tool": ['],
  ["bytes", Buffer.from([0xff, 0xfe, 0, 0xd8, 1])],
])("%s gets exit 0 and no decision", (_, input) => {
  expect(send(sandbox(), input)).toMatchObject(SILENCE);
});

test("input that never closes gets exit 0 and no decision", async () => {
  const child = sandbox().start(["hook", "pi"]);
  const printed = [];
  child.stdout.on("data", (chunk) => printed.push(chunk));
  child.stdin.write('{"tool":');
  expect([await once(child, "close"), printed]).toEqual([[0, null], []]);
});

test("an unknown or missing host is named, but blocks nothing", () => {
  const box = sandbox();
  const stderr = 'pith: no hook for "opencod"; did you mean opencode?\n';
  expect(box.pith(["hook", "opencod"], { input: eventOf(FLOOD) })).toMatchObject({ ...SILENCE, stderr });
  expect(box.pith(["hook"])).toMatchObject({ status: 0, stdout: "" });
});

test("a byte order mark, CRLF and UTF-16 change nothing", () => {
  const box = sandbox();
  const { stdout } = send(box, eventOf(FLOOD));
  expect(`${stored(box, stdout)}`).toBe(FLOOD);
  const windows = `\ufeff${JSON.stringify(pi.hook.sample(FLOOD), null, 2).replaceAll("\n", "\r\n")}\r\n`;
  for (const input of [windows, Buffer.from(windows, "utf16le")]) {
    expect(handlesIn(send(box, input).stdout)).toEqual(handlesIn(stdout));
  }
});

test("a hook that is registered twice digests once", () => {
  const box = sandbox();
  const errors = Array.from({ length: 900 }, (_, n) => `src/part${n}.c:${n + 1}:1: error: name${n} is undeclared\n`);
  const view = box.pith(["digest", "--focus", "undeclared"], { input: errors.join("") }).stdout;
  expect(view.length).toBeGreaterThan(2048);
  expect(send(box, eventOf(view)).stdout).toBe("{}\n");
  expect([...readLedger({ root: box.store })]).toHaveLength(1);
});

test("PITH=off silences results and profiles alike", () => {
  const box = sandbox({ PITH: "off", PITH_STYLE: "terse:low" });
  for (const input of [eventOf(FLOOD), JSON.stringify(startsOf("one")[0])])
    expect(send(box, input)).toMatchObject(SILENCE);
});

test("only a large result loads the pipeline", () => {
  const box = sandbox();
  const script = `const { load, loaded } = require(process.argv[1]);
    load("hook").default(["pi"]).then(() => { console.error([...loaded.keys()].join()); process.exit(); })`;
  const bundles = (text) => box.sh(`node -e '${script}' '${PITH}'`, { input: eventOf(text) }).stderr;
  expect(bundles("ok")).toBe("hook\n");
  expect(bundles(FLOOD)).toContain("_output-digester");
});

test("each event renews the host's mark", () => {
  const box = sandbox();
  send(box, "");
  expect(existsSync(box.store)).toBe(false);
  send(box, eventOf("ok"));
  utimesSync(join(box.store, "hooks/pi"), 5, 5);
  expect([hookLastFired(box.env, "pi"), hookLastFired(box.env, "claude")]).toEqual([5000, undefined]);
  send(box, eventOf("ok"));
  expect(hookLastFired(box.env, "pi")).toBeGreaterThan(5000);
});

test("pith --help leaves it out", () => {
  const box = sandbox();
  expect(box.pith(["--help"]).stdout).not.toMatch(/^ +hook/m);
  expect(box.pith(["hook", "--help"]).stdout).toContain("Usage: pith hook");
});
