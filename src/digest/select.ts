import { type Cost, cautiousCostOf, costOf, costWithin, fits, minus, NOTHING, plus, times } from "./budget";
import { type Fact, Rank, type Wording } from "./fact";

/** A fact as the view will print it. */
export interface Choice {
  readonly wording: Wording;
  readonly text: string;
  readonly cost: Cost;
}

interface Step {
  readonly fact: Fact;
  readonly wording: Wording;
  readonly depth: number;
  readonly turn: number;
}

/** How much of the room may be in use once a wording of this rank is in. */
const SHARES: Partial<Record<Rank, number>> = { [Rank.focus]: 0.6, [Rank.extra]: 0.3 };
/** After this many wordings in a row that do not fit, the rest of their rank is not worth wording. */
const PATIENCE = 12;

/**
 * Fits facts to the room, rank by rank. Within a rank every fact gets its brief wording before any gets a
 * fuller one, and the lists take turns, so that no shape or stream crowds out another.
 */
export function select(
  lists: readonly (readonly Fact[])[],
  room: Cost,
  print: (fact: Fact, wording: Wording) => string,
  weigh = costOf,
): Map<Fact, Choice> {
  const chosen = new Map<Fact, Choice>();
  const choiceOf = (fact: Fact, wording: Wording): Choice => {
    const text = print(fact, wording);
    const briefer = chosen.get(fact);
    return { wording, text, cost: briefer?.text === text ? briefer.cost : weigh(text) };
  };
  const steps = lists
    .flatMap(stepsOf)
    .sort((a, b) => a.wording.rank - b.wording.rank || a.depth - b.depth || a.turn - b.turn);

  let spent = NOTHING;
  let misses = { rank: -1, count: 0 };
  for (const { fact, wording } of steps) {
    const limit = times(room, SHARES[wording.rank] ?? 1);
    if (!fits(spent, limit) || (misses.rank === wording.rank && misses.count >= PATIENCE)) continue;
    const added = new Map([[fact, choiceOf(fact, wording)]]);
    for (let heading = fact.under; heading?.wordings[0] && !chosen.has(heading); heading = heading.under) {
      added.set(heading, choiceOf(heading, heading.wordings[0]));
    }
    const total = [...added.values()].reduce(
      (sum, { cost }) => plus(sum, cost),
      minus(spent, chosen.get(fact)?.cost ?? NOTHING),
    );
    const isTaken = fits(total, limit);
    misses = { rank: wording.rank, count: isTaken ? 0 : (misses.rank === wording.rank ? misses.count : 0) + 1 };
    if (!isTaken) continue;
    spent = total;
    for (const [addedFact, choice] of added) chosen.set(addedFact, choice);
  }
  const printed = Array.from(chosen.values(), ({ text }) => text).join("");
  const isSafe = weigh === cautiousCostOf || fits(costWithin(printed, room, spent), room);
  return isSafe ? chosen : select(lists, room, print, cautiousCostOf);
}

function stepsOf(facts: readonly Fact[]): Step[] {
  const turns = new Map<number, number>();
  return facts
    .map((fact, index) => ({ fact, priority: fact.priority ?? index }))
    .sort((a, b) => a.priority - b.priority)
    .flatMap(({ fact }) =>
      fact.wordings.map((wording, depth) => {
        const queue = depth * 8 + wording.rank;
        const turn = turns.get(queue) ?? 0;
        turns.set(queue, turn + 1);
        return { fact, wording, depth, turn };
      }),
    );
}
