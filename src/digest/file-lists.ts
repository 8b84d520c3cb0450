import { compareText, groupBy, type NonEmpty } from "../text/lists";
import { formatCount, pluralize } from "../text/words";
import { type Fact, Rank } from "./fact";

export const parentFolder = (path: string) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
export const baseName = (path: string) => path.slice(parentFolder(path).length);
export const fileExtension = (path: string) => /(?<=[^/])\.[A-Za-z]\w{0,9}$/.exec(path)?.[0] ?? "";

/** The first few, and how many more there are. */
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

const SHORTEST_SERIES = 6;
const seriesPattern = (name: string) => name.slice(0, 200).replace(/[\da-f][\da-f-]{7,}(?![a-z])|\d+/g, "*");

/** Names each file, but says a numbered series once. An extension with more than `limit` names is cut short. */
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
/** Up to this many, all names go before any depth. */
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
    const steps = files.length <= 3 ? [whole] : [head + kinds, hasRoom ? whole : head + describeNames(named, 4)];
    const fuller =
      files.length <= 3 || hasRoom ? [] : [head + describeNames(named, 40), ...(files[0].note ? [whole] : [])];
    return {
      lines: [files[0].line, files.at(-1)?.line ?? files[0].line],
      under,
      priority: -1,
      wordings: [
        ...steps.map((text) => ({ text, rank, shows: 0 })),
        ...fuller.map((text) => ({ text, rank: Math.max(rank, Rank.detail) as Rank, shows: 0 })),
      ],
    };
  });
}

/** By the deepest level that has few enough folders. */
function byFolder(mentions: readonly FolderMention[]): Map<string, NonEmpty<FolderMention>> {
  const shared = sharedFolder(mentions.map(({ path }) => path));
  let folders = groupBy(mentions, ({ path }) => parentFolder(path));
  for (let depth = MAX_DEPTH; depth >= 0 && folders.size > MAX_FOLDERS; depth--) {
    const levels = new RegExp(`^(?:[^/]*/(?!$)){0,${depth}}`);
    folders = groupBy(mentions, ({ path }) => shared + levels.exec(path.slice(shared.length))?.[0]);
  }
  return folders;
}
