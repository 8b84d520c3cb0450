import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { findTranscriptReader } from "../../hosts/activity";
import { checkPath, pathFilter } from "../../hosts/permissions/guard";
import type { TranscriptReader } from "../../hosts/transcript";
import { TRANSCRIPT_FORMATS } from "../../hosts/transcript.built";
import type { Context } from "../../system/context";
import { jsonLines } from "../../system/input";
import { isFolder, realPath } from "../../system/paths";
import { attempt, PithError } from "../../text/errors";
import { isTable } from "../../text/values";
import type { WhatIf } from "../report";
import { createMeasurer } from "./measure";
import { rebuildRequests } from "./replay";
import { ReplayTotals } from "./totals";
import { type PieceMeasurer, TranscriptTree } from "./transcript-tree";

export type { WhatIf } from "../report";
export { whatIfText } from "../terminal";

/** Replays the named files and folders, or else every transcript of the user's. It stores nothing. */
export function whatIf(names: readonly string[], context: Context): WhatIf {
  for (const name of names) checkPath(name, "read", context);
  const files = findTranscripts(names, context).filter(pathFilter(context));
  const measure = createMeasurer(context);
  const tally = new ReplayTotals();
  const counts = { transcripts: 0, compactions: 0, skippedLines: 0 };
  const skippedFiles: string[] = [];
  for (const file of files) {
    try {
      const { tree, damaged } = read(file, context.cwd, measure);
      if (tree.steps.size === 0) skippedFiles.push(file);
      else counts.transcripts++;
      tally.add(rebuildRequests(tree.steps.values(), context.env));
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

function read(file: string, cwd: string, measure: PieceMeasurer): { tree: TranscriptTree; damaged: number } {
  const tree = new TranscriptTree(measure);
  let entryOf: TranscriptReader | undefined;
  let damaged = 0;
  for (const line of jsonLines(file, cwd)) {
    entryOf ??= findTranscriptReader(line);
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

const usualFolders = ({ env }: Context) => [...TRANSCRIPT_FORMATS.values()].flatMap((format) => format.folders(env));

/** Each file once. A folder stands for the transcripts below it, and no name at all for those of every host. */
function findTranscripts(names: readonly string[], context: Context): string[] {
  const real = (name: string) => realPath(resolve(context.cwd, name));
  const below = (folder: string): string[] =>
    (attempt(() => readdirSync(real(folder), { withFileTypes: true })) ?? []).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? below(path) : path.endsWith(".jsonl") ? [path] : [];
    });
  const files = (names.length > 0 ? names : usualFolders(context).filter((name) => isFolder(real(name)))).flatMap(
    (name) => (isFolder(real(name)) ? below(name).sort() : [name]),
  );
  return [...new Map(files.map((file) => [real(file), file])).values()];
}
