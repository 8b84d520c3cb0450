// Bundles each command by itself, then the library, and writes the reference page.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { parse } from "smol-toml";
import { assembleSurvey } from "./assemble.mjs";
import { gatherLanguages } from "./languages.mjs";
import { writeNotices } from "./notices.mjs";
import { root } from "./root.mjs";

const dist = join(root, "dist");
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  alias: {
    // Its `main` is a UMD build, whose imports a bundler cannot see.
    "jsonc-parser": "jsonc-parser/lib/esm/main.js",
    // Their ES modules need `import.meta`.
    "@jitl/quickjs-wasmfile-release-sync": "./node_modules/@jitl/quickjs-wasmfile-release-sync/dist/index.js",
    "@jitl/quickjs-wasmfile-release-sync/emscripten-module":
      "./node_modules/@jitl/quickjs-wasmfile-release-sync/dist/emscripten-module.cjs",
    "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs",
  },
  external: ["pith:*"],
  logLevel: "warning",
};
const bundled = new Set();

async function build(options) {
  const result = await esbuild.build({ ...options, metafile: true });
  for (const file of Object.keys(result.metafile.inputs)) bundled.add(file);
  return result;
}

const fromSource = (contents) => ({ ...shared, stdin: { contents, resolveDir: join(root, "src") } });

async function loadDefinitions() {
  const contents = `export * from "./cli/catalog"; export * from "./cli/reference";`;
  const { outputFiles } = await build({ ...fromSource(contents), write: false });
  const module = {};
  new Function("module", "require", "__dirname", outputFiles[0].text)(module, createRequire(import.meta.url), dist);
  return module.exports;
}

/** Modules that most runs never call. Each is a bundle of its own, behind functions that load it, and may use those before it. */
const PARTS = [
  {
    name: "_grammars",
    module: "./code/grammars",
    imported: /\/grammars$/,
    functions: ["loadGrammar", "expectManyFiles"],
  },
  { name: "_shell", module: "unbash", imported: /^unbash$/, functions: ["parse", "forEachChild"] },
  { name: "_rules", module: "./hosts/denials", imported: /\/denials$/, functions: ["denialsFor"] },
  { name: "_pipeline", module: "./packs/open", imported: /\/packs\/open$/, functions: ["openPacks"] },
  {
    name: "_diagnostics",
    module: "./edit/diagnostics/check-changes",
    imported: /\/check-changes$/,
    functions: ["checkChanges"],
  },
  {
    name: "_remote",
    module: "./store/remote/transfer",
    imported: /\/remote\/transfer$/,
    functions: ["pushArtifacts", "fetchArtifact"],
  },
  { name: "_checkpoint", module: "./notes/checkpoint", imported: /\/checkpoint$/, functions: ["checkpoint"] },
  {
    name: "_fold",
    module: "./folding/questions",
    imported: /\/folding\/questions$/,
    functions: ["answerFoldQuestion"],
  },
  { name: "_script", module: "./script/script", imported: /\/script\/script$/, functions: ["runScript"] },
  { name: "_script-calls", module: "./ops/script-calls", imported: /\/script-calls$/, functions: ["performCall"] },
  { name: "_mcp-server", module: "./mcp/server", imported: /\/mcp\/server$/, functions: ["serve"] },
  { name: "_mcp-wrap", module: "./mcp/wrap/wrap", imported: /\/wrap\/wrap$/, functions: ["wrapServer"] },
  { name: "_mcp-call", module: "./mcp/answer", imported: /\/mcp\/answer$/, functions: ["answerOnStdio"] },
  {
    name: "_images",
    module: "./proxy/images/picture",
    imported: /\/picture$/,
    functions: ["pictureOf", "planPicture"],
  },
];

const onDemand = (parts) => ({
  name: "parts on demand",
  setup({ onResolve, onLoad }) {
    for (const { name, imported, functions } of parts) {
      const stubs = functions.map(
        (each) => `export const ${each} = (...args) => require("pith:${name}").${each}(...args);`,
      );
      onResolve({ filter: imported }, () => ({ path: name, namespace: name }));
      onLoad({ filter: /^/, namespace: name }, () => ({ contents: stubs.join("\n") }));
    }
  },
});
const partsOnDemand = onDemand(PARTS);

