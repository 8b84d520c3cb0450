import { bufferSource } from "../../../text/bytes";
import type { Section } from "../../claims";
import type { Fact } from "../../fact";
import { type Line, Stream } from "../../stream";

/** Some lines of a stream, as a stream of their own, so that shapes see one tool's output and nothing else. */
export class StepPart {
  readonly stream: Stream;

  constructor(readonly lines: readonly Line[]) {
    this.stream = new Stream(bufferSource(Buffer.from(lines.map(({ text }) => `${text}\n`).join(""))));
  }

  /** The number that one of this part's lines has in the whole. */
  numberOf(line: number): number {
    return this.lines[Math.min(line, this.lines.length) - 1]?.number ?? 1;
  }

  /** Gives facts the line numbers of the whole, and puts them under a heading. */
  place(sections: readonly Section[], heading: Fact, reword = (fact: Fact) => fact.wordings): Section[] {
    const placed = new Map<Fact, Fact>();
    const place = (fact: Fact): Fact => {
      const moved = placed.get(fact) ?? {
        ...fact,
        lines: [this.numberOf(fact.lines[0]), this.numberOf(fact.lines[1])],
        wordings: reword(fact).map((wording) =>
          wording.continuation ? { ...wording, continuation: undefined } : wording,
        ),
        under: fact.under ? place(fact.under) : heading,
      };
      placed.set(fact, moved);
      return moved;
    };
    return sections.map(({ shape, facts }) => ({ shape, facts: facts.map(place) }));
  }
}
