// Saves V8's bytecode for the commands that an agent waits for. Only functions that have run are compiled, so each
// command first runs on a sample, in a process of its own.

import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeServiceLog } from "../bench/service-log.mjs";
import { haystack } from "./haystack.mjs";
import { root } from "./root.mjs";
import { ON_WINDOWS, printing, scratchVariables } from "./scratch-home.mjs";

const PITH = join(root, "bin/pith.js");
const SAVER = join(root, "scripts/save-bytecode.cjs");
const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "build", version: "1" } };
const request = (method, params) => `${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`;
const toolResult = { type: "result", tool: "bash", text: "a line\n".repeat(5000), command: "make", exit: 1 };
const edits = [{ file: "notes.ts", old: "one", new: "two" }];

/** A later sample adds to the bytecode of the bundles that it shares with an earlier one. */
const SAMPLES = [
  { args: ["script", "-e", 'console.log((await read("sample.ts")).slices.length)'] },
  // The first makes the index, and the second finds it.
  { args: ["read", "#Cart"] },
  { args: ["read", "#Cart", "sample.ts:1-9"] },
  { args: ["outline", "sample.ts"] },
  { args: ["find", "Cart"] },
  { args: ["edit"], input: JSON.stringify(edits) },
  {
    args: ["mcp"],
    input: request("initialize", hello) + request("tools/list"),
  },
  { args: ["hook", "pi"], input: JSON.stringify(toolResult) },
  { args: ["get", "0000000000", "1-2"] },
  { args: ["digest", "log"] },
  { args: ["run", "--view", "--", ...printing("log")] },
  { args: ["run", "-c", "cd . && A=1 echo 'a' \"$HOME\" 2>&1 | cat; exit 1"] },
  { args: ["status"], input: JSON.stringify({ session_id: "build", prompt_cache: { expires_at: 1 } }) },
];

/** pith-shell starts `node` from the PATH, and replaces NODE_OPTIONS. */
function runShellSample({ cwd, env }) {
  const bin = join(env.HOME, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "node"), '#!/bin/sh\nexec "$BUILD_NODE" --require "$BUILD_SAVER" "$@"\n', { mode: 0o755 });
  spawnSync(join(root, "bin/pith-shell"), ["eval 'cat log 2>&1' && pwd -P >| cwd"], {
    cwd,
    env: { ...env, PATH: `${bin}:${env.PATH}`, BUILD_NODE: process.execPath, BUILD_SAVER: SAVER },
  });
}

const home = mkdtempSync(join(tmpdir(), "pith-build-"));
try {
  const cwd = join(home, "project");
  cpSync(join(root, "languages/typescript/fixture.ts"), join(cwd, "sample.ts"));
  writeFileSync(join(cwd, "notes.ts"), "export const one = 1;\n");
  writeFileSync(join(home, "settings.json"), JSON.stringify({ permissions: { deny: ["Bash(rm *)", "Read(.env)"] } }));
  writeServiceLog(join(cwd, "log"), 300_000);
  appendFileSync(join(cwd, "log"), haystack({ lines: 2000 }).text);
  const claude = { CLAUDECODE: "1", CLAUDE_CONFIG_DIR: home, CLAUDE_CODE_SESSION_ID: "build" };
  const options = { cwd, env: { PATH: process.env.PATH, ...scratchVariables(home), ...claude } };
  const runNode = (args, input) => spawnSync(process.execPath, ["--require", SAVER, ...args], { ...options, input });
  for (const { args, input } of SAMPLES) runNode([PITH, ...args], input);
  // The MCP server loads this bundle only in its children.
  runNode(["-e", 'require(process.argv[1]).load("_mcp-call")', PITH]);
  if (!ON_WINDOWS) runShellSample(options);
} finally {
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
