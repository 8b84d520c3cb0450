export interface ListingEntry {
  readonly line: number;
  /** Without a slash at its end. */
  readonly path: string;
  readonly isFolder?: boolean;
  /** As the tool spelled it. */
  readonly size?: string;
  readonly mode?: string;
  readonly owner?: string;
  readonly date?: string;
  readonly target?: string;
}

export interface FileListing {
  readonly entries: readonly ListingEntry[];
  /** Headings, subtotals, and the entries `.` and `..`. */
  readonly layout: readonly number[];
}

export const MIN_ENTRIES = 20;

/** A function, since every command would wait for a constant's Unicode classes to be built. */
export const hasPathCharacters = (text: string) =>
  /^[\p{L}\d_.~@/$[(+-][\p{L}\p{M}\d_.~@/$[\]()+#%,=&!-]*$/u.test(text);

export function entryAt(line: number, name: string, folder = ""): ListingEntry {
  const [path = "", target] = name.split(" -> ");
  return { line, path: folder + path.replace(/(?<=.)\/$/, ""), isFolder: path.endsWith("/"), target };
}
