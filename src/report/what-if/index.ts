import { TRANSCRIPT_FORMATS } from "../../hosts/activity";
import type { TranscriptEntry } from "../../hosts/transcript";
import type { Context } from "../../system/context";
import { jsonLines } from "../../system/input";
import { PithError } from "../../text/errors";
import { isTable } from "../../text/values";
import { findTranscripts, usualFolders } from "./files";
import { measureFor } from "./measure";
import { requestsOf } from "./requests";
import { ReplayTotals } from "./tally";
import { type Measure, StepTree } from "./tree";
import type { WhatIf } from "./what-if";

export { whatIfText } from "./text";
export type { WhatIf } from "./what-if";

/** Replays the named files and folders, or else every transcript of the user's. It stores nothing. */
export function whatIf(names: readonly string[], context: Context): WhatIf {
  const files = findTranscripts(names, context);
  const measure = measureFor(context);
  const tally = new ReplayTotals();
  const counts = { transcripts: 0, compactions: 0, skippedLines: 0 };
  const skippedFiles: string[] = [];
  for (const file of files) {
    try {
      const { tree, damaged } = read(file, context.cwd, measure);
      if (tree.steps.size === 0) skippedFiles.push(file);
      else counts.transcripts++;
      tally.add(requestsOf(tree.steps.values(), context.env));
      counts.compactions += tree.compactions;
      counts.skippedLines += damaged;
    } catch (error) {
      if (!(error instanceof PithError) || names.includes(file)) throw error;
      skippedFiles.push(file);
    }
  }
  if (counts.transcripts > 0) return { kind: "what-if", ...counts, skippedFiles, ...tally.result() };
  const places = (names.length > 0 ? names : usualFolders(context)).join(", ");
  throw new PithError(
    "not-found",
    `no conversation of Claude Code, Codex or pi in ${places}; name a transcript (.jsonl) or its folder`,
  );
}

function read(file: string, cwd: string, measure: Measure): { tree: StepTree; damaged: number } {
  const tree = new StepTree(measure);
  let entryOf: ((line: unknown) => TranscriptEntry | undefined) | undefined;
  let damaged = 0;
  for (const line of jsonLines(file, cwd)) {
    entryOf ??= TRANSCRIPT_FORMATS.find((format) => format.recognises(line))?.reader();
    try {
      const entry = entryOf?.(line);
      if (entry) tree.add(entry);
      if (!isTable(line)) damaged++;
    } catch {
      damaged++;
    }
  }
  return { tree, damaged: entryOf ? damaged : 0 };
}
