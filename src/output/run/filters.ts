// Finds a filter, such as the `tee` of `exec > >(tee log)`, that is still passing on an ended command's output.

import { fstatSync, statSync } from "node:fs";
import { attempt } from "../../text/errors";
import { hasOpen, holds, processIds, WRITABLE } from "./destination";

/**
 * Whether a process writes to the pipe `fd`, and reads a pipe that has no writer left. Unlike a background job, it has
 * all its input and is about to end. Only Linux tells.
 */
export function hasFinishingFilter(fd: number): boolean {
  const [output, ownInput] = [fd, 0].map((each) => attempt(() => fstatSync(each)));
  if (!output) return false;
  const pids = processIds();
  return pids.some((pid) => {
    if (!holds(pid, "1", output) && !holds(pid, "2", output)) return false;
    const input = attempt(() => statSync(`/proc/${pid}/fd/0`));
    if (!input?.isFIFO() || input.ino === ownInput?.ino) return false;
    return !pids.some((other) => hasOpen(other, input, WRITABLE));
  });
}
