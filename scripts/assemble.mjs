// Compiles the survey's AssemblyScript to WebAssembly, as a JSON module that a bundler and the tests can import.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./root.mjs";

const FOLDER = "src/digest/survey/assembly";
const OUTPUT = join(root, `${FOLDER}.built.json`);
const OPTIONS = [
  ["--optimizeLevel", "3"],
  // V8 compiles the hot functions again as they run, and small ones cost it less.
  ["--shrinkLevel", "1"],
  // Memory is only ever allocated, and all of it is dropped when the next survey begins.
  ["--runtime", "stub"],
  // Pages cost nothing until they are written, and most surveys then never grow the memory.
  ["--initialMemory", "64"],
  ["--uncheckedBehavior", "always"],
  // A failed check traps, so the module needs no imports.
  ["--use", "abort="],
  ["--noAssert"],
].flat();

/** Does nothing if the sources are those of the last time, since the compiler takes seconds to load. */
export async function assembleSurvey() {
  const sources = readdirSync(join(root, FOLDER)).map((name) => join(FOLDER, name));
  const hash = createHash("sha256");
  for (const file of [...sources, "src/digest/survey/layout.ts", "scripts/assemble.mjs", "package-lock.json"]) {
    hash.update(readFileSync(join(root, file)));
  }
  const sourceHash = hash.digest("hex");
  if (existsSync(OUTPUT) && JSON.parse(readFileSync(OUTPUT, "utf8")).sourceHash === sourceHash) return;

  const { main } = await import("assemblyscript/asc");
  let base64;
  const { error } = await main([`${FOLDER}/index.ts`, "--baseDir", root, "--outFile", "survey.wasm", ...OPTIONS], {
    stderr: process.stderr,
    writeFile(_name, bytes) {
      base64 = Buffer.from(bytes).toString("base64");
    },
  });
  if (error) throw error;
  writeFileSync(`${OUTPUT}.new`, JSON.stringify({ sourceHash, base64 }));
  renameSync(`${OUTPUT}.new`, OUTPUT);
}
