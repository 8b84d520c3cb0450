// Ranks a project's symbols by the words of a question. Files are ranked from the index alone; only the best are read,
// and their symbols ranked. Then the candidates adjust each other's scores.

import { isSeldomEdited, isTestFile } from "../../digest/recognise/file-kind";
import { bestFirst, groupBy, sumBy } from "../../text/lists";
import type { CodeIndex } from "../index/index";
import type { CodeSymbol } from "../parse/symbol";
import { type AskQuestion, scoreBm25, splitIdentifiers, weighTerms } from "./terms";

const FILES_READ = 40;
/** How much a match counts in each place, where one in a file's or a symbol's text counts 1. */
const WEIGHT = { path: 0.5, name: 0.8, owners: 0.3, file: 0.5 };
/** Multiplies the score of generated files, and of tests unless the question mentions them. */
const LOW_PRIORITY = 0.6;

/** Lists the candidates, best first. `readText` gives nothing for a file that can no longer be read. */
export function rankByWords(
  question: AskQuestion,
  index: CodeIndex,
  readText: (file: string) => string | undefined,
): AskCandidate[] {
  const { files } = index;
  const contents = files.map((file) => question.tally(index.words(file)));
  const weights = weighTerms(contents);
  const scoreTexts = (texts: string[], by = weights) =>
    scoreBm25(
      texts.map((text) => question.tallyText(text)),
      by,
    );
  const [byContent, byPath] = [
    scoreBm25(contents, weights),
    scoreTexts(files.map((file) => file.replace(/\.\w+$/, ""))),
  ];
  const scored = files.map((file, at) => ({
    file,
    score: (byContent[at] ?? 0) + WEIGHT.path * (byPath[at] ?? 0),
    priority: isSeldomEdited(file) || (isTestFile(file) && !question.mentions("test")) ? LOW_PRIORITY : 1,
  }));
  const found = bestFirst(scored, ({ score, priority }) => score * priority)
    .slice(0, FILES_READ)
    .flatMap((home) => {
      const text = readText(home.file);
      const { symbols } = index.parsed(home.file);
      return text === undefined ? [] : splitOwnTexts(symbols, text).map((each) => ({ ...each, home }));
    });

  const bodies = found.map(({ ownText }) => question.tallyText(ownText));
  // A term's weight is the mean of its rarity among files and among these symbols. Neither will do alone: a word that
  // every file has may still mark out one symbol, and the best files all have the rare words.
  const blended = weighTerms(bodies).map((weight, term) => (weight + (weights[term] ?? 0)) / 2);
  const byBody = scoreBm25(bodies, blended);
  const byName = scoreTexts(
    found.map(({ symbol }) => symbol.name),
    blended,
  );
  const byOwners = scoreTexts(
    found.map(({ symbol }) => symbol.owners.join(" ")),
    blended,
  );
  const candidates = found.map(({ home, symbol, ownText }, at) => {
    const own = (byBody[at] ?? 0) + WEIGHT.name * (byName[at] ?? 0) + WEIGHT.owners * (byOwners[at] ?? 0);
    return { ...home, symbol, ownText, score: (own + WEIGHT.file * home.score) * home.priority };
  });
  return boostUsedSymbols(candidates);
}

/** Gives each symbol its text without that of the symbols inside it. A script with no symbols counts as one. */
function splitOwnTexts(symbols: readonly CodeSymbol[], text: string) {
  const all = symbols.length > 0 ? symbols : [makeWholeFileSymbol(text)];
  return all.map((symbol, at) => {
    let [from, ownText] = [symbol.span[0], ""];
    for (let next = at + 1, inner = all[next]; inner && inner.depth > symbol.depth; inner = all[++next]) {
      ownText += `${text.slice(from, inner.span[0])} `;
      from = Math.max(from, inner.span[1]);
    }
    return { symbol, ownText: ownText + text.slice(from, symbol.span[1]) };
  });
}

function makeWholeFileSymbol(text: string): CodeSymbol {
  const lines = { firstLine: 1, nameLine: 1, lastLine: text.trimEnd().split("\n").length };
  return { name: "", kind: "file", owners: [], depth: 0, ...lines, span: [0, text.length], signature: [0, 0] };
}

export interface AskCandidate {
  readonly file: string;
  readonly symbol: CodeSymbol;
  /** Its text, less that of the symbols inside it. */
  readonly ownText: string;
  /** What its score has been multiplied by: less than 1 for a test that was not asked about. */
  readonly priority: number;
  /** Zero if it shares no word with the question. */
  readonly score: number;
}

const LEADERS = 10;
const SHARE_PASSED_ON = 0.1;
const SAME_FILE = 0.85;
const SAME_NAME = 0.7;

export const sortByScore = (candidates: readonly AskCandidate[]) => bestFirst(candidates, ({ score }) => score);

/**
 * Passes a share of the best candidates' scores to the symbols that they use, which are likely to do the real work: if
 * `login` fits the question and calls `checkPassword`, that rises too. Symbols of one name split what it earns.
 */
function boostUsedSymbols(candidates: readonly AskCandidate[]): AskCandidate[] {
  const namesakes = groupBy(candidates, ({ symbol }) => symbol.name);
  const leaders = sortByScore(candidates)
    .slice(0, LEADERS)
    .map((leader) => ({ ...leader, uses: new Set(splitIdentifiers(leader.ownText)) }));
  const lifted = candidates.map((candidate) => {
    const { name } = candidate.symbol;
    const users = leaders.filter(({ symbol, uses }) => symbol.name !== name && uses.has(name));
    const earned = sumBy(users, ({ score }) => score) / Math.sqrt(users.length || 1);
    return { ...candidate, score: candidate.score + (SHARE_PASSED_ON * earned) / (namesakes.get(name)?.length ?? 1) };
  });
  return sortByScore(lifted);
}

/** Lowers the later hits from one file, and above all overloads, so that a page shows more than one corner. */
export function diversify(ranked: readonly AskCandidate[]): AskCandidate[] {
  const lowered = [...groupBy(ranked, ({ file }) => file).values()].flatMap((neighbours) => {
    const seen = new Set<string>();
    return neighbours.map((candidate, place) => {
      const share = SAME_FILE ** Math.min(place, 3) * (seen.has(candidate.symbol.name) ? SAME_NAME : 1);
      seen.add(candidate.symbol.name);
      return { ...candidate, score: candidate.score * share };
    });
  });
  return sortByScore(lowered);
}
