import type { Line } from "../../stream";
import { entryAt, type FileListing, type ListingEntry, MIN_ENTRIES } from "./entries";
import { nameOf } from "./names";

/** A date is in the user's language and order, but ends in a time or a year. `find -ls` and `tar -tv` fit too. */
const LONG =
  /^ *(?:\d+ +){0,2}([-dlbcpsh][-rwxsStT]{9})[.+@]? +(?:\d+ +(\S+(?: +\S+)?)|(\S+\/\S+)) +((?:\d+, +)?\d[\d.,]*[BkKMGT]?) +(\S.{2,24}?(?:\d\d:\d\d[\d:.]*(?: [+-]\d{4})?| \d{4}(?! \d\d:\d\d))) +(\S.*)$/;
const SUBTOTAL = /^\S+ ?:? \d[\d.,]*\w?$/;

/** `ls -l`, and `ls -R` with or without it. */
export function readLs(lines: readonly Line[]): FileListing | undefined {
  const isHeading = (index: number) =>
    /^\S.*:$/.test(lines[index]?.text ?? "") && !/^[^/]* /.test(lines[index]?.text ?? "");
  const headings = new Set(lines.flatMap(({ text }, index) => (isHeading(index) ? text.replace(/\/?:$/, "") : [])));
  const isLong = lines.filter(({ text }) => LONG.test(text)).length >= MIN_ENTRIES;
  const nested = [...headings].filter(
    (path) => path.includes("/") && headings.has(path.slice(0, path.lastIndexOf("/"))),
  );
  const areFolders =
    nested.length > headings.size / 3 || (headings.size > 1 && isHeading(0) && lines[0]?.text.includes("/"));
  if (!isLong && !areFolders) return undefined;

  const entries: ListingEntry[] = [];
  const layout: number[] = [];
  let folder: string | undefined;
  lines.forEach(({ number, text }, index) => {
    const long = LONG.exec(text);
    const next = lines[index + 1]?.text ?? "";
    if (long) {
      const [, mode = "", owners, tarOwners, size, date, name = ""] = long;
      const owner = (owners ?? tarOwners)?.replace(/ +/, " ");
      if (/^\.\.?\/?$/.test(name)) layout.push(number);
      else entries.push({ ...entryAt(number, name, folder), isFolder: mode[0] === "d", mode, owner, size, date });
    } else if (isHeading(index) && (!isLong || SUBTOTAL.test(next) || LONG.test(next))) {
      folder = text.replace(/\/?:$/, "/");
      layout.push(number);
    } else if (text === "" && folder) {
      folder = undefined;
      layout.push(number);
    } else if (isLong && SUBTOTAL.test(text) && (isHeading(index - 1) || LONG.test(next))) layout.push(number);
    else if (!isLong && folder && !/^\s|: /.test(text)) {
      const entry = entryAt(number, text, folder);
      entries.push({ ...entry, isFolder: headings.has(entry.path) });
    }
  });
  // Other tools print messages under the name of a file.
  const areNames = isLong || entries.filter(({ path }) => /\s\S+\s/.test(nameOf(path))).length < entries.length / 3;
  return entries.length >= MIN_ENTRIES && areNames ? { entries, layout } : undefined;
}
