import { matchRole, type Pack } from "../../packs/pack";
import { markerOf } from "./roles";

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
      String.raw`^\s*\d+ (?:tests? (?:passed|failed)|(?:passed|failed)(?: \([\d.]+m?s\))?|pass|fail|scenarios? \(.*\))$`,
      String.raw`^\s*(?:Tests|test cases|assertions): +\d+\b.*(?:[Aa]ssertions|passed|failed)`,
      String.raw`^(?:OK|All tests passed) \(\d+ (?:tests?|assertions?)`,
      String.raw`^.{0,40}\b(?:Passed|Failed): +\d+.{0,30}\b(?:Passed|Failed): +\d`,
      String.raw`^\s*Executed \d+ (?:of \d+|tests?, with)`,
    ],
    passed: [
      String.raw`^\s*(?:[✓✔√]|\(pass\)|\[ ?(?:PASS(?:ED)?|OK|SKIP(?:PED)?) ?\]|PASS(?:ED)?:?|Passed|SKIP:) +\S`,
      String.raw`(?:\.\.\.? ?|\s\s|: )(?:ok|OK|PASS(?:ED)?|[Pp]assed)${TIME}$`,
      " s = [.S]$",
    ],
    failure: [
      String.raw`^(?<message>\S+[:(]\d+\)?: (?:FAILED:$|(?:FATAL )?ERROR: [A-Z_]+\(.*))`,
      String.raw`^\s*(?:\d+\) )?(?:Failure|Error):$`,
      String.raw`^\s{0,4}\d+\) (?<name>\S[^─]*)`,
      String.raw`^\s*(?:[✗✘✖×](?: \[fail\]:)?|\[ ?FAIL(?:ED)? ?\]|FAIL(?:ED)?:?) +(?:\d+ )?(?<name>\S.*?)${TIME}$`,
      String.raw`^\s*Failed (?<name>\S+) \[[<\d. ]+m?s\]$`,
      String.raw`^(?<name>\S.*?[^\s.])(?: ?\.{2,} ?|\s{2,40}|: )FAIL(?:ED)?${TIME}$`,
    ],
    failed: [String.raw`^\(fail\) (?<name>.*?)${TIME}$`, " s = [FE]$"],
    routine: [
      String.raw`^[.FESIRW*]{4,}(?: +\d+ / \d+ \( *\d+%\))?$`,
      String.raw`^\d+\.\d{3} s: `,
      String.raw`^(?:Failures:|FAILURES!|ERRORS!|Failed examples:|There (?:was|were) \d+ \w+:|Finished in \d.*|={20,}|-{70,}|~{70,})$`,
    ],
    title: [String.raw`^[\w:]+#\w+.*:$`],
  },
};

/** Whether the sample holds totals that none of these packs knows. */
export function hasUnknownTotals(sample: string, packs: readonly Pack[]): boolean {
  const isUnknown = (text: string) =>
    SOME_TOTALS.test(text) && matchRole(ANY_RUNNER, "totals", text) && !markerOf(text, packs);
  return SOME_TOTALS.test(sample) && sample.split("\n").some(isUnknown);
}
