// Counts the values of a column, and finds the rare ones.

import { MAX_DISTINCT, MAX_WITHOUT_REPEAT } from "../survey/layout";

export interface Tallied<Key, Witness> {
  readonly key: Key;
  count: number;
  /** Where the value was first seen. */
  readonly witness: Witness;
}

const MAX_RARE_VALUES = 5;
const RARE_SHARE = 0.02;
/** How many times more often than a rare value the next value occurs. Without a gap, it is only a long tail. */
const RARE_GAP = 8;

/** Counts the values of one column in bounded memory, and gives up on a column of identifiers. */
export class Tally<Key, Witness> {
  total = 0;
  /** By first appearance. `undefined` once there are too many to count. */
  values: Map<Key, Tallied<Key, Witness>> | undefined = new Map();

  add(key: Key, witness: Witness, count = 1): void {
    this.total += count;
    const { values } = this;
    if (values === undefined) return;
    const known = values.get(key);
    if (known) {
      known.count += count;
      return;
    }
    values.set(key, { key, count, witness });
    const limit = values.size === this.total ? MAX_WITHOUT_REPEAT : MAX_DISTINCT;
    if (values.size > limit) this.values = undefined;
  }

  /** Adds values that were too varied to be counted, after which none are. */
  addUncounted(count: number): void {
    this.total += count;
    this.values = undefined;
  }

  commonestFirst(): Tallied<Key, Witness>[] {
    return [...(this.values?.values() ?? [])].sort((a, b) => b.count - a.count);
  }

  /** The few values that stand apart from the usual ones, rarest first. */
  rare(): Tallied<Key, Witness>[] {
    const limit = Math.max(1, this.total * RARE_SHARE);
    if (![...(this.values?.values() ?? [])].some(({ count }) => count <= limit)) return [];
    const values = this.commonestFirst().reverse();
    const last = values
      .slice(0, MAX_RARE_VALUES)
      .findLastIndex(({ count }, index) => count <= limit && (values[index + 1]?.count ?? 0) >= count * RARE_GAP);
    return values.slice(0, last + 1);
  }
}
