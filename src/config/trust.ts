// A cloned repository may not change what the user sees until they trust its file, and again after each change.

import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt, PithError } from "../text/errors";
import { configFolder, type Env } from "./env";

export function isTrusted(env: Env, path: string, bytes: Uint8Array): boolean {
  const note = trustNote(env, path, bytes);
  return note !== undefined && attempt(() => readFileSync(note.path, "utf8")) === note.text;
}

/** Trusts these bytes at this path, in place of any that were trusted there before. */
export function trust(env: Env, path: string, bytes: Uint8Array): void {
  const note = trustNote(env, path, bytes);
  if (!note) throw new PithError("refused", "there is no folder to note trust in; set HOME or XDG_CONFIG_HOME");
  mkdirSync(dirname(note.path), { recursive: true, mode: 0o700 });
  writeFileSync(note.path, note.text, { mode: 0o600 });
}

/** Each trusted path has a file to itself, so that no writer needs a lock. */
function trustNote(env: Env, path: string, bytes: Uint8Array): { path: string; text: string } | undefined {
  const folder = configFolder(env);
  if (!folder) return undefined;
  const real = attempt(() => realpathSync(path)) ?? resolve(path);
  return { path: join(folder, "trusted", sha256(real)), text: `${sha256(bytes)}  ${real}\n` };
}

function sha256(data: Uint8Array | string): string {
  const { createHash } = require("node:crypto") as typeof import("node:crypto");
  return createHash("sha256").update(data).digest("hex");
}
