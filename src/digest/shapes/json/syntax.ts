import { isString, minified, type Value } from "../../records/value";

/** The words that the layout and its reader share. */
export const NDJSON_MARK = "# NDJSON";
export const KEY_COLUMN = "(key)";
export const SAME_AS = "same as ";
export const INDENT = "  ";

const READS_AS_MORE =
  /^(?:$|["[{\s]|same as |\d+ (?:rows|entries)\b|(?:true|false|null|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$)|[|\\]|\s$/;

/** A value as JSON, except that a string loses its quotes where it cannot be taken for anything else. */
export function cellText(value: Value): string {
  if (!isString(value)) return minified(value);
  const inner = value.slice(1, -1);
  return READS_AS_MORE.test(inner) ? value : inner;
}
