// Changes and compares parsed settings by a path of keys. The editors use it to work out what their text should mean.

import { compareText } from "../../../text/lists";
import { isTable } from "../../../text/values";

/** Keys of tables, and indexes of lists. */
export type KeyPath = readonly (string | number)[];

/** A copy with `inner` at the path, or with nothing there if that is `undefined`. */
export function withValue(value: unknown, [key, ...rest]: KeyPath, inner: unknown): unknown {
  if (key === undefined) return inner;
  if (typeof key === "number") {
    const list: unknown[] = Array.isArray(value) ? value : [];
    const item = withValue(list[key], rest, inner);
    return [...list.slice(0, key), ...(item === undefined ? [] : [item]), ...list.slice(key + 1)];
  }
  const table = isTable(value) ? { ...value } : {};
  table[key] = withValue(table[key], rest, inner);
  if (table[key] === undefined) delete table[key];
  return table;
}

/** A copy without the empty tables and lists that lead to the path. */
export function withoutEmpty(value: unknown, [key, ...rest]: KeyPath): unknown {
  if (key === undefined || rest.length === 0 || typeof value !== "object" || value === null) return value;
  const inner = withoutEmpty((value as Record<string, unknown>)[key], rest);
  return withValue(value, [key], isEmpty(inner) ? undefined : inner);
}

/** Compares two values, whatever the order of their keys, since hosts reorder keys when they save. */
export const isSameValue = (a: unknown, b: unknown) =>
  JSON.stringify(a) === JSON.stringify(b) || canonical(a) === canonical(b);

export function isEmpty(value: unknown): boolean {
  return (isTable(value) || Array.isArray(value)) && Object.keys(value).length === 0;
}

function canonical(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) =>
    isTable(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => compareText(a, b))) : inner,
  );
}
