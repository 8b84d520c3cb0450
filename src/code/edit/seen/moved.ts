// Answers "did the target move?" for every way to name a place: an anchor, a symbol or quoted text.
//
// The answer always has two parts. Which lines are now the ones that were read is decided by line-map.ts, and whether
// they still stand in the same symbol or section by sections.ts. Any doubt is a refusal that shows the current text.

import { loadAnchorSnapshot } from "../../../store/anchors";
import type { Context } from "../../../system/context";
import { clip } from "../../../text/clip";
import { PithError } from "../../../text/errors";
import { memoize } from "../../../text/memoize";
import { formatRanges, type LineRange, parseRanges } from "../../../text/ranges";
import { pluralize } from "../../../text/words";
import { makeUnmaskedExcerpt, splitLines } from "../../excerpt";
import { qualifiedName, type Span } from "../../parse/symbol";
import { formatPithCommand, toShownPath } from "../../read/open-file";
import { readSource, type Source } from "../../source";
import { spanToLines } from "../lines";
import { findQuotedText } from "../locate/match-text";
import { noteSeen } from "./anchors";
import { followLines, isDoubtful, type LineMapper, mapLines } from "./line-map";
import { findEnclosingSymbols, isSameSection, type ParsedLines, type TextLines } from "./sections";
import { coversAny, type TrackedFile } from "./tracked-file";

export interface AnchoredLines {
  /** Absolute. */
  readonly path: string;
  /** The file as it is now. */
  readonly source: Source;
  /** Where the lines are in `source`. */
  readonly lines: LineRange;
  readonly hasMoved: boolean;
  /** The same lines as they were read. */
  readonly read: TextLines;
}

const DOUBTS = { changed: "has changed", ambiguous: "cannot be told from similar text" };
const REFUSAL_TOKENS = 1000;

/** Finds where the lines that `ANCHOR:12-15` named are now: at 14-17, say, once two imports were added above them. */
export function resolveAnchor(at: string, context: Context, map: LineMapper = mapLines): AnchoredLines {
  const { source, read } = loadAnchoredText(at, context);
  const { path } = source;
  if (source.text === read.text) return { path, source, lines: read.lines, hasMoved: false, read };

  const { lines, doubt } = followLines(map(read.text, source.text), read.lines);
  if (!doubt) return { path, source, lines, hasMoved: lines.first !== read.lines.first, read };

  const name = toShownPath(path, context);
  const fresh = noteSeen(source, [lines], context);
  const { text, rest } = makeUnmaskedExcerpt(source.text, [lines], REFUSAL_TOKENS, true);
  const more = rest.length > 0 ? `[rest: ${formatPithCommand("read", [`${name}:${formatRanges(rest)}`], [])}]` : "";
  const cause = `${name}:${formatRanges([read.lines])} ${DOUBTS[doubt]} since it was read`;
  throw new PithError("refused", `${cause}; it is now${fresh ? `, at ${fresh}` : ""}:\n${text}${more}`.trimEnd());
}

/** Loads the stored text and lines that `ANCHOR:12-15` names, and reads the file as it is now. */
function loadAnchoredText(at: string, context: Context): { source: Source; read: TextLines } {
  const [, anchor, range] = /^(\d+):([\d:-]+)$/.exec(at.trim()) ?? [];
  const [wanted] = range ? parseRanges([range]) : [];
  if (!anchor || !wanted) {
    const given = JSON.stringify(clip(at, 60));
    throw new PithError("usage", `bad anchor ${given}: write the digits that pith read printed, then :12 or :12-15`);
  }
  const snapshot = loadAnchorSnapshot(context.env, anchor);
  if (!snapshot)
    throw new PithError("not-found", `anchor ${anchor} is unknown or has expired; pith read gives a new one`);

  const name = toShownPath(snapshot.path, context);
  const source = readSource(name, context);
  const count = splitLines(snapshot.text).length;
  const lines = { first: wanted.first, last: wanted.last === Infinity ? count : wanted.last };
  const highest = Math.max(lines.first, lines.last);
  if (highest > count) {
    const length = pluralize(count, "line");
    throw new PithError("not-found", `${name} had ${length} at ${anchor}, and no line ${highest}; name earlier lines`);
  }
  return { source, read: { text: snapshot.text, lines } };
}

/**
 * Keeps the match that is the place that was `read`, where a name or a quotation stood only once at that time.
 *
 * If `total()` was read and someone has since pasted a copy of it, there are two matches, and the original is kept.
 * Where the original cannot be told, all stay, for the caller to refuse. If the original was rewritten and only the
 * copy still matches, that is refused here.
 */
