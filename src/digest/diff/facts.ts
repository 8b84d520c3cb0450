import { counted, grouped } from "../../text/words";
import { type Fact, Rank } from "../fact";
import { commitWordings } from "../git/commit-facts";
import type { Commit } from "../git/commits";
import { folderFacts, MANY_FILES } from "../listing/folders";
import { someOf, sumOf } from "../listing/names";
import type { FileDiff, Hunk } from "./files";
import { chosenHunks, exactHunk } from "./hunks";
import { isGenerated, isLockfile } from "./kinds";

const MAX_COMMITS = 300;

export function describeTotals(files: readonly FileDiff[], commits: readonly Commit[]): string {
  const paths = new Set(files.map(({ path }) => path)).size;
  const conflicts = files.filter(isInConflict).map(({ path }) => path);
  const head = `${commits.length > 0 ? `${counted(commits.length, "commit")}, ` : ""}${counted(paths, "file")}`;
  return (
    head +
    countsOf(files.flatMap(({ hunks }) => hunks)) +
    (conflicts.length > 0 ? `; conflicts in ${someOf(conflicts, 10)}` : "")
  );
}

/** Commits, their files and their hunks, in the order of the output, but for conflicts, which lead. */
export function diffFacts(files: readonly FileDiff[], commits: readonly Commit[], isAskedFor: boolean): Fact[] {
  const chosen = isAskedFor ? undefined : chosenHunks(files);
  const isCrowded = !isAskedFor && files.length > MANY_FILES;
  const hasIndex = isCrowded && commits.length <= 1;
  const parts =
    commits.length > 0
      ? [...commits, ...files].sort((a, b) => a.first - b.first)
      : [...files.filter(isInConflict), ...files.filter((file) => !isInConflict(file))];
  const facts: Fact[] = [];
  let commit: Fact | undefined;
  let commitCount = 0;
  for (const part of parts) {
    const lines = [part.first, part.last] as const;
    if ("id" in part) {
      if (++commitCount > MAX_COMMITS && !isAskedFor) break;
      const wordings = commitWordings(
        part,
        [Rank.notable, commits.length > 10 ? Rank.routine : Rank.detail],
        isAskedFor,
      );
      commit = { lines, priority: commitCount < 40 ? -2 : commitCount, wordings };
      facts.push(commit);
      continue;
    }
    const hunks = isGenerated(part.path)
      ? []
      : part.hunks.flatMap((hunk) => (chosen ? (chosen.get(hunk) ?? []) : exactHunk(hunk)));
    if (hasIndex && hunks.length === 0 && !isInConflict(part)) continue;
    const rank = isInConflict(part) ? Rank.failure : hasIndex ? Rank.extra : isCrowded ? Rank.detail : Rank.notable;
    const heading: Fact = {
      lines,
      under: commit,
      priority: -1,
      wordings: [{ text: part.path + noteOn(part), rank, shows: 0 }],
    };
    facts.push(heading, ...hunks.map((hunk) => ({ ...hunk, under: heading })));
  }
  if (!hasIndex) return facts;
  const mentions = files.map((file) => ({ path: file.path, line: file.first, note: noteOn(file) }));
  return facts.toSpliced(facts[0] === commit ? 1 : 0, 0, ...folderFacts(mentions, Rank.notable));
}

function isInConflict({ hunks, notes }: FileDiff): boolean {
  return notes.includes("Unmerged path") || hunks.some(({ hasConflict }) => hasConflict);
}

function noteOn({ path, hunks, notes, first, last }: FileDiff): string {
  const kind = isLockfile(path) ? "lockfile" : "generated";
  const all =
    isGenerated(path) && hunks.length > 0 ? [...notes, `${kind}, lines ${first}-${last} of the output`] : notes;
  return countsOf(hunks) + (all.length > 0 ? ` (${all.join(", ")})` : "");
}

function countsOf(hunks: readonly Hunk[]): string {
  const added = sumOf(hunks, ({ added }) => added);
  const removed = sumOf(hunks, ({ changes }) => changes.length) - added;
  return hunks.length > 0 ? ` +${grouped(added)} -${grouped(removed)}` : "";
}
