// What every section of a record is written from, and the rule by which a section fills its room.

import type { Action } from "../actions";
import type { History } from "../history";
import { textTokens } from "../size";
import type { Keep } from "./turn-index";

export interface Folded {
  /** The whole conversation, from its first turn to the kept ones, with no record in it. */
  readonly history: History;
  readonly actions: readonly Action[];
  /** How many of the turns are folded, and their actions. */
  readonly count: number;
  readonly oldActions: readonly Action[];
  readonly folder?: string;
  /** The handle of the index. */
  readonly index: string;
  readonly keep: Keep;
  /** The command that shows a folded message or reply whole. */
  addressOf(text: string): string;
  /** A file's text on disk, `null` if it is gone, and `undefined` where the conversation's disk is out of sight. */
  readFile(path: string): string | null | undefined;
}

/** The command that shows an action's result. */
export function resultAddress({ call }: Action, { keep }: Folded): string {
  return `pith get ${keep(call.result?.text ?? "")}`;
}

/**
 * Takes the first items, for as long as they fit in `tokens`. It stops at the first that does not, so that small old
 * items never take the place of a large recent one.
 */
export function takeWithin<Item>(items: Iterable<Item>, tokens: number, textOf: (item: Item) => string): Item[] {
  const chosen: Item[] = [];
  let left = tokens;
  for (const item of items) {
    left -= textTokens(textOf(item));
    if (left < 0) break;
    chosen.push(item);
  }
  return chosen;
}
