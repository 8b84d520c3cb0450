// V8's defaults suit a program that runs for minutes. A digest is over before most compiling pays off.
const SKIPPED_PASSES =
  "inlining loop-peeling loop-variable escape load-elimination store-elimination allocation-folding move-optimization cf-optimization splitting jt";
const CHEAPER_COMPILING = [
  SKIPPED_PASSES.replace(/\S+/g, "--no-turbo-$&"),
  "--interrupt-budget=250000 --no-parallel-scavenge",
  "--regexp-tier-up-ticks=300 --no-regexp-peephole-optimization",
].join(" ");
const TOO_SMALL_TO_OPTIMISE = 200 * 1024;

/** Tunes this process for digesting `bytes`. Other versions of V8 have other flags, and complain of these. */
export function tuneEngine(bytes: number): void {
  if (!process.versions.v8.startsWith("11.")) return;
  // Changed flags void the cached bytecode of Node's modules, so the one still needed is loaded first.
  require("node:crypto");
  require("node:v8").setFlagsFromString(`${CHEAPER_COMPILING}${bytes < TOO_SMALL_TO_OPTIMISE ? " --no-opt" : ""}`);
}
