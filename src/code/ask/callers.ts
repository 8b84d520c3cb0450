import { bestFirst, groupBy } from "../../text/lists";
import { isTestFile } from "../file-kinds";
import { type Reference, referencesTo } from "../graph/references";
import type { CodeIndex, Definition } from "../index/index";

const MOST_CALLERS = 2;
const FILES_SEARCHED = 12;

/** A common name is in thousands of files, and each would be parsed. This index finds only those nearest the hits. */
export function around(index: CodeIndex, hits: readonly Definition[]): CodeIndex {
  const filesWith = (word: string) => {
    const named = hits.filter(({ symbol }) => symbol.name === word);
    const homes = (named.length > 0 ? named : hits).map(({ file }) => file);
    const nearness = (file: string) => Math.max(...homes.map((home) => closeness(file, home)));
    return bestFirst(index.filesWith(word), nearness).slice(0, FILES_SEARCHED);
  };
  return Object.assign(Object.create(index), { filesWith });
}

/** One call for each caller. Those found by name alone come last. */
export async function closestCallers(index: CodeIndex, definition: Definition): Promise<Reference[]> {
  const { file: home, symbol } = definition;
  const references = symbol.name ? await referencesTo(index, definition) : [];
  const isInside = ({ file, line }: Reference) => file === home && line >= symbol.firstLine && line <= symbol.lastLine;
  const calls = references.filter((reference) => reference.isCall && !isInside(reference));
  const callers = Array.from(
    groupBy(calls, ({ file, within }) => `${file} ${within?.nameLine}`).values(),
    ([first]) => first,
  );
  const nearestFirst = bestFirst(callers, ({ file }) => closeness(file, home));
  return bestFirst(nearestFirst, ({ isByNameAlone }) => (isByNameAlone ? 0 : 1)).slice(0, MOST_CALLERS);
}

/** The same file is closest, then those that share the most folders with it, and tests last. */
function closeness(file: string, home: string): number {
  if (file === home) return Number.MAX_SAFE_INTEGER;
  const steps = home.split("/");
  return isTestFile(file) ? -1 : file.split("/").findIndex((step, at) => step !== steps[at]);
}
