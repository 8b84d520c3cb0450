// Output of the diagnostics shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "diagnostics",
    name: "one error among a compiler's warnings",
    hints: { failed: true },
    text: (rare, common) =>
      lines(900, (n) =>
        n === 700 ? `src/cart.c:9:4: error: ${rare}` : `src/unit${n}.c:3:1: warning: unused ${common} [-Wunused]`,
      ),
  },
];
