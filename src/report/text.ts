// The report as text for a terminal.

import { clipMiddle } from "../text/clip";
import { alignColumns, formatCount, joinLines, pluralize } from "../text/words";
import { dollars } from "./html/figures";
import { faultInWords, foldName, reasonInWords } from "./reasons";
import type { Report, ReportRow, ReportTotals } from "./report";

const MAX_ROWS = 14;
const NAME_WIDTH = 48;
const COSTS = {
  retrievals: "retrievals",
  reruns: "reruns",
  standingText: "standing text",
  cacheRebuilds: "buying the cache again",
  reasoning: "reasoning done again",
};
const NOTHING =
  "Nothing is recorded yet. pith setup plugs pith into your agent, and pith report --what-if replays its past conversations.\n";

export const signed = (count: number) => `${count < 0 ? "-" : ""}${formatCount(Math.abs(count))}`;
export const money = (amount?: number) => (amount === undefined ? "" : dollars(amount).replace("−", "-"));
/** Names come from commands, folders and requests, and must not reach the terminal as controls. */
export const printable = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");

export function reportText(report: Report): string {
  const { days, projects, commands, policies, folds = [], foldFaults = [], models, notes } = report;
  if (notes.length === 0) return NOTHING;
  const sections = [
    summary(report),
    tallies("day", days.toReversed()),
    tallies("project", projects),
    tallies("command", commands, ["views", "retrievals", "reruns"]),
    tallies("policy", policies, ["requests", "retrievals"]),
    policies.flatMap(({ name, declined }) =>
      declined
        .slice(0, 3)
        .map(({ reason, requests }) => `${name} declined ${pluralize(requests, "time")}: ${reasonInWords(reason)}`),
    ),
    tallies(
      "fold",
      folds.map((fold) => ({ ...fold, name: foldName(fold) })),
      ["turns", "requests", "retrievals"],
    ),
    [...foldFaults.slice(0, MAX_ROWS).map(faultInWords), ...moreThanShown(foldFaults)],
    table(
      ["model", "requests", "input", "cache read", "cache write", "output", "paid"],
      models.map(({ name, requests, input, cacheRead, cacheWrite, output, paidDollars }) => [
        name,
        ...[requests, input, cacheRead, cacheWrite, output].map(formatCount),
        money(paidDollars),
      ]),
    ),
    notes,
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => joinLines(lines.map(printable)))
    .join("\n");
}

function summary({ total, costs, folds }: Report): string[] {
  const { savedTokens, costTokens, netTokens, netDollars } = total;
  const parts = Object.entries(costs).flatMap(([kind, tokens]) =>
    tokens ? [`${signed(tokens)} on ${COSTS[kind as keyof typeof COSTS]}`] : [],
  );
  const verdict = (net: number) => (net < 0 ? "loss" : "saving");
  const priced = folds ? "by folds and the proxy" : "through the proxy";
  return [
    `Net ${verdict(netTokens)}: about ${pluralize(Math.abs(netTokens), "token")} (${signed(savedTokens)} saved, ${signed(costTokens)} spent)`,
    ...(parts.length > 0 ? [`Spent: ${parts.join(", ")}`] : []),
    ...(netDollars === undefined ? [] : [`Net ${verdict(netDollars)} ${priced}: about ${money(Math.abs(netDollars))}`]),
  ];
}

function tallies<Count extends string = never>(
  title: string,
  rows: readonly (ReportRow & Record<Count, number>)[],
  counts: readonly Count[] = [],
): string[] {
  const figures = (row: ReportTotals) => [row.savedTokens, row.costTokens, row.netTokens].map(signed);
  return table(
    [title, ...counts, "saved", "spent", "net", "dollars"],
    rows.map((row) => [
      row.name,
      ...counts.map((count) => formatCount(row[count])),
      ...figures(row),
      money(row.netDollars),
    ]),
  );
}

/** A column with nothing in it is left out. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, MAX_ROWS);
  const cells = [head, ...shown].map((row) =>
    row
      .filter((_, index) => index === 0 || shown.some((other) => other[index]))
      .map((cell) => clipMiddle(cell, NAME_WIDTH)),
  );
  return [...alignColumns(cells, 1), ...moreThanShown(rows)];
}

function moreThanShown({ length }: readonly unknown[]): string[] {
  return length > MAX_ROWS ? [`and ${formatCount(length - MAX_ROWS)} more, which --json lists`] : [];
}
