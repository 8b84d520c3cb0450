// The installed mod under a stand-in for Claude Code, for orders of events that the real one cannot be made to give.

import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { pluginSource } from "../../../src/hosts/plugin/answers";

const FOLD = {
  index: "f00d",
  callId: "fold",
  record: "Record",
  requests: "Requests",
  keptFrom: 1,
  unseenFiles: ["/a"],
};
const SUMMARY = { messages: ["paid for"] };
const SKIP = { skip: expect.any(String) };

/** Loads the mod where there is no Node. `fold` stands for pith's answer to that question. */
async function loadMod({ env = {}, fold = () => ({ fold: FOLD }) } = {}) {
  const [hooks, store, faults, messages, rows] = [new Map(), new Map(), [], [], []];
  const source = pluginSource("claude", "pith").replace(/export \{[^}]*\};\s*$/, "register");
  runInNewContext(source)((name, ...rest) => hooks.set(name, rest.at(-1)) && { catch() {} });
  const answers = { "fold-start": () => ({ folds: true }), fold, "fold-fault": ({ cause }) => faults.push(cause) };
  const $ = {
    session: {
      messages: async ({ as }) => (as ? messages : rows),
      info: async () => ({ transcriptPath: "" }),
      usage: async () => ({}),
    },
    tool: { list: async () => [{ name: "Bash" }] },
    env: {
      get: async (name) => env[name],
      set: async (name, value) => (value === undefined ? delete env[name] : Object.assign(env, { [name]: value })),
    },
    process: {
      async run(_, { stdin }) {
        const question = JSON.parse(stdin);
        return { exitCode: 0, stdout: JSON.stringify(answers[question.type]?.(question) ?? {}) };
      },
    },
    fs: { stat: async (realPath) => ({ realPath }), read: async () => "one\ntwo\n" },
    store: { get: async (key) => store.get(key), set: async (...entry) => store.set(...entry), keys: async () => [] },
    clock: { now: async () => 0 },
  };
  const raise = (name, event = {}, result = {}) => hooks.get(name)($, event, async () => result);
  const request = (reply = { toolUses: [1], stopReason: "tool_use", usage: null }) =>
    hooks
      .get("turn.step")($, { model: "claude-opus-5-6" }, () => ({
        [Symbol.asyncIterator]: () => ({ next: async () => ({ done: true, value: reply }) }),
      }))
      .next();

  /** One call of the main loop, and its result. */
  async function step(name = "Bash", input = { command: "make" }, content = "a word ".repeat(6000)) {
    await request();
    const id = `call${rows.length}`;
    const result = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] };
    messages.push({ role: "assistant", content: [{ type: "tool_use", id, name, input }] });
    rows.push({ role: "assistant", text: "", toolUses: [{ tool_use_id: id }] });
    await raise("session.append", { door: "tool-result", message: result });
    messages.push(result);
    rows.push({ role: "user", text: "", toolUses: [], toolResults: [{ tool_use_id: id, text: content }] });
  }
  function begin() {
    messages.splice(0, Infinity, { role: "user", content: [{ type: "text", text: "Go" }] });
    rows.splice(0, Infinity, { role: "user", text: "Go", toolUses: [] });
  }
  /** Whether a fold came due within 40 steps. */
  async function workUntilDue() {
    for (let left = 40; left > 0; left--) {
      await step();
      if (env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE < 1) return true;
    }
    return false;
  }
  begin();
  await raise("session.start");
  const compact = (event) => raise("session.compact", { trigger: "auto", messages: rows, ...event }, SUMMARY);
  return { env, faults, rows, raise, request, begin, step, workUntilDue, compact };
}

test("another loop that saw the lowered threshold is not summarised, though its offer comes late", async () => {
  const mod = await loadMod({ env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "80" } });
  await mod.workUntilDue();
  expect(await mod.compact({ trigger: "precompute" })).toEqual(SKIP);
  expect((await mod.compact()).messages[3].text).toBe("Requests");
  await mod.request();
  expect(mod.env).toEqual({ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "80" });
  expect([await mod.compact({ agentId: "late" }), await mod.compact({ agentId: "late" })]).toEqual([SKIP, SUMMARY]);
});

test("a pith that is too slow costs no summary, and is asked three times at most", async () => {
  const fold = () => {
    throw new Error("timed out");
  };
  const mod = await loadMod({ fold });
  const offers = [];
  while (offers.length < 5 && (await mod.workUntilDue())) offers.push(await mod.compact());
  expect([offers, mod.env]).toEqual([[SKIP, SKIP, SKIP], {}]);
  expect(mod.faults).toEqual(Array(3).fill("pith gave no answer in time"));
  expect(await mod.compact()).toEqual(SUMMARY);
});

test("a host that passes the mod over is stopped from summarising, or else not asked again", async () => {
  const mod = await loadMod();
  await mod.workUntilDue();
  expect(await mod.raise("classic.PreCompact")).toEqual({ block: expect.any(String) });
  await mod.raise("session.append", { door: "compaction" });
  expect([mod.env, mod.faults]).toEqual([{}, ["the host compacted by itself where pith meant to fold"]]);
  expect(await mod.workUntilDue()).toBe(false);
});

test("a history that the host shows only in part is not folded", async () => {
  const mod = await loadMod();
  mod.rows.push(...Array(4096).fill(mod.rows[0]));
  expect(await mod.workUntilDue()).toBe(false);
  expect(mod.faults[0]).toContain("more rows");
});

test("/compact is the user's, and an interrupted turn leaves no variable set", async () => {
  const mod = await loadMod();
  expect(await mod.workUntilDue()).toBe(true);
  expect(await mod.compact({ trigger: "manual" })).toEqual(SUMMARY);
  await mod.raise("turn.complete");
  expect([mod.env, mod.faults]).toEqual([{}, []]);
});

test("a value that leaked from a parent is removed at the start", async () => {
  const parent = await loadMod();
  expect(await parent.workUntilDue()).toBe(true);
  expect((await loadMod({ env: { ...parent.env } })).env).toEqual({});
});

test.for([
  { tool: "Read", shown: "File unchanged since last read.", isRefused: true },
  { tool: "Read", shown: "1\tone\n2\tsince changed", isRefused: false },
  { tool: "Bash", shown: "one", isRefused: true },
  { tool: "Bash", shown: "one\ntwo", isRefused: false },
])(
  "after $tool has shown $shown of a folded file, a Write is refused: $isRefused",
  async ({ tool, shown, isRefused }) => {
    const mod = await loadMod();
    await mod.workUntilDue();
    await mod.compact();
    mod.begin();
    await mod.step("pith_fold", { index: FOLD.index }, "Record");
    await mod.step(tool, { file_path: "/a" }, shown);
    expect("deny" in (await mod.raise("tool.call", { file_path: "/a", tool_use_id: "next" }))).toBe(isRefused);
    // The model has not yet seen a result of the same reply.
    expect(await mod.raise("tool.call", { file_path: "/a", tool_use_id: "call3" })).toHaveProperty("deny");
  },
);
