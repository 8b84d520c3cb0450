import { type Cost, costOf, minus, plus, sum, UNBOUNDED } from "./budget";
import type { Section } from "./claims";
import type { Fact } from "./fact";
import { printFact, render, type View, type ViewFrame } from "./render";
import { select } from "./select";
import { SOME_ADDRESS } from "./small";

/** A stream that has been read, and is to get a view. */
export interface ViewPart {
  readonly frame: ViewFrame;
  readonly sections: readonly Section[];
}

export type ShapedView = View & { readonly shapes: readonly string[] };
/** A view that lacks only its address, so that nothing is stored for one that is not used. */
export type ViewDraft = (address: string) => ShapedView;

/** What the counts and the range in a footer may add once the facts are chosen. */
const FOOTER_GROWTH: Cost = { tokens: 10, characters: 24 };

/** One draft for each part. They share `room`, which does not limit the shapes that were asked for. */
export function draftViews(parts: readonly ViewPart[], room: Cost, askedFor: readonly string[]): ViewDraft[] {
  const frames = parts.map(({ frame }) => plus(costOf(render(frame, [], SOME_ADDRESS).text), FOOTER_GROWTH));
  const news = (isAsked: boolean) =>
    parts.flatMap(({ sections, frame }) =>
      sections
        .filter(({ shape = "" }) => askedFor.includes(shape) === isAsked)
        .map(({ facts }) => facts.filter((fact) => !isKnown(fact, frame))),
    );
  const choices = new Map([
    ...select(news(true), UNBOUNDED, printFact),
    ...select(news(false), minus(room, sum(frames)), printFact),
  ]);
  return parts.map(({ frame, sections }) => {
    const chosen = sections
      .flatMap(({ facts }) => facts)
      .flatMap((fact) => {
        const choice = choices.get(fact);
        return choice ? [[fact, choice] as const] : [];
      });
    const shapes = [...new Set(sections.flatMap(({ shape }) => shape ?? []))];
    return (address) => ({ ...render(frame, chosen, address), shapes });
  });
}

/** Whether the reader has had all that a fact would quote. */
function isKnown({ lines: [first, last], label }: Fact, frame: ViewFrame): boolean {
  return last <= frame.linesPassedOn || (label === "line" && first === last && frame.linesTold?.has(first) === true);
}
