// The changes that a conversation has been sent with, found again for each request and turned into edits.

import { hasLatches, type Manner, readTrail, useBatch, writeBatch, writeTrail } from "../store/latches";
import type { Store } from "../store/location";
import { sha256 } from "../text/hash";
import type { JsonEdit } from "../text/json-edits";
import type { Json } from "../text/values";
import type { Conversation, RequestCall } from "./conversation";
import type { Policy } from "./policies";
import { findImageTariff } from "./policies/images/tariffs";

export type CallPart = "input" | "result";

/** What is sent in place of a call's result or input. */
export type SavedReplacement = {
  readonly policy: Policy;
  /** The artifacts that hold the original. */
  readonly handles: readonly string[];
  /** On top of what earlier changes to the same part saved. */
  readonly savedTokens: number;
  /** The provider makes this change, so what pith sends stays as it was. */
  readonly isByProvider?: boolean;
} & (
  | { readonly text: string; readonly pngs?: readonly string[] }
  /** The note goes below the call's result, since a marker among the arguments could be copied into a file. */
  | { readonly input: Json; readonly note?: string }
);

/** `original` is the hash of what was replaced, since a host may itself change an old result. */
export type SavedChange = SavedReplacement & {
  readonly turn: number;
  readonly call: number;
  readonly original: string;
};

/**
 * The changes with which a conversation is sent. A request takes them over from the longest earlier request that
 * it extends, so a fork inherits what was decided before it parted, and nothing after.
 */
export class SavedChanges {
  /** Made for this request. */
  readonly added: SavedChange[] = [];
  /** When the request that this one extends was sent, if pith saw it. */
  readonly lastSent: number | undefined;
  /** How that request was sent. */
  readonly manner: Manner = {};
  /** This very request has been sent before. */
  readonly isRepeat: boolean = false;
  /** Those taken over, then those added. */
  readonly changes: SavedChange[] = [];
  readonly #key: string;
  readonly #batches: readonly string[] = [];
  readonly #changes = new Map<RequestCall, SavedChange[]>();

  /** A conversation can move between stores, when a disk fills or a sandbox forbids one. */
  constructor(
    stores: readonly Store[],
    private readonly conversation: Conversation,
    /** Such models have latches of their own, since their reasoning is bound to what they were sent. */
    bindsReasoning: boolean,
  ) {
    const { turns } = conversation;
    const keyAt = keysOf(conversation, bindsReasoning);
    this.#key = keyAt(turns.length - 1);
    // Each key that is tried hashes a turn's results, so stores without latches are not searched.
    const latched = stores.filter(hasLatches);
    for (let turn = turns.length - 1; latched.length > 0 && turn >= 0 && this.lastSent === undefined; turn--) {
      const trail = readTrail(latched, keyAt(turn));
      if (!trail) continue;
      const { batches, time, ...manner } = trail;
      [this.#batches, this.lastSent, this.manner, this.isRepeat] = [batches, time, manner, turn === turns.length - 1];
    }
    for (const change of this.#batches.flatMap((name) => useBatch<SavedChange>(stores, name))) {
      // The user may have switched to a model that refuses images.
      if ("pngs" in change && !findImageTariff(conversation.model)) continue;
      const call = turns[change.turn]?.calls[change.call];
      if (call && hash(contentOf(call, partOf(change))) === change.original) this.#hold(call, change);
    }
  }

  /** Oldest first. The last one is what is sent. */
  changesTo(call: RequestCall, part: CallPart): SavedChange[] {
    return this.#changes.get(call)?.filter((change) => partOf(change) === part) ?? [];
  }

  replace(call: RequestCall, replacement: SavedReplacement): void {
    const { turns } = this.conversation;
    const turn = turns.findLastIndex(({ calls }) => calls.includes(call));
    const place = { turn, call: turns[turn]?.calls.indexOf(call) ?? -1 };
    const change = { ...replacement, ...place, original: hash(contentOf(call, partOf(replacement))) };
    this.added.push(change);
    this.#hold(call, change);
  }

  /** The edits for what pith itself changes, or for what one policy does. */
  edits(policy?: Policy): JsonEdit[] {
    const counts = (change: SavedChange) => !change.isByProvider && (!policy || change.policy === policy);
    return [...this.#changes.keys()].flatMap((call) =>
      editsFor(call, this.changesTo(call, "input").findLast(counts), this.changesTo(call, "result").findLast(counts)),
    );
  }

  /** Due before the request is sent. */
  save(store: Store, time: number, manner: Manner): void {
    const names = this.added.length > 0 ? [hash(JSON.stringify(this.added))] : [];
    for (const name of names) writeBatch(store, name, this.added);
    writeTrail(store, this.#key, { ...manner, batches: [...new Set([...this.#batches, ...names])], time });
  }

  #hold(call: RequestCall, change: SavedChange): void {
    this.changes.push(change);
    this.#changes.set(call, [...(this.#changes.get(call) ?? []), change]);
  }
}

/**
 * Names the request that ends with a turn. It leaves out what hosts vary from one request to the next: the
 * system text, cache markers, reminders among the prose, and old results.
 */
function keysOf({ opening, turns }: Conversation, bindsReasoning: boolean): (turn: number) => string {
  const start = hash(JSON.stringify([opening, bindsReasoning]));
  const markOf = ({ id, tool, input }: RequestCall) => `${id || hash(JSON.stringify(input))} ${tool}`;
  const marks = turns.map(({ calls, prose }) => (calls.length > 0 ? calls.map(markOf).join() : hash(prose[0] ?? "")));
  const resultsAt = (turn: number) => turns[turn]?.calls.map((call) => contentOf(call, "result"));
  return (turn) => hash(`${start}\n${marks.slice(0, turn + 1).join("\n")}\n\n${resultsAt(turn)}`);
}

function editsFor(call: RequestCall, ofInput: SavedChange | undefined, ofResult: SavedChange | undefined): JsonEdit[] {
  const [{ result }, input] = [call, ofInput && "input" in ofInput ? ofInput : undefined];
  const sent = ofResult && "text" in ofResult ? ofResult : undefined;
  const edits = input ? call.withInput(input.input) : [];
  if (!result || !(sent || input?.note)) return edits;
  const text = [sent?.text ?? result.text, input?.note].filter(Boolean).join("\n");
  return [...edits, ...((sent?.pngs ? result.withImages?.(text, sent.pngs) : result.withText(text)) ?? [])];
}

function partOf(replacement: SavedReplacement): CallPart {
  return "input" in replacement ? "input" : "result";
}

function contentOf(call: RequestCall, part: CallPart): string {
  return part === "input" ? JSON.stringify(call.input) : (call.result?.text ?? "");
}

function hash(text: string): string {
  return sha256(text).slice(0, 32);
}
