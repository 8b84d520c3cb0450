// The policies `evict` and `evict-inputs`: old text is stored, and its address is sent.

import { putBytes } from "../../../store/artifact-writer";
import { scheduleUpkeep } from "../../../store/upkeep";
import { LAUNCHER } from "../../../system/package";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import type { RequestCall } from "../../conversation";
import type { CallPart, SavedChanges } from "../../saved-changes";
import type { Policy } from "../index";
import { cacheOf, type PolicyInput, type Verdict } from "../policy";
import { decideEviction } from "./rule";
import { type EvictableText, evictableTokens, prepareInputStub, prepareResultStub } from "./stubs";

const PARTS = [
  { part: "result", policy: "evict", stubbedOf: prepareResultStub },
  { part: "input", policy: "evict-inputs", stubbedOf: prepareInputStub },
] as const;

/** The role and the brackets of a message or a block. */
const FRAME_TOKENS = 10;
const SAMPLE = 128;

type Counter = (text: string) => number;

/** A call's result or input. Only one that may still be evicted is `stubbed`. */
interface Piece {
  readonly call: RequestCall;
  readonly part: CallPart;
  readonly policy: Policy;
  readonly stubbed: EvictableText | undefined;
  readonly sentTokens: number;
  readonly savedTokens: number;
}

/** Results and inputs go in the same batch, since it is the batch that costs. */
export function evictOldText(step: PolicyInput, policies: readonly Policy[]): Verdict {
  const { latch, store } = step;
  const { turns, decision } = planEviction(step, policies);
  if ("declined" in decision) return decision;

  let storedBytes = 0;
  for (const { pieces } of turns.slice(0, decision.throughTurn + 1)) {
    for (const { call, part, policy, stubbed, savedTokens: roughly } of pieces) {
      if (!stubbed || roughly === 0) continue;
      const savedTokens = measure(call, part, latch, stubbed, estimateTokens).savedTokens || roughly;
      const handle = putBytes(store, Buffer.from(stubbed.original));
      storedBytes += stubbed.original.length;
      latch.replace(call, { policy, handles: [handle], savedTokens, ...stubbed.stub(handle) });
    }
  }
  scheduleUpkeep(store, step.context.env, storedBytes, LAUNCHER);
  return { reboughtTokens: decision.reboughtTokens };
}

function planEviction(step: PolicyInput, policies: readonly Policy[]) {
  const { conversation, latch, instructionTools } = step;
  const turns = conversation.turns.map(({ prose, calls }) => {
    const pieces: Piece[] = [];
    for (const call of calls) {
      for (const { part, policy, stubbedOf } of PARTS) {
        const isOpen =
          call.result && policies.includes(policy) && latch.changesTo(call, part).at(-1)?.policy !== policy;
        const stubbed = isOpen ? stubbedOf(call, instructionTools) : undefined;
        const { sentTokens, savedTokens } = measure(call, part, latch, stubbed, roughTokens);
        pieces.push({ call, part, policy, stubbed, sentTokens, savedTokens });
      }
    }
    const evictableTokens = sumBy(pieces, (piece) => piece.savedTokens);
    const sentTokens = sumBy(prose, roughTokens) + sumBy(pieces, (piece) => piece.sentTokens + FRAME_TOKENS);
    return { pieces, evictableTokens, keptTokens: sentTokens - evictableTokens };
  });

  const openingTokens = sumBy(conversation.opening, roughTokens);
  const decision = decideEviction({ turns, openingTokens, ...cacheOf(step) });
  return { turns, decision };
}

function measure(
  call: RequestCall,
  part: CallPart,
  latch: SavedChanges,
  stubbed: EvictableText | undefined,
  count: Counter,
) {
  const changes = latch.changesTo(call, part);
  const sent = changes.at(-1);
  const original = part === "input" ? call.input : call.result?.text;
  const sentTokens =
    sent && "pngs" in sent
      ? countTokensIn(original, count) - sumBy(changes, (change) => change.savedTokens)
      : countTokensIn(sent ? ("text" in sent ? sent.text : sent.input) : original, count);
  if (!stubbed) return { sentTokens, savedTokens: 0 };
  const bodyTokens = part === "input" ? Math.min(count(stubbed.original), sentTokens) : sentTokens;
  return { sentTokens, savedTokens: evictableTokens(bodyTokens, stubbed) };
}

export function countTokensIn(value: unknown, count: Counter = estimateTokens): number {
  return typeof value === "string"
    ? count(value)
    : sumBy(Object.values(value ?? {}), (item) => countTokensIn(item, count));
}

/** The whole history is sized on every request, and a sample of each text is enough to time a batch. */
function roughTokens(text: string): number {
  if (text.length <= 2 * SAMPLE) return estimateTokens(text);
  const sampled = sumBy([1, 2], (third) => estimateTokens(text.substr((third * (text.length - SAMPLE)) / 3, SAMPLE)));
  return Math.round((sampled * text.length) / (2 * SAMPLE));
}
