// Output of the log shape, for the contract suite that every shape must pass.

import { haystack } from "../../../../scripts/haystack.mjs";
import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "log",
    name: "a service log",
    text: (rare, common) =>
      haystack({ lines: 1500 })
        .text.replace("writes refused", `writes refused: ${rare}`)
        .replaceAll("uploaded", common),
  },
  {
    shape: "log",
    name: "a failed build",
    hints: { failed: true },
    text: (rare, common) =>
      lines(900, (n) => (n === 700 ? `cart.c:9:4: error: ${rare}` : `[${n}/900] cc unit${n}.o from ${common}`)),
  },
];
