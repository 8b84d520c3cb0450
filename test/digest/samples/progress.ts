import { lines, type Sample } from "./sample";

export const samples: readonly Sample[] = [
  {
    shape: "progress",
    name: "a pip install",
    text: (rare, common) =>
      `WARNING: ${rare}\n${lines(500, (n) => `Requirement already satisfied: lib${n} in ${common} (1.${n})`)}Successfully installed shop-1.0\n`,
  },
];
