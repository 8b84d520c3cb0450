import type { Line } from "../../stream";
import { entryAt, type FileListing, hasPathCharacters, type ListingEntry, MIN_ENTRIES } from "./entries";

/** Package managers draw trees too, of names with versions. */
export function readDrawnTree(lines: readonly Line[]): FileListing | undefined {
  const entries: ListingEntry[] = [];
  const layout: number[] = [];
  const folders: string[] = [];
  lines.forEach(({ number, text }, index) => {
    const [, indent, attributes = "", name] =
      /^((?:[\u2502| ][ \xa0]{3})*)(?:[\u251c\u2514]\u2500{2}|[|`]--) (?:\[([^\]]*)\] {2})?(.+)/.exec(text) ?? [];
    if (indent === undefined || name === undefined) return;
    const above = lines[index - 1];
    if (entries.length === 0 && above && hasPathCharacters(above.text)) {
      layout.push(above.number);
      folders[0] = above.text.replace(/\/?$/, "/");
    }
    const entry = entryAt(number, name, folders[indent.length / 4]);
    folders[indent.length / 4 + 1] = `${entry.path}/`;
    entries.push({ ...entry, size: /(?:^| )(\d[\d.]*[KMGT]?)$/.exec(attributes)?.[1] });
  });
  const files = entries.filter(({ path }) =>
    /\/[^ @:]+\.[A-Za-z]\w{0,9}$/.test(`/${path.slice(path.lastIndexOf("/") + 1)}`),
  );
  const isCounted = lines.some(({ text }) => /^\d+ director(?:y|ies)(?:, \d+ files?)?$/.test(text));
  return entries.length >= MIN_ENTRIES && (isCounted || files.length > entries.length / 2)
    ? { entries, layout }
    : undefined;
}
