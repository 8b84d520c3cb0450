// What `languages/NAME/quirks.toml` may say about a language and its grammar, and the rewriting that it asks for.
//
// The file is optional, and so is every key. Keys are written in snake_case there. A pattern is a JavaScript regular
// expression, in which `{name}` stands for an entry of the file's `[fragments]` table. A language that `extends`
// another inherits its keys, and its `[[respell]]`, `[[macro]]` and `[[gap]]` tables follow the other's.

import { memoize } from "../../text/memoize";
import { LANGUAGES } from "./languages";

export interface Quirks {
  /** Absent for code. Data and prose rank below code in a search, and prose has no syntax to check. */
  readonly content?: "data" | "prose";

  /** Valid code that makes the grammar misread what follows. It is overwritten before every parse. */
  readonly respell?: readonly Respelling[];
  /** The same for macros. They stay where references are sought, since a macro may be the very name. */
  readonly macro?: readonly Respelling[];
  /** Matches a text that ends in a macro, and captures that. An edit must not part it from the declaration below. */
  readonly lastMacro?: string;
  /** The exceptions to `lastMacro`. */
  readonly standaloneMacro?: string;

  /** Valid code that the grammar rejects. It is replaced before an edit is blamed for a syntax error. */
  readonly gap?: readonly GrammarGap[];
  /** What lets a statement go on over a line break, where a bare one would end it. */
  readonly lineContinuation?: string;
  /** The grammar rejects too much valid code for `gap` to list. Only `sureFaults` then refuse an edit. */
  readonly isUnreliable?: boolean;
  /** The same, in a file that matches this pattern. */
  readonly unreliableIf?: string | false;
  readonly sureFaults?: SureFaults;
  /** Indentation follows Python's rules. */
  readonly checksIndentation?: boolean;

  /** Matches two characters that mean something else once the space between them comes or goes. */
  readonly spacedPair?: string;
  /** Matches a text after which a line break ends the statement. */
  readonly endsAtBreak?: string;
  /** Double quotes expand variables or escapes, and single quotes do not. */
  readonly expandsInQuotes?: boolean;
}

/** Overwrites each match with as many characters, so that every offset and line stays. By default they are spaces. */
interface Respelling {
  readonly pattern: string;
  /** Only what this pattern matches within the match is overwritten. */
  readonly part?: string;
  /** The first and the last characters to write, and the one that fills the room between them. */
  readonly start?: string;
  readonly end?: string;
  readonly fill?: string;
  /** False keeps the rule from the languages that extend this one. */
  readonly isInherited?: boolean;
}

interface GrammarGap {
  readonly pattern: string;
  /** Code of the same form that the grammar knows. */
  readonly standIn: string;
}

/**
 * Changes what counts as an error beyond doubt. By default: unmatched brackets and quotes, and a lost operand or `;`.
 */
interface SureFaults {
  readonly none?: boolean;
  /** Operands and semicolons are not checked. */
  readonly onlyPairs?: boolean;
  /** Patterns that must match equally often, in place of the three kinds of bracket. */
  readonly pairs?: readonly (readonly [open: string, close: string])[];
  /** Valid code that would count as a fault, in place of the usual list. */
  readonly ignore?: readonly string[];
}

/** A language that is unknown has none. */
export function getQuirks(language: string | undefined): Quirks {
  return LANGUAGES.find(({ name }) => name === language)?.quirks ?? {};
}

/** Whether a language is one that pith parses, and neither data nor prose. */
export const isCodeLanguage = (language: string | undefined) => Boolean(language) && !getQuirks(language).content;

/** Compiles a quirk's pattern to find every match. In it, `^` and `$` are the ends of a line. */
export const compileGlobal = memoize((pattern) => new RegExp(pattern, "gm"));

/** Overwrites the valid code that would mislead the grammar: `class EXPORT Shelf {` becomes `class        Shelf {`. */
export function respell(text: string, language: string, { keepsMacros = false } = {}): string {
  const { respell: rules = [], macro = [] } = getQuirks(language);
  let result = text;
  for (const rule of keepsMacros ? rules : [...rules, ...macro]) {
    const write = (found: string) => overwrite(found, rule);
    const { pattern, part } = rule;
    result = result.replace(
      compileGlobal(pattern),
      part ? (found) => found.replace(compileGlobal(part), write) : write,
    );
  }
  return result;
}

function overwrite(found: string, { start = "", end = "", fill = " " }: Respelling): string {
  const filled = found.replace(/./g, fill);
  const hasRoom = start.length + end.length <= found.length;
  return hasRoom ? start + filled.slice(start.length, found.length - end.length) + end : filled;
}

/** Replaces the valid code that the grammar is known to reject. Offsets change, but every line keeps its number. */
export function replaceGrammarGaps(text: string, language: string): string {
  const { gap = [], lineContinuation = "" } = getQuirks(language);
  const keepBreaks = (found: string) => `${lineContinuation}\n`.repeat(found.split("\n").length - 1);
  let result = text;
  for (const { pattern, standIn } of gap) {
    result = result.replace(compileGlobal(pattern), (found) => standIn + keepBreaks(found));
  }
  return result;
}
