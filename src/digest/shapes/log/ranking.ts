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

const OVERVIEW = 3;
/** More rare kinds of line than this, and being rare no longer sets a line apart. */
const FEW_RARE = 30;
/** More kinds than this cannot all be shown, so only the commonest are worth their tokens. */
const FEW_KINDS = 80;
const COMMONEST = 10;
const CONTEXT_LINES = 3;
const LAST_LINES = 6;
/** The outcome of a command is in its ending. */
const ENDING_LINES = 25;
const CHATTER = /^.{0,60}\b(?:DEBUG|TRACE)\b/;
const WORD = /[A-Za-z]{3,}/g;

/** Orders templates by how much a reader needs them. */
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
  const failures = new Set(templates.filter((t) => t.trouble === Trouble.failure).map((t) => t.firstLine));
  const followsFailure = ({ firstLine }: Template) =>
    Array.from({ length: CONTEXT_LINES }, (_, back) => firstLine - back - 1).some((line) => failures.has(line));

  const rankOf = (template: Template): Rank => {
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
  const standings = ordered.map((template) => ({ template, rank: rankOf(template) })).sort((a, b) => a.rank - b.rank);
  return putRepeatsLast(standings);
}

/** Every quiet template if they are few; else one of each kind if those are few; and always the commonest. */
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

/** A template that adds hardly a word to those before it waits for the ones that do. */
function putRepeatsLast(standings: readonly RankedTemplate[]): RankedTemplate[] {
  const seen = new Set<string>();
  const scored = standings.map((standing) => {
    const novelty = standing.rank === Rank.extra ? 0 : Math.min(2, addWords(standing.template, seen));
    return { ...standing, novelty };
  });
  return scored
    .map(({ template, rank, novelty }) => ({
      template,
      novelty,
      rank: novelty === 0 && rank === Rank.failure ? Rank.notable : rank,
    }))
    .sort((a, b) => a.rank - b.rank || b.novelty - a.novelty);
}

/** Returns how many of the template's words were new. */
function addWords({ members }: Template, seen: Set<string>): number {
  const known = seen.size;
  for (const word of members[0].fields.slice(MESSAGE).join("").slice(0, 300).match(WORD) ?? []) seen.add(word);
  return seen.size - known;
}
