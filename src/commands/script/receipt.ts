import { putBytes } from "../../store/artifact-writer";
import { writableStore } from "../../store/location";
import { scheduleUpkeep } from "../../store/upkeep";
import type { Context } from "../../system/context";
import { LAUNCHER } from "../../system/package";
import { clip } from "../../text/clip";
import { attempt } from "../../text/errors";
import type { ScriptCall } from "./sandbox";

const RESULT_WIDTH = 500;

/** One line for a call. Its result loses its text, which a new call gives again, so that its handles fit. */
export function callLine({ name, args }: ScriptCall, outcome: unknown): string {
  const brief = JSON.stringify(outcome, (key, value) => (["text", "bytes", "raw"].includes(key) ? undefined : value));
  return `${name}(${JSON.stringify(args).slice(1, -1)}) -> ${clip(brief, RESULT_WIDTH)}\n`;
}

export interface ScriptAccount {
  readonly code: string;
  readonly calls: readonly string[];
  readonly output: Buffer;
  readonly error?: string;
}

/** Stores one plain text, and returns its handle. Without a store there is none. */
export function storeReceipt({ code, calls, output, error }: ScriptAccount, { env }: Context): string | undefined {
  const head = `[script]\n${code.trimEnd()}\n[calls]\n${calls.join("")}${error ? `[error]\n${error}\n` : ""}[output]\n`;
  const bytes = Buffer.concat([Buffer.from(head), output]);
  const store = writableStore(env);
  if (!store) return undefined;
  scheduleUpkeep(store, env, bytes.length, LAUNCHER);
  return attempt(() => putBytes(store, bytes));
}
