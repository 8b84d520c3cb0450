import { parse, patch } from "@decimalturn/toml-patch";
import { diffArrays } from "diff";
import { parse as parseHeader, stringify } from "smol-toml";
import { attempt } from "../../../text/errors";
import { type KeyPath, withValue } from "./key-paths";

/** Ways to make one edit, the most natural first. Which of them is valid depends on how the file spells its tables. */
export function tomlEdits(text: string, path: KeyPath, value: unknown, eol: string): (() => string)[] {
  const patched = () => withEndingsOf(text, patchedText(text.replaceAll("\r\n", "\n"), path, value), eol);
  if (value !== undefined) return [() => withLines(text, path, value, eol), patched];
  // toml-patch would take the neighbouring comments along, and those are the user's.
  return [() => withoutSections(text, path), ...lineRemovals(text, path), patched];
}

/** The parser keeps no positions, so the last key is found by its spelling, after those before it. */
export function offsetInToml(text: string, path: KeyPath): number {
  const uncommented = text.replace(/^[ \t]*#.*/gm, (comment) => " ".repeat(comment.length));
  return path.reduce<number>((offset, key) => Math.max(offset, uncommented.indexOf(`${key}`, offset)), 0);
}

/** toml-patch would write a new table inline, on one long line. */
function withLines(text: string, path: KeyPath, value: unknown, eol: string): string {
  const lines = `${stringify(withValue({}, path, value)).trim()}\n`.replaceAll("\n", eol);
  const ended = /[^\n]$/.test(text) ? text + eol : text;
  return ended + (text && lines.startsWith("[") ? eol : "") + lines;
}

function patchedText(text: string, path: KeyPath, value: unknown): string {
  // Before TOML 1.1, an inline table may not end in a comma.
  const lines = patch(text, withValue(parse(text), path, value), { trailingComma: false }).split("\n");
  // toml-patch drops some comments that follow a closing bracket, even on lines that it has no need to touch.
  const old = text.split("\n");
  for (const line of old.filter((each) => !lines.includes(each))) {
    const [, key, comment] = /^([^=#]+=).*?[\]}]([ \t]*#.*)/.exec(line) ?? [];
    const index = lines.findIndex((each) => key && each.startsWith(key) && !old.includes(each));
    if (index >= 0) lines[index] = `${lines[index]}`.replace(/^[^#]*[\]}]$/, (start) => start + comment);
  }
  return lines.join("\n");
}

/** Given mixed line endings, toml-patch would warn and make them alike. So it gets LF, and kept lines get theirs back. */
function withEndingsOf(original: string, edited: string, eol: string): string {
  const linesOf = (text: string) => text.split(/(?<=\n)/);
  const old = linesOf(original);
  return diffArrays(linesOf(original.replaceAll("\r\n", "\n")), linesOf(edited))
    .flatMap(({ added, removed, value }) => {
      if (added) return value.map((line) => line.replace("\n", eol));
      const lines = old.splice(0, value.length);
      return removed ? [] : lines;
    })
    .join("");
}

/** For a key with its value on one line, or a list's item on a line to itself. */
function lineRemovals(text: string, path: KeyPath): (() => string)[] {
  const key = path.at(-1);
  const holdsIt = (line: string) =>
    typeof key === "number" ? /^\s*["'][^=]*$/.test(line) : line.split("=")[0]?.trim().endsWith(`${key}`);
  const lines = text.split(/(?<=\n)/);
  return lines.flatMap((line, index) => (holdsIt(line) ? () => lines.filter((_, at) => at !== index).join("") : []));
}

function withoutSections(text: string, path: KeyPath): string {
  const lastIndexes = new Map<string, number>();
  const kept: string[] = [];
  let isInside = false;
  for (const line of text.split(/(?<=\n)/)) {
    const header = /^\s*\[/.test(line) ? attempt(() => pathOf(parseHeader(line), lastIndexes)) : undefined;
    if (header) isInside = path.every((key, index) => header[index] === key);
    if (header && isInside && kept.at(-1)?.trim() === "") kept.pop();
    if (!isInside || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  return kept.join("");
}

/** Where a header leads, given how many of each `[[list]]` came before it. */
function pathOf(header: unknown, lastIndexes: Map<string, number>, above: KeyPath = []): KeyPath {
  const [key, inner] = Object.entries(header as object)[0] ?? [];
  if (key === undefined) return above;
  const name = JSON.stringify([...above, key]);
  if (Array.isArray(inner)) lastIndexes.set(name, (lastIndexes.get(name) ?? -1) + 1);
  const index = lastIndexes.get(name);
  const path = index === undefined ? [...above, key] : [...above, key, index];
  return Array.isArray(inner) ? path : pathOf(inner, lastIndexes, path);
}
