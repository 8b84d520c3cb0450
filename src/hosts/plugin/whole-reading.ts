// Tells whether a model has seen all of a file, which it must before it writes that file whole. Claude Code's mod runs
// this too, so it imports nothing of Node's.

import type { Call, Turn } from "../../fold/history";

/** The number that a read tool puts before a line, as in `12\t` in Claude Code and `12: ` in opencode. */
const LINE_NUMBER = /^ *\d+(?:[\t→]|:(?: |$))/;
/** Claude Code's Read stops after this many lines, and does not say so. */
const MOST_LINES = 2000;
/** Read tools cut long lines, so only their starts are compared. */
const COMPARED_CHARACTERS = 200;
/** What hosts say of a read that left text out, at the end of its result or in a note after it. */
const LEFT_OUT = /Use offset=\d|exceeds \S+ limit|PARTIAL view|unchanged since/;
/** How much of the end of a result is searched for that. */
const NOTICE_CHARACTERS = 1000;

/** The calls of the host's own tools that showed, or wrote, all of the file that they name. */
export function wholeFileCalls(turns: readonly Turn[]): Call[] {
  return turns.flatMap(({ calls, after }) => {
    const notes = after.map(({ text }) => text).join("\n");
    return calls.filter((call) => call.result?.isError === false && isWhole(call, notes));
  });
}

function isWhole({ tool, input, result }: Call, notes: string): boolean {
  if (!/^read$/i.test(tool)) return /^write$/i.test(tool);
  const { offset, limit } = Object(input);
  const text = result?.text ?? "";
  const isCut = LEFT_OUT.test(text.slice(-NOTICE_CHARACTERS)) || LEFT_OUT.test(notes);
  return !isCut && (offset ?? 1) <= 1 && text.split("\n").length < (limit || MOST_LINES);
}

/**
 * Whether the results hold each line of `text`. A long file is read in pages, and any file may be read by the shell.
 */
export function showsEveryLine(turns: readonly Turn[], text: string): boolean {
  const start = (line: string) => line.trim().slice(0, COMPARED_CHARACTERS);
  const lines = turns.flatMap(({ calls }) => calls).flatMap(({ result }) => result?.text.split("\n") ?? []);
  const shown = new Set(["", ...lines.flatMap((line) => [start(line), start(line.replace(LINE_NUMBER, ""))])]);
  return text.split("\n").every((line) => shown.has(start(line)));
}

/** What the model is told in place of the write. */
export function unseenRefusal(path: string): string {
  return `[pith] ${path} was not written: its text was folded out of this conversation. Read all of it again first, in pages if it is long.`;
}
