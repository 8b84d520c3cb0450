// Reads hosts' settings as people save them.

import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { FileFault, parseToml, readUserFile, userFileText } from "../system/text-files";
import { attempt, PithError } from "../text/errors";
import { lineAt } from "../text/offsets";
import { valueAt } from "../text/values";

/** A host may keep its history in the same file. */
const MAX_SETTINGS_BYTES = 256 * 1024 ** 2;

export const isToml = (file: string) => file.endsWith(".toml");

/** JSON with comments, or TOML if the name says so. `undefined` if the file is absent, and `{}` if it is empty. */
export function readSettings(file: string): unknown {
  const bytes = settingsBytes(file);
  return bytes && parseSettings(file, userFileText(bytes));
}

/** A rule that is written `Tool(pattern)`. A bare `Tool` has the pattern `*`. */
export interface ListedRule {
  readonly text: string;
  readonly tool: string;
  readonly pattern: string;
}

/** The rules in a file's `permissions.deny` or `permissions.ask`. A file that cannot be parsed has none. */
export function listedRules(file: string, list: "deny" | "ask"): ListedRule[] {
  const listed = attempt(() => valueAt(readSettings(file), ["permissions", list]));
  return (Array.isArray(listed) ? listed.map(String) : []).map((text) => {
    const [, tool = text, pattern = "*"] = /^(\w+)\((.*)\)$/s.exec(text.trim()) ?? [];
    return { text, tool, pattern };
  });
}

export function settingsBytes(file: string): Buffer | undefined {
  return refusingFaults(() => readUserFile(file, MAX_SETTINGS_BYTES));
}

/** `text` has no byte order mark. */
export function parseSettings(file: string, text: string): unknown {
  return refusingFaults(() => (isToml(file) ? parseToml(file, text) : parseJson(file, text)));
}

function parseJson(file: string, text: string): unknown {
  // The built-in parser is far faster, which counts for a file of megabytes.
  const strict: unknown = attempt(() => JSON.parse(text));
  if (strict !== undefined) return strict;
  const errors: ParseError[] = [];
  const read = attempt(() => ({ value: parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) }));
  if (!read) throw new FileFault(file, "nested too deep");
  const [first] = errors;
  if (!first) return read.value === undefined ? {} : read.value;
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new FileFault(`${file}:${lineAt(text.trimEnd(), first.offset)}`, `not valid JSON (${cause.toLowerCase()})`);
}

function refusingFaults<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof FileFault ? new PithError("refused", `${error.message}; mend it and try again`) : error;
  }
}
