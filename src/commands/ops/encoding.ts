// The option by which `read`, `edit` and `rewrite` are told the encoding of a file.

import * as v from "valibot";
import { encodingNamed } from "../../text/decode";
import { field } from "./operation";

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
