// Recognises the lines of a private key.

import { maskFor, PRIVATE_KEY, type Range } from "./mask";

export const BEGIN = "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
/** How DER and OpenSSH keys start in base64. */
export const KEY_MAGIC = "(?:MI[A-Z]|M[C-H].CAQ|b3BlbnNz)";
export const KEY_HEADER = "(?:Proc-Type|DEK-Info|Version|Comment): ";
/** A key is followed this far, and no further. */
export const KEY_BYTES = 64 * 1024;
/** Lines that may interrupt a key: its headers, or another thread's log. */
const KEY_GAP = 4;
const BEGIN_LINE = RegExp(String.raw`${BEGIN}(?![^\n]*-----END )`, "y");
/** Base64, or a PGP checksum. The `n` of `\n` starts neither. */
const RUNS = /(?<!\\)[A-Za-z0-9+/]+=*|=[A-Za-z0-9+/]{4}(?![A-Za-z0-9+/])/g;
const STARTS_KEY = RegExp(`^[+]?${KEY_MAGIC}.{8}`);
const HEADER_LINE = RegExp(KEY_HEADER);

/** Base64 on a line, with what stands before and after it there. */
interface Run extends Range {
  readonly value: string;
  readonly before: string;
  readonly after: string;
}

/** The base64 on each line of every key that spans lines. */
export function findKeyLines(text: string): Range[] {
  const found: Range[] = [];
  for (let marker = text.indexOf("-----BEGIN "); marker >= 0; ) {
    const lineEnd = text.indexOf("\n", marker);
    if (lineEnd < 0) break;
    marker = text.lastIndexOf("-----BEGIN ", lineEnd);
    BEGIN_LINE.lastIndex = marker;
    if (BEGIN_LINE.test(text)) {
      const decoration = marker - text.lastIndexOf("\n", marker) + lineEnd - BEGIN_LINE.lastIndex;
      found.push(...keyBody(text, lineEnd + 1, decoration));
    }
    marker = text.indexOf("-----BEGIN ", lineEnd);
  }
  return found;
}

/** Reads on from a BEGIN line while lines look like a key. One no wider than `decoration` counts as blank. */
function keyBody(text: string, from: number, decoration: number): Run[] {
  const body: Run[] = [];
  let gap: Run[][] = [];
  let interrupted = false;
  for (const { line, start } of linesFrom(text, from)) {
    const last = body.at(-1);
    if (line.includes("-----END ")) {
      // The short last line, and in PGP a checksum after it.
      return last ? [...body, ...gap.slice(-2).flatMap((runs) => alignedRun(runs, last) ?? [])] : [];
    }
    if (line.includes("-----BEGIN ") || line.includes(maskFor(PRIVATE_KEY)) || gap.length > KEY_GAP) break;
    const runs = findRuns(line, start);
    const run = runs.findLast(({ value }) => isKeyLine(value, body[0], interrupted));
    if (run) {
      body.push(run);
      gap = [];
      interrupted = false;
    } else {
      gap.push(runs);
      interrupted ||= last !== undefined || (line.length > decoration + 2 && !HEADER_LINE.test(line));
    }
  }
  return cutOffBody(body, gap[0] ?? []);
}

function isKeyLine(value: string, first: Run | undefined, interrupted: boolean): boolean {
  if (!first) return STARTS_KEY.test(value) || (!interrupted && value.length >= 60 && /[A-Z]/.test(value));
  return interrupted ? value.length === first.value.length : value.length >= 40 && /[A-Z]/.test(value);
}

/**
 * Decides whether a body with no END line is a key. It may be code that names the marker and then holds some base64.
 */
function cutOffBody(body: Run[], nextLine: readonly Run[]): Run[] {
  const [first, second] = body;
  const last = body.at(-1);
  if (!first || !last) return [];
  const wording = ({ before }: Run) => before.replace(/[^a-z]/gi, "");
  if (!STARTS_KEY.test(first.value) && !(second && wording(first) === wording(second))) return [];
  const tail = alignedRun(nextLine, last);
  const isTail = tail?.after === last.after && wording(tail) === wording(last) && /.[A-Z+/=]/.test(tail.value);
  return isTail && /[a-z]/.test(tail.value) ? [...body, tail] : body;
}

function alignedRun(runs: readonly Run[], full: Run): Run | undefined {
  return (
    runs.find(({ after }) => after.length === full.after.length) ??
    runs.find(({ before }) => before.length === full.before.length)
  );
}

function findRuns(line: string, offset: number): Run[] {
  return Array.from(line.matchAll(RUNS), ({ 0: value, index }) => {
    const end = index + value.length;
    return { value, start: offset + index, end: offset + end, before: line.slice(0, index), after: line.slice(end) };
  });
}

function* linesFrom(text: string, from: number): Generator<{ line: string; start: number }> {
  const reach = text.slice(from, from + KEY_BYTES);
  for (let start = 0; start < reach.length; ) {
    const newline = reach.indexOf("\n", start);
    const end = newline < 0 ? reach.length : newline;
    yield { line: reach.slice(start, end), start: from + start };
    start = end + 1;
  }
}
