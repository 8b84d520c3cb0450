// The results of `pith report` and of `pith report --what-if`: the figures that its JSON, its text and its page all
// show.

/** Tokens are estimates, at cache prices: one that the cache would have served counts for its share of a fresh one. */
export interface ReportTotals {
  readonly savedTokens: number;
  /** Retrievals, reruns, standing text, buying the cache again, and reasoning done again. */
  readonly costTokens: number;
  /** Saved less cost. It may be negative. */
  readonly netTokens: number;
  /** The part of the net that has a price: folds, and requests with the provider's usage, where prices are known. */
  readonly netDollars?: number;
}

export interface ReportRow extends ReportTotals {
  /** A local date as YYYY-MM-DD, a folder, a command, a policy, or a fold's handle. */
  readonly name: string;
}

export interface CommandRow extends ReportRow {
  /** Outputs that were shortened. */
  readonly views: number;
  readonly retrievals: number;
  readonly reruns: number;
}

export interface PolicyRow extends ReportRow {
  /** Requests that it made smaller, or asked the provider to. */
  readonly requests: number;
  readonly retrievals: number;
  /** Why it made no new change, as codes such as "nothing-old". The commonest is first. */
  readonly declined: readonly { readonly reason: string; readonly requests: number }[];
}

export interface FoldRow extends ReportRow {
  /** When it was made, in ISO 8601. */
  readonly time: string;
  readonly project: string;
  readonly host?: string;
  readonly model: string;
  /** The turns that its record stands for. */
  readonly turns: number;
  /** Requests that were sent under it. */
  readonly requests: number;
  readonly retrievals: number;
  /** The provider rejected it, so it saved nothing. */
  readonly isWithdrawn: boolean;
}

/** One reason why folds were not made, or were withdrawn. */
export interface FoldFault {
  readonly cause: string;
  readonly count: number;
  /** When it last happened, in ISO 8601. */
  readonly time: string;
  readonly isWithdrawal: boolean;
}

/** One model's requests through the proxy, by the provider's own count. */
export interface ModelRow {
  readonly name: string;
  readonly requests: number;
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly output: number;
  /** Absent when the model's prices are not known. */
  readonly paidDollars?: number;
}

/** What pith saved and cost, by the ledger. */
export interface Report {
  readonly total: ReportTotals;
  /** What `total.costTokens` is made of. */
  readonly costs: Readonly<Record<"retrievals" | "reruns" | "standingText" | "cacheRebuilds" | "reasoning", number>>;
  /** Oldest first, without the days on which nothing happened. */
  readonly days: readonly ReportRow[];
  /** This and the lists below put the largest gains and losses first. */
  readonly projects: readonly ReportRow[];
  readonly commands: readonly CommandRow[];
  readonly policies: readonly PolicyRow[];
  /** Absent if no fold was made. Together they are the policy `fold`, whether a host or the proxy made them. */
  readonly folds?: readonly FoldRow[];
  /** The latest first. Absent if there was none. */
  readonly foldFaults?: readonly FoldFault[];
  readonly models: readonly ModelRow[];
  /** How to read the figures, in whole sentences. */
  readonly notes: readonly string[];
}

/** A replay of transcripts. Its savings are upper bounds: it assumes that the model would have acted the same. */
export interface WhatIf {
  readonly kind: "what-if";
  readonly transcripts: number;
  readonly requests: number;
  readonly compactions: number;
  /** Damaged lines. */
  readonly skippedLines: number;
  /** Files that could not be read, or that hold no conversation. */
  readonly skippedFiles: readonly string[];
  /** The provider's own figures, as the hosts noted them. The costliest model is first. */
  readonly models: readonly ModelUse[];
  /** Where the tokens went, by estimate. The most sent is first. */
  readonly sources: readonly TokenSource[];
  readonly savings: readonly Saving[];
}

export interface ModelUse {
  readonly model: string;
  readonly requests: number;
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly output: number;
  /** Absent where the model's price is not known. */
  readonly dollars?: number;
  /** The provider does its evicting, and `evict-inputs` does not apply. */
  readonly bindsReasoning: boolean;
}

interface TokenSource {
  /** Such as "Read results", "Edit inputs" or "the user's words". */
  readonly name: string;
  /** Each counted once. */
  readonly tokens: number;
  /** Each counted for every request that carried it. */
  readonly sentTokens: number;
}

interface Saving {
  /** As `--policies` takes them, such as "digest,evict". */
  readonly policies: string;
  /** Input tokens that would not have been sent, over all requests. */
  readonly tokens: number;
  /** Of the replayed bill, at cache prices, from 0 to 1. Negative if it would have cost more. */
  readonly share: number;
  /** Absent unless every request has the provider's figures and a known price. */
  readonly dollars?: number;
}
