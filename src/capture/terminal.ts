import { fstatSync, writeSync } from "node:fs";
import { attempt, codeOf } from "../text/errors";

/** Returns whether anyone is still reading. */
export type Sink = (bytes: Uint8Array | string) => boolean;

/** Where a command's output would have gone without pith. */
export interface Terminal {
  readonly stdout: Sink;
  readonly stderr: Sink;
  /** Both go to the same place, so their order matters. */
  readonly merged: boolean;
}

/** This process's own outputs. `process.stdout` is avoided, since loading it costs a tenth of Node's start-up. */
export function ownTerminal(): Terminal {
  const [out, err] = [1, 2].map((fd) => attempt(() => fstatSync(fd)));
  const merged = out !== undefined && out.ino !== 0 && out.ino === err?.ino && out.dev === err.dev;
  return { stdout: descriptorSink(1), stderr: descriptorSink(2), merged };
}

/** Sleeps a moment, for a descriptor that another process has made non-blocking. */
export function waitForDescriptor(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
}

/** A reader that has gone, as `head` does, is no error. */
function descriptorSink(fd: number): Sink {
  let isOpen = true;
  return (data) => {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    for (let written = 0; isOpen && written < bytes.length; ) {
      try {
        written += writeSync(fd, bytes, written);
      } catch (error) {
        const code = codeOf(error);
        if (code === "EAGAIN") waitForDescriptor();
        else if (code === "EPIPE" || code === "ECONNRESET") isOpen = false;
        else throw error;
      }
    }
    return isOpen;
  };
}
