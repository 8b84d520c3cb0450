// Folds one conversation from inside pi or opencode. These hosts keep their whole history and let a plugin change each
// request, so this says in which form to send it: under which fold, and without which reasoning.
//
// A provider binds signed reasoning to the history that it was written under. So a log in the host's session divides
// the conversation into periods, one for each fold, and reasoning from before the current period is left out.
//
// Whether a fold is due is decided here. pith is started only to make, find or withdraw one, and to book its use in the
// ledger.

import { applyFold, type Fold, type History } from "../../fold/history";
import { fingerprint } from "../../fold/identity";
import { cacheSeconds, foldPrices } from "../../fold/prices";
import { decideFold, type FoldSituation } from "../../fold/timing";
import { errorMessage } from "../../text/errors";
import { isTable } from "../../text/values";
import { askHook } from "./client";
import { isFoldRejection, type ProviderFailure, survivesFold } from "./providers";

/** A host's messages in neutral form. `replies` has one entry for each turn. */
export interface HostTranslation {
  readonly history: History;
  readonly replies: readonly HostReply[];
  /** The request that has failed since the last reply. */
  readonly failure?: ProviderFailure;
}

export interface HostReply {
  /** Its place among the host's messages. */
  readonly position: number;
  /** When it was asked for, in milliseconds. It identifies the reply, since a fork keeps times and changes ids. */
  readonly time: number;
  readonly model: string;
  /** The size of that request, as the provider counted it. */
  readonly requestTokens: number;
}

/** What the host knows of the request that it is about to send. */
export interface NextRequest {
  readonly model: string;
  readonly windowTokens?: number;
  readonly hasLongCache?: boolean;
  readonly hasThinkingBudget?: boolean;
  /** When the host last refreshed the cache by itself. */
  readonly warmedAt?: number;
  readonly transcript?: string;
  /** Whether a fold may start, which needs a model that can run `pith get`. It is called only once one is due. */
  allowsFold(): boolean | Promise<boolean>;
}

/** How a request differs from the host's own history. */
export interface HistoryForm {
  readonly fold?: Fold;
  /** The positions of the replies whose reasoning must be left out, since it was written under another fold or none. */
  readonly outdated: ReadonlySet<number>;
}

/**
 * Which folds a conversation has run under. The host's session keeps it, so it outlives pith's store and follows a
 * fork.
 */
export interface FoldLog {
  readonly periods: readonly Period[];
  /** The folds that the provider rejected. */
  readonly withdrawn: readonly string[];
  /** The time of the latest failed request that is dealt with, and so must not be blamed on the current fold. */
  readonly failureSeen?: number;
}

/** Replies later than `after` were written under the fold `index`, or under none, until the next period. */
interface Period {
  readonly after: number;
  readonly index?: string;
  readonly hasThinkingBudget?: boolean;
}

/** What a plugin lends to the fold of one conversation. */
export interface HostSession {
  readonly host: string;
  readonly cwd: string;
  /** Whether new folds may start. */
  readonly folds: boolean;
  /** What `saveLog` was last given on this branch of the conversation, or a promise of that. */
  loadLog(): unknown;
  saveLog(log: FoldLog): unknown;
  /** Shows the user one line. */
  tell(line: string): unknown;
}

const EMPTY_LOG: FoldLog = { periods: [], withdrawn: [] };
/** Past this share of the window a fold is urgent, since both hosts pay for a summary from about four fifths. */
const URGENT_SHARE = 0.7;
const REJECTED = "pith: the provider rejected the fold, so this conversation goes on without it.";
const LOST =
  "pith: this conversation's fold is no longer stored: it expired, was purged or is on another machine. No turn is lost, but older pith get commands may fail.";

/** The state of one conversation's fold. Call `formFor` before each request, and `book` when a run ends. */
export class FoldedConversation {
  /** The current fold and a hash of the turns that it replaces. With it, requests keep their form if pith goes away. */
  #held?: { readonly fold: Fold; readonly fingerprint: string };
  /** How many turns there were when a fold was last tried in vain, so that it is not tried again at once. */
  #declinedAt?: number;
  /** The requests that were sent under a fold, by their turn, and are not in the ledger yet. */
  #unbooked?: { readonly index: string; readonly turns: Set<number> };
  /** The log, if the host failed to save it. It then lasts as long as the process. */
  #unsaved?: FoldLog;
  readonly #faults = new Set<string>();

