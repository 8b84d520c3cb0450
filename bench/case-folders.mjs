// Lists the recorded cases that the benchmarks replay.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { root } from "../scripts/root.mjs";

/** The folders directly inside `parent` that hold a case. */
export function casesIn(parent) {
  const folders = readdirSync(parent).map((name) => join(parent, name));
  return folders.sort().filter((folder) => existsSync(join(folder, "case.json")));
}

/** The cases of bench/cases, and those fixtures of the packs whose `case.json` says `"benchmark": true`, by name. */
export function benchmarkCases() {
  const fixtures = readdirSync(join(root, "packs")).flatMap((pack) => casesIn(join(root, "packs", pack)));
  const isMarked = (folder) => JSON.parse(readFileSync(join(folder, "case.json"), "utf8")).benchmark;
  const folders = [...casesIn(join(root, "bench/cases")), ...fixtures.filter(isMarked)];
  return folders.sort((a, b) => (basename(a) < basename(b) ? -1 : 1));
}
