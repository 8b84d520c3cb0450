// Decides how much a reader needs each template of a log: errors first, then what is rare, then an overview.

import { groupBy } from "../../../text/lists";
import { Rank } from "../../fact";
import { Trouble } from "../../recognise/severity";
import { MESSAGE, type Template } from "./templates";

export interface RankedTemplate {
  readonly template: Template;
  readonly rank: Rank;
}

interface Circumstances {
  readonly failed: boolean;
  /** Other shapes have explained a part of the stream, so the ordinary lines of the rest matter less. */
  readonly isRest: boolean;
}

/** This many of the commonest templates say what the log is about. */
const OVERVIEW = 3;
/** More rare kinds of line than this, and being rare no longer sets a line apart. */
const FEW_RARE = 30;
/** More kinds than this cannot all be shown, so only the commonest are worth their tokens. */
const FEW_KINDS = 80;
const COMMONEST = 10;
/** A rare line this soon after an error may explain it. */
const CONTEXT_LINES = 3;
/** A rare line this near the end is notable, however many others are rare. */
const LAST_LINES = 6;
/** The outcome of a command is in its ending. */
const ENDING_LINES = 25;
/** A line at the level `DEBUG` or `TRACE`. */
const CHATTER = /^.{0,60}\b(?:DEBUG|TRACE)\b/;
const WORD = /[A-Za-z]{3,}/g;

/** Gives each template its rank, and orders them by how much a reader needs them. */
export function rankTemplates(
  templates: readonly Template[],
  lineCount: number,
  { failed, isRest }: Circumstances,
): RankedTemplate[] {
  const isRare = ({ count }: Template) => count <= Math.max(2, lineCount / 1000);
  const byCount = templates.toSorted((a, b) => b.count - a.count);
  const overview = new Set(byCount.slice(0, OVERVIEW).filter((template) => !isRare(template)));
  const quiet = templates.filter(({ trouble }) => trouble === Trouble.none);
  // Among debugging chatter, the few lines meant for the user stand out by themselves.
  const rareByLevel = groupBy(quiet.filter(isRare), isChatter);
  const standOut = new Set([...rareByLevel.values()].filter(({ length }) => length <= FEW_RARE).flat());
  const isWorthALine = findWorthALine(byCount);
  const errors = templates.filter(({ trouble }) => trouble === Trouble.failure);
  const errorLines = new Set(errors.map(({ firstLine }) => firstLine));
  const followsFailure = ({ firstLine }: Template) =>
    Array.from({ length: CONTEXT_LINES }, (_, back) => firstLine - back - 1).some((line) => errorLines.has(line));

  const findRank = (template: Template): Rank => {
    if (template.trouble === Trouble.failure) return Rank.failure;
    const isInEnding = template.firstLine > lineCount - ENDING_LINES;
    if (isRest && template.trouble === Trouble.none && !standOut.has(template))
      return isInEnding ? Rank.routine : Rank.extra;
    if (template.trouble === Trouble.warning || overview.has(template)) return Rank.notable;
    if (standOut.has(template) || (isRare(template) && template.firstLine > lineCount - LAST_LINES))
      return Rank.notable;
    if (failed && isRare(template) && followsFailure(template)) return Rank.detail;
    return isInEnding || isWorthALine(template) ? Rank.routine : Rank.extra;
  };
  // A command that failed says why near its end.
  const ordered = failed ? templates.toSorted((a, b) => b.lastLine - a.lastLine) : byCount;
  const ranked = ordered.map((template) => ({ template, rank: findRank(template) })).sort((a, b) => a.rank - b.rank);
  return putRepeatsLast(ranked);
}

/**
 * Finds which ordinary templates deserve a line: all of them, if they are few. Otherwise the commonest do, and so do
 * those that bring a new word, if those are few.
 */
function findWorthALine(byCount: readonly Template[]): (template: Template) => boolean {
  const quiet = byCount.filter(({ trouble }) => trouble === Trouble.none);
  if (quiet.length <= FEW_KINDS) return () => true;
  const kinds = findNovel(quiet, FEW_KINDS + 1);
  const worthy = new Set([...byCount.slice(0, COMMONEST), ...(kinds.length <= FEW_KINDS ? kinds : [])]);
  return (template) => worthy.has(template);
}

function isChatter({ members }: Template): boolean {
  return CHATTER.test(members[0].form.text);
}

/** Up to `most` templates that each bring a word that none before them had. */
function findNovel(templates: readonly Template[], most: number): Template[] {
  const [seen, novel] = [new Set<string>(), [] as Template[]];
  for (const template of templates) {
    if (novel.length < most && addWords(template, seen) > 0) novel.push(template);
  }
  return novel;
}

/**
 * Within a rank, puts the templates that bring new words before those that only repeat earlier ones. An error with no
 * new word, such as `failed to connect` after `failed to connect to db`, also loses its rank as a failure.
 */
function putRepeatsLast(ranked: readonly RankedTemplate[]): RankedTemplate[] {
  const seen = new Set<string>();
  return ranked
    .map(({ template, rank }) => {
      const novelty = rank === Rank.extra ? 0 : Math.min(2, addWords(template, seen));
      return { template, novelty, rank: novelty === 0 && rank === Rank.failure ? Rank.notable : rank };
    })
    .sort((a, b) => a.rank - b.rank || b.novelty - a.novelty);
}

/** Adds the words of a template's message to `seen`, and returns how many were new. */
function addWords({ members }: Template, seen: Set<string>): number {
  const known = seen.size;
  for (const word of members[0].fields.slice(MESSAGE).join("").slice(0, 300).match(WORD) ?? []) seen.add(word);
  return seen.size - known;
}
