// Searches a project's stored output for the line that best answers a question.

import { stemmer } from "stemmer";
import { type AskQuestion, splitWordParts } from "../../code/search/terms";
import { entriesFor, openCopy } from "../../store/artifacts";
import { readLedger } from "../../store/ledger-reader";
import { readableStores } from "../../store/location";
import type { Env } from "../../system/env";
import { bufferSource, readBytes } from "../../text/bytes";
import { clipAround } from "../../text/clip";
import { attempt } from "../../text/errors";
import { plainLine } from "../../text/escapes";
import { hashSource } from "../../text/hash";
import { bestFirst } from "../../text/lists";
import { memoize } from "../../text/memoize";
import { redact } from "../../text/redact";
import { asText } from "../../text/saved-text";
import { findNotesProject, type NotesProject } from "./saved";

export interface RunHit {
  readonly kind: "run";
  readonly handle: string;
  readonly time: string;
  readonly command: string;
  readonly exit?: number;
  readonly line: number;
  readonly text: string;
}

type Output = Omit<RunHit, "line" | "text">;

const MOST_BYTES = 16 * 1024 * 1024;
const LINE_WIDTH = 160;

/**
 * Gives the best line of each matching output, the newest first. `skipped` counts the outputs that were damaged or past
 * the search's byte limit. A search does not renew what it reads.
 */
export function searchRuns(
  question: AskQuestion,
  project: NotesProject,
  env: Env,
): { hits: RunHit[]; skipped: number } {
  const hits = new Map<string, RunHit>();
  let [room, skipped] = [MOST_BYTES, 0];
  for (const output of listOutputs(project, env)) {
    const [entry] = entriesFor(env, output.handle).filter(({ copies }) => copies.length > 0);
    const copy = attempt(() => openCopy(entry?.copies[0] ?? ""));
    if (!copy) continue;
    const bytes = copy.size <= room ? attempt(() => readBytes(copy)) : undefined;
    copy.close();
    if (!bytes || hashSource(bufferSource(bytes)) !== entry?.hash) {
      skipped++;
      continue;
    }
    room -= bytes.length;
    const best = bestLine(question, `${readBytes(asText(bufferSource(bytes)))}`, output.command);
    // Reruns repeat a line but for its timing, and the latest stands for them all.
    const key = `${output.command}\n${best?.text.replace(/[\d.]+ ?m?s\b/g, "")}`;
    if (best && !hits.has(key)) hits.set(key, { ...output, ...best });
  }
  return { hits: [...hits.values()], skipped };
}

function listOutputs(project: NotesProject, env: Env): Output[] {
  const isOurs = memoize((folder: string) => findNotesProject(folder, env).main === project.main);
  const outputs = new Map<string, Output>();
  const lines = readableStores(env).flatMap((store) => [...readLedger(store)]);
  for (const line of bestFirst(lines, ({ time }) => Date.parse(time))) {
    if ((line.kind !== "run" && line.kind !== "digest") || line.handles.length === 0 || !isOurs(line.project)) continue;
    const { time, command, exit } = line;
    for (const handle of line.handles) {
      if (!outputs.has(handle)) outputs.set(handle, { kind: "run", handle, time, command, exit });
    }
  }
  return [...outputs.values()];
}

/** Picks an output's best line. An output that matches only by its command is shown by its last line. */
function bestLine(question: AskQuestion, raw: string, command: string): Pick<RunHit, "line" | "text"> | undefined {
  const isMatch = (text: string) => question.tallyText(text).counts.some(Boolean);
  // Words that match share their first letters, which are far quicker to look for.
  const words = splitWordParts(question.text).filter((word) => question.mentions(word));
  const starts = new RegExp(
    words
      .flatMap((word) => [word, stemmer(word)])
      .map((word) => word.slice(0, 3))
      .join("|"),
    "i",
  );
  if (!(starts.test(raw) || isMatch(command))) return undefined;
  const lines = redact(raw.replaceAll("\0", " ")).trimEnd().split("\n");
  const likely = lines.flatMap((text, at) => (starts.test(text) ? { line: at + 1, text: plainLine(text) } : []));
  const best = likely[question.bestOf(likely.map(({ text }) => text))];
  const last = { line: lines.length, text: plainLine(lines.at(-1) ?? "") };
  const found = best && isMatch(best.text) ? best : isMatch(command) && last;
  if (!found) return undefined;
  const text = found.text.trim();
  const whole = new RegExp(words.join("|"), "i");
  return { ...found, text: clipAround(text, text.search(whole.test(text) ? whole : starts), LINE_WIDTH) };
}
