// What pith knows of a model: the facts of its name, with the user's own prices on top.

import { bindsReasoning, cacheSeconds, modelPrices, type Prices, plainModelName } from "../fold/prices";
import type { Env } from "../system/env";
import { loadOwnPrices } from "./prices";

export type { Prices } from "../fold/prices";

export interface ModelFacts {
  readonly prices: Prices;
  /** If not, `prices` holds only the ratios of the model's family, with input at 1. They are no dollars. */
  readonly isPriceKnown: boolean;
  /** How long an unused cache may live, unless the request says. */
  readonly cacheSeconds: number;
  /** Whether the provider rejects its reasoning once anything before it has changed. */
  readonly bindsReasoning: boolean;
}

const known = new WeakMap<Env, { own: Map<string, Partial<Prices>>; facts: Map<string, ModelFacts> }>();

/** The user's file is read once, and each model is looked up once, since a report asks for every request. */
export function modelFacts(model: string, env: Env): ModelFacts {
  const memo = known.get(env) ?? { own: pricesOfUser(env), facts: new Map<string, ModelFacts>() };
  known.set(env, memo);
  const facts = memo.facts.get(model) ?? {
    ...modelPrices(model, memo.own.get(plainModelName(model))),
    cacheSeconds: cacheSeconds(model, false),
    bindsReasoning: bindsReasoning(model),
  };
  memo.facts.set(model, facts);
  return facts;
}

/** Whether the name is a gateway's own, which tells nothing of the model behind it. */
export const isAlias = (model: string): boolean =>
  !/claude|gpt|gemini|deepseek|glm|grok|kimi|mimo|minimax|mistral|qwen/.test(plainModelName(model));

function pricesOfUser(env: Env): Map<string, Partial<Prices>> {
  return new Map([...loadOwnPrices(env).prices].map(([model, own]) => [plainModelName(model), own]));
}
