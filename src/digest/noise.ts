// Tells noise from data, for a reader that may parse what it gets. The burden of proof is on noise: a line is noise
// only if a shape of noise claims it, or if it bears the marks of a log.

import type { ByteSource } from "../text/bytes";
import { sumBy } from "../text/lists";
import type { Section } from "./claims";
import { templatesOf } from "./shapes/log/templates";
import { type Line, Stream } from "./stream";

/** What may be shortened, where not everything may. Output that no shape knows is neither noise nor data. */
export type Licence = "noise" | "all-but-data";

type Kind = "noise" | "data" | "unknown";

const NOISE_SHAPES = ["tests", "diagnostics", "trace", "progress", "ci"];
/** These take whatever is left, so their claim proves nothing. */
const FALLBACK_SHAPES = ["log", "page"];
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

/** Whether `view` may stand for the stream. Under the licence for noise, it must show every other line in full. */
export function mayShorten(source: ByteSource, sections: readonly Section[], view: string, licence: Licence): boolean {
  const lines = sortLines(new Stream(source), sections);
  const size = (kind: Kind) => sumBy(lines[kind], ({ text }) => text.length);
  if (licence === "all-but-data") return size("data") < size("noise") + size("unknown");
  const others = [...lines.data, ...lines.unknown];
  return size("noise") > size("data") + size("unknown") && others.every(({ text }) => view.includes(text.trim()));
}

function sortLines(stream: Stream, sections: readonly Section[]): Record<Kind, Line[]> {
  const claimed = claimedKinds(sections, stream.survey.lineCount);
  // A listing or a list of commits may start each line with a time too, but only a log repeats itself.
  const isRepetitive = templatesOf(stream.survey.forms).length <= stream.survey.lineCount / 2;
  const isLogged = (text: string) => LEVEL.test(text) || TASK.test(text) || (isRepetitive && STAMP.test(text));
  const sorted: Record<Kind, Line[]> = { noise: [], data: [], unknown: [] };
  for (const line of stream.lines()) {
    const start = line.text.slice(0, MARKED_WIDTH);
    const kind = JSON_LINE.test(start) ? "data" : (claimed[line.number] ?? (isLogged(start) ? "noise" : "unknown"));
    sorted[kind].push(line);
  }
  return sorted;
}

/** By line number. What tests print between the first and the last line of their run belongs to the run. */
function claimedKinds(sections: readonly Section[], lineCount: number): (Kind | undefined)[] {
  const kinds = new Array<Kind | undefined>(lineCount + 1);
  for (const { shape, lines = [] } of sections) {
    if (shape === undefined || FALLBACK_SHAPES.includes(shape)) continue;
    const [first, last] = [lines[0]?.[0], lines.at(-1)?.[1]];
    const ranges = shape === "tests" && first && last ? [[first, last] as const] : lines;
    for (const [from, to] of ranges) kinds.fill(NOISE_SHAPES.includes(shape) ? "noise" : "data", from, to + 1);
  }
  return kinds;
}
