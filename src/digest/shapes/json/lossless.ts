// The lossless format's way in and out: JSON to fewer tokens with nothing dropped, and back.

import { estimateTokens } from "../../../text/tokens";
import { minified, type Value } from "../../records/value";
import { LosslessDecoder } from "./decode";
import { encodeDocuments } from "./encode";
import { JsonParser } from "./parser";

/**
 * JSON or NDJSON in fewer tokens, with nothing dropped. `undefined` when the text is neither, or nothing is saved.
 *
 * @example
 * encodeLossless('[{"id":1,"region":"eu-west"},{"id":2,"region":"eu-west"},{"id":3,"region":"eu-west"}]');
 * // 3 rows
 * // defaults (fields 2): region=eu-west
 * // id
 * // 1
 * // 2
 * // 3
 */
export function encodeLossless(text: string): string | undefined {
  const documents = parseJsonDocuments(text);
  const encoded = documents && encodeDocuments(documents);
  return encoded !== undefined && estimateTokens(encoded) < estimateTokens(text) ? encoded : undefined;
}

/** The minified JSON that was encoded, one document to a line, with its key order and spellings. */
export function decodeLossless(text: string): string {
  return new LosslessDecoder(text).documents().map(minified).join("\n");
}

/** The values of a text that is strict JSON or NDJSON and nothing else. */
export function parseJsonDocuments(text: string): Value[] | undefined {
  const parser = new JsonParser(text);
  const documents: Value[] = [];
  do {
    const value = parser.value();
    // `2026-12-25` and `1 2 3` are not streams of numbers.
    if (value === undefined || (typeof value === "string" && parser.match(/[ \t\r]*(?:\n|$)/y) === undefined))
      return undefined;
    documents.push(value);
  } while (parser.peek() !== undefined);
  return documents;
}
