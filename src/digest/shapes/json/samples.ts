// Output of the json shape, for the contract suite that every shape must pass.

import { stamp } from "../../../../scripts/haystack.mjs";
import { lines, type Sample } from "../../../../test/digest/samples/sample";
import { podList } from "../../../../test/support/pods.mjs";

const escaped = (text) => JSON.stringify(text).slice(1, -1);

export const samples: readonly Sample[] = [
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
];
