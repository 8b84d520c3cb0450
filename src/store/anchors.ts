// Keeps the texts behind anchors, and who has read which lines of a file. A file in `anchors/` holds a path, a NUL and
// the text that the path had, and is named by nine digits of their hash. A file named `last-HASH` lists one path's
// readings, one to a row.

import { join } from "node:path";
import type { Env } from "../system/env";
import { fileText, realPath } from "../system/paths";
import { namesIn, removeFile, writePrivate } from "../system/private-files";
import { attempt } from "../text/errors";
import { sha256 } from "../text/hash";
import { formatRanges, type LineRange, parseRanges } from "../text/ranges";
import { noteUse } from "./catalog";
import { readableStores, replaceFile, type Store, writableStore } from "./location";

export interface AnchorSnapshot {
  readonly path: string;
  readonly text: string;
}

/** One time that pith showed or wrote some lines of a file. */
export interface FileReading {
  readonly anchor: string;
  /** Tells one agent from another. Empty where nothing does. */
  readonly reader: string;
  readonly lines: readonly LineRange[];
  /** If the lines were written by an edit, the anchor of the text before it. */
  readonly editOf?: string;
  /** The fingerprints of the edits that wrote the lines or, without `editOf`, that were refused with them. */
  readonly edits?: readonly string[];
}

const KEPT_READINGS = 500;
/**
 * An anchor's length. Decimal digits cost a token for every three, less than hex. With nine, a mistyped anchor names
 * nothing.
 */
const DIGITS = 9;

/**
 * Stores a file's text, and gives its anchor. There is none without a store, or if another text has the same digits.
 */
export function saveAnchorSnapshot(env: Env, { path, text }: AnchorSnapshot): string | undefined {
  const content = `${path}\0${text}`;
  const anchor = anchorDigits(content);
  const known = readAnchorFile(env, anchor);
  if (known !== undefined) return known === content ? anchor : undefined;
  const store = writableStore(env);
  if (store) attempt(() => replaceFile(store, anchorPath(store, anchor), content));
  return readAnchorFile(env, anchor) === content ? anchor : undefined;
}

/** Adds to a file's readings. An append is one step, so readers at the same time lose nothing of each other's. */
export function noteReading(env: Env, path: string, { anchor, reader, lines, editOf, edits = [] }: FileReading): void {
  const store = writableStore(env);
  if (!store) return;
  const file = readingsPath(store, path);
  const row = [anchor, reader, formatRanges(lines), editOf, ...edits].join(" ");
  const rows = fileText(file)?.split("\n") ?? [];
  if (rows.at(-1) === row) noteUse(file);
  else
    attempt(() =>
      rows.length < 2 * KEPT_READINGS
        ? writePrivate(file, `\n${row}`, "a")
        : replaceFile(store, file, [...rows.slice(-KEPT_READINGS), row].join("\n")),
    );
}

/** Reads a file's readings, the oldest first. A row with only an anchor stands for the whole file. */
export function loadReadings(env: Env, path: string): FileReading[] {
  const stores = (attempt(() => readableStores(env)) ?? []).toReversed();
  const rows = stores.flatMap((store) => fileText(readingsPath(store, path))?.split("\n") ?? []);
  return rows.flatMap((row) => {
    const [anchor = "", reader = "", ranges = "1-", editOf, ...edits] = row.split(" ");
    const lines = ranges ? attempt(() => parseRanges([ranges])) : [];
    return /^\d+$/.test(anchor) && lines ? { anchor, reader, lines, editOf: editOf || undefined, edits } : [];
  });
}

export function loadAnchorSnapshot(env: Env, anchor: string): AnchorSnapshot | undefined {
  const content = readAnchorFile(env, anchor);
  if (content === undefined) return undefined;
  const end = content.indexOf("\0");
  return { path: content.slice(0, end), text: content.slice(end + 1) };
}

/** Removes every text that was kept of these files, whose paths lead through no link. */
export function purgeSnapshots(store: Store, paths: ReadonlySet<string>): void {
  for (const name of namesIn(join(store.root, "anchors")).filter((each) => /^\d+$/.test(each))) {
    const [path] = fileText(anchorPath(store, name))?.split("\0", 1) ?? [];
    if (path && paths.has(realPath(path))) removeFile(anchorPath(store, name));
  }
}

/** Reads an anchor's file, and renews it. A damaged one counts as missing, so the next read repairs it. */
function readAnchorFile(env: Env, anchor: string): string | undefined {
  for (const store of attempt(() => readableStores(env)) ?? []) {
    const content = fileText(anchorPath(store, anchor));
    if (content === undefined || anchorDigits(content) !== anchor) continue;
    noteUse(anchorPath(store, anchor));
    return content;
  }
  return undefined;
}

function anchorDigits(content: string): string {
  return `${Number.parseInt(sha256(content).slice(0, 12), 16)}`.padStart(DIGITS, "0").slice(-DIGITS);
}

/** The file that lists a path's readings. It goes by the real path, since links give one file several names. */
function readingsPath(store: Store, path: string): string {
  const hash = sha256(realPath(path));
  return anchorPath(store, `last-${hash.slice(0, 16)}`);
}

const anchorPath = ({ root }: Store, anchor: string) => join(root, "anchors", anchor);
