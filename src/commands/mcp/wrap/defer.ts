// `--defer`: lists a wrapped server's tools without their parameters, and checks the calls that a model then guesses
// at.

import { clip } from "../../../text/clip";
import { attempt } from "../../../text/errors";
import { joinJsonObject, splitJsonObject } from "../../../text/json-edits";
import { isTable, valueAt } from "../../../text/values";

interface Schema {
  readonly properties?: Readonly<Record<string, unknown>>;
  readonly required?: readonly string[];
  readonly [keyword: string]: unknown;
}

const SENTENCE_WIDTH = 200;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s|(?<=。)|\n\s*(?:\n|[-*#])/;
/** With any of these, a schema may accept names that its `properties` do not list. */
const OPENINGS = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"];

/** Gives a tool as it is listed: with one sentence, and without its parameters. */
export function shortenDefinition(tool: string): string {
  const description = valueAt(JSON.parse(tool), ["description"]);
  const [sentence] = typeof description === "string" ? description.trim().split(SENTENCE_END) : [];
  return joinJsonObject({
    ...splitJsonObject(tool),
    description: sentence && JSON.stringify(clip(sentence.replace(/\s+/g, " "), SENTENCE_WIDTH)),
    inputSchema: '{"type":"object"}',
  });
}

/** Gives the parts of a tool that `shortenDefinition` leaves out. */
export function fullDefinition(tool: string): string {
  const { name, description, inputSchema, outputSchema } = splitJsonObject(tool);
  return joinJsonObject({ name, description, inputSchema, outputSchema });
}

/**
 * Names a call's unknown and missing arguments. Many servers ignore an unknown name, so a guess such as `dry_run` for
 * `dryRun` must not reach them.
 */
export function checkArguments(tool: string, input: object): string | undefined {
  const schema = readInputSchema(tool);
  const given = Object.keys(input);
  const isOpen = !schema.properties || OPENINGS.some((keyword) => schema[keyword]);
  const known = [...Object.keys(schema.properties ?? {}), ...(schema.required ?? [])];
  const faults = [
    ...given.filter((name) => !isOpen && !known.includes(name)).map((name) => `${name} is unknown`),
    ...(schema.required ?? []).filter((name) => !given.includes(name)).map((name) => `${name} is missing`),
  ];
  return faults.join(", ") || undefined;
}

/** Unquotes each argument whose schema takes no string. With no types in the list, a model may send `"5"` for 5. */
export function restoreTypes(tool: string, input: string): string {
  const { properties } = readInputSchema(tool);
  const members = splitJsonObject(input);
  const mended = Object.entries(members).flatMap(([name, json = ""]) => {
    const text = JSON.parse(json);
    const isQuoted = typeof text === "string" && attempt(() => JSON.parse(text)) !== undefined;
    return isQuoted && !takesString(properties?.[name]) ? [[name, text.replace(/[\r\n]/g, " ")]] : [];
  });
  return mended.length > 0 ? joinJsonObject({ ...members, ...Object.fromEntries(mended) }) : input;
}

/** Whether a field's schema allows a string. One that cannot be read does, so that its value is left alone. */
function takesString(schema: unknown): boolean {
  if (!isTable(schema)) return true;
  if (schema.type) return [schema.type].flat().includes("string");
  const choices = schema.anyOf ?? schema.oneOf;
  return Array.isArray(choices) ? choices.some(takesString) : true;
}

/** Reads a tool's input schema. A server may send any JSON, so a part of the wrong type counts as absent. */
function readInputSchema(tool: string): Schema {
  const schema = valueAt(JSON.parse(tool), ["inputSchema"]);
  if (!isTable(schema)) return {};
  const { properties, required } = schema;
  return {
    ...schema,
    properties: isTable(properties) ? properties : undefined,
    required: Array.isArray(required) ? required.filter((name) => typeof name === "string") : undefined,
  };
}