async function bundle(name, contents, plugins = []) {
  const define = { IS_COMMAND: "true" };
  const { outputFiles } = await build({ ...fromSource(contents), plugins, define, minify: true, write: false });
  // V8 reads ASCII fastest. esbuild leaves other characters only in patterns, where an escape means the same.
  const code = outputFiles[0].text.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const file = join(dist, "commands", `${name}.js`);
  // V8 accepts cached bytecode for any source of the same length, so it must never outlive its bundle.
  rmSync(`${file}.cache`, { force: true });
  writeFileSync(`${file}.new`, `(function(module,require,__dirname){${code}\n})`);
  renameSync(`${file}.new`, file);
}

/** Commands that start another front, and so cannot live in `ops/`. */
const FRONTS = { mcp: "mcp/command", hook: "hooks/command" };

/** No agent waits for these, so they share the overview's bundle, which keeps the package small. */
const SELDOM_RUN = ["completions", "doctor", "eval", "fold", "pack", "proxy", "report", "rewind", "setup"];

function bundleCommand(name, source, exported) {
  const contents = `import { main } from "./cli/main"; import { ${exported} } from "./${source}";
    export default (args) => main(${exported}, args);`;
  return bundle(name, contents, [partsOnDemand]);
}

function gatherPacks() {
  const files = readdirSync(join(root, "packs"))
    .sort()
    .map((name) => join(root, "packs", name, "pack.toml"));
  const packs = files.filter(existsSync).map((file) => parse(readFileSync(file, "utf8")));
  writeFileSync(join(root, "src/digest/packs/built-in.json"), JSON.stringify(packs));
}

/** Setup installs each as one file, left readable since it runs inside the user's host. */
async function bundlePlugins() {
  for (const [host, file] of Object.entries({ claude: "mod/register", pi: "plugin", opencode: "plugin" })) {
    const entryPoints = [`src/hosts/${host}/${file}.ts`];
    await build({ ...shared, entryPoints, format: "esm", outfile: join(dist, "plugins", `${host}.js`) });
  }
}

gatherPacks();
await assembleSurvey();
const languages = await gatherLanguages();
await bundlePlugins();
const { catalog, referencePage } = await loadDefinitions();
mkdirSync(join(dist, "commands"), { recursive: true });
await Promise.all([
  ...catalog.operations
    .filter(({ name }) => !SELDOM_RUN.includes(name))
    .map(({ name }) => bundleCommand(name, FRONTS[name] ?? `ops/${name}`, `${name}Command`)),
  ...PARTS.map(({ name, module, functions }, index) =>
    bundle(name, `export { ${functions} } from "${module}";`, [onDemand(PARTS.slice(0, index))]),
  ),
  bundle("handover", `export { handOver as default } from "./capture/handover";`, [partsOnDemand]),
  bundleCommand("_overview", "cli/catalog", "catalog"),
  build({
    ...shared,
    entryPoints: ["src/index.ts"],
    minify: true,
    outfile: join(dist, "library/index.js"),
  }),
]);
for (const file of ["index.cjs", "build/jq.wasm"]) {
  cpSync(join(root, "node_modules/jq-wasm/dist", file), join(dist, "jq", file));
  bundled.add(`node_modules/jq-wasm/dist/${file}`);
}
writeNotices(bundled, languages);
const quickjs = join(root, "node_modules/@jitl/quickjs-wasmfile-release-sync");
cpSync(join(quickjs, "dist/emscripten-module.wasm"), join(dist, "quickjs.wasm"));
const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "build", version: "1" } };
const request = (method, params) => `${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`;
const result = { type: "result", tool: "bash", text: "a line\n".repeat(5000), command: "make", exit: 1 };
const inputs = { mcp: request("initialize", hello) + request("tools/list"), hook: JSON.stringify(result) };
for (const name of ["script", "read", "outline", "mcp", "hook", "get", "digest", "run"]) {
  spawnSync(process.execPath, [join(root, "scripts/cache-bytecode.mjs"), name], { input: inputs[name] });
}
writeFileSync(join(root, "docs/reference.md"), referencePage(catalog));
