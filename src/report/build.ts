// Builds the report: turns the lines of the ledger into gains and costs, and sums those by day, project, command,
// policy, fold and model.

import type { Prices } from "../fold/prices";
import type { LedgerLine, Usage } from "../store/ledger";
import { bestFirst, groupBy, sumBy } from "../text/lists";
import { bookView, bytesToTokens, type LedgerEffect, type ReportLine, retrievedTokens } from "./effects";
import { FOLD_POLICY, FoldBook, withdrawnFolds } from "./fold-effects";
import type { CommandRow, FoldFault, FoldRow, ModelRow, PolicyRow, Report, ReportRow, ReportTotals } from "./report";
import { type Pricing, RequestBook } from "./request-effects";
import { localDay, writeReportNotes } from "./wording";

type RequestLine = ReportLine<"request">;

/** `lines` are oldest first. */
export function buildReport(lines: readonly LedgerLine[], pricing: Pricing): Report {
  const effects = [...listEffects(lines, pricing)];
  const requests = lines.filter((line) => line.kind === "request");
  const billed = requests.filter(({ usage }) => usage);
  const models = groupByName(billed, ({ model }) => model).map(([name, own]) => buildModelRow(name, own, pricing));
  const folds = largestFirst(buildFoldRows(lines, effects));
  const foldFaults = buildFaultRows(lines);
  const cost = (kind: LedgerEffect["kind"]) => sumTokens(ofKind(effects, kind));
  return {
    total: sumTotals(effects),
    costs: {
      retrievals: cost("retrievals"),
      reruns: cost("reruns"),
      standingText: cost("standingText"),
      cacheRebuilds: cost("cacheRebuilds"),
      reasoning: cost("reasoning"),
    },
    days: groupByName(effects, ({ line }) => localDay(line.time)).map(buildRow),
    projects: largestFirst(groupByName(effects, ({ line }) => line.project).map(buildRow)),
    commands: largestFirst(groupByName(effects, ({ command }) => command).map(buildCommandRow)),
    policies: largestFirst(buildPolicyRows(requests, effects)),
    ...(folds.length > 0 && { folds }),
    ...(foldFaults.length > 0 && { foldFaults }),
    models: bestFirst(models, ({ input, cacheRead, cacheWrite }) => input + cacheRead + cacheWrite),
    notes: writeReportNotes({ effects, requests, models, folds, foldFaults }),
  };
}

/** What stored an artifact. */
type ArtifactSource =
  | { readonly command: string }
  | { readonly fold: string }
  | { readonly policy: string; readonly request: ReportLine<"request"> };

/** No line names the source of a run id, or of an answer of `get` that was itself stored. */
const UNKNOWN_SOURCE: ArtifactSource = { command: "(unknown)" };

/** What each line saved or cost. A retrieval is charged to whatever stored its text. */
function* listEffects(lines: readonly LedgerLine[], pricing: Pricing): Generator<LedgerEffect> {
  const requests = new RequestBook(pricing);
  const folds = new FoldBook(lines, pricing);
  const sources = new Map<string, ArtifactSource>();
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
        yield* requests.request(line);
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
        else if ("policy" in source) yield requests.retrieval(line, source.policy, source.request);
        else yield { kind: "retrievals", line, ...source, tokens: retrievedTokens(line) };
        break;
      }
      case "run":
      case "digest":
        for (const handle of line.handles) sources.set(handle, { command: line.command });
        yield* bookView(line, lastViews.get(line.project));
        lastViews.set(line.project, line);
    }
  }
}

const ofKind = (effects: readonly LedgerEffect[], kind: LedgerEffect["kind"]) =>
  effects.filter((effect) => effect.kind === kind);
/** `|| 0` turns -0 into 0, here and below. */
const sumTokens = (effects: readonly LedgerEffect[]) => Math.round(sumBy(effects, ({ tokens }) => tokens)) || 0;
const largestFirst = <Item extends ReportRow>(rows: readonly Item[]) =>
  bestFirst(rows, ({ netTokens }) => Math.abs(netTokens));
const roundDollars = (dollars: number) => Math.round(dollars * 1e6) / 1e6 || 0;

/** Items without a name are left out. */
function groupByName<Item>(items: readonly Item[], nameOf: (item: Item) => string | undefined): [string, Item[]][] {
  return [...groupBy(items, nameOf)].flatMap(([name, own]) => (name === undefined ? [] : [[name, own]]));
}

function buildRow([name, effects]: [string, LedgerEffect[]]): ReportRow {
  return { name, ...sumTotals(effects) };
}

function buildCommandRow([name, effects]: [string, LedgerEffect[]]): CommandRow {
  const count = (kind: LedgerEffect["kind"]) => ofKind(effects, kind).length;
  const counts = { views: count("saving"), retrievals: count("retrievals"), reruns: count("reruns") };
  return { ...buildRow([name || "(no command)", effects]), ...counts };
}

function sumTotals(effects: readonly LedgerEffect[]): ReportTotals {
  const savedTokens = sumTokens(ofKind(effects, "saving"));
  const costTokens = sumTokens(effects.filter(({ kind }) => kind !== "saving"));
  const isPriced = effects.some(({ dollars }) => dollars !== undefined);
  const net = sumBy(effects, ({ kind, dollars = 0 }) => (kind === "saving" ? dollars : -dollars));
  return {
    savedTokens,
    costTokens,
    netTokens: savedTokens - costTokens,
    ...(isPriced && { netDollars: roundDollars(net) }),
  };
}

function buildPolicyRows(requests: readonly RequestLine[], effects: readonly LedgerEffect[]): PolicyRow[] {
  const outcomes = requests.flatMap(({ policies }) => policies);
  const byPolicy = new Map(groupByName(outcomes, ({ policy }) => policy));
  // A host can fold without the proxy, and no request then names the policy.
  if (!byPolicy.has(FOLD_POLICY) && effects.some(({ fold }) => fold)) byPolicy.set(FOLD_POLICY, []);
  return [...byPolicy].map(([name, own]) => {
    const itsEffects = effects.filter(({ policy }) => policy === name);
    const reasons = groupByName(own, ({ declined }) => declined || undefined).map(([reason, { length }]) => ({
      reason,
      requests: length,
    }));
    return {
      name,
      ...sumTotals(itsEffects),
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
function buildFoldRows(lines: readonly LedgerLine[], effects: readonly LedgerEffect[]): FoldRow[] {
  const made = new Map(lines.flatMap((line) => (line.kind === "fold" ? [[line.index, line] as const] : [])));
  const byFold = groupBy(effects, ({ fold }) => fold);
  const withdrawn = withdrawnFolds(lines);
  return [...made].map(([name, { time, project, host, model, turns }]) => {
    const own = byFold.get(name) ?? [];
    const isWithdrawn = withdrawn.has(name);
    return { name, time, project, host, model, turns, ...sumTotals(own), ...countUses(own), isWithdrawn };
  });
}

function buildFaultRows(lines: readonly LedgerLine[]): FoldFault[] {
  const latestFirst = lines.filter((line) => line.kind === "fold-fault").reverse();
  return [...groupBy(latestFirst, ({ cause }) => cause)].map(([cause, own]) => ({
    cause,
    count: own.length,
    time: own[0].time,
    isWithdrawal: own[0].index !== undefined,
  }));
}

function buildModelRow(name: string, requests: readonly RequestLine[], pricing: Pricing): ModelRow {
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
    ...(isPriceKnown && { paidDollars: roundDollars(bill) }),
  };
}
