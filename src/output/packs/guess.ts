// Guesses a first draft of a pack from one output. It has only to give its author something to correct.

import type { Pack } from "../../digest/packs/pack";
import { findLocation } from "../../digest/recognise/location";
import { rateTrouble, Trouble } from "../../digest/recognise/severity";
import { groupBy } from "../../text/lists";

export interface PackGuess extends Omit<Pack, "name"> {
  /** Texts that a view should surely show. */
  readonly facts: readonly { readonly question: string; readonly answer: string }[];
  readonly failed: boolean;
}

const TEST_WORDS = /\b(?:tests?|specs?|scenarios?|checks|passed|passing|failing)\b/i;
/** Such as `3 failed`. */
const COUNT = /(?:^|\s)\d+ [a-z]+/i;
const PASS_MARK = /^\s*(?:[✓✔]|ok\b|PASS)/;
const LINES_AT_AN_END = 50;
const LONGEST_FACT = 60;

/** Guesses the shape, unless it is given, and then the patterns for its roles. */
export function guessPack(name: string, output: readonly string[], givenShape?: string): PackGuess {
  const lines = output.filter((line) => line.trim());
  const byTrouble = groupBy(lines, (line) => (PASS_MARK.test(line) ? Trouble.none : rateTrouble(line)));
  const total = findTotalsLine(lines);
  const having = (trouble: Trouble) => byTrouble.get(trouble)?.filter((line) => line !== total) ?? [];
  const [failures, warnings] = [having(Trouble.failure), having(Trouble.warning)];
  const troubled = [...failures, ...warnings];
  const hasPlaces = troubled.filter((line) => findLocation(line)).length * 2 > troubled.length;
  const shape = givenShape ?? (TEST_WORDS.test(total ?? "") ? "tests" : hasPlaces ? "diagnostics" : "progress");

  const totals = total ? [generaliseLines([total])] : [];
  const hidesTrouble = (pattern: RegExp) => troubled.some((line) => pattern.test(line));
  const routine = routinePatterns(having(Trouble.none)).filter((pattern) => !hidesTrouble(new RegExp(pattern)));
  const warning = troublePatterns(warnings, false);
  const problem = [failures, warnings].flatMap((some) => troublePatterns(some, true, "message"));
  const drafts: Record<string, Pack["lines"]> = {
    tests: { totals, failure: troublePatterns(failures, false, "name"), warning, routine },
    diagnostics: { problem, summary: totals, noise: routine },
    progress: { failure: troublePatterns(failures, false), warning, outcome: totals, routine },
  };
  const fact = (question: string, text?: string) =>
    text ? [{ question, answer: text.trim().slice(0, LONGEST_FACT) }] : [];
  return {
    shape,
    detect: [chooseDetectText(name, lines, total)],
    lines: drafts[shape] ?? {},
    facts: [
      ...fact("How did it end?", total),
      ...fact("What went wrong first?", failures[0] && afterTrouble(failures[0])),
    ],
    failed: failures.length > 0,
  };
}

/** The line that most likely sums the run up, such as `3 tests failed, 40 passed`. */
function findTotalsLine(lines: readonly string[]): string | undefined {
  const last = lines.slice(-LINES_AT_AN_END).filter((line) => !findLocation(line));
  const counts = last.filter((line) => COUNT.test(line) && !PASS_MARK.test(line));
  return counts.findLast((line) => TEST_WORDS.test(line)) ?? counts.at(-1) ?? last.at(-1);
}

/** The tool's name where it prints it, or else the longest run of fixed words in its first line or its totals. */
function chooseDetectText(name: string, lines: readonly string[], total = ""): string {
  const findPhrases = (line = "") => line.match(/(?<!\S)[A-Za-z](?:[A-Za-z-]| (?! )){2,40}[A-Za-z](?!\w)/g) ?? [];
  const ends = [...lines.slice(0, LINES_AT_AN_END), total].flatMap((line) => findPhrases(line));
  const named = ends.find((phrase) => phrase.toLowerCase().includes(name.toLowerCase()));
  const banner = rateTrouble(lines[0] ?? "") === Trouble.none ? findPhrases(lines[0]) : [];
  const [longest] = [...banner, ...findPhrases(total)].sort((a, b) => b.length - a.length);
  return named ?? longest ?? ends[0] ?? name;
}

