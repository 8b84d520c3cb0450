import type { Line } from "../../stream";

import { type DiffHunk, HUNK_HEAD, readHunk } from "./hunk";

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

const ANNOUNCEMENT = /^diff (?:--git|--cc|--combined|-\w+|--\w[\w=-]*) |^Index: \S/;
const HEADER =
  /^(?:index \w+[.,]|(?:old|new|deleted file|new file) mode \d|mode \d+,|(?:dis)?similarity index |(?:rename|copy) (?:from|to) |={20,}$)/;
const UNSAID = /^(?:index |(?:rename|copy) to |=)/;
const ALONE = /^(?:Only in (.+): (.+)|(?:Binary f|F)iles .{1,500} and (.+) differ|\* Unmerged path (.+))$/;
const BINARY_PATCH = /^(?:(?:literal|delta) \d+|[A-Za-z][!-~]{5,}|)$/;

export function readFiles(lines: readonly Line[]): FileDiff[] {
  const files: FileDiff[] = [];
  for (let index = 0; index < lines.length; ) {
    const { file, end } = readFile(lines, index);
    if (file) files.push(file);
    index = Math.max(end, index + 1);
  }
  return files;
}

function readFile(lines: readonly Line[], start: number): { file?: FileDiff; end: number } {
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
      if (!UNSAID.test(text())) notes.push(text().replace(/(?<=file) mode 100644$/, ""));
    }
  }
  const alone = ALONE.exec(text());
  if (text().startsWith("--- ") && text(1).startsWith("+++ ") && (isAnnounced || HUNK_HEAD.test(text(2)))) {
    const [before = "", after = ""] = [text(), text(1)].map((line) => line.slice(4).split("\t")[0]);
    const named = after === "/dev/null" ? before : after;
    const hasPrefix = /^"?a\/|^\/dev\/null$/.test(before) && /^"?b\/|^\/dev\/null$/.test(after);
    path = hasPrefix ? named.replace(/^("?)[ab]\//, "$1") : named;
    if (!isAnnounced && !hasPrefix && before !== after) notes.push(`against ${before}`);
    for (at += 2; HUNK_HEAD.test(text()); at += 1 + (hunks.at(-1)?.body.length ?? 0)) hunks.push(readHunk(lines, at));
  } else if (isAnnounced && text() === "GIT binary patch") {
    notes.push(text());
    for (at++; BINARY_PATCH.test(text()); ) at++;
  } else if (alone && (!isAnnounced || text().startsWith("Binary"))) {
    path ||= alone[3] ?? alone[4] ?? `${alone[1]?.replace(/\/$/, "")}/${alone[2]}`;
    notes.push(
      alone[1] ? `Only in ${alone[1]}` : alone[4] ? "Unmerged path" : text().replace(/(?<=iles) .*/, " differ"),
    );
    at++;
  }
  if (hunks.at(-1)?.isCutOff) notes.push("counted up to where it breaks off");
  if (notes.length + hunks.length === 0) return { end: at };
  const [first, last] = [lines[start]?.number ?? 0, lines[at - 1]?.number ?? 0];
  return { file: { path, first, last, notes, hunks, isAnnounced }, end: at };
}

function announcedPath(text: string): string {
  return (
    / "?b\/(.+?)"?$/.exec(text)?.[1] ?? /^diff --c\w+ (.+)/.exec(text)?.[1] ?? text.slice(text.lastIndexOf(" ") + 1)
  );
}
