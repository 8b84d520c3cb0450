// Looks into parsed JSON or TOML, whose form is not known yet.

/** Anything that `JSON.stringify` keeps. A key whose value is `undefined` is left out. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return isTable(value) || Array.isArray(value) ? Object.values(value).flatMap(stringsIn) : [];
}
