// A first draft of a pack, from one output. It has only to give its author something to correct.

import type { Pack } from "../../digest/packs/pack";
import { Trouble, troubleOf } from "../../digest/recognise/severity";
import { groupBy } from "../../text/lists";
import { afterTrouble, PLACE, patternOf, routinePatterns, troublePatterns } from "./patterns";

export interface Guess extends Omit<Pack, "name"> {
  /** Texts that a view should surely show. */
  readonly facts: readonly { readonly question: string; readonly answer: string }[];
  readonly failed: boolean;
}

const TEST_WORDS = /\b(?:tests?|specs?|scenarios?|checks|passed|passing|failing)\b/i;
const COUNT = /(?:^|\s)\d+ [a-z]+/i;
const PASS_MARK = /^\s*(?:[✓✔]|ok\b|PASS)/;
const LINES_AT_AN_END = 50;
const LONGEST_FACT = 60;

export function guessPack(name: string, output: readonly string[], givenShape?: string): Guess {
  const lines = output.filter((line) => line.trim());
  const byTrouble = groupBy(lines, (line) => (PASS_MARK.test(line) ? Trouble.none : troubleOf(line)));
  const total = totalAmong(lines);
  const having = (trouble: Trouble) => byTrouble.get(trouble)?.filter((line) => line !== total) ?? [];
  const [failures, warnings] = [having(Trouble.failure), having(Trouble.warning)];
  const troubled = [...failures, ...warnings];
  const hasPlaces = troubled.filter((line) => PLACE.test(line)).length * 2 > troubled.length;
  const shape = givenShape ?? (TEST_WORDS.test(total ?? "") ? "tests" : hasPlaces ? "diagnostics" : "progress");

  const totals = total ? [patternOf([total])] : [];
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
    detect: [detectText(name, lines, total)],
    lines: drafts[shape] ?? {},
    facts: [
      ...fact("How did it end?", total),
      ...fact("What went wrong first?", failures[0] && afterTrouble(failures[0])),
    ],
    failed: failures.length > 0,
  };
}

function totalAmong(lines: readonly string[]): string | undefined {
  const last = lines.slice(-LINES_AT_AN_END).filter((line) => !PLACE.test(line));
  const counts = last.filter((line) => COUNT.test(line) && !PASS_MARK.test(line));
  return counts.findLast((line) => TEST_WORDS.test(line)) ?? counts.at(-1) ?? last.at(-1);
}

/** The tool's name where it prints it, or else the longest run of fixed words in its first line or its totals. */
function detectText(name: string, lines: readonly string[], total = ""): string {
  const phrasesOf = (line = "") => line.match(/(?<!\S)[A-Za-z](?:[A-Za-z-]| (?! )){2,40}[A-Za-z](?!\w)/g) ?? [];
  const ends = [...lines.slice(0, LINES_AT_AN_END), total].flatMap((line) => phrasesOf(line));
  const named = ends.find((phrase) => phrase.toLowerCase().includes(name.toLowerCase()));
  const banner = troubleOf(lines[0] ?? "") === Trouble.none ? phrasesOf(lines[0]) : [];
  const [longest] = [...banner, ...phrasesOf(total)].sort((a, b) => b.length - a.length);
  return named ?? longest ?? ends[0] ?? name;
}
