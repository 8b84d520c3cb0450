// Output of the listing shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "listing",
    name: "a long listing",
    text: (rare, common) =>
      lines(900, (n) =>
        n === 700
          ? `-rwxrwxrwx 1 dev dev 12 Jul  4 09:18 ${rare}`
          : `-rw-r--r-- 1 dev dev ${1000 + n} Jul  4  2024 ${n}-${common}`,
      ),
  },
];