/** Letters alone, perhaps in punctuation: `error:`, `[info]`. */
const PLAIN_WORD = /^[^\w/]*[A-Za-z]+[^\w/]*$/;
/** Paths and identifiers differ from run to run. */
const NAME = /[/_]|[A-Za-z]\.[A-Za-z]/;
const MOST_PATTERNS = 4;
const MOST_WORDS = 8;
const LEAST_REPEATS = 5;

const splitWords = (line: string) => line.trim().split(/\s+/);
const isPlain = (word: string) => PLAIN_WORD.test(word);
const troubleAt = (line: string) => splitWords(line).findIndex((word) => rateTrouble(word) !== Trouble.none);

/** A line's message: `no such type` in `a.ts:3: error: no such type`. A view may move the words before it. */
function afterTrouble(line: string): string {
  const words = splitWords(line);
  const placeAt = words.findIndex((word) => findLocation(word));
  const rest = words.slice(Math.max(troubleAt(line), placeAt) + 1);
  return rest.join(" ") || (words[placeAt] ?? line);
}

/** A pattern for each kind of line, up to its word of trouble, such as `^ERROR`. A group named `rest` takes what follows. */
function troublePatterns(lines: readonly string[], takesPlace: boolean, rest?: string): string[] {
  // A line that is indented further most likely explains another.
  const indent = (line: string) => line.search(/\S/);
  const least = lines.reduce((least, line) => Math.min(least, indent(line)), Number.POSITIVE_INFINITY);
  const openers = lines.filter((line) => indent(line) === least && troubleAt(line) >= 0);
  return commonest(openers, troubleAt).map((group) => {
    const [first = ""] = group;
    const at = troubleAt(first);
    const place = takesPlace ? splitWords(first).findIndex((word) => findLocation(word)) : -1;
    const isPlaced =
      place >= 0 && place <= at + 3 && group.every((line) => findLocation(splitWords(line)[place] ?? ""));
    const length = Math.max(at, isPlaced ? place : 0) + 1;
    const opening = generaliseLines(group, length, isPlaced ? place : -1);
    return rest && group.every((line) => splitWords(line).length > length) ? `${opening}\\s+(?<${rest}>.*)` : opening;
  });
}

/** A pattern for each kind of line that comes again and again, such as `^Compiling\s+\S+`. */
function routinePatterns(lines: readonly string[]): string[] {
  const worded = lines.filter((line) => splitWords(line).slice(0, MOST_WORDS).some(isPlain));
  return commonest(worded, (line) => splitWords(line).findIndex(isPlain))
    .filter((group) => group.length >= LEAST_REPEATS)
    .map((group) => generaliseLines(group));
}

/**
 * A pattern for the first `count` words of all these lines. A word stays if they agree on it, but for its numbers:
 * `built foo 3s` and `built bar 12s` give `^built\s+\S+\s+[\d.,]+s`.
 */
function generaliseLines(lines: readonly string[], count = MOST_WORDS, placeAt = -1): string {
  const rows = lines.map(splitWords);
  const length = rows.reduce((least, row) => Math.min(least, row.length), count);
  const words = Array.from({ length }, (_, index) => {
    if (index === placeAt) return "(?<place>\\S+[\\d)]):?";
    const [first, ...others] = new Set(rows.map((row) => wordPattern(row[index] ?? "")));
    return others.length > 0 ? "\\S+" : first;
  });
  return `^${lines.some((line) => /^\s/.test(line)) ? "\\s*" : ""}${words.join("\\s+")}`;
}

function wordPattern(word: string): string {
  if (NAME.test(word)) return "\\S+";
  // A number stands for any number, and a row of dots for any row. Other special characters are escaped.
  return word.replace(/\d+(?:[.,]\d+)*|\.{3,}|[\\^$.*+?()[\]{}|]/g, (part) => {
    if (/\d/.test(part)) return "[\\d.,]+";
    return part.length > 1 ? "\\.+" : `\\${part}`;
  });
}

/** The largest groups of lines that have the same telling word in the same position. */
function commonest(lines: readonly string[], tellingAt: (line: string) => number): string[][] {
  const groups = groupBy(lines, (line) => {
    const at = tellingAt(line);
    return `${at} ${splitWords(line)[at]}`;
  });
  return [...groups.values()].sort((a, b) => b.length - a.length).slice(0, MOST_PATTERNS);
}
