// The three tiers of tests.

import { defineConfig } from "vitest/config";
import { ON_WINDOWS } from "./scripts/scratch-home.mjs";

/** Beside the code. They need no build and start no process, so they share one copy of the source. */
const pure = {
  name: "pure",
  include: ["src/**/*.test.ts"],
  globalSetup: ["scripts/generate.mjs"],
  isolate: false,
  testTimeout: 60_000,
};
/** Most tests in these need sh, signals or modes. Elsewhere, test/support/posix.ts skips single tests. */
const POSIX_ONLY = [
  "test/{capture,crash,setup,worker}/**",
  "test/edit/diagnostics.test.ts",
  "test/hosts/{codex-startup,plugin-fold,plugins}.test.ts",
  "test/release/program.test.ts",
];
/** They drive the built program in a scratch folder, or take long. */
const built = {
  name: "built",
  include: ["test/**/*.test.ts"],
  exclude: ["test/integration/**", ...(ON_WINDOWS ? POSIX_ONLY : [])],
  testTimeout: 60_000,
};
/** They need other programs: agent hosts, shells, servers and a browser. */
const integration = {
  name: "integration",
  include: ["test/integration/**/*.test.ts"],
  globalSetup: ["test/integration/hosts/install.ts"],
  testTimeout: 600_000,
  // A fault of Wine's own, which test/integration/windows/wine.ts explains.
  retry: { count: 4, condition: /Wine's server ended/ },
};

// A clean-up gets as long as its test: a scratch home may hold a whole install, and a disk may be slow.
const projects = [pure, built, integration].map((test) => ({
  test: { ...test, hookTimeout: test.testTimeout, setupFiles: ["test/support/no-faults.ts"] },
}));
// The tests mostly wait for other processes, so no core need be kept free.
export default defineConfig({ test: { maxWorkers: "100%", projects } });
