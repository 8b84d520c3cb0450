// Stops a whole symbol from being replaced by a text that would take back a change which its author has not seen.
// Unlike `old`, a symbol's name says nothing of what the author thinks is there, so the readings must tell.
//
// Two cases look just like one caller's own work, and so apply: a second revision of the very lines that an edit
// changed, and a rewrite beside lines that were added by hand and then read.

import type { LineRange } from "../../../text/ranges";
import { splitLines } from "../../excerpt";
import { type CodeSymbol, qualifiedName } from "../../parse/symbol";
import { findSymbols } from "../../target";
import { diffLines, spanToLines } from "../lines";
import { type EditStep, fingerprintEdit, isInsertion } from "../request";
import { noteSeen } from "./anchors";
import { hasLine, listLines, shiftRange } from "./line-map";
import { checkSameSection } from "./moved";
import { hasWordCharacter, type TextLines } from "./sections";
import { coversAny, type PastReading, type TrackedFile } from "./tracked-file";

/** Finds the symbol that is being edited in any text of its file. */
type SymbolFinder = (text: string) => Promise<TextLines | undefined>;

/** The symbol as the author last saw it, and the file's readings since. */
interface LastSeen {
  readonly was: TextLines;
  readonly since: readonly PastReading[];
}

/** One stretch of a symbol that differs between two of its texts. */
interface Change {
  readonly removed: readonly string[];
  readonly added: readonly string[];
  /** What a reader must be shown to notice it: the added lines, or those on both sides of a removal. */
  readonly proof: string;
  /** The removed lines, with the one on each side. */
  readonly surrounded: readonly string[];
}

/** A refusal has room for about so many lines. Of a longer symbol, it shows those that changed. */
const MOST_SHOWN_LINES = 40;
/** Callers that share a session take turns within so many readings, and each of those may cost a parse. */
const MOST_RECENT_READINGS = 30;

/**
 * Refuses a symbol that is not the one that was read, or whose replacement would undo an unseen change.
 *
 * One unseen change can be kept: lines that were only added above the symbol, such as a new decorator. Then this
 * returns the symbol's lines without them, and only those are to be replaced.
 */
export async function checkSymbolIsCurrent(
  file: TrackedFile,
  step: EditStep,
  symbol: CodeSymbol,
): Promise<LineRange | undefined> {
  const { source, context } = file;
  const name = step.symbol ?? "";
  const now = { text: source.text, lines: spanToLines(source.text, symbol.span) };
  const find: SymbolFinder = async (text) => {
    if (text === source.text) return now;
    const named = text ? findSymbols((await file.parse(text)).symbols, name) : [];
    const same = named.length > 1 ? named.filter((each) => qualifiedName(each) === qualifiedName(symbol)) : named;
    const [only, twin] = same;
    return only && !twin ? { text, lines: spanToLines(text, only.span) } : undefined;
  };
  // The refusal is noted with the edit's fingerprint, so that the same edit is known when it is sent again.
  const refuse = (places: readonly LineRange[], cause: string) => {
    noteSeen(source, [now.lines], context, { edits: [fingerprintEdit(step)] });
    return file.refuse(places, cause);
  };

  const lastSeen = await findLastSeen(file.histories, symbol.name, find);
  if (!lastSeen) return undefined;
  await checkSameSection(file, [lastSeen.was], now.lines);
  if (step.old || isInsertion(step)) return undefined;

  if (await undoesUnseenChange(lastSeen, now, step.text, find)) {
    const [seen, current] = [getLines(lastSeen.was), getLines(now)];
    const { first, last } = now.lines;
    const hasOnlyGrownAbove = current.join("\n").endsWith(`\n${seen.join("\n")}`);
    if (lastSeen.was.text === file.earlierText && step.text.trim() && hasOnlyGrownAbove)
      return { first: last - seen.length + 1, last };

    const changed = diffLines(seen.join("\n"), current.join("\n")).map(({ after }) =>
      shiftRange({ first: Math.min(after.first, after.last) || 1, last: Math.max(after.first, after.last) }, first - 1),
    );
    throw refuse(current.length > MOST_SHOWN_LINES ? changed : [now.lines], `${name} has changed since it was read`);
  }

  const [own = []] = file.histories;
  if ((await isSentAgain(own, step, now, find)) || !(await isFromOlderReading(own, now, step.text, find)))
    return undefined;
  const cause = `the new text takes back a recent change to ${name}; keep that change, or send the same edit again`;
  throw refuse([now.lines], cause);
}

