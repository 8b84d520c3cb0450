// The results of `pith store` as text.

import type { GcResult } from "../../store/gc";
import type { PurgeResult } from "../../store/purge";
import type { PushResult } from "../../store/remote/transfer";
import { isRunId } from "../../store/runs";
import { clip } from "../../text/clip";
import { plainLine } from "../../text/escapes";
import { formatBytes, formatCount, pluralize } from "../../text/words";
import type { ListedArtifact, ListedRun, ListResult, VerifyResult } from "./store-listing";

const MOST_NAMED = 20;

export function formatStoreList({ items, offset, total, diskBytes, next }: ListResult): string {
  if (total === 0) return "the store is empty\n";
  if (items.length === 0) return `nothing past offset ${offset}: the store holds ${formatCount(total)}\n`;
  const rows = items.map((item) => {
    const time = `${item.lastUsed.slice(0, 16)}Z`;
    const command = clip(plainLine((item.command ?? "-").replace(/\s+/g, " ")), 60);
    return `${item.id.padEnd(12)}  ${time}  ${command}  (${remarks(item).filter(Boolean).join(", ")})\n`;
  });
  const range = `${formatCount(offset + 1)}-${formatCount(offset + items.length)} of ${formatCount(total)}`;
  const onward = next === undefined ? "" : `; next: pith store list --offset ${next}`;
  return `${rows.join("")}[${range}, ${formatBytes(diskBytes)} on disk${onward}]\n`;
}

export function gcText({ compressed, expired, leftovers, freedBytes, keptBytes }: GcResult): string {
  const work = [
    `compressed ${pluralize(compressed, "artifact")}`,
    `expired ${artifactsAndRuns(expired)}`,
    `removed ${pluralize(leftovers, "leftover file")}`,
  ];
  return `${work.join(", ")}; freed ${formatBytes(freedBytes)}, kept ${formatBytes(keptBytes)}\n`;
}

export function purgeText({ purged, kept, freedBytes }: PurgeResult): string {
  const done = `purged ${artifactsAndRuns(purged)}; freed ${formatBytes(freedBytes)}\n`;
  if (kept.length === 0) return done;
  const unnamed = kept.length > MOST_NAMED ? ` and ${formatCount(kept.length - MOST_NAMED)} more` : "";
  const names = kept.slice(0, MOST_NAMED).join(", ") + unnamed;
  return `${done}kept ${pluralize(kept.length, "pinned artifact")}: ${names}; --pinned purges pinned ones too\n`;
}

export function verifyText({ checked, damaged }: VerifyResult): string {
  const total = `checked ${pluralize(checked, "artifact")}`;
  if (damaged.length === 0) return `${total}: all sound\n`;
  const faults = damaged.map(({ handle, fault }) => `${handle} is ${fault}\n`).join("");
  const next = "storing the same output again repairs one, and pith store purge --pinned HANDLE removes it";
  return `${faults}${total}: ${formatCount(damaged.length)} damaged; ${next}\n`;
}

function remarks(item: ListedArtifact | ListedRun): (string | false)[] {
  if (item.kind === "artifact") {
    return [item.bytes === undefined ? "unreadable" : formatBytes(item.bytes), item.pinned && "pinned"];
  }
  const late = item.lateBytes > 0 && `${formatBytes(item.lateBytes)} of late output`;
  return [item.state === "ended" ? `exit ${item.exit}` : item.state, late];
}

function artifactsAndRuns(ids: readonly string[]): string {
  const runs = ids.filter(isRunId).length;
  return pluralize(ids.length - runs, "artifact") + (runs > 0 ? ` and ${pluralize(runs, "run")}` : "");
}

export function pushText({ bucket, pushed, present, withheld, damaged }: PushResult): string {
  const already = present.length > 0 ? `; ${present.length} already there` : "";
  return [
    `pushed ${pluralize(pushed.length, "artifact")} to ${bucket}${already}\n`,
    ...withheld.map(
      (handle) =>
        `${handle} holds a credential, or NUL bytes that may hide one, and stays local; --with-secrets sends it\n`,
    ),
    ...damaged.map((handle) => `${handle} is corrupt or gone, and was not sent; run its command again\n`),
  ].join("");
}
