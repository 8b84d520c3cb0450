import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findNewDiagnostics } from "../../src/code/edit/diagnostics/diagnostics";

/** Writes the texts in a sandbox, where `undefined` deletes, and gives what its language servers then say, as lines. */
export async function saidAfter({ cwd, env, write }, texts) {
  const changes = Object.entries(texts).map(([name, after]) => {
    const path = join(cwd, name);
    const before = existsSync(path) ? { path, text: readFileSync(path, "utf8"), encoding: "utf-8" } : undefined;
    if (after === undefined) rmSync(path);
    else write(name, after);
    return { path, before, after };
  });
  const { diagnostics, notes } = await findNewDiagnostics(changes, { cwd, env, ownsProcess: false, warn() {} });
  const lines = diagnostics.map((each) => `${each.file}:${each.line}:${each.column} ${each.severity} ${each.message}`);
  return [...lines, ...notes];
}
