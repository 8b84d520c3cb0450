// Reads the user's own prices from prices.toml.

import { join } from "node:path";
import * as v from "valibot";
import type { Prices } from "../fold/prices";
import { configFolder, type Env } from "../system/env";
import { formatValue, parseToml, readUserFile, userFileText } from "../system/text-files";
import { errorMessage } from "../text/errors";
import { suggestNames } from "../text/nearest";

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
