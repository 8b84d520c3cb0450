// Each shape ranks its facts for a view of its own. Beside a step's failure, some of them matter less.
import type { Section } from "../../claims";
import { type Fact, Rank } from "../../fact";

const LOG_FAILURES = 6;

/** What a step installed on its way to a failure matters only if that is what failed. */
export function asBackground(section: Section): Section {
  const hasFailed = section.facts.some(({ wordings }) => wordings[0]?.rank === Rank.failure);
  return hasFailed ? section : { ...section, facts: [] };
}

export function briefly(fact: Fact): Fact {
  return { ...fact, wordings: fact.wordings.filter(({ rank }) => rank < Rank.detail) };
}

/** Only the first of the log shape's failures are worth their tokens. */
export function asBackdrop(fact: Fact): Fact {
  const isFirst = fact.wordings[0]?.rank === Rank.failure && (fact.priority ?? 0) < LOG_FAILURES;
  const rank = isFirst ? Rank.detail : Rank.extra;
  return { ...fact, wordings: fact.wordings.slice(0, 1).map((wording) => ({ ...wording, rank })) };
}
