// What setup has changed. Later releases must read this format, so fields may be added but never redefined.

import { join } from "node:path";
import * as v from "valibot";
import type { Env } from "../../system/env";
import { ownFolder } from "../../system/trust";
import { attempt, PithError } from "../../text/errors";
import type { SetupEntry } from "./entries";
import { type Rewrite, readText } from "./files";

const FORMAT = 1;

/** A part is what is set up or undone as a whole: a host in one scope, the profiles of one scope, or the scripts. */
export interface PartId {
  readonly name: string;
  readonly project?: string;
  /** A host's settings folder, of which a user may have several. */
  readonly folder?: string;
}

export interface SetupPart extends PartId {
  /** When its entries last changed, in milliseconds. */
  readonly since: number;
  readonly paths: { readonly launcher: string; readonly shell: string; readonly store: string };
  readonly entries: readonly SetupEntry[];
}

export interface SetupRecord {
  readonly parts: readonly SetupPart[];
  /** The files and folders that setup made. Each goes once it is empty. */
  readonly created: readonly string[];
}

const entry = v.object({ change: v.object({ file: v.string() }) });
const part = v.object({ name: v.string(), paths: v.object({ launcher: v.string() }), entries: v.array(entry) });
const outline = v.object({ format: v.literal(FORMAT), parts: v.array(part), created: v.array(v.string()) });

export const recordFile = (env: Env) => join(ownFolder(env), "setup.json");

export function isSamePart(a: PartId, b: PartId): boolean {
  return a.name === b.name && a.project === b.project && a.folder === b.folder;
}

export function readRecord(env: Env): SetupRecord & { readonly text?: string } {
  const file = recordFile(env);
  const text = readText(file);
  if (text === undefined) return { parts: [], created: [] };
  const record = attempt(() => JSON.parse(text) as SetupRecord & { format: number });
  if (record && v.is(outline, record)) return { parts: record.parts, created: record.created, text };
  if (record && record.format > FORMAT) throw new PithError("refused", `${file} is from a newer pith; upgrade pith`);
  throw new PithError("refused", `${file} is damaged; delete it, and run pith setup to take over what was set up`);
}

export function recordRewrite(env: Env, before: string | undefined, { parts, created }: SetupRecord): Rewrite {
  const after = parts.length > 0 ? `${JSON.stringify({ format: FORMAT, parts, created }, null, 2)}\n` : undefined;
  return { file: recordFile(env), before, after };
}
