// Output of the search shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "search",
    name: "900 hits in 45 files",
    text: (rare, common) =>
      lines(900, (n) => `src/unit${Math.floor(n / 20)}.ts:${n + 1}:  send(${n === 700 ? rare : `${common}, ${n}`});`),
  },
];
