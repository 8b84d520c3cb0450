// Reads a patch into files and hunks.

import type { Line } from "../../stream";

export interface FileDiff {
  readonly path: string;
  readonly first: number;
  readonly last: number;
  /** What else happened to the file, such as `rename from a.ts`. */
  readonly notes: readonly string[];
  readonly hunks: readonly DiffHunk[];
  /** A `diff` line announced it. Test runners print only `---` and `+++`. */
  readonly isAnnounced: boolean;
}

/** The line that opens a file's diff: `diff --git a/x b/x`, `diff -ru x y`, or Subversion's `Index: x`. */
const ANNOUNCEMENT = /^diff (?:--git|--cc|--combined|-\w+|--\w[\w=-]*) |^Index: \S/;
/** The lines between that and `---`. */
const HEADER =
  /^(?:index \w+[.,]|(?:old|new|deleted file|new file) mode \d|mode \d+,|(?:dis)?similarity index |(?:rename|copy) (?:from|to) |={20,}$)/;
/** Those of them that tell a reader nothing new. */
const UNSHOWN_HEADER = /^(?:index |(?:rename|copy) to |=)/;
/** `Only in a: x`, `Binary files a/x and b/x differ` or `* Unmerged path x`. */
const ONE_LINE_REPORT = /^(?:Only in (.+): (.+)|(?:Binary f|F)iles .{1,500} and (.+) differ|\* Unmerged path (.+))$/;
/** A line of the base85 data that `git diff --binary` prints. */
const BINARY_PATCH = /^(?:(?:literal|delta) \d+|[A-Za-z][!-~]{5,}|)$/;

export function readFileDiffs(lines: readonly Line[]): FileDiff[] {
  const files: FileDiff[] = [];
  for (let index = 0; index < lines.length; ) {
    const { file, end } = readFileDiff(lines, index);
    if (file) files.push(file);
    index = Math.max(end, index + 1);
  }
  return files;
}

