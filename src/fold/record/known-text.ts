// Works out what is known of a file's present text, by replaying its reads, writes and edits.
// A file is known as pieces: runs of lines that stand together in it.

import type { FileEvent, FileHistory } from "./file-events";

export interface KnownLine {
  readonly text: string;
  /** The last action that showed or wrote it, as an index of the actions. */
  readonly seenAt: number;
  /** The last action that wrote it. */
  readonly writtenAt?: number;
}

export interface KnownPiece {
  /** Roughly where it begins. It only orders the pieces. */
  readonly start: number;
  readonly lines: readonly KnownLine[];
}

type Showing = Extract<FileEvent, { text: string }>;
type Edit = Extract<FileEvent, { type: "edit" }>;

/** How many of a file's latest events are replayed. This bounds the work. */
const REPLAYED_EVENTS = 80;
const MOST_NEW_CHARACTERS = 200_000;
const NUMBERED = /^ *(\d+)(?:→|\t|: ?|\| ?)/;
/** The line at which Claude Code stops a read without saying so. */
const SILENT_CUT = 2000;

export const joinKnownLines = (lines: readonly KnownLine[]) => lines.map(({ text }) => text).join("\n");

/** Whether a line can mark a place. One such as `}` stands in many places, and so marks none. */
const isTelling = (line: string) => line.trim().length > 8;

/** What is known of a file after its events, in the file's order. `isWhole`: one piece holds all of it. */
export function replayFile({ events }: FileHistory): { pieces: KnownPiece[]; isWhole: boolean } {
  let [pieces, isWhole] = [[] as KnownPiece[], false];
  /** When each line was last written, so that reading it again does not make it look untouched. */
  const written = new Map<string, number>();
  for (const event of events.slice(-REPLAYED_EVENTS)) {
    if (event.type === "ask") continue;
    if (event.type === "change") [pieces, isWhole] = [[], false];
    else if (event.type === "edit") {
      for (const line of event.new.split("\n")) written.set(line, event.at);
      const edited = pieces.map((piece) => edit(piece, event));
      const wasFound = edited.some(Boolean);
      // An edit that fits nowhere in a file that was known whole shows that something else has changed it.
      const others =
        isWhole && !wasFound ? [] : pieces.flatMap((piece, at) => edited[at] ?? withoutLinesOf(piece, event.old));
      const added =
        !wasFound && event.new.includes("\n")
          ? [{ start: Infinity, lines: writtenLines(event.new.split("\n"), event) }]
          : [];
      [pieces, isWhole] = [[...others, ...added], isWhole && wasFound];
    } else {
      const piece = toKnownPiece(event, written);
      if (event.isWhole && (event.type === "write" || piece.lines.length !== SILENT_CUT))
        [pieces, isWhole] = [[piece], true];
      else if (!isWhole) pieces = [...pieces.flatMap(without(piece)), piece];
      else {
        const whole = pieces[0] && seenAgain(pieces[0], piece);
        [pieces, isWhole] = [[whole ?? piece], whole !== undefined];
      }
    }
  }
  return { pieces: pieces.filter(({ lines }) => lines.length > 0).sort((a, b) => a.start - b.start), isWhole };
}

function toKnownPiece(event: Showing, written: Map<string, number>): KnownPiece {
  const { type, text, firstLine, at } = event;
  const all = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  // A host's numbered lines may follow a tag or two. Numbers that do not count up from the first line are the text's own.
  const first =
    type === "read" ? all.slice(0, 4).findIndex((line) => Number(NUMBERED.exec(line)?.[1]) === firstLine) : -1;
  const rest = all.slice(Math.max(0, first));
  const end = rest.findIndex((line, index) => Number(NUMBERED.exec(line)?.[1]) !== firstLine + index);
  const isNumbered = first >= 0 && (end < 0 || rest.length - end < 8);
  const texts = isNumbered ? rest.slice(0, end < 0 ? undefined : end).map((line) => line.replace(NUMBERED, "")) : all;
  if (type === "write") for (const line of texts) written.set(line, at);
  const lines = texts.map((line) => ({
    text: line,
    seenAt: at,
    writtenAt: isTelling(line) ? written.get(line) : undefined,
  }));
  return { start: firstLine, lines };
}

