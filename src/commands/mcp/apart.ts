import { execFile } from "node:child_process";
import type { Env } from "../../system/env";
import { LAUNCHER } from "../../system/package";
import { attempt } from "../../text/errors";
import type { McpCall, McpReply } from "./answer";

const PROGRAM = `require(process.argv[1]).load("_mcp-call").answerOnStdio().then(() => process.exit())`;

/**
 * Answers a call in a new process. So an operation that hangs or runs out of memory holds up no other,
 * a cancelled one really ends, and an idle server keeps none of their memory.
 */
export function answerApart(call: McpCall, env: Env, signal: AbortSignal): Promise<McpReply> {
  const args = ["-e", PROGRAM, LAUNCHER];
  return new Promise((resolve) => {
    const child = execFile(process.execPath, args, { env, signal }, (error, stdout) => {
      const cause = error?.signal ?? error?.code ?? "no answer";
      const text = `pith: the call ended early (${cause}); ask for less, or run pith doctor`;
      resolve(attempt<McpReply>(() => JSON.parse(stdout)) ?? { text, isError: true });
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(call));
  });
}
