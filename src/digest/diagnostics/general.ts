import type { Pack } from "../packs/pack";

// A path needs an extension or a well-known name, or a time of day would pass for a place.
const PATH = String.raw`(?:(?:[A-Z]:\\|/)[^:()]{0,200}|[^\s:()"'=]{0,200})(?:\.[A-Za-z][\w+]{0,9}|[Mm]akefile|Dockerfile)`;
const POSITION = String.raw`(?::\d+(?:[:.]\d+)?(?:-[\d:.]+)?|\(\d+(?:, ?\d+){0,3}\)|:\[\d+,\d+\])`;
const PLACE = `(?<place>${PATH}${POSITION})`;
const SEVERITY = String.raw`(?:(?:[Ff]atal |[Ss]yntax )?[Ee]rror|ERROR|\w*Warning|warn(?:ing)?|WARN(?:ING)?|info(?:rmation)?|style|hint)\b`;
const RULE = String.raw`[A-Z]{1,5}\d{3,4}\b`;

/** Whether a sample may hold a problem. One space follows the place, where a search puts none or the code's indent. */
export const LIKE_A_PROBLEM =
  /[\w\]]:\d+:\d+:? [^\s*]|[:(]\d[\d,]*\)? ?:? \[?(?:[EeWw][ar]|fatal|[A-Z]+\d{3}|[A-Z]\w+Warning)|(?:-->|─\[?) ?\S+:\d+:\d|\n +\d+:\d+ +(?:error|warning|✖|⚠)|: undefined reference to |\nIn \S+ line \d+:\n/;

/** The conventions that most compilers and linters share. It is tried after the packs. */
export const generalPack = (): Pack => ({
  name: "general",
  shape: "diagnostics",
  detect: [],
  lines: {
    summary: [
      String.raw`^(?:\W{1,3}|Found |Checked )?\d+ (?:errors?|warnings?|problems?|issues?|files inspected|files? in)\b`,
      "^Your code has been rated|^collect2: error|^compilation terminated|: error: linker command failed",
    ],
    context: [String.raw`^\S*\bld(?:\.\w+)?: .*: in function `],
    place: [String.raw`^\s*(?:-->|[┌╭,][─-]+\[?) ?${PLACE}`],
    note: [
      String.raw`^\s*${PLACE}:? (?:- )?note: `,
      String.raw`^\s*(?:= )?(?:note|help|hint): `,
      String.raw`^\s*[|│·][\s|│]*(?:[_^~-]+ )+(?<message>[^\s|_^~-].*)`,
      "^ {2}[×!i⚠✖ℹ] (?<message>.+)",
    ],
    problem: [
      String.raw`^ {0,2}${PLACE} ?:? (?:- )?(?<message>\[?(?:${SEVERITY}|${RULE}).*)`,
      String.raw`^(?<place>${PATH}:\d+:\d+): (?<message>[^\s*].*)`,
      String.raw`^${PLACE} (?<message>(?<rule>[a-z]+(?:/\w+)*)(?: +FIXABLE)?) +━+$`,
      String.raw`^(?<severity>[ew]): (?:file://)?${PLACE}:? (?<message>.+)`,
      String.raw`^\[(?<severity>ERROR|WARN|WARNING)\] ${PLACE}:? (?<message>.+)`,
      String.raw`^ +(?<place>\d+:\d+) +(?<message>(?:error|warning|✖|⚠) .*?(?: {2}\(?(?<rule>[\w@/-]+)\)?)?)$`,
      String.raw`^(?:\S*\bld(?:\.\w+)?: )?(?<place>[^\s:]+(?::\d+)?)(?::\(\S+\))?: (?<message>(?:undefined reference to|multiple definition of) .*)`,
      String.raw`^\s*\^[-^]* (?<message>${RULE} \(\w+\): .*)`,
    ],
    source: [String.raw`^[\s>]*(?:\d+ +){0,2}[|│·]|^\s*[~^][\s~^]*$|^\s*\d+ [-+~](?: |$)|^\s*(?:\.\.\.$|::: |╰─)`],
    file: [String.raw`^(?<file>${PATH})$|^In (?<at>\S+ line \d+):$`],
    noise: [String.raw`^\*{5,} Module |^-{20,}$`],
  },
});
