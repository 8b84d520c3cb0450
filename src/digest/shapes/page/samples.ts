// Output of the page shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "page",
    name: "source code",
    hints: { printsFiles: true },
    text: (rare, common) =>
      `const first = \`${rare}\`;\n${lines(400, (n) => `function step${n}(input) {\n  return send("${common}", input);\n}`)}`,
  },
];
