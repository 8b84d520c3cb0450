import type { Tool } from "@modelcontextprotocol/server";
import type { Offered } from "../ops/offered";
import { schemaOf } from "./schema";

/** A host approves a tool by its name, so what writes never shares a gateway with what only reads. */
const GATEWAYS = [
  { name: "more", writes: false },
  { name: "change", writes: true },
];

/** The tool through which an operation is called. */
export function toolOf({ name, mcp }: Offered): string {
  return mcp.ownTool ? name : (GATEWAYS.find(({ writes }) => writes === Boolean(mcp.writes))?.name ?? name);
}

export function listTools(offered: readonly Offered[]): Tool[] {
  const gateways = GATEWAYS.flatMap(({ name, writes }) => {
    const behind = offered.filter((operation) => toolOf(operation) === name);
    return behind.length > 0 ? [gateway(name, behind, writes)] : [];
  });
  return [...offered.filter(({ mcp }) => mcp.ownTool).map(ownTool), ...gateways];
}

function ownTool(operation: Offered): Tool {
  return {
    name: operation.name,
    description: operation.mcp.description,
    inputSchema: schemaOf(operation),
    annotations: { readOnlyHint: !operation.mcp.writes },
    _meta: { "anthropic/alwaysLoad": true },
  };
}

function gateway(name: string, behind: readonly Offered[], writes: boolean): Tool {
  const lines = behind.map((each) => `${each.name}(${schemaOf(each).required ?? ""}): ${each.mcp.description}`);
  return {
    name,
    description: ["Run a pith op; help lists its input.", ...lines].join("\n"),
    inputSchema: {
      type: "object",
      properties: { op: { type: "string" }, input: { type: "object" }, help: { type: "boolean" } },
      required: ["op"],
    },
    annotations: { readOnlyHint: !writes },
  };
}
