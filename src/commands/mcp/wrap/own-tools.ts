import type { Tool } from "@modelcontextprotocol/server";
import { offeredOperations } from "../../ops/offered" with { load: "lazy" };
import { listTools } from "../tools";

/** The server's `get`, for a client that has neither it nor a shell. */
export const GET_TOOL: Tool = {
  name: "pith_get",
  description: "Read more of a result that says `pith get HANDLE`.",
  inputSchema: listTools(offeredOperations()).find(({ name }) => name === "get")?.inputSchema ?? { type: "object" },
  annotations: { readOnlyHint: true },
};

export const SCHEMA_TOOL: Tool = {
  name: "pith_schema",
  description: "Show a tool's parameters and full description, which this server's list leaves out.",
  inputSchema: { type: "object", properties: { tool: { type: "string" } }, required: ["tool"] },
  annotations: { readOnlyHint: true },
};
