// The neutral form into which each host's `transcript.ts` reads its saved conversations, and the helpers for that.
// Hosts change their formats without notice, so each helper takes a field of an unexpected type as absent.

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
  /** The folders that hold its transcripts, at any depth. */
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
  /** A command that finished, where the host records commands apart from the calls that ran them. */
  readonly ran?: FinishedCommand;
  /** Present if the host compacted here: the history becomes `parts`, plus the entries from `keptFrom` on. */
  readonly compaction?: { readonly keptFrom?: string };
}

/** One reply of the model. It may span several entries, and then the last one's usage counts. */
export interface TranscriptReply {
  /** The same in every transcript that holds a copy. */
  readonly id: string;
  readonly model: string;
  /** In milliseconds. */
  readonly time?: number;
  readonly usage?: Usage;
}

/** A piece of the conversation. `host` is text that the host added, which the user did not type. */
export type TranscriptPart =
  | { readonly kind: "user" | "host" | "model"; readonly text: string }
  | { readonly kind: "call"; readonly id?: string; readonly tool: string; readonly input: Json }
  | { readonly kind: "result"; readonly id?: string; readonly text: string; readonly isError: boolean };

export function stringAt(value: unknown, ...path: string[]): string | undefined {
  const found = valueAt(value, path);
  return typeof found === "string" ? found : undefined;
}

/** A whole number that is not negative, or else 0. */
export function countAt(value: unknown, ...path: string[]): number {
  const found = valueAt(value, path);
  return typeof found === "number" && Number.isSafeInteger(found) ? Math.max(0, found) : 0;
}

export const isSet = (value: unknown, key: string): boolean => valueAt(value, [key]) === true;

/** The content at a path as a list of blocks. A plain string counts as one block of text. */
export function blocksAt(value: unknown, ...path: string[]): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : typeof found === "string" ? [{ type: "text", text: found }] : [];
}

/** The text and the reasoning of all the blocks at a path. */
export function textAt(value: unknown, ...path: string[]): string {
  return blocksAt(value, ...path)
    .flatMap((block) => stringAt(block, "text") ?? stringAt(block, "thinking") ?? [])
    .join("\n");
}

/** A line's time in milliseconds. */
export const readTime = (line: unknown) => Date.parse(stringAt(line, "timestamp") ?? "") || undefined;
export const readModel = (message: unknown) => stringAt(message, "model") ?? "unknown";

/** The part for a block that calls a tool. A provider's built-in tool has no name, so its type stands in. */
export function callPart(block: unknown, id: string | undefined, input: unknown): TranscriptPart {
  return {
    kind: "call",
    id,
    tool: stringAt(block, "name") ?? stringAt(block, "type") ?? "",
    input: (input ?? {}) as Json,
  };
}
