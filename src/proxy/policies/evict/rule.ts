// Decides when evicting old text pays for the cache that it breaks. The proxy and the what-if replay both ask it.
//
// The price of a rewrite leaves out reasoning and images, so eviction comes a little early where there is much of
// either.

import { sumBy } from "../../../text/lists";

/** A turn as it is sent now. One that was evicted before has nothing evictable. */
export interface TurnSize {
  /** What stays in any case, with the stubs that an eviction would leave. */
  readonly keptTokens: number;
  readonly evictableTokens: number;
}

export interface EvictionSituation {
  /** Oldest first. */
  readonly turns: readonly TurnSize[];
  /** The user's words before the first turn. The system text and the tools stay cached, so they do not count. */
  readonly openingTokens: number;
  readonly cacheHasExpired: boolean;
  readonly prices: { readonly cacheRead: number; readonly cacheWrite: number };
}

/** `throughTurn` is the index of the last turn to evict. */
export type EvictionDecision =
  { readonly throughTurn: number; readonly reboughtTokens: number } | { readonly declined: string };

/** The newest turns are never evicted, since the model is likely to need them. */
const PROTECTED_TURNS = 10;
/** A conversation this short is too likely to end before a live cache is paid back. */
const SHORT_TURNS = 25;

/**
 * Old text costs a cache read on every turn, and evicting it costs one rewrite of the history. As with any fixed
 * cost against a growing rent, the sum is least when the two are equal over a batch.
 */
export function decideEviction({ turns, openingTokens, cacheHasExpired, prices }: EvictionSituation): EvictionDecision {
  const old = turns.slice(0, -PROTECTED_TURNS);
  const evictable = sumBy(old, (turn) => turn.evictableTokens);
  if (evictable === 0) return { declined: "nothing-old" };
  const throughTurn = old.length - 1;
  if (cacheHasExpired) return { throughTurn, reboughtTokens: 0 };
  if (turns.length <= SHORT_TURNS) return { declined: "short-conversation" };

  // The newest turn is not in the cache yet, and is bought either way.
  const cached = sumBy(turns.slice(0, -1), (turn) => turn.keptTokens + turn.evictableTokens);
  const reboughtTokens = openingTokens + cached - evictable;
  const cost = reboughtTokens * (prices.cacheWrite - prices.cacheRead);
  // Each old turn has cost one read for every turn since it could first have gone.
  const readsSoFar = sumBy([...old.entries()], ([index, turn]) => turn.evictableTokens * (old.length - index));
  const rent = prices.cacheRead * readsSoFar;
  return rent >= cost ? { throughTurn, reboughtTokens } : { declined: "cache-is-cheaper" };
}
