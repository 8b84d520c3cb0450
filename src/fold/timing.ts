// Decides whether to fold now. Hosts run it at every step, in their own process, so it imports nothing of Node's.
//
// Old turns cost a cache read on every request, like a rent, and a fold costs one rewrite of the cache. A fold is due
// once the rent that it is likely to save has reached that price.

import { sumBy } from "../text/lists";
import { type Call, earlierFold, type History, type Turn } from "./history";
import { blockTokens, textTokens, turnTokens } from "./size";
import { classifyVoice, wasRefused } from "./speakers";
import { isFetch, shellLine, type ToolKind, toolKind } from "./tools";

/** What a host knows that the history does not tell. */
export interface FoldSituation {
  readonly model: string;
  /** As multiples of the input price. */
  readonly prices: { readonly cacheRead: number; readonly cacheWrite: number; readonly output: number };
  readonly cacheHasExpired: boolean;
  /** The model has a shell, or pith's `get` tool. */
  readonly canFetch: boolean;
  /** The provider needs reasoning within a tool loop and it cannot be kept, so only a new prompt will do. */
  readonly onlyAtPrompt?: boolean;
  /** How many turns the history had when a fold was last tried in vain. */
  readonly declinedAt?: number;
  /** The history is about to outgrow the window, so a fold is due whatever it costs. */
  readonly isUrgent?: boolean;
}

export type FoldDecision = { readonly keptFrom: number } | { readonly declined: string };

/** The latest turns, which a fold leaves as they are. */
export const KEPT_TURNS = 3;
/** The least distance between two folds, and the longest wait for a better moment. */
const SPACING = 10;
/** A record's usual size, without the user's words and the instructions. */
const RECORD_TOKENS = 7000;
/** The fewest tokens that a fold must save on each request. Less is not worth what the model forgets. */
export const LEAST_SAVING = 3000;
/** About how many more requests a conversation makes before it ends or pauses. */
const HORIZON = 16;
/** A model that loses its reasoning thinks about this many turns through again. */
const RETHOUGHT_TURNS = 5;
/** At a good moment, a fold is due once its gain reaches this share of its price. */
const GOOD_MOMENT_SHARE = 0.85;
/** Each turn spent on fetching since the last fold adds this share to the next one's price, up to double. */
const FETCH_PENALTY = 0.15;
/** This many tokens of recent reasoning, with next to no prose, are a plan that a fold would lose. */
const DEEP_REASONING = 4000;
/** Commands that may leave git halfway, so that the next step needs what led to them. */
const MID_OPERATION = /\bgit (?:rebase|merge|cherry-pick|push)\b/;
/** Commands that end a piece of work: a commit, a wait, or a test run. */
const MILESTONE = /\bgit commit\b|\bsleep \d|\b(?:test|pytest|vitest|jest)(?: |$)/;
const PRINTS_FILE = /^(?:cat|sed -n|nl|head|rg|grep) /;

/**
 * Decides whether to fold now, and from which turn on to keep. `history` is what the model sees, so it begins with the
 * record of any earlier fold.
 */
export function decideFold(history: History, situation: FoldSituation): FoldDecision {
  const { turns } = history;
  const keptFrom = turns.length - KEPT_TURNS;
  const obstacle = findObstacle(history, situation);
  if (obstacle) return { declined: obstacle };

  const sizes = turns.map(turnTokens);
  const now = weighFold(history, sizes, turns.length, situation);
  if (now.saving < LEAST_SAVING) return { declined: "too-little-to-save" };
  if (situation.cacheHasExpired || situation.isUrgent) return { keptFrom };
  const moment = rateMoment(turns);
  if (now.gain < now.price * (moment === "good" ? GOOD_MOMENT_SHARE : 1)) return { declined: "cache-is-cheaper" };
  if (moment !== "bad") return { keptFrom };
  const before = weighFold(history, sizes, turns.length - SPACING, situation);
  return before.gain >= before.price ? { keptFrom } : { declined: "bad-moment" };
}

/** Names what rules a fold out whatever it would save, such as an unanswered call or a recent fold. */
function findObstacle(
  history: History,
  { canFetch, onlyAtPrompt, declinedAt, isUrgent }: FoldSituation,
): string | undefined {
  const { opening, turns } = history;
  const last = turns.at(-1);
  if (!canFetch) return "cannot-fetch";
  if (!last || turns.length <= KEPT_TURNS + 1) return "short-conversation";
  if (last.calls.some(({ result }) => !result)) return "call-unanswered";
  if (onlyAtPrompt && !isNewRequest(last)) return "inside-tool-loop";
  if (declinedAt !== undefined && Math.abs(turns.length - declinedAt) < SPACING) return "tried-lately";
  if (isUrgent) return undefined;
  if (earlierFold(history)) return turns.length - 1 - KEPT_TURNS < SPACING ? "folded-lately" : undefined;
  if (turns.length >= SPACING) return undefined;
  return opening.some((message) => classifyVoice(message) === "summary") ? "compacted-lately" : "short-conversation";
}

