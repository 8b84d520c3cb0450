// The body of the page that shows what pith saved and cost.

import { pluralize } from "../../text/words";
import { faultInWords, foldName, reasonInWords } from "../reasons";
import type { CommandRow, FoldRow, PolicyRow, Report, ReportRow } from "../report";
import { dayChart } from "./day-chart";
import { compact, dollars } from "./figures";
import { folded, headline, headlines, list, paragraph, section } from "./layout";
import { type HtmlContent, html } from "./markup";
import { modelsSection } from "./models";
import { type HtmlColumn, table } from "./table";

const COST_NAMES: Record<keyof Report["costs"], string> = {
  retrievals: "Retrievals",
  reruns: "Reruns",
  standingText: "Standing text",
  cacheRebuilds: "Buying the cache again",
  reasoning: "Reasoning done again",
};

const NOTHING_YET = html`<p>Nothing is recorded yet. Run <code>pith setup</code> and use your agent,
  or replay past conversations with <code>pith report --what-if</code>.</p>`;

function tallies<Each extends ReportRow>(
  title: string,
  rows: readonly Each[],
  ...more: HtmlColumn<Each>[]
): HtmlContent {
  return table(rows, {
    title,
    name: (row) => row.name,
    columns: [
      { title: "Net tokens", of: (row) => row.netTokens },
      { title: "Saved", of: (row) => row.savedTokens },
      { title: "Spent", of: (row) => row.costTokens },
      { title: "Net dollars", of: (row) => row.netDollars, format: dollars },
      ...more,
    ],
  });
}

function summary({ total: { netTokens, savedTokens, costTokens, netDollars } }: Report): HtmlContent {
  return headlines(
    headline("Net tokens", netTokens, compact, netTokens < 0 ? "pith cost more than it saved" : "saved less spent"),
    headline("Saved", savedTokens, compact, "tokens not sent"),
    headline("Spent", costTokens, compact, "tokens that pith added"),
    netDollars !== undefined && headline("Net dollars", netDollars, dollars, "of what has a price"),
  );
}

function byDay({ days }: Report): HtmlContent {
  const values = days.map(({ name, netTokens }) => ({ day: name, value: netTokens }));
  return [dayChart("Net tokens", values), folded("Each day's figures", tallies("Day", days.toReversed()))];
}

function byCommand({ commands }: Report): HtmlContent {
  return tallies<CommandRow>(
    "Command",
    commands,
    { title: "Views", of: (row) => row.views },
    { title: "Retrievals", of: (row) => row.retrievals },
    { title: "Reruns", of: (row) => row.reruns },
  );
}

function byPolicy({ policies }: Report): HtmlContent {
  const reasons = policies.flatMap(({ name, declined }) =>
    declined.map(({ reason, requests }) => `${name}, ${pluralize(requests, "request")}: ${reasonInWords(reason)}`),
  );
  return [
    tallies<PolicyRow>(
      "Policy",
      policies,
      { title: "Requests", of: (row) => row.requests },
      { title: "Retrievals", of: (row) => row.retrievals },
    ),
    reasons.length > 0 && folded("Why policies declined", list(reasons)),
  ];
}

function byFold(folds: readonly FoldRow[]): HtmlContent {
  return tallies<FoldRow>(
    "Fold",
    folds.map((fold) => ({ ...fold, name: foldName(fold) })),
    { title: "Turns", of: (row) => row.turns },
    { title: "Requests", of: (row) => row.requests },
    { title: "Retrievals", of: (row) => row.retrievals },
  );
}

function byCost({ costs }: Report): HtmlContent {
  return table(Object.keys(COST_NAMES) as (keyof typeof costs)[], {
    title: "Cause",
    name: (cause) => COST_NAMES[cause],
    tone: "plain",
    columns: [{ title: "Tokens", of: (cause) => costs[cause] }],
  });
}

export function savingsBody(report: Report): HtmlContent {
  const { days, projects, commands, policies, folds, foldFaults, models, total, notes } = report;
  if (notes.length === 0) return NOTHING_YET;
  return [
    paragraph([days.length > 1 && `${days[0]?.name} to ${days.at(-1)?.name}. `, "Savings are estimates."]),
    summary(report),
    days.length > 0 && section("By day", byDay(report)),
    projects.length > 0 && section("By project", tallies("Project", projects)),
    commands.length > 0 && section("By command", byCommand(report)),
    policies.length > 0 && section("By policy", byPolicy(report)),
    folds && section("By fold", byFold(folds)),
    foldFaults && section("Folds that went wrong", list(foldFaults.map(faultInWords))),
    total.costTokens > 0 && section("What pith cost", byCost(report)),
    models.length > 0 && modelsSection(models),
    section("How to read this", list(notes)),
  ];
}
