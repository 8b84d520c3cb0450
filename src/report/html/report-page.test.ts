import fc from "fast-check";
import { expect, test } from "vitest";
import { daysOf, row, sampleReport, sampleWhatIf } from "../../../test/support/reports";
import { buildReport } from "../build";
import { formatDollars } from "../wording";
import { drawDayChart } from "./charts";
import { html } from "./markup";
import { reportPage } from "./report-page";

test("values are escaped once, however deep they lie", () => {
  expect(html`<p>${[html`<b>${`<&"'>`}</b>`, false, undefined, 0]}</p>`.source).toBe(
    "<p><b>&#60;&#38;&#34;&#39;&#62;</b>0</p>",
  );
});

test("characters that would hide or reorder text are spelled out", () => {
  expect(html`${"a\rb\0\x1b[0m\u202e\ud800 🙂\n"}`.source).toBe("a\\u000db\\u0000\\u001b[0m\\u202e\\ud800 🙂\n");
});

test("a loss of less than a cent is still a loss", () => {
  expect([-0.0042, 0, -0, 0.5, -1234.567].map(formatDollars)).toEqual([
    "−$0.004",
    "$0.00",
    "$0.00",
    "$0.50",
    "−$1,234.57",
  ]);
});

test("without the provider's usage, nothing is said of money", () => {
  const page = reportPage(sampleReport({ total: row("", 10, 30), policies: [], models: [] }));
  expect(page).not.toMatch(/\$|dollars/i);
  expect(page).toContain("pith cost more than it saved");
});

test("an empty ledger or replay says so, and draws nothing", () => {
  const pages = [
    reportPage(buildReport([], () => expect.unreachable())),
    reportPage(sampleWhatIf({ requests: 0, models: [] })),
  ];
  expect(pages[0]).toContain("Nothing is recorded yet");
  expect(pages[1]).toMatch(/no request to replay.*2 damaged lines/s);
  expect(pages.join()).not.toContain("<svg");
});

test("usage is shown even when no policy has changed anything", () => {
  const page = reportPage(sampleReport({ total: row("", 0), days: [], projects: [], commands: [], policies: [] }));
  expect(page.match(/(?<=<h2>)[^<]+/g)).toEqual(["By model", "How to read this"]);
});

test("a day from a wrong clock does not swell the chart", () => {
  const days = ["1970-01-01", "2026-01-01"].map((day) => ({ day, value: 5 }));
  expect(drawDayChart("Net", days).source.match(/(?<=<title>)[^<]+/g)).toEqual([
    "1970-01-01 to 1970-08-12: 5",
    "2025-10-23 to 2026-01-01: 5",
  ]);
});

test("a chart's columns add up to its days, and stay within its axis", () => {
  const nets = fc.array(fc.integer({ min: -1e9, max: 1e9 }), { minLength: 1, maxLength: 400, size: "max" });
  const sum = (values: number[]) => values.reduce((all, value) => all + value, 0);
  const addsUp = fc.property(nets, (values) => {
    const days = daysOf(values).map(({ name, netTokens }) => ({ day: name, value: netTokens }));
    const columns = [...drawDayChart("Net", days).source.matchAll(/y="([^"]+)" height="(\d+)"><title>.*?: ([^<]+)/g)];
    expect(sum(columns.map(([, , , value]) => Number(value.replace("−", "-").replaceAll(",", ""))))).toBe(sum(values));
    expect(columns.filter(([, top, height]) => !(+top >= -1 && +top + +height <= 201))).toEqual([]);
  });
  fc.assert(addsUp, { seed: 1, numRuns: 60, examples: [[[0]], [[-1]], [[1, 1e9]]] });
});
