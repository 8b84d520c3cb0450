import type { ByteSource } from "../text/bytes";
import { LineReader } from "../text/lines";
import { type Fact, Rank } from "./fact";
import { focusFacts } from "./focus";
import type { Claim, Hints, Shape } from "./shape";
import { jsonShape } from "./shapes/json";
import { claimAsLog } from "./shapes/log";
import { pageShape } from "./shapes/page";
import { Survey } from "./survey/survey";

/** In the order in which they are asked. The log shape takes what they leave. */
export const SHAPES: readonly Shape[] = [jsonShape, pageShape];

/** All that the shapes found in one stream. */
export interface Reading {
  readonly lineCount: number;
  readonly shapes: readonly string[];
  /** One list for each claim, in the order of the view. */
  readonly facts: readonly (readonly Fact[])[];
  readonly retrieval: string | undefined;
}

export function readStream(source: ByteSource, hints: Hints, shapes: readonly Shape[] = SHAPES): Reading {
  const reader = new LineReader(source);
  const survey = new Survey(reader);
  const claims = new Map<string, Claim>();
  let claimed: Uint8Array | undefined;
  const isClaimed = (line: number) => claimed?.[line] === 1;
  const hasLinesLeft = () => claimed?.includes(0, 1) ?? true;

  for (const shape of shapes) {
    const claim = hasLinesLeft() ? shape.claim({ reader, survey, isClaimed }, hints) : undefined;
    if (!claim) continue;
    claims.set(shape.name, claim);
    claimed ??= new Uint8Array(survey.lineCount + 1);
    for (const [first, last] of claim.lines) claimed.fill(1, first, last + 1);
  }
  if (hasLinesLeft()) {
    const rest = claimed ? new Survey(reader, isClaimed) : survey;
    claims.set("log", claimAsLog({ reader, survey: rest, isClaimed }, hints));
  }
  return {
    lineCount: survey.lineCount,
    shapes: [...claims.keys()],
    facts: withFocus(
      [...claims.values()].map(({ facts }) => facts),
      reader,
      hints.focus,
    ),
    retrieval: [...claims.values()].find(({ retrieval }) => retrieval)?.retrieval,
  };
}

/** A shape may know better what a match is, as a row of JSON is. Otherwise it is a line. */
function withFocus(lists: (readonly Fact[])[], reader: LineReader, focus: string | undefined): (readonly Fact[])[] {
  if (!focus?.trim() || lists.some((facts) => facts.some(({ wordings }) => wordings[0]?.rank === Rank.focus)))
    return lists;
  const focused = focusFacts(reader, focus);
  const lines = new Set(focused.filter(({ label }) => label === "line").map(({ lines }) => lines[0]));
  const isRepeat = (fact: Fact) => fact.label === "line" && fact.lines[0] === fact.lines[1] && lines.has(fact.lines[0]);
  return [focused, ...lists.map((facts) => facts.filter((fact) => !isRepeat(fact)))];
}
