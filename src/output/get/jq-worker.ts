// jq runs as WebAssembly, where it sees no file and no variable of this process, in a thread that can be ended.

import { Worker } from "node:worker_threads";
import { packageFile } from "../../system/package";
import { PithError } from "../../text/errors";
import { formatBytes } from "../../text/words";

export interface JqOutcome {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
}

export const JQ_BYTES = 16 * 1024 ** 2;
const MEMORY_BYTES = 640 * 1024 ** 2;
const FIRST_SECONDS = 5;
const WATCH_MS = 25;

const PROGRAM = `
  const { parentPort, workerData: { library, input, filter, limit } } = require("node:worker_threads");
  require(library).raw(input, filter, ["-c", "--"]).then(
    (outcome) => parentPort.postMessage(outcome.stdout.length > limit ? "output" : outcome),
    () => parentPort.postMessage("memory"),
  );`;

export async function runJq(input: string, filter: string): Promise<JqOutcome> {
  const seconds = FIRST_SECONDS + Math.floor(input.length / 1024 ** 2);
  const causes = {
    time: `it ran for ${seconds} s`,
    memory: "it ran out of memory or nested too deep",
    output: `its output is over ${formatBytes(JQ_BYTES)}`,
  };
  const workerData = { library: packageFile("dist/jq/index.cjs"), input, filter, limit: JQ_BYTES };
  const [memoryLimit, endTime] = [process.memoryUsage.rss() + MEMORY_BYTES, performance.now() + seconds * 1000];
  const worker = new Worker(PROGRAM, { eval: true, workerData, env: {}, execArgv: [], stdout: true, stderr: true });
  let watch: NodeJS.Timeout | undefined;
  try {
    const outcome = await new Promise<JqOutcome | keyof typeof causes>((resolve, reject) => {
      worker.once("message", resolve).once("error", reject);
      watch = setInterval(() => {
        if (process.memoryUsage.rss() > memoryLimit) resolve("memory");
        else if (performance.now() > endTime) resolve("time");
      }, WATCH_MS);
    });
    if (typeof outcome !== "string") return outcome;
    throw new PithError("refused", `the filter was stopped: ${causes[outcome]}; narrow it, or use --grep`);
  } finally {
    clearInterval(watch);
    await worker.terminate();
  }
}
