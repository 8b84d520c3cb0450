// What `pith report` reads and writes: the ledgers, the user's prices, and the file of its page.

import { statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { checkPath } from "../hosts/permissions/guard";
import { loadOwnPrices, lookUpModel } from "../proxy/models";
import type { LedgerLine } from "../store/ledger";
import { readLedger } from "../store/ledger-reader";
import { listStores, type Store } from "../store/location";
import type { Context } from "../system/context";
import { repositoryRoot } from "../system/paths";
import { attempt, errorCode, errorMessage, PithError } from "../text/errors";
import { compareText } from "../text/lists";
import { memoize } from "../text/memoize";
import { buildReport } from "./build";
import type { Report } from "./report";

export function reportOnLedger(context: Context): Report {
  return buildReport(readLedgers(listStores(context)), (model) => lookUpModel(model, context.env));
}

export function warnOfPrices({ env, warn }: Context): void {
  for (const problem of loadOwnPrices(env).problems) warn(problem);
}

/**
 * Resolves the path of the page, and refuses to overwrite any other kind of file. If the user forgets the name, as in
 * `--html session.jsonl`, the flag takes the next word, which may be a transcript.
 */
export function checkPagePath(file: string, context: Context): string {
  const path = resolve(context.cwd, file);
  checkPath(path, "write", context);
  const stats = attempt(() => statSync(path));
  if (stats?.isFile() && stats.size > 0 && !/\.html?$/i.test(path)) {
    throw new PithError("refused", `${file} exists and is not a page; name another file, such as --html report.html`);
  }
  return path;
}

const WRITE_FAULTS: Record<string, string> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "its folder is a file",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

export function writePage(path: string, page: string): void {
  try {
    writeFileSync(path, page);
  } catch (error) {
    const cause = WRITE_FAULTS[errorCode(error) ?? ""] ?? errorMessage(error);
    throw new PithError("refused", `cannot write ${path}: ${cause}; give --html another file`);
  }
}

/** The ledgers of these stores, oldest line first. A folder inside a repository counts as that repository. */
function readLedgers(stores: readonly Store[]): LedgerLine[] {
  const rootOf = memoize(repositoryRoot);
  return stores
    .flatMap((store) => [...readLedger(store)].reverse())
    .map((line) => ({ ...line, project: rootOf(line.project) }))
    .sort((a, b) => compareText(a.time, b.time));
}