/** Whether the same edit was sent before, for the same text of the symbol. Its author then insists on it. */
async function isSentAgain(history: readonly PastReading[], step: EditStep, now: TextLines, find: SymbolFinder) {
  const last = history.findLast(({ edits }) => edits.includes(fingerprintEdit(step)));
  const then = last && (await find((last.textBefore ?? last.text)()));
  return then !== undefined && isSameLines(getLines(then), getLines(now));
}

/**
 * Finds the reading from which the author knows the symbol: the last that showed it whole. Failing that, the first
 * that showed its start or most of it, as a page does, or else the last that wrote most of it. Three lines of a long
 * function do not count, since they give nobody a text to send back.
 */
async function findLastSeen(
  histories: readonly (readonly PastReading[])[],
  name: string,
  find: SymbolFinder,
): Promise<LastSeen | undefined> {
  for (const isWritten of [false, true]) {
    for (const history of histories) {
      let found: LastSeen | undefined;
      for (const [index, reading] of [...history.entries()].reverse()) {
        // A parse is slow, and a text without the name cannot hold the symbol.
        const isWorthParsing = Boolean(reading.textBefore) === isWritten && reading.text().includes(name);
        const was = isWorthParsing ? await find(reading.text()) : undefined;
        if (!was) continue;
        const lines = listLines(was.lines);
        const share = lines.filter((line) => coversLine(reading, line)).length / lines.length;
        const showsStart = !isWritten && coversLine(reading, was.lines.first);
        if (share > 0.5 || showsStart) found = { was, since: history.slice(index + 1) };
        if (share === 1 || (found && isWritten)) break;
      }
      if (found) return found;
    }
  }
  // The author knows it from some other tool, and the last reading is the best guess of when.
  const was = await find(histories[0]?.at(-1)?.text() ?? "");
  return was && { was, since: [] };
}

/**
 * Whether replacing the symbol by `wanted` would undo a change that was never shown.
 *
 * An agent reads `total()`, a person adds a null check to it, and the agent sends a new `total()`: that is refused,
 * unless a later read showed the line with the check. A change made through pith may be the agent's own, so there
 * `wanted` decides.
 */
async function undoesUnseenChange(
  { was, since }: LastSeen,
  now: TextLines,
  wanted: string,
  find: SymbolFinder,
): Promise<boolean> {
  let known = getLines(was);
  if (isSameLines(known, getLines(now))) return false;
  /** Moves `known` on to the symbol's next text, and returns what changed. */
  const advance = (place: TextLines | undefined) => {
    const before = known;
    known = place ? getLines(place) : known;
    return listChanges(before, known);
  };

  let madeOutside: Change[] = [];
  let madeByEdits: Change[][] = [];
  for (const reading of since) {
    if (reading.textBefore) madeOutside.push(...advance(await find(reading.textBefore())));
    const place = await find(reading.text());
    if (reading.textBefore) madeByEdits.push(advance(place));
    else if (place) {
      madeOutside.push(...advance(place));
      const shown = known.map((line, at) => (coversLine(reading, place.lines.first + at) ? line : "\0"));
      const isUnseen = ({ proof }: Change) => !holdsLines(shown, [proof]);
      madeOutside = madeOutside.filter(isUnseen);
      madeByEdits = madeByEdits.map((changes) => changes.filter(isUnseen));
    }
  }
  madeOutside.push(...advance(now));
  const lines = wanted.split(/\r?\n/);
  return madeOutside.length > 0 || madeByEdits.some((changes) => ignoresEdit(changes, getLines(was), known, lines));
}

/**
 * Whether `wanted` was written without knowing of an edit through pith, as by another agent in the same session.
 *
 * Say the edit turned `retries = 3` into `retries = 5`. A text that keeps `retries = 5` knows it, and so does one that
 * only revises that line to `retries = 7`. A text that has `retries = 3` again does not.
 */
