import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bindingModel, foldIn, foldsIn, prefixBreaks } from "./binding-model";
import { expectSameFold, expectSmooth, foldingSandbox, ledgerOf, noticesIn, OLD_LINE } from "./folding";
import { installedPackage } from "./install";
import { remove } from "./plugins";

const RESUME = { args: ["-c"] };
const REFUSED = { isError: true, text: expect.stringContaining("was not written") };

function forkOf(host, box) {
  if (host === "opencode") return { args: ["-c", "--fork"] };
  const sessions = join(box.home, ".pi/agent/sessions");
  const file = readdirSync(sessions, { recursive: true }).find((name) => name.endsWith(".jsonl"));
  return { args: ["--fork", join(sessions, file)] };
}

describe.each(["pi", "opencode"])("%s", (host) => {
  test("folds 100 turns in mid-loop, and keeps the fold and its guard through a resume and a fork", async () => {
    const box = await foldingSandbox(host);
    const first = await box.session([...box.reads(0, 97), box.overwrite(2), box.read(96), box.fetchOldLine]);
    const folds = foldsIn(first.requests);

    expectSmooth(first);
    expect(folds.length).toBeGreaterThan(1);
    expect(JSON.stringify(first.requests.at(-2))).not.toContain(OLD_LINE);
    expect(first.results.at(-1).text).toContain(OLD_LINE);
    expect(first.results.at(-3)).toMatchObject(REFUSED);
    expect(noticesIn(first)).toHaveLength(folds.length);
    // One start, and for each fold one process that makes it and one that books it.
    expect(box.hookCount()).toBe(1 + 2 * folds.length);
    const booked = ledgerOf(box, "fold-use").reduce((sum, { requests }) => sum + requests, 0);
    expect(booked).toBe(first.requests.filter(foldIn).length);

    // A new prompt is a good moment for a new fold, which would hide whether the old one was found.
    box.settings("fold = false");
    const resumed = await box.session([box.overwrite(3)], RESUME);
    expectSmooth(resumed);
    expectSameFold(first, resumed);
    expect(resumed.results[0]).toMatchObject(REFUSED);
    expect(box.chapter(2)).toContain(OLD_LINE);

    const forked = await box.session([box.read(2), box.overwrite(2)], forkOf(host, box));
    expectSmooth(forked);
    expectSameFold(resumed, forked);
    expect(box.chapter(2)).toBe("new\n");
    expect(ledgerOf(box, "fold-fault")).toEqual([]);
  });

  test("lifts the guard only once all of a file is read, in pages if it is long", async () => {
    const box = await foldingSandbox(host);
    box.write("book/0.txt", Array.from({ length: 2500 }, (_, n) => `Line ${n}\n`).join(""));
    const page = (chapter, more) => ({ tool: "read", input: { ...box.read(chapter).input, ...more } });
    const { results } = await box.session([
      ...box.reads(0, 45),
      ...[page(1, { limit: 5 }), box.overwrite(1), box.read(0), box.overwrite(0)],
      ...[page(0, { offset: 2001 }), box.overwrite(0)],
    ]);
    expect([results.at(-5), results.at(-3)]).toMatchObject([REFUSED, REFUSED]);
    expect([box.chapter(0), box.chapter(1) === "new\n"]).toEqual(["new\n", false]);
  });

  test("keeps its fold when pith is deleted in mid-run, and drops the bound reasoning on a resume", async () => {
    const box = await foldingSandbox(host);
    const deletePith = (_, request) => {
      expect(foldIn(request)).toBeDefined();
      remove(box, "package");
      return box.read(45);
    };
    const first = await box.session([...box.reads(0, 45), deletePith, ...box.reads(46, 80)]);
    expectSmooth(first);
    expectSameFold({ requests: first.requests.slice(0, 46) }, { requests: first.requests.slice(-1) });

    const resumed = await box.session(box.reads(0, 2), RESUME);
    expectSmooth(resumed);
    expect(foldsIn(resumed.requests)).toEqual([]);
    expect(JSON.stringify(resumed.requests[0])).toContain(OLD_LINE);
    expect(JSON.stringify(resumed.requests[2].messages).match(/"signature"/g)).toHaveLength(2);
  });

  test("withdraws a fold that the provider rejects, and tries no other", async () => {
    const box = await foldingSandbox(host, await bindingModel({ rejectsFolds: true }));
    const first = await box.session(box.reads(0, 50));
    expect(first.rejected).toHaveLength(1);
    // `opencode run` exits at the first error.
    expect(first.requests.length === 51 && first.status === 0).toBe(host === "pi");
    expect(ledgerOf(box, "fold-fault")).toMatchObject([{ index: foldIn(first.rejected[0].body) }]);

    const resumed = await box.session(box.reads(50, 65), RESUME);
    expectSmooth(resumed);
    expect(JSON.stringify(resumed.requests[0].messages).match(/"signature"/g)).toHaveLength(first.requests.length);
  });

  test("gives the host's own compaction the record, and goes on after it", async () => {
    const box = await foldingSandbox(host);
    const steps = [...box.reads(0, 60), { ...box.read(60), inputTokens: 995_000 }, box.read(61)];
    const { status, rejected, summaries, requests } = await box.session(steps);

    expect([status, rejected.map(({ fault }) => fault)]).toEqual([0, []]);
    const asked = JSON.stringify(summaries);
    const lastFold = foldsIn(requests.slice(0, 61)).find((index) => asked.includes(index));
    const record = requests.find((body) => foldIn(body) === lastFold).messages[2].content[0];
    const lastLine = JSON.stringify(record.content)
      .split("\\n")
      .findLast((line) => line.length > 30);
    expect(asked).toContain(lastLine.slice(0, 30));
    expect(asked).not.toContain("chapter 2 the keeper");
    expect(JSON.stringify(requests.at(-1))).toContain("The work goes on.");
  });
});

