// Finds the code of a match that is in neither the pattern nor a capture. ast-grep passes over such code, as it does
// over the `else` of an `if`, and a replacement would drop it.

import type { RewriteMatch } from "./match";

const TOKEN = /[\p{L}\p{N}_]+|\S/gu;
const NAMED = /\${1,3}([A-Z_][A-Z\d_]*)/g;
/** A string with more in it than one variable is plain text, and is matched first so that it stays. */
const NAMELESS =
  /(["'])(?!\$+[A-Z\d_]*\1)(?:\\.|(?!\1).)*\1(?!\w)|(?<![\w$])(\${1,3}(?=_)|\${3})(?:_[A-Z\d_]*)?(?![\w$])/g;
/** Stands for a capture, whose own text cannot be left over. */
const TAKEN = "\0";
/** A comma makes a hole in `[a, , b]`, and a tuple in `x[a,]`. */
const BEFORE_TELLING_COMMA = /(?:[[,]|[\w\0)\]]\[\0+)\s*$/;

/** Gives each `$_` and `$$$` a name, since ast-grep says what a variable took only if it has one. */
export function withAllNamed(pattern: string): string {
  return pattern.replace(NAMELESS, (all, _quote, dollars, at) => (dollars ? `${dollars}NAMELESS_${at}` : all));
}

/** The text from the first token that the pattern does not account for to the last. Separators are only layout. */
export function leftoverIn(text: string, match: RewriteMatch, pattern: string): string | undefined {
  const seen = new Set<string>();
  // Of a variable that is used twice, only one place is known.
  const expected = pattern.replace(NAMED, (variable, name) => {
    const span = match.captures.get(name);
    if (!span) return variable.startsWith("$$$") ? " " : variable;
    const isRepeat = seen.has(name);
    seen.add(name);
    return isRepeat ? ` ${text.slice(span.start, span.end)} ` : " ";
  });
  const unused = new Map<string, number>();
  for (const token of expected.match(TOKEN) ?? []) unused.set(token, (unused.get(token) ?? 0) + 1);

  const code = text.slice(match.start, match.end);
  let outside = code;
  for (const { start, end } of match.captures.values())
    outside = outside.slice(0, start - match.start) + TAKEN.repeat(end - start) + outside.slice(end - match.start);
  const left = [...outside.matchAll(TOKEN)].filter(({ 0: token, index }) => {
    if (token === TAKEN) return false;
    const count = unused.get(token) ?? 0;
    unused.set(token, count - 1);
    return count <= 0 && token !== ";" && (token !== "," || BEFORE_TELLING_COMMA.test(outside.slice(0, index)));
  });
  const [first, last] = [left[0], left.at(-1)];
  return first && last && code.slice(first.index, last.index + last[0].length);
}
