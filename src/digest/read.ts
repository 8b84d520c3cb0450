// Reads one stream: offers it to each shape in turn, and gathers what they find.

import type { ByteSource } from "../text/bytes";
import { addFocus } from "./focus";
import type { Hints, Section, Shape } from "./shape";
import { SHAPES } from "./shapes";
import { Stream } from "./stream";

/** All that the shapes found in one stream. */
export interface StreamReading {
  readonly lineCount: number;
  /** In the order of the view. */
  readonly sections: readonly Section[];
  /** Arguments of `pith get`, from the first shape that gave any. */
  readonly retrieval: string | undefined;
}

export function readStream(source: ByteSource, hints: Hints): StreamReading {
  const stream = new Stream(source);
  const sections = askShapes(stream, hints, () => true);
  return {
    lineCount: stream.lineCount,
    sections: addFocus(sections, stream.reader, hints.focus),
    retrieval: sections.find(({ retrieval }) => retrieval)?.retrieval,
  };
}

/** Asks the shapes that `pick` accepts until no line is left. Each sees only the lines that none before it took. */
function askShapes(stream: Stream, hints: Hints, pick: (shape: Shape) => boolean): Section[] {
  const sections: Section[] = [];
  for (const shape of SHAPES.filter(pick)) {
    if (!stream.hasLinesLeft) break;
    if (!isWorthAsking(shape, stream, hints)) continue;
    const claim = shape.claim(stream, hints, { earlier: sections, ask: askShapes });
    if (!claim) continue;
    stream.take(claim.lines);
    const { nested, ...own } = claim;
    // A shape that only passed the lines on to others is not one of the view's shapes.
    const found = nested && own.facts.length === 0 ? nested : [{ ...own, shape }, ...(nested ?? [])];
    if (claim.leadsView) sections.unshift(...found);
    else sections.push(...found);
  }
  return sections;
}

function isWorthAsking(shape: Shape, stream: Stream, hints: Hints): boolean {
  if (hints.printsFiles && shape.skipsPrintedFiles) return false;
  return shape.acceptsTimedLines === true || !stream.isAllTimed;
}