export function keepWhatWasRead<Match>(
  file: TrackedFile,
  read: TextLines,
  matches: readonly Match[],
  toLines: (match: Match) => LineRange,
): readonly Match[] {
  const map = file.mapLines(read.text, file.source.text);
  const { lines, doubt } = followLines(map, read.lines);
  const [only] = matches;
  if (only && matches.length === 1) {
    if (!isDoubtful(map, read.lines, toLines(only))) return matches;
    const cause = "the target has changed since it was read, and the match may be a look-alike";
    throw file.refuse([lines, toLines(only)], cause);
  }
  const overlaps = ({ first, last }: LineRange) => first <= lines.last && lines.first <= last;
  const originals = doubt ? [] : matches.filter((match) => overlaps(toLines(match)));
  return originals.length === 1 ? originals : matches;
}

/**
 * Refuses `lines` unless they are in the same symbol or section as one of the places that were `read`.
 * For example, `debug: false` was read under `staging:`, and now stands only under `prod:`.
 */
export async function checkSameSection(file: TrackedFile, read: readonly TextLines[], lines: LineRange): Promise<void> {
  if (read.every(({ text }) => text === file.source.text)) return;
  const now = await parseIfPossible(file, { text: file.source.text, lines });
  for (const place of read) {
    if (isSameSection(await parseIfPossible(file, place), now, file.mapLines)) return;
  }
  throw file.refuse([lines], "the text that was read now stands only in another symbol or section");
}

/**
 * Does the same for a match of `old` at `span`. A quotation does not say when it was read, so the latest reading that
 * showed it counts. Lines that pith's own edit has since moved into a new function are still the ones meant.
 */
export async function checkQuotedSection(file: TrackedFile, old: string, span: Span): Promise<void> {
  const lines = spanToLines(file.text, span);
  const isExact = !findQuotedText(file.text, old).despite;
  const findPlaces = memoize((earlier): TextLines[] => {
    // A loose search is slow, and a file may have hundreds of readings.
    if (isExact && !earlier.includes(old.split(/\r?\n/, 1)[0] ?? "")) return [];
    const { spans, despite } = findQuotedText(earlier, old);
    return despite && isExact ? [] : spans.map((each) => ({ text: earlier, lines: spanToLines(earlier, each) }));
  });
  for (const history of file.histories) {
    let wasWrittenSince = false;
    for (const reading of history.toReversed()) {
      const read = findPlaces(reading.text()).filter((place) => coversAny(reading, place.lines));
      const [first] = read;
      if (!first) continue;
      if (reading.textBefore) {
        wasWrittenSince = true;
        continue;
      }
      if (wasWrittenSince && (await isInNewFunction(file, first, lines))) return;
      return checkSameSection(file, read, lines);
    }
  }
}

/**
 * Refuses a loose match at `span` that is only a neighbour of what `old` meant.
 * A file has `f(a, b)` and `f(a,b)`. An edit changes the first and is then sent again: it must not take the second.
 */
export function checkNotLookAlike(file: TrackedFile, old: string, span: Span): void {
  const holdsOld = (text: string) => text.replaceAll("\r\n", "\n").includes(old.replaceAll("\r\n", "\n"));
  for (const reading of file.histories.at(-1) ?? []) {
    const before = reading.textBefore?.();
    if (!before || !holdsOld(before) || holdsOld(reading.text())) continue;
    const exact = findQuotedText(before, old).spans;
    const isApart = ([start, end]: Span) => exact.every(([from, to]) => to <= start || end <= from);
    if (!findQuotedText(before, file.text.slice(...span)).spans.some(isApart)) continue;
    const cause = "an earlier edit has changed old, and this only looks like it; if it is meant, quote it exactly";
    throw file.refuse([spanToLines(file.text, span)], cause);
  }
}

/** Whether `lines` are in a function or method that did not exist when the place `was` read. */
async function isInNewFunction(file: TrackedFile, was: TextLines, lines: LineRange): Promise<boolean> {
  const owner = findEnclosingSymbols(await parseIfPossible(file, { text: file.source.text, lines })).at(-1);
  const { parsed } = await parseIfPossible(file, was);
  const isFunction = owner !== undefined && /function|method/.test(owner.kind);
  return isFunction && !parsed?.symbols.some((each) => qualifiedName(each) === qualifiedName(owner));
}

/**
 * Adds the text's symbols, if pith can parse it. A file that it cannot parse still has sections, by its indentation.
 */
async function parseIfPossible(file: TrackedFile, place: TextLines): Promise<ParsedLines> {
  const parsed = await file.parse(place.text).catch((error: unknown) => {
    if (error instanceof PithError) return undefined;
    throw error;
  });
  return { ...place, parsed };
}
