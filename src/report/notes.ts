// Says what the figures of one report rest on, and what they leave out.

import { pluralize } from "../text/words";
import type { Effect, ReportLine } from "./effect";
import type { FoldFault, FoldRow, ModelRow } from "./report";
import { isUnconfirmedClearing } from "./requests";

interface Basis {
  readonly effects: readonly Effect[];
  readonly requests: readonly ReportLine<"request">[];
  readonly models: readonly ModelRow[];
  readonly folds: readonly FoldRow[];
  readonly foldFaults: readonly FoldFault[];
}

/** None, if nothing at all is recorded. */
export function notesOn({ effects, requests, models, folds, foldFaults }: Basis): string[] {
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
