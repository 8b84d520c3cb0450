import { CHARACTERS_PER_TOKEN, TRUSTED_SHARE } from "../../digest/budget";
import { cautiousTokens } from "../../text/tokens";

export const tokenCost = (text: string) => cautiousTokens(text) / TRUSTED_SHARE;

export function fitsBudget(text: string, budget: number): boolean {
  return text.length <= budget * CHARACTERS_PER_TOKEN && tokenCost(text) <= budget;
}
