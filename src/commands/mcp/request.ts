// From a tool call to an operation and its input. A refused call costs a turn, so slips with one meaning are mended.

import * as v from "valibot";
import { attempt, PithError } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import type { Offered } from "../ops/offered";
import type { FieldHelp } from "../ops/operation";
import { schemaOf, type ToolSchema } from "./schema";
import { toolOf } from "./tools";

export type McpArguments = Record<string, unknown>;

export interface McpRequest {
  readonly operation: Offered;
  readonly fields: McpArguments;
  readonly wantsHelp: boolean;
}

export function requestOf(offered: readonly Offered[], tool: string, args: McpArguments): McpRequest {
  const behind = offered.filter((operation) => toolOf(operation) === tool);
  const [first] = behind;
  if (!first) throw new PithError("usage", `unknown tool ${tool}; ${whereToFind(tool, offered)}`);
  if (first.mcp.ownTool) return { operation: first, fields: args, wantsHelp: false };

  const { op, input, help, ...beside } = args;
  const name = String(op ?? "").replace(/^pith /, "");
  const operation = behind.find((each) => plain(each.name) === plain(name));
  if (!operation) throw new PithError("usage", `${tool} has no op "${name}"; ${whereToFind(name, offered)}`);
  const fields = mend(input || {}, { type: "object" });
  if (typeof fields !== "object" || Array.isArray(fields)) throw new PithError("usage", "input must be an object");
  return { operation, fields: { ...beside, ...fields }, wantsHelp: mend(help, { type: "boolean" }) === true };
}

/** The operation's input. Hints repeat a budget, so that is taken though no schema lists it. */
export function inputOf({ operation, fields }: McpRequest): McpArguments {
  const { properties, required = [] } = schemaOf(operation);
  const known = { ...("budget" in operation.input.entries && { budget: { type: "integer" } }), ...properties };
  const input: McpArguments = {};
  for (const [given, value] of Object.entries(fields)) {
    if (value === null || (!required.includes(given) && isFiller(value, given, operation))) continue;
    const [name, property] = Object.entries(known).find(([each]) => isSpelling(given, each, operation)) ?? [];
    if (!name || !property) {
      throw new PithError("usage", `no field ${given} here; ${suggestNames(given, Object.keys(properties))}`);
    }
    input[name] = mend(value, property);
  }
  const missing = required.find((name) => input[name] === undefined);
  if (missing) throw new PithError("usage", `${missing} is missing`);
  return input;
}

/** Some models fill in every field that they see, and mean nothing by an empty value. */
function isFiller(value: unknown, name: string, { input, mcp }: Offered): boolean {
  const isEmpty = Array.isArray(value) ? value.length === 0 : !value;
  return isEmpty && mcp.ownTool === true && v.getDefault(input.entries[name] ?? v.never()) === undefined;
}

function isSpelling(given: string, name: string, { input }: Offered): boolean {
  const { short }: FieldHelp = v.getMetadata(input.entries[name] ?? v.never());
  return plain(given) === plain(name) || given.replace(/^-/, "") === short;
}

function plain(name: string): string {
  return name.replace(/[-_. ]/g, "").toLowerCase();
}

function mend(value: unknown, { type, items = {} }: ToolSchema["properties"][string]): unknown {
  if (type === "string") return typeof value === "number" ? String(value) : value;
  const parsed = typeof value === "string" && type ? (attempt(() => JSON.parse(value)) ?? value) : value;
  if (type !== "array") return parsed;
  return (Array.isArray(parsed) ? parsed : [items.type === "string" ? value : parsed]).map((item) => mend(item, items));
}

function whereToFind(name: string, offered: readonly Offered[]): string {
  const meant = offered.find((operation) => plain(operation.name) === plain(name));
  if (meant) return `call the tool ${toolOf(meant)}${meant.mcp.ownTool ? "" : ` with op "${meant.name}"`}`;
  const names = offered.map((operation) => operation.name);
  return suggestNames(name, names);
}
