import { decideEviction } from "../../proxy/eviction/rule";
import type { ModelFacts } from "../../proxy/models";
import { sumBy } from "../../text/lists";
import type { ContextPiece, TranscriptNode } from "./tree";

export type Replayed = "digest" | "evict" | "evict-inputs" | "images";

/** One request, whatever the policies. */
export interface ReplayedRequest {
  readonly step: TranscriptNode;
  /** The steps before it, oldest first. */
  readonly history: readonly TranscriptNode[];
  readonly facts: ModelFacts;
  /** The system text and the tools, which stay cached through an eviction. */
  readonly standingTokens: number;
  readonly outputTokens: number;
  readonly cacheHasExpired: boolean;
  readonly cacheWritePrice: number;
}

export interface Sent {
  readonly tokens: number;
  /** At the model's prices for a million tokens. */
  readonly cost: number;
  readonly evictedSteps: number;
}

/** Sends one transcript's requests under some policies. The cache is cautious: an eviction loses all of the history. */
export class Replay {
  readonly #sent = new Map<TranscriptNode | undefined, Sent>();
  readonly #sizes = new Map<TranscriptNode, { before: number; whole: number; evicted: number; cleared: number }>();

  constructor(private readonly policies: readonly Replayed[]) {}

  send({
    step,
    history,
    facts,
    standingTokens,
    outputTokens,
    cacheHasExpired,
    cacheWritePrice,
  }: ReplayedRequest): Sent {
    const last = this.#sent.get(step.parent);
    const wasEvicted = last?.evictedSteps ?? 0;
    const turns = history.map((each, index) => {
      const size = this.#sizeOf(each);
      const evicted = facts.bindsReasoning ? size.cleared : size.evicted;
      const keptTokens = evicted + this.#sizeOf(history[index + 1] ?? step).before;
      return { keptTokens, evictableTokens: index < wasEvicted ? 0 : size.whole - evicted };
    });
    const openingTokens = this.#sizeOf(history[0] ?? step).before;
    const prices = { cacheRead: facts.prices.cacheRead, cacheWrite: cacheWritePrice };
    const decision = decideEviction({ turns, openingTokens, cacheHasExpired, prices });
    const evicts = "throughTurn" in decision;
    const evictedSteps = evicts ? decision.throughTurn + 1 : wasEvicted;

    const evictable = sumBy(turns.slice(evictedSteps), (turn) => turn.evictableTokens);
    const tokens = standingTokens + openingTokens + sumBy(turns, (turn) => turn.keptTokens) + evictable;
    // Only the provider knows whether an earlier conversation left the system text in the cache.
    const inherited = Math.min(standingTokens, step.reply?.usage?.cacheRead ?? standingTokens);
    const surviving = !last ? inherited : evicts ? standingTokens : Math.min(last.tokens, tokens);
    const cached = cacheHasExpired ? 0 : surviving;
    const cost = cached * prices.cacheRead + (tokens - cached) * prices.cacheWrite + outputTokens * facts.prices.output;
    const sent = { tokens, cost, evictedSteps };
    this.#sent.set(step, sent);
    return sent;
  }

  #sizeOf(step: TranscriptNode) {
    const known = this.#sizes.get(step);
    if (known) return known;
    const under = (pieces: readonly ContextPiece[], policies: readonly Replayed[]) =>
      sumBy(pieces, (piece) => Math.min(piece.tokens, ...policies.map((policy) => piece[policy] ?? piece.tokens)));
    const atFirstSight = this.policies.filter((policy) => policy === "digest" || policy === "images");
    // Where reasoning is bound to the history, the provider clears it, and pith asks that only for results.
    const byProvider = this.policies.filter((policy) => policy !== "evict-inputs");
    const size = {
      before: under(step.before, []),
      whole: under(step.pieces, atFirstSight),
      evicted: under(step.pieces, this.policies),
      cleared: under(step.pieces, byProvider),
    };
    this.#sizes.set(step, size);
    return size;
  }
}
