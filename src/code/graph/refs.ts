import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { compareText, distinctBy, groupBy } from "../../text/lists";
import { memoize } from "../../text/memoize";
import { redact } from "../../text/redact";
import { formatCount, pluralize } from "../../text/words";
import { type ListingPage, pageOf } from "../page";
import { qualifiedName } from "../parse/symbol";
import { keyOf, referencesTo } from "./references";
import { projectOf } from "./references/project";
import type { GraphRequest } from "./request";
import { type Subject, subjectOf } from "./subject";

const LINE_WIDTH = 200;
const CALL_LINES = 6;

export interface Use {
  readonly file: string;
  readonly line: number;
  /** The symbol around it. */
  readonly within?: { readonly name: string; readonly firstLine: number; readonly lastLine: number };
  /** The definitions that it may stand for, as targets. */
  readonly of: readonly string[];
  readonly isCall: boolean;
  readonly isByNameAlone: boolean;
  readonly source: string;
}

export interface RefsResult extends ListingPage<Use> {
  readonly kind: "refs";
}

export async function refs({ target, ...paging }: GraphRequest, context: Context): Promise<RefsResult> {
  const subject = await subjectOf("refs", target, context);
  const entries = await usesOf(subject, false);
  const head = `${subject.title}: ${tally(entries, "reference")}${subject.unsearched}`;
  const word = (use: Use) =>
    `${use.line}${use.within ? ` in ${use.within.name}` : ""}${marks(subject, use)}: ${use.source}`;
  const listing = { command: ["graph", "refs", target], head, entries, word, headingOf: ({ file }: Use) => file };
  return { kind: "refs", ...pageOf(listing, paging, context) };
}

/** Those found by name alone come last. Calls come with their arguments, and other uses with their line. */
export async function usesOf({ index, definitions, shown, targetOf }: Subject, isOfCalls: boolean): Promise<Use[]> {
  const linesOf = memoize((file) => redact(projectOf(index).text(file)).split(/\r?\n/));
  const found = [];
  for (const definition of distinctBy(definitions, keyOf)) {
    const references = (await referencesTo(index, definition)).filter(({ isCall }) => isCall || !isOfCalls);
    found.push(...references.map((reference) => ({ ...reference, of: targetOf(definition) })));
  }
  const uses = Array.from(groupBy(found, ({ file, line }) => `${file}:${line}`).values(), (same): Use => {
    const { file, line, within } = same[0];
    const isByNameAlone = same.every((each) => each.isByNameAlone);
    return {
      file: shown(file),
      line,
      ...(within && {
        within: { name: qualifiedName(within), firstLine: within.firstLine, lastLine: within.lastLine },
      }),
      of: same.filter((each) => each.isByNameAlone === isByNameAlone).map(({ of }) => of),
      isCall: same.some(({ isCall }) => isCall),
      isByNameAlone,
      source: untilClosed(linesOf(file).slice(line - 1, line - 1 + (isOfCalls ? CALL_LINES : 1))),
    };
  });
  return uses.sort(
    (a, b) => Number(a.isByNameAlone) - Number(b.isByNameAlone) || compareText(a.file, b.file) || a.line - b.line,
  );
}

/** The first line, and those that its open parentheses run into. */
function untilClosed(lines: readonly string[]): string {
  const isClosed = (text: string) => text.split("(").length <= text.split(")").length;
  const count = lines.findIndex((_, at) => isClosed(lines.slice(0, at + 1).join(""))) + 1 || lines.length;
  return lines
    .slice(0, count)
    .map((line) => clip(line.trim(), LINE_WIDTH))
    .join("\n  ");
}

export function tally(entries: readonly { isByNameAlone: boolean }[], noun: string): string {
  const guesses = entries.filter(({ isByNameAlone }) => isByNameAlone).length;
  return `${pluralize(entries.length, noun)}${guesses > 0 ? `, ${formatCount(guesses)} by name alone` : ""}`;
}

/** Says which definition a use means, where the target has several and the use does not fit them all. */
export function marks({ definitions }: Subject, { of, isByNameAlone }: Use): string {
  const notes = [isByNameAlone && "by name", of.length < new Set(definitions.map(keyOf)).size && of.join(" or ")];
  return notes.some(Boolean) ? ` (${notes.filter(Boolean).join(", ")})` : "";
}
