import { groupBy } from "../../../text/lists";
import { formatCount } from "../../../text/words";
import { Rank } from "../../fact";
import { type Claim, type Stream, toRanges } from "../../shape";
import { trimmedLineFact } from "../tests/asides";

const LIKE_A_VERDICT = /\d (?:\w+ )?(?:fail|FAIL|passing)|[Ff]ail\w+[:=] ?\d|\b(?:[Nn]o|0) (?:test|spec|example|items)/;
const FAILURES =
  /(?<![\w.:#/-]|(?:ttempt|[Tt]ry|[Ss]tep|[Jj]ob) )[1-9]\d* (?:(?:of \d+ )?(?:tests|checks|specs|cases) |(?<=1 )(?:test|check|spec|case) )?(?:failed|FAILED|failing|failures?)(?! [a-z]{3})\b|\b[Ff]ail(?:ed|ures)[:=] ?[1-9]\d*(?:[,)\s]|$)/;
const NO_TESTS =
  /\b[Nn]o (?:test|spec|example)s? (?:files?\b|(?:were |was )?(?:found|ran|run|executed|collected|to run))|\b(?:[Cc]ollected|[Rr]unning|[Rr]an|[Ee]xecuted|[Ff]ound) 0 (?:tests|specs|items$)|^\W*0 (?:passing|tests|specs|examples)\b/;
const TIMED = /\d\d:\d\d:\d\d/;
const WIDTH = 160;
/** More lines than this that count failures are a log's, and no verdict. */
const FEW = 4;

const isPlain = (text: string) => text.length <= WIDTH && !TIMED.test(text);

/** Of the lines that no shape knew, those that say that tests failed, or that none ran. */
export function claimVerdicts(stream: Stream, someRan: boolean): Claim | undefined {
  // The sample's `0 failed` also stands for a later `3 failed`.
  const isLikely = (text: string) => isPlain(text) && (NO_TESTS.test(text) || FAILURES.test(text.replaceAll("0", "1")));
  if (!LIKE_A_VERDICT.test(stream.sample) || !stream.sample.split("\n").some(isLikely)) return undefined;
  const lines = stream.lines().filter(({ text }) => isPlain(text));
  const failures = lines.filter(({ text }) => FAILURES.test(text));
  const empty = lines.filter(({ text }) => !someRan && NO_TESTS.test(text) && !FAILURES.test(text));
  const verdicts = [
    ...(failures.length <= FEW ? failures.map((line) => [line] as const) : []),
    ...[...groupBy(empty, ({ text }) => NO_TESTS.exec(text)?.[0]).values()].slice(0, FEW),
  ];
  if (verdicts.length === 0) return undefined;
  return {
    lines: toRanges(verdicts.flatMap((same) => same.map(({ number }) => number)).sort((a, b) => a - b)),
    facts: verdicts.map(([first, ...rest]) =>
      trimmedLineFact(first, Rank.summary, rest.length > 0 ? ` (+${formatCount(rest.length)} similar)` : ""),
    ),
  };
}