/** Weighs a fold after `count` turns: the tokens that it saves on each request, its gain in all, and its price. */
function weighFold(history: History, sizes: readonly number[], count: number, { model, prices }: FoldSituation) {
  const turns = history.turns.slice(0, Math.max(0, count));
  const old = turns.slice(0, -KEPT_TURNS);
  const kept = sumBy(sizes.slice(old.length, turns.length - 1), (size) => size);
  const record = RECORD_TOKENS + sumBy(old, lastingTokens);
  let [carried, rent] = [0, 0];
  for (const [at, turn] of old.entries()) {
    carried += (sizes[at] ?? 0) + turn.reasoningTokens;
    rent += Math.max(0, carried - record) * prices.cacheRead;
  }
  // The newest turn is not in the cache yet, and is bought either way.
  const rewrite = (reboughtOpening(history, model) + record + kept) * (prices.cacheWrite - prices.cacheRead);
  const fetches = earlierFold(history) ? turns.filter(({ calls }) => calls.some(isFetch)).length : 0;
  const price = (rewrite + rethoughtTokens(turns) * prices.output) * (1 + Math.min(1, fetches * FETCH_PENALTY));
  // The gain is the mean of two guesses: that as much rent lies ahead as was paid, and that today's rent goes on.
  const saving = carried - record;
  return { saving, price, gain: (rent + saving * prices.cacheRead * HORIZON) / 2 };
}

/**
 * The opening's tokens that a fold buys again. Claude's cache holds only whole earlier requests; others reuse any
 * prefix.
 */
export function reboughtOpening({ opening }: History, model: string): number {
  return /claude/i.test(model) ? sumBy(opening, blockTokens) : 0;
}

/** The tokens of a turn that a record carries over: the user's words and the host's instructions. */
function lastingTokens({ after }: Turn): number {
  return sumBy(after, (message) =>
    ["user", "instruction", "summary"].includes(classifyVoice(message)) ? blockTokens(message) : 0,
  );
}

/** The recent reasoning that a fold drops, and that the model may have to do again. */
export function rethoughtTokens(turns: readonly Turn[]): number {
  return sumBy(turns.slice(-RETHOUGHT_TURNS), (turn) => turn.reasoningTokens);
}

function isNewRequest({ calls, after }: Turn): boolean {
  return calls.length === 0 && after.some((message) => classifyVoice(message) === "user");
}

/**
 * Rates the moment for a fold. A good one ends a piece of work. At a bad one, the next step needs more than the kept
 * turns show, as in the middle of a rebase or of reading.
 */
function rateMoment(turns: readonly Turn[]): "good" | "usual" | "bad" {
  const last = turns.at(-1);
  if (!last || isNewRequest(last)) return "good";
  const lines = last.calls.map((call) => shellLine(call) ?? "").join("\n");
  const recent = turns.slice(-KEPT_TURNS);
  if (last.calls.some(wasRefused) || MID_OPERATION.test(lines) || isReading(recent) || isPondering(turns)) return "bad";
  const finishesTodo = ({ tool, input }: Call) => toolKind(tool) === "todo" && Object(input).status === "completed";
  const hasFailed = last.calls.some(({ result }) => result?.isError);
  return last.calls.some(finishesTodo) || (MILESTONE.test(lines) && !hasFailed) ? "good" : "usual";
}

/** Whether most of these turns read or searched, and no edit or answer has used that yet. */
function isReading(turns: readonly Turn[]): boolean {
  const isAny = (call: Call, ...kinds: ToolKind[]) => kinds.includes(toolKind(call.tool));
  const reads = (call: Call) => isAny(call, "read", "search") || PRINTS_FILE.test(shellLine(call) ?? "");
  const uses = ({ calls }: Turn) => calls.length === 0 || calls.some((call) => isAny(call, "edit", "write"));
  return !turns.some(uses) && turns.filter(({ calls }) => calls.some(reads)).length > turns.length / 2;
}

/** Whether the model has lately reasoned much and said little. */
function isPondering(turns: readonly Turn[]): boolean {
  const reasoning = rethoughtTokens(turns);
  return (
    reasoning > DEEP_REASONING && sumBy(turns.slice(-RETHOUGHT_TURNS), ({ said }) => textTokens(said)) < reasoning / 20
  );
}
