import { spawnSync } from "node:child_process";

/** The CPU seconds and the wall seconds of a command and all its children, by the shell's own clock. */
export function timeOnce(words, env) {
  const script = 'TIMEFORMAT="%3U %3S %3R"; time "$@" >/dev/null 2>&1';
  const { stderr, status } = spawnSync("bash", ["-c", script, "bash", ...words], { env, encoding: "utf8" });
  if (status !== 0) throw new Error(`${words.join(" ")} exited with ${status}`);
  const [user, system, wall] = stderr.trim().split(" ").map(Number);
  return { cpu: user + system, wall };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
