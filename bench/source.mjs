import { createRequire } from "node:module";
import { join } from "node:path";
import { build, eagerImports } from "../scripts/bundler.mjs";
import { root } from "../scripts/root.mjs";

/**
 * The exports of modules in `src/` that the library keeps to itself. Run `npm run build` first.
 * `asCommand` lets them set V8's flags, as the commands do.
 */
export async function loadSource(modules, { asCommand = false } = {}) {
  const stdin = {
    contents: modules.map((name) => `export * from "./${name}";`).join(""),
    resolveDir: join(root, "src"),
  };
  const define = asCommand ? { IS_COMMAND: "true" } : {};
  const { outputFiles } = await build({ stdin, define, plugins: [eagerImports], write: false });
  const module = {};
  const run = new Function("module", "require", "__dirname", outputFiles[0].text);
  run(module, createRequire(import.meta.url), join(root, "dist/library"));
  return module.exports;
}
