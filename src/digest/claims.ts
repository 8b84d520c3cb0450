import type { ByteSource } from "../text/bytes";
import { clipMiddle } from "../text/clip";
import { LineReader } from "../text/lines";
import { type Fact, Rank } from "./fact";
import { focusFacts } from "./focus";
import type { Claim, ClaimedRange, Hints } from "./shape";
import { SHAPES } from "./shapes";
import { askShapes, shapesNamed } from "./shapes/ask";
import { claimPrefixed } from "./shapes/ci/prefixes";
import { readCiLog } from "./shapes/ci/read";
import { serviceOf } from "./shapes/ci/services";
import { claimAsLog } from "./shapes/log/index";
import { claimVerdicts } from "./shapes/tests/verdicts";
import { Stream } from "./stream";

/** The facts of one claim. */
export interface Section {
  /** Absent for facts that no shape found, such as the lines in focus. */
  readonly shape?: string;
  readonly facts: readonly Fact[];
  /** The lines that the shape claimed, where it read the stream itself and not a part of it. */
  readonly lines?: readonly ClaimedRange[];
}

/** All that the shapes found in one stream. */
export interface StreamReading {
  readonly lineCount: number;
  /** In the order of the view. */
  readonly sections: readonly Section[];
  readonly retrieval: string | undefined;
}

export function readStream(source: ByteSource, hints: Hints): StreamReading {
  const service = serviceOf(source);
  if (service) {
    const reader = new LineReader(source);
    const { lineCount, sections, retrieval } = readCiLog(reader, service, hints);
    const whole: Section = { shape: "ci", facts: [], lines: [[1, lineCount]] };
    return { lineCount, sections: withFocus([...sections, whole], reader, hints.focus), retrieval };
  }
  const stream = new Stream(source);
  const claims: (Section & Partial<Claim>)[] = [
    // Source may quote any tool's output, and is still source.
    ...askShapes(stream, hints.printsFiles ? shapesNamed("page") : [], hints),
    ...(stream.hasLinesLeft ? claimPrefixed(stream, hints) : []),
    // Where every line starts with a time, only a table could be anything but a log.
    ...askShapes(stream, stream.sample === "\n" ? shapesNamed("table") : SHAPES, hints),
  ];
  const isRest = claims.length > 0;
  const run = claims.find(({ shape }) => shape === "tests");
  const looksGreen = !hints.failed && !hints.printsFiles && !run?.facts.some(({ failures }) => failures);
  const verdicts = looksGreen && stream.hasLinesLeft ? claimVerdicts(stream, run !== undefined) : undefined;
  if (verdicts) {
    stream.take(verdicts.lines);
    claims.unshift({ ...verdicts, shape: "log" });
  }
  if (stream.hasLinesLeft) claims.push({ ...claimAsLog(stream, hints, isRest), shape: "log" });
  return {
    lineCount: stream.survey.lineCount,
    sections: withFocus(claims, stream.reader, hints.focus),
    retrieval: claims.find(({ retrieval }) => retrieval)?.retrieval,
  };
}

/** A shape may know better what a match is, as a row of JSON is. Otherwise it is a line. */
function withFocus(
  sections: readonly (Section & Partial<Claim>)[],
  reader: LineReader,
  focus: string | undefined,
): readonly Section[] {
  const isFocused = sections.some(({ facts }) => facts.some(({ wordings }) => wordings[0]?.rank === Rank.focus));
  if (!focus?.trim() || isFocused) return sections;
  const focused = focusFacts(reader, focus);
  const lines = new Set(focused.filter(({ label }) => label === "line").map(({ lines }) => lines[0]));
  const isRepeat = (fact: Fact) => fact.label === "line" && fact.lines[0] === fact.lines[1] && lines.has(fact.lines[0]);
  return [
    { facts: focused.map((fact) => withOwner(fact, sections)) },
    ...sections.map((section) => ({ ...section, facts: section.facts.filter((fact) => !isRepeat(fact)) })),
  ];
}

function withOwner(fact: Fact, claims: readonly Partial<Claim>[]): Fact {
  const owner = fact.label === "line" && claims.map(({ ownerOf }) => ownerOf?.(fact.lines[0])).find(Boolean);
  if (!owner) return fact;
  const told = (text: string) => (text.includes(owner) ? text : `${text}  (in ${clipMiddle(owner, 120)})`);
  return { ...fact, wordings: fact.wordings.map((wording) => ({ ...wording, text: told(wording.text) })) };
}
