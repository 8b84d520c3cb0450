import type { ByteSource } from "../../../text/bytes";
import { plainLine, stripEscapes } from "../../../text/escapes";
import { blocks, type LineSpan, NEWLINE } from "../../../text/lines";
import type { Service } from "./services";

/** A line of a CI log as its tool printed it. It is not masked yet. */
export interface Unwrapped extends LineSpan {
  readonly text: string;
  readonly hadPrefix: boolean;
  readonly job: string | undefined;
  readonly step: string | undefined;
}

/** `gh` spells the escape character out. */
const SPELLED_ESCAPE = /\^\[(?:\[[\d;?]*[A-Za-z]|\(B)/g;

/** Every line, or those from `first` on. */
export function* unwrap(source: ByteSource, { prefix }: Service, first?: Unwrapped): Generator<Unwrapped> {
  let line = first ? first.line - 1 : 0;
  let [job, step] = [first?.job, first?.step];
  for (const { bytes, start, skipped } of blocks(source, first?.start)) {
    for (let from = 0; from < bytes.length; ) {
      const to = bytes.indexOf(NEWLINE, from);
      const raw = stripEscapes(bytes.toString("utf8", from, to));
      const found = prefix.exec(raw);
      if (found?.[1]) [, job, step] = found;
      // The later lines of a message have the columns and no time.
      const columns = job === undefined ? "" : `${job}\t${step}\t`;
      const own = raw.slice(found?.[0].length ?? (raw.startsWith(columns) ? columns.length : 0));
      const text = plainLine(own.includes("^[") ? own.replace(SPELLED_ESCAPE, "") : own);
      yield {
        line: ++line,
        start: start + from,
        end: start + to + skipped,
        text,
        hadPrefix: found !== null,
        job,
        step,
      };
      from = to + 1;
    }
  }
}
