// The files in use, as they now are: the stretches that the next edits are likeliest to need. Never stale text.

import { bestFirst, sumBy } from "../../text/lists";
import { redact } from "../../text/redact";
import { textTokens } from "../size";
import { oneLine, shownPath } from "./describe";
import { type FileHistory, fileHistories, isChange } from "./file-events";
import { type Folded, resultAddress, takeWithin } from "./folded";
import { isInstructionFile } from "./instructions";
import { joinKnownLines, type KnownLine, replayFile } from "./known-text";
import { holdsLabel, labelled, listed } from "./labels";
import { lineWorth, mentionWorth } from "./relevance";

const FILE_TOKENS = 5000;
const OTHER_PATH_TOKENS = 300;
const FILES_IN_USE = 14;
/** Files are quoted in stretches of these many lines, which end at an empty line where they can. */
const STRETCH_LINES = { least: 6, most: 24 };
/** A longer line is minified, or was cut by the host. */
const LONGEST_LINE = 1000;
const SCRAP_CHARACTERS = 40;
/**
 * A file up to this size is quoted as one stretch, and its worth is doubled, since that spares a whole read for little.
 */
const SMALL_FILE_TOKENS = 500;
/** A stretch of less worth is left out. It would cost more to carry than the fetch that it might spare. */
const LEAST_WORTH = 0.17;

interface Stretch {
  readonly text: string;
  readonly worth: number;
  /** It goes on where the stretch before it ended. */
  readonly isJoined: boolean;
}

interface OpenFile {
  readonly file: FileHistory;
  readonly stretches: readonly Stretch[];
  /** The stretches are all of it. */
  readonly isWhole: boolean;
  /** Some of what the model saw of it may no longer be so. */
  readonly hasChanged: boolean;
  /** It needs no mask, and holds no label. That is slow to tell, so it is asked last. */
  isQuotable(): boolean;
}

/**
 * Quotes the most useful stretches of the files in use. `unseen` lists the folded files that the model no longer sees
 * whole.
 */
export function writeFiles(folded: Folded): { blocks: string[]; unseen: string[] } {
  const { history, actions, oldActions, folder, readFile } = folded;
  const lastUse = ({ events }: FileHistory) => events.at(-1)?.at ?? 0;
  const all = fileHistories(history, actions);
  const files = all
    .filter(({ events }) => events.some(({ at }) => at < oldActions.length))
    .sort((a, b) => lastUse(b) - lastUse(a));
  const isInSight = ({ events }: FileHistory) =>
    events.some((event) => event.at >= oldActions.length && "isWhole" in event && event.isWhole);
  const folds = files.filter((file) => !isInSight(file));
  // Files stay in use through any number of turns that touch none, as while a build is awaited.
  const now = actions[all.reduce((last, file) => Math.max(last, lastUse(file)), 0)]?.turn ?? 0;
  const open = folds
    .filter(({ path }) => !isInstructionFile(path))
    .slice(0, FILES_IN_USE)
    .map((file) => openFile(file, now, folded));
  const stretches = open.flatMap((each) => each.stretches).filter(({ worth }) => worth > 0);
  const mentioned = mentionWorth(stretches, folded);
  const worthOf = (stretch: Stretch) => stretch.worth + (mentioned.get(stretch) ?? 0);
  const wanted = open.flatMap((each) => {
    const own = each.stretches.filter((stretch) => worthOf(stretch) > LEAST_WORTH);
    return own.length > 0 && each.isQuotable() ? own : [];
  });
  const best = bestFirst(wanted, worthOf);
  const chosen = new Set(takeWithin(best, FILE_TOKENS, ({ text }) => text));

  const quoted = open.filter(({ stretches }) => stretches.some((each) => chosen.has(each))).reverse();
  const whole = quoted.filter(({ isWhole, stretches }) => isWhole && stretches.every((each) => chosen.has(each)));
  const blocks = quoted.map((each) => {
    const name = shownPath(each.file.path, folder);
    const parts = each.stretches.flatMap((stretch, at) => {
      const isJoined = stretch.isJoined && chosen.has(each.stretches[at - 1] as Stretch);
      return chosen.has(stretch) ? [...(isJoined ? [] : [labelled("…")]), stretch.text] : [];
    });
    const reading = each.hasChanged ? undefined : lastReading(each.file, folded);
    const extent = whole.includes(each)
      ? "whole"
      : `in parts${reading?.isCurrent ? ` (more: ${reading.address})` : ""}`;
    return labelled(`File ${name}, ${extent}, as it now is:`, parts.slice(1).join("\n"));
  });
  const others = folds.filter(
    (file) =>
      !quoted.some((each) => each.file === file) && !isInstructionFile(file.path) && readFile(file.path) !== null,
  );
  const lineOf = (file: FileHistory) => {
    const name = oneLine(shownPath(file.path, folder), 200);
    const reading = lastReading(file, folded);
    const isCurrent = reading?.isCurrent && !open.find((each) => each.file === file)?.hasChanged;
    return isCurrent
      ? `${name}: ${reading.address}`
      : `${name}: read it again before use${reading ? ` (was: ${reading.address})` : ""}`;
  };
  const lines = takeWithin(others, OTHER_PATH_TOKENS, lineOf).map(lineOf);
  return {
    blocks: [...listed("Other files that were in use, latest first:", lines), ...blocks],
    unseen: folds.flatMap((file) =>
      whole.some((each) => each.file === file) || readFile(file.path) === null ? [] : file.path,
    ),
  };
}

