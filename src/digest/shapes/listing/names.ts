import { compareText, groupBy, type NonEmpty } from "../../../text/lists";
import { formatCount } from "../../../text/words";

export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
export const nameOf = (path: string) => path.slice(folderOf(path).length);
export const extensionOf = (path: string) => /(?<=[^/])\.[A-Za-z]\w{0,9}$/.exec(path)?.[0] ?? "";

/** The first few, and how many more there are. */
export function someOf(texts: readonly string[], limit: number, separator = ", "): string {
  const more = texts.length > limit ? [`+${formatCount(texts.length - limit)} more`] : [];
  return [...texts.slice(0, limit), ...more].join(separator);
}

/** `12 .ts, 3 .css`: the commonest values first. */
export function commonest(values: readonly string[], limit: number): string {
  const groups = [...groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length);
  return someOf(
    groups.map(([value, { length }]) => `${formatCount(length)} ${value}`),
    limit,
  );
}

/** The folder that holds all of the paths. */
export function sharedFolder(paths: readonly string[]): string {
  let shared = folderOf(paths[0] ?? "");
  for (const path of paths) while (!path.startsWith(shared)) shared = shared === "/" ? "" : folderOf(shared);
  return shared;
}

export interface Named {
  readonly name: string;
  /** The name, with whatever is said beside it. */
  readonly label: string;
}

const SHORTEST_SERIES = 6;
const patternOf = (name: string) => name.slice(0, 200).replace(/[\da-f][\da-f-]{7,}(?![a-z])|\d+/g, "*");

/** Names each file, but says a numbered series once. An extension with more than `limit` names is cut short. */
export function describeNames(files: readonly Named[], limit: number): string {
  const parts = [...groupBy(files, ({ name }) => extensionOf(name))].map(([extension, kind]) => {
    const labels = [...groupBy(kind, ({ name }) => patternOf(name))].flatMap(([pattern, series]) =>
      series.length < SHORTEST_SERIES ? series.map(({ label }) => label) : [describeSeries(pattern, series)],
    );
    if (labels.length <= limit + 1) return labels.join(", ");
    return `${formatCount(kind.length)} ${extension ? `*${extension}` : "others"} (${labels.slice(0, limit).join(", ")}, …)`;
  });
  return someOf(
    parts.sort((a, b) => a.length - b.length),
    limit * 6,
  );
}

function describeSeries(pattern: string, series: NonEmpty<Named>): string {
  const names = series.map(({ name }) => name).sort((a, b) => a.length - b.length || compareText(a, b));
  return `${formatCount(series.length)} ${pattern} (${names[0]} … ${names.at(-1)})`;
}
