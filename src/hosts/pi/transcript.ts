// Reads pi's session files. Each line has an `id` and names its parent, so a session is a tree.

import type { Usage } from "../../store/ledger";
import { valueAt } from "../../text/values";
import type { TranscriptEntry, TranscriptFormat, TranscriptPart } from "../transcript";
import { blocksAt, callPart, countAt, isSet, readModel, readTime, stringAt, textAt } from "../transcript";
import { sessionsFolder } from "./settings";

const transcriptFormat: TranscriptFormat = {
  folders: (env) => [sessionsFolder(env)],
  recognises: (line) => stringAt(line, "type") === "message" && stringAt(line, "message", "role") !== undefined,
  reader: () => readEntry,
};

export default transcriptFormat;

function readEntry(line: unknown): TranscriptEntry {
  // Early versions wrote a plain list, with neither field.
  const parent = valueAt(line, ["parentId"]) === null ? null : stringAt(line, "parentId");
  const place = { id: stringAt(line, "id"), parent };
  const type = stringAt(line, "type");
  if (type === "message") return { ...place, ...readMessage(line) };
  const parts: TranscriptPart[] = [
    { kind: "host", text: textAt(line, type === "custom_message" ? "content" : "summary") },
  ];
  const compaction = type === "compaction" ? { keptFrom: stringAt(line, "firstKeptEntryId") } : undefined;
  return { ...place, parts, compaction };
}

function readMessage(line: unknown): TranscriptEntry {
  const message = valueAt(line, ["message"]);
  const text = textAt(message, "content");
  switch (stringAt(message, "role")) {
    case "user":
      return { parts: [{ kind: "user", text }] };
    case "bashExecution":
      return isSet(message, "excludeFromContext") ? {} : { parts: [{ kind: "user", text: textAt(message, "output") }] };
    case "toolResult": {
      const id = stringAt(message, "toolCallId");
      return { parts: [{ kind: "result", id, text, isError: isSet(message, "isError") }] };
    }
    case "assistant": {
      if (stringAt(message, "stopReason") === "error") return {};
      const calls = blocksAt(message, "content")
        .filter((block) => stringAt(block, "type") === "toolCall")
        .map((block) => callPart(block, stringAt(block, "id"), valueAt(block, ["arguments"])));
      const time = readTime(line);
      const usage = readUsage(valueAt(message, ["usage"]));
      const reply = { id: `${stringAt(line, "id")} ${time}`, model: readModel(message), time, usage };
      return { parts: [{ kind: "model", text }, ...calls], reply };
    }
    default:
      return { parts: [{ kind: "host", text }] };
  }
}

function readUsage(usage: unknown): Usage {
  const written = countAt(usage, "cacheWrite");
  const longCacheWrite = Math.min(written, countAt(usage, "cacheWrite1h"));
  return {
    input: countAt(usage, "input"),
    cacheRead: countAt(usage, "cacheRead"),
    cacheWrite: written - longCacheWrite,
    longCacheWrite,
    output: countAt(usage, "output"),
  };
}
