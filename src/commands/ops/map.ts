// `pith map`: lists the files that the project most depends on.

import * as v from "valibot";
import { mapProject } from "../../code/search/map";
import { pageFields } from "./fields";
import { defineOperation, field } from "./operation";

export type { MapResult } from "../../code/search/map";

export const mapCommand = defineOperation({
  name: "map",
  summary: "Show the project's most depended-on files, each with its most used symbols",
  example: "pith map src --budget 1000",
  positionals: ["path"],
  input: v.strictObject({
    path: field(v.optional(v.string("must be text")), "Show only this folder (default: the current one)"),
    ...pageFields,
  }),
  mcp: { description: "most used files and symbols", fields: { path: "", from: "", budget: "" } },
  run: mapProject,
  print: ({ text }) => text,
});
