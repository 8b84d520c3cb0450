import type { Line } from "../../stream";
import { entryAt, type FileListing, hasPathCharacters, MIN_ENTRIES } from "./entries";

const HAS_PLACE = /\/.|.\.[A-Za-z]\w{0,9}$|\/$/;

/** One path on each line: `find`, `git ls-files`, `tar -t`, `ls -1`. */
export function readPaths(lines: readonly Line[]): FileListing | undefined {
  const runs: Line[][] = [[]];
  lines.forEach((line, index) => {
    const [before, after] = [lines[index - 1]?.text ?? "", lines[index + 1]?.text ?? ""];
    if (isPath(line.text) || isSpacedPath(line.text, before, after) || isOddName(line.text, before, after))
      runs.at(-1)?.push(line);
    else if (runs.at(-1)?.length && !/^(?:find|ls|tar): /.test(line.text)) runs.push([]);
  });
  const entries = runs.filter(isListing).flatMap((run) => run.map(({ number, text }) => entryAt(number, text)));
  return entries.length > 0 ? { entries, layout: [] } : undefined;
}

const isPath = (text: string) =>
  hasPathCharacters(text) && !text.includes("==") && !/^[^/]*[,=(]/.test(text) && /\p{L}|^\.$|\/./u.test(text);

/** One word between two paths is a name, such as `[` or `2024`, unless it is a message or a rule. */
const isOddName = (text: string, before: string, after: string) =>
  /^[^\s:]+$/.test(text) && !/[-=#*]{2}/.test(text) && isPath(before) && isPath(after);

/** Words may be a message, unless they start in the folder of a neighbour, or end like a file between two others. */
function isSpacedPath(text: string, before: string, after: string): boolean {
  if (/: |^\s/.test(text)) return false;
  const top = /^\/?[^\s/]+\//.exec(text)?.[0];
  if (top) return before.startsWith(top) || after.startsWith(top);
  return /\.[a-z]\w{1,4}$/.test(text) && !(before + text).includes("/") && isPath(before) && isPath(after);
}

function isListing(run: readonly Line[]): boolean {
  const share = (test: (text: string, index: number) => boolean) =>
    run.filter(({ text }, index) => test(text, index)).length / run.length;
  if (run.length < MIN_ENTRIES || new Set(run.map(({ text }) => text)).size < run.length * 0.95) return false;
  // Base64 has slashes too, and a date may be written with them.
  if (share((text) => /^[A-Za-z\d+/]{60,}$|^[^/]+@[^/]+$/.test(text) || !/\p{L}/u.test(text)) > 0.5) return false;
  if (share((text) => text.includes(" ")) > 0.5 && share((text) => /\.[A-Za-z]\w{1,4}$/.test(text)) < 0.7) return false;
  const keyOf = (text = "") => text.toLowerCase().replace(/\W|_/g, "");
  return (
    share((text) => HAS_PLACE.test(text)) > 0.6 ||
    share((text, index) => keyOf(run[index - 1]?.text) <= keyOf(text)) > 0.85
  );
}
