import { clip, clipMiddle } from "../../../text/clip";
import { distinctBy, groupBy } from "../../../text/lists";
import { pluralize } from "../../../text/words";
import { isInTest } from "../../recognise/location";
import type { StackFrame } from "./frames";
import type { Stack } from "./traces";

/** How much of a stack one wording holds. */
export interface TraceDepth {
  readonly frames: number;
  readonly said: number;
  readonly width: number;
  readonly quotesSource: boolean;
}

/** A line of a wording, and whether it is the tool's. */
export interface TraceRow {
  readonly text: string;
  readonly isShown: boolean;
}

const DECORATION = /^[\s^{}\]|+,-]*$|^Node\.js v|^[Ss]tack (?:back)?trace:|^note: Some details|^\s*\+[-+]+ \d/;

export function saidIn(lines: readonly string[]): string[] {
  return lines.filter((text) => !DECORATION.test(text));
}

/** The frames that a reader would look at, from the innermost. One that recursion repeats counts once. */
export function ownFrames({ frames, isInnermostLast }: Stack): StackFrame[] {
  const ordered = isInnermostLast ? frames.toReversed() : frames;
  const own = ordered.filter(({ kind }) => kind === "user");
  const library = ordered.filter(({ kind }) => kind === "library");
  const telling = own.length > 0 ? own : [...library.filter(({ text }) => isInTest(text)), ...library.slice(0, 2)];
  return distinctBy(telling, identityOf);
}

export function identityOf({ place, text }: StackFrame): string {
  return place ?? text;
}

export function wordStack(stack: Stack, depth: TraceDepth): TraceRow[] {
  const shown = (text: string): TraceRow => ({ text, isShown: true });
  const say = (lines: readonly string[]) =>
    saidIn(lines)
      .slice(0, depth.said)
      .map((text) => shown(clipMiddle(text, depth.width)));
  const own = ownFrames(stack);
  const kept = new Set(own.slice(0, depth.frames));
  const seen = new Set([...kept].map(identityOf));
  const rows = say(stack.before);
  let skipped: StackFrame[] = [];
  const countSkipped = () => {
    const reasonOf = (frame: StackFrame) =>
      frame.kind === "library" ? "library" : seen.has(identityOf(frame)) ? "repeated" : "other";
    const counts = [...groupBy(skipped, reasonOf)].map(([reason, { length }]) => pluralize(length, `${reason} frame`));
    if (counts.length > 0) rows.push({ text: `  … ${counts.join(", ")}`, isShown: false });
    skipped = [];
  };
  for (const frame of stack.frames) {
    if (kept.has(frame) || frame.text.includes("[Previous line repeated")) {
      countSkipped();
      rows.push(shown(`  ${clipMiddle(frame.text, 240)}`));
      if (frame.source && depth.quotesSource) rows.push(shown(`    ${clip(frame.source, 160)}`));
    } else if (frame.kind !== "elision") skipped.push(frame);
  }
  countSkipped();
  return [...rows, ...say(stack.after)];
}
