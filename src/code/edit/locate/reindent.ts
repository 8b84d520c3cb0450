// Fits new text to a place that is spaced otherwise than the request thought.

import { lineStart } from "../../../text/offsets";
import { type Literal, literalAt } from "../../parse/literals";
import type { Span } from "../../parse/symbol";
import { leadingSpace, lineEnd } from "../lines";
import type { Splice } from "../verify";

/** Stands for a line break inside a string. No request and no decoded file holds half of a surrogate pair. */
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

export const releaseStrings = (text: string) => text.replace(/\udbff/gu, "\n");

type Indents = ReadonlyMap<string, string>;

export const listFilledLines = (text: string) => text.split("\n").filter((line) => line.trim());

/** From each indent of `old` to that of the file's `lines`. Nothing if they nest differently, for then the code differs. */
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

function nestsAlike(pairs: readonly (readonly [string, string])[]): boolean {
  const distinct = [...new Map(pairs.map((pair) => [pair.join("|"), pair])).values()];
  return distinct.every(([a, b]) =>
    distinct.every(([c, d]) => Math.sign(a.length - c.length) === Math.sign(b.length - d.length)),
  );
}

/** An indent that `old` lacks is reckoned from the nearest that it has, in the file's own unit. */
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

/** The space around `old` was not matched, so what the new text repeats of it is left as the file has it. */
export function fitLoosely(text: string, [start, end]: Span, old: string, added: string, indents: Indents): Splice {
  const lead = /^\s*\n/.exec(old)?.[0] ?? "";
  const tail = old.slice(old.trimEnd().length);
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  const [startsLine, endsLine] = [!text.slice(from, start).trim(), !text.slice(end, to).trim()];
  if (!added.trim() && startsLine && endsLine) return { span: [from, to], text: "" };
  let core = added.startsWith(lead) ? added.slice(lead.length) : added;
  core = core.endsWith(tail) ? core.slice(0, core.length - tail.length) : core.replace(/\r?\n$/, "");
  const keepsIndent = !startsLine || leadingSpace(core) === leadingSpace(old.slice(lead.length));
  const fitted = reindent(core, indents);
  return keepsIndent
    ? { span: [start, end], text: fitted.replace(/^[ \t]+/, "") }
    : { span: [from, end], text: fitted };
}

/** A method is often written out from the margin: all of it, or only its first line. */
export function indentLike(added: string, indent: string): string {
  const [first = "", ...rest] = listFilledLines(added);
  if (!indent || leadingSpace(first)) return added;
  const isPlaced = (line: string) => line.startsWith(indent) && /^(?:\s|[})\]]|end\b)/.test(line.slice(indent.length));
  return added.replace(rest.every(isPlaced) ? /^(?=\S)/m : /^(?=[ \t]*\S)/gm, indent);
}
