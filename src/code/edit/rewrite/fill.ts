// Fills a rewrite's template with the captures of each match. ast-grep can do that too, but it re-indents the inside of
// strings, drops unbound variables, and passes over nested matches.

import { PithError } from "../../../text/errors";
import { lineStart } from "../../../text/offsets";
import type { PatternCapture, RewriteMatch, TextRange } from "./ast-grep";
import type { TemplatePiece } from "./grouping";

/** Where a replacement, or a capture in it, has landed. */
export interface TemplateMark extends TemplatePiece {
  readonly match: RewriteMatch;
  /** The match or the capture, in the old text. */
  readonly origin: TextRange;
  /** The variable's offset in the template, or `WHOLE`. */
  readonly slot: number;
  /** The text of a capture in which nothing was replaced. */
  readonly given?: string;
  /** Several items, which brackets would turn into one. */
  readonly isList?: boolean;
}

interface Marked {
  readonly text: string;
  /** By offsets in `text`, each after those that it holds. */
  readonly marks: readonly TemplateMark[];
}

/** The span is that of the old text. */
export interface FilledTemplate extends TextRange, Marked {}

export interface SourceLayout {
  isInString(offset: number): boolean;
  /** A capture without the comments at its ends. */
  codeIn(capture: TextRange): TextRange;
}

interface Filling {
  readonly text: string;
  readonly template: string;
  readonly layout: SourceLayout;
  /** The slots of each match that get brackets. */
  readonly brackets: ReadonlyMap<RewriteMatch, ReadonlySet<number>>;
}

/** The slot of a mark that covers a whole replacement. Other slots are the offsets of the template's variables. */
export const WHOLE_MATCH = -1;
/** Stands, in a template, for a line break inside a string, after which no indent may be added. */
export const STRING_BREAK = "\0";

/** Gives the indentation that a line has once its code has moved. */
type Shift = (indent: string) => string;

const VARIABLE = /(\\?)\${1,3}([A-Z_][A-Z\d_]*)|\${3}/g;
const SLOT = new RegExp(`${VARIABLE.source}|\\r?\\n([ \\t]*)|${STRING_BREAK}`, "g");

/** Refuses a template with a variable that the pattern does not capture, which would silently become nothing. */
export function checkVariables(pattern: string, template: string): void {
  const bound = [...pattern.matchAll(VARIABLE)].filter(([, , name]) => name && !name.startsWith("_"));
  for (const [variable, escaped, name] of template.matchAll(VARIABLE)) {
    if (escaped || bound.some((each) => each[2] === name)) continue;
    const known = [...new Set(bound.map(([each]) => each))].join(", ") || "nothing";
    const advice = name ? `for the text itself, write \\${variable}` : "name it in both, as in $$$ARGS";
    throw new PithError("usage", `the replacement has ${variable}, but the pattern captures ${known}; ${advice}`);
  }
}

/**
 * Takes the `;` off a matched statement, so that `f($A)` to `g($A)` keeps it. Not if the pattern or template ends in
 * one.
 */
export function spareSemicolon(match: RewriteMatch, text: string, pattern: string, template: string): RewriteMatch {
  const isCaptured = [...match.captures.values()].some(({ end }) => end === match.end);
  const stays = text[match.end - 1] === ";" && !isCaptured && !/;\s*$/.test(pattern) && /[^;\s]\s*$/.test(template);
  return stays ? { ...match, end: match.end - 1 } : match;
}

