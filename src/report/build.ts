// Sums the gains and costs of the ledger by day, project, command, policy, fold and model.

import type { Prices } from "../proxy/models";
import type { LedgerLine, Usage } from "../store/ledger";
import { bestFirst, groupBy, sumBy } from "../text/lists";
import type { Effect, ReportLine } from "./effect";
import { effectsOf } from "./effects";
import { FOLD_POLICY, withdrawnFolds } from "./folds";
import { notesOn } from "./notes";
import type { CommandRow, FoldFault, FoldRow, ModelRow, PolicyRow, Report, ReportRow, ReportTotals } from "./report";
import type { Pricing } from "./requests";

type Request = ReportLine<"request">;

/** `lines` are oldest first. */
export function buildReport(lines: readonly LedgerLine[], pricing: Pricing): Report {
  const effects = [...effectsOf(lines, pricing)];
  const requests = lines.filter((line) => line.kind === "request");
  const billed = requests.filter(({ usage }) => usage);
  const models = groups(billed, ({ model }) => model).map(([name, own]) => modelRow(name, own, pricing));
  const folds = largestFirst(foldRows(lines, effects));
  const foldFaults = faultRows(lines);
  const cost = (kind: Effect["kind"]) => tokensOf(ofKind(effects, kind));
  return {
    total: tally(effects),
    costs: {
      retrievals: cost("retrievals"),
      reruns: cost("reruns"),
      standingText: cost("standingText"),
      cacheRebuilds: cost("cacheRebuilds"),
      reasoning: cost("reasoning"),
    },
    days: groups(effects, ({ line }) => localDay(line.time)).map(row),
    projects: largestFirst(groups(effects, ({ line }) => line.project).map(row)),
    commands: largestFirst(groups(effects, ({ command }) => command).map(commandRow)),
    policies: largestFirst(policyRows(requests, effects)),
    ...(folds.length > 0 && { folds }),
    ...(foldFaults.length > 0 && { foldFaults }),
    models: bestFirst(models, ({ input, cacheRead, cacheWrite }) => input + cacheRead + cacheWrite),
    notes: notesOn({ effects, requests, models, folds, foldFaults }),
  };
}

const ofKind = (effects: readonly Effect[], kind: Effect["kind"]) => effects.filter((effect) => effect.kind === kind);
const tokensOf = (effects: readonly Effect[]) => Math.round(sumBy(effects, ({ tokens }) => tokens)) || 0;
const largestFirst = <Item extends ReportRow>(rows: readonly Item[]) =>
  bestFirst(rows, ({ netTokens }) => Math.abs(netTokens));
const rounded = (dollars: number) => Math.round(dollars * 1e6) / 1e6 || 0;

/** Items without a name are left out. */
function groups<Item>(items: readonly Item[], nameOf: (item: Item) => string | undefined): [string, Item[]][] {
  return [...groupBy(items, nameOf)].flatMap(([name, own]) => (name === undefined ? [] : [[name, own]]));
}

function row([name, effects]: [string, Effect[]]): ReportRow {
  return { name, ...tally(effects) };
}

function commandRow([name, effects]: [string, Effect[]]): CommandRow {
  const count = (kind: Effect["kind"]) => ofKind(effects, kind).length;
  const counts = { views: count("saving"), retrievals: count("retrievals"), reruns: count("reruns") };
  return { ...row([name || "(no command)", effects]), ...counts };
}

function tally(effects: readonly Effect[]): ReportTotals {
  const savedTokens = tokensOf(ofKind(effects, "saving"));
  const costTokens = tokensOf(effects.filter(({ kind }) => kind !== "saving"));
  const isPriced = effects.some(({ dollars }) => dollars !== undefined);
  const net = sumBy(effects, ({ kind, dollars = 0 }) => (kind === "saving" ? dollars : -dollars));
  return {
    savedTokens,
    costTokens,
    netTokens: savedTokens - costTokens,
    ...(isPriced && { netDollars: rounded(net) }),
  };
}

export function localDay(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function policyRows(requests: readonly Request[], effects: readonly Effect[]): PolicyRow[] {
  const outcomes = requests.flatMap(({ policies }) => policies);
  const byPolicy = new Map(groups(outcomes, ({ policy }) => policy));
  // A host folds without the proxy.
  if (!byPolicy.has(FOLD_POLICY) && effects.some(({ fold }) => fold)) byPolicy.set(FOLD_POLICY, []);
  return [...byPolicy].map(([name, own]) => {
    const itsEffects = effects.filter(({ policy }) => policy === name);
    const reasons = groups(own, ({ declined }) => declined || undefined).map(([reason, { length }]) => ({
      reason,
      requests: length,
    }));
    return {
      name,
      ...tally(itsEffects),
      ...countUses(itsEffects),
      declined: bestFirst(reasons, (reason) => reason.requests),
    };
  });
}

function countUses(effects: readonly Effect[]): Record<"requests" | "retrievals", number> {
  return {
    requests: sumBy(effects, ({ requests = 0 }) => requests),
    retrievals: effects.filter(({ line }) => line.kind === "get").length,
  };
}

/** Two forks of a conversation can make the same fold, which is then one row. */
function foldRows(lines: readonly LedgerLine[], effects: readonly Effect[]): FoldRow[] {
  const made = new Map(lines.flatMap((line) => (line.kind === "fold" ? [[line.index, line] as const] : [])));
  const byFold = groupBy(effects, ({ fold }) => fold);
  const withdrawn = withdrawnFolds(lines);
  return [...made].map(([name, { time, project, host, model, turns }]) => {
    const own = byFold.get(name) ?? [];
    const isWithdrawn = withdrawn.has(name);
    return { name, time, project, host, model, turns, ...tally(own), ...countUses(own), isWithdrawn };
  });
}

function faultRows(lines: readonly LedgerLine[]): FoldFault[] {
  const latestFirst = lines.filter((line) => line.kind === "fold-fault").reverse();
  return [...groupBy(latestFirst, ({ cause }) => cause)].map(([cause, own]) => ({
    cause,
    count: own.length,
    time: own[0].time,
    isWithdrawal: own[0].index !== undefined,
  }));
}

function modelRow(name: string, requests: readonly Request[], pricing: Pricing): ModelRow {
  const sum = (part: keyof Usage) => sumBy(requests, ({ usage }) => usage?.[part] ?? 0);
  const { prices, isPriceKnown } = pricing(name);
  const paid = (part: keyof Prices) => sum(part) * (prices[part] ?? prices.cacheWrite);
  const bill = sumBy(["input", "cacheRead", "cacheWrite", "longCacheWrite", "output"] as const, paid) / 1e6;
  return {
    name,
    requests: requests.length,
    input: sum("input"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite") + sum("longCacheWrite"),
    output: sum("output"),
    ...(isPriceKnown && { paidDollars: rounded(bill) }),
  };
}
