// The one check that every edit and rewrite passes through: does the result hold what was asked for, and nothing else?

import type { Node } from "web-tree-sitter";
import { findLiterals, type Literal, literalAt } from "../parse/literals";
import { withTree } from "../parse/parse";
import type { Span } from "../parse/symbol";

/** A replacement of one stretch of a file, with what its request promises. All text outside the stretch is copied. */
export interface Splice {
  readonly span: Span;
  readonly text: string;
  /** Stretches within `span` that the request did not name. Each must be in `text` again. */
  readonly unnamed?: readonly Span[];
  /** The stretches of `text` that were fitted to their place. */
  readonly parts?: readonly CheckedPart[];
  /** It must not turn the code beside it into a comment or a string, or the reverse. */
  readonly isSelfContained?: boolean;
}

export interface CheckedPart {
  /** Offsets in the splice's `text`. */
  readonly span: Span;
  /** As it was captured or sent, line for line. A line that begins inside a string must still be the same. */
  readonly given?: string;
  /** It must parse as one node, which `a + b` does not in `a + b * 2`. */
  readonly isUnit?: boolean;
}

export interface VerifyFault {
  /** The index of the splice. */
  readonly splice: number;
  /** The index of its part, where one is at fault. */
  readonly part?: number;
  readonly kind: "unnamed" | "string" | "edge" | "grouping";
  /** Such as "it would change the text of a string". */
  readonly message: string;
}

/** One side of the change. */
interface Version {
  readonly text: string;
  readonly literals: readonly Literal[];
}

const WORD = /[\p{L}\p{N}_$]/u;

/** The text with its splices made. They may come in any order, and must not overlap. */
export function applySplices(text: string, splices: readonly Splice[]): { after: string; starts: number[] } {
  const ordered = [...splices.entries()].sort(([, a], [, b]) => a.span[0] - b.span[0] || a.span[1] - b.span[1]);
  const starts = splices.map(() => 0);
  let [after, passed] = ["", 0];
  for (const [index, { span, text: added }] of ordered) {
    after += text.slice(passed, span[0]);
    starts[index] = after.length;
    after += added;
    passed = span[1];
  }
  return { after: after + text.slice(passed), starts };
}

/** Every promise that the splices of one file would break. Splices that promise nothing cost no parse. */
export async function verifySplices(path: string, text: string, splices: readonly Splice[]): Promise<VerifyFault[]> {
  if (!splices.some(({ unnamed, parts, isSelfContained }) => unnamed?.length || parts?.length || isSelfContained))
    return [];
  const { after: result, starts } = applySplices(text, splices);
  const before = { text, literals: await findLiterals(path, text) };
  const after = { text: result, literals: await findLiterals(path, result) };
  const faults = splices.flatMap((splice, index) =>
    findTextFaults(splice, starts[index] ?? 0, before, after).map((fault) => ({ ...fault, splice: index })),
  );
  if (!splices.some(({ parts }) => parts?.some(({ isUnit }) => isUnit))) return faults;
  const regrouped = await withTree(path, result, ({ rootNode }) =>
    splices.flatMap(({ text: added, parts = [] }, splice) =>
      parts.flatMap(({ span, isUnit }, part): VerifyFault[] => {
        const [code, start] = [added.slice(...span), (starts[splice] ?? 0) + span[0]];
        if (!isUnit || isOneNode(rootNode, code, start)) return [];
        return [{ splice, part, kind: "grouping", message: `${quoted(code)} would not parse as one piece there` }];
      }),
    ),
  );
  return [...faults, ...(regrouped ?? [])];
}

/** `start` is where the splice's text stands in the result. */
function findTextFaults(splice: Splice, start: number, before: Version, after: Version): Omit<VerifyFault, "splice">[] {
  const { span, text, unnamed = [], parts = [], isSelfContained } = splice;
  const faults: Omit<VerifyFault, "splice">[] = [];
  const written: Span = [start, start + text.length];
  const lost = unnamed.filter((each) => !survives(each, before, written, after));
  if (lost.length > 0) {
    const names = lost.map((each) => quoted(before.text.slice(...each))).join(", ");
    faults.push({ kind: "unnamed", message: `it would also remove ${names}` });
  }
  for (const [part, { span: at, given }] of parts.entries()) {
    if (given !== undefined && !keepsStrings(given, [start + at[0], start + at[1]], after))
      faults.push({ part, kind: "string", message: "it would change the text of a string" });
  }
  if (isSelfContained && kindAfter(span[1], before) !== kindAfter(written[1], after))
    faults.push({ kind: "edge", message: "it would move the edge of a comment or a string over the text after it" });
  return faults;
}

/** Whether the same words are written again, and code is still code. */
function survives(span: Span, before: Version, [start, end]: Span, after: Version): boolean {
  const [wanted, written] = [before.text.slice(...span), after.text.slice(start, end)];
  const { kind } = literalAt(before.literals, span[0]) ?? {};
  const joins = (at: number) => WORD.test(written.charAt(at - 1)) && WORD.test(written.charAt(at));
  for (let at = written.indexOf(wanted); wanted && at >= 0; at = written.indexOf(wanted, at + 1)) {
    if (!joins(at) && !joins(at + wanted.length) && literalAt(after.literals, start + at)?.kind === kind) return true;
  }
  return wanted === "";
}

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

/** The kind of literal that the next visible character continues, if any. */
function kindAfter(offset: number, { text, literals }: Version): Literal["kind"] | undefined {
  let next = offset;
  while (/\s/.test(text.charAt(next))) next++;
  const literal = literalAt(literals, next);
  // One comment may well run into another.
  if (/^(?:\/\/|#\s)/.test(text.slice(next, next + 2)) && literal?.kind === "comment") return undefined;
  return literal && literal.span[0] < next ? literal.kind : undefined;
}

function isOneNode(root: Node, code: string, offset: number): boolean {
  const [start, end] = [offset + code.length - code.trimStart().length, offset + code.trimEnd().length];
  if (start >= end) return true;
  const node = root.descendantForIndex(start, end);
  // A statement takes in the semicolon after it.
  return node?.startIndex === start && /^[\s;]*$/.test(node.text.slice(end - start));
}

const quoted = (code: string) => `\`${code.trim().replace(/\s+/g, " ").slice(0, 60)}\``;
