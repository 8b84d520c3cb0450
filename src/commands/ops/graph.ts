// `pith graph`: tells what depends on what.

import * as v from "valibot";
import { listDependencies } from "../../code/graph/deps";
import { listImpact } from "../../code/graph/impact";
import type { GraphRequest } from "../../code/graph/subject";
import { listTables } from "../../code/graph/tables";
import { listCallees, listCallers, listReferences } from "../../code/graph/uses";
import type { Context } from "../../system/context";
import { suggestNames } from "../../text/nearest";
import { pageFields } from "./fields";
import { defineOperation, field } from "./operation";

const ANSWERS = {
  deps: listDependencies,
  refs: listReferences,
  callers: listCallers,
  callees: listCallees,
  impact: listImpact,
  tables: listTables,
} satisfies Record<string, (request: GraphRequest, context: Context) => Promise<{ kind: string; text: string }>>;

type Kind = keyof typeof ANSWERS;
export type GraphResult = Awaited<ReturnType<(typeof ANSWERS)[Kind]>>;
const KINDS = Object.keys(ANSWERS) as Kind[];

export const graphCommand = defineOperation({
  name: "graph",
  summary: "Show what depends on what: imports, references, calls, affected tests and SQL tables",
  details: "Edges come from syntax, not from a compiler. One that only a matching name supports is marked so.",
  example: "pith graph impact src/cart.ts#total",
  positionals: ["kind", "target"],
  input: v.strictObject({
    kind: field(
      v.picklist(KINDS, ({ input }) => `${input} is unknown; ${suggestNames(`${input}`, KINDS)}`),
      `One of ${KINDS.join(", ")}`,
    ),
    target: field(v.optional(v.string("must be text")), "A file, a folder, FILE#name or #name"),
    ...pageFields,
  }),
  mcp: {
    description: KINDS.join(", "),
    fields: { kind: "", target: "FILE, FILE#name or #name", from: "", budget: "" },
  },
  run: ({ kind, ...request }, context): Promise<GraphResult> => ANSWERS[kind](request, context),
  print: ({ text }) => text,
});
