import type { Pack } from "../../packs/pack";

/** Whether a sample may hold a problem. One space follows the place, where a search puts none or the code's indent. */
export const LIKE_A_PROBLEM =
  /(?:\.[A-Za-z]\w*|file):(?:\d+:\d+|\[\d+,\d+\]):? [^\s*]|[A-Za-z][:(]\d[\d,:]*\)? ?:? (?:- )?\[?(?:[EeWw][ar]|fatal|[A-Z]+\d{3}|[A-Z]\w+Warning)|(?:-->|─\[?) ?\S+:\d+:\d|\n +\d+:\d+ +(?:error|warning|✖|⚠)|: undefined reference to |\nIn \S+ line \d+:\n|\nCMake [EW]/;

// A path needs an extension, a folder or a well-known name, or a time of day would pass for a place.
const PATH =
  /(?:(?:[A-Z]:\\|\/)[^:]{0,200}|[^\s:"'=]{0,200})(?:\.[A-Za-z][\w+]{0,9}|\/[a-z][\w-]{0,40}|[Mm]akefile|Dockerfile)/;
const POSITION = /(?::\d+(?:[:.]\d+)?(?:-[\d:.]+)?|\(\d+(?:, ?\d+){0,3}\)|:\[\d+,\d+\])/;

/** The conventions that most compilers and linters share. It is tried after the packs. */
export function generalPack(): Pack {
  const sources = (...patterns: RegExp[]) =>
    patterns.map(({ source }) =>
      source.replace("PLACE", `(?<place>PATH${POSITION.source})`).replace("PATH", PATH.source),
    );
  const lines = {
    summary: sources(
      /^(?:\W{1,3}|Found |Checked )?\d+ (?:errors?|warnings?|problems?|issues?|files inspected|files? in)\b/,
      /^Your code has been rated|^collect2: error|^compilation terminated|^\S+ error: linker command failed/,
    ),
    noise: sources(/^\*{5,} Module |^-{20,}$/),
    context: sources(/^\S*\bld(?:\.\w+)?: (?<place>.*): in function /),
    place: sources(/^\s*(?:-->|[┌╭,][─-]+\[?) ?PLACE/),
    note: sources(
      /^\s*PLACE:? (?:- )?(?:note|Anmerkung|nota|замечание|附注|備考)\s?(?:: |：)/,
      /^\s*(?:= )?(?<message>(?:note|help|hint): .*)|^Did you mean:/,
      /^\s+[|│·][\s|│]*(?:[_^~-]+ +)*(?<message>[^\s|│_^~+-].*)/,
      /^ {2}[×!i⚠✖ℹ] /,
    ),
    problem: sources(
      /^PLACE: (?<message>(?<severity>[CRWEF])(?:\d{4})?: .*)/,
      /^PLACE ?:? (?:- )?(?<message>\[?(?:(?:[Ff]atal |[Ss]yntax )?[Ee]rror|ERROR|\w*Warning|warn(?:ing)?|WARN(?:ING)?|info(?:rmation)?|style|hint|[A-Z]{1,5}\d{3,4})\b.*)/,
      /^(?<place>PATH:\d+:\d+): (?<message>[^\s*].*)/,
      /^PLACE (?<message>(?<rule>[a-z]+(?:\/\w+)*))(?: +FIXABLE)? +━+$/,
      /^(?<severity>[ew]): (?:file:\/\/)?PLACE:? (?<message>.+)/,
      /^\[(?<severity>ERROR|WARN|WARNING)\] PLACE:? (?<message>.+)/,
      /^CMake (?:\w+ )?(?<severity>Error|Warning) (?:\(dev\) )?at PLACE (?<message>.*)/,
      /^ +(?<place>\d+:\d+) +(?<message>(?:error|warning|✖|⚠) .*?(?: {2}\(?(?<rule>[\w@/-]+)\)?)?)$/,
      /^(?:\S*\bld(?:\.\w+)?: )?(?<place>[^\s:]+(?::\d+)?)(?::\(\S+\))?: (?<message>(?:undefined reference to|multiple definition of) .*)/,
      /^\s*\^[-^]* (?<message>[A-Z]+\d+ \(\w+\): .*)/,
    ),
    source: sources(/^[\s>]*(?:\d+ +){0,2}[|│·]|^\s*[~^][\s~^]*$|^\s*\d+ [-+~](?: |$)|^\s*(?:\.\.\.$|::: |╰─)/),
    file: sources(/^\s*(?<file>PATH)$|^In (?<at>\S+ line \d+):$/),
  };
  return { name: "general", shape: "diagnostics", detect: [], lines };
}
