// `pith rewind`: goes back to an earlier prompt of a Claude Code conversation.

import * as v from "valibot";
import { rewind } from "../../code/edit/rewind";
import { pageFields } from "./fields";
import { defineOperation, field, flag, text, wholeNumber } from "./operation";

export type { RewindResult } from "../../code/edit/rewind";

export const rewindCommand = defineOperation({
  name: "rewind",
  summary: "Go back to any prompt of a Claude Code conversation, also one that was folded",
  details:
    "With no PROMPT, it lists them. With one, it makes a new conversation that ends just before it, and leaves the old one as it is.",
  example: "pith rewind 3 --files",
  positionals: ["prompt"],
  input: v.strictObject({
    prompt: field(v.optional(wholeNumber(1)), "The prompt's number in the list"),
    session: field(text, "The conversation, by the start of its id (default: this folder's latest)", { value: "ID" }),
    files: field(flag, "Also restore the files that the agent's edit tools changed since; pith edit can undo it"),
    ...pageFields,
  }),
  run: rewind,
  print: ({ text }) => text,
});
