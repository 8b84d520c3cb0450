// Books why a fold failed, also where the ledger has no room for the line. An empty file takes no block of a full
// disk, so a mark such as `ledger/2026-05,ENOSPC,pi,,%2Fsrc%2Fshop` then says it by its name and its time.

import { statSync } from "node:fs";
import { dirname } from "node:path";
import type { Env } from "../system/env";
import { namesIn, writePrivate } from "../system/private-files";
import { attempt, errorCode } from "../text/errors";
import { noteUse } from "./catalog";
import { appendLine, type FoldFaultEntry, type LedgerLine, ledgerPath } from "./ledger";
import { readableStores, type Store, writableStore } from "./location";

const MARK = /^\d{4}-\d\d,(\w+),([\w-]*),([0-9a-f]*),(.+)$/;
const LONGEST_NAME = 255;

/** It never throws. */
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
