// Compiles a search pattern: a JavaScript regular expression, in which the documented habits of grep work too.

import { errorMessage, PithError } from "../../text/errors";

export interface PatternRequest {
  readonly pattern: string;
  readonly fixed: boolean;
  readonly ignoreCase: boolean;
}

/** A longer pattern is refused here, since V8 finds one too large only when it is first used. */
const LONGEST_PATTERN = 10_000;
const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};
/** One token of a pattern: a count in grep's spelling such as `\{2,3\}`, an escape, a bracket expression, or a character. */
const TOKEN = /\\\{\d+,?\d*\\\}|\\.|\[(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|./gs;
const WORD_EDGES: Readonly<Record<string, string>> = { "\\<": "\\b", "\\>": "\\b" };
/** What differs in grep's basic syntax. A bare `+` or `?` stays an operator, as in `\d+\|none`. */
const BASIC_SYNTAX: Readonly<Record<string, string>> = {
  "\\|": "|",
  "\\(": "(",
  "\\)": ")",
  "\\+": "+",
  "\\?": "?",
  "(": "\\(",
  ")": "\\)",
};

/** The expression to test each line with. A bad pattern is a usage error. */
export function compilePattern({ pattern, fixed, ignoreCase }: PatternRequest): RegExp {
  if (pattern.includes("\n")) {
    throw new PithError("usage", "the pattern holds a line break, but lines are searched one by one; use a|b or -C");
  }
  if (pattern.length > LONGEST_PATTERN) {
    throw new PithError("usage", "the pattern is over 10,000 characters; search for its parts in turn");
  }
  if (fixed) return new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), ignoreCase ? "i" : "");
  const body = pattern.replace(/^\(\?i\)/, "");
  const needsUnicode = /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(body);
  const flags = `s${ignoreCase || body !== pattern ? "i" : ""}${needsUnicode ? "u" : ""}`;
  try {
    return new RegExp(translateGrepPattern(body), flags);
  } catch (error) {
    const cause = errorMessage(error).split(": ").at(-1)?.toLowerCase();
    throw new PithError("usage", `bad pattern: ${cause}; add -F to search for it as plain text`);
  }
}

/** Rewrites the habits of grep that could hardly mean anything else: `\<a\>\|[[:digit:]]` gives `\ba\b|[0-9]`. */
export function translateGrepPattern(pattern: string): string {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  const isBasic = usesBasicAlternation(tokens);
  const rewritten = tokens.map((token) => {
    if (token.startsWith("[")) return token.replace(/\[:([a-z]+):\]/g, (whole, name) => POSIX_CLASSES[name] ?? whole);
    if (/^\\\{\d/.test(token)) return token.replaceAll("\\", "");
    return WORD_EDGES[token] ?? (isBasic ? BASIC_SYNTAX[token] : undefined) ?? token;
  });
  // A leading `.*` selects the same lines as none, and takes quadratic time on a long one.
  return rewritten.join("").replace(/^\.\*\??(?![*+?{])/, "");
}

/** `a\|b` is an alternation. Beside a bare `|`, or with nothing on one side, `\|` is a literal bar. */
function usesBasicAlternation(tokens: readonly string[]): boolean {
  if (!tokens.includes("\\|") || tokens.includes("|")) return false;
  const sides = tokens.map((token) => (token === "\\|" ? "\n" : token)).join("");
  return !sides.split("\n").some((side) => ["", "^", "$"].includes(side));
}
