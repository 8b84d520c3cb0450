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

const PYTHON = /^([ |]*)File "(.+", line \d+)/;
const GO_PLACE = /^(?:\t| {6})(\S.*\.(?:go|s):\d+)(?: |$)/;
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
const ELISION =
  /^[\s|]*(?:\.\.\. ?\d+ (?:more|common frames|lines matching|levels|frames)|\[Previous line repeated|--- End of |- (?:locked|waiting|parking) )/;

/** The frame that starts at a line, if one does. */
export function frameAt(lines: readonly Line[], index: number): StackFrame | undefined {
  const text = lines[index]?.text ?? "";
  const next = lines[index + 1]?.text ?? "";
  const goPlace = /\)$|^created by /.test(text) && GO_PLACE.exec(next)?.[1];
  if (goPlace) return frameOf(`${text.replace(/\([^()]*\)$| in goroutine \d+$/, "")} ${goPlace}`, goPlace, 2);
  if (!/^[\s#=]/.test(text)) return undefined;
  const [, margin, place] = PYTHON.exec(text) ?? [];
  if (margin !== undefined) {
    let count = 1;
    while (lines[index + count]?.text.startsWith(`${margin}  `)) count++;
    const frame = frameOf(text.slice(margin.length), place, count);
    return count > 1 ? { ...frame, source: next.slice(margin.length).trim() } : frame;
  }
  if (RUST_CALL.test(text)) {
    const at = RUST_PLACE.exec(next)?.[1];
    return at ? frameOf(`${text} at ${at}`, at, 2) : { ...frameOf(text, undefined, 1), kind: "library" };
  }
  if (ELISION.test(text)) return { text: text.trim(), place: undefined, kind: "elision", lineCount: 1 };
  return ONE_LINE.some((pattern) => pattern.test(text)) ? frameOf(text, findFrameLocation(text), 1) : undefined;
}

function frameOf(line: string, place: string | undefined, lineCount: number): StackFrame {
  const text = line.trim();
  return { text, place, lineCount, kind: isLibraryFrame(text) ? "library" : "user" };
}
