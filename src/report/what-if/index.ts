// `pith report --what-if`: finds the hosts' transcripts, and replays each to see what the proxy's policies would have
// saved.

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

/** Replays the named files and folders, or else every transcript of the user's. It stores nothing. */
export function whatIf(names: readonly string[], context: Context): WhatIf {
  for (const name of names) checkPath(name, "read", context);
  const files = findTranscripts(names, context).filter(pathFilter(context));
  const measure = createMeasurer(context);
  const totals = new ReplayTotals();
  const counts = { transcripts: 0, compactions: 0, skippedLines: 0 };
  const skippedFiles: string[] = [];
  for (const file of files) {
    try {
      const { tree, damaged } = readTranscriptTree(file, context.cwd, measure);
      if (tree.steps.size === 0) skippedFiles.push(file);
      else counts.transcripts++;
      totals.add(rebuildRequests(tree.steps.values(), context.env));
      counts.compactions += tree.compactions;
      counts.skippedLines += damaged;
    } catch (error) {
      // A file that was only found may be unreadable. One that the user named may not.
      if (!(error instanceof PithError) || names.includes(file)) throw error;
      skippedFiles.push(file);
    }
  }
  if (counts.transcripts > 0) return { kind: "what-if", ...counts, skippedFiles, ...totals.result() };
  const places = (names.length > 0 ? names : usualFolders(context)).join(", ");
  throw new PithError(
    "not-found",
    `no conversation of Claude Code, Codex or pi in ${places}; name a transcript (.jsonl) or its folder`,
  );
}

/** `damaged` counts the lines that could not be read. A file that is no host's transcript has none. */
function readTranscriptTree(
  file: string,
  cwd: string,
  measure: PieceMeasurer,
): { tree: TranscriptTree; damaged: number } {
  const tree = new TranscriptTree(measure);
  let readEntry: TranscriptReader | undefined;
  let damaged = 0;
  for (const line of jsonLines(file, cwd)) {
    readEntry ??= findTranscriptReader(line);
    try {
      const entry = readEntry?.(line);
      if (entry) tree.add(entry);
      if (!isTable(line)) damaged++;
    } catch {
      // A line of another form than its host writes is counted, and the result tells the user.
      damaged++;
    }
  }
  return { tree, damaged: readEntry ? damaged : 0 };
}

const usualFolders = ({ env }: Context) => [...TRANSCRIPT_FORMATS.values()].flatMap((format) => format.folders(env));

/** Lists each transcript once. A folder stands for those below it, and no name at all for those of every host. */
function findTranscripts(names: readonly string[], context: Context): string[] {
  const real = (name: string) => realPath(resolve(context.cwd, name));
  function listBelow(folder: string): string[] {
    const entries = attempt(() => readdirSync(real(folder), { withFileTypes: true })) ?? [];
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return listBelow(path);
      return path.endsWith(".jsonl") ? [path] : [];
    });
  }
  const places = names.length > 0 ? names : usualFolders(context).filter((name) => isFolder(real(name)));
  const files = places.flatMap((name) => (isFolder(real(name)) ? listBelow(name).sort() : [name]));
  const byRealPath = new Map(files.map((file) => [real(file), file]));
  return [...byRealPath.values()];
}
