// Folds one conversation from inside a host that keeps its whole history: it says in which form to send each request.
// pith is started only to make, find, book or withdraw a fold.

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
  /** When it was asked for, in milliseconds. Hosts keep this through a fork, and ids they do not. */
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
  /** Whether a fold may start, for which the model must be able to run `get`. It is asked only once one is due. */
  allowsFold(): boolean | Promise<boolean>;
}

/** How a request differs from the host's own history. */
export interface HistoryForm {
  readonly fold?: Fold;
  /** The positions of the replies whose reasoning is bound to another form. */
  readonly outdated: ReadonlySet<number>;
}

/** Kept in the host's own session, so that it outlives pith and its store, and follows a fork. */
export interface FoldLog {
  readonly periods: readonly Period[];
  /** The folds that the provider rejected. */
  readonly withdrawn: readonly string[];
  /** The time of the latest failed request that says nothing about the last period. */
  readonly failureSeen?: number;
}

/** Replies later than `after` were written under the fold `index`, or under none, until the next period. */
interface Period {
  readonly after: number;
  readonly index?: string;
  readonly hasThinkingBudget?: boolean;
}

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
/** Both hosts pay for a summary from about four fifths of the window. */
const URGENT_SHARE = 0.7;
const REJECTED = "pith: the provider rejected the fold, so this conversation goes on without it.";
const LOST =
  "pith: this conversation's fold is no longer stored: it expired, was purged or is on another machine. No turn is lost, but older pith get commands may fail.";

export class FoldedConversation {
  /** With this in memory, the conversation keeps its form even if pith goes away. */
  #held?: { readonly fold: Fold; readonly fingerprint: string };
  #declinedAt?: number;
  #unbooked?: { readonly index: string; readonly turns: Set<number> };
  /** Where the host cannot keep the log, it lasts as long as the process. */
  #unsaved?: FoldLog;
  readonly #faults = new Set<string>();

  constructor(private readonly session: HostSession) {}

  /** The form of the conversation's next request. This starts a fold if one is due. */
  async formFor(translation: HostTranslation, request: NextRequest): Promise<HistoryForm> {
    await this.withdrawIfRejected(translation);
    const { history, replies, failure } = translation;
    const log = await this.#log();
    const lastTime = replies.at(-1)?.time ?? 0;
    // A period in which nothing was written binds nothing. That also drops those that were undone.
    const past = log.periods.filter(({ after }) => after < lastTime);
    const expected = log.periods.findLast(({ after }) => after <= lastTime)?.index;
    const held = this.#heldFor(history);
    const saved = (expected && expected !== held?.index && (await this.#recover(expected, history))) || held;
    const mayStart = this.session.folds && log.withdrawn.length === 0;
    const fold = (mayStart ? await this.#startIfDue(translation, saved, request) : undefined) ?? saved;

    const begun = log.periods.find(({ after, index }) => after === lastTime && index === fold?.index);
    const next = begun ?? { after: lastTime, index: fold?.index, hasThinkingBudget: request.hasThinkingBudget };
    const periods = past.at(-1)?.index === fold?.index ? past : [...past, next];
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

  /** True if the failure that ends the conversation was the fold's doing, so that the request is worth sending again. */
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

  /** Books the requests that were sent under the fold since the last booking. */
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
    return !this.#faults.has(fault) && Boolean(this.#faults.add(fault));
  }

  #heldFor(history: History): Fold | undefined {
    const held = this.#held;
    if (!held || held.fold.madeAt > history.turns.length) return undefined;
    return fingerprint(history, held.fold.madeAt) === held.fingerprint ? held.fold : undefined;
  }

  #hold(fold: Fold, history: History): Fold {
    this.#held = { fold, fingerprint: fingerprint(history, fold.madeAt) };
    return fold;
  }

  /** After a restart, a fork or an undo. */
  async #recover(expected: string, history: History): Promise<Fold | undefined> {
    const answer = await this.#ask(history, NO_SITUATION, { mayStart: false });
    if (answer?.fold) return this.#hold(answer.fold, history);
    if (answer && (await this.#noteUse(expected, 0))) await this.#tell(LOST);
    return undefined;
  }

  async #startIfDue(translation: HostTranslation, saved: Fold | undefined, request: NextRequest) {
    const { history } = translation;
    const seen = saved ? applyFold(history, saved) : history;
    if (seen.turns.length < (this.#declinedAt ?? 0)) this.#declinedAt = undefined;
    const situation = situationFor(translation, request);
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

  /** A request that the host tries again counts once. */
  async #count(fold: Fold | undefined, turn: number): Promise<void> {
    if (this.#unbooked?.index !== fold?.index) await this.book();
    if (!fold) return;
    this.#unbooked ??= { index: fold.index, turns: new Set() };
    this.#unbooked.turns.add(turn);
  }

  /** Returns an explanation if the fold is no longer stored. */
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

function isFoldLog(value: unknown): value is FoldLog {
  return (
    isTable(value) && Array.isArray(value.withdrawn) && Array.isArray(value.periods) && value.periods.every(isTable)
  );
}

/** For a question that starts no fold, and so weighs nothing. */
const NO_SITUATION: FoldSituation = {
  model: "",
  prices: foldPrices("", false),
  cacheHasExpired: false,
  canFetch: false,
};

function situationFor({ replies }: HostTranslation, request: NextRequest): FoldSituation {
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