  constructor(private readonly session: HostSession) {}

  /** The form of the conversation's next request. This starts a fold if one is due. */
  async formFor(translation: HostTranslation, request: NextRequest): Promise<HistoryForm> {
    await this.withdrawIfRejected(translation);
    const { history, replies, failure } = translation;
    const log = await this.#log();
    const lastTime = replies.at(-1)?.time ?? 0;
    const expected = log.periods.findLast(({ after }) => after <= lastTime)?.index;
    const held = this.#heldFor(history);
    const recovered = expected && expected !== held?.index ? await this.#recover(expected, history) : undefined;
    const saved = recovered ?? held;
    const mayStart = this.session.folds && log.withdrawn.length === 0;
    const fold = (mayStart ? await this.#startIfDue(translation, saved, request) : undefined) ?? saved;

    const periods = extendPeriods(log.periods, {
      after: lastTime,
      index: fold?.index,
      hasThinkingBudget: request.hasThinkingBudget,
    });
    const period = periods.at(-1);
    if (period !== log.periods.at(-1)) await this.#save({ ...log, periods, failureSeen: failure?.time });
    await this.#count(fold, replies.length);
    const isOutdated = ({ time, model }: HostReply) =>
      period && time <= period.after && !survivesFold(model, period.hasThinkingBudget);
    return { fold, outdated: new Set(replies.filter(isOutdated).map(({ position }) => position)) };
  }

  /** The last fold within `history`, for a side request such as a summary. It never starts one. */
  async lastFold(history: History): Promise<Fold | undefined> {
    const { periods } = await this.#log();
    if (periods.length === 0) return undefined;
    return this.#heldFor(history) ?? (await this.#ask(history, NO_SITUATION, { mayStart: false }))?.fold;
  }

  /**
   * Withdraws the fold if the provider has just rejected it. If this gives true, the request is worth sending again.
   */
  async withdrawIfRejected({ replies, failure }: HostTranslation): Promise<boolean> {
    if (!failure) return false;
    const log = await this.#log();
    const { index, after = 0 } = log.periods.at(-1) ?? {};
    if (!index || log.withdrawn.includes(index) || failure.time <= (log.failureSeen ?? 0)) return false;
    const wasAccepted = replies.some(({ time, model }) => time > after && model === failure.model);
    if (!isFoldRejection(failure, wasAccepted)) return false;
    this.#held = undefined;
    this.#unbooked?.turns.delete(replies.length);
    await this.#save({ ...log, withdrawn: [...log.withdrawn, index], failureSeen: failure.time });
    await askHook(this.session.host, { type: "fold-withdraw", index, cause: failure.message }, this.session.cwd);
    await this.#tell(REJECTED);
    return true;
  }

  /** Tells the ledger how many requests were sent under the fold since the last call. */
  async book(): Promise<void> {
    const used = this.#unbooked;
    this.#unbooked = undefined;
    const explanation = used?.turns.size && (await this.#noteUse(used.index, used.turns.size));
    if (explanation && this.#isFirstReport(explanation)) await this.#tell(explanation);
  }

  /** Runs a part of the fold. A fault in it goes to the ledger, once, and never to the host. */
  async guarded<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const cause = errorMessage(error);
      if (this.#isFirstReport(cause)) await askHook(this.session.host, { type: "fold-fault", cause }, this.session.cwd);
      return undefined;
    }
  }

  #isFirstReport(fault: string): boolean {
    if (this.#faults.has(fault)) return false;
    this.#faults.add(fault);
    return true;
  }

  /** The fold in memory, if this history still begins with the turns that it was made from. */
  #heldFor(history: History): Fold | undefined {
    const held = this.#held;
    if (!held || held.fold.madeAt > history.turns.length) return undefined;
    return fingerprint(history, held.fold.madeAt) === held.fingerprint ? held.fold : undefined;
  }

  #hold(fold: Fold, history: History): Fold {
    this.#held = { fold, fingerprint: fingerprint(history, fold.madeAt) };
    return fold;
  }

