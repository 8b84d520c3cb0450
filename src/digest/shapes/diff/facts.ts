import { groupBy, sumBy } from "../../../text/lists";
import { formatCount, pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { commitWordings } from "../git/commit-facts";
import type { Commit } from "../git/commits";
import type { Touched } from "../git/stat";
import { type FolderMention, folderFacts, MANY_FILES } from "../listing/folders";
import { someOf } from "../listing/names";
import type { FileDiff } from "./files";
import type { DiffHunk } from "./hunk";
import { chosenHunks, exactHunk } from "./hunk-facts";
import { isGenerated, isLockfile } from "./kinds";

const LEADING_COMMITS = 40;
const MAX_COMMITS = 300;

export function describeTotals(files: readonly FileDiff[], commits: readonly Commit[]): string {
  const paths = new Set(files.map(({ path }) => path)).size;
  const conflicts = files.filter(isInConflict).map(({ path }) => path);
  const head = `${commits.length > 0 ? `${pluralize(commits.length, "commit")}, ` : ""}${pluralize(paths, "file")}`;
  return (
    head +
    countsOf(files.flatMap(({ hunks }) => hunks)) +
    (conflicts.length > 0 ? `; conflicts in ${someOf(conflicts, 10)}` : "")
  );
}

/** Commits, their files and their hunks. Where a line for each file is too much, an index names them. */
export function diffFacts(files: readonly FileDiff[], commits: readonly Commit[], isAskedFor: boolean): Fact[] {
  const chosen = isAskedFor ? undefined : chosenHunks(files);
  const isCrowded = !isAskedFor && files.length > MANY_FILES;
  const hasIndex = isCrowded && commits.length <= 1;

  const depthRank = commits.length > 30 ? Rank.routine : isCrowded ? Rank.notable : Rank.detail;

  const fileFacts = (file: FileDiff, under: Fact | undefined): Fact[] => {
    const hunks = isGenerated(file.path)
      ? []
      : file.hunks.flatMap((hunk) => (chosen ? (chosen.get(hunk) ?? []) : exactHunk(hunk)));
    if (isCrowded && hunks.length === 0 && !isInConflict(file)) return [];
    const rank = isInConflict(file) ? Rank.failure : isCrowded ? Rank.extra : Rank.notable;
    const wordings = [{ text: file.path + noteOn(file), rank, shows: 0 }];
    const heading: Fact = { lines: [file.first, file.last], under, priority: -1, wordings };
    return [heading, ...hunks.map((hunk) => ({ ...hunk, under: heading }))];
  };
  const commitFact = (commit: Commit, own: readonly FileDiff[], index: number): Fact => {
    const listed = isCrowded && !hasIndex ? { ...commit, files: own.map(mentionOf) } : commit;
    const wordings = commitWordings(listed, [Rank.notable, depthRank], isAskedFor);
    return { lines: [commit.first, commit.last], priority: index < LEADING_COMMITS ? -2 : index, wordings };
  };

  const byCommit = filesByCommit(files, commits);
  return [undefined, ...(isAskedFor ? commits : commits.slice(0, MAX_COMMITS))].flatMap((commit, index) => {
    const own = byCommit.get(commit) ?? [];
    const head = commit && commitFact(commit, own, index);
    const folders = hasIndex ? folderFacts(own.map(mentionOf), Rank.notable, head) : [];
    const [conflicts, others] = [own.filter(isInConflict), own.filter((file) => !isInConflict(file))];
    const factsOf = (some: readonly FileDiff[]) => some.flatMap((file) => fileFacts(file, head));
    return [...(head ? [head] : []), ...factsOf(conflicts), ...folders, ...factsOf(others)];
  });
}

function filesByCommit(files: readonly FileDiff[], commits: readonly Commit[]): Map<Commit | undefined, FileDiff[]> {
  let next = 0;
  return groupBy(files, ({ first }) => {
    while ((commits[next]?.first ?? Infinity) < first) next++;
    return commits[next - 1];
  });
}

function mentionOf(file: FileDiff): FolderMention & Touched {
  const size = isGenerated(file.path) ? 0 : sumBy(file.hunks, ({ changes }) => changes.length);
  return { path: file.path, line: file.first, note: noteOn(file).replace(" -0 (new file)", " (new)"), size };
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

function countsOf(hunks: readonly DiffHunk[]): string {
  const added = sumBy(hunks, ({ added }) => added);
  const removed = sumBy(hunks, ({ changes }) => changes.length) - added;
  return hunks.length > 0 ? ` +${formatCount(added)} -${formatCount(removed)}` : "";
}
