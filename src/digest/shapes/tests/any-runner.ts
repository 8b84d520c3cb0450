import { matchRole, type Pack } from "../../packs/pack";
import { findLocation } from "../../recognise/location";
import type { Line } from "../../stream";
import { soundsWrong } from "./report";
import { findTestRole, isBlankLine, type TestRun, type TestSection } from "./sections";
import { reportsFailure } from "./totals";

/** Finds a line that may be a runner's totals. */
const SOME_TOTALS =
  /\d (?:tests?|examples?|specs?|runs|scenarios?|checks|assertions|passed|failed|pass|fail)\b|(?:Tests|Passed|Failed|assertions|test cases): +\d/;

const COUNT = String.raw`\d+ (?:tests? |specs? |checks? )?(?:passed|failed|failures?|assertions?)\b`;
const TIME = String.raw`(?: [[(][<\d. ]+m?s[\])])?`;

/** The habits that most runners share, for those that have no pack. */
export const ANY_RUNNER: Pack = {
  name: "any-runner",
  shape: "tests",
  detect: [],
  lines: {
    totals: [
      String.raw`^[\s=*-]*(?:[A-Za-z][A-Za-z !]{1,20}[:(|] ?\s*)?\d+ (?:tests?|examples?|specs?|runs|scenarios?|checks|passed|failed)\b.{0,60}?${COUNT}`,
      String.raw`^\s*\d+ (?:tests? (?:passed|failed)|(?:passed|failed)(?: \([\d.]+m?s\))?|scenarios? \(.*\))$`,
      String.raw`^\s*(?:Tests|test cases|assertions): +\d+\b.*(?:[Aa]ssertions|passed|failed)`,
      String.raw`^(?:OK|All tests passed) \(\d+ (?:tests?|assertions?)`,
      String.raw`^.{0,40}\b(?:Passed|Failed): +\d+.{0,30}\b(?:Passed|Failed): +\d`,
      String.raw`^\s*Executed \d+ (?:of \d+|tests?, with)`,
    ],
    passed: [
      String.raw`^\s*(?:[✓✔√]|\[ ?(?:PASS(?:ED)?|OK|SKIP(?:PED)?) ?\]|PASS(?:ED)?:?|Passed|SKIP:) +\S`,
      String.raw`(?:\.\.\.? ?|\s\s|: )(?:ok|OK|PASS(?:ED)?|[Pp]assed)${TIME}$`,
    ],
    failure: [
      String.raw`^(?<message>\S+[:(]\d+\)?: (?:FAILED:$|(?:FATAL )?ERROR: [A-Z_]+\(.*))`,

      String.raw`^\s{0,4}\d+\) (?<name>\S[^─]*)`,
      String.raw`^\s*(?:[✗✘✖×](?: \[fail\]:)?|\[ ?FAIL(?:ED)? ?\]|FAIL(?:ED)?:?) +(?:\d+ )?(?<name>\S.*?)${TIME}$`,
      String.raw`^\s*Failed (?<name>\S+) \[[<\d. ]+m?s\]$`,
      String.raw`^(?<name>\S.*?[^\s.])(?: ?\.{2,} ?|\s{2,40}|: )FAIL(?:ED)?${TIME}$`,
    ],

    routine: [
      String.raw`^[.FESIRW*]{4,}(?: +\d+ / \d+ \( *\d+%\))?$`,
      String.raw`^\d+\.\d{3} s: `,
      String.raw`^(?:Failures:|FAILURES!|ERRORS!|There (?:was|were) \d+ \w+:|Finished in \d.*|={20,}|-{70,}|~{70,})$`,
    ],
  },
};

/** Whether the sample holds totals that none of these packs knows. */
export function hasUnknownTotals(sample: string, packs: readonly Pack[]): boolean {
  const isUnknown = (text: string) =>
    SOME_TOTALS.test(text) && matchRole(ANY_RUNNER, "totals", text) && !findTestRole(text, packs);
  return SOME_TOTALS.test(sample) && sample.split("\n").some(isUnknown);
}

const NUMBERED = /^\s*\d+\) /;
/** Each line of a report is compared with this many earlier names. */
const RECENT = 40;
const BANNER_LINES = 6;

/** The general rules only guess at failures. This gives back the lines of a guess that the rest does not bear out. */
export function checkGuesses({ sections, strays }: TestRun, failed: boolean): TestRun {
  const isGreen = !failed && !sections.some(({ role, head }) => role === "totals" && reportsFailure(head));
  const guesses = sections.filter(({ role, pack }) => role === "failure" && pack === ANY_RUNNER);
  // A numbered item may as well be a pending test, or a step in some instructions.
  const wrong = new Set(
    guesses.filter(({ head, body }) => isGreen || (NUMBERED.test(head.text) && !soundsWrong([head, ...body]))),
  );
  shareOut(guesses.filter((guess) => !wrong.has(guess)));
  const givenBack = [...wrong].flatMap(({ head, body }) => [head, ...body]).filter((line) => !isBlankLine(line));
  const kept = sections.filter((section) => !wrong.has(section));
  return nameFromBanners({ sections: kept, strays: [...strays, ...givenBack] });
}

/** A report that opens with the place of an assertion has the test's name in a banner just above. */
function nameFromBanners({ sections, strays }: TestRun): TestRun {
  const left = new Map(strays.map((line) => [line.number, line]));
  const named = sections.map((section) => {
    const { role, pack, groups, head } = section;
    if (role !== "failure" || pack !== ANY_RUNNER || !groups.message) return section;
    const banner = Array.from({ length: BANNER_LINES }, (_, up) => left.get(head.number - 1 - up) ?? []).flat();
    const name = banner.find(({ text }) => !findLocation(text));
    if (!name) return { ...section, groups: {} };
    for (const line of banner) if (line === name || findLocation(line.text)) left.delete(line.number);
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
      const heading = above && isBlankLine(above) && !isBlankLine(line) ? `${line.text.trim()} ` : undefined;
      const named = heading ? listed.find(({ groups }) => `${groups.name} `.startsWith(heading)) : undefined;
      if (named) owner = named;
      else owner.body.push(line);
      above = line;
    }
  });
}