/** Makes one replacement for each outermost match. Matches inside its captures are replaced too, as in `f(f(a))`. */
export function fillTemplate(
  matches: readonly RewriteMatch[],
  { text, template, layout, brackets }: Filling,
): FilledTemplate[] {
  const indentAt = (offset: number) => /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
  // Copies old text, and re-indents each of its lines that does not begin inside a string.
  const copy = (start: number, end: number, shift: Shift) =>
    text
      .slice(start, end)
      .replace(/\n([ \t]*)(?![ \t\r\n])/g, (all, indent, at) =>
        layout.isInString(start + at) ? all : `\n${shift(indent)}`,
      );

  /** Replaces the outermost matches within a range. `first` is the index of the first match that may lie there. */
  function within({ start, end }: TextRange, first: number, shift: Shift): FilledTemplate[] {
    const replacements: FilledTemplate[] = [];
    for (let index = first, match = matches[index]; match && match.start < end; match = matches[++index]) {
      if (match.start < (replacements.at(-1)?.end ?? start) || match.end > end) continue;
      replacements.push({ start: match.start, end: match.end, ...filled(match, index, shift) });
    }
    return replacements;
  }

  /**
   * Fills the template for one match. Its lines get the indent of the match's own line, and its file's line endings.
   */
  function filled(match: RewriteMatch, index: number, shift: Shift): Marked {
    const lineEnd = text.indexOf("\n", match.start);
    const lineBreak = text[(lineEnd < 0 ? text.lastIndexOf("\n") : lineEnd) - 1] === "\r" ? "\r\n" : "\n";
    const base = indentAt(match.start);
    const slots = withoutEmptyLists(template, match);
    // Joins parts under a new mark, in brackets if settle.ts has asked for them.
    const marked = (
      parts: readonly (Marked | string)[],
      mark: Omit<TemplateMark, "match" | keyof TextRange>,
    ): Marked => {
      const isBracketed = brackets.get(match)?.has(mark.slot);
      const { text, marks } = joinMarked(isBracketed ? ["(", ...parts, ")"] : parts);
      return { text, marks: [...marks, { ...mark, match, isBracketed, start: 0, end: text.length }] };
    };
    const parts: (Marked | string)[] = [];
    // `landing` is the indent of the line that is being written.
    let [landing, passed] = [base, 0];
    for (const { 0: slot, 1: escaped, 2: name = "", 3: indent, index: at } of slots.matchAll(SLOT)) {
      parts.push(slots.slice(passed, at));
      passed = at + slot.length;
      const next = slots[passed] ?? "";
      const captured = match.captures.get(name);
      if (escaped) parts.push(slot.slice(1));
      else if (slot === STRING_BREAK) parts.push(lineBreak);
      else if (indent !== undefined) {
        landing = base + indent;
        parts.push(lineBreak + (/[\r\n]/.test(next) ? "" : shift(landing)));
      } else if (captured) {
        const padded = withPadding(text, captured, `${slots[at - 1]}${next}`);
        const { span, hasComma, endsLine } = examineEnding(text, captured, layout);
        const taken = padded ?? span;
        const [from, to] = [indentAt(taken.start), landing];
        const moved: Shift = (each) => shift(each.startsWith(from) ? to + each.slice(from.length) : each);
        const inner = within(taken, index + 1, moved);
        const code = spliceReplacements(taken, inner, (start, end) => copy(start, end, moved));
        const given = inner.length === 0 ? text.slice(taken.start, taken.end) : undefined;
        // A capture such as `a, // note` brings its own comma, and must not comment out what follows it.
        if (hasComma) passed += /^\s*,/.exec(slots.slice(passed))?.[0].length ?? 0;
        const isBreakNeeded = endsLine && !padded && !/^[ \t]*[\r\n]/.test(slots.slice(passed));
        const isLast = passed === slots.length && /^[ \t]*(?:[\r\n]|$)/.test(text.slice(match.end, match.end + 200));
        parts.push(
          marked([code], {
            origin: captured,
            slot: at,
            given,
            isCapture: true,
            isSingle: !captured.isList && !slot.startsWith("$$$"),
            isList: captured.isList,
          }),
        );
        if (isBreakNeeded && !isLast) parts.push(lineBreak + shift(landing));
      }
    }
    return marked([...parts, slots.slice(passed)], { origin: match, slot: WHOLE_MATCH });
  }

  return within({ start: 0, end: text.length }, 0, (indent) => indent);
}

/** Gives a range's text with the replacements made in it. `copy` gives the text between them. */
export function spliceReplacements(
  span: TextRange,
  replacements: readonly FilledTemplate[],
  copy: (from: number, to: number) => string,
) {
  const offsetAfter = (index: number) => replacements[index]?.end ?? span.start;
  const parts = replacements.flatMap((each, index) => [copy(offsetAfter(index - 1), each.start), each]);
  return joinMarked([...parts, copy(offsetAfter(replacements.length - 1), span.end)]);
}

function joinMarked(parts: readonly (Marked | string)[]): Marked {
  let text = "";
  const marks: TemplateMark[] = [];
  for (const part of parts) {
    for (const mark of typeof part === "string" ? [] : part.marks)
      marks.push({ ...mark, start: mark.start + text.length, end: mark.end + text.length });
    text += typeof part === "string" ? part : part.text;
  }
  return { text, marks };
}

/**
 * A capture without its trailing comma. Where a comment follows that comma, or is all there is, `hasComma` says that
 * no other may follow, and `endsLine` that the comment runs to the end of its line.
 */
function examineEnding(text: string, capture: PatternCapture, layout: SourceLayout) {
  const code = layout.codeIn(capture);
  const endsInComma = capture.isList && text[code.end - 1] === ",";
  const hasComment = code.start === code.end || text.slice(code.end, capture.end).trim() !== "";
  return {
    span: endsInComma && !hasComment ? { start: capture.start, end: code.end - 1 } : capture,
    hasComma: hasComment && (endsInComma || code.start === code.end),
    endsLine: hasComment && !/(?:\*\/|-->|\n)$/.test(text.slice(capture.start, capture.end)),
  };
}

/** Drops each list variable that took nothing, with its comma: `f(a, $$$REST)` becomes `f(a)`. */
function withoutEmptyLists(template: string, { captures }: RewriteMatch): string {
  const drop = (all: string, name: string) => (captures.has(name) ? all : "");
  return template.replace(/(?<!\\)\${3}([A-Z_][A-Z\d_]*),\s*/g, drop).replace(/,\s*\${3}([A-Z_][A-Z\d_]*)/g, drop);
}

/** Widens a capture to the brackets around it, if the template has the same pair, so that `{ a }` keeps its spaces. */
function withPadding(text: string, span: TextRange, brackets: string): TextRange | undefined {
  let { start, end } = span;
  while (/\s/.test(text[start - 1] ?? "")) start--;
  while (/\s/.test(text[end] ?? "")) end++;
  return ["()", "[]", "{}", "><"].includes(brackets) && `${text[start - 1]}${text[end]}` === brackets
    ? { start, end }
    : undefined;
}
