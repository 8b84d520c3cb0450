// One file's part in an edit: what state the file is in, and how it is written and put back.

import * as fs from "node:fs";
import { dirname } from "node:path";
import type { StoredFile } from "../../../store/edits";
import { unlessMissing } from "../../../system/private-files";
import { attempt, errorCode } from "../../../text/errors";
import { createFile, overwrite, removeSpare, replaceBytes } from "./replace";

export type FileWrite = StoredFile<Buffer>;

export interface WritePlan {
  readonly files: readonly FileWrite[];
  /** The folders that it creates, the deepest first. */
  readonly folders: readonly string[];
}

export const reversed = (step: FileWrite): FileWrite => ({ ...step, before: step.after, after: step.before });

/** What is there now. `other` is something of another kind, such as a folder in a file's place. */
function contentAt({ path, isLink }: FileWrite): Buffer | "other" | undefined {
  const stats = unlessMissing(() => fs.lstatSync(path));
  if (!stats) return undefined;
  if (isLink) return stats.isSymbolicLink() ? fs.readlinkSync(path, "buffer") : "other";
  return stats.isFile() ? fs.readFileSync(path) : "other";
}

export function stateOf(step: FileWrite): "old" | "new" | "torn" | "changed" {
  const now = contentAt(step);
  if (now === "other") return "changed";
  if (isSame(now, step.before)) return "old";
  if (isSame(now, step.after)) return "new";
  return now && isMixture(now, step) ? "torn" : "changed";
}

export const isSame = (one?: Buffer, other?: Buffer) => (one && other ? one.equals(other) : one === other);

/** Makes the file what it is to be afterwards, and waits for the disk. `lastCheck` may throw to keep the old file. */
export function write({ path, after, isLink, mode, owner }: FileWrite, lastCheck = () => {}): void {
  const isNew = !fs.existsSync(path);
  if (isNew) fs.mkdirSync(dirname(path), { recursive: true });
  if (!after) fs.unlinkSync(path);
  else if (isLink) fs.symlinkSync(after, path);
  else if (isNew) createFile(path, after, mode, owner);
  else replaceBytes(path, after, lastCheck);
}

/** A full disk has no room for a second copy, and the old text must return all the same. */
function restore(step: FileWrite): void {
  try {
    write(reversed(step));
  } catch (error) {
    if (!step.before || !step.after || !/^(?:ENOSPC|EDQUOT)$/.test(errorCode(error) ?? "")) throw error;
    overwrite(step.path, step.before);
  }
}

/** Puts back what the plan wrote. Returns the files that it left alone, because someone else has changed them. */
export function rollBack({ files, folders }: WritePlan, beforeEach: () => void): string[] {
  const changed: string[] = [];
  // Last first, so that each file finds the room on the disk that it had.
  for (const step of [...files].reverse()) {
    beforeEach();
    removeSpare(step.path);
    const state = stateOf(step);
    if (state === "changed") changed.unshift(step.path);
    else if (state !== "old") restore(step);
  }
  removeIfEmpty(folders);
  return changed;
}

export function removeIfEmpty(folders: readonly string[]): void {
  for (const folder of folders) attempt(() => fs.rmdirSync(folder));
}

/** A write that was cut short leaves a length between the two, and each byte from one of them. */
function isMixture(now: Buffer, { before, after }: FileWrite): boolean {
  if (now.length < Math.min(before?.length ?? 0, after?.length ?? 0)) return false;
  return now.every((byte, index) => byte === before?.[index] || byte === after?.[index]);
}
