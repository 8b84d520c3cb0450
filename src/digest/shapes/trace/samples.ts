// Output of the trace shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

const trace = (message, file) =>
  `Error: ${message}\n    at load (/app/${file}:4:9)\n${lines(8, (n) => `    at next (/app/node_modules/router/index.js:${n + 1}:5)`)}`;

export const samples: readonly Sample[] = [
  {
    shape: "trace",
    name: "one trace among repeats of another",
    hints: { failed: true },
    text: (rare, common) => lines(100, (n) => (n === 70 ? trace(rare, "cart.js") : trace(common, "user.js"))),
  },
];
