// Starts a language server, asks it about some texts, and ends it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import type { Env } from "../../../system/env";
import { attempt, errorCode, errorMessage } from "../../../text/errors";
import { converse, type Findings, type Texts } from "./protocol";

export interface ServerLaunch {
  readonly command: readonly string[];
  readonly root: string;
  readonly env: Env;
  /** Ends the server, and rejects with the signal's reason. */
  readonly signal: AbortSignal;
}

export async function askServer({ command, root, env, signal }: ServerLaunch, texts: Texts): Promise<Findings> {
  signal.throwIfAborted();
  const [program = "", ...args] = command;
  // In a group of its own, so that its workers end with it.
  const child = spawn(program, args, { cwd: root, env, detached: process.platform !== "win32" });
  await once(child, "spawn").catch((error) => {
    throw new Error(`cannot be started (${errorCode(error)}); install it, or correct language_servers`);
  });
  // The library leaves a failed write unhandled, and a server may be gone at any time.
  const requests = new PassThrough();
  requests.pipe(child.stdin).on("error", () => {});
  const reader = new StreamMessageReader(child.stdout);
  // Its timer would keep the process alive after half a message.
  reader.partialMessageTimeout = 0;
  const connection = createMessageConnection(reader, new StreamMessageWriter(requests));

  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint = `${complaint}${chunk}`.slice(-4096);
  });
  const failure = new Promise<never>((_, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", () => reject(signal.reason));
    reader.onError(() => reject(new Error("does not speak the protocol on stdout; it may need --stdio")));
    child.on("close", (status, killer) => {
      const lines = complaint.trim().split("\n");
      const cause = lines.find((line) => /^\s*\w*error\b/i.test(line)) ?? lines.at(-1);
      reject(new Error(`ended with ${killer ?? `exit ${status}`}${cause ? `: ${cause}` : ""}`));
    });
  });
  try {
    const answer = converse(connection, root, texts).catch((error) => {
      // How the server ended says more than a closed connection does.
      if (child.stdout.readableEnded) return failure;
      throw new Error(`failed: ${errorMessage(error)}`);
    });
    return await Promise.race([failure, answer]);
  } finally {
    // It was only asked questions, so it has nothing to save.
    if (!attempt(() => child.pid && process.kill(-child.pid, "SIGKILL"))) child.kill("SIGKILL");
    connection.dispose();
    for (const stream of child.stdio) stream?.destroy();
  }
}
