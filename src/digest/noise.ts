// Tells noise from data, for a reader that may parse what it gets. The burden of proof is on noise: a line is noise
// only if a shape of noise claims it, or if it bears the marks of a log.

import type { ByteSource } from "../text/bytes";
import { sumBy } from "../text/lists";
import type { OutputKind, Section } from "./shape";
import { findTemplates } from "./shapes/log/templates";
import { type Line, Stream } from "./stream";

/**
 * What may be shortened, where not everything may. The two differ on lines that are known to be neither noise nor
 * data: `noise` must keep them, and `all-but-data` need not.
 */
export type Licence = "noise" | "all-but-data";

type Kind = "noise" | "data" | "unknown";

/** What a claim shows its lines to be, by what its shape reads. */
const CLAIMED_AS: Record<OutputKind, Kind | undefined> = {
  data: "data",
  failures: "noise",
  progress: "noise",
  nested: "noise",
  anything: undefined,
};
/** `{"Action":"pass"}`: whoever asks a test runner or a logger for JSON means to parse it. */
const JSON_LINE = /^\[?\{"/;
/** `12:00:01 WARN slow`, `[info] ready`, `ts=5 level=debug` */
const LEVEL =
  /^(?:\S+\s+){0,6}?(?:[[<]?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)[\]>:\s]|\[(?:debug|info|warn|error)\]|level=\w)/;
/** `2026-03-01 12:00:01 cache warmed`, or an access log. A comma or a bar after the time makes a row of data. */
const STAMP =
  /^\[?(?:[\d/-]{5,10}[T ]|[A-Z][a-z]{2} [ \w,]{1,8} )?\d\d?:\d\d:\d\d(?:[.,]\d+)?[\w:+-]*\]? +(?!\|)\S.* [A-Za-z]|^\S+ \S+ \S+ \[\d\d\/\w{3}\/\d{4}:/;
/** `@shop/cart test: ` or `cart:build: ` before each line of a check or a build, and `$ tsc` where one starts. */
const TASK = /^[\w@/.-]+[ :](?:test|build|lint|typecheck)(?::[\w-]+)?:(?: |$)|^\$ \w/;
const MARKED_WIDTH = 240;

/** Whether `view` may stand for the stream. Most of the stream must be what the licence covers. */
export function mayShorten(source: ByteSource, sections: readonly Section[], view: string, licence: Licence): boolean {
  const lines = sortLines(new Stream(source), sections);
  const size = (kind: Kind) => sumBy(lines[kind], ({ text }) => text.length);
  if (licence === "all-but-data") return size("data") < size("noise") + size("unknown");
  // The view must show in full every line that is not noise.
  const others = [...lines.data, ...lines.unknown];
  return size("noise") > size("data") + size("unknown") && others.every(({ text }) => view.includes(text.trim()));
}

/** Sorts lines by the shape that claimed them, and the rest by whether they look logged. */
function sortLines(stream: Stream, sections: readonly Section[]): Record<Kind, Line[]> {
  const claimed = findClaimedKinds(sections, stream.survey.lineCount);
  // A listing or a list of commits may start each line with a time too, but only a log repeats itself.
  const isRepetitive = findTemplates(stream.survey.forms).length <= stream.survey.lineCount / 2;
  const isLogged = (text: string) => LEVEL.test(text) || TASK.test(text) || (isRepetitive && STAMP.test(text));
  const sorted: Record<Kind, Line[]> = { noise: [], data: [], unknown: [] };
  for (const line of stream.lines()) {
    const start = line.text.slice(0, MARKED_WIDTH);
    const kind = JSON_LINE.test(start) ? "data" : (claimed[line.number] ?? (isLogged(start) ? "noise" : "unknown"));
    sorted[kind].push(line);
  }
  return sorted;
}

/** The kind of each claimed line, by its number. */
function findClaimedKinds(sections: readonly Section[], lineCount: number): (Kind | undefined)[] {
  const kinds = new Array<Kind | undefined>(lineCount + 1);
  for (const { shape, lines = [], isTestRun } of sections) {
    const kind = shape && CLAIMED_AS[shape.reads ?? "data"];
    if (!kind) continue;
    // What tests print between the first and the last line of their run belongs to the run.
    const [first, last] = [lines[0]?.[0], lines.at(-1)?.[1]];
    const ranges = isTestRun && first && last ? [[first, last] as const] : lines;
    for (const [from, to] of ranges) kinds.fill(kind, from, to + 1);
  }
  return kinds;
}
