// Writes the modules that src/ imports and git does not hold: the built-in packs, the table of languages, and the
// survey's WebAssembly. The build and the pure tests both begin with this.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { assembleSurvey } from "./assemble.mjs";
import { writeLanguageTable } from "./languages.mjs";
import { root } from "./root.mjs";

function gatherPacks() {
  const files = readdirSync(join(root, "packs"))
    .sort()
    .map((name) => join(root, "packs", name, "pack.toml"));
  const packs = files.filter(existsSync).map((file) => parse(readFileSync(file, "utf8")));
  writeFileSync(join(root, "src/digest/packs/built-in.json"), JSON.stringify(packs));
}

export default async function generateModules() {
  gatherPacks();
  await assembleSurvey();
  await writeLanguageTable();
}
