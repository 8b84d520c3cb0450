// What a policy is given and what it answers, and the state of the cache that it would break.

import type { Store } from "../../store/location";
import type { Context } from "../../system/context";
import type { JsonEdit } from "../../text/json-edits";
import type { Conversation } from "../conversation";
import type { ModelFacts } from "../models";
import type { SavedChanges } from "../saved-changes";

/** What a policy works with. It makes its changes through the latch. */
export interface PolicyInput {
  readonly conversation: Conversation;
  readonly facts: ModelFacts;
  readonly latch: SavedChanges;
  readonly store: Store;
  readonly context: Context;
  /** The tools that the user's settings name as giving instructions. */
  readonly instructionTools: readonly string[];
  /** In milliseconds. */
  readonly now: number;
}

/** What only the policy can tell of its outcome. */
export interface Verdict {
  readonly declined?: string;
  readonly reboughtTokens?: number;
  /** Changes outside the history, which need no latch, and what they save. */
  readonly edits?: readonly JsonEdit[];
  /** What it stored outside the latch. */
  readonly handles?: readonly string[];
  readonly savedTokens?: number;
}

/** Whether the conversation's cache is gone, and what reading and rewriting it cost. */
export function cacheOf({
  conversation,
  facts,
  latch,
  now,
}: Pick<PolicyInput, "conversation" | "facts" | "latch" | "now">) {
  // What a request asks for is a least life. Other providers keep a cache longer, whatever its markers say.
  const seconds = Math.max(facts.cacheSeconds, conversation.hasLongCache ? 3600 : 0);
  const { cacheRead, cacheWrite, longCacheWrite = cacheWrite, output } = facts.prices;
  return {
    cacheHasExpired: now - (latch.lastSent ?? now) > seconds * 1000,
    prices: { cacheRead, cacheWrite: seconds > facts.cacheSeconds ? longCacheWrite : cacheWrite, output },
  };
}
