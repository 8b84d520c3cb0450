// What the author of a request has seen of a file, and whether replacing a symbol would undo a change that it has not.

import { loadAnchorSnapshot, loadReadings } from "../../../store/anchors";
import type { Context } from "../../../system/context";
import { memoize } from "../../../text/memoize";
import type { LineRange } from "../../../text/ranges";
import { splitLines } from "../../excerpt";
import type { Source } from "../../source";
import { diffLines } from "../lines";
import { type EditStep, fingerprintEdit } from "../request";
import { identifyReader } from "./anchors";
import { hasLine, listLines } from "./line-map";
import { hasWordCharacter, type TextLines } from "./sections";

/** A reading with its texts, which are loaded when they are asked for. They are empty once they have expired. */
export interface Sight {
  /** Those that were shown or written. */
  readonly lines: readonly LineRange[];
  readonly isOwn: boolean;
  /** The fingerprints of the edits that wrote the lines, or that were refused with them. */
  readonly edits: readonly string[];
  text(): string;
  /** Present if the lines were written by an edit. */
  readonly textBefore?: () => string;
}

const requests = new WeakMap<Context, (path: string) => readonly Sight[]>();

/**
 * A context for one request, in which each file's readings stay as they were first found. The request's own
 * refusals, and the edits that overtake it, are nothing that its author has seen.
 */
export function forOneRequest(context: Context): Context {
  const own = { ...context };
  requests.set(
    own,
    memoize((path) => sightsOf(path, context)),
  );
  return own;
}

/** Oldest first: the caller's own readings, and then everyone's, since an agent may read by another route. */
export function historiesOf({ path }: Source, context: Context): (readonly Sight[])[] {
  const all = requests.get(context)?.(path) ?? sightsOf(path, context);
  const own = all.filter(({ isOwn }) => isOwn);
  return own.length > 0 && own.length < all.length ? [own, all] : [all];
}

/** The readings as they were once each source was read. They include the edits that have overtaken its request. */
const latestSights = new WeakMap<Source, readonly Sight[]>();

/** Whether this very edit has been applied to the file before, by any caller, and not just been undone. */
export function wasApplied(step: EditStep, source: Source, context: Context): boolean {
  const sights = latestSights.get(source) ?? sightsOf(source.path, context);
  latestSights.set(source, sights);
  const sent = fingerprintEdit(step);
  const last = sights.findLast(({ edits, textBefore }) => textBefore && edits.includes(sent));
  return last !== undefined && last.textBefore?.() !== source.text;
}

function sightsOf(path: string, context: Context): Sight[] {
  const textOf = memoize((anchor) => loadAnchorSnapshot(context.env, anchor)?.text ?? "");
  const caller = identifyReader(context);
  return loadReadings(context.env, path).map(({ anchor, reader, lines, editOf, edits = [] }) => ({
    lines,
    edits,
    isOwn: reader === caller,
    text: () => textOf(anchor),
    textBefore: editOf ? () => textOf(editOf) : undefined,
  }));
}

export const overlaps = ({ lines }: Sight, { first, last }: LineRange) =>
  lines.some((each) => each.first <= last && first <= each.last);

export const linesAt = ({ text, lines }: TextLines) =>
  splitLines(text)
    .slice(lines.first - 1, lines.last)
    .map((line) => line.replace(/\r?\n$/, ""));

/** Finds one symbol in any text of its file. */
export type Finder = (text: string) => Promise<TextLines | undefined>;

/**
 * Where the symbol was last shown whole, and the readings since. Failing that, where its start or most of it was
 * first shown, as on a page, or where most of it was written. A few lines give nobody a text to send back.
 */
export async function lastSightOf(histories: readonly (readonly Sight[])[], word: string, find: Finder) {
  const shareOf = ({ lines }: Sight, was: TextLines) =>
    listLines(was.lines).filter((line) => lines.some((each) => hasLine(each, line))).length /
    listLines(was.lines).length;
  for (const isWritten of [false, true]) {
    for (const history of histories) {
      let found: { was: TextLines; since: readonly Sight[] } | undefined;
      for (const [index, sight] of [...history.entries()].reverse()) {
        // A parse is slow, and a text without the name cannot hold the symbol.
        const isWorthParsing = Boolean(sight.textBefore) === isWritten && sight.text().includes(word);
        const was = isWorthParsing ? await find(sight.text()) : undefined;
        if (!was) continue;
        const share = shareOf(sight, was);
        const showsStart = !isWritten && overlaps(sight, { first: was.lines.first, last: was.lines.first });
        if (share > 0.5 || showsStart) found = { was, since: history.slice(index + 1) };
        if (share === 1 || (found && isWritten)) break;
      }
      if (found) return found;
    }
  }
  // Its author knows it from some other tool, and the last reading is the best guess of when.
  const was = await find(histories[0]?.at(-1)?.text() ?? "");
  return was && { was, since: [] };
}

interface Change {
  readonly removed: readonly string[];
  readonly added: readonly string[];
  /** The lines that show it: those added, or those on both sides of a removal. */
  readonly proof: string;
  /** The lines that were removed, with the one on each side. */
  readonly setting: readonly string[];
}

