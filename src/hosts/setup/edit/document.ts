// Edits one value in a JSON or TOML settings file, and leaves every other byte as the user saved it.

import { parseWithTimeLimit } from "../../../system/time-limit";
import { attempt, PithError } from "../../../text/errors";
import { lineAt } from "../../../text/offsets";
import { isTable, valueAt } from "../../../text/values";
import { isToml, parseSettings } from "../../settings-file";
import { editJson, offsetInJson } from "./json";
import { isSameValue, type KeyPath, withoutEmpty, withValue } from "./key-paths";
import { appendToToml, offsetInToml, patchToml } from "./toml";

const BOM = "\ufeff";
const withoutBom = (text: string) => (text.startsWith(BOM) ? text.slice(1) : text);

export const parseDocument = (file: string, text: string) => parseSettings(file, withoutBom(text));

/**
 * Puts a value at the path, or removes what is there if the value is `undefined`. The new text is parsed to prove that
 * no other value changed, and the edit is refused if one did.
 */
export function editDocument(file: string, text: string, path: KeyPath, value: unknown): string {
  const body = withoutBom(text);
  const eol = body.includes("\r\n") ? "\r\n" : "\n";
  // Empty tables are not compared in TOML, where a table that no header names goes with its last member.
  const meaning = (settings: unknown) => (isToml(file) ? withoutEmpty(settings, path) : settings);
  const expected = meaning(withValue(parseSettings(file, body), path, value));
  const ifRight = (edit: typeof editJson) =>
    attempt(() => {
      const result = edit(body, path, value, eol);
      return isSameValue(meaning(parseSettings(file, result)), expected) ? result : undefined;
    });
  // New lines at the end read best, but whether they are valid depends on how the file spells its tables.
  const editToml = () => (value === undefined ? undefined : ifRight(appendToToml)) ?? ifRight(patchToml);
  const edited = isToml(file) ? attempt(() => parseWithTimeLimit(body, editToml)) : ifRight(editJson);
  if (edited !== undefined) return (body === text ? "" : BOM) + edited;
  throw new PithError(
    "refused",
    `${placeIn(file, text, path)}: cannot change ${path.join(".")} safely; edit it by hand`,
  );
}

/** How many of the keys exist. Throws unless each leads into a table, and the last to a list if one is needed. */
export function depthIn(file: string, text: string, keys: readonly string[], needsList: boolean): number {
  const settings = parseDocument(file, text);
  for (let depth = 0; depth <= keys.length; depth++) {
    const path = keys.slice(0, depth);
    const value = valueAt(settings, path);
    if (value === undefined) return depth - 1;
    if (depth < keys.length ? isTable(value) : !needsList || Array.isArray(value)) continue;
    const kind = depth === keys.length ? "a list" : isToml(file) ? "a table" : "an object";
    const problem = `${path.join(".") || "the settings"} must be ${kind}`;
    throw new PithError("refused", `${placeIn(file, text, path)}: ${problem}; mend it and try again`);
  }
  return keys.length;
}

/** `file:line` for a path, for an error message. */
function placeIn(file: string, text: string, path: KeyPath): string {
  const body = withoutBom(text);
  const offset = attempt(() => (isToml(file) ? offsetInToml : offsetInJson)(body, path));
  return offset === undefined ? file : `${file}:${lineAt(body, offset)}`;
}
