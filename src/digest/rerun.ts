import { clip } from "../text/clip";
import { formatCount } from "../text/words";
import { type Fact, Rank } from "./fact";

/** What the same command reported last time, in the same folder. */
export interface EarlierRuns {
  readonly lastFailures: readonly string[] | undefined;
  remember(failures: readonly string[]): void;
}

const NAME_WIDTH = 120;

/** Says what has changed. It only adds to a view, which names every failure as on a first run. */
export function rerunFact(last: readonly string[], now: readonly string[], failed: boolean): Fact | undefined {
  const [before, after] = [new Set(last), new Set(now)];
  const added = now.filter((name) => !before.has(name));
  const kept = now.filter((name) => before.has(name));
  // A new failure, such as a compile error, may have stopped the run before the old ones.
  const gone = failed && added.length > 0 ? "fixed or not reached" : "fixed";
  const changes = [
    [gone, last.filter((name) => !after.has(name))],
    ["new", added],
    ["still failing", kept],
  ] as const;
  const present = changes.filter(([, names]) => names.length > 0);
  if (present.length === 0) return undefined;
  const worded = (rank: Rank, most: number) => {
    const parts = present.map(([change, names]) => {
      const isAll = names.length === now.length && names !== changes[0][1];
      return `${formatCount(names.length)} ${change}${isAll ? "" : listed(names, names === kept ? most / 4 : most)}`;
    });
    return { rank, shows: 0, text: `since the last run: ${parts.join("; ")}` };
  };
  return { lines: [1, Number.MAX_SAFE_INTEGER], wordings: [worded(Rank.summary, 0), worded(Rank.notable, 12)] };
}

function listed(names: readonly string[], most: number): string {
  if (most === 0) return "";
  const more = names.length > most ? [`+${formatCount(names.length - most)}`] : [];
  return ` (${[...names.slice(0, most).map((name) => clip(name, NAME_WIDTH)), ...more].join(", ")})`;
}
