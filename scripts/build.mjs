// Bundles each command by itself, and the library. With arguments, builds only the commands named.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./root.mjs";

const COMMANDS = ["run", "digest", "get", "store"];
const options = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  external: ["jq-wasm"],
  logLevel: "warning",
};
const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : COMMANDS) {
  const outfile = join(root, "dist/commands", `${name}.js`);
  if (existsSync(`${outfile}.cache`)) rmSync(`${outfile}.cache`);
  const contents = `import { main } from "./cli/main"; import { ${name}Command } from "./ops/${name}";
    export default (args) => main(${name}Command, args);`;
  await build({ ...options, outfile, minify: true, stdin: { contents, resolveDir: join(root, "src") } });
}
