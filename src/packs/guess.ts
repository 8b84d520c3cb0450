// A first draft of a pack, from one output. It has only to give its author something to correct.

import type { Pack } from "../digest/packs/pack";
import { Trouble, troubleOf } from "../digest/trouble";
import { groupBy } from "../text/group-by";

type Kind = "failure" | "warning" | "total" | "routine";

export interface Guess extends Omit<Pack, "name"> {
  /** Lines that a view should surely show. */
  readonly facts: readonly string[];
  readonly failed: boolean;
}

/** The role that each shape has for a kind of line, and the group that takes the rest of a failure's line. */
const ROLES: Readonly<Record<string, Readonly<Record<Kind | "rest", string>>>> = {
  tests: { failure: "failure", warning: "warning", total: "totals", routine: "routine", rest: "name" },
  diagnostics: { failure: "problem", warning: "problem", total: "summary", routine: "noise", rest: "message" },
  progress: { failure: "failure", warning: "warning", total: "outcome", routine: "routine", rest: "" },
};
const PLACE = /[\w./-]+\.\w+(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\))/;
const TEST_WORDS = /\b(?:tests?|specs?|scenarios?|checks|passed|passing)\b/i;
const FIXED_WORD = /^[^\w/]*[A-Za-z]+[^\w/]*$/;
const MOST_PATTERNS = 4;
const MOST_WORDS = 8;
const LEAST_REPEATS = 5;

const wordsOf = (line: string) => line.trim().split(/\s+/);
const troubleAt = (line: string) => wordsOf(line).findIndex((word) => troubleOf(word) !== Trouble.none);

export function guessPack(name: string, output: readonly string[], givenShape?: string): Guess {
  const lines = output.filter((line) => line.trim());
  const total = lines.slice(-4).findLast((line) => /\b\d+ [a-z]+/i.test(line)) ?? lines.at(-1) ?? "";
  const body = lines.filter((line) => line !== total);
  const byTrouble = groupBy(body, troubleOf);
  const [calm = [], warnings = [], failures = []] = Object.values(Trouble).map((trouble) => byTrouble.get(trouble));
  const troubled = [...failures, ...warnings];
  const hasPlaces = troubled.filter((line) => PLACE.test(line)).length * 2 > troubled.length;
  const shape = givenShape ?? (TEST_WORDS.test(total) ? "tests" : hasPlaces ? "diagnostics" : "progress");
  const roles = ROLES[shape];

  const drafted: Record<Kind, string[]> = {
    failure: troublePatterns(failures, shape === "diagnostics", roles?.rest),
    warning: troublePatterns(warnings, shape === "diagnostics", shape === "diagnostics" ? roles?.rest : ""),
    total: [patternOf([total], MOST_WORDS)],
    routine: routinePatterns(calm).filter((pattern) => !troubled.some((line) => new RegExp(pattern).test(line))),
  };
  const byRole = groupBy(roles ? (Object.keys(drafted) as Kind[]) : [], (kind) => roles?.[kind] ?? "");
  return {
    shape,
    detect: [detectText(name, lines)],
    lines: Object.fromEntries([...byRole].map(([role, kinds]) => [role, kinds.flatMap((kind) => drafted[kind])])),
    facts: [total, ...failures.slice(0, 1).map(afterTrouble)].map((line) => line.trim().slice(0, 60)),
    failed: failures.length > 0,
  };
}

/** The opening of each kind of line, up to the word that tells of trouble. What is indented most likely explains it. */
function troublePatterns(lines: readonly string[], takesPlace: boolean, rest = ""): string[] {
  const indent = (line: string) => line.search(/\S/);
  const least = lines.reduce((least, line) => Math.min(least, indent(line)), Number.POSITIVE_INFINITY);
  const openers = lines.filter((line) => indent(line) === least && troubleAt(line) >= 0);
  return commonest(openers, (line) => `${troubleAt(line)} ${wordsOf(line)[troubleAt(line)]}`).map((group) => {
    const [first = ""] = group;
    const at = troubleAt(first);
    const place = takesPlace ? wordsOf(first).findIndex((word) => PLACE.test(word)) : -1;
    const isPlaced = place >= 0 && place <= at + 3 && group.every((line) => PLACE.test(wordsOf(line)[place] ?? ""));
    const opening = patternOf(group, Math.max(at, isPlaced ? place : 0) + 1, isPlaced ? place : -1);
    return rest && group.every((line) => wordsOf(line).length > at + 1) ? `${opening}\\s*(?<${rest}>.*)` : opening;
  });
}

function routinePatterns(lines: readonly string[]): string[] {
  const worded = lines.filter((line) => wordsOf(line).slice(0, MOST_WORDS).some(isFixed));
  return commonest(worded, (line) => `${wordsOf(line).findIndex(isFixed)} ${wordsOf(line).find(isFixed)}`)
    .filter((group) => group.length >= LEAST_REPEATS)
    .map((group) => patternOf(group, MOST_WORDS));
}

function isFixed(word: string): boolean {
  return FIXED_WORD.test(word);
}

function commonest(lines: readonly string[], keyOf: (line: string) => string): string[][] {
  return [...groupBy(lines, keyOf).values()].sort((a, b) => b.length - a.length).slice(0, MOST_PATTERNS);
}

/** Matches the first `count` words of all these lines. A word stays if they agree on it, but for its numbers. */
function patternOf(lines: readonly string[], count: number, placeAt = -1): string {
  const rows = lines.map(wordsOf);
  const literal = (word = "") =>
    word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\d+(?:(?:\\\.|,)\d+)*/g, "[\\d.,]+");
  const length = rows.reduce((least, row) => Math.min(least, row.length), count);
  const words = Array.from({ length }, (_, index) => {
    if (index === placeAt) return "(?<place>\\S+[\\d)])\\S?(?!\\S)";
    const [first, ...others] = new Set(rows.map((row) => literal(row[index])));
    return others.length > 0 || first?.includes("/") ? "\\S+" : first;
  });
  return `^${lines.some((line) => /^\s/.test(line)) ? "\\s*" : ""}${words.join("\\s+")}`;
}

function afterTrouble(line: string): string {
  const words = wordsOf(line);
  return words.slice(troubleAt(line) + 1).join(" ") || line;
}

/** The tool's name where it prints it, or else the first few fixed words. */
function detectText(name: string, lines: readonly string[]): string {
  const phrases = lines.slice(0, 200).flatMap((line) => line.match(/(?<!\S)[A-Za-z][A-Za-z -]{3,40}[A-Za-z]/g) ?? []);
  const named = phrases.find((phrase) => phrase.toLowerCase().includes(name.toLowerCase()));
  return named ?? phrases.find((phrase) => phrase.includes(" ")) ?? phrases[0] ?? name;
}
