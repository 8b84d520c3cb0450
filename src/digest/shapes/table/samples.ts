// Output of the table shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

const pod = (...cells) => cells.map((cell, at) => `${cell}`.padEnd([24, 8, 20, 11][at] ?? 0)).join("");

export const samples: readonly Sample[] = [
  {
    shape: "table",
    name: "CSV",
    text: (rare, common) =>
      `id,state,source,error\n${lines(900, (n) => `${n},${n === 411 ? "dead" : "done"},${common},${n === 411 ? rare : ""}`)}`,
  },
  {
    shape: "table",
    name: "aligned columns",
    text: (rare, common) =>
      `${pod("NAME", "READY", "STATUS", "RESTARTS", "NOTE")}\n${lines(600, (n) =>
        n === 211 ? pod(`web-${n}`, "0/1", "CrashLoopBackOff", 41, rare) : pod(`web-${n}`, "1/1", "Running", 0, common),
      )}`,
  },
];