/** Whether replacing a symbol, which is `now` there, by `wanted` would undo a change that was never shown. */
export async function undoesUnseen(
  { was, since }: { was: TextLines; since: readonly Sight[] },
  now: TextLines,
  wanted: string,
  find: Finder,
): Promise<boolean> {
  let known = linesAt(was);
  if (known.join("\n") === linesAt(now).join("\n")) return false;
  let outside: Change[] = [];
  let edits: Change[][] = [];
  const advance = (place: TextLines | undefined) => {
    const before = known;
    known = place ? linesAt(place) : known;
    return changesBetween(before, known);
  };
  for (const sight of since) {
    if (sight.textBefore) outside.push(...advance(await find(sight.textBefore())));
    const place = await find(sight.text());
    if (sight.textBefore) edits.push(advance(place));
    else if (place) {
      outside.push(...advance(place));
      const shown = known.map((line, at) =>
        sight.lines.some((each) => hasLine(each, place.lines.first + at)) ? line : "\0",
      );
      const isUnseen = ({ proof }: Change) => !`\n${shown.join("\n")}\n`.includes(`\n${proof}\n`);
      outside = outside.filter(isUnseen);
      edits = edits.map((changes) => changes.filter(isUnseen));
    }
  }
  outside.push(...advance(now));
  const lines = wanted.split(/\r?\n/);
  return outside.length > 0 || edits.some((changes) => isIgnorantOf(changes, linesAt(was), known, lines));
}

/** Callers that share a session take turns within so many readings, and each of those may cost a parse. */
const MOST_RECENT_SIGHTS = 30;

/**
 * Whether `wanted` was written from an older reading of the symbol than the last one. Callers that share a session
 * cannot be told apart, so the last reading may be another's. Such a text has most lines of the older one, nothing
 * of what has changed since, and a change of its own: without that, it is a revert.
 */
export async function isFromOlderReading(history: readonly Sight[], now: TextLines, wanted: string, find: Finder) {
  const recent = history.slice(-MOST_RECENT_SIGHTS);
  const [current, next] = [tellingLines(linesAt(now)), tellingLines(wanted.split("\n"))];
  let isStale = false;
  for (const [index, sight] of recent.entries()) {
    const was = await find(sight.text());
    if (!was || !overlaps(sight, was.lines)) continue;
    const read = tellingLines(linesAt(was));
    if (read.join("\n") === next.join("\n")) return false;
    if (isStale || sight.textBefore || 2 * read.filter((line) => next.includes(line)).length <= read.length) continue;
    const changes = changesBetween(read, current);
    if (next.some((line) => current.includes(line) && !read.includes(line))) continue;
    const written = recent.slice(index).flatMap((each) => (each.textBefore ? writtenLines(each) : []));
    isStale = changes.some(({ removed, added, setting }) => {
      const isAsRead = (line: string) => countIn(next, line) === countIn(read, line);
      const changed = [...removed, ...added].filter((line) => countIn(current, line) !== countIn(read, line));
      if (changed.length === 0 || !changed.every(isAsRead)) return false;
      // Lines that came by hand and were shown may well go when the lines beside them are rewritten.
      const isRewritten = !holdsLines(next, setting) && !added.some((line) => written.includes(line));
      return removed.length > 0 || !isRewritten;
    });
  }
  return isStale;
}

const tellingLines = (lines: readonly string[]) => lines.map((line) => line.trim()).filter(hasWordCharacter);

const writtenLines = ({ text, lines }: Sight) =>
  tellingLines(lines.flatMap((range) => linesAt({ text: text(), lines: range })));

const countIn = (lines: readonly string[], line: string) => lines.filter((each) => each === line).length;

const holdsLines = (lines: readonly string[], part: readonly string[]) =>
  `\n${lines.join("\n")}\n`.includes(`\n${part.join("\n")}\n`);

function changesBetween(before: readonly string[], after: readonly string[]): Change[] {
  const cut = (lines: readonly string[], { first, last }: LineRange) => lines.slice(Math.max(0, first - 1), last);
  return diffLines(`${before.join("\n")}\n`, `${after.join("\n")}\n`).map((hunk) => {
    const [removed, added] = [cut(before, hunk.before), cut(after, hunk.after)];
    const proof = added.length > 0 ? added : cut(after, { first: hunk.after.last, last: hunk.after.first });
    const setting = cut(before, { first: hunk.before.first - 1, last: hunk.before.last + 1 });
    return { removed, added, proof: proof.join("\n"), setting };
  });
}

/**
 * An edit through pith may be the author's own, or that of another agent in the same session. The new text tells:
 * its author knows the edit if it keeps something that the edit brought, or only revises the lines that it changed.
 */
function isIgnorantOf(
  changes: readonly Change[],
  read: readonly string[],
  current: readonly string[],
  wanted: readonly string[],
): boolean {
  const [now, next] = [tellingLines(current), tellingLines(wanted)];
  const [removed, added] = [
    tellingLines(changes.flatMap((each) => each.removed)),
    tellingLines(changes.flatMap((each) => each.added)),
  ];
  const surplus = (line: string) => countIn(next, line) - countIn(now, line);
  const brought = added.filter((line) => now.includes(line) && countIn(added, line) > countIn(removed, line));
  if (brought.some((line) => surplus(line) >= 0)) return false;
  if (removed.some((line) => surplus(line) > 0)) return true;
  if (brought.length > 0)
    return (
      added.length > removed.length || tellingLines(read).some((line) => surplus(line) < 0 && !added.includes(line))
    );
  // What is left is an edit of indentation, order or punctuation, which a stale text takes back to the letter.
  return changes.some(
    ({ removed, proof }) =>
      removed.length > 0 && holdsLines(wanted, removed) && !holdsLines(wanted, [proof]) && holdsLines(current, [proof]),
  );
}
