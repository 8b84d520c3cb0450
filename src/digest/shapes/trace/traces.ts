import type { NonEmpty } from "../../../text/lists";
import type { Line } from "../../stream";
import { frameAt, type StackFrame } from "./frames";
import { endOfMessage, isTimed, startOfMessage } from "./messages";

/** One error: a run of frames, and what is said on either side of it. */
export interface Stack {
  readonly before: readonly string[];
  readonly frames: readonly StackFrame[];
  readonly after: readonly string[];
  readonly isInnermostLast: boolean;
}

/** An error with the chain of its causes. */
export interface Trace {
  readonly first: number;
  last: number;
  readonly stacks: NonEmpty<Stack>;
  /** The log's line that carries the message. It stays with the log. */
  readonly logged: string | undefined;
}

const LINK =
  /^[\s|]*(?:Caused by|Suppressed:|\[cause\]|\[errors\]|During handling of|The above exception|Next |Previous (?:read|write) at |Goroutine \d+ \(\w+\) created at)/;

export function findTraces(lines: readonly Line[]): { traces: Trace[]; claimed: number[] } {
  const traces: Trace[] = [];
  const claimed: number[] = [];
  const texts = (from: number, to: number) => lines.slice(from, to).map(({ text }) => text);
  let free = 0;
  for (let index = 0; index < lines.length; ) {
    const frames: StackFrame[] = [];
    const top = index;
    for (let frame = frameAt(lines, index); frame; frame = frameAt(lines, index)) {
      frames.push(frame);
      index += frame.lineCount;
    }
    if (!frames.some(({ place }) => place)) {
      index = Math.max(index, top + 1);
      continue;
    }
    const isPython = frames[0]?.text.startsWith("File ") ?? false;
    const start = startOfMessage(lines, top, free);
    const end = endOfMessage(lines, index, isPython);
    const before = texts(start, top);
    const isInnermostLast = isPython && !before.some((text) => text.includes("most recent call first"));
    const stack = { before, frames, after: texts(index, end), isInnermostLast };
    const [first = 0, last = 0] = [lines[start]?.number, lines[end - 1]?.number];
    const open = traces.at(-1);
    const isLinked = !isPython && texts(free, start).every((text) => text === "") && /^\s+\S/.test(before[0] ?? "");
    if (open && first - open.last <= 2 && (isLinked || before.some((text) => LINK.test(text)))) {
      open.stacks.push(stack);
      open.last = last;
    } else {
      const above = lines[top - 1]?.text ?? "";
      traces.push({ first, last, stacks: [stack], logged: start === top && isTimed(above) ? above : undefined });
    }
    for (const { number } of lines.slice(start, end)) claimed.push(number);
    index = free = end;
  }
  return { traces, claimed };
}
