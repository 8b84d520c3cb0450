// `pith run`: runs a command, and shows a view of large output.

import * as v from "valibot";
import { checkCommand } from "../../hosts/permissions/guard";
import { type RunResult, runAndShow } from "../../output/run/run";
import { PithError } from "../../text/errors";
import { viewFields } from "./fields";
import { COMMAND_WORDS, defineOperation, field } from "./operation";

const seconds = "must be a number of seconds";

export const runCommand = defineOperation({
  name: "run",
  summary: "Run a command, and show a digest of large output",
  details:
    "The command runs once, as typed, and pith exits as it did. Output of up to 2 KB passes unchanged, and so does what you pipe or redirect.",
  example: "pith run -- npm test",
  input: v.strictObject({
    command: field(
      v.optional(v.array(v.string("must be words"), "must be a list of words")),
      "The program and its arguments",
      {
        value: COMMAND_WORDS,
      },
    ),
    line: field(v.optional(v.string("must be text")), "A line for the shell, in place of COMMAND", {
      value: "LINE",
      short: "c",
    }),
    ...viewFields,
    view: field(v.optional(v.boolean("must be true or false")), "Give a view also to a pipe or a file"),
    wait: field(
      v.optional(v.pipe(v.number(seconds), v.minValue(0, seconds))),
      "Pass output on once the command has been quiet this long (default 2)",
      { value: "SECONDS" },
    ),
  }),
  positionals: ["command"],
  run({ command = [], line, ...options }, context): Promise<RunResult> {
    if ((line === undefined) === (command.length === 0)) {
      throw new PithError(
        "usage",
        "give one command, as in: pith run -- make test, or: pith run -c 'make && make test'",
      );
    }
    checkCommand(line ?? command, context);
    return runAndShow(line ?? command, options, context);
  },
  print: () => "",
  exitStatus: ({ exit }) => exit,
});
