import { CHARACTERS_PER_TOKEN, TRUSTED_SHARE } from "../digest/budget";
import { estimateTokens } from "../text/tokens";

/** How a tokenizer first splits text: words, numbers, punctuation and space. Each piece costs a token or more. */
const PIECE = /[^\n\dA-Za-z]?[A-Za-z]+|\d{1,3}| ?[^\s\dA-Za-z]+\n*|\s*\n+|\s+(?!\S)|\s+/g;

/** A cautious count. The estimate alone runs low on short numbered lines, which are nearly all one-token pieces. */
export function tokenCost(text: string): number {
  return Math.max(estimateTokens(text), text.match(PIECE)?.length ?? 0) / TRUSTED_SHARE;
}

export function fitsBudget(text: string, budget: number): boolean {
  return text.length <= budget * CHARACTERS_PER_TOKEN && tokenCost(text) <= budget;
}
