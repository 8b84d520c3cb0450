// Finds and reads recorded cases. A case is a folder with `case.json`, and what the command wrote in `stdout` and `stderr`.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { checkPath } from "../../hosts/permissions/guard";
import type { StreamName } from "../../store/runs";
import type { Caller } from "../../system/context";
import { FileFault, formatValue, readUserFile, userFileText } from "../../system/text-files";
import { markedEncoding } from "../../text/decode";
import { errorMessage } from "../../text/errors";
import { lineAt } from "../../text/offsets";

const CASE_FILE = "case.json";
const CASE_FILES = [CASE_FILE, "stdout", "stderr"];
const MAX_CASE_BYTES = 1024 ** 2;
const MAX_STREAM_BYTES = 256 * 1024 ** 2;

const texts = (message: string) => v.pipe(v.array(v.string("must be text"), message), v.nonEmpty(message));
const hasText = (answers: string[]) => answers.every((answer) => answer.trim());

/** A fact in the output. A view must show one of kind `must`; one of kind `lookup` may take a retrieval. */
const NEEDLE = v.object(
  {
    kind: v.picklist(["must", "lookup"], 'must be "must" or "lookup"'),
    question: v.optional(v.string("must be text")),
    answer: v.pipe(texts('must be a list of texts such as ["3 failed"]'), v.check(hasText, "must hold no blank text")),
  },
  "must be an object with kind and answer",
);
const LABELS = v.object(
  {
    family: v.optional(v.string("must be text"), "other"),
    argv: texts('must be a list of words such as ["make", "test"]'),
    exit: v.pipe(v.number("must be a whole number"), v.integer("must be a whole number")),
    needles: v.array(NEEDLE, "must be a list"),
  },
  "must be an object with argv, exit and needles",
);

export type CaseLabels = v.InferOutput<typeof LABELS>;

export interface Recording {
  readonly labels: CaseLabels;
  readonly streams: readonly { readonly name: StreamName; readonly bytes: Buffer }[];
}

/** The cases at or below a folder. A capture that lacks its `case.json` is one too, so that it is reported. */
export function caseFolders(folder: string): string[] {
  if (CASE_FILES.some((name) => existsSync(join(folder, name)))) return [folder];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return caseFolders(path);
      // Links may form a cycle, so one is followed only to a case.
      return existsSync(join(path, CASE_FILE)) ? [path] : [];
    })
    .sort();
}

/** Throws if the rules of the caller's host forbid reading the case. */
export function checkCase(folder: string, caller: Caller): void {
  for (const name of CASE_FILES) checkPath(join(folder, name), "read", caller);
}

/** Reads and checks `case.json`. */
export function readLabels(folder: string): CaseLabels {
  const path = join(folder, CASE_FILE);
  const bytes = readUserFile(path, MAX_CASE_BYTES);
  if (!bytes) throw new FileFault(folder, `${CASE_FILE} is missing`);
  const result = v.safeParse(LABELS, parseJson(path, userFileText(bytes)));
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = v.getDotPath(issue)?.replace(/\.(\d+)/g, "[$1]") ?? "the file";
  const cause = issue.input === undefined ? "is missing" : `${issue.message}, not ${formatValue(issue.input)}`;
  throw new FileFault(path, `${field} ${cause}`);
}

export function readStreams(folder: string): Recording["streams"] {
  const streams = (["stdout", "stderr"] as const).flatMap((name) => {
    const bytes = readUserFile(join(folder, name), MAX_STREAM_BYTES);
    return bytes ? [{ name, bytes: asWritten(bytes) }] : [];
  });
  if (streams.length === 0) throw new FileFault(folder, "there is no file named stdout or stderr");
  return streams;
}

/** The bytes that the command wrote. A redirect in PowerShell saves them as UTF-16. */
function asWritten(bytes: Buffer): Buffer {
  return markedEncoding(bytes)?.startsWith("utf-16") ? Buffer.from(userFileText(bytes)) : bytes;
}

function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = errorMessage(error).replace(/\s+/g, " ");
    const position = /at position (\d+)/.exec(cause)?.[1];
    const place = position ? `${path}:${lineAt(text, Number(position))}` : path;
    throw new FileFault(place, `not valid JSON (${cause.replace(/ in JSON at position.*/, "")})`);
  }
}
