// The progress shape: installs and downloads, as their outcome, changes and warnings, with the routine steps counted.

import { clip } from "../../../text/clip";
import { type Fact, lineFact, Rank } from "../../fact";
import { packsFor } from "../../packs/pack";
import { type Shape, toRanges } from "../../shape";
import { isUneventful, PROGRESS_ROLES, type ProgressStep, readProgressSteps } from "./parse";
import { progressFacts } from "./step-facts";

/** The pack whose rules know no tool. What it matches is only a guess, and counts only if many lines match. */
const GENERAL = "installer";
const MIN_GUESSES = 10;
const MIN_GUESSED_SHARE = 0.4;

/** Every pattern comes from a pack. */
export const progressShape: Shape = {
  name: "progress",
  reads: "progress",
  roles: PROGRESS_ROLES,
  claim(stream, hints) {
    const detected = packsFor("progress", stream.sample, hints.packs);
    if (detected.length === 0) return undefined;
    const lines = stream.lines();
    const packs = detected.filter(({ name }) => name !== GENERAL);
    const all = readProgressSteps(
      lines,
      packs,
      detected.filter(({ name }) => name === GENERAL),
    );
    const guesses = all.filter((step) => step.isGuess && isUneventful(step)).length;
    const isBorneOut = guesses >= Math.max(MIN_GUESSES, lines.length * MIN_GUESSED_SHARE);
    const steps = all.filter(({ isGuess }) => isBorneOut || !isGuess);
    const claimed = steps.flatMap((step) => step.lines.map(({ number }) => number));
    // A file may quote an installer, as a README does.
    if (claimed.length <= (hints.printsFiles ? lines.length / 2 : 0)) return undefined;
    const last = steps.at(-1);
    const stopsMidway = hints.failed && last && isUneventful(last) && !steps.some(({ role }) => role === "failure");
    return { lines: toRanges(claimed), facts: [...progressFacts(steps), ...(stopsMidway ? [lastStep(last)] : [])] };
  },
};

/** Where a failed run got to, when it names no error of its own. */
function lastStep({ lines: [{ number, text }] }: ProgressStep): Fact {
  return lineFact({ number, text: clip(text, 300) }, Rank.notable);
}
