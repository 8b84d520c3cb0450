// Output of the progress shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "progress",
    name: "a pip install",
    text: (rare, common) =>
      `WARNING: ${rare}\n${lines(500, (n) => `Requirement already satisfied: lib${n} in ${common} (1.${n})`)}Successfully installed shop-1.0\n`,
  },
];
