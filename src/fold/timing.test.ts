import { expect, test } from "vitest";
import { answer, call, filler, historyOf, SITUATION, shell, turn, user } from "../../test/fold/support";
import { FOLD_TOOL } from "./history";
import { decideFold } from "./timing";

const decide = (turns, situation = {}, opening = undefined) =>
  decideFold(historyOf(turns, opening), { ...SITUATION, ...situation });
const COLD = { cacheHasExpired: true };
const RECORD = turn(call(FOLD_TOOL, { index: "0123456789" }, "word ".repeat(5000)));

/** How many turns there are when the fold is first due. */
function firstDue(turnsOf, situation = {}) {
  for (let count = 1; count < 300; count++) if ("keptFrom" in decide(turnsOf(count), situation)) return count;
}

test("it folds once carrying the old turns costs more than a rewrite, and keeps three", () => {
  expect(decide(filler(15, 1000))).toEqual({ declined: "cache-is-cheaper" });
  expect(decide(filler(60, 1000))).toEqual({ keptFrom: 57 });
  expect(decide(filler(200, 5))).toEqual({ declined: "too-little-to-save" });
});

test("a cheaper rewrite, or larger turns, bring it sooner", () => {
  const usual = firstDue((count) => filler(count, 1000));
  expect(firstDue((count) => filler(count, 1000), { prices: { ...SITUATION.prices, cacheWrite: 1.25 } })).toBeLessThan(
    usual,
  );
  expect(firstDue((count) => filler(count, 3000))).toBeLessThan(usual);
});

test("on an expired cache it folds at once", () => {
  expect(decide(filler(15, 1000), COLD)).toEqual({ keptFrom: 12 });
});

test.for([
  ["call-unanswered", [...filler(60, 1000), turn({ tool: "Bash", input: {} })], {}],
  ["cannot-fetch", filler(60, 1000), { canFetch: false }],
  ["inside-tool-loop", filler(60, 1000), { onlyAtPrompt: true }],
  ["tried-lately", filler(60, 1000), { declinedAt: 51 }],
  ["folded-lately", [RECORD, ...filler(12, 9000)], {}],
  ["short-conversation", filler(9, 9000), {}],
])("it never folds when %s", ([declined, turns, situation]) => {
  expect(decide(turns, { ...COLD, ...situation })).toEqual({ declined });
});

test("it waits ten turns after a compaction, unless the window is nearly full", () => {
  const opening = [user("This session is being continued from a previous conversation.")];
  expect(decide(filler(9, 9000), COLD, opening)).toEqual({ declined: "compacted-lately" });
  expect(decide(filler(9, 9000), { isUrgent: true }, opening)).toEqual({ keptFrom: 6 });
});

test("the user's words are no saving", () => {
  const turns = Array.from({ length: 60 }, () => answer("Noted.", user("abc ".repeat(3000))));
  expect(decide(turns, COLD)).toEqual({ declined: "too-little-to-save" });
});

test("an image counts as the provider does, not by its bytes", () => {
  const attachments = [{ mediaType: "image/png", data: "A".repeat(2_000_000) }];
  const shots = (count) => Array.from({ length: count }, () => turn(call("screenshot", {}, "", { attachments })));
  expect(decide([...shots(2), ...filler(20)], COLD)).toEqual({ declined: "too-little-to-save" });
  expect(decide([...shots(20), ...filler(3)], COLD)).toEqual({ keptFrom: 20 });
});

test.for([
  ["a burst of reads", Array.from({ length: 4 }, () => turn(call("Read", {}, "x")))],
  ["a refusal", [turn(shell("rm x", "The user doesn't want to proceed with this tool use."))]],
  ["a rebase", [turn(shell("git rebase main"))]],
])("it waits after %s, but for about ten turns at most", ([, last]) => {
  const usual = firstDue((count) => [...filler(count, 1000), ...filler(last.length)]);
  const waited = firstDue((count) => [...filler(count, 1000), ...last]) - usual;
  expect(waited).toBeGreaterThan(3);
  expect(waited).toBeLessThanOrEqual(10 + last.length);
});

test("it waits while the model has reasoned much and said little", () => {
  const after = (said) =>
    firstDue((count) => [...filler(count, 1000), turn(shell("ls"), { reasoningTokens: 4100, said })], {
      prices: { ...SITUATION.prices, output: 0 },
    });
  expect(after("")).toBeGreaterThan(after("My plan. ".repeat(100)) + 3);
});

test("a new request and a commit are good moments", () => {
  const after = (last) => firstDue((count) => [...filler(count, 500), last]);
  expect(after(answer("Done.", user("Next.")))).toBeLessThan(after(turn(shell("ls"))));
  expect(after(turn(shell("git commit -m x")))).toBeLessThan(after(turn(shell("ls"))));
});

test("fetching much since the last fold puts the next one off", () => {
  const after = (command) =>
    firstDue((count) => [RECORD, ...Array(6).fill(turn(shell(command))), ...filler(count, 1000)]);
  expect(after("pith get 0123456789")).toBeGreaterThan(after("ls") + 5);
});
