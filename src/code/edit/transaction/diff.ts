import { relative } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { splitLines } from "../../excerpt";
import { decodeSource } from "../../source";
import type { FileWrite } from "./step";

const OPTIONS = { context: 3, maxEditLength: 2000, headerOptions: FILE_HEADERS_ONLY };

/** A unified diff, with paths from `root`. */
export function diffOf(files: readonly FileWrite[], root: string, encoding?: string): string {
  return files.map((step) => fileDiff(step, relative(root, step.path), encoding)).join("");
}

function fileDiff({ before, after }: FileWrite, name: string, encoding?: string): string {
  const [from, to] = [before ? `a/${name}` : "/dev/null", after ? `b/${name}` : "/dev/null"];
  const [old, fresh] = [
    before ? decodeSource(before, encoding).text : "",
    after ? decodeSource(after, encoding).text : "",
  ];
  const aligned = createTwoFilesPatch(from, to, old, fresh, undefined, undefined, OPTIONS);
  if (aligned) return aligned;
  // Aligning takes the square of the number of changed lines, so past a limit every line counts as changed.
  const [removed, added] = [marked("-", old), marked("+", fresh)];
  return `--- ${from}\n+++ ${to}\n@@ ${removed.range} ${added.range} @@\n${removed.lines}${added.lines}`;
}

function marked(mark: string, text: string): { range: string; lines: string } {
  const lines = splitLines(text);
  const ending = text === "" || text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n";
  return {
    range: `${mark}${Math.min(1, lines.length)},${lines.length}`,
    lines: lines.map((line) => mark + line).join("") + ending,
  };
}