/**
 * Where a file's last folded reading is, unless it was edited since. A host may answer a new read with "unchanged",
 * and this is then the only way to its text.
 */
function lastReading({ events, doubtAt }: FileHistory, folded: Folded) {
  const last = events.findLast(
    (event) => isChange(event) || (event.type === "read" && event.at < folded.oldActions.length),
  );
  const action = last?.type === "read" ? folded.actions[last.at] : undefined;
  return last && action && { address: resultAddress(action, folded), isCurrent: doubtAt < last.at };
}

/** `now` is the turn from which ages are counted. */
function openFile(file: FileHistory, now: number, folded: Folded): OpenFile {
  const { pieces, isWhole } = replayFile(file);
  const known = pieces.map(({ lines }) => joinKnownLines(lines)).join("\n");
  const onDisk = folded.readFile(file.path);
  if (onDisk === null) return { file, stretches: [], isWhole: false, hasChanged: true, isQuotable: () => false };
  const isQuotable = () => !holdsLabel(known) && [known, onDisk ?? ""].every((text) => redact(text) === text);

  // Where the disk is in sight, it decides. Elsewhere, only a line that was seen after the last doubt is sure.
  const plain = (text: string) => `\n${text.replaceAll("\r", "")}\n`;
  const present = onDisk === undefined ? undefined : plain(onDisk);
  const isSure = (lines: readonly KnownLine[]) =>
    present?.includes(plain(joinKnownLines(lines))) ?? lines.every(({ seenAt }) => seenAt > file.doubtAt);
  const worthOf = lineWorth(file, now, folded);
  const stretches: Stretch[] = [];
  let [hasChanged, hasGaps] = [false, false];
  for (const piece of pieces) {
    let isJoined = false;
    for (const lines of cutIntoStretches(piece.lines, present === undefined ? file.doubtAt : -1)) {
      const [text, isCurrent] = [joinKnownLines(lines), isSure(lines)];
      const isFit = isCurrent && lines.every((line) => line.text.length <= LONGEST_LINE);
      // A few brackets with nothing around them tell nothing.
      const isScrap = !isJoined && !isWhole && text.length < SCRAP_CHARACTERS;
      if (isFit) stretches.push({ text, isJoined, worth: isScrap ? 0 : sumBy(lines, worthOf) / lines.length });
      [isJoined, hasChanged, hasGaps] = [isFit, hasChanged || !isCurrent, hasGaps || !isFit];
    }
  }
  const isAll = isWhole && !hasGaps && (present === undefined || present.trim() === plain(known).trim());
  const isSmall = pieces.length === 1 && !hasGaps && textTokens(known) <= SMALL_FILE_TOKENS;
  const asOne = {
    text: known,
    isJoined: false,
    worth: 2 * stretches.reduce((best, { worth }) => Math.max(best, worth), 0),
  };
  return { file, stretches: isSmall ? [asOne] : stretches, isWhole: isAll, hasChanged, isQuotable };
}

/** Cuts a file's known lines into stretches. One also ends where sure lines meet doubtful ones. */
function cutIntoStretches(lines: readonly KnownLine[], doubtAt: number): KnownLine[][] {
  const stretches: KnownLine[][] = [];
  const isSure = ({ seenAt }: KnownLine) => seenAt > doubtAt;
  for (const line of lines) {
    const open = stretches.at(-1) ?? [];
    const last = open.at(-1);
    const isFull = open.length >= (last?.text.trim() === "" ? STRETCH_LINES.least : STRETCH_LINES.most);
    if (!last || isFull || isSure(last) !== isSure(line)) stretches.push([line]);
    else open.push(line);
  }
  return stretches;
}
