import { expect, test } from "vitest";
import { buildReport } from "../../src/report/build";
import { reportPage } from "../../src/report/html/report-page";
import { reportText } from "../../src/report/terminal";
import { addToLedger } from "../../src/store/ledger";
import { writableStore } from "../../src/store/location";
import { sandbox } from "../support/sandbox";

const MODEL = "claude-opus-5-6";
const PRICES = { input: 4, cacheRead: 0.2, cacheWrite: 5, longCacheWrite: 8, output: 20 };
const START = Date.parse("2026-03-10T12:00:00Z");

const reportOn = (...lines) =>
  buildReport(
    lines.map((line, index) => ({ time: new Date(START + index * 1000).toISOString(), project: "/shop", ...line })),
    (model) => ({ prices: PRICES, isPriceKnown: model === MODEL }),
  );
const fold = (own) => ({
  kind: "fold",
  host: "pi",
  model: MODEL,
  index: "aaaaaaaaaa",
  turns: 40,
  savedTokens: 100_000,
  reboughtTokens: 30_000,
  rethoughtTokens: 1000,
  handles: ["aaaaaaaaaa", "a1a1a1a1a1"],
  ...own,
});
const use = (requests, index = "aaaaaaaaaa") => ({ kind: "fold-use", index, requests });
const GET = { kind: "get", handle: "a1a1a1a1a1", mode: "lines", shownBytes: 7600 };
const REJECTED = { kind: "fold-fault", index: "aaaaaaaaaa", cause: "the provider answered 400" };
const request = (...policies) => ({
  kind: "request",
  model: MODEL,
  status: 200,
  usage: { input: 10, cacheRead: 50_000, cacheWrite: 1000, output: 100 },
  policies,
});

test("a fold saves its reads, less the rewrite and the reasoning", () => {
  const report = reportOn(fold(), use(12), use(8));
  const tally = { savedTokens: 100_000, costTokens: 41_000, netTokens: 59_000, netDollars: 0.236 };
  expect(report.total).toEqual(tally);
  expect(report.costs).toMatchObject({ cacheRebuilds: 36_000, reasoning: 5000 });
  expect(report.folds).toMatchObject([{ name: "aaaaaaaaaa", host: "pi", turns: 40, requests: 20, ...tally }]);
  expect(report.policies).toMatchObject([{ name: "fold", requests: 20, ...tally }]);
});

test("a fold near the end of a conversation is a loss, and more so with the long cache", () => {
  expect(reportText(reportOn(fold(), use(2)))).toMatch(/^Net loss: about 31,000 tokens/);
  expect(reportOn(fold({ hasLongCache: true }), use(2)).total.netTokens).toBe(-53_500);
});

test("a fetch costs its text and a request that saves nothing, and later requests carry the text", () => {
  const { folds, costs, commands } = reportOn(fold(), use(5), GET, use(11));
  const [text, oneRequest, carried] = [2000 * 1.25, 30_000 * 0.05 + 100 * 5, 10 * 2000 * 0.05];
  expect(costs.retrievals).toBe(text + oneRequest + carried);
  expect(folds).toMatchObject([{ savedTokens: 15 * 5000, requests: 16, retrievals: 1 }]);
  expect(commands).toEqual([]);
});

test("a fetch of what an earlier fold stored is charged to the fold in force", () => {
  const second = fold({ index: "bbbbbbbbbb", previous: "aaaaaaaaaa", handles: ["bbbbbbbbbb"], savedTokens: 200_000 });
  expect(reportOn(fold(), use(10), second, GET, use(21, "bbbbbbbbbb")).folds).toMatchObject([
    { name: "bbbbbbbbbb", savedTokens: 200_000, retrievals: 1 },
    { name: "aaaaaaaaaa", savedTokens: 50_000, retrievals: 0 },
  ]);
});

test("the proxy's own lines add nothing to a fold", () => {
  const first = request({ policy: "fold", savedTokens: 100_000, reboughtTokens: 30_000, handles: ["a1a1a1a1a1"] });
  const later = request({ policy: "fold", savedTokens: 100_000, declined: "folded-lately" });
  const proxied = reportOn(fold(), use(1), first, GET, use(1), later, use(1), later);
  expect(proxied.total).toEqual(reportOn(fold(), use(1), GET, use(2)).total);
  expect(reportText(proxied)).toContain("fold declined 2 times: the last fold was recent");
});

test("a withdrawn fold saves nothing, and costs only if it was ever accepted", () => {
  expect(reportOn(fold(), REJECTED).folds).toMatchObject([{ isWithdrawn: true, savedTokens: 0, costTokens: 0 }]);
  expect(reportOn(fold(), use(3), REJECTED).total).toMatchObject({ savedTokens: 0, costTokens: 41_000 });
});

test("faults are listed with their cause, also when nothing else is recorded", () => {
  const full = { kind: "fold-fault", cause: "the disk is <full>" };
  const report = reportOn(full, REJECTED, full);
  expect(report.foldFaults).toMatchObject([
    { cause: full.cause, count: 2, isWithdrawal: false },
    { cause: REJECTED.cause, count: 1, isWithdrawal: true },
  ]);
  expect(reportText(report)).toMatch(
    /A fold failed 2 times, last on 2026-03-1\d: the disk is <full>\nA fold was withdrawn/,
  );
  expect(reportPage(report)).toContain("the disk is &#60;full&#62;");
});

test("a model without a price gets no dollars, and the use of an unknown fold no saving", () => {
  const { total, notes } = reportOn(fold({ model: "mine" }), use(20), use(50, "cccccccccc"));
  expect(total).toEqual({ savedTokens: 100_000, costTokens: 41_000, netTokens: 59_000 });
  expect(notes.at(-1)).toContain("No price is known for mine");
});

test("a clearing counts only as far as the provider confirmed it", () => {
  const asked = reportOn(request({ policy: "evict", savedTokens: 2_500_000, reboughtTokens: 9000 }));
  expect(asked.total).toEqual({ savedTokens: 0, costTokens: 0, netTokens: 0 });
  expect(asked.notes.join()).toContain("For 1 request the provider was asked to clear");
  expect(reportOn(request({ policy: "evict", savedTokens: 8000, clearedTokens: 8000 })).total.savedTokens).toBe(400);
});

test("the command reads folds from the ledger, for the terminal and the page", () => {
  const box = sandbox();
  for (const line of [fold({ hasLongCache: true }), use(20)])
    addToLedger(writableStore(box.env), { ...line, project: box.cwd });
  const { stdout } = box.pith(["report"]);
  expect(stdout).toContain("Net saving by folds and the proxy: about $0.15");
  expect(stdout).toMatch(/\naaaaaaaaaa in pi +40 +20 +0 +100,000 +63,500 +36,500 +\$0\.15\n/);
  box.pith(["report", "--html", "page.html"]);
  expect(box.sh("cat page.html").stdout).toMatch(/By fold.*aaaaaaaaaa in pi.*36,500/s);
});