/** Reads the file whose diff starts at an index, if one does. `end` is the index after what was read. */
function readFileDiff(lines: readonly Line[], start: number): { file?: FileDiff; end: number } {
  let at = start;
  const text = (ahead = 0) => lines[at + ahead]?.text ?? "\n";
  const notes: string[] = [];
  const hunks: DiffHunk[] = [];
  const isAnnounced = ANNOUNCEMENT.test(text());
  let path = "";
  if (isAnnounced) {
    path = announcedPath(text());
    for (at++; HEADER.test(text()); at++) {
      path = /^(?:rename|copy) to (.+)/.exec(text())?.[1] ?? path;
      if (!UNSHOWN_HEADER.test(text())) notes.push(text().replace(/(?<=file) mode 100644$/, ""));
    }
  }
  const report = ONE_LINE_REPORT.exec(text());
  if (text().startsWith("--- ") && text(1).startsWith("+++ ") && (isAnnounced || HUNK_HEAD.test(text(2)))) {
    const [before = "", after = ""] = [text(), text(1)].map((line) => line.slice(4).split("\t")[0]);
    const named = after === "/dev/null" ? before : after;
    const hasPrefix = /^"?a\/|^\/dev\/null$/.test(before) && /^"?b\/|^\/dev\/null$/.test(after);
    path = hasPrefix ? named.replace(/^("?)[ab]\//, "$1") : named;
    if (!isAnnounced && !hasPrefix && before !== after) notes.push(`against ${before}`);
    at += 2;
    while (HUNK_HEAD.test(text())) {
      const hunk = readHunk(lines, at);
      hunks.push(hunk);
      at += 1 + hunk.body.length;
    }
  } else if (isAnnounced && text() === "GIT binary patch") {
    notes.push(text());
    do at++;
    while (BINARY_PATCH.test(text()));
  } else if (report && (!isAnnounced || text().startsWith("Binary"))) {
    const [, folder, name, differing, unmerged] = report;
    path ||= differing ?? unmerged ?? `${folder?.replace(/\/$/, "")}/${name}`;
    if (folder) notes.push(`Only in ${folder}`);
    else notes.push(unmerged ? "Unmerged path" : text().replace(/(?<=iles) .*/, " differ"));
    at++;
  }
  if (hunks.at(-1)?.isCutOff) notes.push("counted up to where it breaks off");
  if (notes.length + hunks.length === 0) return { end: at };
  const [first, last] = [lines[start]?.number ?? 0, lines[at - 1]?.number ?? 0];
  return { file: { path, first, last, notes, hunks, isAnnounced }, end: at };
}

/** The new path in `diff --git a/x b/y`, `diff --cc y` or `diff -u x y`. */
function announcedPath(text: string): string {
  return (
    / "?b\/(.+?)"?$/.exec(text)?.[1] ?? /^diff --c\w+ (.+)/.exec(text)?.[1] ?? text.slice(text.lastIndexOf(" ") + 1)
  );
}

export interface DiffHunk {
  readonly head: Line;
  readonly body: readonly Line[];
  /** The lines that are added or removed. */
  readonly changes: readonly string[];
  readonly added: number;
  /** It holds as many lines as its head says, each with its sign. */
  readonly isWhole: boolean;
  /** It holds another number of lines than its head says, as after `| head`. */
  readonly isCutOff: boolean;
  readonly hasConflict: boolean;
}

/** `@@ -1,4 +1,5 @@`. A merge has one more `@`, and one more range, for each further parent. */
const HUNK_HEAD = /^(@@+) ((?:-\d+(?:,\d+)? )+\+\d+(?:,\d+)?) @@/;
const SIGNED = /^(?:[ +\\-]|$|diff )/;

/**
 * Reads the hunk whose head is at an index. The counts in the head say where it ends, since its text may look like
 * anything, even like the start of another diff. In a merge, each line has one sign for each parent.
 */
function readHunk(lines: readonly Line[], start: number): DiffHunk {
  const head = lines[start] as Line;
  const [, marks = "", ranges = ""] = HUNK_HEAD.exec(head.text) ?? [];
  const parents = marks.length - 1;
  // How many lines are still to come on each side: the parents, and last the result.
  const left = ranges.split(" ").map((range) => Number(range.split(",")[1] ?? 1));
  const body: Line[] = [];
  const changes: string[] = [];
  let added = 0;
  let signs = "+".repeat(parents);
  for (let at = start + 1; at < lines.length; at++) {
    const line = lines[at];
    if (line?.number !== head.number + body.length + 1) break;
    // A carriage return inside a line overwrites its sign. It then most likely had the sign of the line before.
    const isRedrawn = !SIGNED.test(line.text) && !HUNK_HEAD.test(line.text) && /^[ +-]/.test(lines[at + 1]?.text ?? "");
    if (!isRedrawn) signs = line.text.slice(0, parents).padEnd(parents);
    // `\ No newline at end of file` is on neither side.
    if (!line.text.startsWith("\\ ")) {
      if (left.every((count) => count <= 0) || /[^ +-]/.test(signs)) break;
      const isRemoved = signs.includes("-");
      left.forEach((count, side) => {
        const isOnSide = side === parents ? !isRemoved : signs[side] === (isRemoved ? "-" : " ");
        if (isOnSide) left[side] = count - 1;
      });
      if (signs.trim() !== "") changes.push(line.text);
      if (signs.includes("+")) added++;
    }
    body.push(line);
  }
  const hasConflict = changes.some((text) => /^ ?\+[ +]?<{7}(?: |$)/.test(text));
  const isCutOff = left.some((count) => count !== 0);
  const isWhole = changes.length > 0 && !isCutOff && body.every(({ text }) => SIGNED.test(text));
  return { head, body, changes, added, hasConflict, isWhole, isCutOff };
}
