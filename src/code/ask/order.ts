// What candidates do to each other's scores.

import { bestFirst, groupBy, sumBy } from "../../text/lists";
import type { CodeSymbol } from "../parse/symbol";
import { wordsOf } from "./terms";

export interface AskCandidate {
  readonly file: string;
  readonly symbol: CodeSymbol;
  /** Its text, less that of the symbols inside it. */
  readonly ownText: string;
  /** What its score has been multiplied by: less than 1 for a test that was not asked about. */
  readonly standing: number;
  /** Zero if it shares no word with the question. */
  readonly score: number;
}

const LEADERS = 10;
const SHARE_PASSED_ON = 0.1;
const SAME_FILE = 0.85;
const SAME_NAME = 0.7;

export const byScore = (candidates: readonly AskCandidate[]) => bestFirst(candidates, ({ score }) => score);

/** What the best answers use is likely to do the work. Symbols of one name share what it earns. */
export function liftUsed(candidates: readonly AskCandidate[]): AskCandidate[] {
  const namesakes = groupBy(candidates, ({ symbol }) => symbol.name);
  const leaders = byScore(candidates)
    .slice(0, LEADERS)
    .map((leader) => ({ ...leader, uses: new Set(wordsOf(leader.ownText)) }));
  const lifted = candidates.map((candidate) => {
    const { name } = candidate.symbol;
    const users = leaders.filter(({ symbol, uses }) => symbol.name !== name && uses.has(name));
    const earned = sumBy(users, ({ score }) => score) / Math.sqrt(users.length || 1);
    return { ...candidate, score: candidate.score + (SHARE_PASSED_ON * earned) / (namesakes.get(name)?.length ?? 1) };
  });
  return byScore(lifted);
}

/** A hit makes the next few from its file, and above all its overloads, less worth the room. */
export function varied(ranked: readonly AskCandidate[]): AskCandidate[] {
  const lowered = [...groupBy(ranked, ({ file }) => file).values()].flatMap((neighbours) => {
    const seen = new Set<string>();
    return neighbours.map((candidate, place) => {
      const share = SAME_FILE ** Math.min(place, 3) * (seen.has(candidate.symbol.name) ? SAME_NAME : 1);
      seen.add(candidate.symbol.name);
      return { ...candidate, score: candidate.score * share };
    });
  });
  return byScore(lowered);
}
