import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { Offered } from "../ops/offered";

type Property = { type?: string; items?: Property; description?: string };
export type ToolSchema = { type: "object"; properties: Record<string, Property>; required?: string[] };

/** Bounds and defaults are left to errors. The schema stays open, since hosts check unlisted fields against it. */
const KEYWORDS = ["type", "items", "properties", "required", "enum", "anyOf"];

/** The JSON Schema of the fields that an operation offers. */
export function schemaOf({ input, mcp }: Offered): ToolSchema {
  const whole = toJsonSchema(v.object(input.entries), { errorMode: "ignore", typeMode: "input" });
  const properties = Object.entries(mcp.fields).map(([name, description]) => [
    name,
    { ...essentials(whole.properties?.[name] ?? {}), ...(description && { description }) },
  ]);
  const required = [...(whole.required ?? []), ...(mcp.required ?? [])];
  return { type: "object", properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

function essentials(schema: unknown): object {
  const kept = Object.entries(schema as object).filter(([keyword]) => KEYWORDS.includes(keyword));
  return Object.fromEntries(kept.map(([keyword, value]) => [keyword, essentialsWithin(keyword, value)]));
}

function essentialsWithin(keyword: string, value: object): unknown {
  if (keyword === "items") return essentials(value);
  if (keyword === "anyOf") return Object.values(value).map(essentials);
  if (keyword !== "properties") return value;
  return Object.fromEntries(Object.entries(value).map(([name, schema]) => [name, essentials(schema)]));
}
