import { CHARACTERS_PER_TOKEN, TRUSTED_SHARE } from "../text/page";
import { cautiousTokens, estimateTokens } from "../text/tokens";

/** What a text takes of a view's two bounds. */
export interface Cost {
  readonly tokens: number;
  readonly characters: number;
}

export const NOTHING: Cost = { tokens: 0, characters: 0 };
export const UNBOUNDED: Cost = { tokens: Infinity, characters: Infinity };

/** What may be spent of a budget of `tokens`. */
export function allowance(tokens: number): Cost {
  return { tokens: tokens * TRUSTED_SHARE, characters: Math.floor(tokens * CHARACTERS_PER_TOKEN) };
}

export function costOf(text: string): Cost {
  return { tokens: estimateTokens(text), characters: text.length };
}

export function cautiousCostOf(text: string): Cost {
  return { tokens: cautiousTokens(text), characters: text.length };
}

/** Caution is slow, so it is kept for a text that it could push out of `room`. */
export function costWithin(text: string, room: Cost, cost = costOf(text)): Cost {
  return fits(cost, room) && cost.tokens + text.length > room.tokens ? cautiousCostOf(text) : cost;
}

export function plus(a: Cost, b: Cost): Cost {
  return { tokens: a.tokens + b.tokens, characters: a.characters + b.characters };
}

export function sum(costs: readonly Cost[]): Cost {
  return costs.reduce(plus, NOTHING);
}

export function minus(a: Cost, b: Cost): Cost {
  return plus(a, times(b, -1));
}

export function times({ tokens, characters }: Cost, factor: number): Cost {
  return { tokens: tokens * factor, characters: characters * factor };
}

export function fits(cost: Cost, room: Cost): boolean {
  return cost.tokens <= room.tokens && cost.characters <= room.characters;
}
