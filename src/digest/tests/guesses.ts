import type { Line } from "../stream";
import { ANY_RUNNER } from "./any-runner";
import { soundsWrong } from "./report";
import { isBlank, type Outline, type Section } from "./sections";
import { reportsFailure } from "./totals";

const NUMBERED = /^\s*\d+\) /;
/** Each line of a report is compared with this many earlier names. */
const RECENT = 40;

/** The general rules only guess at failures. This gives back the lines of a guess that the rest does not bear out. */
export function checkGuesses({ sections, strays }: Outline, failed: boolean): Outline {
  const isGreen = !failed && !sections.some(({ role, head }) => role === "totals" && reportsFailure(head));
  const guesses = sections.filter(({ role, pack }) => role === "failure" && pack === ANY_RUNNER);
  // A numbered item may as well be a pending test, or a step in some instructions.
  const wrong = new Set(
    guesses.filter(({ head, body }) => isGreen || (NUMBERED.test(head.text) && !soundsWrong([head, ...body]))),
  );
  shareOut(guesses.filter((guess) => !wrong.has(guess)));
  const givenBack = [...wrong].flatMap(({ head, body }) => [head, ...body]).filter((line) => !isBlank(line));
  return { sections: sections.filter((section) => !wrong.has(section)), strays: [...strays, ...givenBack] };
}

/** Some runners list their failures, and then head each report with nothing but the test's name. */
function shareOut(failures: readonly Section[]): void {
  failures.forEach((failure, index) => {
    const listed = failures.slice(Math.max(0, index - RECENT), index + 1);
    let owner = failure;
    let above: Line | undefined;
    for (const line of failure.body.splice(0)) {
      const heading = above && isBlank(above) && !isBlank(line) ? `${line.text.trim()} ` : undefined;
      const named = heading ? listed.find(({ groups }) => `${groups.name} `.startsWith(heading)) : undefined;
      if (named) owner = named;
      else owner.body.push(line);
      above = line;
    }
  });
}
