// The input fields that several commands share.

import * as v from "valibot";
import { encodingNamed } from "../../text/decode";
import { field, wholeNumber } from "./operation";

/** For a command whose answer is a list, shown a page at a time. */
export const pageFields = {
  from: field(v.optional(wholeNumber(1)), "Start the page at this entry", { value: "N" }),
  budget: field(v.optional(wholeNumber(100)), "The most tokens in a page (default 2500)", { value: "N" }),
};

/** For a command that makes a view. */
export const viewFields = {
  focus: field(v.optional(v.string("must be text")), "Put lines about this text first", { value: "TEXT" }),
  budget: field(v.optional(wholeNumber(100)), "The most tokens that the view may take (default 2500)", { value: "N" }),
};

/** For a command that reads source files. Its value becomes the encoding's standard name. */
export const encodingField = field(
  v.optional(
    v.pipe(
      v.string("must be text"),
      v.check(
        (label) => encodingNamed(label) !== undefined,
        "must name an encoding, such as windows-1252 or shift_jis",
      ),
      v.transform((label) => encodingNamed(label) ?? label),
    ),
  ),
  "The encoding of files that have no byte order mark, such as windows-1252 (default utf-8)",
  { value: "NAME" },
);
