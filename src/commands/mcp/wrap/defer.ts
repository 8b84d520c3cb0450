import { clip } from "../../../text/clip";
import { attempt } from "../../../text/errors";
import { joinJsonObject, splitJsonObject } from "../../../text/json-edits";

interface Schema {
  readonly type?: string | readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly [keyword: string]: unknown;
}

const SENTENCE_WIDTH = 200;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s|(?<=。)|\n\s*(?:\n|[-*#])/;
/** With any of these, a schema may accept names that its `properties` do not list. */
const OPENINGS = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"];

/** A tool as it is listed: with one sentence, and without its parameters. */
export function deferred(tool: string): string {
  const { description } = JSON.parse(tool);
  const [sentence] = typeof description === "string" ? description.trim().split(SENTENCE_END) : [];
  return joinJsonObject({
    ...splitJsonObject(tool),
    description: sentence && JSON.stringify(clip(sentence.replace(/\s+/g, " "), SENTENCE_WIDTH)),
    inputSchema: '{"type":"object"}',
  });
}

/** What `deferred` left out. */
export function definitionOf(tool: string): string {
  const { name, description, inputSchema, outputSchema } = splitJsonObject(tool);
  return joinJsonObject({ name, description, inputSchema, outputSchema });
}

/** Many servers ignore an unknown name, so a guess such as `dry_run` for `dryRun` must not reach them. */
export function faultOfCall(tool: string, input: object): string | undefined {
  const schema = schemaOf(tool);
  const given = Object.keys(input);
  const isOpen = !schema.properties || OPENINGS.some((keyword) => schema[keyword]);
  const known = [...Object.keys(schema.properties ?? {}), ...(schema.required ?? [])];
  const faults = [
    ...given.filter((name) => !isOpen && !known.includes(name)).map((name) => `${name} is unknown`),
    ...(schema.required ?? []).filter((name) => !given.includes(name)).map((name) => `${name} is missing`),
  ];
  return faults.join(", ") || undefined;
}

/** With no types in the list, a number or a list may arrive as a string. Where the schema takes none, it is unquoted. */
export function withTypes(tool: string, input: string): string {
  const { properties } = schemaOf(tool);
  const members = splitJsonObject(input);
  const mended = Object.entries(members).flatMap(([name, json = ""]) => {
    const text = JSON.parse(json);
    const isQuoted = typeof text === "string" && attempt(() => JSON.parse(text)) !== undefined;
    return isQuoted && !takesString(properties?.[name]) ? [[name, text.replace(/[\r\n]/g, " ")]] : [];
  });
  return mended.length > 0 ? joinJsonObject({ ...members, ...Object.fromEntries(mended) }) : input;
}

function takesString(schema: Schema | undefined): boolean {
  if (schema?.type) return schema.type.includes("string");
  return (schema?.anyOf ?? schema?.oneOf)?.some(takesString) ?? true;
}

const schemaOf = (tool: string): Schema => JSON.parse(tool).inputSchema ?? {};
