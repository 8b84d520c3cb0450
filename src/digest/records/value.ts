// The values that JSON, YAML and tables are read into, and paths to their parts.

/** A scalar is its own spelling, so `1.10` stays `1.10`. A string keeps its quotes and escapes. */
export type Value = string | Value[] | RecordFields;

/** An object whose keys keep their order, their escapes and their duplicates. */
export class RecordFields {
  constructor(
    readonly keys: string[],
    readonly values: Value[],
  ) {}
}

/** A key, or an index. */
export type PathStep = string | number;
export type ValuePath = readonly PathStep[];

export const isFields = (value: Value): value is RecordFields => value instanceof RecordFields;
export const isString = (value: Value): value is `"${string}` => typeof value === "string" && value[0] === '"';
export const isNumber = (value: Value): value is `${number}` => typeof value === "string" && /^-?[$€£¥]?\d/.test(value);

/**
 * The size of a number, which in a table may have a unit, a decimal comma, or marks between thousands: `$1,250.50`,
 * `1.250,50 €` and `1250.5Mi` all give 1250.5.
 */
export const parseAmount = (number: string) =>
  Number(number) || Number.parseFloat(number.replace(/[$€£¥'’\s]|[.,](?=.*[.,])/g, "").replace(",", "."));

export function jsonType(value: Value): "object" | "array" | "string" | "number" | "boolean" | "null" {
  if (typeof value !== "string") return isFields(value) ? "object" : "array";
  if (value[0] === '"') return "string";
  return value === "null" ? "null" : value === "true" || value === "false" ? "boolean" : "number";
}

/** The items of a list, or the values of an object. A scalar has none. */
export function childValues(value: Value): Value[] {
  if (typeof value === "string") return [];
  return isFields(value) ? value.values : value;
}

/** The key or index of a container's child. */
export function stepAt(container: Value, index: number): PathStep {
  return isFields(container) ? (container.keys[index] ?? index) : index;
}

export function minified(value: Value): string {
  if (typeof value === "string") return value;
  if (!isFields(value)) return `[${value.map(minified).join(",")}]`;
  return `{${value.values.map((member, index) => `"${value.keys[index]}":${minified(member)}`).join(",")}}`;
}

/** About how long a value is when minified. Counting stops soon after `limit`. */
export function minifiedLength(value: Value, limit: number): number {
  if (typeof value === "string") return value.length;
  let length = 2;
  for (const [index, member] of childValues(value).entries()) {
    if (length > limit) break;
    length += (isFields(value) ? (value.keys[index]?.length ?? 0) + 4 : 1) + minifiedLength(member, limit - length);
  }
  return length;
}

/** A path as a column's name: `spec.containers[0].image`, or `.` for the row itself. */
export function dottedPath(path: ValuePath): string {
  return spellPath(path, /^[\w$@][\w$@/-]*$/).replace(/^\./, "") || ".";
}

/** A path as jq reads it. */
export function jqPath(path: ValuePath): string {
  return spellPath(path, /^[a-z_]\w*$/i).replace(/^(?!\.)/, ".");
}

function spellPath(path: ValuePath, bareKey: RegExp): string {
  const spell = (step: PathStep) =>
    typeof step === "number" ? `[${step}]` : bareKey.test(step) ? `.${step}` : `."${step}"`;
  return path.map(spell).join("");
}
