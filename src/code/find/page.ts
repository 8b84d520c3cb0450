// Lays ranked hits out under their files and enclosing symbols, while they fit.

import { clip, clipAround } from "../../text/clip";
import { formatRanges } from "../../text/ranges";
import { redact } from "../../text/redact";
import { costOf, excerpt } from "../excerpt";
import { type CodeSymbol, qualifiedName } from "../parse/symbol";
import { isExact, type Ranked } from "./rank";
import type { Sources } from "./sources";

export interface FindHit {
  readonly file: string;
  readonly line: number;
  /** The line without its indent, and cut around the match if it is long. */
  readonly text: string;
  readonly isDefinition: boolean;
  /** What the line defines, or else the innermost symbol around it. */
  readonly symbol?: {
    readonly name: string;
    readonly kind: string;
    readonly firstLine: number;
    readonly lastLine: number;
  };
}

const LINE_WIDTH = 160;
/** The part of a page that the source of definitions may take. */
const SOURCE_SHARE = 0.4;

/** Takes at least one hit, so that paging ends. */
export async function layOutHits(ranked: readonly Ranked[], sources: Sources, budget: number, isAlone: boolean) {
  const hits: FindHit[] = [];
  const shownWhole: FindHit[] = [];
  let [text, room, sourceRoom] = ["", budget, budget * SOURCE_SHARE];
  let last: FindHit | undefined;
  for (const match of ranked) {
    const hit = await hitOf(match, sources, Math.min(LINE_WIDTH, Math.max(40, budget)));
    if (!shownWhole.some((whole) => encloses(whole, hit))) {
      // An only hit, such as the text of an error, is what the next step would read.
      const wanted = isAlone || (match.defines && isExact(match)) ? hit.symbol : undefined;
      const whole = wanted && excerpt(sources.text(hit.file), wanted, sourceRoom);
      const source = whole && whole.rest.length === 0 && !whole.isClipped ? whole.text : "";
      const entry = headingOf(hit, last, source !== "") + (source || `${hit.line}: ${hit.text}\n`);
      room -= costOf(entry);
      if (room < 0 && last) break;
      sourceRoom -= costOf(source);
      if (source) shownWhole.push(hit);
      [text, last] = [text + entry, hit];
    }
    hits.push(hit);
  }
  return { text, hits };
}

async function hitOf(match: Ranked, sources: Sources, width: number): Promise<FindHit> {
  const { file, line, before, matched, after, defines } = match;
  const isAround = ({ firstLine, lastLine }: CodeSymbol) => firstLine <= line && line <= lastLine;
  const symbol = defines ?? (await sources.symbols(file)).findLast(isAround);
  const whole = (sources.maskedLines(file)[line - 1] ?? redact(before + matched + after)).trim();
  const text = clipAround(whole, before.trimStart().length, width);
  const place = symbol && { kind: symbol.kind, firstLine: symbol.firstLine, lastLine: symbol.lastLine };
  const named = symbol && place && { name: redact(qualifiedName(symbol)), ...place };
  return { file, line, text, isDefinition: defines !== undefined, symbol: named };
}

function encloses({ file, symbol }: FindHit, hit: FindHit): boolean {
  return file === hit.file && symbol !== undefined && symbol.firstLine <= hit.line && hit.line <= symbol.lastLine;
}

function headingOf(hit: FindHit, last: FindHit | undefined, hasSource: boolean): string {
  const isNewFile = hit.file !== last?.file;
  const place = placeOf(hit, !hasSource);
  const isSamePlace = place === (isNewFile || !last ? "" : placeOf(last, true));
  return (isNewFile ? `${hit.file}\n` : "") + (isSamePlace ? "" : `${place || " top level"}\n`);
}

function placeOf({ symbol, isDefinition }: FindHit, withLines: boolean): string {
  if (!symbol) return "";
  const isLong = symbol.lastLine > symbol.firstLine;
  const lines = withLines && isLong ? ` ${formatRanges([{ first: symbol.firstLine, last: symbol.lastLine }])}` : "";
  return ` ${isDefinition ? symbol.kind : "in"} ${clip(symbol.name, 100)}${lines}`;
}
