// Hosts change their formats without notice, so a field of another type counts as absent.

import { valueAt } from "../../text/values";
import type { Json } from "../host";
import type { TranscriptPart } from "./format";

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

export const timeOf = (line: unknown) => Date.parse(stringAt(line, "timestamp") ?? "") || undefined;
export const modelOf = (message: unknown) => stringAt(message, "model") ?? "unknown";

export function callPart(block: unknown, id: string | undefined, input: unknown): TranscriptPart {
  return {
    kind: "call",
    id,
    tool: stringAt(block, "name") ?? stringAt(block, "type") ?? "",
    input: (input ?? {}) as Json,
  };
}
