// A record: what the index knows of one file's content. It stays packed, so that a lookup unpacks only the files that
// it finds.

import type { CodeSymbol, Import, ParsedFile } from "../parse/symbol";

export interface FileRecord {
  /** The names that it defines, each between line feeds. */
  readonly names: string;
  /** A line of JSON with its symbols, then a line for each word with its count. */
  readonly bytes: Buffer;
}

/** A symbol as an array, which takes less room than an object. */
type Row = [
  name: string,
  kind: string,
  owners: readonly string[],
  depth: number,
  firstLine: number,
  nameLine: number,
  lastLine: number,
  start: number,
  end: number,
  signatureStart: number,
  signatureEnd: number,
  ...body: number[],
];
type Packed = [language: string, isPartial: boolean, imports: readonly Import[], symbols: Row[]];

const ASCII_WORD = /[A-Za-z_$][\w$]*/g;
const WORD = /[\p{L}_$][\p{L}\p{M}\p{N}_$]*/gu;
/** Longer than any name that people write: such a word is data. */
const MAX_WORD = 120;

export function packRecord({ language, isPartial, imports, symbols }: ParsedFile, text: string): FileRecord {
  const counts = new Map<string, number>();
  for (const word of text.match(/[^\0-\x7f]/.test(text) ? WORD : ASCII_WORD) ?? []) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  let content = JSON.stringify([language, isPartial, imports, symbols.map(packSymbol)] satisfies Packed);
  for (const [word, count] of counts) if (word.length <= MAX_WORD) content += `\n${word} ${count}`;
  const names = ["", ...new Set(symbols.map(({ name }) => name)), ""].join("\n");
  // Copied, because a slice of a string keeps the whole file's text alive.
  return { names: `${Buffer.from(names)}`, bytes: Buffer.from(content) };
}

export function unpackSymbols({ bytes }: FileRecord): ParsedFile {
  const [language, isPartial, imports, rows]: Packed = JSON.parse(bytes.toString("utf8", 0, wordsStart(bytes)));
  return { language, symbols: rows.map(unpackSymbol), imports, isPartial };
}

export function unpackWords({ bytes }: FileRecord): Map<string, number> {
  const words = new Map<string, number>();
  const parts = bytes.toString("utf8", wordsStart(bytes)).split(/[\n ]/);
  for (let at = 1; at < parts.length; at += 2) words.set(parts[at] ?? "", Number(parts[at + 1]));
  return words;
}

/**
 * Makes a test for whether a record has a name's words, without unpacking it. `btn-large` needs both `btn` and `large`.
 */
export function hasWords(name: string): (record: FileRecord) => boolean {
  const needles = (name.match(WORD) ?? []).map((word) => Buffer.from(`\n${word} `));
  return ({ bytes }) => needles.length > 0 && needles.every((needle) => bytes.includes(needle));
}

function wordsStart(bytes: Buffer): number {
  const at = bytes.indexOf("\n");
  return at < 0 ? bytes.length : at;
}

function packSymbol({
  name,
  kind,
  owners,
  depth,
  firstLine,
  nameLine,
  lastLine,
  span,
  signature,
  body,
}: CodeSymbol): Row {
  return [name, kind, owners, depth, firstLine, nameLine, lastLine, ...span, ...signature, ...(body ?? [])];
}

function unpackSymbol([name, kind, owners, depth, firstLine, nameLine, lastLine, ...offsets]: Row): CodeSymbol {
  const [start, end, signatureStart, signatureEnd, bodyStart, bodyEnd = 0] = offsets;
  const lines = { firstLine, nameLine, lastLine };
  const body = bodyStart === undefined ? {} : { body: [bodyStart, bodyEnd] as const };
  return {
    name,
    kind,
    owners,
    depth,
    ...lines,
    span: [start, end],
    signature: [signatureStart, signatureEnd],
    ...body,
  };
}
