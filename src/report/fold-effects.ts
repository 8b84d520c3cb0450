// The gains and costs of folds: the reads saved, less the rewrite, the reasoning done again and the fetches that
// followed. They come from the folds' own lines in the ledger, since hosts fold without the proxy too.

import type { LedgerLine } from "../store/ledger";
import { type LedgerEffect, type ReportLine, retrievedTokens } from "./effects";
import type { Pricing } from "./request-effects";

export const FOLD_POLICY = "fold";

/** The system text, the tools and a record come to about this, so no request under a fold is smaller. */
const LEAST_REQUEST_TOKENS = 20_000;
/** What the model writes in order to fetch. */
const CALL_TOKENS = 100;

interface FoldAccount {
  readonly made: ReportLine<"fold">;
  /** The fold that took over from it. */
  next?: FoldAccount;
  /** Tokens that were read back, which every later request under it carries. */
  carried: number;
  /** Requests that only delivered a fetch, and whose use of the fold is still to come in the ledger. */
  detours: number;
}

/** Follows folds, their uses and their fetches, in the order of their times. */
export class FoldBook {
  readonly #accounts = new Map<string, FoldAccount>();
  readonly #withdrawn: ReadonlySet<string>;
  readonly #used: ReadonlySet<string>;

  constructor(
    lines: readonly LedgerLine[],
    private readonly pricing: Pricing,
  ) {
    this.#withdrawn = withdrawnFolds(lines);
    this.#used = new Set(lines.flatMap((line) => (line.kind === "fold-use" ? line.index : [])));
  }

  /** What making a fold cost. A fold that the provider never accepted was never billed. */
  fold(line: ReportLine<"fold">): LedgerEffect[] {
    const account: FoldAccount = { made: line, carried: 0, detours: 0 };
    const previous = this.#accounts.get(line.previous ?? "");
    this.#accounts.set(line.index, account);
    if (this.#withdrawn.has(line.index) && !this.#used.has(line.index)) return [];
    if (previous) previous.next = account;
    const { read, write, output } = this.#rates(account);
    return [
      this.#effect("cacheRebuilds", line, account, line.reboughtTokens * (write - read)),
      this.#effect("reasoning", line, account, line.rethoughtTokens * output),
    ];
  }

  /**
   * What the requests under a fold saved. One that only delivers a fetch saves nothing: without the fold it is not
   * sent.
   */
  use(line: ReportLine<"fold-use">): LedgerEffect[] {
    const account = this.#accounts.get(line.index);
    if (!account || this.#withdrawn.has(line.index)) return [];
    const detours = Math.min(account.detours, line.requests);
    account.detours -= detours;
    const reads = (line.requests - detours) * this.#rates(account).read;
    return [
      { ...this.#effect("saving", line, account, reads * account.made.savedTokens), requests: line.requests },
      this.#effect("retrievals", line, account, reads * account.carried),
    ];
  }

  /** A fetch of what the fold `index` stored is charged to the fold that its conversation has by now. */
  retrieval(line: ReportLine<"get">, index: string): LedgerEffect[] {
    let account = this.#accounts.get(index);
    while (account?.next) account = account.next;
    if (!account) return [];
    const { read, write, output } = this.#rates(account);
    const tokens = retrievedTokens(line);
    // A fetch costs its text, the call, and one more request to deliver it.
    const request = Math.max(account.made.reboughtTokens, LEAST_REQUEST_TOKENS) + account.carried;
    account.carried += tokens;
    account.detours++;
    return [this.#effect("retrievals", line, account, tokens * write + request * read + CALL_TOKENS * output)];
  }

  #rates({ made }: FoldAccount): Record<"read" | "write" | "output", number> {
    const { cacheRead, cacheWrite, longCacheWrite = cacheWrite, output } = this.pricing(made.model).prices;
    return { read: cacheRead, write: made.hasLongCache ? longCacheWrite : cacheWrite, output };
  }

  /** `price` is tokens times dollars a million. */
  #effect(kind: LedgerEffect["kind"], line: LedgerLine, { made }: FoldAccount, price: number): LedgerEffect {
    const { prices, isPriceKnown } = this.pricing(made.model);
    const worth = { tokens: price / (prices.input || 1), dollars: isPriceKnown ? price / 1e6 : undefined };
    return { kind, line, policy: FOLD_POLICY, fold: made.index, ...worth };
  }
}

/** The indexes of the folds that a provider rejected. */
export function withdrawnFolds(lines: readonly LedgerLine[]): Set<string> {
  return new Set(lines.flatMap((line) => (line.kind === "fold-fault" ? (line.index ?? []) : [])));
}
