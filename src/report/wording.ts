// Words for what went wrong or was declined, shared by the text and the page.

import { pluralize } from "../text/words";
import { localDay } from "./build";
import type { LedgerEffect, ReportLine } from "./effects";
import type { FoldFault, FoldRow, ModelRow } from "./report";
import { isUnconfirmedClearing } from "./request-effects";

const REASONS: Readonly<Record<string, string>> = {
  "already-sent": "the result had already been sent",
  "asked-for": "the text was asked for, and must be exact",
  "bad-moment": "the work was at a bad moment for a fold",
  "bound-reasoning": "the model binds its reasoning to the history",
  "cache-is-cheaper": "buying the cache again would not pay yet",
  "call-unanswered": "a call had no result yet",
  "cannot-fetch": "the model had no way to run pith get",
  "compacted-lately": "the agent had just compacted",
  fault: "something failed, such as a write to a full disk",
  "folded-lately": "the last fold was recent",
  "held-by-provider": "the provider holds the history",
  "host-clears": "the agent already asks the provider to clear old results",
  "host-folds": "the agent folds by itself",
  "inside-tool-loop": "the provider needs its reasoning until the next prompt",
  "no-formula": "the model's price for an image is not known",
  "not-ascii": "too much of the text is outside the font",
  "nothing-large": "no new result was large",
  "nothing-old": "nothing was old enough",
  "nothing-repeated": "the schemas repeat nothing",
  off: "pith was switched off",
  "passed-whole": "the result was best left whole",
  "record-too-large": "the record would have saved too little",
  "saves-too-little": "an image would save too little",
  "short-conversation": "the conversation was still short",
  "side-request": "the request was not a turn of the conversation",
  "takes-no-image": "the result cannot hold an image",
  "too-little-to-save": "there was too little to save",
  "too-long": "the text was too long to draw",
  "too-many-images": "the request held too many images",
  "tried-lately": "the last try was recent",
  unreadable: "the request could not be read",
  withdrawn: "the provider had rejected a fold of this conversation",
};

/** Why a policy declined. A code from a newer pith stays as it is. */
export const reasonInWords = (code: string): string => (Object.hasOwn(REASONS, code) && REASONS[code]) || code;

export function faultInWords({ cause, count, time, isWithdrawal }: FoldFault): string {
  const what = isWithdrawal ? "A fold was withdrawn" : "A fold failed";
  return `${what} ${pluralize(count, "time")}, last on ${localDay(time)}: ${cause}`;
}

export const foldName = ({ name, host, isWithdrawn }: FoldRow): string =>
  [name, host && `in ${host}`, isWithdrawn && "(withdrawn)"].filter(Boolean).join(" ");

// Says what the figures of one report rest on, and what they leave out.

interface Basis {
  readonly effects: readonly LedgerEffect[];
  readonly requests: readonly ReportLine<"request">[];
  readonly models: readonly ModelRow[];
  readonly folds: readonly FoldRow[];
  readonly foldFaults: readonly FoldFault[];
}

/** None, if nothing at all is recorded. */
export function writeReportNotes({ effects, requests, models, folds, foldFaults }: Basis): string[] {
  if ([effects, requests, folds, foldFaults].every(({ length }) => length === 0)) return [];
  const views = effects.filter(({ kind, command }) => kind === "saving" && command !== undefined);
  const hostless = views.filter(({ line }) => !line.host).length;
  const uncounted = requests.filter(({ usage, status = 200 }) => !usage && status < 400).length;
  const unconfirmed = requests.filter((line) => line.policies.some((each) => isUnconfirmedClearing(each, line))).length;
  const unpriced = new Set([
    ...models.filter(({ paidDollars }) => paidDollars === undefined).map(({ name }) => name),
    ...folds
      .filter(({ netDollars, isWithdrawn }) => netDollars === undefined && !isWithdrawn)
      .map(({ model }) => model),
  ]);
  return [
    "Tokens saved and spent are estimates, and assume that the model would otherwise have acted the same.",
    views.length > 0 && "A view is counted once, against what the agent would have shown of that output.",
    hostless > 0 &&
      `For ${pluralize(hostless, "view")} the agent is not known, and is taken to show 30,000 characters.`,
    requests.length > 0 &&
      "The proxy is counted on every request, at cache prices: a cached token is worth a fraction of one.",
    folds.length > 0 &&
      "A fold is counted on every request under it, at cache prices, against a history that was never shortened.",
    unconfirmed > 0 &&
      `For ${pluralize(unconfirmed, "request")} the provider was asked to clear old results and is not known to have, so nothing is booked.`,
    models.length + folds.length === 0 &&
      "No usage was seen from a provider, so nothing is said about the bill. pith proxy records it.",
    folds.length > 0
      ? "Dollars cover only folds and the proxy's requests, at list prices or your own."
      : models.length > 0 && "Dollars cover only the proxy's requests, at list prices or your own.",
    models.length > 0 &&
      uncounted > 0 &&
      `No usage came with ${pluralize(uncounted, "request")}, which the dollars leave out.`,
    unpriced.size > 0 &&
      `No price is known for ${[...unpriced].join(", ")}; add it to prices.toml, beside your settings.`,
  ].filter((note) => note !== false);
}

const withMinusSign = (format: Intl.NumberFormatOptions) => (value: number) =>
  value.toLocaleString("en-US", { signDisplay: "negative", ...format }).replace("-", "−");

export const formatWhole = withMinusSign({ maximumFractionDigits: 0 });
export const formatCompact = withMinusSign({ notation: "compact", maximumSignificantDigits: 3 });
export const formatPercent = withMinusSign({ style: "percent", minimumFractionDigits: 1 });

const cents = withMinusSign({ style: "currency", currency: "USD" });
const underACent = withMinusSign({ style: "currency", currency: "USD", maximumSignificantDigits: 1 });
export const formatDollars = (value: number) => (value !== 0 && Math.abs(value) < 0.01 ? underACent : cents)(value);
