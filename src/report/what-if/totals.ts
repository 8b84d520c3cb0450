// Adds up the replayed requests of any number of transcripts: by model, by source of tokens, and by choice of policies.

import type { ModelFacts } from "../../proxy/models";
import type { Usage } from "../../store/ledger";
import { bestFirst, sumBy } from "../../text/lists";
import type { ModelUse, WhatIf } from "../report";
import { PolicyReplay, promptTokens, type ReplayedPolicy, type ReplayedRequest } from "./replay";
import type { ContextPiece, TranscriptNode } from "./transcript-tree";

/** The sets of policies that are replayed. */
const CHOICES: readonly (readonly ReplayedPolicy[])[] = [
  ["digest"],
  ["evict"],
  ["evict-inputs"],
  ["images"],
  ["digest", "evict"],
  ["digest", "evict", "evict-inputs"],
];
const STANDING = "system text and tools";
const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** One model's requests. Costs are at its prices for a million tokens. */
interface ModelAccount {
  readonly facts: ModelFacts;
  readonly usages: Usage[];
  /** With no policy. */
  bareCost: number;
  /** For each of `CHOICES`. */
  readonly saved: { tokens: number; cost: number }[];
}

export class ReplayTotals {
  readonly #seen = new Set<string | undefined>();
  readonly #accounts = new Map<string, ModelAccount>();
  readonly #sources = new Map<string, { name: string; tokens: number; sentTokens: number }>();

  /** Adds the requests of one transcript. */
  add(requests: Iterable<ReplayedRequest>): void {
    const bare = new PolicyReplay([]);
    const replays = CHOICES.map((policies) => new PolicyReplay(policies));
    // How many later requests sent each step again, and the steps whose own request was not seen before.
    const timesCarried = new Map<TranscriptNode, number>();
    const fresh = new Set<TranscriptNode>();
    for (const request of requests) {
      const { step, history, facts, standingTokens } = request;
      const without = bare.send(request);
      const sent = replays.map((replay) => replay.send(request));
      // A resumed or forked conversation begins with a copy of requests that were paid for once.
      if (this.#seen.has(step.reply?.id)) continue;
      this.#seen.add(step.reply?.id);
      fresh.add(step);
      const account = this.#openAccount(step.reply?.model ?? "", facts);
      account.usages.push(step.reply?.usage ?? NO_USAGE);
      account.bareCost += without.cost;
      for (const [index, saved] of account.saved.entries()) {
        saved.tokens += without.tokens - (sent[index] ?? without).tokens;
        saved.cost += without.cost - (sent[index] ?? without).cost;
      }
      for (const earlier of history) timesCarried.set(earlier, (timesCarried.get(earlier) ?? 0) + 1);
      this.#count([{ source: STANDING, tokens: standingTokens }], step.parent?.reply ? 0 : 1, 1);
      this.#count(step.before, 0, 1);
    }
    for (const [{ before, pieces }, count] of timesCarried) this.#count([...before, ...pieces], 0, count);
    // Each piece counts once as written, also where a compaction has copied it.
    const shown = [...fresh, ...[...timesCarried.keys()].filter(({ reply }) => !reply)];
    this.#count([...new Set(shown.flatMap(({ before, pieces }) => [...before, ...pieces]))], 1, 0);
  }

  result(): Pick<WhatIf, "requests" | "models" | "sources" | "savings"> {
    const accounts = [...this.#accounts.values()];
    const isPriced = accounts.every(({ facts, usages }) => facts.isPriceKnown && usages.every(promptTokens));
    // Without every price, models are weighed by their input tokens.
    const total = (costOf: (account: ModelAccount) => number) =>
      sumBy(accounts, (account) => costOf(account) / (isPriced ? 1e6 : account.facts.prices.input || 1));
    const bill = total(({ bareCost }) => bareCost);
    const models = bestFirst([...this.#accounts], ([, { bareCost }]) => bareCost).map((entry) =>
      summarizeModel(...entry),
    );
    const savings = CHOICES.map((policies, index) => {
      const saved = total(({ saved }) => saved[index]?.cost ?? 0);
      const tokens = sumBy(accounts, ({ saved }) => saved[index]?.tokens ?? 0);
      return { policies: policies.join(), tokens, share: saved / (bill || 1), ...(isPriced && { dollars: saved }) };
    });
    const sources = [...this.#sources.values()].filter(({ tokens, sentTokens }) => tokens + sentTokens > 0);
    return { requests: this.#seen.size, models, sources: bestFirst(sources, (source) => source.sentTokens), savings };
  }

  #openAccount(model: string, facts: ModelFacts): ModelAccount {
    const saved = CHOICES.map(() => ({ tokens: 0, cost: 0 }));
    const account = this.#accounts.get(model) ?? { facts, usages: [], bareCost: 0, saved };
    this.#accounts.set(model, account);
    return account;
  }

  /** Counts pieces for their sources, as `written` times written and `sent` times sent. */
  #count(pieces: readonly ContextPiece[], written: number, sent: number): void {
    for (const { source: name, tokens } of pieces) {
      const source = this.#sources.get(name) ?? { name, tokens: 0, sentTokens: 0 };
      source.tokens += tokens * written;
      source.sentTokens += tokens * sent;
      this.#sources.set(name, source);
    }
  }
}

function summarizeModel(
  model: string,
  { facts: { prices, isPriceKnown, bindsReasoning }, usages }: ModelAccount,
): ModelUse {
  const sum = (key: keyof Usage) => sumBy(usages, (usage) => usage[key] ?? 0);
  const keys = ["input", "cacheRead", "cacheWrite", "longCacheWrite", "output"] as const;
  return {
    model,
    requests: usages.length,
    input: sum("input"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite") + sum("longCacheWrite"),
    output: sum("output"),
    ...(isPriceKnown && { dollars: sumBy(keys, (key) => sum(key) * (prices[key] ?? prices.cacheWrite)) / 1e6 }),
    bindsReasoning,
  };
}