  /** Fetches from pith the fold that the log names and memory lacks, as after a restart, a fork or an undo. */
  async #recover(expected: string, history: History): Promise<Fold | undefined> {
    const answer = await this.#ask(history, NO_SITUATION, { mayStart: false });
    if (answer?.fold) return this.#hold(answer.fold, history);
    if (answer && (await this.#noteUse(expected, 0))) await this.#tell(LOST);
    return undefined;
  }

  /** Has pith make a new fold if the history, as the model sees it under `saved`, has grown enough to repay one. */
  async #startIfDue(translation: HostTranslation, saved: Fold | undefined, request: NextRequest) {
    const { history } = translation;
    const seen = saved ? applyFold(history, saved) : history;
    if (seen.turns.length < (this.#declinedAt ?? 0)) this.#declinedAt = undefined;
    const situation = describeSituation(translation, request);
    if ("declined" in decideFold(seen, { ...situation, declinedAt: this.#declinedAt })) return undefined;
    this.#declinedAt = seen.turns.length;
    if (!(await this.guarded(request.allowsFold))) return undefined;
    const { fold, notice } = (await this.#ask(history, situation, { transcript: request.transcript })) ?? {};
    if (!fold || fold.madeAt <= (saved?.madeAt ?? 0)) return undefined;
    this.#declinedAt = undefined;
    if (notice) await this.#tell(notice);
    return this.#hold(fold, history);
  }

  async #ask(history: History, situation: FoldSituation, more: { mayStart?: boolean; transcript?: string }) {
    const { host, cwd } = this.session;
    const answer = await askHook(host, { type: "fold", history, situation, byContent: true, ...more }, cwd);
    // pith does not know of a rejection that came while it was away.
    const { withdrawn } = await this.#log();
    return answer?.fold && withdrawn.includes(answer.fold.index) ? undefined : answer;
  }

  /** Counts a request for the next booking. One that the host sends again has the same turn, and counts once. */
  async #count(fold: Fold | undefined, turn: number): Promise<void> {
    if (this.#unbooked?.index !== fold?.index) await this.book();
    if (!fold) return;
    this.#unbooked ??= { index: fold.index, turns: new Set() };
    this.#unbooked.turns.add(turn);
  }

  /** Books requests under a fold. It returns an explanation if the fold is no longer stored. */
  async #noteUse(index: string, requests: number): Promise<string | undefined> {
    return (await askHook(this.session.host, { type: "fold-use", index, requests }, this.session.cwd))?.text;
  }

  async #log(): Promise<FoldLog> {
    const log = this.#unsaved ?? (await this.guarded(() => this.session.loadLog()));
    return isFoldLog(log) ? log : EMPTY_LOG;
  }

  async #save(log: FoldLog): Promise<void> {
    this.#unsaved = log;
    await this.guarded(async () => {
      await this.session.saveLog(log);
      this.#unsaved = undefined;
    });
  }

  #tell(line: string): Promise<unknown> {
    return this.guarded(() => this.session.tell(line));
  }
}

/** The periods up to the next request, whose own is `next` unless it goes on under the same fold. */
function extendPeriods(periods: readonly Period[], next: Period): readonly Period[] {
  // A period in which nothing was written binds nothing, so it is dropped. That also drops those that were undone.
  const past = periods.filter(({ after }) => after < next.after);
  if (past.at(-1)?.index === next.index) return past;
  // A request that is being sent again has begun its period already.
  const begun = periods.find(({ after, index }) => after === next.after && index === next.index);
  return [...past, begun ?? next];
}

function isFoldLog(value: unknown): value is FoldLog {
  return (
    isTable(value) && Array.isArray(value.withdrawn) && Array.isArray(value.periods) && value.periods.every(isTable)
  );
}

/** Stands in where a question only looks for a saved fold, so that no prices are weighed. */
const NO_SITUATION: FoldSituation = {
  model: "",
  prices: foldPrices("", false),
  cacheHasExpired: false,
  canFetch: false,
};

function describeSituation({ replies }: HostTranslation, request: NextRequest): FoldSituation {
  const { model, windowTokens, hasLongCache = false, hasThinkingBudget = false, warmedAt = 0 } = request;
  const last = replies.at(-1);
  const idleSeconds = (Date.now() - Math.max(last?.time ?? 0, warmedAt)) / 1000;
  return {
    model,
    prices: foldPrices(model, hasLongCache),
    cacheHasExpired: last?.model !== model || idleSeconds > cacheSeconds(model, hasLongCache),
    canFetch: true,
    onlyAtPrompt: hasThinkingBudget && !survivesFold(model, true),
    isUrgent: Boolean(windowTokens && last && last.requestTokens > URGENT_SHARE * windowTokens),
  };
}
