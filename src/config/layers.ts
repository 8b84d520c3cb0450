// A layer is what one source of settings says. A fault in it costs as little as it can, and becomes one line.

import { parse, TomlError } from "smol-toml";
import * as v from "valibot";
import { clip } from "../text/clip";
import { messageOf } from "../text/errors";
import { nearest, suggestion } from "../text/nearest";
import type { Env } from "./env";
import { DEFINITIONS, SETTING_NAMES, type SettingName, type Settings } from "./schema";

export interface Layer {
  readonly values: Partial<Settings>;
  readonly problems: readonly string[];
  /** Settings that the source may have meant to give, had it been sound. */
  readonly doubted: readonly SettingName[];
}

export const EMPTY_LAYER: Layer = { values: {}, problems: [], doubted: [] };

const keyOf = (name: SettingName) => DEFINITIONS[name].key;

export function variablesLayer(env: Env): Layer {
  return combine(
    SETTING_NAMES.map((name) => {
      const variable = `PITH_${keyOf(name).toUpperCase()}`;
      const text = env[variable]?.trim();
      return text ? checked(name, DEFINITIONS[name].fromText(text), variable) : EMPTY_LAYER;
    }),
  );
}

export function tomlLayer(path: string, text: string): Layer {
  try {
    return combine(Object.entries(parse(text)).map(([key, value]) => entryLayer(placeOf(path, text, key), key, value)));
  } catch (error) {
    const [cause] = messageOf(error).replace("Invalid TOML document: ", "").split("\n");
    return ignoredFile(error instanceof TomlError ? `${path}:${error.line}` : path, `not valid TOML (${cause})`);
  }
}

export function ignoredFile(place: string, cause: string): Layer {
  return { values: {}, problems: [`${place}: ${cause}; the file is ignored`], doubted: SETTING_NAMES };
}

/** Later layers win. */
export function combine(layers: readonly Layer[]): Layer {
  return {
    values: Object.assign({}, ...layers.map((layer) => layer.values)),
    problems: layers.flatMap((layer) => layer.problems),
    doubted: layers.flatMap((layer) => layer.doubted),
  };
}

function entryLayer(place: string, key: string, value: unknown): Layer {
  const name = SETTING_NAMES.find((candidate) => keyOf(candidate) === key);
  if (name) return checked(name, value, `${place}: ${key}`);
  const keys = SETTING_NAMES.map(keyOf);
  const inner = typeof value === "object" && value !== null ? Object.keys(value) : [];
  const misplaced = inner.filter((innerKey) => keys.includes(innerKey));
  const meant = [...nearest(key, keys), ...misplaced];
  const next = misplaced.length > 0 ? `put ${misplaced.join(", ")} above any [table]` : suggestion(key, keys);
  return {
    values: {},
    problems: [`${place}: unknown key ${shown(key)}; ${next}`],
    doubted: SETTING_NAMES.filter((candidate) => meant.includes(keyOf(candidate))),
  };
}

function checked(name: SettingName, value: unknown, label: string): Layer {
  const { schema, expected } = DEFINITIONS[name];
  const result = v.safeParse(schema, value);
  if (result.success) return { ...EMPTY_LAYER, values: { [name]: result.output } };
  return { values: {}, problems: [`${label} must be ${expected}, not ${shown(value)}`], doubted: [name] };
}

function shown(value: unknown): string {
  return clip(typeof value === "number" ? `${value}` : JSON.stringify(value), 60);
}

/** The parser keeps no positions, so a key's line is found by its spelling. */
function placeOf(path: string, text: string, key: string): string {
  const index = text.split("\n").findIndex((line) => /^[\s["']*([\w-]+)/.exec(line)?.[1] === key);
  return index < 0 ? path : `${path}:${index + 1}`;
}
