import { join, resolve } from "node:path";
import { checkPath, pathFilter } from "../../hosts/permissions/guard";
import type { Context } from "../../system/context";
import { isFolder } from "../../system/paths";
import { PithError } from "../../text/errors";
import { costOf } from "../excerpt";
import { listFiles } from "../index/files";
import { languageOf } from "../parse/languages";
import type { CodeSymbol } from "../parse/symbol";
import { lengthOf, openFile, type ParsedOpenFile, shownPath, withSymbols } from "../read/file";
import { parseTarget } from "../target";
import { rowsOf } from "./rows";

export interface Outlined {
  readonly file: ParsedOpenFile;
  readonly symbols: readonly CodeSymbol[];
}

/** Parses no more files than one page can name. */
export async function gather(paths: readonly string[], from: string | undefined, room: number, context: Context) {
  const named = new Set(paths.map((path) => shownPath(path, context)));
  const names = [...new Set([...named].flatMap((name) => filesAt(name, context)))];
  const cursor = from === undefined ? undefined : parseTarget(from, (name) => names.includes(name));
  const start = cursor ? names.indexOf(cursor.file ?? "") : 0;
  if (start < 0) throw new PithError("not-found", `--from ${from} is not among these files; start again without it`);
  const outlined: Outlined[] = [];
  const problems: string[] = [];
  const skipped: string[] = [];
  let spent = 0;
  for (const name of names.slice(start)) {
    try {
      const file = await withSymbols(openFile(name, context));
      const passed = name === cursor?.file ? (cursor.ranges?.[0]?.first ?? 1) - 1 : 0;
      spent += costAt(outlined.slice(-1), 0, room);
      outlined.push({ file, symbols: file.parsed.symbols.slice(passed) });
      if (spent > room) break;
    } catch (error) {
      if (!(error instanceof PithError)) throw error;
      if (named.has(name)) problems.push(error.message);
      else skipped.push(name);
    }
  }
  return { outlined, problems, skipped };
}

function filesAt(name: string, context: Context): string[] {
  const folder = resolve(context.cwd, name);
  if (!isFolder(folder)) return [name];
  checkPath(name, "read", context);
  const paths = listFiles(folder, context.env).map((file) => join(folder, file));
  const isReadable = pathFilter(context);
  return paths.filter((path) => languageOf(path) && isReadable(path)).map((path) => shownPath(path, context));
}

export function headOf(file: ParsedOpenFile): string {
  const { name, parsed } = file;
  const note = parsed.isPartial ? ", partial: it has a syntax error" : parsed.symbols.length ? "" : ", no symbols";
  return `[${name}, ${lengthOf(file)}${note}]\n`;
}

/** Stops counting once past `limit`, since signatures are slow to mask and to weigh. */
export function costAt(outlined: readonly Outlined[], depth: number, limit: number): number {
  let cost = 0;
  for (const { file, symbols } of outlined) {
    cost += costOf(headOf(file));
    for (const row of rowsOf(file.text, symbols, depth)) {
      cost += costOf(row.text);
      if (cost > limit) return cost;
    }
  }
  return cost;
}
