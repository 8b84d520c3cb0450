// Output of the diff shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

/** A diff that replaces one line with `after`. */
export function patch(path, before, after) {
  const added = after.split("\n").map((line) => `+${line}`);
  const head = [`diff --git a/${path} b/${path}`, "index 1a2b3c4..5d6e7f8 100644", `--- a/${path}`, `+++ b/${path}`];
  return [...head, `@@ -1,2 +1,${added.length + 1} @@`, " // settings", `-${before}`, ...added].join("\n");
}

export const samples: readonly Sample[] = [
  {
    shape: "diff",
    name: "a sweeping change with one other edit",
    text: (rare, common) =>
      lines(300, (n) =>
        n === 211
          ? patch("src/limits.ts", "return;", `throw new Error(${rare});`)
          : patch(`src/part${n % 7}/unit${n}.ts`, "load(origin);", `load(${common});`),
      ),
  },
];
