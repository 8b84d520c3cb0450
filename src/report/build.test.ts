import { expect, test } from "vitest";
import { buildReport } from "./build";
import { reportText } from "./terminal";

const PRICES = { input: 4, cacheRead: 0.4, cacheWrite: 5, longCacheWrite: 8, output: 20 };
const pricing = (model) => ({ prices: PRICES, isPriceKnown: model === "known" });
const START = Date.parse("2026-03-10T12:00:00Z");

/** Each line comes `minutes` after the start, or a second after the one before. */
const reportOn = (...lines) =>
  buildReport(
    lines.map(({ minutes = 0, ...line }, index) => ({
      time: new Date(START + minutes * 60_000 + index * 1000).toISOString(),
      project: "/shop",
      ...line,
    })),
    pricing,
  );
const view = (own) => ({
  kind: "run",
  command: "npm test",
  exit: 0,
  rawBytes: 19_380,
  shownBytes: 380,
  handles: ["aa"],
  ...own,
});
const get = (own) => ({ kind: "get", handle: "aa", mode: "lines", shownBytes: 3800, ...own });
const WARM = { input: 10, cacheRead: 50_000, cacheWrite: 1000, output: 100 };
const request = (outcome, own) => ({
  kind: "request",
  model: "known",
  status: 200,
  usage: WARM,
  policies: [{ policy: "evict", savedTokens: 10_000, ...outcome }],
  ...own,
});

test.each([
  ["an unknown agent", {}, 30_000],
  ["Claude Code, which previews a success", { host: "claude" }, 2200],
  ["Claude Code, which cuts a failure", { host: "claude", exit: 1 }, 10_000],
  ["Codex", { host: "codex" }, 40_000],
  ["pi, with long lines", { host: "pi", rawLines: 1000 }, 50_000],
  ["pi, with short lines", { host: "pi", rawLines: 100e6 }, 10_000],
  ["a host with an odd name", { host: "constructor" }, 30_000],
])("500 MB earns only what would have been shown by %s", (_name, own, bytes) => {
  expect(reportOn(view({ rawBytes: 500e6, ...own })).total.netTokens).toBe(Math.round((bytes - 380) / 3.8));
});

test("a view longer than the host's own preview is a loss", () => {
  const report = reportOn(view({ host: "claude", rawBytes: 1e6, shownBytes: 6000 }));
  expect(report.total).toEqual({ savedTokens: -1000, costTokens: 0, netTokens: -1000 });
  expect(reportText(report)).toMatch(/^Net loss: about 1,000 tokens \(-1,000 saved, 0 spent\)\n/);
});

test("output that passed whole neither saves nor costs", () => {
  const passed = view({ host: "claude", rawBytes: 90_000, shownBytes: 90_000, passed: "asked-for" });
  expect(reportOn(passed, passed).total).toEqual({ savedTokens: 0, costTokens: 0, netTokens: 0 });
});

test("a retrieval is charged to the command that printed the text", () => {
  const { commands } = reportOn(view(), view({ command: "make", handles: ["bb"] }), get(), get({ handle: "cc" }));
  expect(commands).toEqual([
    { name: "make", views: 1, retrievals: 0, reruns: 0, savedTokens: 5000, costTokens: 0, netTokens: 5000 },
    { name: "npm test", views: 1, retrievals: 1, reruns: 0, savedTokens: 5000, costTokens: 1000, netTokens: 4000 },
    { name: "(unknown)", views: 0, retrievals: 1, reruns: 0, savedTokens: 0, costTokens: 1000, netTokens: -1000 },
  ]);
});

test("a rerun earns nothing, and costs what it showed", () => {
  expect(reportOn(view(), view()).commands).toMatchObject([
    { views: 1, reruns: 1, savedTokens: 5000, costTokens: 100 },
  ]);
});

test.each([{ exit: 1 }, { rawBytes: 19_000 }, { minutes: 6 }, { project: "/other" }, { command: "make" }])(
  "a second run with %o is no rerun",
  (own) => expect(reportOn(view(), view(own)).costs.reruns).toBe(0),
);

