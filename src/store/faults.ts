// Writes down why something failed that pith then carried on without, so that doctor and the report can say it.

import { appendFileSync, statSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import type { Context } from "../system/context";
import type { Env } from "../system/env";
import { namesIn, writePrivate } from "../system/private-files";
import { clip } from "../text/clip";
import { attempt, errorCode, errorMessage, type Fault, isProgrammingError, takeFaults } from "../text/errors";
import { redact } from "../text/redact" with { load: "lazy" };
import { noteUse } from "./catalog";
import { addToLedger, appendLine, type FoldFaultEntry, type LedgerLine, ledgerPath } from "./ledger";
import { readableStores, type Store, writableStore } from "./location";

const MARK = /^\d{4}-\d\d,(\w+),([\w-]*),([0-9a-f]*),(.+)$/;
const STDERR = 2;
const LONGEST_NAME = 255;
const LONGEST_CAUSE = 300;

/** Moves the faults that `noteFault` has collected to the ledger. Each front calls it after a request. It never throws. */
export function recordFaults({ env, cwd, host }: Pick<Context, "env" | "cwd" | "host">): void {
  for (const fault of takeFaults()) {
    attempt(() => printStack(fault, env));
    const store = writableStore(env);
    const cause = attempt(() => clip(redact(errorMessage(fault.error)), LONGEST_CAUSE)) ?? "unknown";
    if (store) addToLedger(store, { kind: "fault", project: cwd, host, where: fault.where, cause });
  }
}

/** With `PITH_DEBUG` set, prints a fault's stack on stderr. Hosts hide a hook's stderr, so an absolute path names a file. */
function printStack({ where, error }: Fault, { PITH_DEBUG: debug }: Env): void {
  if (!debug || debug === "0") return;
  const kind = isProgrammingError(error) ? "programming error" : "fault";
  const text = `pith: ${kind} in ${where}: ${error instanceof Error ? error.stack : error}\n`;
  appendFileSync(isAbsolute(debug) ? debug : STDERR, text, { mode: 0o600 });
}

/**
 * Books why a fold failed, and never throws. A full disk has no room for the line, but an empty file takes no block.
 * So a mark such as `ledger/2026-05,ENOSPC,pi,,%2Fsrc%2Fshop` then says it by its name and its time.
 */
export function recordFoldFault(env: Env, fault: FoldFaultEntry): void {
  const store = writableStore(env) ?? attempt(() => readableStores(env)[0]);
  if (!store) return;
  try {
    appendLine(store, fault);
  } catch (error) {
    attempt(() => {
      const path = ledgerPath(store, markName(fault, errorCode(error)));
      writePrivate(path, "");
      noteUse(path);
    });
  }
}

/** A fault that repeats renews its mark. A folder too long for a name is booked under the nearest one that fits. */
function markName(fault: FoldFaultEntry, code: string | undefined): string {
  const { host, index, project } = fault;
  const name = [new Date().toISOString().slice(0, 7), code, host, index, encodeURIComponent(project)].join();
  const isFinal = name.length <= LONGEST_NAME || dirname(project) === project;
  return isFinal ? name : markName({ ...fault, project: dirname(project) }, code);
}

/** The ledger lines that the marks stand for. */
export function markedFaults(store: Store): LedgerLine[] {
  return namesIn(ledgerPath(store, "")).flatMap((name) => {
    const [, code, host, index, folder] = MARK.exec(name) ?? [];
    const project = folder && attempt(() => decodeURIComponent(folder));
    const time = project && attempt(() => statSync(ledgerPath(store, name)).mtime.toISOString());
    if (!project || !time) return [];
    const cause = index ? "the provider rejected it" : `the store could not be written (${code})`;
    return { time, kind: "fold-fault", project, host: host || undefined, index: index || undefined, cause };
  });
}
