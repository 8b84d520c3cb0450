import { modelFacts } from "../../proxy/models";
import type { Usage } from "../../store/ledger";
import type { Env } from "../../system/env";
import { sumBy } from "../../text/lists";
import type { ReplayedRequest } from "./replay";
import { type ContextPiece, lineage, type TranscriptNode } from "./tree";

const HOUR_SECONDS = 3600;
const UNRECORDED = "reasoning, images and the rest";

const tokensOf = (pieces: readonly ContextPiece[]) => sumBy(pieces, ({ tokens }) => tokens);
export const promptTokens = ({ input, cacheRead, cacheWrite, longCacheWrite = 0 }: Usage) =>
  input + cacheRead + cacheWrite + longCacheWrite;

/**
 * The request behind each reply. A transcript lacks much of what was sent, but the provider counted it: the excess is
 * the system text and the tools in a first request, and is added to the step in a later one.
 */
export function* requestsOf(steps: Iterable<TranscriptNode>, env: Env): Generator<ReplayedRequest> {
  const known = new Map<
    TranscriptNode | undefined,
    { standingTokens: number; tokens: number; hasLongCache: boolean }
  >();
  for (const step of steps) {
    const { model = "", time, usage } = step.reply ?? {};
    const history = lineage(step.parent);
    const [last, lastReply] = [known.get(step.parent), step.parent?.reply];
    const earlier = last
      ? last.tokens + tokensOf(step.parent?.pieces ?? [])
      : sumBy(history, ({ before, pieces }) => tokensOf(before) + tokensOf(pieces));
    const recorded = earlier + tokensOf(step.before);
    const excess = Math.max(0, (usage ? promptTokens(usage) : 0) - recorded);
    if (last && excess > 0) step.before = [...step.before, { source: UNRECORDED, tokens: excess }];
    const standingTokens = last?.standingTokens ?? excess;
    const hasLongCache = Boolean(usage?.longCacheWrite || (last?.hasLongCache && !usage?.cacheWrite));
    known.set(step, { standingTokens, tokens: recorded + excess, hasLongCache });

    const facts = modelFacts(model, env);
    const idleSeconds = ((time ?? 0) - (lastReply?.time ?? time ?? 0)) / 1000;
    // A cache that is seen to have been read had not expired, however long the wait.
    const wasRead = last !== undefined && (usage?.cacheRead ?? 0) > (last.tokens + standingTokens) / 2;
    const isStale = idleSeconds > (hasLongCache ? HOUR_SECONDS : facts.cacheSeconds) && !wasRead;
    yield {
      step,
      history,
      facts,
      standingTokens,
      outputTokens: usage?.output || tokensOf(step.pieces.filter(({ source }) => !source.endsWith(" results"))),
      cacheHasExpired: isStale || (lastReply !== undefined && lastReply.model !== model),
      cacheWritePrice: (hasLongCache ? facts.prices.longCacheWrite : undefined) ?? facts.prices.cacheWrite,
    };
  }
}
