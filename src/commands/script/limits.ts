// The limits on a script, and the message for each way in which one is stopped.

export const DEFAULT_SECONDS = 30;
export const MEMORY_MB = 256;
export const OUTPUT_MB = 4;
export const MAX_CALLS = 1000;
export const ARGUMENTS_MB = 32;
export const MB = 2 ** 20;

/** Why a script was stopped. */
export const CAUSES = {
  time: (seconds: number) => `stopped after ${seconds} s; look for an endless loop, or raise --timeout`,
  memory: `stopped at ${MEMORY_MB} MB of memory; keep less, or work through the files a few at a time`,
  output: `stopped at ${OUTPUT_MB} MB of output; filter before you print`,
  calls: `stopped at ${MAX_CALLS} calls; look for an endless loop, or give one call many targets`,
  arguments: `stopped at ${ARGUMENTS_MB} MB of arguments to its calls; pass less`,
  stack: "stopped by a stack overflow; look for endless recursion",
  stuck: "stopped, since it awaits a promise that nothing will settle",
};
