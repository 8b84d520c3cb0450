// Quoted text and a symbol's name were taken from a reading. Where the file has changed since, that tells which is meant.

import type { Context } from "../../../system/context";
import { PithError } from "../../../text/errors";
import { memoize } from "../../../text/memoize";
import type { LineRange } from "../../../text/ranges";
import { type CodeSymbol, qualifiedName, type Span } from "../../parse/symbol";
import { parseOpenFile, toShownPath } from "../../read/open-file";
import type { Source } from "../../source";
import { findSymbols } from "../../target";
import { diffLines, spanToLines } from "../lines";
import { findQuotedText } from "../locate/match-text";
import { refuseWithLines } from "../receipt";
import { type EditStep, fingerprintEdit } from "../request";
import { noteSeen } from "./anchors";
import { type Finder, historiesOf, isFromOlderReading, lastSightOf, linesAt, overlaps, undoesUnseen } from "./history";
import { followLines, isDoubtful, mapLines, shiftRange } from "./line-map";
import { findEnclosingSymbols, isSameSection, type ParsedLines, type TextLines } from "./sections";

const MOVED = "the text that was read now stands only in another symbol or section";
/** A refusal has room for about so many lines. Of a longer symbol, it shows those that changed. */
const MOST_SHOWN_LINES = 40;

/** The edits of one request share their parses. */
const parsers = new WeakMap<Source, (text: string) => ReturnType<typeof parseOpenFile>>();

/** Parses any text of the source's file. */
export async function parsedAs(source: Source, text: string, context: Context) {
  const parser =
    parsers.get(source) ?? memoize((each) => parseOpenFile({ name: toShownPath(source.path, context), text: each }));
  parsers.set(source, parser);
  return (await parser(text)).parsed;
}

/** A file that pith cannot parse still has sections. */
async function parsedPlace(source: Source, place: TextLines, context: Context): Promise<ParsedLines> {
  const parsed = await parsedAs(source, place.text, context).catch((error: unknown) => {
    if (error instanceof PithError) return undefined;
    throw error;
  });
  return { ...place, parsed };
}

/** The file's text when pith last showed it to the caller or wrote it, unless it is still the same. */
export function earlierText(source: Source, context: Context): string | undefined {
  const text = historiesOf(source, context)[0]?.at(-1)?.text();
  return text === source.text ? undefined : text;
}

/** Refuses `lines` of the source unless they are in the symbol or section of one of the places that were `read`. */
export async function checkSection(read: readonly TextLines[], source: Source, lines: LineRange, context: Context) {
  if (read.every(({ text }) => text === source.text)) return;
  const now = await parsedPlace(source, { text: source.text, lines }, context);
  for (const place of read) if (isSameSection(await parsedPlace(source, place, context), now)) return;
  throw refuseWithLines(source, [lines], MOVED, context);
}

/** Refuses a match of `old` that is in another symbol or section than where `old` was last shown. */
export async function checkQuoted(old: string, span: Span, source: Source, text: string, context: Context) {
  const lines = spanToLines(text, span);
  const isExact = !findQuotedText(text, old).despite;
  const placesIn = memoize((earlier) => {
    // A loose search is slow, and a file may have hundreds of readings.
    if (isExact && !earlier.includes(old.split(/\r?\n/, 1)[0] ?? "")) return [];
    const { spans, despite } = findQuotedText(earlier, old);
    return despite && isExact ? [] : spans.map((each) => ({ text: earlier, lines: spanToLines(earlier, each) }));
  });
  for (const history of historiesOf(source, context)) {
    let isWritten = false;
    for (const sight of history.toReversed()) {
      const read = placesIn(sight.text()).filter((place) => overlaps(sight, place.lines));
      const [first] = read;
      isWritten ||= Boolean(first && sight.textBefore);
      if (!first || sight.textBefore) continue;
      if (isWritten && (await isInNewSymbol(first, source, lines, context))) return;
      return checkSection(read, source, lines, context);
    }
  }
}

/** Refuses a loose match that stood beside an exact `old` until an edit changed that, as when the edit is sent again. */
export function checkLookAlike(old: string, span: Span, source: Source, text: string, context: Context): void {
  const holdsOld = (each: string) => each.replaceAll("\r\n", "\n").includes(old.replaceAll("\r\n", "\n"));
  for (const sight of historiesOf(source, context).at(-1) ?? []) {
    const before = sight.textBefore?.();
    if (!before || !holdsOld(before) || holdsOld(sight.text())) continue;
    const exact = findQuotedText(before, old).spans;
    const isApart = ([start, end]: Span) => exact.every(([from, to]) => to <= start || end <= from);
    if (!findQuotedText(before, text.slice(...span)).spans.some(isApart)) continue;
    const cause = "an earlier edit has changed old, and this only looks like it; if it is meant, quote it exactly";
    throw refuseWithLines(source, [spanToLines(text, span)], cause, context);
  }
}

