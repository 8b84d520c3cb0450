// What the mod knows of each loop, the main one or a subagent's, and what that means for a fold.

import type { History, Turn } from "../../../fold/history";
import { bindsReasoning, cacheSeconds, foldPrices, plainModelName } from "../../../fold/prices";
import { turnTokens } from "../../../fold/size";
import type { FoldSituation } from "../../../fold/timing";
import { canFetchWith } from "../../../fold/tools";
import { sumBy } from "../../../text/lists";
import { askPith, tellUser } from "./client";
import type { ApiBlock, Engine, InLoop } from "./engine";
import type { FoldTrial } from "./withdrawal";

/** One agent's run of requests: the main conversation, or a subagent's. */
export interface Loop extends InLoop {
  /**
   * `asking`: a request is under way. `working`: its reply has come. `failed`: it has failed. Then the steps of a fold,
   * each of which ends with the next request. `due`: the threshold is lowered for this loop. `offered`: the host has
   * offered that compaction. `replaced`: the host is storing a new history, row by row.
   */
  phase: "asking" | "working" | "failed" | "due" | "offered" | "replaced";
  model?: string;
  /** A gateway may have another model answer than the one that was asked. */
  answeredBy?: string;
  /** The tools that a subagent was offered. */
  readonly tools: Set<string>;
  repliedAt?: number;
  /** How many calls its last reply made, and the results so far. */
  calls: number;
  results: ApiBlock[];
  /** A `thresholdMoment` from before the host's next check of its threshold for this loop. */
  checkedAfter: number;
  /** The situation that made the current fold due. */
  situation?: FoldSituation;
  /** How many turns there were when a fold was last tried in vain. */
  declinedAt?: number;
  trial?: FoldTrial;
  /** The fold that it runs under, and its requests since they were last booked. */
  fold?: { readonly index: string; requests: number };
}

/** Models before Opus and Sonnet 4.6 think within a budget, and then a tool loop must open with reasoning. */
const HAS_BUDGET = /^claude-(?:3|[a-z]+-4(?:-[0-5])?$)/;
const OTHER_MAKER = /deepseek|kimi|glm|minimax|mimo|qwen|gpt|gemini|grok|mistral|llama/i;
/**
 * Past this share of the window a fold is urgent. The host pays for a summary from about four fifths, and the window
 * also holds its prompt and its tools.
 */
const URGENT_SHARE = 0.5;
/**
 * The fewest turns for an urgent fold: the record, the kept turns and four new ones. The host ends a run as "thrashing"
 * if compactions come much closer.
 */
const LEAST_URGENT_TURNS = 8;

const loops = new Map<string | undefined, Loop>();
let wasResumedCold = false;

export function loopFor({ agentId }: InLoop): Loop {
  const loop = loops.get(agentId) ?? {
    agentId,
    phase: "working",
    tools: new Set(),
    calls: 0,
    results: [],
    checkedAfter: 0,
  };
  loops.set(agentId, loop);
  return loop;
}

/** Forgets every loop, and returns them. */
export function endLoops(): Loop[] {
  const ended = [...loops.values()];
  loops.clear();
  wasResumedCold = false;
  return ended;
}

export function noteColdResume(): void {
  wasResumedCold = true;
}

/** The loop's model, if it may not be Claude. Another model may need the reasoning that a fold drops for good. */
export function foreignModel({ answeredBy = "" }: Loop, { model }: FoldSituation): string | undefined {
  if (!plainModelName(model).startsWith("claude")) return model;
  return OTHER_MAKER.test(answeredBy) ? answeredBy : undefined;
}

/** Gathers from the host what `decideFold` weighs: the model, its prices, the state of the cache, and the tools. */
export async function describeSituation($: Engine, loop: Loop, { turns }: History): Promise<FoldSituation> {
  const isMain = loop.agentId === undefined;
  const model = loop.model ?? (isMain ? await $.session.model() : "");
  const { promptCache, context } = await $.session.usage();
  const hasLongCache = promptCache?.ttl === "1h";
  const idleSeconds = loop.repliedAt === undefined ? 0 : ((await $.clock.now()) - loop.repliedAt) / 1000;
  const isMainCold = promptCache ? !promptCache.isWarm : wasResumedCold;
  const mayHaveBudget = !bindsReasoning(model) && Boolean(await $.env.get("CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING"));
  const hasBudget = mayHaveBudget || HAS_BUDGET.test(plainModelName(model));
  return {
    model,
    prices: foldPrices(model, hasLongCache),
    cacheHasExpired: isMain ? isMainCold : idleSeconds > cacheSeconds(model, hasLongCache),
    canFetch: canFetchWith(isMain ? (await $.tool.list()).map(({ name }) => name) : [...loop.tools]),
    onlyAtPrompt: hasBudget && turns.some(({ reasoningTokens }) => reasoningTokens > 0),
    declinedAt: loop.declinedAt,
    isUrgent: context && nearsSummary(turns, context.window),
  };
}

function nearsSummary(turns: readonly Turn[], windowTokens: number): boolean {
  const tokens = sumBy(turns, (turn) => turnTokens(turn) + turn.reasoningTokens);
  return turns.length >= LEAST_URGENT_TURNS && tokens > URGENT_SHARE * windowTokens;
}

/**
 * Notes the fold that a loop's history begins with. If another process made it, its stored turns may be gone, and the
 * user is told.
 */
export async function noteFold($: Engine, loop: Loop, index: string | undefined): Promise<void> {
  if (index === loop.fold?.index) return;
  await bookRequests($, loop);
  loop.fold = index === undefined ? undefined : { index, requests: 0 };
  if (index === undefined) return;
  const answer = await askPith($, { type: "fold-use", index, requests: 0 });
  if (answer?.text) tellUser($, answer.text, loop);
}

/** Tells the ledger how many requests were sent under the loop's fold since the last call. */
export async function bookRequests($: Engine, { fold }: Loop): Promise<void> {
  if (!fold?.requests) return;
  const { index, requests } = fold;
  fold.requests = 0;
  await askPith($, { type: "fold-use", index, requests });
}