test("opencode folds each of two parallel subagents, and none that cannot fetch", async () => {
  const box = await foldingSandbox("opencode");
  const reader = { mode: "subagent", description: "Reads", permission: { "*": "deny", read: "allow" } };
  box.write("opencode.json", JSON.stringify({ snapshot: false, agent: { reader } }));
  const task = (loop, subagent_type) => ({
    tool: "task",
    input: { description: loop, prompt: `[loop ${loop}] Read the book.`, subagent_type },
  });
  const session = await box.session({
    main: [{ calls: [task("alpha", "general"), task("beta", "general"), task("gamma", "reader")] }],
    alpha: [...box.reads(0, 45), box.fetchOldLine],
    beta: box.reads(50, 95),
    gamma: box.reads(0, 45),
  });
  const { alpha, beta, gamma } = session.loops;

  expectSmooth(session);
  expect([alpha, beta, gamma].map(({ requests }) => foldsIn(requests).length > 0)).toEqual([true, true, false]);
  expect(alpha.results.at(-1).text).toContain(OLD_LINE);
  expect(JSON.stringify(beta.requests)).not.toContain("[loop alpha]");
});

test("pi folds each of two parallel subagents and their parent, and none that cannot fetch", async () => {
  const box = await foldingSandbox("pi");
  // pi has no subagents of its own. This example in its package starts a pi process for each.
  const extension = join(installedPackage("pi"), "examples/extensions/subagent/index.ts");
  box.write("../.pi/agent/agents/general.md", "---\nname: general\ndescription: Works\n---\nDo the task.\n");
  box.write("../.pi/agent/agents/reader.md", "---\nname: reader\ndescription: Reads\ntools: read\n---\nOnly read.\n");
  const task = (loop, agent) => ({ agent, task: `[loop ${loop}] Read the book.` });
  const tasks = [task("alpha", "general"), task("beta", "general"), task("gamma", "reader")];
  // Neither goes on until both have folded, so the two are known to overlap.
  const meet = (own, other) => `touch ${own}; until [ -e ${other} ]; do sleep 0.1; done`;
  const session = await box.session(
    {
      main: [...box.reads(0, 45), { tool: "subagent", input: { tasks } }, box.fetchOldLine],
      alpha: [...box.reads(0, 45), meet("alpha", "beta"), box.fetchOldLine],
      beta: [...box.reads(50, 95), meet("beta", "alpha"), box.fetchOldLine],
      gamma: box.reads(0, 45),
    },
    { args: ["-e", extension] },
  );
  const { main, alpha, beta, gamma } = session.loops;
  const folds = [main, alpha, beta].map(({ requests }) => foldsIn(requests));

  expectSmooth(session);
  expect(main.results.at(-2)).toMatchObject({ isError: false, text: expect.stringContaining("3/3 succeeded") });
  expect([...folds, foldsIn(gamma.requests)].map(({ length }) => length > 0)).toEqual([true, true, true, false]);
  for (const { requests, results } of [main, alpha]) {
    expect(JSON.stringify(requests.at(-2))).not.toContain(OLD_LINE);
    expect(results.at(-1).text).toContain(OLD_LINE);
  }
  // beta never read that line, and its fold holds nothing of the others'.
  expect(JSON.stringify(beta.requests)).not.toContain(OLD_LINE);
  expect(JSON.stringify(beta.requests)).not.toContain("[loop alpha]");
  const booked = ledgerOf(box, "fold-use").reduce((sum, { requests }) => sum + requests, 0);
  expect(booked).toBe([main, alpha, beta].flatMap(({ requests }) => requests.filter(foldIn)).length);
  expect(ledgerOf(box, "fold-fault")).toEqual([]);
});

