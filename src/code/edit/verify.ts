// The last check of every edit and rewrite: in the resulting text, is each splice's promise kept? It catches a splice
// that would drop code that nobody named, change a string, or comment out its neighbour.

import { findLiterals, type Literal, literalAt } from "../parse/literals";

import type { Span } from "../parse/symbol";

import { applySplices, type Splice } from "./change";

export interface BrokenPromise {
  /** The index of the splice. */
  readonly splice: number;
  /** Such as "it would change the text of a string". */
  readonly message: string;
}

/** The file's text on one side of the change. */
interface Version {
  readonly text: string;
  readonly literals: readonly Literal[];
}

const WORD = /[\p{L}\p{N}_$]/u;

/** Returns every promise that the splices of one file would break. Splices that promise nothing cost no parse. */
export async function verifySplices(path: string, text: string, splices: readonly Splice[]): Promise<BrokenPromise[]> {
  if (!splices.some(({ unnamed, parts, isSelfContained }) => unnamed?.length || parts?.length || isSelfContained))
    return [];
  const { after: result, starts } = applySplices(text, splices);
  const before = { text, literals: await findLiterals(path, text) };
  const after = { text: result, literals: await findLiterals(path, result) };
  return splices.flatMap((splice, index) =>
    findBrokenPromises(splice, starts[index] ?? 0, before, after).map((message) => ({ splice: index, message })),
  );
}

/** Checks one splice. `start` is where its text stands in the result. */
function findBrokenPromises(splice: Splice, start: number, before: Version, after: Version): string[] {
  const { span, text, unnamed = [], parts = [], isSelfContained } = splice;
  const faults: string[] = [];
  const written: Span = [start, start + text.length];
  const lost = unnamed.filter((each) => !survives(each, before, written, after));
  if (lost.length > 0) {
    const names = lost.map((each) => quoteCode(before.text.slice(...each))).join(", ");
    faults.push(`it would also remove ${names}`);
  }
  for (const { span: at, given } of parts) {
    if (!keepsStrings(given, [start + at[0], start + at[1]], after))
      faults.push("it would change the text of a string");
  }
  if (isSelfContained && findOpenLiteral(span[1], before) !== findOpenLiteral(written[1], after))
    faults.push("it would move the edge of a comment or a string over the text after it");
  return faults;
}

/**
 * Whether the words at `span` are written again, and code is still code: the `b` of `var a, b` must not only be in a
 * comment.
 */
function survives(span: Span, before: Version, [start, end]: Span, after: Version): boolean {
  const [wanted, written] = [before.text.slice(...span), after.text.slice(start, end)];
  const { kind } = literalAt(before.literals, span[0]) ?? {};
  const joins = (at: number) => WORD.test(written.charAt(at - 1)) && WORD.test(written.charAt(at));
  for (let at = written.indexOf(wanted); wanted && at >= 0; at = written.indexOf(wanted, at + 1)) {
    if (!joins(at) && !joins(at + wanted.length) && literalAt(after.literals, start + at)?.kind === kind) return true;
  }
  return wanted === "";
}

/** Whether each line of `span` that begins inside a string is still as it was `given`. */
function keepsStrings(given: string, span: Span, { text, literals }: Version): boolean {
  const givenLines = given.split(/\r?\n/);
  let offset = span[0];
  return text
    .slice(...span)
    .split("\n")
    .every((line, index) => {
      const isInString = index > 0 && literalAt(literals, offset - 1)?.kind === "string";
      offset += line.length + 1;
      return !isInString || line.replace(/\r$/, "") === givenLines[index];
    });
}

/** The kind of string or comment that is still open at the next visible character, if any. */
function findOpenLiteral(offset: number, { text, literals }: Version): Literal["kind"] | undefined {
  let next = offset;
  while (/\s/.test(text.charAt(next))) next++;
  const literal = literalAt(literals, next);
  // One comment may well run into another.
  if (/^(?:\/\/|#\s)/.test(text.slice(next, next + 2)) && literal?.kind === "comment") return undefined;
  return literal && literal.span[0] < next ? literal.kind : undefined;
}

const quoteCode = (code: string) => `\`${code.trim().replace(/\s+/g, " ").slice(0, 60)}\``;