/** Marks a part as seen again. There is no result if the whole lacks that part, and so has changed. */
function seenAgain(whole: KnownPiece, part: KnownPiece): KnownPiece | undefined {
  const text = joinKnownLines(whole.lines);
  const found = text.indexOf(joinKnownLines(part.lines));
  if (found < 0) return undefined;
  const first = text.slice(0, found).split("\n").length - 1;
  const seenAt = (line: KnownLine, index: number) => part.lines[index - first]?.seenAt ?? line.seenAt;
  return { ...whole, lines: whole.lines.map((line, index) => ({ ...line, seenAt: seenAt(line, index) })) };
}

/** Cuts from an older piece the stretch that a newer one covers: from the first to the last line that they share. */
function without(newer: KnownPiece): (older: KnownPiece) => KnownPiece[] {
  const shown = new Set(newer.lines.map(({ text }) => text));
  return (older) => {
    const { start, lines } = older;
    const isShared = (_: KnownLine, index: number) => {
      const three = lines.slice(index, index + 3);
      return three.some(({ text }) => isTelling(text)) && three.every(({ text }) => shown.has(text));
    };
    const [first, last] = [lines.findIndex(isShared), lines.findLastIndex(isShared)];
    if (first < 0) return [older];
    const after = { start: newer.start + newer.lines.length, lines: lines.slice(last + 3) };
    return [{ start: Math.min(start, newer.start - 1), lines: lines.slice(0, first) }, after];
  };
}

const writtenLines = (texts: readonly string[], { at }: Edit) =>
  texts.map((text) => ({ text, seenAt: at, writtenAt: at }));

/** There is no result if the old text is not in the piece, if it is not known which place changed, or past the bound. */
function edit({ start, lines }: KnownPiece, event: Edit): KnownPiece | undefined {
  const parts = joinKnownLines(lines).split(event.old);
  if (parts.length === 1 || (parts.length > 2 && !event.isEverywhere)) return undefined;
  if (parts.length * event.new.length > MOST_NEW_CHARACTERS) return undefined;
  const above = (parts[0] ?? "").split("\n").length - 1;
  const below = (parts.at(-1) ?? "").split("\n").length - 1;
  const texts = parts.join(event.new).split("\n");
  // Only what the edit itself spelled out is known afresh. A line that it changed in part keeps its age.
  const spelled = new Set(event.new.split("\n"));
  const oldest = lines
    .slice(above, lines.length - below)
    .reduce((least, { seenAt }) => Math.min(least, seenAt), event.at);
  const changed = writtenLines(texts.slice(above, texts.length - below), event).map((line) =>
    spelled.has(line.text) ? line : { ...line, seenAt: oldest, writtenAt: parts.length > 2 ? undefined : event.at },
  );
  return { start, lines: [...lines.slice(0, above), ...changed, ...lines.slice(lines.length - below)] };
}

/** Splits a piece around every line that an edit may have touched. */
function withoutLinesOf({ start, lines }: KnownPiece, old: string): KnownPiece[] {
  const telling = old
    .split("\n")
    .map((line) => line.trim())
    .filter((line, _, all) => line && (all.length < 3 || isTelling(line)));
  const [whole, ends] = [new Set(telling), [telling[0], telling.at(-1)].filter((end) => end !== undefined)];
  const pieces: { start: number; lines: KnownLine[] }[] = [{ start, lines: [] }];
  for (const [index, line] of lines.entries()) {
    const isTouched = whole.has(line.text.trim()) || ends.some((end) => line.text.includes(end));
    if (isTouched) pieces.push({ start: start + index + 1, lines: [] });
    else pieces.at(-1)?.lines.push(line);
  }
  // The short lines beside a cut, or at a piece's end, may have been part of the edit.
  const tells = ({ text }: KnownLine) => isTelling(text);
  return pieces.map((piece) => ({
    start: piece.start,
    lines: piece.lines.slice(Math.max(0, piece.lines.findIndex(tells)), piece.lines.findLastIndex(tells) + 1),
  }));
}
