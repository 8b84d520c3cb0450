import { statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { checkPath } from "../hosts/permissions/guard";
import { modelFacts } from "../proxy/models";
import { loadOwnPrices } from "../proxy/prices";
import { listStores } from "../store/location";
import type { Context } from "../system/context";
import { attempt, errorCode, errorMessage, PithError } from "../text/errors";
import { buildReport } from "./build";
import { ledgerLines } from "./lines";
import type { Report } from "./report";
import type { Pricing } from "./requests";

export function reportOnLedger(context: Context): Report {
  const known = new Map<string, ReturnType<Pricing>>();
  return buildReport(ledgerLines(listStores(context)), (model) => {
    const facts = known.get(model) ?? modelFacts(model, context.env);
    known.set(model, facts);
    return facts;
  });
}

export function warnOfPrices({ env, warn }: Context): void {
  for (const problem of loadOwnPrices(env).problems) warn(problem);
}

/** With its name forgotten, `--html` would take the next word, which may be a transcript. */
export function pagePath(file: string, context: Context): string {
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
