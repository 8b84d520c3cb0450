import type { Env } from "../system/env";
import { record } from "./ledger";
import { writableStore } from "./location";

/** Notes text that pith adds to a conversation, which the report counts as a cost. */
export function recordStanding(text: string, { cwd, env, host }: { cwd: string; env: Env; host?: string }): void {
  const store = writableStore(env);
  if (store) record(store, { kind: "standing", project: cwd, host, shownBytes: Buffer.byteLength(text) });
}
