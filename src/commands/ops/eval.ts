// `pith eval`: scores pith on a folder of recorded outputs.

import * as v from "valibot";
import { evaluate } from "../../output/eval/evaluate";
import { formatEvaluation } from "../../output/eval/score-text";
import { defineOperation, field } from "./operation";

export const evalCommand = defineOperation({
  name: "eval",
  summary: "Score pith on your own captures: the facts that its views show, and their tokens",
  details:
    "A case is a folder with case.json, and stdout or stderr. Nothing is run or stored. " +
    "The exit status is 1 if a fact is missing or a case cannot be read.",
  example: "pith eval captures --only '^test/' --show",
  input: v.strictObject({
    dir: field(v.string("must be text"), "A case, or a folder with cases at any depth"),
    only: field(v.optional(v.string("must be text")), "Score the cases whose FAMILY/CASE matches", { value: "REGEX" }),
    show: field(v.optional(v.boolean("must be true or false")), "Print each view too"),
  }),
  positionals: ["dir"],
  run: evaluate,
  print: formatEvaluation,
  exitStatus: ({ all, badCases }) => (all.shown < all.facts || badCases.length > 0 ? 1 : 0),
});
