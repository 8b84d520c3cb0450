// Writes the record's list of effects: changed files, commits, pushes, workers, jobs, and any command that is not known
// to be read-only. The model must not repeat them.

import { groupBy, type NonEmpty } from "../../text/lists";
import { pluralize } from "../../text/words";
import { type Action, isEffect, isFileChange, touchedFiles } from "../actions";
import { describeAction, oneLine, shownPath } from "./describe";
import { type Folded, takeWithin } from "./folded";
import { listed } from "./labels";

const EFFECT_TOKENS = 800;
const CHANGED_FILE_TOKENS = 400;
/**
 * Matches effects that reach other people or outlive the checkout. They are the worst to repeat, so they get room
 * first.
 */
const LANDMARK =
  /\bgit (?:-C \S+ )?(?:commit|push|merge|rebase|tag|checkout -b|switch -c|worktree add)\b|\bgh \w+ \w+|\b(?:publish|deploy|release|create|send)\b|-X ?(?:POST|PUT|DELETE|PATCH)/;
/** What such an effect is known by: `[main 1a2b3c4] Fix it`, `fix -> fix`, a link that ends in a number, or an id. */
const RECEIPTS = [
  /^\[[\w/.() -]+ [0-9a-f]{7,}\] .*/m,
  /https?:\/\/[^\s"]+\/\d+\b/,
  /^.* -> \S+$/m,
  /\b(?:agentId|agent_id|task_id|identifier|"id"|"ts")\W+[\w.-]+/,
  /^.*\b[Cc]reated\b.*/m,
];
const RECEIPT_REACH = 3000;
/** A line such as `Signed-off-by: Ann <ann@example.com>`, without the quote that may close the message. */
const TRAILER = /^[A-Z][a-z]+(?:-[A-Za-z]+)+: [^"\n]+/gm;
const MAX_TRAILERS = 4;

export function writeEffects({ oldActions, folder, index }: Folded): string[] {
  const changes = oldActions.filter(isFileChange).flatMap(touchedFiles);
  const files = [...new Set(changes.reverse())].map((path) => oneLine(shownPath(path, folder), 200));
  const named = takeWithin(files, CHANGED_FILE_TOKENS, String);
  const moreFiles = files.length > named.length ? `, and ${files.length - named.length} more` : "";

  const effects = oldActions.filter((action) => (isEffect(action) && !isFileChange(action)) || isRunning(action));
  // Two commits by the same words are two effects, so the receipt is part of what makes a repeat.
  const sameness = (action: Action) => `${action.line ?? JSON.stringify(action.call.input)} ${findReceipt(action)}`;
  const groups = [...groupBy(effects.reverse(), sameness).values()];
  const ranked = [...groups.filter(([last]) => isLandmark(last)), ...groups.filter(([last]) => !isLandmark(last))];
  function lineOf([action, ...earlier]: NonEmpty<Action>): string {
    const receipt = findReceipt(action);
    const times = earlier.length > 0 ? ` (${earlier.length + 1} times)` : "";
    const words = describeAction(action, folder, receipt ? 80 : 130);
    return `turn ${action.turn}, ${words}${times}: ${action.outcome}${receipt && `, ${receipt}`}`;
  }
  const shown = takeWithin(ranked, EFFECT_TOKENS, lineOf).sort(([a], [b]) => a.turn - b.turn);
  const others = `${pluralize(groups.length - shown.length, "more effect")}: pith get ${index} --grep '^\\d+ effect '`;
  return listed("Effects. These are done:", [
    ...(files.length > 0 ? [`files changed, latest first: ${named.join(", ")}${moreFiles}`] : []),
    ...(groups.length > shown.length ? [others] : []),
    ...shown.map(lineOf),
    ...latestTrailers(oldActions),
  ]);
}

/** Repeats the trailers of the latest commit. A project may require them, and a commit's own line is cut before them. */
function latestTrailers(actions: readonly Action[]): string[] {
  const commit = actions.findLast(
    ({ line = "", outcome }) => /\bgit (?:-C \S+ )?commit\b/.test(line) && outcome === "ok",
  );
  const trailers = commit?.line?.match(TRAILER)?.slice(-MAX_TRAILERS) ?? [];
  const lines = trailers.map((trailer) => oneLine(trailer, 100)).join("; ");
  return lines ? [`the message of the latest commit ended with the lines: ${lines}`] : [];
}

const isRunning = ({ outcome, line }: Action) => outcome.startsWith("running") && line !== undefined;

function isLandmark(action: Action): boolean {
  return action.kind !== "shell" || LANDMARK.test(action.line ?? "") || isRunning(action);
}

/** Picks from a command's output what its effect is known by, such as the commit's hash or the pull request's link. */
function findReceipt(action: Action): string {
  if (!isLandmark(action)) return "";
  const { output } = action.lastPoll ?? action;
  const ends =
    output.length > 2 * RECEIPT_REACH ? `${output.slice(0, RECEIPT_REACH)}\n${output.slice(-RECEIPT_REACH)}` : output;
  const short = ends.replace(/^(.{300}).+/gm, "$1");
  const found = RECEIPTS.flatMap((pattern) => pattern.exec(short)?.[0] ?? []).slice(0, 2);
  return [...new Set(found)].map((each) => oneLine(each, 100)).join("; ");
}
