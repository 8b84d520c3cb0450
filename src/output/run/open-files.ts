// Finds a filter, such as the `tee` of `exec > >(tee log)`, that is still passing on an ended command's output.

import { fstatSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { attempt } from "../../text/errors";
import { hasOpen, holdsFile, processIds, WRITABLE } from "./destination";

const OPEN_FILES = "/proc/self/fd";

/**
 * The descriptors above 2 that the caller opened, such as the 3 of `3>file`, which Node would close on exec.
 * Call it before pith opens any. Only Linux tells them from Node's own.
 */
export function inheritedDescriptors(): number[] {
  const open = (attempt(() => readdirSync(OPEN_FILES)) ?? []).flatMap((name) => {
    const target = Number(name) > 2 && attempt(() => readlinkSync(`${OPEN_FILES}/${name}`));
    return target ? [{ fd: Number(name), target }] : [];
  });
  // Node opens an event queue first, then more of them, and pipes of which it holds both ends.
  const queues = open.filter(({ target }) => target.startsWith("anon_inode:")).map(({ fd }) => fd);
  const later = open.filter(({ fd }) => fd > Math.min(...queues));
  const isNodesPipe = (target: string) => {
    const ends = later.filter((other) => other.target === target);
    return target.startsWith("pipe:") && ends.length > 1 && new Set(ends.map(({ fd }) => accessOf(fd))).size > 1;
  };
  return open.filter(({ fd, target }) => !queues.includes(fd) && !isNodesPipe(target)).map(({ fd }) => fd);
}

/** The mode of the link says whether the descriptor reads or writes. */
function accessOf(fd: number): number | undefined {
  return attempt(() => lstatSync(`${OPEN_FILES}/${fd}`).mode);
}

/**
 * Whether a process writes to the pipe `fd`, and reads a pipe that has no writer left. Unlike a background job, it has
 * all its input and is about to end. Only Linux tells.
 */
export function hasFinishingFilter(fd: number): boolean {
  const [output, ownInput] = [fd, 0].map((each) => attempt(() => fstatSync(each)));
  if (!output) return false;
  const pids = processIds();
  return pids.some((pid) => {
    if (!holdsFile(pid, "1", output) && !holdsFile(pid, "2", output)) return false;
    const input = attempt(() => statSync(`/proc/${pid}/fd/0`));
    if (!input?.isFIFO() || input.ino === ownInput?.ino) return false;
    return !pids.some((other) => hasOpen(other, input, WRITABLE));
  });
}
