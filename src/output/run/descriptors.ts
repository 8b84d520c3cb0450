import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { attempt } from "../../text/errors";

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
