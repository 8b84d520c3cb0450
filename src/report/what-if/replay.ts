// Rebuilds the request behind each reply of a transcript, and prices it under a choice of policies.
//
// Requests that a host leaves out of its transcript, such as titles and Claude Code's summaries, are not replayed.
// `images` assumes that every later request can carry images, which Chat Completions cannot.

import { lookUpModel, type ModelFacts } from "../../proxy/models";
import { decideEviction } from "../../proxy/policies/evict/rule";
import type { Usage } from "../../store/ledger";
import type { Env } from "../../system/env";
import { sumBy } from "../../text/lists";
import { type ContextPiece, listAncestry, type TranscriptNode } from "./transcript-tree";

const HOUR_SECONDS = 3600;
/** The source of the tokens that the provider counted, and the transcript does not show. */
const UNRECORDED = "reasoning, images and the rest";

const sumTokens = (pieces: readonly ContextPiece[]) => sumBy(pieces, ({ tokens }) => tokens);
/** All the input of a request, cached or not. */
export const promptTokens = ({ input, cacheRead, cacheWrite, longCacheWrite = 0 }: Usage) =>
  input + cacheRead + cacheWrite + longCacheWrite;

/**
 * The request behind each reply. A transcript lacks much of what was sent, but the provider counted it: the excess is
 * the system text and the tools in a first request, and is added to the step in a later one.
 */
export function* rebuildRequests(steps: Iterable<TranscriptNode>, env: Env): Generator<ReplayedRequest> {
  const known = new Map<
    TranscriptNode | undefined,
    { standingTokens: number; tokens: number; hasLongCache: boolean }
  >();
  for (const step of steps) {
    const { model = "", time, usage } = step.reply ?? {};
    const history = listAncestry(step.parent);
    const last = known.get(step.parent);
    const lastReply = step.parent?.reply;
    const earlier = last
      ? last.tokens + sumTokens(step.parent?.pieces ?? [])
      : sumBy(history, ({ before, pieces }) => sumTokens(before) + sumTokens(pieces));
    const recorded = earlier + sumTokens(step.before);
    const excess = Math.max(0, (usage ? promptTokens(usage) : 0) - recorded);
    if (last && excess > 0) step.before = [...step.before, { source: UNRECORDED, tokens: excess }];
    const standingTokens = last?.standingTokens ?? excess;
    // A request that wrote nothing to the cache keeps the kind of cache of the one before.
    const hasLongCache = Boolean(usage?.longCacheWrite || (last?.hasLongCache && !usage?.cacheWrite));
    known.set(step, { standingTokens, tokens: recorded + excess, hasLongCache });

    const facts = lookUpModel(model, env);
    const idleSeconds = ((time ?? 0) - (lastReply?.time ?? time ?? 0)) / 1000;
    // A cache that is seen to have been read had not expired, however long the wait.
    const wasRead = last !== undefined && (usage?.cacheRead ?? 0) > (last.tokens + standingTokens) / 2;
    const isStale = idleSeconds > (hasLongCache ? HOUR_SECONDS : facts.cacheSeconds) && !wasRead;
    yield {
      step,
      history,
      facts,
      standingTokens,
      outputTokens: usage?.output || sumTokens(step.pieces.filter(({ source }) => !source.endsWith(" results"))),
      cacheHasExpired: isStale || (lastReply !== undefined && lastReply.model !== model),
      cacheWritePrice: (hasLongCache ? facts.prices.longCacheWrite : undefined) ?? facts.prices.cacheWrite,
    };
  }
}

export type ReplayedPolicy = "digest" | "evict" | "evict-inputs" | "images";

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

interface ReplayedBill {
  readonly tokens: number;
  /** At the model's prices for a million tokens. */
  readonly cost: number;
  /** How many of the oldest steps have been evicted by now. */
  readonly evictedSteps: number;
}

/**
 * Sends one transcript's requests under some policies. To be cautious, an eviction is taken to lose all of the cached
 * history.
 */
export class PolicyReplay {
  readonly #sent = new Map<TranscriptNode | undefined, ReplayedBill>();
  readonly #sizes = new Map<TranscriptNode, { before: number; whole: number; evicted: number; cleared: number }>();

  constructor(private readonly policies: readonly ReplayedPolicy[]) {}

  send({
    step,
    history,
    facts,
    standingTokens,
    outputTokens,
    cacheHasExpired,
    cacheWritePrice,
  }: ReplayedRequest): ReplayedBill {
    const last = this.#sent.get(step.parent);
    const wasEvicted = last?.evictedSteps ?? 0;
    const turns = history.map((each, index) => {
      const size = this.#measureStep(each);
      const evicted = facts.bindsReasoning ? size.cleared : size.evicted;
      const keptTokens = evicted + this.#measureStep(history[index + 1] ?? step).before;
      return { keptTokens, evictableTokens: index < wasEvicted ? 0 : size.whole - evicted };
    });
    const openingTokens = this.#measureStep(history[0] ?? step).before;
    const prices = { cacheRead: facts.prices.cacheRead, cacheWrite: cacheWritePrice };
    const decision = decideEviction({ turns, openingTokens, cacheHasExpired, prices });
    const evicts = "throughTurn" in decision;
    const evictedSteps = evicts ? decision.throughTurn + 1 : wasEvicted;

    const evictable = sumBy(turns.slice(evictedSteps), (turn) => turn.evictableTokens);
    const tokens = standingTokens + openingTokens + sumBy(turns, (turn) => turn.keptTokens) + evictable;
    // Only the provider knows whether an earlier conversation left the system text in the cache.
    const inherited = Math.min(standingTokens, step.reply?.usage?.cacheRead ?? standingTokens);
    let surviving = inherited;
    if (last) surviving = evicts ? standingTokens : Math.min(last.tokens, tokens);
    const cached = cacheHasExpired ? 0 : surviving;
    const cost = cached * prices.cacheRead + (tokens - cached) * prices.cacheWrite + outputTokens * facts.prices.output;
    const sent = { tokens, cost, evictedSteps };
    this.#sent.set(step, sent);
    return sent;
  }

  /**
   * The tokens of the words before a step, and of the step: as first sent, evicted by pith, and cleared by the
   * provider.
   */
  #measureStep(step: TranscriptNode) {
    const known = this.#sizes.get(step);
    if (known) return known;
    const under = (pieces: readonly ContextPiece[], policies: readonly ReplayedPolicy[]) =>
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
