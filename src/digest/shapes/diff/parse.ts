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

const ANNOUNCEMENT = /^diff (?:--git|--cc|--combined|-\w+|--\w[\w=-]*) |^Index: \S/;
const HEADER =
  /^(?:index \w+[.,]|(?:old|new|deleted file|new file) mode \d|mode \d+,|(?:dis)?similarity index |(?:rename|copy) (?:from|to) |={20,}$)/;
const UNSHOWN_HEADER = /^(?:index |(?:rename|copy) to |=)/;
const ONE_LINE_REPORT = /^(?:Only in (.+): (.+)|(?:Binary f|F)iles .{1,500} and (.+) differ|\* Unmerged path (.+))$/;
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
  const alone = ONE_LINE_REPORT.exec(text());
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

export interface DiffHunk {
  readonly head: Line;
  readonly body: readonly Line[];
  /** The lines that are added or removed. */
  readonly changes: readonly string[];
  readonly added: number;
  /** It holds as many lines as its head says, each with its sign. */
  readonly isWhole: boolean;
  readonly isCutOff: boolean;
  readonly hasConflict: boolean;
}

const HUNK_HEAD = /^(@@+) ((?:-\d+(?:,\d+)? )+\+\d+(?:,\d+)?) @@/;
const SIGNED = /^(?:[ +\\-]|$|diff )/;

/** The counts in the head say where a hunk ends, so that its text may look like anything. A merge has several parents. */
function readHunk(lines: readonly Line[], start: number): DiffHunk {
  const head = lines[start] as Line;
  const [, marks = "", ranges = ""] = HUNK_HEAD.exec(head.text) ?? [];
  const parents = marks.length - 1;
  const left = ranges.split(" ").map((range) => Number(range.split(",")[1] ?? 1));
  const body: Line[] = [];
  const changes: string[] = [];
  let added = 0;
  let signs = "+".repeat(parents);
  for (
    let line = lines[start + 1];
    line?.number === head.number + body.length + 1;
    line = lines[start + 1 + body.length]
  ) {
    // A carriage return inside a line hides its sign, which is likeliest that of the line before.
    const isRedrawn =
      !SIGNED.test(line.text) &&
      !HUNK_HEAD.test(line.text) &&
      /^[ +-]/.test(lines[start + 2 + body.length]?.text ?? "");
    if (!isRedrawn) signs = line.text.slice(0, parents).padEnd(parents);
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
