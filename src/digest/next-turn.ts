// What a reader would otherwise spend a turn on: the source under a failure, and what changed since the last run.

import type { Section } from "./claims";
import { type SourceOpener, withExcerpts } from "./excerpts";
import { type EarlierRuns, rerunFact } from "./rerun";

/** Ways out of the pipeline, for output that was made here and now. */
export interface Surroundings {
  readonly history?: EarlierRuns;
  readonly openSource?: SourceOpener;
}

export function withSource(sections: readonly Section[], { openSource }: Surroundings): readonly Section[] {
  // CI ran another checkout, whose line numbers need not be those on this disk.
  if (!openSource || sections.some(({ shape }) => shape === "ci")) return sections;
  return sections.map((section) => ({ ...section, facts: withExcerpts(section.facts, openSource) }));
}

/** Remembers the failures of this run, and compares them with the last. */
export function comparison(sections: readonly Section[], failed: boolean, { history }: Surroundings): Section[] {
  const failures = [...new Set(sections.flatMap(({ facts }) => facts.flatMap((fact) => fact.failures ?? [])))];
  // A run that failed for no reason that we can name says nothing about the old ones.
  if (!history || (failed && failures.length === 0)) return [];
  const { lastFailures } = history;
  if (lastFailures || failures.length > 0 || sections.some(({ shape }) => shape === "tests"))
    history.remember(failures);
  const fact = lastFailures && rerunFact(lastFailures, failures, failed);
  return fact ? [{ facts: [fact] }] : [];
}