/** As after an edit that has moved some lines into a function of their own. */
async function isInNewSymbol(was: TextLines, source: Source, lines: LineRange, context: Context): Promise<boolean> {
  const owner = findEnclosingSymbols(await parsedPlace(source, { text: source.text, lines }, context)).at(-1);
  const { parsed } = await parsedPlace(source, was, context);
  const isCode = owner !== undefined && /function|method/.test(owner.kind);
  return isCode && !parsed?.symbols.some((each) => qualifiedName(each) === qualifiedName(owner));
}

/**
 * Refuses a symbol that is not the one that was read, or whose replacement would undo an unseen change.
 * If the one change since the last reading added lines above it, returns the symbol's lines without them.
 */
export async function checkSymbol(
  step: EditStep,
  symbol: CodeSymbol,
  source: Source,
  context: Context,
): Promise<LineRange | undefined> {
  const { symbol: name = "", old, action, text: wanted } = step;
  const now = { text: source.text, lines: spanToLines(source.text, symbol.span) };
  const find: Finder = async (text) => {
    if (text === source.text) return now;
    const named = text ? findSymbols((await parsedAs(source, text, context)).symbols, name) : [];
    const same = named.length > 1 ? named.filter((each) => qualifiedName(each) === qualifiedName(symbol)) : named;
    const [only, twin] = same;
    return only && !twin ? { text, lines: spanToLines(text, only.span) } : undefined;
  };
  const histories = historiesOf(source, context);
  const sight = await lastSightOf(histories, symbol.name, find);
  if (!sight) return undefined;
  await checkSection([sight.was], source, now.lines, context);
  if (old || action === "before" || action === "after") return undefined;
  const [own = []] = histories;
  const edits = [fingerprintEdit(step)];
  if (!(await undoesUnseen(sight, now, wanted, find))) {
    // The same edit, sent again for the same text of the symbol, is meant.
    const last = own.findLast((each) => each.edits.includes(fingerprintEdit(step)));
    const met = last && (await find((last.textBefore ?? last.text)()));
    const isInsisted = met && linesAt(met).join("\n") === linesAt(now).join("\n");
    if (isInsisted || !(await isFromOlderReading(own, now, wanted, find))) return undefined;
    noteSeen(source, [now.lines], context, { edits });
    const cause = `the new text takes back a recent change to ${name}; keep that change, or send the same edit again`;
    throw refuseWithLines(source, [now.lines], cause, context);
  }

  const [seen, current] = [linesAt(sight.was), linesAt(now)];
  const { first, last } = now.lines;
  const isLatest = sight.was.text === earlierText(source, context);
  if (isLatest && wanted.trim() && current.join("\n").endsWith(`\n${seen.join("\n")}`))
    return { first: last - seen.length + 1, last };
  const changed = diffLines(seen.join("\n"), current.join("\n")).map(({ after }) =>
    shiftRange({ first: Math.min(after.first, after.last) || 1, last: Math.max(after.first, after.last) }, first - 1),
  );
  noteSeen(source, [now.lines], context, { edits });
  const places = current.length > MOST_SHOWN_LINES ? changed : [now.lines];
  throw refuseWithLines(source, places, `${name} has changed since it was read`, context);
}

/** Of the `matches` in `source`, those that can be what stood at `target` in the `earlier` text. */
export function heirsOf<Match>(
  { earlier, target }: { earlier: string; target: LineRange },
  matches: readonly Match[],
  linesOf: (match: Match) => LineRange,
  source: Source,
  context: Context,
): readonly Match[] {
  const drift = mapLines(earlier, source.text);
  const { lines, doubt } = followLines(drift, target);
  const [only] = matches;
  if (only && matches.length === 1) {
    if (!isDoubtful(drift, target, linesOf(only))) return matches;
    const cause = "the target has changed since it was read, and the match may be a look-alike";
    throw refuseWithLines(source, [lines, linesOf(only)], cause, context);
  }
  const holds = ({ first, last }: LineRange) => first <= lines.last && lines.first <= last;
  const heirs = doubt ? [] : matches.filter((match) => holds(linesOf(match)));
  return heirs.length === 1 ? heirs : matches;
}
