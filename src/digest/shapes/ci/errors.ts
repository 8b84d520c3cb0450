import { clipMiddle } from "../../../text/clip";
import { groupBy, type NonEmpty } from "../../../text/lists";
import type { Fact, Rank } from "../../fact";
import type { Line } from "../../stream";

// A build log is full of tests, files and flags that are named after errors. These are the ways to report one.
const HINT =
  /rror|ERR|ail|FAIL|atal|FATAL|anic|xception|●|xpected|ssert|^E |not ok|undefined ref|✗|✘|✖|×|❌|denied|not found|No such|fault|Killed|imed out|nable to|ould not|annot /;
const REPORT = new RegExp(
  [
    String.raw`(?:^|[\s[(])(?:[Ee]rror|[Ff]atal|panic|\w*(?:Error|Exception))(?: ?\[[\w-]+\]| [A-Z]+\d+)?(?::(?!:)|\])`,
    String.raw`(?:^|[\s[(.])(?:ERROR|FATAL|FAIL|FAILED|FAILURE|ERR!|ERR_\w+)(?:$|[\s:\]!)])`,
    String.raw`^\s*(?:[Ee]rror |npm error |E: |[✗✘✖×❌●]|E {3}|not ok |Expected\b|Assertion |Failure\b|Failed |Unable to |Could not |Cannot )|\.\.Failed$|\*\*\* .*Error \d`,
    String.raw`\b[Ff]ailed(?: to | with | in |[.:!]?$|: )|\b[1-9]\d* (?:\w+ )?(?:failed|failing|errors?)\b`,
    "[Pp]ermission denied|command not found|No such file|undefined reference|Segmentation fault|Killed$|[Tt]imed out",
  ].join("|"),
);
const HARMLESS =
  /\b(?:PASS(?:ED)?|XFAIL|XPASS|SKIP(?:PED)?|Passed$|Skipped$|DEBUG|WARN(?:ING)?)\b|\b[Ww]arning: |[✓✔√]|\.\.\. (?:ok|skipped|ignored)|^\s*(?:ok |\++ |=== RUN|Unable to find image|\S+::\w+\[)/;
const VARIABLE = /[\d/\\]/;
const READ_WIDTH = 400;
const BRIEF_WIDTH = 200;
const FULL_WIDTH = 500;
const EXAMPLES = 5;

/** Whether a line reports a pass, a skip or a warning. */
export function isHarmless(text: string): boolean {
  return HARMLESS.test(text.slice(0, READ_WIDTH));
}

export function isError(text: string): boolean {
  if (!HINT.test(text)) return false;
  const start = text.slice(0, READ_WIDTH);
  return REPORT.test(start) && !isHarmless(start);
}

/** Groups lines in order of first appearance. By default, those that differ only in numbers and paths. */
export function kindsOf(lines: readonly Line[], keyOf = withoutVariables): NonEmpty<Line>[] {
  return [...groupBy(lines, keyOf).values()];
}

function withoutVariables({ text }: Line): string {
  return text.slice(0, READ_WIDTH).replace(/\S+/g, (word) => (VARIABLE.test(word) ? "*" : word));
}

/** The first line of a kind at `rank`, and at `fuller` the next few that differ from it. */
export function kindFact(kind: NonEmpty<Line>, rank: Rank, fuller: Rank): Fact {
  const [{ number, text }] = kind;
  const examples = [...new Set(kind.map(({ text }) => text.trimEnd()))].slice(0, EXAMPLES);
  const word = (texts: readonly string[], width: number) => {
    const more = kind.length > texts.length ? ` (+${kind.length - texts.length} like it)` : "";
    return texts.map((text) => clipMiddle(text.replace(/([.=_*─-])\1{5,}/g, "$1$1$1"), width)).join("\n") + more;
  };
  const wordings = [
    { rank, shows: 1, text: word([text.trimEnd()], BRIEF_WIDTH) },
    { rank: fuller, shows: examples.length, text: word(examples, examples.length > 1 ? BRIEF_WIDTH : FULL_WIDTH) },
  ];
  return { lines: [number, number], label: "line", wordings };
}
