import { lines, type Sample } from "./sample";

export const samples: readonly Sample[] = [
  {
    shape: "yaml",
    name: "a list of jobs",
    text: (rare, common) =>
      `kind: List\nitems:\n${lines(400, (n) => `- name: job-${n}\n  source: ${common}\n  status:\n    ${n === 211 ? `error: ${rare}` : "phase: Done"}`)}`,
  },
];
