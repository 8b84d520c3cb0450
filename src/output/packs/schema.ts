// Checks a `pack.toml`, and words what is wrong with it for its author.

import type { Pack } from "../../digest/packs/pack";
import { SHAPES } from "../../digest/shapes";
import { FileFault, formatValue, locateKey, parseToml } from "../../system/text-files";
import { errorMessage } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import { isTable } from "../../text/values";

export const PACK_NAME = /^[A-Za-z0-9][\w.+-]*$/;
const KEYS = ["name", "shape", "detect", "lines"];

/** The shapes that a pack can teach, with their roles. */
export function teachableShapes(): Map<string, Readonly<Record<string, string>>> {
  return new Map(SHAPES.flatMap(({ name, roles }) => (roles ? [[name, roles]] : [])));
}

/** Reads the `pack.toml` of the folder `folderName`, or throws its first fault. */
export function parsePack(path: string, text: string, folderName: string): Pack {
  const fault = (key: string, cause: string) => new FileFault(locateKey(path, text, key), cause);
  const table = parseToml(path, text);
  const { name, shape, detect, lines } = table;
  const shapes = teachableShapes();
  const roles = Object.keys(shapes.get(`${shape}`) ?? {});

  const stray = Object.keys(table).find((key) => !KEYS.includes(key));
  if (stray !== undefined) {
    const next = roles.includes(stray) ? "put it under [lines]" : suggestNames(stray, KEYS);
    throw fault(stray, `unknown key ${formatValue(stray)}; ${next}`);
  }
  const missing = KEYS.find((key) => !(key in table));
  if (missing) throw fault(missing, missing === "lines" ? "[lines] is missing" : `${missing} is missing above [lines]`);
  if (name !== folderName)
    throw fault("name", `name must be ${formatValue(folderName)}, as its folder is, not ${formatValue(name)}`);
  if (typeof shape !== "string" || !shapes.has(shape)) {
    throw fault(
      "shape",
      `no pack can teach the shape ${formatValue(shape)}; ${suggestNames(`${shape}`, [...shapes.keys()])}`,
    );
  }
  if (!isTexts(detect) || detect.length === 0 || detect.some((each) => !each.trim())) {
    throw fault("detect", `detect must be a list of texts such as ["acme v"], not ${formatValue(detect)}`);
  }
  if (!isTable(lines)) {
    throw fault("lines", "lines must be a table: write [lines] above the roles");
  }
  for (const [role, patterns] of Object.entries(lines)) {
    const cause = roles.includes(role)
      ? checkPatterns(role, patterns)
      : `the shape ${shape} has no role ${formatValue(role)}; ${suggestNames(role, roles)}`;
    if (cause) throw fault(role, cause);
  }
  return { name, shape, detect, lines: lines as Pack["lines"] };
}

/** What is wrong with a role's patterns, if anything. */
function checkPatterns(role: string, patterns: unknown): string | undefined {
  if (!isTexts(patterns)) return `${role} must be a list of patterns such as ['^ERROR '], not ${formatValue(patterns)}`;
  for (const pattern of patterns) {
    try {
      new RegExp(pattern);
    } catch (error) {
      const cause = pattern.includes("(?P<") ? "a group is named (?<name>...)" : errorMessage(error).split(": ").at(-1);
      return `${role} has ${formatValue(pattern)}, which is not a JavaScript regular expression (${cause})`;
    }
  }
  return undefined;
}

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === "string");
}
