// Edits TOML text, and keeps the user's comments and line ends. The caller checks each result by parsing it.

import { parse, patch } from "@decimalturn/toml-patch";
import { diffArrays } from "diff";
import { stringify } from "smol-toml";
import { type KeyPath, withValue } from "./key-paths";

const COMMENT_LINE = /^\s*#/;

const splitKeepingEnds = (text: string) => text.split(/(?<=\n)/);

/**
 * Adds a value as new lines at the end of the text. That is right only if the text lacks the value's table. It reads
 * better than a patch, which would write `[mcp_servers.pith]` inline, on one long line at the top.
 */
export function appendToToml(text: string, path: KeyPath, value: unknown, eol: string): string {
  const lines = `${stringify(withValue({}, path, value)).trim()}\n`.replaceAll("\n", eol);
  const ended = /[^\n]$/.test(text) ? text + eol : text;
  return ended + (text && lines.startsWith("[") ? eol : "") + lines;
}

/** Puts a value at the path, or removes what is there if the value is `undefined`. */
export function patchToml(text: string, path: KeyPath, value: unknown, eol: string): string {
  // Given mixed line ends, toml-patch would warn and make them alike, so it gets only LF.
  const plain = text.replaceAll("\r\n", "\n");
  // Before TOML 1.1, an inline table may not end in a comma.
  const patched = patch(plain, withValue(parse(plain), path, value), { trailingComma: false });
  const originalLines = splitKeepingEnds(text);
  // Lines that the patch left alone are taken from the original, with their own line ends.
  return diffArrays(splitKeepingEnds(plain), splitKeepingEnds(restoreTrailingComments(plain, patched)))
    .flatMap(({ added, removed, value: lines }) => {
      if (added) return lines.map((line) => line.replace("\n", eol));
      const own = originalLines.splice(0, lines.length);
      if (!removed) return own;
      return value === undefined ? keepComments(own) : [];
    })
    .join("");
}

/** The comments among removed lines, each with a blank line above it. toml-patch takes them along with a key. */
function keepComments(lines: readonly string[]): string[] {
  return lines.filter((line, at) => COMMENT_LINE.test(line.trim() || (lines[at + 1] ?? "")));
}

/** toml-patch drops some comments after a bracket, as in `a = [1] # why`, even on lines that it need not touch. */
function restoreTrailingComments(original: string, patched: string): string {
  const [oldLines, lines] = [original.split("\n"), patched.split("\n")];
  for (const line of oldLines.filter((each) => !lines.includes(each))) {
    const [, key, comment] = /^([^=#]+=).*?[\]}]([ \t]*#.*)/.exec(line) ?? [];
    const index = lines.findIndex((each) => key && each.startsWith(key) && !oldLines.includes(each));
    if (index >= 0) lines[index] = `${lines[index]}`.replace(/^[^#]*[\]}]$/, (start) => start + comment);
  }
  return lines.join("\n");
}

/** Where a path stands, for an error message. The parser keeps no positions, so each key is found by its spelling. */
export function offsetInToml(text: string, path: KeyPath): number {
  const uncommented = text.replace(/^[ \t]*#.*/gm, (comment) => " ".repeat(comment.length));
  return path.reduce<number>((offset, key) => Math.max(offset, uncommented.indexOf(`${key}`, offset)), 0);
}
