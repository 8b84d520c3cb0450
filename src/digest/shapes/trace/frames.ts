// Reads one frame of a stack trace, in the format of any common runtime.

import { isLibraryFrame } from "../../recognise/library";
import { findFrameLocation } from "../../recognise/location";
import type { Line } from "../../stream";

export interface StackFrame {
  /** The call and its place, on one line. */
  readonly text: string;
  readonly place: string | undefined;
  /** The source that Python quotes. */
  readonly source?: string;
  /** `elision` is the runtime's own word that it left frames out. */
  readonly kind: "user" | "library" | "elision";
  readonly lineCount: number;
}

/** Whether a sample may hold a frame. */
export const LIKE_A_FRAME =
  /\n[ \t]+at \S.*[\d)]|File ".*", line \d|\n\t\S.*(?:\.go:\d|:\d+: in | line \d)|:\d+:in [`']|\n *#\d+ +(?:0x|\/)|\.exs?:\d+: |\.go:\d+ \+0x|== +at 0x/;

/** `  File "a.py", line 4, in run`, perhaps behind the bars of an exception group. */
const PYTHON = /^([ |]*)File "(.+", line \d+)/;
/** The second line of a Go frame: a tab and `/app/main.go:4 +0x1d`. */
const GO_PLACE = /^(?:\t| {6})(\S.*\.(?:go|s):\d+)(?: |$)/;
/** `   3: shop::total`, with its place on the next line. */
const RUST_CALL = /^ {1,4}\d+: +(?:0x[\da-f]+ - )?(?:<|[\w{}[\]]+::|\w+$)/;
const RUST_PLACE = /^ {8,}at (\S+)$/;
const ONE_LINE = [
  /^\s+at (?:\S.*(?:\)|:\d+|:line \d+)|\S+\) ~?\[.*\])(?: \{|,)?$/, // Node, the JVM, .NET
  /^\s+(?:from )?\S+:\d+:in [`']/, // Ruby
  /^\s*#\d+ +(?:0x[\da-f]+ |\S+\(\d+\): |\{main\}|\[internal function\])/, // sanitizers, gdb, PHP
  /^==\d+== +(?:at|by) 0x[\dA-F]+: /, // Valgrind
  /^\t(?:\S+:(?:\d+:)? in |\S.* called at \S+ line \d+$)/, // Lua, Perl
  /^ {4}(?:\(\w+ [\w.-]+\) )?\S+\.(?:exs?|erl):\d+: /, // Elixir
];
/** `... 12 more`, `[Previous line repeated 9 more times]`, or a thread dump's `- locked <0x1>`. */
const ELISION =
  /^[\s|]*(?:\.\.\. ?\d+ (?:more|common frames|lines matching|levels|frames)|\[Previous line repeated|--- End of |- (?:locked|waiting|parking) )/;

/** The frame that starts at a line, if one does. */
export function frameAt(lines: readonly Line[], index: number): StackFrame | undefined {
  const text = lines[index]?.text ?? "";
  const next = lines[index + 1]?.text ?? "";
  const goPlace = /\)$|^created by /.test(text) && GO_PLACE.exec(next)?.[1];
  if (goPlace) return makeFrame(`${text.replace(/\([^()]*\)$| in goroutine \d+$/, "")} ${goPlace}`, goPlace, 2);
  if (!/^[\s#=]/.test(text)) return undefined;
  const [, margin, place] = PYTHON.exec(text) ?? [];
  if (margin !== undefined) {
    let count = 1;
    while (lines[index + count]?.text.startsWith(`${margin}  `)) count++;
    const frame = makeFrame(text.slice(margin.length), place, count);
    return count > 1 ? { ...frame, source: next.slice(margin.length).trim() } : frame;
  }
  if (RUST_CALL.test(text)) {
    const at = RUST_PLACE.exec(next)?.[1];
    return at ? makeFrame(`${text} at ${at}`, at, 2) : { ...makeFrame(text, undefined, 1), kind: "library" };
  }
  if (ELISION.test(text)) return { text: text.trim(), place: undefined, kind: "elision", lineCount: 1 };
  return ONE_LINE.some((pattern) => pattern.test(text)) ? makeFrame(text, findFrameLocation(text), 1) : undefined;
}

function makeFrame(line: string, place: string | undefined, lineCount: number): StackFrame {
  const text = line.trim();
  return { text, place, lineCount, kind: isLibraryFrame(text) ? "library" : "user" };
}