test("opencode refuses a patch that would replace a folded file, and takes one that edits it", async () => {
  const box = await foldingSandbox("opencode");
  // opencode offers apply_patch by the model's name.
  const models = { "gpt-6.3-astra": { limit: { context: 1e6, output: 8000 } } };
  const mock = { npm: "@ai-sdk/anthropic", options: { baseURL: `${box.url}/v1`, apiKey: "dummy" }, models };
  box.write("opencode.json", JSON.stringify({ snapshot: false, model: "mock/gpt-6.3-astra", provider: { mock } }));
  const patch = (body) => ({ tool: "apply_patch", input: { patchText: `*** Begin Patch\n${body}\n*** End Patch` } });
  const { results } = await box.session([
    ...box.reads(0, 45),
    patch("*** Add File: book/2.txt\n+new"),
    patch("*** Add File: fresh.txt\n+old"),
    patch("*** Update File: fresh.txt\n*** Move to: book/2.txt\n@@\n-old\n+new"),
    patch(`*** Update File: book/2.txt\n@@\n-${OLD_LINE}\n+edited`),
  ]);
  expect(results.slice(-4)).toMatchObject([REFUSED, { isError: false }, REFUSED, { isError: false }]);
  expect(box.chapter(2)).toMatch(/pier 30 .*\nedited\n/);
});

test("opencode, where it stays up, sends the request again by itself after a rejected fold", async () => {
  const box = await foldingSandbox("opencode", await bindingModel({ rejectsFolds: true }));
  const wrap = ([program]) => [process.execPath, join(import.meta.dirname, "opencode-server.mjs"), program];
  const { status, printed, requests, rejected } = await box.session(box.reads(0, 45), { wrap });

  expect(status, printed).toBe(0);
  expect([rejected.length, requests.length]).toEqual([1, 46]);
  expect(prefixBreaks(requests)).toEqual([]);
});

test("pi folds on a cold cache, and warms the folded form", async () => {
  const box = await foldingSandbox("pi");
  const first = await box.session(box.reads(0, 18));
  expect(foldsIn(first.requests)).toEqual([]);
  // A cache belongs to one model. With this lifetime, pi refreshes it after about two seconds.
  const cost = { input: 500, output: 500, cacheRead: 1, cacheWrite: 600 };
  const models = [{ id: "other", contextWindow: 1e6, cost, promptCache: { short: 12 } }];
  const mock = { baseUrl: box.url, api: "anthropic-messages", apiKey: "dummy", models };
  box.write("../.pi/agent/models.json", JSON.stringify({ providers: { mock } }));
  const noteWarming = () => box.write("warmed", "") && { text: "warm" };
  const steps = ["until [ -e warmed ]; do sleep 0.1; done", noteWarming];
  const { requests, rejected } = await box.session(steps, { args: ["-c", "--model", "other"] });

  expect(rejected).toEqual([]);
  expect(foldIn(requests[0])).toBeDefined();
  expect(requests[1]).toMatchObject({ max_tokens: 1, messages: requests[0].messages });
});

test("pi pays for no summary when its own history has outgrown the window, also after a retry", async () => {
  const box = await foldingSandbox("pi");
  const models = [{ id: "m", contextWindow: 100_000 }];
  const mock = { baseUrl: box.url, api: "anthropic-messages", apiKey: "dummy", models };
  box.write("../.pi/agent/models.json", JSON.stringify({ providers: { mock } }));
  // pi's own retry leaves such an edit behind, and then measures its whole history.
  box.write(
    "../.pi/agent/extensions/edit.js",
    `export default (pi) => pi.on("turn_end", ({ turnIndex, toolResultEntryIds: [targetId] }) => turnIndex === 90
      ? { entries: [{ type: "context_edit", targetId, replacement: { content: [{ type: "text", text: "gone" }] } }] } : undefined);`,
  );
  expectSmooth(await box.session(box.reads(0, 95)));
});
