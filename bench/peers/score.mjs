// What a view is worth: its facts, its exact tokens, and whether it is only the raw output again.

import { stripVTControlCharacters } from "node:util";
import { exactTokens } from "../../scripts/fit-tokens.mjs";

/** What Claude Code 2.1 shows of a command's output. It reads 30,000 characters at most. */
export function hostCut(output, exit) {
  const read = output.slice(0, 30_000);
  if (exit === 0) return read === output ? output : output.slice(0, 2_000);
  return read.length > 10_000 ? `${read.slice(0, 5_000)}\n...\n${read.slice(-5_000)}` : read;
}

const plain = (text) => stripVTControlCharacters(text).replace(/\s+/g, " ").trim();

function factsIn(view, facts) {
  const text = plain(view);
  return facts.filter((fact) => text.includes(plain(fact))).length;
}

/** A tool may put either stream first, or a header before them. */
const holdsAll = (view, streams) => streams.every((stream) => plain(view).includes(plain(stream)));

export function score(testCase, { view, exit, cpu }, bareCpu) {
  return {
    facts: testCase.facts.length,
    shown: factsIn(view, testCase.facts),
    shownAfterCut: factsIn(hostCut(view, exit), testCase.facts),
    tokens: exactTokens(view),
    unchanged: holdsAll(view, testCase.texts),
    exitChanged: exit !== testCase.exit,
    time: cpu === undefined ? undefined : cpu / bareCpu,
  };
}
