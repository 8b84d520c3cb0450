import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { checkPath } from "../../../hosts/permissions/guard";
import type { Context } from "../../../system/context";
import { isFolder } from "../../../system/paths";
import { attempt } from "../../../text/errors";
import { globFilter, listFiles } from "../../index/files";
import { readSource, type Source, whySkipped } from "../../source";

export interface RewriteQuery {
  readonly pattern: string;
  readonly paths?: readonly string[];
  readonly glob?: readonly string[];
}

const DATA_FILE = /\.(?:jsonl?|map|svg|lock|[ct]sv)$/;

/** The files that may match, once each, and those that might but are minified or huge, and were not named. */
export function candidatesFor({ pattern, paths = [], glob = [] }: RewriteQuery, context: Context) {
  // A file with none of the pattern's words is not worth a copy.
  const mayMatch = new RegExp((pattern.replace(/\$+[A-Z_][A-Z\d_]*/g, " ").match(/\w+/g) ?? []).join("|"), "i");
  const isWanted = globFilter(glob);

  const sources = new Map<string, Source>();
  const skipped = new Set<string>();
  for (const path of paths.length > 0 ? paths : ["."]) {
    checkPath(path, "read", context);
    const absolute = resolve(context.cwd, path);
    if (!isFolder(absolute)) {
      const source = readSource(path, context);
      sources.set(realpathSync(absolute), source);
      continue;
    }
    for (const name of listFiles(absolute, context.env)) {
      const file = relative(context.cwd, join(absolute, name));
      const source = isWanted(file) && attempt(() => readSource(file, context));
      if (!source || !mayMatch.test(source.text)) continue;
      if (whySkipped(Buffer.from(source.text), file)) skipped.add(file);
      else sources.set(realpathSync(source.path), source);
    }
  }
  return { sources: [...sources.values()], skipped: [...skipped].filter((file) => !DATA_FILE.test(file)) };
}