test.each([
  ["a warm cache", {}, {}, 1000],
  ["text that the provider had not seen", { unseenTokens: 10_000 }, {}, 12_500],
  ["a cache of an hour", { unseenTokens: 10_000 }, { usage: { ...WARM, cacheWrite: 0, longCacheWrite: 9 } }, 20_000],
  ["a cache that had expired", {}, { usage: { ...WARM, cacheRead: 0 } }, 12_500],
  ["no cache at all", {}, { usage: { ...WARM, cacheRead: 0, cacheWrite: 0 } }, 10_000],
  ["a cache that pith broke", { reboughtTokens: 20_000 }, { usage: { ...WARM, cacheRead: 0 } }, 1000 - 23_000],
])("a request is priced by %s", (_name, outcome, own, netTokens) => {
  expect(reportOn(request(outcome, own)).total).toMatchObject({ netTokens, netDollars: (netTokens * 4) / 1e6 });
});

test("a refused request saves nothing", () => {
  expect(reportOn(request({}, { status: 429, usage: undefined })).total.netTokens).toBe(0);
});

test("text read back costs its request, and is carried by later ones until a pause", () => {
  const lines = [request({ handles: ["aa"] }), get(), request(), request(), request({}, { minutes: 90 })];
  const [read, detour, carried] = [1250, 5000, 100];
  expect(reportOn(...lines).policies).toMatchObject([
    { name: "evict", requests: 3, retrievals: 1, savedTokens: 3000, costTokens: read + detour + carried },
  ]);
});

test("reading back all that the proxy digested is a loss, however long the conversation goes on", () => {
  const digested = { policy: "digest", savedTokens: 900 };
  const later = Array.from({ length: 200 }, () => request(digested));
  const { total } = reportOn(request({ ...digested, unseenTokens: 900, handles: ["aa"] }), get(), ...later);
  expect(total.netTokens).toBe(1125 + 199 * 90 - (1250 + 5000 + 199 * 100));
});

test.each([
  ["views alone", [view()], "nothing is said about the bill"],
  ["a request without usage", [request({}, { usage: undefined })], "nothing is said about the bill"],
  ["a model without a price", [request({}, { model: "new" })], "No price is known for new"],
])("there are no dollars for %s", (_name, lines, note) => {
  const report = reportOn(...lines);
  expect(JSON.stringify(report)).not.toContain('Dollars":');
  expect(reportText(report)).toContain(note);
  expect(reportText(report)).not.toMatch(/[$%]/);
});

test("the text has every table", () => {
  const declined = request({ savedTokens: 0, declined: "it would not pay" });
  const text = reportText(
    reportOn({ kind: "standing", shownBytes: 760 }, view({ host: "codex" }), get(), declined, request()),
  );
  expect(text.replace(/2026-03-1\d/, "YYYY-MM-DD")).toMatchInlineSnapshot(`
    "Net saving: about 4,800 tokens (6,000 saved, 1,200 spent)
    Spent: 1,000 on retrievals, 200 on standing text
    Net saving through the proxy: about $0.004

    day         saved  spent    net  dollars
    YYYY-MM-DD  6,000  1,200  4,800   $0.004

    project  saved  spent    net  dollars
    /shop    6,000  1,200  4,800   $0.004

    command   views  retrievals  reruns  saved  spent    net
    npm test      1           1       0  5,000  1,000  4,000

    policy  requests  retrievals  saved  spent    net  dollars
    evict          1           0  1,000      0  1,000   $0.004

    evict declined 1 time: it would not pay

    model  requests  input  cache read  cache write  output   paid
    known         2     20     100,000        2,000     200  $0.05

    Tokens saved and spent are estimates, and assume that the model would otherwise have acted the same.
    A view is counted once, against what the agent would have shown of that output.
    The proxy is counted on every request, at cache prices: a cached token is worth a fraction of one.
    Dollars cover only the proxy's requests, at list prices or your own.
    "
  `);
});

test("names cannot steer the terminal, and long lists are cut", () => {
  const lines = Array.from({ length: 20 }, (_, index) => view({ command: `\x1b[2J\n\u202e${index}` }));
  const text = reportText(reportOn(...lines));
  expect(text).toContain("\n\ufffd[2J\ufffd\ufffd0 ");
  expect(text).toContain("and 6 more, which --json lists");
});
