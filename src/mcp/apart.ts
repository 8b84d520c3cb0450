import { execFile } from "node:child_process";
import type { Env } from "../config/env";
import { LAUNCHER } from "../config/version";
import { attempt } from "../text/errors";
import type { Call, Reply } from "./answer";

const PROGRAM = `require(process.argv[1]).load("_mcp-call").answerOnStdio().then(() => process.exit())`;

/**
 * Answers a call in a new process. So an operation that hangs or runs out of memory holds up no other,
 * a cancelled one really ends, and an idle server keeps none of their memory.
 */
export function answerApart(call: Call, env: Env, signal: AbortSignal): Promise<Reply> {
  const args = ["-e", PROGRAM, LAUNCHER];
  return new Promise((resolve) => {
    const child = execFile(process.execPath, args, { env, signal }, (error, stdout) => {
      const cause = error?.signal ?? error?.code ?? "no answer";
      const text = `pith: the call ended early (${cause}); ask for less, or run pith doctor`;
      resolve(attempt<Reply>(() => JSON.parse(stdout)) ?? { text, isError: true });
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(call));
  });
}
