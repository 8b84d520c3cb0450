// Lists the recorded cases of the repository: the benchmark's, the shapes' own, and the fixtures of the packs.

import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { caseFolders } from "../../src/output/eval/cases";
import { ROOT } from "./sandbox";

/** The fields of `case.json` that only these tests read. */
interface Expectations {
  /** The shapes that make the view. None, if the output passes whole. */
  readonly shapes: readonly string[];
  /** The built-in pack that has this case as a fixture, though it lies outside the pack's folder. */
  readonly pack?: string;
}

export const RECORDED_CASES = ["bench/cases", "test/cases", "packs"]
  .flatMap((top) => caseFolders(join(ROOT, top)))
  .map((folder) => {
    const { shapes, pack }: Expectations = JSON.parse(readFileSync(join(folder, "case.json"), "utf8"));
    return { name: relative(ROOT, folder), folder, shapes, pack };
  });
