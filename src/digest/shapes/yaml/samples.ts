// Output of the yaml shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "yaml",
    name: "a list of jobs",
    text: (rare, common) =>
      `kind: List\nitems:\n${lines(400, (n) => `- name: job-${n}\n  source: ${common}\n  status:\n    ${n === 211 ? `error: ${rare}` : "phase: Done"}`)}`,
  },
];
