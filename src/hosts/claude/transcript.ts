// Reads Claude Code's transcripts. Each line has a `uuid` and names its parent, so a rewind makes a branch.

import { join } from "node:path";
import type { Usage } from "../../store/ledger";
import { valueAt } from "../../text/values";
import type { TranscriptEntry, TranscriptFormat, TranscriptPart } from "../transcript";
import { blocksAt, callPart, countAt, isSet, readModel, readTime, stringAt, textAt } from "../transcript";
import { claudeFolder } from "./settings";

/** The host writes its own errors as replies of this model. */
const NO_MODEL = "<synthetic>";

const transcriptFormat: TranscriptFormat = {
  folders: (env) => [join(claudeFolder(env), "projects")],
  recognises: (line) => valueAt(line, ["parentUuid"]) !== undefined,
  reader: () => readEntry,
};

export default transcriptFormat;

function readEntry(line: unknown): TranscriptEntry | undefined {
  const id = stringAt(line, "uuid");
  if (id === undefined) return undefined;
  if (stringAt(line, "subtype") === "compact_boundary") {
    const keptFrom = stringAt(line, "compactMetadata", "preservedSegment", "headUuid");
    return { id, parent: stringAt(line, "logicalParentUuid"), compaction: { keptFrom } };
  }
  // After a fold, the copy of a result still names the call from before the fold as its parent.
  const isCopy = stringAt(line, "copyOf") !== undefined;
  const place = { id, parent: isCopy ? undefined : (stringAt(line, "parentUuid") ?? null) };
  const message = valueAt(line, ["message"]);
  const parts = (kind: "user" | "host" | "model") => blocksAt(message, "content").map((block) => readPart(block, kind));
  switch (stringAt(line, "type")) {
    case "user":
      return { ...place, parts: isCopy ? parts("host").map(carriedOver) : parts(isHostsRow(line) ? "host" : "user") };
    case "attachment":
      return {
        ...place,
        parts: blocksAt(line, "rendered").map((note) => ({ kind: "host", text: textAt(note, "content") })),
      };
    case "assistant": {
      const reply = { id: stringAt(message, "id") ?? id, model: readModel(message), time: readTime(line) };
      const usage = readUsage(valueAt(message, ["usage"]));
      return reply.model === NO_MODEL ? place : { ...place, parts: parts("model"), reply: { ...reply, usage } };
    }
    default:
      return place;
  }
}

/** Whether a row in the user's role was written by the host or by a mod. */
export const isHostsRow = (line: unknown): boolean =>
  isSet(line, "isMeta") || isSet(line, "isCompactSummary") || stringAt(line, "rowSource") === "hook";

/** Makes plain text of a result that a fold copied. It still takes room, but its command did not run again. */
const carriedOver = (part: TranscriptPart): TranscriptPart =>
  part.kind === "result" ? { kind: "host", text: part.text } : part;

function readPart(block: unknown, kind: "user" | "host" | "model"): TranscriptPart {
  const type = stringAt(block, "type");
  if (type === "tool_use") return callPart(block, stringAt(block, "id"), valueAt(block, ["input"]));
  if (type !== "tool_result") return { kind, text: stringAt(block, "text") ?? stringAt(block, "thinking") ?? "" };
  const id = stringAt(block, "tool_use_id");
  return { kind: "result", id, text: textAt(block, "content"), isError: isSet(block, "is_error") };
}

function readUsage(usage: unknown): Usage {
  const written = countAt(usage, "cache_creation_input_tokens");
  const longCacheWrite = Math.min(written, countAt(usage, "cache_creation", "ephemeral_1h_input_tokens"));
  return {
    input: countAt(usage, "input_tokens"),
    cacheRead: countAt(usage, "cache_read_input_tokens"),
    cacheWrite: written - longCacheWrite,
    longCacheWrite,
    output: countAt(usage, "output_tokens"),
  };
}
