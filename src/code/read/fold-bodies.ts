// Hides the bodies of functions, for `pith read --folded` and `--signature`.

import { cutRanges, formatRanges, type LineRange, parseRanges } from "../../text/ranges";
import { splitLines } from "../excerpt";
import type { CodeSymbol, Span } from "../parse/symbol";

export type ReadDetail = "signature" | "folded";

/** Some lines of a text. */
export interface Selection {
  readonly text: string;
  readonly ranges: readonly LineRange[];
}

const CALLABLE = /function|method|constructor|test/;
const DOCSTRING = /^[rRuU]?("""|''')[\s\S]*?\1/;

const encloses = (outer: CodeSymbol, inner: CodeSymbol) =>
  outer.depth < inner.depth && outer.span[0] <= inner.span[0] && inner.span[1] <= outer.span[1];

/** Leaves out the bodies within some lines, or within the `chosen` symbol. Every line keeps its number. */
export function foldBodies(
  { text, ranges }: Selection,
  all: readonly CodeSymbol[],
  detail: ReadDetail,
  chosen?: CodeSymbol,
): Selection {
  const isWithin = (symbol: CodeSymbol) =>
    ranges.some(({ first, last }) => first <= symbol.nameLine && symbol.lastLine <= last);
  const within = all.filter((symbol) => (chosen ? encloses(chosen, symbol) : isWithin(symbol)));
  // `closed` gets the outermost functions, whose bodies go. What is inside them is not visible.
  const closed: CodeSymbol[] = [];
  const visible = within.filter((symbol) => {
    const last = closed.at(-1);
    if (last && encloses(last, symbol)) return false;
    if (CALLABLE.test(symbol.kind)) closed.push(symbol);
    return true;
  });
  const closesChosen = chosen && (detail === "signature" || (closed.length === 0 && CALLABLE.test(chosen.kind)));
  const folded = withoutBodies(text, closesChosen ? [chosen] : closed);
  const wanted = detail === "signature" && !chosen ? findHeadLines(text, visible) : ranges;
  const shown = wanted.flatMap(({ first, last }) => cutRanges(folded.ranges, first, last));
  const lines = splitLines(folded.text);
  return { text: folded.text, ranges: shown.flatMap((range) => withoutBlankStart(range, lines)) };
}

function withoutBlankStart(range: LineRange, lines: readonly string[]): LineRange[] {
  let { first } = range;
  while (first <= range.last && lines[first - 1]?.trim() === "") first++;
  return cutRanges([range], first);
}

/** What a fold hides: a body with the space before it, but not its docstring. */
function findHiddenSpan(text: string, [start, end]: Span): Span {
  const docstring = DOCSTRING.exec(text.slice(start, end));
  return [
    docstring ? start + docstring[0].length : text.slice(0, start).trimEnd().length,
    text.slice(0, end).trimEnd().length,
  ];
}

/** Finds the lines of each symbol from its doc comment to the start of its body. */
function findHeadLines(text: string, symbols: readonly CodeSymbol[]): LineRange[] {
  const heads = symbols.map(({ firstLine, span, signature, body }) => {
    const head = text.slice(span[0], body ? findHiddenSpan(text, body)[0] : signature[1]);
    return formatRanges([{ first: firstLine, last: firstLine + Math.max(0, splitLines(head).length - 1) }]);
  });
  return parseRanges(heads);
}

/**
 * Replaces each body by `…`, and moves what followed it on its last line up beside that. The hidden lines stay in the
 * text as blank ones, so that numbers hold, and are left out of the ranges.
 */
function withoutBodies(text: string, symbols: readonly CodeSymbol[]): Selection {
  const lines = [""];
  const ranges: LineRange[] = [];
  let [cursor, first, hiddenLines] = [0, 1, 0];
  const copy = (piece: string) => {
    for (const line of splitLines(piece)) {
      lines[lines.length - 1] += line;
      if (!line.endsWith("\n")) continue;
      if (hiddenLines > 0) {
        ranges.push({ first, last: lines.length });
        for (; hiddenLines > 0; hiddenLines--) lines.push("\n");
        first = lines.length + 1;
      }
      lines.push("");
    }
  };
  for (const { body } of symbols) {
    if (!body) continue;
    const [start, end] = findHiddenSpan(text, body);
    if (start < cursor || start >= end) continue;
    copy(text.slice(cursor, start) + (text[body[0]] === "{" ? " { … }" : " …"));
    hiddenLines += text.slice(start, end).split("\n").length - 1;
    cursor = end;
  }
  copy(text.slice(cursor));
  return { text: lines.join(""), ranges: [...ranges, { first, last: Infinity }] };
}
