import { lstatSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { catalog } from "../../src/commands/cli/catalog";
import { answer, connect } from "../mcp/client";
import { DAY, log, pathsUnder, storeBox } from "../store/support";
import { ROOT } from "../support/sandbox";

const COMMANDS = catalog.operations
  .flatMap((command) => ("operations" in command ? command.operations : command))
  .map(({ name }) => name);
const stateOf = (root) =>
  [root, ...pathsUnder(root)].map((path) => [path, lstatSync(path, { bigint: true }).ctimeNs].join(" "));

const NEWER = "has format 2, newer than";
const EVENT = {
  hook_event_name: "PostToolUse",
  tool_name: "mcp__shop__orders",
  tool_input: {},
  tool_response: [{ type: "text", text: log("INFO order", 2000) }],
};

/** These work as ever, even before there is a temporary store. */
const WORKING = [
  "digest captures/build/stdout",
  "hook claude < event.json",
  "outline a.js",
  "read a.js#total",
  "find total",
  "ask 'what is the total'",
  "map",
  "completions bash",
  "graph impact a.js#total",
  "edit < edits.json",
  "rewrite 'return $X' 'return +$X' a.js --apply",
  "note add 'totals are in cents'",
  "script -e 'await find(\"total\")'",
  "mcp",
  "proxy --upstream http://127.0.0.1:9 -- true",
  "eval captures",
  "pack new acme --project $(pith digest --json captures/build/stdout | grep -oE '[0-9a-f]{10}' | head -1)",
  "pack list",
  "pack trust",
  "pack test acme",
  "pack sign acme",
  "setup claude",
  "doctor",
  "setup --undo",
  "run -- seq 20000",
];

/** These only read a store, so they need the temporary one that the last command has left. */
const READING = ["note find cents", "note debt", "report", "store list", "store gc", "store verify", "store purge"];

/** These ask for what only the newer store holds. */
const REFUSED = ["get $OLD", "store pin $OLD", "store unpin $OLD", "note rm $NOTE"];
const LINES = [...WORKING, ...READING, ...REFUSED];

test("no command touches a store of a newer format, and all that can do without it work", async () => {
  const box = storeBox();
  box.write("a.js", "export function total() {\n  return 1;\n}\n");
  box.write("captures/build/stdout", `${log("INFO built")}acme: error: the cart is empty\n`);
  const needles = [{ kind: "must", question: "Why?", answer: ["the cart is empty"] }];
  box.write("captures/build/case.json", JSON.stringify({ family: "build", argv: ["acme"], exit: 1, needles }));
  box.write("event.json", JSON.stringify(EVENT));
  box.write("edits.json", JSON.stringify({ edits: [{ file: "a.js", old: "1", new: "2" }] }));
  const [NOTE] = /note-\w+/.exec(box.pith(["note", "add", "an old note"]).stdout);
  const env = { OLD: box.age(box.put(log("old")), 400 * DAY), NOTE };
  box.pith(["map"]);
  writeFileSync(join(box.store.root, "format"), "2\n");
  const before = stateOf(box.store.root);

  const { call } = await connect(box);
  expect(await call("read", { targets: ["a.js"] })).toEqual(answer(expect.stringContaining("return 1")));
  for (const line of LINES) {
    if (WORKING.includes(line)) rmSync(`${box.env.TMPDIR}/pith-${process.getuid()}`, { recursive: true, force: true });
    const { status, stdout, stderr } = box.sh(`pith ${line}`, { env });
    if (!REFUSED.includes(line)) expect.soft(status, `${line}: ${stdout.slice(-600)}${stderr}`).toBe(0);
    else expect.soft([status, stderr], line).toEqual([1, expect.stringContaining(NEWER)]);
    expect(stateOf(box.store.root), line).toEqual(before);
  }
  for (const line of ["note find", "report", "store list", "store push --all"]) {
    expect(box.sh(`pith ${line}`, { env: { PITH_BUCKET: "http://127.0.0.1:9/none" } }).stderr, line).toContain(NEWER);
  }
  expect(box.pith(["doctor"]).stdout).toContain("upgrade pith");
  for (const name of COMMANDS.filter((name) => !LINES.some((line) => line.startsWith(name)))) {
    box.sh(`pith ${name}`);
    expect(stateOf(box.store.root), name).toEqual(before);
  }
});

test("each view says that the store is newer, and output that passes whole gets no addition", () => {
  const box = storeBox();
  writeFileSync(join(box.store.root, "format"), "2\n");
  box.write("event.json", JSON.stringify(EVENT));
  const shell = `${join(ROOT, "bin/pith-shell")}`;
  const head = new RegExp(`\\[pith\\] [^\\n]*stored in ${box.env.TMPDIR}/pith-\\d+ \\(the store at \\S+ ${NEWER}`);
  for (const line of [
    "pith run -- seq 20000",
    "seq 20000 | pith digest",
    "pith hook claude < event.json",
    `${shell} opencode /bin/bash 'seq 20000'`,
  ]) {
    expect(box.sh(line), line).toMatchObject({ status: 0, stdout: expect.stringMatching(head), stderr: "" });
  }
  expect(box.pith(["run", "-c", "echo small; exit 3"])).toMatchObject({ status: 3, stdout: "small\n", stderr: "" });

  writeFileSync(`${box.env.TMPDIR}/pith-${process.getuid()}/format`, "2\n");
  const input = log("INFO built");
  expect(box.pith(["digest"], { input })).toMatchObject({ stdout: input, stderr: expect.stringContaining(NEWER) });
});
