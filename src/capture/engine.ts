/** A command is over before the optimiser's costliest passes pay off. Only a process of our own may be tuned. */
export function tuneEngine(): void {
  // Changed flags void the cached bytecode of Node's modules, so the one still needed is loaded first.
  require("node:crypto");
  require("node:v8").setFlagsFromString("--no-turbo-inlining --no-turbo-loop-peeling");
}
