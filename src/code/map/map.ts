import { join } from "node:path";
import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { PithError } from "../../text/errors";
import { bestFirst, groupBy } from "../../text/lists";
import { redact } from "../../text/redact";
import { pluralize } from "../../text/words";
import { type ListingPage, type ListingPaging, pageOf } from "../page";
import { type Scope, scopeOf } from "../scope";
import { readSource } from "../source";
import { type RankedFile, rankFiles } from "./rank";

export interface MappedFile {
  readonly file: string;
  /** How many other files use it. */
  readonly users: number;
  readonly symbols: readonly { name: string; line: number; signature: string; users: number }[];
}

export type MapResult = ListingPage<MappedFile>;

const SYMBOLS_A_FILE = 4;
const SIGNATURE_WIDTH = 120;
const FOLDERS_WIDTH = 160;
const NOT_CODE = new Set(["", "markdown", "json", "yaml", "toml"]);

export async function map(
  { path, ...paging }: ListingPaging & { path?: string },
  context: Context,
): Promise<MapResult> {
  const scope = await scopeOf(path ?? ".", context);
  const files = scope.files.filter((file) => !NOT_CODE.has(scope.index.parsed(file).language));
  if (files.length === 0) {
    throw new PithError(
      "not-found",
      `${path ?? "this folder"} holds no code in a language that pith parses; try pith find`,
    );
  }
  const describe = (ranked: RankedFile) => mapped(ranked, scope, context);
  const head = `${pluralize(files.length, "source file")}${folders(files.map(scope.shown))}`;
  const entries = rankFiles(scope.index, files);
  const page = pageOf({ command: ["map", path], head, entries, word: (each) => word(describe(each)) }, paging, context);
  return { ...page, entries: page.entries.map(describe) };
}

function mapped({ file, users, symbols }: RankedFile, { index, shown }: Scope, context: Context): MappedFile {
  const { text } = readSource(join(index.root, file), context);
  const used = symbols.filter((each) => each.users.length > 0);
  const best = (used.length > 0 ? used : symbols).slice(0, SYMBOLS_A_FILE).map(({ symbol, users }) => ({
    name: symbol.name,
    line: symbol.nameLine,
    signature: clip(
      redact(text.slice(...symbol.signature))
        .replace(/\s+/g, " ")
        .trim(),
      SIGNATURE_WIDTH,
    ),
    users: users.length,
  }));
  return { file: shown(file), users: users.size, symbols: best };
}

function word({ file, users, symbols }: MappedFile): string {
  const lines = symbols.map(({ line, signature }) => `${line}: ${signature}`);
  return [users > 0 ? `${file}, used by ${users}` : file, ...lines].join("\n");
}

/** How the files spread over folders, at the first level where they part. */
function folders(files: readonly string[], depth = 1): string {
  const groups = [...groupBy(files, (file) => file.split("/").slice(0, -1).slice(0, depth).join("/") || ".")];
  if (groups.length === 1)
    return files.some((file) => file.split("/").length > depth + 1) ? folders(files, depth + 1) : "";
  const counts = bestFirst(groups, ([, inside]) => inside.length).map(([name, inside]) => `${name}/ ${inside.length}`);
  return `: ${clip(counts.join(", "), FOLDERS_WIDTH)}`;
}
