// Replays a case through a wrapper. A stand-in for the case's program prints the recorded bytes.

import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../measure.mjs";
import { newSandbox, runIn } from "./sandbox.mjs";

export const SECONDS = 30;
export const ROUNDS = 3;
const SLOW_CPU_SECONDS = 0.3;

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
export const commandLine = (argv) => argv.map(quote).join(" ");

/** Other arguments fail, as a wrapper's own `git rev-parse` would in an empty folder. */
function standIn({ argv, streams, exit }, folder) {
  const print = (path, to) => (path && existsSync(path) ? `/bin/cat ${quote(path)} >&${to}` : "");
  return `#!/bin/sh
if [ "$*" != ${quote(argv.slice(1).join(" "))} ]; then
  printf '%s' "$*" >${quote(join(folder, "other"))}
  exit 128
fi
: >${quote(join(folder, "ran"))}
${print(streams.stdout, 1)}
${print(streams.stderr, 2)}
exit ${exit}
`;
}

async function replayOnce(testCase, words, env, scratch) {
  const sandbox = newSandbox(scratch);
  const [program] = testCase.argv;
  const [ran, other] = ["ran", "other"].map((name) => join(sandbox.folder, name));
  writeFileSync(join(sandbox.bin, program), standIn(testCase, sandbox.folder), { mode: 0o755 });
  try {
    const result = await runIn(sandbox, words, { env, seconds: SECONDS });
    if (existsSync(ran)) return result;
    if (existsSync(other)) throw new Error(`changed the command to \`${program} ${readFileSync(other, "utf8")}\``);
    throw new Error(`did not run the command, and exited with ${result.exit}`);
  } finally {
    rmSync(sandbox.folder, { recursive: true, force: true });
  }
}

/** The first round's view with the median CPU time. Every round has a new home, so none counts as a rerun. */
export async function replay(testCase, words, { env, scratch }) {
  const rounds = [];
  do rounds.push(await replayOnce(testCase, words, env, scratch));
  while (rounds.length < ROUNDS && rounds[0].cpu < SLOW_CPU_SECONDS);
  return { ...rounds[0], cpu: median(rounds.map(({ cpu }) => cpu)) };
}

/** The CPU seconds of `node -e 0`, measured as the tools are. */
export async function bareNode(scratch) {
  const sandbox = newSandbox(scratch);
  const times = [];
  while (times.length < ROUNDS)
    times.push((await runIn(sandbox, [process.execPath, "-e", "0"], { seconds: SECONDS })).cpu);
  return median(times);
}
