// The operations that an agent can call over MCP or from a script. They are one bundle, which those routes share.

import { askCommand } from "./ask";
import { digestCommand } from "./digest";
import { editCommand } from "./edit";
import { findCommand } from "./find";
import { getCommand } from "./get";
import { graphCommand } from "./graph";
import { mapCommand } from "./map";
import { noteCommand } from "./note";
import { listOperations, type McpOffer, type Operation } from "./operation";
import { outlineCommand } from "./outline";
import { readCommand } from "./read";
import { rewriteCommand } from "./rewrite";
import { scriptCommand } from "./script";
import { storeCommand } from "./store";

export type Offered = Operation & { readonly mcp: McpOffer };

/** In the order of the server's list. Commands that run programs are never imported here. */
const OPERATIONS = [
  getCommand,
  readCommand,
  findCommand,
  outlineCommand,
  editCommand,
  digestCommand,
  askCommand,
  mapCommand,
  graphCommand,
  rewriteCommand,
  noteCommand,
  scriptCommand,
  storeCommand,
].flatMap(listOperations);

/** What the MCP server offers. */
export function offeredOperations(): Offered[] {
  return OPERATIONS.filter((operation): operation is Offered => operation.mcp !== undefined);
}

export function findOperation(name: string): Operation | undefined {
  return OPERATIONS.find((operation) => operation.name === name);
}
