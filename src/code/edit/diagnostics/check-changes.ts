// Two copies of a server see the old texts and the new. One copy would not do: a server that has nothing new to
// say after a change may say nothing, which cannot be told from one that is still at work.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Context } from "../../../system/context";
import { attempt } from "../../../text/errors";
import { projectRoot } from "../../index/files";
import type { FileChange } from "../change";
import { newFindings } from "./compare";
import { importersOf } from "./importers";
import type { ServerDiagnostic } from "./protocol";
import { askServer } from "./server";

export interface Server {
  readonly command: readonly string[];
  readonly serves: (path: string) => boolean;
  readonly seconds: number;
}

const WARNING = 2;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The new errors and warnings. The message of what it throws follows the server's name. */
export async function checkChanges(
  changes: readonly FileChange[],
  { command, serves, seconds }: Server,
  context: Context,
): Promise<(ServerDiagnostic & { path: string })[]> {
  // Servers are ended with no time to tidy up.
  const litter = attempt(() => mkdtempSync(join(context.env.TMPDIR || tmpdir(), "pith-lsp-")));
  const stop = new AbortController();
  const limit = Math.min(seconds * 1000, LONGEST_TIMER_MS);
  const late = new Error(`gave no answer in ${seconds} s; diagnostics_wait sets the limit`);
  const timer = setTimeout(() => stop.abort(late), limit);
  // A signal does not reach a server's own group, and the edit is made: it ends only the wait.
  const signals = context.ownsProcess ? ["SIGINT", "SIGTERM", "SIGHUP"] : [];
  const interrupt = () => stop.abort(new Error("was interrupted"));
  for (const signal of signals) process.on(signal, interrupt);
  try {
    const root = projectRoot(context.cwd, context.env.HOME);
    const importers = importersOf(changes, { root, serves, deadline: Date.now() + limit / 10 }, context);
    const files = [
      ...changes,
      ...importers.map((source) => ({ path: source.path, before: source, after: source.text })),
    ];
    // A created file is on disk by now, and only an empty text hides it.
    const oldTexts = new Map(files.map(({ path, before }) => [path, before?.text ?? ""]));
    const newTexts = new Map(files.flatMap(({ path, after }) => (after === undefined ? [] : [[path, after] as const])));
    if (newTexts.size === 0) return [];

    const launch = { command, root, env: { ...context.env, TMPDIR: litter }, signal: stop.signal };
    const baseline = askServer(launch, oldTexts);
    // It is not waited for if the new texts are clean.
    baseline.catch(() => {});
    const found = await askServer(launch, newTexts);
    const caused = files.map(async ({ path, before, after = "" }) => {
      const findings = found.get(path)?.filter(({ severity }) => severity <= WARNING) ?? [];
      const old = before && findings.length > 0 ? (await baseline).get(path) : undefined;
      const fresh =
        before && old ? newFindings({ text: before.text, findings: old }, { text: after, findings }) : findings;
      return fresh.map((finding) => ({ ...finding, path }));
    });
    return (await Promise.all(caused)).flat();
  } finally {
    clearTimeout(timer);
    for (const signal of signals) process.off(signal, interrupt);
    stop.abort();
    // Lets the servers be ended first.
    await setImmediate();
    if (litter) attempt(() => rmSync(litter, { recursive: true, force: true, maxRetries: 3 }));
  }
}
