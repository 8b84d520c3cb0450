// Hosts change their formats without notice, so a field of another type counts as absent.

import type { Usage } from "../store/ledger";
import type { Env } from "../system/env";
import { type Json, valueAt } from "../text/values";

/** What has happened in one conversation. */
export interface Activity {
  /** In milliseconds. */
  readonly began: number;
  readonly commands: readonly FinishedCommand[];
}

/** A shell line that ran to its end, and what the model was shown of it. */
export interface FinishedCommand {
  readonly command: string;
  readonly exit: number;
  readonly output: string;
}

/** How one host records its conversations, as a file of JSON lines. */
export interface TranscriptFormat {
  /** Its transcripts are at any depth below these. */
  folders(env: Env): string[];
  /** Whether this line could come from no other host. */
  recognises(line: unknown): boolean;
  /** Makes a reader for one file. */
  reader(): TranscriptReader;
}

/** Takes the parsed lines of one file, in order. It gives nothing for a line that adds nothing. */
export type TranscriptReader = (line: unknown) => TranscriptEntry | undefined;

/** What one line adds to the conversation, which is a tree. */
export interface TranscriptEntry {
  readonly id?: string;
  /** The entry that it follows, if not the last one. `null` begins a conversation. */
  readonly parent?: string | null;
  readonly parts?: readonly TranscriptPart[];
  readonly reply?: TranscriptReply;
  /** Where the host records commands apart from the calls that ran them. */
  readonly ran?: FinishedCommand;
  /** The history gives way to `parts`, and to what there was from the entry `keptFrom` on. */
  readonly compaction?: { readonly keptFrom?: string };
}

/** A reply may span several entries. The last usage counts. */
export interface TranscriptReply {
  /** The same in every transcript that holds a copy. */
  readonly id: string;
  readonly model: string;
  /** In milliseconds. */
  readonly time?: number;
  readonly usage?: Usage;
}

export type TranscriptPart =
  | { readonly kind: "user" | "host" | "model"; readonly text: string }
  | { readonly kind: "call"; readonly id?: string; readonly tool: string; readonly input: Json }
  | { readonly kind: "result"; readonly id?: string; readonly text: string; readonly isError: boolean };

export function stringAt(value: unknown, ...path: string[]): string | undefined {
  const found = valueAt(value, path);
  return typeof found === "string" ? found : undefined;
}

export function countAt(value: unknown, ...path: string[]): number {
  const found = valueAt(value, path);
  return typeof found === "number" && Number.isSafeInteger(found) ? Math.max(0, found) : 0;
}

export const isSet = (value: unknown, key: string): boolean => valueAt(value, [key]) === true;

/** Content is a list of blocks, or a string that stands for one of text. */
export function blocksAt(value: unknown, ...path: string[]): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : typeof found === "string" ? [{ type: "text", text: found }] : [];
}

export function textAt(value: unknown, ...path: string[]): string {
  return blocksAt(value, ...path)
    .flatMap((block) => stringAt(block, "text") ?? stringAt(block, "thinking") ?? [])
    .join("\n");
}

export const readTime = (line: unknown) => Date.parse(stringAt(line, "timestamp") ?? "") || undefined;
export const readModel = (message: unknown) => stringAt(message, "model") ?? "unknown";

export function callPart(block: unknown, id: string | undefined, input: unknown): TranscriptPart {
  return {
    kind: "call",
    id,
    tool: stringAt(block, "name") ?? stringAt(block, "type") ?? "",
    input: (input ?? {}) as Json,
  };
}
