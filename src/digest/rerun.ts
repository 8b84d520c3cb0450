// Compares a run's failures with those of the same command's last run, which a reader would otherwise do by hand.

import { clip } from "../text/clip";
import { formatCount } from "../text/words";
import { type Fact, Rank } from "./fact";
import type { Section } from "./shape";

/** What the same command reported last time, in the same folder. */
export interface EarlierRuns {
  readonly lastFailures: readonly string[] | undefined;
  remember(failures: readonly string[]): void;
}

const NAME_WIDTH = 120;
const LISTED_NAMES = 12;
/** Fewer of the unchanged failures are listed, since they are no news. */
const LISTED_UNCHANGED = 3;

/** Remembers the failures of this run, and says how they differ from those of the last. */
export function compareWithLastRun(
  sections: readonly Section[],
  failed: boolean,
  history: EarlierRuns,
): Fact | undefined {
  const failures = [...new Set(sections.flatMap(({ facts }) => facts.flatMap((fact) => fact.failures ?? [])))];
  // A run that failed for no reason that we can name says nothing about the old failures.
  if (failed && failures.length === 0) return undefined;
  const { lastFailures } = history;
  if (lastFailures || failures.length > 0 || sections.some(({ isTestRun }) => isTestRun)) history.remember(failures);
  return lastFailures && describeChanges(lastFailures, failures, failed);
}

/**
 * `since the last run: 1 fixed (test_tax); 2 still failing`. This only adds to a view, which names every failure as
 * on a first run.
 */
function describeChanges(last: readonly string[], now: readonly string[], failed: boolean): Fact | undefined {
  const [before, after] = [new Set(last), new Set(now)];
  const gone = last.filter((name) => !after.has(name));
  const added = now.filter((name) => !before.has(name));
  const kept = now.filter((name) => before.has(name));
  // A new failure, such as a compile error, may have stopped the run before the old ones.
  const goneLabel = failed && added.length > 0 ? "fixed or not reached" : "fixed";
  // A group that holds all of this run's failures needs no list, since the view names them.
  const changes = [
    { label: goneLabel, names: gone, listed: LISTED_NAMES },
    { label: "new", names: added, listed: kept.length > 0 ? LISTED_NAMES : 0 },
    { label: "still failing", names: kept, listed: added.length > 0 ? LISTED_UNCHANGED : 0 },
  ].filter(({ names }) => names.length > 0);
  if (changes.length === 0) return undefined;

  const counts = changes.map(({ label, names }) => `${formatCount(names.length)} ${label}`);
  const lists = changes.map(({ names, listed }, index) => counts[index] + listNames(names, listed));
  const word = (rank: Rank, parts: string[]) => ({ rank, shows: 0, text: `since the last run: ${parts.join("; ")}` });
  return { lines: [1, Number.MAX_SAFE_INTEGER], wordings: [word(Rank.summary, counts), word(Rank.notable, lists)] };
}

function listNames(names: readonly string[], most: number): string {
  if (most === 0) return "";
  const more = names.length > most ? [`+${formatCount(names.length - most)}`] : [];
  return ` (${[...names.slice(0, most).map((name) => clip(name, NAME_WIDTH)), ...more].join(", ")})`;
}
