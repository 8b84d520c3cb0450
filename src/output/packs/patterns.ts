// Regular expressions from examples of lines.

import { Trouble, troubleOf } from "../../digest/recognise/severity";
import { groupBy } from "../../text/lists";

export const PLACE = /[\w-]\.\w+(?::\d+|\(\d+[,)])/;
const PLAIN_WORD = /^[^\w/]*[A-Za-z]+[^\w/]*$/;
/** Paths and identifiers differ from run to run. */
const NAME = /[/_]|[A-Za-z]\.[A-Za-z]/;
const MOST_PATTERNS = 4;
const MOST_WORDS = 8;
const LEAST_REPEATS = 5;

const wordsOf = (line: string) => line.trim().split(/\s+/);
const isPlain = (word: string) => PLAIN_WORD.test(word);
const troubleAt = (line: string) => wordsOf(line).findIndex((word) => troubleOf(word) !== Trouble.none);

/** What follows a line's word of trouble and its place, either of which a view may move. */
export function afterTrouble(line: string): string {
  const words = wordsOf(line);
  const placeAt = words.findIndex((word) => PLACE.test(word));
  const rest = words.slice(Math.max(troubleAt(line), placeAt) + 1);
  return rest.join(" ") || (words[placeAt] ?? line);
}

/** Each kind of line, up to its word of trouble. The group `rest` takes what follows. */
export function troublePatterns(lines: readonly string[], takesPlace: boolean, rest?: string): string[] {
  // A line that is indented further most likely explains another.
  const indent = (line: string) => line.search(/\S/);
  const least = lines.reduce((least, line) => Math.min(least, indent(line)), Number.POSITIVE_INFINITY);
  const openers = lines.filter((line) => indent(line) === least && troubleAt(line) >= 0);
  return commonest(openers, troubleAt).map((group) => {
    const [first = ""] = group;
    const at = troubleAt(first);
    const place = takesPlace ? wordsOf(first).findIndex((word) => PLACE.test(word)) : -1;
    const isPlaced = place >= 0 && place <= at + 3 && group.every((line) => PLACE.test(wordsOf(line)[place] ?? ""));
    const length = Math.max(at, isPlaced ? place : 0) + 1;
    const opening = patternOf(group, length, isPlaced ? place : -1);
    return rest && group.every((line) => wordsOf(line).length > length) ? `${opening}\\s+(?<${rest}>.*)` : opening;
  });
}

export function routinePatterns(lines: readonly string[]): string[] {
  const worded = lines.filter((line) => wordsOf(line).slice(0, MOST_WORDS).some(isPlain));
  return commonest(worded, (line) => wordsOf(line).findIndex(isPlain))
    .filter((group) => group.length >= LEAST_REPEATS)
    .map((group) => patternOf(group));
}

/** Matches the first `count` words of all these lines. A word stays if they agree on it, but for its numbers. */
export function patternOf(lines: readonly string[], count = MOST_WORDS, placeAt = -1): string {
  const rows = lines.map(wordsOf);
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
  return word.replace(/\d+(?:[.,]\d+)*|\.{3,}|[\\^$.*+?()[\]{}|]/g, (part) =>
    /\d/.test(part) ? "[\\d.,]+" : part.length > 1 ? "\\.+" : `\\${part}`,
  );
}

/** The largest groups of lines that have the same telling word in the same position. */
function commonest(lines: readonly string[], tellingAt: (line: string) => number): string[][] {
  const groups = groupBy(lines, (line) => {
    const at = tellingAt(line);
    return `${at} ${wordsOf(line)[at]}`;
  });
  return [...groups.values()].sort((a, b) => b.length - a.length).slice(0, MOST_PATTERNS);
}
