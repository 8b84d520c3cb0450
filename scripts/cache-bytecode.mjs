// Runs one command on sample output, and then saves the bytecode of every function that this compiled.

import { appendFileSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import v8 from "node:v8";
import { writeServiceLog } from "../bench/service-log.mjs";
import { haystack } from "./haystack.mjs";
import { root } from "./root.mjs";

const [name] = process.argv.slice(2);
const { load } = createRequire(import.meta.url)("../bin/pith.js");
// Bytecode is accepted only under the flags that it was saved with, and a command starts with the usual ones.
v8.setFlagsFromString = () => {};
const home = mkdtempSync(join(tmpdir(), "pith-build-"));
try {
  process.chdir(home);
  process.env = { PATH: process.env.PATH, HOME: home };
  const rows = Array.from({ length: 400 }, (_, id) => ({ id, state: id === 7 ? "failed" : "done" }));
  writeServiceLog("log", 300_000);
  appendFileSync("log", haystack({ lines: 2000 }).text);
  writeFileSync("json", JSON.stringify(rows, null, 2));
  const { main, script } = load(name);
  const samples = {
    run: [
      ["--", "cat", "log"],
      ["-c", "sort json; exit 1"],
      ["--", "echo"],
    ],
    digest: [["log"], ["json"]],
    get: [["0000000000", "1-2"]],
  };
  for (const args of samples[name]) await main(args);
  const cache = join(root, "dist/commands", `${name}.js.cache`);
  writeFileSync(`${cache}.new`, script.createCachedData());
  renameSync(`${cache}.new`, cache);
} finally {
  rmSync(home, { recursive: true, force: true });
}
