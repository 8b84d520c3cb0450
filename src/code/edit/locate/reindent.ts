// Re-indents an edit's new text for a place that is laid out otherwise than the request thought. Strings of several
// lines must come through unchanged, so their line breaks are "held" meanwhile.

import { lineStart } from "../../../text/offsets";
import { findLiterals, type Literal, literalAt } from "../../parse/literals";
import type { Span } from "../../parse/symbol";
import type { Splice } from "../change";
import { endWithNewline, leadingSpace, lineEnd } from "../lines";

/** Stands for a line break inside a string. It is half of a surrogate pair, which no request or decoded file holds. */
const HELD_BREAK = "\udbff";

/**
 * Makes each string one line, so that nothing here takes its text for indentation. `text` starts at `offset` of what
 * `literals` describe.
 */
export function holdStrings(text: string, offset: number, literals: readonly Literal[]): string {
  return text.replace(/\r?\n/g, (found, at: number) =>
    literalAt(literals, offset + at + found.length - 1)?.kind === "string" ? HELD_BREAK : "\n",
  );
}

/** Holds the strings of a splice's text. It is parsed where it will stand, since it may begin inside a string. */
export async function holdStringsInPlace(path: string, text: string, { span, text: added }: Splice): Promise<string> {
  if (!added.trimEnd().includes("\n")) return added;
  return holdStrings(added, span[0], await findLiterals(path, text.slice(0, span[0]) + added + text.slice(span[1])));
}

/** Adds to a re-indented splice the promise, which verify.ts checks, that its strings are still as they were `sent`. */
export function promiseStrings(splice: Splice, sent: string): Splice {
  if (splice.text === endWithNewline(sent) || !splice.text.trim().includes("\n")) return splice;
  // Blank lines at the start may have been left to the file.
  const lead = /^\s*\n/;
  const given = (lead.exec(splice.text)?.[0] ?? "") + sent.replace(lead, "");
  return { ...splice, parts: [{ span: [0, splice.text.length], given }] };
}

/** Undoes `holdStrings`. */
export const releaseStrings = (text: string) => text.replace(/\udbff/gu, "\n");

/** Maps each indent that `old` uses to the one that the file has there. */
type Indents = ReadonlyMap<string, string>;

export const listFilledLines = (text: string) => text.split("\n").filter((line) => line.trim());

/**
 * Pairs the indents of `old` with those of the file's `lines`: two spaces with one tab, say, and four with two. It
 * gives nothing if they nest differently, as when `old` has a line inside an `if` that the file has after it.
 */
export function mapIndents(lines: string, old: string, newLines: readonly string[]): Indents | undefined {
  const [given, found] = [listFilledLines(old), listFilledLines(lines)];
  const pairs = given.map((line, index) => [leadingSpace(line), leadingSpace(found[index] ?? "")] as const);
  const [[from, to] = ["", ""], ...others] = pairs;
  const rest = given.length === found.length ? others : [];
  // A quotation may start at the first word of a line. Then only the lines below tell how it is indented.
  const isPlaced =
    rest.length > 0
      ? rest.every(([a, b]) => a === b) || !nestsAlike(pairs)
      : newLines.every((line) => line.startsWith(to));
  const known = from === "" && to !== "" && isPlaced ? rest : [[from, to] as const, ...rest];
  return nestsAlike(known) ? new Map(known) : undefined;
}

/** Whether any line that is deeper than another on one side is also deeper on the other. */
function nestsAlike(pairs: readonly (readonly [string, string])[]): boolean {
  const distinct = [...new Map(pairs.map((pair) => [pair.join("|"), pair])).values()];
  return distinct.every(([a, b]) =>
    distinct.every(([c, d]) => Math.sign(a.length - c.length) === Math.sign(b.length - d.length)),
  );
}

/**
 * Gives each line of `added` the file's indent. One that `old` lacks is reckoned from the nearest that it has: if two
 * spaces are one tab and four are two, six are three.
 */
export function reindent(added: string, indents: Indents): string {
  if (indents.size === 0) return added;
  const known = [...indents].sort(([a], [b]) => a.length - b.length);
  const [[from0, to0] = ["", ""], second] = known;
  const scale = second ? (second[1].length - to0.length) / (second[0].length - from0.length) : undefined;
  return added.replace(/^[ \t]*(?=\S)/gm, (indent) => {
    const [from, to] = known.findLast(([each]) => each.length <= indent.length) ?? [from0, to0];
    const unit = (second?.[1] ?? to).at(-1) ?? indent.at(-1) ?? " ";
    const step = scale ?? (from && to && from.at(-1) !== unit ? to.length / from.length : 1);
    return (
      indents.get(indent) ?? unit.repeat(Math.max(0, Math.round(to.length + (indent.length - from.length) * step)))
    );
  });
}

/**
 * Makes the splice that replaces a loose match. Such a match leaves out the white space around `old`, so where the new
 * text repeats that space, the file's own stays.
 */
export function fitLoosely(text: string, [start, end]: Span, old: string, added: string, indents: Indents): Splice {
  const lead = /^\s*\n/.exec(old)?.[0] ?? "";
  const tail = old.slice(old.trimEnd().length);
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  const [startsLine, endsLine] = [!text.slice(from, start).trim(), !text.slice(end, to).trim()];
  // Deleting all that some lines hold deletes the lines.
  if (!added.trim() && startsLine && endsLine) return { span: [from, to], text: "" };
  let core = added.startsWith(lead) ? added.slice(lead.length) : added;
  core = core.endsWith(tail) ? core.slice(0, core.length - tail.length) : core.replace(/\r?\n$/, "");
  const keepsIndent = !startsLine || leadingSpace(core) === leadingSpace(old.slice(lead.length));
  const fitted = reindent(core, indents);
  return keepsIndent
    ? { span: [start, end], text: fitted.replace(/^[ \t]+/, "") }
    : { span: [from, end], text: fitted };
}

/**
 * Indents a symbol's new text to its place. A method is often sent from the margin: all of it, or only its first line,
 * as when it was copied from its first word on. Then only that line gets the indent.
 */
export function indentLike(added: string, indent: string): string {
  const [first = "", ...rest] = listFilledLines(added);
  if (!indent || leadingSpace(first)) return added;
  const isPlaced = (line: string) => line.startsWith(indent) && /^(?:\s|[})\]]|end\b)/.test(line.slice(indent.length));
  return added.replace(rest.every(isPlaced) ? /^(?=\S)/m : /^(?=[ \t]*\S)/gm, indent);
}
