// Writes two sections of the record: the latest result of each check, and the last calls of the folded turns, a line
// each.

import { clip, sliceCharacters } from "../../text/clip";
import { distinctBy, groupBy } from "../../text/lists";
import { type Action, isEffect, isFileChange, mayChangeFiles } from "../actions";
import { REPORTS_FAILURE } from "../outcomes";
import { describeAction, oneLine, shownPath } from "./describe";
import { type Folded, resultAddress, takeWithin } from "./folded";
import { labelled, listed, quote } from "./labels";

const LAST_CALLS = 30;
const CHECKS = 4;
const WIDTH = 130;
/**
 * How much of a check's output is quoted, from its end. A success gets a little too, since a pipe hides the exit
 * status.
 */
const VERDICT_CHARACTERS = { ok: 120, failed: 600 };
/** A recent result of up to this many characters is quoted, since that costs less than one fetch would. */
const SMALL_RESULT = 500;
/** The same for a search, whose hits are often the list of what is left to do. */
const SMALL_SEARCH = 1200;
/** The latest searches that are not quoted still say where their hits were, if they had few. */
const PLACED_SEARCHES = 2;
const PLACED_HITS = 12;
const SMALL_RESULT_TOKENS = 450;

const isSearch = (kind: Action["kind"], line = "") => kind === "search" || /^(?:git )?(?:grep|rg) /.test(line);

/** Quotes the latest run of each build, test or lint command, and says whether files have changed since. */
export function writeChecks(folded: Folded): string[] {
  const { actions, count, folder } = folded;
  const checks = actions.filter(({ facts, outcome }) => facts?.check && /^(?:ok|exit|failed)/.test(outcome));
  const latest = distinctBy(checks.reverse(), ({ facts }) => facts?.check).filter(({ turn }) => turn <= count);
  const [lastEdit, lastDoubt] = [actions.findLastIndex(isFileChange), actions.findLastIndex(mayChangeFiles)];
  return latest
    .slice(0, CHECKS)
    .reverse()
    .map((action) => {
      const at = actions.indexOf(action);
      const since =
        at < lastEdit ? "files were edited" : at < lastDoubt ? "files may have changed" : "no file was edited";
      const ending = action.lastPoll ?? action;
      const output = quote(ending.output).slice(-4000);
      const room = VERDICT_CHARACTERS[action.outcome === "ok" ? "ok" : "failed"];
      const label = `Latest run of a check, turn ${action.turn}, ${describeAction(action, folder, WIDTH)}: ${action.outcome}; ${since} after it`;
      // What an older check said of files that have changed since would only mislead.
      if (at < lastEdit && action !== checks[0])
        return labelled(`${label}${output && `; ${resultAddress(ending, folded)}`}`);
      if (output.length <= room) return labelled(label, output);
      const end = sliceCharacters(output, output.length - room).replace(/^.*\n/, "");
      const failure = action.outcome === "ok" || REPORTS_FAILURE.test(end) ? -1 : output.search(REPORTS_FAILURE);
      const part = failure < 0 ? end : clip(output.slice(output.lastIndexOf("\n", failure) + 1), room);
      return labelled(`${label}; part of ${resultAddress(ending, folded)}`, part);
    });
}

/** Lists the last calls with their outcomes. A small result is quoted, and any other gets its address. */
export function writeLastCalls(folded: Folded): string[] {
  const { actions, oldActions, folder } = folded;
  const newestFirst = oldActions
    .filter(({ kind }) => kind !== "todo")
    .slice(-4 * LAST_CALLS)
    .reverse();
  const repeats = groupBy(newestFirst, (action) => `${describeAction(action, folder, WIDTH)}: ${action.outcome}`);
  const last = [...repeats].slice(0, LAST_CALLS);

  // What a call saw before the files last changed may be stale, and a file's own text belongs to another section.
  const isSmall = ({ output, kind, line, facts }: Action) =>
    output.length <= (isSearch(kind, line) ? SMALL_SEARCH : SMALL_RESULT) &&
    kind !== "read" &&
    !facts?.prints.length &&
    !facts?.check;
  const lastChange = actions.findLastIndex((action) => isFileChange(action) || mayChangeFiles(action));
  const isCurrent = (action: Action) => isEffect(action) || actions.lastIndexOf(action) > lastChange;
  const small = last
    .map(([, [action]]) => action)
    .filter((each) => isSmall(each) && !isFileChange(each) && isCurrent(each));
  const quoted = takeWithin(small, SMALL_RESULT_TOKENS, ({ output }) => output);

  const searches = newestFirst.filter(({ kind, line }) => isSearch(kind, line)).slice(0, PLACED_SEARCHES);

  const lines = last.reverse().map(([words, [action, ...earlier]]) => {
    const repeats = isFileChange(action) ? "edits" : "times";
    const head = `turn ${action.turn}, ${words}${earlier.length > 0 ? ` (${earlier.length + 1} ${repeats})` : ""}`;
    if (isFileChange(action) || action.output.trim() === "") return head;
    if (quoted.includes(action)) return `${head}\n${quote(action.output).replace(/^/gm, "    ")}`;
    const hits = searches.includes(action) ? placesOfHits(action.output, folder) : "";
    return `${head}${hits}; ${resultAddress(action, folded)}`;
  });
  return listed("The last calls of the folded turns, oldest first:", lines);
}

/** Words where a search's hits were: lines such as `a.ts:4: text` give `, with hits then at a.ts:4,9 b.ts:12`. */
function placesOfHits(output: string, folder: string | undefined): string {
  const hits = output.length > 10 * SMALL_SEARCH ? [] : [...output.matchAll(/^(?:([^\s:()]+):)?(\d+):/gm)];
  if (hits.length === 0 || hits.length > PLACED_HITS) return "";
  const byFile = [...groupBy(hits, ([, file]) => file)];
  const places = byFile.map(
    ([file, own]) =>
      `${file ? `${file.startsWith("/") ? shownPath(file, folder) : file}:` : "lines "}${own.map(([, , line]) => line)}`,
  );
  return `, with hits then at ${oneLine(places.join(" "), 400)}`;
}
