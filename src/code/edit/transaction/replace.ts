// Gives a file new bytes by renaming a new file over it. A script that is running keeps its old text, and so does
// every other hard link, such as the one in pnpm's store.

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, errorCode } from "../../../text/errors";
import { sha256 } from "../../../text/hash";

/** The folder is closed, the owner cannot be kept, or the file is mounted by itself. */
const IRREPLACEABLE = /^(?:EACCES|EPERM|EROFS|EINVAL|EBUSY|EXDEV)$/;
/** Node has no call for extended attributes and access lists, so `cp` carries them over. */
const CP_FLAGS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["--attributes-only", "--preserve=all"],
  darwin: ["-p"],
};

/** The name follows from the path, so that recovery finds what a killed edit left. */
const sparePath = (path: string) => join(dirname(path), `.pith-${sha256(basename(path)).slice(0, 12)}`);

export function removeSpare(path: string): void {
  attempt(() => fs.unlinkSync(sparePath(path)));
}

/** Keeps the mode, the owner and the attributes. `lastCheck` may throw, just before the file is replaced. */
export function replaceBytes(path: string, bytes: Buffer, lastCheck: () => void): void {
  const { mode, uid, gid, nlink } = fs.statSync(path);
  const spare = sparePath(path);
  try {
    removeSpare(path);
    fill(spare, "wx", 0o600, (fd) => {
      const flags = CP_FLAGS[process.platform];
      if (flags) spawnSync("/bin/cp", [...flags, path, spare], { stdio: "ignore", env: {} });
      setBytes(fd, bytes);
      const made = fs.fstatSync(fd);
      if (made.uid !== uid || made.gid !== gid) fs.fchownSync(fd, uid, gid);
      setMode(fd, mode);
    });
    lastCheck();
    fs.renameSync(spare, path);
  } catch (error) {
    removeSpare(path);
    if (nlink > 1 || !IRREPLACEABLE.test(errorCode(error) ?? "")) throw error;
    lastCheck();
    overwrite(path, bytes);
  }
}

/** Writes in place, which needs no room for a second copy. */
export function overwrite(path: string, bytes: Buffer): void {
  fill(path, "r+", undefined, (fd) => {
    const { mode } = fs.fstatSync(fd);
    setBytes(fd, bytes);
    setMode(fd, mode);
  });
}

/** Makes a file that must not exist yet. */
export function createFile(path: string, bytes: Buffer, mode?: number, owner?: readonly [number, number]): void {
  fill(path, "wx", mode, (fd) => {
    setBytes(fd, bytes);
    if (owner) attempt(() => fs.fchownSync(fd, ...owner));
    if (mode !== undefined) setMode(fd, mode);
  });
}

/** Lends an open file to `work`, and waits for the disk. */
function fill(path: string, flags: string, mode: number | undefined, work: (fd: number) => void): void {
  const fd = fs.openSync(path, flags, mode);
  try {
    work(fd);
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Cutting the file first would give away the room on the disk that its old text may need again. */
function setBytes(fd: number, bytes: Buffer): void {
  fs.writeFileSync(fd, bytes);
  fs.ftruncateSync(fd, bytes.length);
}

/** The umask narrows the mode of a new file, and a write clears set-user-ID. */
function setMode(fd: number, mode: number): void {
  if (fs.fstatSync(fd).mode !== mode) attempt(() => fs.fchmodSync(fd, mode));
}
