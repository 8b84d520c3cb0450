import type { Line } from "../../stream";
import { ANY_RUNNER } from "./any-runner";
import { placeIn } from "./places";
import { soundsWrong } from "./report";
import { isBlank, type Outline, type TestSection } from "./sections";
import { reportsFailure } from "./totals";

const NUMBERED = /^\s*\d+\) /;
/** Each line of a report is compared with this many earlier names. */
const RECENT = 40;
const BANNER_LINES = 6;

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
  const kept = sections.filter((section) => !wrong.has(section));
  return nameFromBanners({ sections: kept, strays: [...strays, ...givenBack] });
}

/** A report that opens with the place of an assertion has the test's name in a banner just above. */
function nameFromBanners({ sections, strays }: Outline): Outline {
  const left = new Map(strays.map((line) => [line.number, line]));
  const named = sections.map((section) => {
    const { role, pack, groups, head } = section;
    if (role !== "failure" || pack !== ANY_RUNNER || !groups.message) return section;
    const banner = Array.from({ length: BANNER_LINES }, (_, up) => left.get(head.number - 1 - up) ?? []).flat();
    const name = banner.find(({ text }) => !placeIn(text));
    if (!name) return { ...section, groups: {} };
    for (const line of banner) if (line === name || placeIn(line.text)) left.delete(line.number);
    return { ...section, groups: { ...groups, name: name.text } };
  });
  return { sections: named, strays: [...left.values()] };
}

/** Some runners list their failures, and then head each report with nothing but the test's name. */
function shareOut(failures: readonly TestSection[]): void {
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
