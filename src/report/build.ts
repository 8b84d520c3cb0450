// Sums the gains and costs of the ledger by day, project, command, policy, fold and model.

import type { Prices } from "../fold/prices";
import type { LedgerLine, Usage } from "../store/ledger";
import { bestFirst, groupBy, sumBy } from "../text/lists";
import { bytesToTokens, type LedgerEffect, type ReportLine, retrievedTokens, viewEffects } from "./effects";
import { FOLD_POLICY, FoldBook, withdrawnFolds } from "./fold-effects";
import type { CommandRow, FoldFault, FoldRow, ModelRow, PolicyRow, Report, ReportRow, ReportTotals } from "./report";
import { type Pricing, RequestBook } from "./request-effects";
import { writeReportNotes } from "./wording";

type Request = ReportLine<"request">;

/** `lines` are oldest first. */
export function buildReport(lines: readonly LedgerLine[], pricing: Pricing): Report {
  const effects = [...listEffects(lines, pricing)];
  const requests = lines.filter((line) => line.kind === "request");
  const billed = requests.filter(({ usage }) => usage);
  const models = groups(billed, ({ model }) => model).map(([name, own]) => modelRow(name, own, pricing));
  const folds = largestFirst(foldRows(lines, effects));
  const foldFaults = faultRows(lines);
  const cost = (kind: LedgerEffect["kind"]) => tokensOf(ofKind(effects, kind));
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
    notes: writeReportNotes({ effects, requests, models, folds, foldFaults }),
  };
}

const ofKind = (effects: readonly LedgerEffect[], kind: LedgerEffect["kind"]) =>
  effects.filter((effect) => effect.kind === kind);
const tokensOf = (effects: readonly LedgerEffect[]) => Math.round(sumBy(effects, ({ tokens }) => tokens)) || 0;
const largestFirst = <Item extends ReportRow>(rows: readonly Item[]) =>
  bestFirst(rows, ({ netTokens }) => Math.abs(netTokens));
const rounded = (dollars: number) => Math.round(dollars * 1e6) / 1e6 || 0;

/** Items without a name are left out. */
function groups<Item>(items: readonly Item[], nameOf: (item: Item) => string | undefined): [string, Item[]][] {
  return [...groupBy(items, nameOf)].flatMap(([name, own]) => (name === undefined ? [] : [[name, own]]));
}

function row([name, effects]: [string, LedgerEffect[]]): ReportRow {
  return { name, ...tally(effects) };
}

function commandRow([name, effects]: [string, LedgerEffect[]]): CommandRow {
  const count = (kind: LedgerEffect["kind"]) => ofKind(effects, kind).length;
  const counts = { views: count("saving"), retrievals: count("retrievals"), reruns: count("reruns") };
  return { ...row([name || "(no command)", effects]), ...counts };
}

function tally(effects: readonly LedgerEffect[]): ReportTotals {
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

function policyRows(requests: readonly Request[], effects: readonly LedgerEffect[]): PolicyRow[] {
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

function countUses(effects: readonly LedgerEffect[]): Record<"requests" | "retrievals", number> {
  return {
    requests: sumBy(effects, ({ requests = 0 }) => requests),
    retrievals: effects.filter(({ line }) => line.kind === "get").length,
  };
}

/** Two forks of a conversation can make the same fold, which is then one row. */
function foldRows(lines: readonly LedgerLine[], effects: readonly LedgerEffect[]): FoldRow[] {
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

// Turns the ledger into gains and costs, and charges each retrieval to whatever stored its text.

/** What stored an artifact. */
type Source =
  | { readonly command: string }
  | { readonly fold: string }
  | { readonly policy: string; readonly request: ReportLine<"request"> };

/** For a run id, and for an answer of `get` that was itself stored. */
const UNKNOWN_SOURCE: Source = { command: "(unknown)" };

/** What each line saved or cost. `lines` are oldest first. */
function* listEffects(lines: readonly LedgerLine[], pricing: Pricing): Generator<LedgerEffect> {
  const book = new RequestBook(pricing);
  const folds = new FoldBook(lines, pricing);
  const sources = new Map<string, Source>();
  const lastViews = new Map<string, ReportLine<"run" | "digest">>();
  for (const line of lines) {
    switch (line.kind) {
      case "standing":
        yield { kind: "standingText", line, tokens: bytesToTokens(line.shownBytes) };
        break;
      case "request":
        for (const { policy, handles = [] } of line.policies) {
          if (policy !== FOLD_POLICY) for (const handle of handles) sources.set(handle, { policy, request: line });
        }
        yield* book.request(line);
        break;
      case "fold":
        for (const handle of line.handles) sources.set(handle, { fold: line.index });
        yield* folds.fold(line);
        break;
      case "fold-use":
        yield* folds.use(line);
        break;
      case "get": {
        const source = sources.get(line.handle) ?? UNKNOWN_SOURCE;
        if ("fold" in source) yield* folds.retrieval(line, source.fold);
        else if ("policy" in source) yield book.retrieval(line, source.policy, source.request);
        else yield { kind: "retrievals", line, ...source, tokens: retrievedTokens(line) };
        break;
      }
      case "run":
      case "digest":
        for (const handle of line.handles) sources.set(handle, { command: line.command });
        yield* viewEffects(line, lastViews.get(line.project));
        lastViews.set(line.project, line);
    }
  }
}
