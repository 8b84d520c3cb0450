// Finds quoted text, by the strictest comparison that finds any.

import type { Span } from "../parse/symbol";

export interface TextMatches {
  readonly spans: readonly Span[];
  /** What had to be overlooked. Such a span starts and ends with a visible character. */
  readonly despite?: "whitespace" | "quotes";
}

const WORD = /[\p{L}\p{N}_$]/u;
const QUOTES = /["‘’“”]/g;

export function findText(text: string, old: string): TextMatches {
  const exact = occurrences(withoutCr(text), old.replaceAll("\r\n", "\n"));
  if (exact.length > 0) return { spans: exact };
  const [view, wanted] = [withoutSpace(text), withoutSpace(old).text];
  // A quote that ends its line must not match the mere start of a longer one.
  const endsAlike = (end: number) => !old.endsWith("\n") || !/^[ \t]*\S/.test(text.slice(end));
  const isWhole = (span: Span) => span.every((at) => !joinsWords(text, at, at)) && endsAlike(span[1]);
  const spaced = occurrences(view, wanted).filter(isWhole);
  if (spaced.length > 0) return { spans: spaced, despite: "whitespace" };
  const quoted = occurrences({ ...view, text: view.text.replace(QUOTES, "'") }, wanted.replace(QUOTES, "'"));
  return { spans: quoted.filter(isWhole), despite: "quotes" };
}

/** A text with parts left out. `starts` has the offset that each character had, and then the whole length. */
interface View {
  readonly text: string;
  readonly starts: Uint32Array;
  readonly endOf: (index: number) => number;
}

/** A line's CR belongs to its LF, so a match takes both or neither. */
function withoutCr(text: string): View {
  const starts = new Uint32Array(text.length + 1);
  for (let [at, count] = [0, 0]; at <= text.length; at += text.startsWith("\r\n", at) ? 2 : 1) starts[count++] = at;
  return { text: text.replaceAll("\r\n", "\n"), starts, endOf: (index) => starts[index + 1] ?? 0 };
}

/** One space stays between words, so that `a b` is not `ab`. */
function withoutSpace(text: string): View {
  const starts = new Uint32Array(text.length + 1);
  let [kept, end] = ["", 0];
  for (const { 0: run, index } of text.matchAll(/\S+/g)) {
    if (joinsWords(text, end, index)) kept += " ";
    for (let at = 0; at < run.length; at++) starts[kept.length + at] = index + at;
    kept += run;
    end = index + run.length;
  }
  return { text: kept, starts, endOf: (index) => (starts[index] ?? 0) + 1 };
}

const joinsWords = (text: string, end: number, start: number) =>
  WORD.test(text[end - 1] ?? "") && WORD.test(text[start] ?? "");

/** Those that overlap count too: `aa` is in `aaa` twice. */
function occurrences({ text, starts, endOf }: View, wanted: string): Span[] {
  const spans: Span[] = [];
  for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + 1)) {
    spans.push([starts[at] ?? 0, endOf(at + wanted.length - 1)]);
  }
  return spans;
}
