/** How bad a text sounds. It only orders what is shown: a verdict always comes from the tool and its exit status. */
export const Trouble = { none: 0, warning: 1, failure: 2 } as const;
export type Trouble = (typeof Trouble)[keyof typeof Trouble];

const FAILURE_WORDS = [
  "err(?:ors?|no)?|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|crit(?:ical)?|severe|emerg|exceptions?|traceback",
  "abort(?:ed|ing)?|crash(?:ed)?|killed|segfault|segmentation fault|core dumped|out of memory|deadlock|corrupt(?:ed)?",
  "denied|refused|rejected|forbidden|unauthori[sz]ed|unreachable|unavailable|timed out|exhausted|broken|illegal|invalid",
  "cannot|can't|could ?not|couldn't|unable to|no such|not found|not permitted|no space left",
].join("|");
const WARNING_WORDS = [
  "warn(?:ings?)?|deprecated|timeout|retry(?:ing)?|missing|unknown|unexpected(?:ly)?|unsupported|unrecogni[sz]ed",
  "lost|dropped|exceed(?:s|ed)|too (?:many|long|large)|bad|problems?|offline|interrupted|conflict|mismatch|stuck",
  "(?:did|does) ?n[o']t|no longer|not responding",
].join("|");

// A word inside a path or a longer name, such as `errors.ts` or `on-error`, says nothing.
const asWords = (words: string) => new RegExp(`(?<![\\w/-])(?:${words})(?![\\w/-]|\\.\\w)`);
const FAILURE = asWords(FAILURE_WORDS);
const FAILURE_NAME =
  /[a-z](?:Error|Exception|Fail(?:ed|ure)?)\b(?!\.\w)|\bFAIL(?:ED)?_|[_-](?:FAILED|ERROR)\b|\bE(?:CONN[A-Z]+|NOENT|ACCES|PERM|NOSPC)\b|[✗✘✖×❌]/;
const WARNING = asWords(WARNING_WORDS);
const WARNING_NAME = /[a-z]Warning\b|⚠/;
const NONE_OF_THEM =
  /\b(?:0|no|without) (?:errors?|fail\w+|warnings?)|\b(?:err|fail|warn)\w*"?(?:[:=] ?| )(?:0|null|nil|none|false|""|\[\])(?![\w.])/g;

export function troubleOf(text: string): Trouble {
  return findTrouble(text).trouble;
}

/** The worst that a text says, and where it says it. */
export function findTrouble(text: string): { trouble: Trouble; index: number } {
  const said = text.toLowerCase().replace(NONE_OF_THEM, (match) => " ".repeat(match.length));
  const failure = FAILURE.exec(said) ?? FAILURE_NAME.exec(text);
  if (failure) return { trouble: Trouble.failure, index: failure.index };
  const warning = WARNING.exec(said) ?? WARNING_NAME.exec(text);
  return { trouble: warning ? Trouble.warning : Trouble.none, index: warning?.index ?? 0 };
}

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
const READ_WIDTH = 400;

/** Whether a line reports a pass, a skip or a warning. */
export function reportsNoError(text: string): boolean {
  return HARMLESS.test(text.slice(0, READ_WIDTH));
}

export function reportsError(text: string): boolean {
  if (!HINT.test(text)) return false;
  const start = text.slice(0, READ_WIDTH);
  return REPORT.test(start) && !reportsNoError(start);
}
