// Names many files in little room, for the shapes that list them: diffs, git's status, searches and listings.

import { compareText, groupBy, type NonEmpty } from "../text/lists";
import { formatCount, pluralize } from "../text/words";
import { type Fact, Rank } from "./fact";

/** `src/a.ts` and `src/lib/` both give `src/`. A bare name gives an empty text. */
export const parentFolder = (path: string) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
export const baseName = (path: string) => path.slice(parentFolder(path).length);
/** With its dot. `.env` and `v1.2` have none. */
export const fileExtension = (path: string) => /(?<=[^/])\.[A-Za-z]\w{0,9}$/.exec(path)?.[0] ?? "";

/** `a, b, +7 more`: the first few, and how many more there are. */
export function listFirst(texts: readonly string[], limit: number, separator = ", "): string {
  const more = texts.length > limit ? [`+${formatCount(texts.length - limit)} more`] : [];
  return [...texts.slice(0, limit), ...more].join(separator);
}

/** `12 .ts, 3 .css`: the commonest values first. */
export function listCommonest(values: readonly string[], limit: number): string {
  const groups = [...groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length);
  return listFirst(
    groups.map(([value, { length }]) => `${formatCount(length)} ${value}`),
    limit,
  );
}

/** The folder that holds all of the paths. */
export function sharedFolder(paths: readonly string[]): string {
  let shared = parentFolder(paths[0] ?? "");
  for (const path of paths) while (!path.startsWith(shared)) shared = shared === "/" ? "" : parentFolder(shared);
  return shared;
}

interface LabelledName {
  readonly name: string;
  /** The name, with whatever is said beside it. */
  readonly label: string;
}

/** It takes this many names of one pattern to make a series. */
const SHORTEST_SERIES = 6;
/** A name with a star for each number or hash: `shot12.png` gives `shot*.png`. */
const seriesPattern = (name: string) => name.slice(0, 200).replace(/[\da-f][\da-f-]{7,}(?![a-z])|\d+/g, "*");

/**
 * Names each file, but says a numbered series once: `300 shot*.png (shot0.png … shot299.png)`. An extension with more
 * than `limit` names is cut short: `40 *.ts (a.ts, b.ts, …)`.
 */
export function describeNames(files: readonly LabelledName[], limit: number): string {
  const parts = [...groupBy(files, ({ name }) => fileExtension(name))].map(([extension, kind]) => {
    const labels = [...groupBy(kind, ({ name }) => seriesPattern(name))].flatMap(([pattern, series]) =>
      series.length < SHORTEST_SERIES ? series.map(({ label }) => label) : [describeSeries(pattern, series)],
    );
    if (labels.length <= limit + 1) return labels.join(", ");
    return `${formatCount(kind.length)} ${extension ? `*${extension}` : "others"} (${labels.slice(0, limit).join(", ")}, …)`;
  });
  return listFirst(
    parts.sort((a, b) => a.length - b.length),
    limit * 6,
  );
}

function describeSeries(pattern: string, series: NonEmpty<LabelledName>): string {
  const names = series.map(({ name }) => name).sort((a, b) => a.length - b.length || compareText(a, b));
  return `${formatCount(series.length)} ${pattern} (${names[0]} … ${names.at(-1)})`;
}

/** A file that some output mentions. */
export interface FolderMention {
  readonly path: string;
  readonly line: number;
  /** What follows its name, such as ` +3 -1`. */
  readonly note: string;
}

/** Past this many files, a line for each would leave no room for what is in them. */
export const MANY_FILES = 60;
/** Up to this many files with notes are all named before the view goes into any of them. */
const ALL_NAMED = 200;
const MAX_FOLDERS = 40;
const MAX_DEPTH = 8;
const MAX_NAMES = 400;

/** Names many files in little room: one line for each folder, which grows from a count to every name. */
export function folderFacts(mentions: readonly FolderMention[], rank: Rank, under?: Fact): Fact[] {
  const folders = [...byFolder(mentions)].sort((a, b) => b[1].length - a[1].length);
  return folders.slice(0, MAX_NAMES).map(([folder, files]) => {
    const named = files.map(({ path, note }) => ({
      name: path.slice(folder.length),
      label: path.slice(folder.length) + note,
    }));
    const head = `${folder || "./"} (${pluralize(files.length, "file")}): `;
    const labels = named.map(({ label }) => label);
    const kinds = listCommonest(
      files.map(({ path }) => fileExtension(path) || "other"),
      4,
    );
    const whole = files.length === 1 ? files[0].path + files[0].note : head + listFirst(labels, MAX_NAMES);
    const hasRoom = files[0].note !== "" && mentions.length <= ALL_NAMED;
    const brief: string[] = [];
    const fuller: string[] = [];
    if (files.length <= 3) brief.push(whole);
    else if (hasRoom) brief.push(head + kinds, whole);
    else {
      brief.push(head + kinds, head + describeNames(named, 4));
      fuller.push(head + describeNames(named, 40), ...(files[0].note ? [whole] : []));
    }
    return {
      lines: [files[0].line, files.at(-1)?.line ?? files[0].line],
      under,
      priority: -1,
      wordings: [
        ...brief.map((text) => ({ text, rank, shows: 0 })),
        ...fuller.map((text) => ({ text, rank: Math.max(rank, Rank.detail) as Rank, shows: 0 })),
      ],
    };
  });
}

/** Groups files by their folder. While there are too many folders, the deepest are merged into their parents. */
function byFolder(mentions: readonly FolderMention[]): Map<string, NonEmpty<FolderMention>> {
  const shared = sharedFolder(mentions.map(({ path }) => path));
  let folders = groupBy(mentions, ({ path }) => parentFolder(path));
  for (let depth = MAX_DEPTH; depth >= 0 && folders.size > MAX_FOLDERS; depth--) {
    const levels = new RegExp(`^(?:[^/]*/(?!$)){0,${depth}}`);
    folders = groupBy(mentions, ({ path }) => shared + levels.exec(path.slice(shared.length))?.[0]);
  }
  return folders;
}
