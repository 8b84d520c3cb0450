import { haystack, stamp } from "../../../scripts/haystack.mjs";
import { podList } from "../../support/pods.mjs";

import { lines, type Sample } from "./sample";

const escaped = (text) => JSON.stringify(text).slice(1, -1);

export const samples: readonly Sample[] = [
  {
    shape: "log",
    name: "a service log",
    text: (rare, common) =>
      haystack({ lines: 1500 })
        .text.replace("writes refused", `writes refused: ${rare}`)
        .replaceAll("uploaded", common),
  },
  {
    shape: "log",
    name: "a failed build",
    hints: { failed: true },
    text: (rare, common) =>
      lines(900, (n) => (n === 700 ? `cart.c:9:4: error: ${rare}` : `[${n}/900] cc unit${n}.o from ${common}`)),
  },
  {
    shape: "json",
    name: "a list of pods",
    text: (rare, common) =>
      `${JSON.stringify(podList(), null, 2)}\n`
        .replace("6 Insufficient memory.", escaped(rare))
        .replaceAll("default-scheduler", escaped(common)),
  },
  {
    shape: "json",
    name: "NDJSON events",
    text: (rare, common) =>
      lines(600, (id) =>
        JSON.stringify({ id, time: stamp(id), source: common, ...(id === 411 ? { error: rare } : { state: "done" }) }),
      ),
  },
  {
    shape: "page",
    name: "source code",
    hints: { printsFiles: true },
    text: (rare, common) =>
      `const first = \`${rare}\`;\n${lines(400, (n) => `function step${n}(input) {\n  return send("${common}", input);\n}`)}`,
  },
];