function ignoresEdit(
  changes: readonly Change[],
  read: readonly string[],
  current: readonly string[],
  wanted: readonly string[],
): boolean {
  const [now, next] = [keepWordLines(current), keepWordLines(wanted)];
  const removed = keepWordLines(changes.flatMap((each) => each.removed));
  const added = keepWordLines(changes.flatMap((each) => each.added));
  /** How many more of this line there would be than there are. */
  const growth = (line: string) => countIn(next, line) - countIn(now, line);
  const brought = added.filter((line) => now.includes(line) && countIn(added, line) > countIn(removed, line));

  if (brought.some((line) => growth(line) >= 0)) return false;
  if (removed.some((line) => growth(line) > 0)) return true;
  if (brought.length > 0) {
    const changesOtherLines = keepWordLines(read).some((line) => growth(line) < 0 && !added.includes(line));
    return added.length > removed.length || changesOtherLines;
  }
  // What is left is an edit of indentation, order or punctuation, which a stale text takes back to the letter.
  return changes.some(
    ({ removed, proof }) =>
      removed.length > 0 && holdsLines(wanted, removed) && !holdsLines(wanted, [proof]) && holdsLines(current, [proof]),
  );
}

/**
 * Whether `wanted` was written from an older reading of the symbol than the last one.
 *
 * Agents A and B share a session, and so cannot be told apart. A reads `total()`, B changes it and reads it, and A
 * sends its text: the last reading is current, but it is not A's. Such a text has most lines of the older reading,
 * nothing of what has changed since, and a change of its own. Without that last, it is a deliberate revert.
 */
async function isFromOlderReading(
  history: readonly PastReading[],
  now: TextLines,
  wanted: string,
  find: SymbolFinder,
): Promise<boolean> {
  const recent = history.slice(-MOST_RECENT_READINGS);
  const [current, next] = [keepWordLines(getLines(now)), keepWordLines(wanted.split("\n"))];
  let isStale = false;
  for (const [index, reading] of recent.entries()) {
    const was = await find(reading.text());
    if (!was || !coversAny(reading, was.lines)) continue;
    const read = keepWordLines(getLines(was));
    if (isSameLines(read, next)) return false;
    if (isStale || reading.textBefore) continue;
    const keepsMost = 2 * read.filter((line) => next.includes(line)).length > read.length;
    const hasNewerLine = next.some((line) => current.includes(line) && !read.includes(line));
    if (!keepsMost || hasNewerLine) continue;

    const written = recent.slice(index).flatMap((each) => (each.textBefore ? listWrittenLines(each) : []));
    isStale = listChanges(read, current).some(({ removed, added, surrounded }) => {
      const changed = [...removed, ...added].filter((line) => countIn(current, line) !== countIn(read, line));
      const isTakenBack = changed.length > 0 && changed.every((line) => countIn(next, line) === countIn(read, line));
      if (!isTakenBack) return false;
      // Lines that came by hand and were shown may well go when the lines beside them are rewritten.
      const isRewritten = !holdsLines(next, surrounded) && !added.some((line) => written.includes(line));
      return removed.length > 0 || !isRewritten;
    });
  }
  return isStale;
}

function listChanges(before: readonly string[], after: readonly string[]): Change[] {
  const cut = (lines: readonly string[], { first, last }: LineRange) => lines.slice(Math.max(0, first - 1), last);
  return diffLines(`${before.join("\n")}\n`, `${after.join("\n")}\n`).map((hunk) => {
    const [removed, added] = [cut(before, hunk.before), cut(after, hunk.after)];
    const proof = added.length > 0 ? added : cut(after, { first: hunk.after.last, last: hunk.after.first });
    const surrounded = cut(before, { first: hunk.before.first - 1, last: hunk.before.last + 1 });
    return { removed, added, proof: proof.join("\n"), surrounded };
  });
}

/** The lines of a place, without their endings. */
function getLines({ text, lines }: TextLines): string[] {
  return splitLines(text)
    .slice(lines.first - 1, lines.last)
    .map((line) => line.replace(/\r?\n$/, ""));
}

function listWrittenLines({ text, lines }: PastReading): string[] {
  return keepWordLines(lines.flatMap((range) => getLines({ text: text(), lines: range })));
}

/** Trims the lines, and drops those like `}` that could come from any text. */
const keepWordLines = (lines: readonly string[]) => lines.map((line) => line.trim()).filter(hasWordCharacter);
const coversLine = (reading: PastReading, line: number) => reading.lines.some((range) => hasLine(range, line));
const countIn = (lines: readonly string[], line: string) => lines.filter((each) => each === line).length;
const isSameLines = (one: readonly string[], other: readonly string[]) => one.join("\n") === other.join("\n");
const holdsLines = (lines: readonly string[], part: readonly string[]) =>
  `\n${lines.join("\n")}\n`.includes(`\n${part.join("\n")}\n`);
