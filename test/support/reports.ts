import type { Report, ReportRow, WhatIf } from "../../src/report/report";

export const row = (name: string, savedTokens: number, costTokens = 0): ReportRow => ({
  name,
  savedTokens,
  costTokens,
  netTokens: savedTokens - costTokens,
});

/** Consecutive days from 2026-01-01, with these net figures. */
export const daysOf = (nets: number[]) =>
  nets.map((net, index) =>
    row(new Date(Date.UTC(2026, 0, index + 1)).toISOString().slice(0, 10), Math.max(0, net), Math.max(0, -net)),
  );

const usage = { requests: 412, input: 18_400, cacheRead: 31_200_000, cacheWrite: 1_420_000, output: 96_000 };

/** `text` stands in every place that holds a user's words. */
export function sampleReport(changes: Partial<Report> = {}, text = "sample"): Report {
  const declined = [{ reason: text, requests: 7 }];
  return {
    total: { ...row("", 940_000, 115_000), netDollars: 2.1 },
    costs: { retrievals: 61_000, reruns: 9_000, standingText: 15_000, cacheRebuilds: 30_000, reasoning: 0 },
    days: daysOf([400_000, -100_000, 0, 200_000, 325_000]),
    projects: [row("/home/dev/shop", 900_000, 25_000), row(text, 40_000, 90_000)],
    commands: [
      { ...row("npm test", 200_000, 25_000), views: 80, retrievals: 6, reruns: 1 },
      { ...row(text, 10_000, 35_000), views: 4, retrievals: 4, reruns: 2 },
    ],
    policies: [
      { ...row("evict", 700_000, 40_000), netDollars: 2.1, requests: 300, retrievals: 3, declined },
      { ...row("digest", 30_000), requests: 40, retrievals: 0, declined: [] },
    ],
    models: [{ name: text, ...usage, paidDollars: 16.18 }],
    notes: [text],
    ...changes,
  };
}

export function sampleWhatIf(changes: Partial<WhatIf> = {}, text = "sample"): WhatIf {
  return {
    kind: "what-if",
    transcripts: 3,
    requests: 412,
    compactions: 1,
    skippedLines: 2,
    skippedFiles: [text],
    models: [{ model: text, ...usage, bindsReasoning: true }],
    sources: [
      { name: "Read results", tokens: 310_000, sentTokens: 24_000_000 },
      { name: text, tokens: 90_000, sentTokens: 8_000_000 },
    ],
    savings: [
      { policies: "digest,evict", tokens: 9_000_000, share: 0.274, dollars: 4.43 },
      { policies: "images", tokens: 40_000, share: -0.02, dollars: -0.32 },
    ],
    ...changes,
  };
}
