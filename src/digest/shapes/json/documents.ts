import { lineCounter } from "../../../text/offsets";
import type { RecordEntry } from "../../records/facts";
import { membersOf } from "../../records/value";
import { Parser } from "./parser";

export interface Document extends RecordEntry {
  readonly length: number;
  /** What follows on the last line, as after `curl URL; echo done`. */
  readonly trailer: string;
  /** What it has that JSON has not, and that its value leaves out. */
  readonly extras?: "comments" | "commas";
}

/** With the cap on bytes, this keeps a digest near 120 MB of memory. */
export const MAX_VALUES = 250_000;
const MIN_LENGTH_FOR_TRAILER = 1024;
const MAX_TRAILER = 200;

/** The objects and arrays that start a line or follow one another. `undefined` when they hold too many values. */
export function findDocuments(text: string): Document[] | undefined {
  const parser = new Parser(text, MAX_VALUES, true);
  const lineAt = lineCounter(text);
  const opener = /[[{](?<=(?:^\s*|\n).)/g;
  const documents: Document[] = [];
  for (let found = opener.exec(text); found; found = opener.exec(text)) {
    parser.at = found.index;
    const run: Document[] = [];
    do {
      const start = parser.at;
      const value = parser.value();
      if (parser.allowance < 0) return undefined;
      if (value === undefined) break;
      const length = parser.at - start;
      const extras = parser.lastComment > start ? "comments" : parser.lastTrailingComma > start ? "commas" : undefined;
      run.push({ value, length, lines: [lineAt(start), lineAt(parser.at)], trailer: "", extras });
      parser.match(/[ \t\r]*/y);
    } while (text[parser.at] === "{" || text[parser.at] === "[");
    // A line that broke the document before it may itself start one, but no earlier line is tried twice.
    opener.lastIndex = Math.max(found.index + 1, text.lastIndexOf("\n", parser.at));
    const last = run.pop();
    const trailer = parser.match(/[^\n]*/y) ?? "";
    if (last === undefined || lineAt(parser.at) !== last.lines[1]) continue;
    if (trailer && (last.length < MIN_LENGTH_FOR_TRAILER || trailer.length > MAX_TRAILER)) continue;
    if (run.length === 0 && membersOf(last.value).length === 0) continue;
    for (const document of run) documents.push(document);
    documents.push({ ...last, trailer });
    opener.lastIndex = parser.at;
  }
  return documents;
}
