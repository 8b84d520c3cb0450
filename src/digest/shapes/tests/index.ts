import { packsFor } from "../../packs/pack";
import type { Shape } from "../../shape";
import { ANY_RUNNER, hasUnknownTotals } from "./any-runner";
import { claimRun } from "./claim";
import { checkGuesses } from "./guesses";
import { ROLES } from "./roles";
import { outline, type TestSection } from "./sections";

/** Without totals or a report, it takes this many tests to show that a run was cut off. */
const ENOUGH_TESTS = 3;

export const testsShape: Shape = {
  name: "tests",
  reads: "failures",
  skipsPrintedFiles: true,
  roles: ROLES,
  claim(stream, hints) {
    const packs = packsFor("tests", stream.sample, hints.packs);
    if (hasUnknownTotals(stream.sample, packs)) packs.push(ANY_RUNNER);
    if (packs.length === 0) return undefined;
    const lines = stream.lines();
    const run = checkGuesses(outline(lines, packs), hints.failed);
    return isRun(run.sections) ? { ...claimRun(lines, run, hints.failed), isTestRun: true } : undefined;
  },
};

function isRun(sections: readonly TestSection[]): boolean {
  if (sections.some(({ role, pack }) => role === "totals" || (role === "failure" && pack !== ANY_RUNNER))) return true;
  return (
    sections.filter(({ role }) => role === "passed" || role === "failed" || role === "start").length >= ENOUGH_TESTS
  );
}
