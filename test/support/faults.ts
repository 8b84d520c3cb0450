// Where the programs that a test starts print the faults that pith carries on after.

import { readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../../src/text/errors";

/** The value of `PITH_DEBUG` in a sandbox. Each test file runs in a process of its own. */
export const FAULT_LOG = join(tmpdir(), `pith-test-faults-${process.pid}`);

/** The stacks that have been printed since the last call. */
export function takeLoggedFaults() {
  const text = attempt(() => readFileSync(FAULT_LOG, "utf8")) ?? "";
  rmSync(FAULT_LOG, { force: true });
  return text.split(/^(?=pith: )/m).filter(Boolean);
}
