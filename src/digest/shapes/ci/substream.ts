// Some lines of a stream as a stream of their own, so that shapes see one tool's output and nothing else.

import { bufferSource } from "../../../text/bytes";
import type { Fact } from "../../fact";
import type { Section } from "../../shape";
import { type Line, Stream } from "../../stream";

export class Substream {
  readonly stream: Stream;

  /** `lines` keep the numbers that they have in the whole. In `stream` they are numbered from 1. */
  constructor(private readonly lines: readonly Line[]) {
    this.stream = new Stream(bufferSource(Buffer.from(lines.map(({ text }) => `${text}\n`).join(""))));
  }

  /** The number that one of this stream's lines has in the whole. */
  outerNumber(line: number): number {
    return this.lines[Math.min(line, this.lines.length) - 1]?.number ?? 1;
  }

  /**
   * Moves what shapes found here to the whole: gives the facts its line numbers, and puts them under a heading.
   * Whatever else speaks of this stream's own numbers, such as the arguments for `pith get`, is dropped.
   */
  nestUnder(heading: Fact, sections: readonly Section[], reword = (fact: Fact) => fact.wordings): Section[] {
    const moved = new Map<Fact, Fact>();
    const move = (fact: Fact): Fact => {
      const outer = moved.get(fact) ?? {
        ...fact,
        lines: [this.outerNumber(fact.lines[0]), this.outerNumber(fact.lines[1])],
        wordings: reword(fact).map((wording) =>
          wording.continuation ? { ...wording, continuation: undefined } : wording,
        ),
        under: fact.under ? move(fact.under) : heading,
      };
      moved.set(fact, outer);
      return outer;
    };
    return sections.map(({ lines, retrieval, ownerOf, ...section }) => ({
      ...section,
      facts: section.facts.map(move),
    }));
  }
}
