// The policies `evict` and `evict-inputs`: old results, and the bodies of old edits, are stored, and their address is
// sent in their place.

import { putBytes } from "../../../store/artifact-writer";
import { scheduleUpkeep } from "../../../store/upkeep";
import { LAUNCHER } from "../../../system/package";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import type { Conversation, RequestCall, RequestTurn } from "../../conversation";
import type { CallPart, SavedChange } from "../../saved-changes";
import { type Folding, firstKeptTurn } from "../fold";
import { type CallReplacement, describeCache, type PolicyInput, type PolicyResult, type ProxyPolicy } from "../policy";
import { storeWhatHostClears } from "./provider-clearing";
import { decideEviction } from "./rule";
import { type EvictableText, evictableTokens, prepareInputStub, prepareResultStub } from "./stubs";

export const evictPolicy: ProxyPolicy<"evict"> = {
  name: "evict",
  allowedWhenBound: false,
  breaksCache: true,
  reasons: { "host-clears": "the agent already asks the provider to clear old results" },
  apply: evictOldText,

  /** Where reasoning is bound, only the provider can clear results. If the host asks it to, pith keeps a copy. */
  whenBlocked({ store, ...input }, obstacle) {
    if (obstacle === "off" || !store || !input.modelFacts.bindsReasoning) return undefined;
    return storeWhatHostClears({ ...input, store });
  },
};

export const evictInputsPolicy: ProxyPolicy<"evict-inputs"> = {
  name: "evict-inputs",
  allowedWhenBound: false,
  breaksCache: true,
  reasons: {},

  /** If `evict` is on, its batch has taken the inputs too. The cache is bought again once, and charged to `evict`. */
  apply(input) {
    const batch = input.results.get("evict");
    return batch ? { declined: batch.declined } : evictOldText(input);
  },
};

const PARTS = [
  { part: "result", policy: "evict", prepareStub: prepareResultStub },
  { part: "input", policy: "evict-inputs", prepareStub: prepareInputStub },
] as const;

/** The role and the brackets of a message or a block. */
const FRAME_TOKENS = 10;
const SAMPLE_LENGTH = 128;

type TokenCounter = (text: string) => number;

/** A call's result or its input. */
interface CallPiece {
  readonly call: RequestCall;
  readonly part: CallPart;
  readonly policy: string;
  /** What has replaced it so far, oldest first. */
  readonly changes: readonly SavedChange[];
  /** Absent if it may not be evicted, or already is. */
  readonly evictable: EvictableText | undefined;
}

/** Evicts one batch of old results and inputs, as far as their policies are on, if that is due. */
function evictOldText(input: PolicyInput): PolicyResult {
  const { store, context } = input;
  const folding = input.results.get("fold")?.folding;
  if (folding?.isNew) return { declined: "nothing-old" };
  const conversation = leaveOutFolded(input.conversation, folding);
  const turns = conversation.turns.map((turn) => measureTurn(turn, input));
  const openingTokens = sumBy(conversation.opening, sampleTokens);
  const decision = decideEviction({ turns, openingTokens, ...describeCache(input) });
  if ("declined" in decision) return decision;

  const replacements: CallReplacement[] = [];
  let storedBytes = 0;
  for (const piece of turns.slice(0, decision.throughTurn + 1).flatMap(({ pieces }) => pieces)) {
    const { call, policy, evictable } = piece;
    if (!evictable || piece.savedTokens === 0) continue;
    // A sample was enough to time the batch. The ledger gets an estimate from the whole text.
    const savedTokens = measurePiece(piece, estimateTokens).savedTokens || piece.savedTokens;
    const handle = putBytes(store, Buffer.from(evictable.original));
    storedBytes += evictable.original.length;
    replacements.push({ call, replacement: { policy, handles: [handle], savedTokens, ...evictable.stub(handle) } });
  }
  scheduleUpkeep(store, context.env, storedBytes, LAUNCHER);
  return { replacements, reboughtTokens: decision.reboughtTokens };
}

/** The conversation as it is sent under a fold. An eviction buys the record again, so that counts as opening. */
function leaveOutFolded(conversation: Conversation, folding: Folding | undefined): Conversation {
  if (!folding?.fold) return conversation;
  const { opening, turns } = conversation;
  const { fold } = folding;
  const kept = turns.slice(firstKeptTurn(fold, folding, turns.length));
  return { ...conversation, opening: [...opening, fold.record, fold.requests], turns: kept };
}

function measureTurn({ prose, calls }: RequestTurn, { policies, saved, instructionTools }: PolicyInput) {
  const pieces = calls.flatMap((call) =>
    PARTS.map(({ part, policy, prepareStub }) => {
      const changes = saved.changesTo(call, part);
      const mayEvict = call.result && policies.includes(policy) && changes.at(-1)?.policy !== policy;
      const piece = {
        call,
        part,
        policy,
        changes,
        evictable: mayEvict ? prepareStub(call, instructionTools) : undefined,
      };
      return Object.assign(piece, measurePiece(piece, sampleTokens));
    }),
  );
  const evictableTokens = sumBy(pieces, (piece) => piece.savedTokens);
  const sentTokens = sumBy(prose, sampleTokens) + sumBy(pieces, (piece) => piece.sentTokens + FRAME_TOKENS);
  return { pieces, evictableTokens, keptTokens: sentTokens - evictableTokens };
}

/** What a piece costs as it is sent now, and how much of that an eviction would save. */
function measurePiece(piece: CallPiece, count: TokenCounter): { sentTokens: number; savedTokens: number } {
  const { part, evictable } = piece;
  const sentTokens = countSentTokens(piece, count);
  if (!evictable) return { sentTokens, savedTokens: 0 };
  // Of an input only the bodies go. Its paths and flags stay.
  const leavingTokens = part === "input" ? Math.min(count(evictable.original), sentTokens) : sentTokens;
  return { sentTokens, savedTokens: evictableTokens(leavingTokens, evictable) };
}

function countSentTokens({ call, part, changes }: CallPiece, count: TokenCounter): number {
  const original = part === "input" ? call.input : call.result?.text;
  const sent = changes.at(-1);
  if (!sent) return countTokensIn(original, count);
  // Images have no text to count, but what they saved is known.
  if ("pngs" in sent) return countTokensIn(original, count) - sumBy(changes, (change) => change.savedTokens);
  return countTokensIn("text" in sent ? sent.text : sent.input, count);
}

/** The tokens of all the strings in a JSON value. */
export function countTokensIn(value: unknown, count: TokenCounter = estimateTokens): number {
  if (typeof value === "string") return count(value);
  return sumBy(Object.values(value ?? {}), (item) => countTokensIn(item, count));
}

/** Estimates tokens from two samples of a long text, since the whole history is sized on every request. */
function sampleTokens(text: string): number {
  if (text.length <= 2 * SAMPLE_LENGTH) return estimateTokens(text);
  const sampleAt = (third: number) => text.substr((third * (text.length - SAMPLE_LENGTH)) / 3, SAMPLE_LENGTH);
  const sampled = estimateTokens(sampleAt(1)) + estimateTokens(sampleAt(2));
  return Math.round((sampled * text.length) / (2 * SAMPLE_LENGTH));
}
