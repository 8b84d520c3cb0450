// What pith knows of a model: the facts of its name, with the user's own prices on top.

import { join } from "node:path";
import * as v from "valibot";
import { bindsReasoning, cacheSeconds, modelPrices, type Prices, plainModelName } from "../fold/prices";
import { configFolder, type Env } from "../system/env";
import { formatValue, parseToml, readUserFile, userFileText } from "../system/text-files";
import { errorMessage } from "../text/errors";
import { suggestNames } from "../text/nearest";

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
export function lookUpModel(model: string, env: Env): ModelFacts {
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
export const isModelAlias = (model: string): boolean =>
  !/claude|gpt|gemini|deepseek|glm|grok|kimi|mimo|minimax|mistral|qwen/.test(plainModelName(model));

function pricesOfUser(env: Env): Map<string, Partial<Prices>> {
  return new Map([...loadOwnPrices(env).prices].map(([model, own]) => [plainModelName(model), own]));
}

// Reads the user's own prices from prices.toml.

const KEYS = new Map<string, keyof Prices>([
  ["input", "input"],
  ["cache_read", "cacheRead"],
  ["cache_write", "cacheWrite"],
  ["long_cache_write", "longCacheWrite"],
  ["output", "output"],
]);
const DOLLARS = v.pipe(v.number(), v.finite(), v.minValue(0));

/** By the model's name as the user wrote it. It never throws: a model with a fault is left out, and is a problem line. */
export function loadOwnPrices(env: Env): { prices: Map<string, Partial<Prices>>; problems: string[] } {
  const prices = new Map<string, Partial<Prices>>();
  const problems: string[] = [];
  const folder = configFolder(env);
  if (!folder) return { prices, problems };
  const path = join(folder, "prices.toml");
  try {
    const bytes = readUserFile(path);
    for (const [model, entries] of modelsIn(bytes ? parseToml(path, userFileText(bytes)) : {})) {
      const fault = entries.map(faultIn).find(Boolean);
      if (!model) problems.push(`${path}: prices must stand under a model's name, such as [claude-opus-5]`);
      else if (fault) problems.push(`${path}: ${formatValue(model)} is ignored: ${fault}`);
      else prices.set(model, Object.fromEntries(entries.map(([key, value]) => [KEYS.get(key), value])));
    }
  } catch (error) {
    problems.push(`${errorMessage(error)}; the file is ignored`);
  }
  return { prices, problems };
}

type Entry = [key: string, value: unknown];

/** TOML reads an unquoted [gpt-5.1] as a table inside a table. */
function* modelsIn(table: object, name = ""): Generator<[string, Entry[]]> {
  const entries: Entry[] = [];
  for (const [key, value] of Object.entries(table)) {
    if (KEYS.has(key) || typeof value !== "object" || Array.isArray(value)) entries.push([key, value]);
    else yield* modelsIn(value, name ? `${name}.${key}` : key);
  }
  if (entries.length > 0) yield [name, entries];
}

function faultIn([key, value]: Entry): string | undefined {
  if (!KEYS.has(key)) return `unknown key ${formatValue(key)}; ${suggestNames(key, [...KEYS.keys()])}`;
  return v.is(DOLLARS, value)
    ? undefined
    : `${key} must be dollars a million tokens, such as 2.5, not ${formatValue(value)}`;
}
