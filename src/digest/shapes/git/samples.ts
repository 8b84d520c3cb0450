// Output of the git shape, for the contract suite that every shape must pass.

import { createHash } from "node:crypto";
import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const commitId = (n) => createHash("sha1").update(`${n}`).digest("hex");

export const samples: readonly Sample[] = [
  {
    shape: "git",
    name: "a log",
    text: (rare, common) =>
      lines(400, (n) => {
        const subject = n === 311 ? `Revert: ${rare.replaceAll("\n", "\n    ")}` : `Update ${common} ${n}`;
        return `commit ${commitId(n)}\nAuthor: Dev <dev@example.com>\nDate:   Thu Jul 4 09:18:18 2024 +0000\n\n    ${subject}\n`;
      }),
  },
  {
    shape: "git",
    name: "a blame",
    text: (rare, common) =>
      lines(600, (n) => {
        const [id, month, text] = n === 411 ? [1, 9, rare] : [2, 3, `send(${common}, ${n});`];
        return `${commitId(id).slice(0, 8)} (Dev 2024-0${month}-04 09:18:18 +0000 ${n + 1}) ${text}`;
      }),
  },
];
